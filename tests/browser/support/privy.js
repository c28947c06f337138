import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { isDeepStrictEqual } from "node:util";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

export const APP_ID = "clstandin0000000000000000";
export const APP_SECRET = "stand-in-secret";
export const SIGNER_ID = "quorumstandin00000000000";
export const EMAIL_CODE = "123456";

/** Answers the SDK's greeting, and "signs" a request by handing it back. */
const FRAME = `<script>
  addEventListener("message", ({ data: text, source, origin }) => {
    const { id, event, data } = JSON.parse(text);
    source.postMessage({ id, event, data: event === "privy:user-signer:sign" ? { signature: data.message } : {} }, origin);
  });
</script>`;

class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/**
 * A stand-in for Privy, written from its SDK's source: the two routes that the server reads, on loopback,
 * and what the SDK calls in a browser. Its wallets are of the kind whose keys stay at Privy.
 */
export class Privy {
  /** By email address or X username. */
  people = new Map();
  #keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  #logins = new Map();
  #tripsToX = new Map();
  #server = createServer((request, response) => {
    const answer = this.#answerServer(request);
    response
      .writeHead(answer ? 200 : 404, { "content-type": "application/json" })
      .end(JSON.stringify(answer ?? {}));
  });

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  isLoggedIn(name) {
    return [...this.#logins.values()].includes(this.people.get(name));
  }

  /** Takes the place of Privy, and of X's login page, for the context's pages. */
  async serve(context) {
    await context.route(`https://auth.privy.io/apps/${APP_ID}/embedded-wallets*`, (route) =>
      route.fulfill({ contentType: "text/html", body: FRAME }),
    );
    await context.route("https://auth.privy.io/api/v1/**", async (route) => {
      try {
        await route.fulfill({ json: await this.#answerBrowser(route.request()) });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        await route.fulfill({ status: error.status, json: { error: error.message, code: error.code } });
      }
    });
    await context.route("https://x.example/*", (route) => {
      const code = new URL(route.request().url()).searchParams.get("trip");
      const { redirect_to, state_code } = this.#tripsToX.get(code);
      const back = `${redirect_to}?privy_oauth_state=${state_code}&privy_oauth_provider=twitter`;
      const body = `<a href="${back}&privy_oauth_code=${code}">Authorize</a> <a href="${back}">Cancel</a>`;
      return route.fulfill({ contentType: "text/html", body });
    });
  }

  #answerServer({ url, headers }) {
    if (url === `/v1/apps/${APP_ID}/jwks.json`) {
      return {
        keys: [{ ...this.#keys.publicKey.export({ format: "jwk" }), kid: "key", alg: "ES256", use: "sig" }],
      };
    }
    if (headers.authorization !== `Basic ${btoa(`${APP_ID}:${APP_SECRET}`)}`) return undefined;
    const person = [...this.people.values()].find(({ id }) => decodeURIComponent(url) === `/v1/users/${id}`);
    return person && userOf(person);
  }

  async #answerBrowser(request) {
    const body = request.postDataJSON();
    const path = new URL(request.url()).pathname.replace("/api/v1/", "");
    switch (`${request.method()} ${path}`) {
      case `GET apps/${APP_ID}`:
        return {
          id: APP_ID,
          email_auth: true,
          twitter_oauth: true,
          embedded_wallet_config: { mode: "user-controlled-server-wallets-only" },
        };
      case "POST analytics_events":
      case "POST passwordless/init":
        return { success: true };
      case "POST passwordless/authenticate":
        if (body.code !== EMAIL_CODE)
          throw new Refusal(422, "invalid_credentials", "Invalid email and code combination");
        return this.#logIn(body.email, { type: "email", address: body.email });
      case "POST oauth/init": {
        const code = randomUUID();
        this.#tripsToX.set(code, body);
        return { url: `https://x.example/authorize?trip=${code}` };
      }
      case "POST oauth/authenticate": {
        const challenge = createHash("sha256").update(body.code_verifier).digest("base64url");
        if (this.#tripsToX.get(body.authorization_code)?.code_challenge !== challenge) {
          throw new Refusal(401, "invalid_credentials", "Invalid code");
        }
        const account = { type: "twitter_oauth", subject: "1234567890", username: "ada", name: "Ada" };
        return this.#logIn("ada", { ...account, profile_picture_url: null });
      }
      case "POST sessions":
        return this.#session(body.refresh_token);
      case "POST sessions/logout":
        return { success: this.#logins.delete(body.refresh_token) };
      default:
        return this.#answerForWallet(request, path, body);
    }
  }

  async #answerForWallet(request, path, body) {
    const headers = request.headers();
    const { sid } = JSON.parse(Buffer.from(headers.authorization.split(".")[1], "base64url"));
    const person = this.#personAt(sid);
    if (path === "wallets") {
      person.wallet = {
        id: randomUUID(),
        account: privateKeyToAccount(generatePrivateKey()),
        signers: [],
        signed: [],
      };
      return { id: person.wallet.id, address: person.wallet.account.address };
    }
    const { wallet } = person;
    if (!path.startsWith(`wallets/${wallet.id}`)) throw new Error(`Privy's stand-in does not know ${path}.`);
    if (request.method() !== "GET") {
      const signed = JSON.parse(atob(headers["privy-authorization-signature"]));
      if (!isDeepStrictEqual(signed.body, body)) throw new Refusal(401, "invalid_data", "Wrong signature");
    }
    if (request.method() === "POST") {
      wallet.signed.push(body.method);
      return { method: body.method, data: await signFor(wallet.account, body) };
    }
    if (request.method() === "PATCH") wallet.signers = body.additional_signers;
    return { id: wallet.id, additional_signers: wallet.signers };
  }

  #logIn(name, account) {
    if (!this.people.has(name)) {
      this.people.set(name, { id: `did:privy:${randomUUID().replaceAll("-", "")}`, account, mfaMethods: [] });
    }
    this.people.get(name).loggedInAt = Math.floor(Date.now() / 1000);
    const sid = randomUUID();
    this.#logins.set(sid, this.people.get(name));
    return this.#session(sid);
  }

  #personAt(sid) {
    if (!this.#logins.has(sid)) throw new Refusal(401, "missing_or_invalid_token", "Invalid auth token");
    return this.#logins.get(sid);
  }

  #session(sid) {
    const person = this.#personAt(sid);
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: "privy.io", aud: APP_ID, sub: person.id, sid, iat, exp: iat + 3600 };
    const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
    const text = `${encode({ alg: "ES256", typ: "JWT", kid: "key" })}.${encode(claims)}`;
    const signature = sign("sha256", Buffer.from(text), {
      key: this.#keys.privateKey,
      dsaEncoding: "ieee-p1363",
    });
    const token = `${text}.${signature.toString("base64url")}`;
    return { user: userOf(person), token, refresh_token: sid, session_update_action: "set" };
  }
}

