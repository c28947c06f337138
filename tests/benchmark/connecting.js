// A client's whole way through OAuth, with every request sent through `send`, which picks a process.
import { createHash, randomUUID } from "node:crypto";
import { privateKeyToAccount } from "viem/accounts";
import { ORIGIN } from "./stage.js";

const CALLBACK = "http://127.0.0.1:2/callback";

export async function connect(send, { sign_in_key }) {
  const ask = async (path, body, headers) => {
    const isForm = body instanceof URLSearchParams;
    const response = await send(path, {
      method: body ? "POST" : "GET",
      redirect: "manual",
      headers: { origin: ORIGIN, ...(!isForm && { "content-type": "application/json" }), ...headers },
      body: isForm ? body : JSON.stringify(body),
    });
    if (response.status >= 400) throw new Error(`${path}: ${await response.text()}`);
    return { headers: response.headers, body: response.status < 300 && (await response.json()) };
  };
  const [account, code_verifier] = [privateKeyToAccount(sign_in_key), randomUUID() + randomUUID()];
  const { client_id } = (
    await ask("/oauth/register", { redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" })
  ).body;
  const client = { client_id, redirect_uri: CALLBACK };
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const query = new URLSearchParams({
    ...client,
    response_type: "code",
    code_challenge,
    code_challenge_method: "S256",
  });
  const consent = new URL((await ask(`/oauth/authorize?${query}`)).headers.get("location")).pathname;

  const { message } = (await ask("/api/session/challenge", { address: account.address, chain_id: 1 })).body;
  const session = await ask("/api/session", { message, signature: await account.signMessage({ message }) });
  const cookie = session.headers.get("set-cookie").split(";")[0];
  const answer = { approve: true, scopes: ["read"], wallet: account.address };
  const { redirect_url } = (await ask(`/api${consent}`, answer, { cookie })).body;

  const redeem = async (form) =>
    (await ask("/oauth/token", new URLSearchParams({ ...client, ...form }))).body;
  const code = new URL(redirect_url).searchParams.get("code");
  const { refresh_token } = await redeem({ grant_type: "authorization_code", code, code_verifier });
  const { access_token } = await redeem({ grant_type: "refresh_token", refresh_token });
  const { data } = (
    await ask("/v1/tools/get_connected_account", {}, { authorization: `Bearer ${access_token}` })
  ).body;
  if (data.canonical_wallet !== account.address) throw new Error("the token is for another account");
}
