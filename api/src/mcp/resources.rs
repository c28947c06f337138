//! Resources. None holds anything of a customer's, so any credential may read them.

use countersign_capabilities::guides;
use countersign_providers::Chain;
use countersign_rules::text::quoted;
use rmcp::{
    ErrorData,
    model::{ReadResourceResult, Resource, ResourceContents},
};
use serde_json::json;

use super::protocol_error;
use crate::App;

const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

#[derive(Clone, Copy)]
enum Guide<'a> {
    Chains,
    Tokens(&'a Chain),
    Errors,
    Sentences,
}

fn all(app: &App) -> impl Iterator<Item = (Guide<'_>, Resource)> {
    let tokens = app.services.market.chains.offered().map(|chain| Guide::Tokens(chain));
    [Guide::Chains].into_iter().chain(tokens).chain([Guide::Errors, Guide::Sentences]).map(|guide| {
        let (name, title, kind) = match guide {
            Guide::Chains => {
                ("chains".to_owned(), "Chains, and the tools that work on each".to_owned(), JSON)
            }
            Guide::Tokens(chain) => {
                (format!("tokens/{}", chain.key()), format!("Verified tokens on {}", chain.info.name), JSON)
            }
            Guide::Errors => ("errors".to_owned(), "Error codes".to_owned(), MARKDOWN),
            Guide::Sentences => ("sentences".to_owned(), "How to write a sentence".to_owned(), MARKDOWN),
        };
        (
            guide,
            Resource::new(format!("countersign://{name}"), name)
                .with_title(&title)
                .with_description(title)
                .with_mime_type(kind),
        )
    })
}

pub fn list(app: &App) -> Vec<Resource> {
    all(app).map(|(_, resource)| resource).chain(app.views.resources()).collect()
}

pub async fn read(app: &App, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    if let Some(view) = app.views.read(uri, app.settings.app_domain.as_deref()) {
        return Ok(ReadResourceResult::new(vec![view]));
    }
    let (guide, resource) = all(app).find(|(_, resource)| resource.uri == uri).ok_or_else(|| {
        ErrorData::resource_not_found(
            format!("There is no resource {}.", quoted(uri)),
            Some(json!({ "uri": uri })),
        )
    })?;
    let text = match guide {
        Guide::Chains => {
            app.services.look_for_launchpads().await;
            json!({ "networks": app.services.networks() }).to_string()
        }
        Guide::Tokens(chain) => {
            app.services.verified_tokens(chain).await.map_err(protocol_error)?.to_string()
        }
        Guide::Errors => guides::errors(),
        Guide::Sentences => guides::sentences(&app.services.registry),
    };
    let contents = ResourceContents::text(text, uri).with_mime_type(resource.mime_type.unwrap_or_default());
    Ok(ReadResourceResult::new(vec![contents]))
}