function userOf({ id, account, wallet, mfaMethods, loggedInAt }) {
  const embedded = wallet && {
    type: "wallet",
    id: wallet.id,
    address: wallet.account.address,
    chain_type: "ethereum",
    chain_id: "eip155:1",
    connector_type: "embedded",
    wallet_client: "privy",
    wallet_client_type: "privy",
    wallet_index: 0,
    recovery_method: "privy-v2",
    imported: false,
    delegated: wallet.signers.length > 0,
  };
  const verified = { verified_at: 1, first_verified_at: 1, latest_verified_at: loggedInAt };
  const linked_accounts = [account, embedded].filter(Boolean).map((linked) => ({ ...linked, ...verified }));
  return {
    id,
    created_at: 1,
    is_guest: false,
    has_accepted_terms: false,
    mfa_methods: mfaMethods,
    linked_accounts,
  };
}

async function signFor(account, { method, params }) {
  switch (method) {
    case "personal_sign":
      return {
        signature: await account.signMessage({ message: { raw: `0x${params.message}` } }),
        encoding: "hex",
      };
    case "eth_signTypedData_v4": {
      const { primary_type: primaryType, ...typedData } = params.typed_data;
      return { signature: await account.signTypedData({ ...typedData, primaryType }), encoding: "hex" };
    }
    case "eth_signTransaction": {
      const { transaction } = params;
      const signed_transaction = await account.signTransaction({
        chainId: Number(transaction.chain_id),
        nonce: Number(transaction.nonce),
        to: transaction.to,
        data: transaction.data,
        value: BigInt(transaction.value),
        gas: BigInt(transaction.gas_limit),
        maxFeePerGas: BigInt(transaction.max_fee_per_gas),
        maxPriorityFeePerGas: BigInt(transaction.max_priority_fee_per_gas),
      });
      return { signed_transaction, encoding: "rlp" };
    }
    default:
      throw new Error(`Privy's stand-in does not know ${method}.`);
  }
}
