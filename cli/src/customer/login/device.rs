//! Signs in with a code that the person enters in a browser elsewhere (RFC 8628).

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use axum::http::StatusCode;
use countersign_rules::text::clean;
use oauth2::{
    ClientId, DeviceAuthorizationUrl, DeviceCodeErrorResponseType, HttpRequest, HttpResponse,
    RequestTokenError, Scope, StandardDeviceAuthorizationResponse, TokenUrl, basic::BasicClient,
};
use serde_json::{Value, json};

use super::discovery::{CLIENT_NAME, Server, discover, safe};
use crate::customer::{endpoint::Endpoint, logins::Login};

const GRANT_TYPE: &str = "urn:ietf:params:oauth:grant-type:device_code";
/// Between polls, while the server does not answer.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub async fn authorize(endpoint: &Endpoint) -> Result<Login> {
    let ((_, server), http) = (discover(endpoint).await?, endpoint.client()?);
    let start =
        server.metadata.additional_fields.get("device_authorization_endpoint").with_context(|| {
            format!("{endpoint} does not offer --device. Use `countersign login --with-api-key`")
        })?;
    let start = DeviceAuthorizationUrl::from_url(safe(start.as_str())?);
    let client_id = register(&http, &server).await?;
    let client = BasicClient::new(ClientId::new(client_id.clone()))
        .set_device_authorization_url(start)
        .set_token_uri(TokenUrl::from_url(server.token_endpoint.clone()));

    let ask = |request| send(http.clone(), request);
    let codes: StandardDeviceAuthorizationResponse = client
        .exchange_device_code()
        .add_scopes(server.metadata.scopes_supported.iter().flatten().cloned().map(Scope::new))
        .add_extra_param("resource", endpoint.to_string())
        .request_async(&ask)
        .await
        .map_err(|error| anyhow!("the server gave no code: {}", clean(&error.to_string(), 300)))?;
    eprintln!(
        "In a browser on any machine, open this page:\n\n  {}\n\nThere, enter the code {}\nIt works for {} minutes. Waiting for your answer…\n",
        safe(Some(codes.verification_uri().as_str()))?,
        clean(codes.user_code().secret(), 40),
        codes.expires_in().as_secs() / 60,
    );

    let poll = |request| send_while_available(http.clone(), request);
    let polling = client.exchange_device_access_token(&codes).set_max_backoff_interval(LONGEST_PAUSE);
    let tokens =
        polling.request_async(&poll, tokio::time::sleep, None).await.map_err(|error| match error {
            RequestTokenError::ServerResponse(answer)
                if *answer.error() == DeviceCodeErrorResponseType::ExpiredToken =>
            {
                anyhow!("the code has expired. Run `countersign login --device` again")
            }
            RequestTokenError::ServerResponse(answer) => {
                anyhow!("the connection was not allowed ({})", clean(&answer.to_string(), 200))
            }
            _ => anyhow!("the server's answer could not be read"),
        })?;
    server.into_login(client_id, tokens)
}

/// Not through rmcp, which registers only clients that have a callback.
async fn register(http: &reqwest::Client, server: &Server) -> Result<String> {
    let metadata = json!({
        "client_name": CLIENT_NAME,
        "grant_types": [GRANT_TYPE, "refresh_token"],
        "token_endpoint_auth_method": "none",
    });
    let url = safe(server.metadata.registration_endpoint.as_deref())?;
    let asking = async { http.post(url).json(&metadata).send().await?.json::<Value>().await };
    let answer = asking.await.context("this machine could not be registered")?;
    answer["client_id"].as_str().map(str::to_owned).with_context(|| {
        let why = clean(answer["error_description"].as_str().unwrap_or_default(), 200);
        format!("this machine could not be registered ({why})")
    })
}

async fn send(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    convert(http.execute(request.try_into()?).await?).await
}

/// The library polls on after a failure to connect, but not after an error status. A server that is busy or restarting
/// must not cost the person their code, so its answer is passed on as such a failure.
async fn send_while_available(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let response = http.execute(request.try_into()?).await?;
    if response.status().is_server_error() || response.status() == StatusCode::TOO_MANY_REQUESTS {
        response.error_for_status_ref()?;
    }
    convert(response).await
}

async fn convert(response: reqwest::Response) -> reqwest::Result<HttpResponse> {
    let mut converted = HttpResponse::default();
    *converted.status_mut() = response.status();
    *converted.headers_mut() = response.headers().clone();
    *converted.body_mut() = response.bytes().await?.into();
    Ok(converted)
}
