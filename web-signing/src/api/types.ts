// Generated from the API's Rust types. Do not edit.

export type ErrorCode = "invalid_input" | "needs_clarification" | "idempotency_conflict" | "not_found" | "not_configured" | "insufficient_funds" | "insufficient_scope" | "unauthorized" | "forbidden" | "clients_paused" | "suspended" | "rate_limited" | "payload_too_large" | "mcp_disabled" | "handoff_disabled" | "provider_read_failed" | "no_route" | "no_price" | "unsupported" | "simulation_failed" | "unexpected_effects" | "policy_rejected" | "needs_countersignature" | "safe_mode" | "price_moved" | "link_expired" | "already_claimed" | "wrong_wallet" | "wrong_chain" | "wallet_busy" | "wallet_silent" | "declined" | "credential_revoked" | "stale_request" | "reverted" | "unexpected_outcome" | "replaced" | "bridge_unfilled" | "cancelled" | "restored" | "timeout" | "internal_error";
export type Candidate = { chain: string, address: string | null, symbol: string, name: string, verified: boolean, };
export type Refused = { status: "failed", stage: string, error: ErrorCode, message: string, request_id: string, candidates?: Array<Candidate>, 
/**
 * The field of a page's form that is at fault.
 */
field?: string, };
export type SiteChain = { key: string, chain_id: number, name: string, native_symbol: string, 
/**
 * The symbol of its stablecoin.
 */
stablecoin: string | null, 
/**
 * What its NFTs are priced in.
 */
nft_symbol: string, takes_grants: boolean, explorer_url: string | null, wallet_rpc_url: string | null, };
export type Site = { mcp_url: string, chains: Array<SiteChain>, walletconnect_project_id: string | null, privy_app_id: string | null, privy_signer_id: string | null, };
export type Session = { wallet: string | null, };
export type ChallengeRequest = { address: string, chain_id: number, };
export type Challenge = { message: string, };
export type SignInRequest = { message: string, signature: string, };
export type Scope = "read" | "profile" | "trade" | "bridge" | "transfer" | "launch";
export type ConnectionKind = "oauth" | "api_key" | "owner" | "x" | "mandates";
export type Requester = { kind: ConnectionKind, name: string, host: string | null, 
/**
 * That host publishes the client's metadata. Otherwise the client only says that it is its own.
 */
host_is_checked: boolean, 
/**
 * Where the authorisation is sent: a host, or an app's scheme such as `cursor://`.
 */
callback_host: string | null, 
/**
 * The callback is a program on the customer's own device.
 */
callback_is_local: boolean, };
export type ConsentScope = { scope: Scope, title: string, description: string, moves_money: boolean, requested: boolean, ticked: boolean, };
export type Consent = { client: Requester, scopes: Array<ConsentScope>, 
/**
 * Whether this browser's sign-in is new enough to allow a connection.
 */
signed_in_recently: boolean, 
/**
 * The code that was entered, if access goes to the machine that shows it.
 */
user_code: string | null, };
export type ConsentAnswer = { approve: boolean, scopes: Array<Scope>, 
/**
 * The account on display. Another tab may have switched this browser to another since.
 * Only a denial, which needs no sign-in, can do without it.
 */
wallet: string | null, 
/**
 * What this connection may spend unattended in 24 hours. Absent, the account's limit alone applies.
 */
daily_limit_usd?: string, };
export type ConsentOutcome = { 
/**
 * A machine that polls has no callback.
 */
redirect_url: string | null, };
export type CodeEntry = { user_code: string, };
export type CodeAccepted = { 
/**
 * The consent request to open.
 */
request: string, };
export type ActionStatus = "queued" | "awaiting_wallet" | "signing" | "submitted" | "completed" | "dry_run" | "rejected" | "failed" | "cancelled" | "expired" | "unresolved";
export type Direction = "out" | "in";
export type Basis = "simulated" | "actual";
export type Warning = { code: string, message: string, };
export type Effect = { direction: Direction, chain: string, symbol: string, 
/**
 * The token's contract; null for the native coin.
 */
token: string | null, 
/**
 * Set for an NFT, whose `symbol` is its collection's name: its id, or "any" while it is not known which.
 */
token_id?: string, verified: boolean, 
/**
 * Exact, in display units.
 */
amount: string, raw_amount: string, 
/**
 * Set for a stock token: the shares in one token. Amounts are then in shares.
 */
multiplier?: string, usd_value: string | null, 
/**
 * While simulated: the most that may leave, or the least that must arrive.
 */
limit: string | null, 
/**
 * Who gets what leaves, when it is sent to somebody.
 */
recipient: string | null, recipient_name: string | null, 
/**
 * What the recipient gets, where the token keeps a part.
 */
delivered?: string, basis: Basis, };
export type ApprovalEffect = { chain: string, symbol: string, token: string | null, 
/**
 * Set when one NFT is approved.
 */
token_id?: string, spender: string, spender_name: string | null, 
/**
 * In display units, or "unlimited"; "all" for every NFT of a collection.
 */
amount: string, basis: Basis, };
export type NetworkFee = { symbol: string, amount: string, usd_value: string | null, basis: Basis, };
export type TransactionStatus = "with_wallet" | "pending" | "confirmed" | "reverted" | "replaced" | "expired" | "unresolved" | "signed";
export type TransactionView = { 
/**
 * Counts from 1.
 */
step: number, label: string, chain: string, status: TransactionStatus, hash: string | null, block_number: number | null, explorer_url: string | null, };
export type ActionView = { action_id: string, run_id: string, tool: string, status: ActionStatus, 
/**
 * Whether to stop polling.
 */
terminal: boolean, stage: string, retry_after_ms: number | null, signing_url: string | null, summary: string, chain: string, wallet: string, memo?: string, 
/**
 * Of a batch or a rebalance, in the order asked for.
 */
parts?: Array<PartView>, effects: Array<Effect>, approvals: Array<ApprovalEffect>, network_fee: NetworkFee | null, 
/**
 * Set when the caller chose the calldata.
 */
call?: DecodedCall, 
/**
 * Its simulated effects happen only if somebody takes its orders.
 */
makes_orders?: boolean, 
/**
 * The orders that it signed or cancels, as they stand now.
 */
orders?: Array<OrderView>, 
/**
 * Once a bridge has its deposit.
 */
bridge?: BridgeView, 
/**
 * It is a launch.
 */
creates_token?: boolean, 
/**
 * The address of the token that it made.
 */
launched_token?: string, transactions: Array<TransactionView>, warnings: Array<Warning>, 
/**
 * Why it needs, or needed, the owner's signature.
 */
reasons: Array<Warning>, created_at: string, 
/**
 * When the link expires.
 */
expires_at: string | null, replayed: boolean, 
/**
 * The chain's verdict can no longer be undone by a reorg.
 */
finalized: boolean, error?: ErrorCode, message?: string, candidates?: Array<Candidate>, };
export type Bps = number;
export type QuoteView = { id: string, quoted_at: string, 
/**
 * The steps still to sign; the first is next.
 */
steps: Array<string>, 
/**
 * How many of the first steps one prompt covers, in a wallet that can make several calls at once.
 */
steps_in_a_batch: number, 
/**
 * Set if the last step signs orders. The effects happen only if somebody fills those before then.
 */
orders_expire_at: string | null, 
/**
 * The steps only bring the funds across a bridge. The purchase is quoted, and signed for, once they arrive.
 */
bridges_first: boolean, 
/**
 * The price as a share of the collection's floor.
 */
share_of_floor_bps: Bps | null, slippage_bps: Bps | null, price_impact_bps: Bps | null, pool_fee_bps: Bps | null, 
/**
 * Why the action cannot be signed just now, if the last attempt to quote it failed.
 */
obstacle: Obstacle | null, particulars: Particulars, 
/**
 * For an embedded wallet: the EIP-712 document to sign, as JSON text.
 */
countersignature: string | null, };
export type BridgeFee = { 
/**
 * In display units.
 */
amount: string, symbol: string, share_bps: Bps, };
export type LaunchTerms = { supply: string, market_cap_usd: string, };
export type Sequel = { chain: string, steps: Array<string>, effects: Array<Effect>, 
/**
 * What the purchase costs, such as "0.015 ETH".
 */
price: string, };
export type Particulars = { bridge_fee: BridgeFee | null, launch: LaunchTerms | null, sequel: Sequel | null, };
export type Obstacle = { message: string, 
/**
 * Waiting does not help.
 */
is_lasting: boolean, };
export type FirstQuote = { chain: string, 
/**
 * How many steps were done when it was made.
 */
step: number, effects: Array<Effect>, approvals: Array<ApprovalEffect>, };
export type Unanswered = { 
/**
 * Using it twice does no more than using it once, so the wallet may be asked again.
 */
can_be_shown_again: boolean, 
/**
 * The wallet has had several prompts for it, so a no to one does not reopen the link.
 */
was_shown_again: boolean, 
/**
 * The wallet has said that it sent this, or the node once had it.
 */
sent_as: string | null, 
/**
 * The owner has stopped waiting for it.
 */
is_abandoned: boolean, 
/**
 * After this, its contract refuses it.
 */
deadline: string | null, };
export type Blocker = { title: string, 
/**
 * Of its own signing link, if it has one.
 */
locator: string | null, 
/**
 * It is the same transaction, so no wait lifts it.
 */
is_identical: boolean, 
/**
 * When it stops blocking at the latest.
 */
until: string | null, };
export type ShownAgain = { 
/**
 * To report the wallet's answer under.
 */
claim_id: string, released: Released, };
export type Signing = { 
/**
 * Grows with every change.
 */
revision: number, 
/**
 * The server's clock, for the countdown.
 */
now: string, 
/**
 * What was asked, such as "Buy MEME with $25 of ETH".
 */
title: string, requester: Requester, 
/**
 * The server has the wallet's key, so the owner countersigns instead of claiming.
 */
embedded: boolean, 
/**
 * The wallet's spender sends it, under the owner's grants.
 */
is_permitted: boolean, 
/**
 * Its owners may take hours to sign, and somebody else sends the transaction.
 */
is_contract_wallet: boolean, action: ActionView, quote: QuoteView | null, 
/**
 * What the present quote is set against, on any device.
 */
first_quotes: Array<FirstQuote>, unanswered: Unanswered | null, 
/**
 * It can come and go with no new revision.
 */
blocker: Blocker | null, };
export type ClaimRequest = { claim_id: string, 
/**
 * The quote on display. The click approves its bounds.
 */
quote_id: string, wallet: string, chain_id: number, 
/**
 * The wallet can make several calls in one transaction, all or none (EIP-5792).
 */
takes_batch?: boolean, };
export type Released = { from: string, chain_id: number, } & ({ "kind": "transaction", to: string, 
/**
 * Wei, in decimal.
 */
value: string, data: string, } | { "kind": "batch", calls: Array<WalletCall>, } | { "kind": "typed_data", document: string, });
export type ReportRequest = { claim_id: string, hash: string, };
export type DeclineRequest = { claim_id: string, };
export type CountersignRequest = { quote_id: string, signature: string, };
export type Preferences = { confirm_every_action: boolean, 
/**
 * The server may sign for the embedded wallet without the owner.
 */
delegated: boolean, safe_mode: boolean, dry_run: boolean, per_action_limit_usd: string, daily_limit_usd: string, };
export type Adjustment = { confirm_every_action?: boolean, 
/**
 * Whether the server may sign for the embedded wallet.
 */
delegated?: boolean, 
/**
 * While on, nothing is signed.
 */
safe_mode?: boolean, 
/**
 * While on, actions are only simulated.
 */
dry_run?: boolean, per_action_limit_usd?: string, daily_limit_usd?: string, };
export type AccountChange = { "kind": "preferences", 
/**
 * Its limits are as they were typed.
 */
adjustment: Adjustment, 
/**
 * Becomes the default with the same signature, since unattended trading does nothing for a wallet that the server cannot sign with.
 */
default_wallet?: string, } | { "kind": "default_wallet", wallet: string, } | { "kind": "confirm_alias", alias: string, address: string, } | { "kind": "pause_clients", paused: boolean, } | { "kind": "revoke_connection", connection: string, 
/**
 * The mandates that it made and that go on. Without the list, those that are the owner's already do.
 */
keep?: Array<string>, } | { "kind": "connection_limit", connection: string, 
/**
 * As it was typed. Null leaves only the account's limits.
 */
daily_limit_usd: string | null, } | { "kind": "create_key", key: KeyRequest, } | { "kind": "add_alias", alias: string, address: string, chain_id?: number, } | { "kind": "remove_alias", alias: string, chain_id?: number, } | { "kind": "link_wallet", wallet: string, } | { "kind": "unlink_wallet", wallet: string, } | { "kind": "set_webhook", url: string, } | { "kind": "remove_webhook" } | { "kind": "add_device", name: string, endpoint: string, p256dh: string, auth: string, 
/**
 * The server's key that it was made with.
 */
push_key: string, } | { "kind": "link_telegram" } | { "kind": "remove_channel", channel: string, } | { "kind": "choose_notices", 
/**
 * Null for the inbox.
 */
channel: string | null, on: Array<string>, off: Array<string>, } | { "kind": "allow_burning" } | { "kind": "allow_launching" } | { "kind": "allow_buys_from_x", username: string, } | { "kind": "unlink_x" } | { "kind": "allow_function", chain: string, contract: string, function: string, } | { "kind": "disallow", permission: Permission, } | { "kind": "countersign_order", order: string, } | { "kind": "decline_order", order: string, } | { "kind": "pause_order", order: string, } | { "kind": "resume_order", order: string, } | { "kind": "edit_order", order: string, 
/**
 * What changes, as `order_manage` or `transfer_schedule_manage` takes it.
 */
fields: Record<string, string>, } | { "kind": "cancel_order", order: string, } | { "kind": "export_key", 
/**
 * An uncompressed point of P-256, whose private half never leaves the browser.
 */
browser_key: string, } | { "kind": "cancel_export" };
export type ChangeOutcome = { 
/**
 * Null when the change was made at once.
 */
message_to_sign: string | null, };
export type PriceSource = "feed" | "paused_feed" | "pool" | "peg";
export type Balance = { symbol: string, name: string, 
/**
 * The token's contract; null for the native coin.
 */
token: string | null, verified: boolean, 
/**
 * Exact, in display units.
 */
amount: string, raw_amount: string, decimals: number, 
/**
 * Set for a stock token: the shares in one token. `amount` is then in shares.
 */
multiplier?: string, usd_value: string | null, 
/**
 * "feed", "paused_feed", "pool" or "peg".
 */
price_source: PriceSource | null, };
export type AliasView = { alias: string, address: string, 
/**
 * Set if the address is good on that chain alone.
 */
chain_id?: number, trusted: boolean, 
/**
 * Null until it is confirmed.
 */
trusted_from: string | null, 
/**
 * Set unless the owner added it.
 */
added_by?: ClientAddition, };
export type Account = { sign_in_wallet: string, default_wallet: string, 
/**
 * The default comes first.
 */
wallets: Array<LinkedWallet>, x_username: string | null, 
/**
 * By the operator. No AI client or key works.
 */
suspended: boolean, 
/**
 * Whether the sign-in wallet has a role in the console.
 */
is_operator: boolean, embedded_wallet: string | null, key_export: KeyExportView | null, preferences: Preferences, clients_paused: boolean, used_today_usd: string, operator_allows_unattended: boolean, operator_safe_mode: boolean, operator_dry_run: boolean, 
/**
 * The server was restored from a backup, and its operator has not resumed them.
 */
withdrawals_held: boolean, aliases: Array<AliasView>, permissions: Array<PermissionView>, connections: Array<ConnectionView>, 
/**
 * What a key may be given.
 */
scopes: Array<ConsentScope>, 
/**
 * The newest of them.
 */
waiting: Array<HistoryEntry>, waiting_count: number, unresolved: Array<ActionView>, 
/**
 * It stops at 100.
 */
unread_notices: number, 
/**
 * An API key, a webhook's secret or a link to Telegram, only in the answer to the change that made it.
 */
new_secret: string | null, };
export type PrivyWithdrawal = { wallet: string, 
/**
 * An address, as it was typed.
 */
recipient: string, };
export type WithdrawRequest = { client_request_id: string, chain: string, 
/**
 * Null for the native coin.
 */
token: string | null, 
/**
 * "1.5", "$25" or "all".
 */
amount: string, 
/**
 * Without it, funds go from the embedded wallet to the sign-in wallet.
 */
from_privy?: PrivyWithdrawal, };
export type AbandonRequest = { action_id: string, };
export type Argument = { 
/**
 * Empty if it has none.
 */
name: string, type: string, 
/**
 * A number is in raw units; a list is JSON.
 */
value: string, };
export type DecodedCall = { contract: string, 
/**
 * Its signature. The name is only a label: a contract can do anything under any name.
 */
function: string | null, arguments: Array<Argument>, data: string, };
export type Permission = { "kind": "burn" } | { "kind": "launch" } | { "kind": "buy_from_x" } | { "kind": "function", chain: string, contract: string, selector: string, };
export type PermissionView = { permission: Permission, 
/**
 * A function's, if the owner gave more than its selector.
 */
signature: string | null, };
export type ConnectionView = { id: string, requester: Requester, scopes: Array<Scope>, 
/**
 * Null if only the account's applies.
 */
daily_limit_usd: string | null, created_at: string, last_used_at: string | null, expires_at: string | null, };
export type KeyRequest = { name: string, scopes: Array<Scope>, days: number, };
export type Confirmation = { 
/**
 * For `link_wallet`: that wallet's signature on the same message.
 */
linked_wallet_signature?: string, message: string, signature: string, };
export type PrivySignIn = { access_token: string, };
export type WalletKind = "external" | "embedded" | "privy_embedded" | "privy_external";
export type LinkedWallet = { address: string, kind: WalletKind, 
/**
 * Set for a contract wallet, which is linked on that chain only.
 */
chain: string | null, 
/**
 * The server can sign with it, or has a grant from it, so it can trade unattended.
 */
has_server_signer: boolean, has_grants: boolean, 
/**
 * The owner has this embedded wallet's key too.
 */
is_exported: boolean, };
export type Imported = { added: number, 
/**
 * Those that the book had already.
 */
unchanged: number, };
export type HistoryQuery = { status?: ActionStatus, chain?: string, wallet?: string, connection?: string, 
/**
 * A token, a recipient or a client by name, an address, a transaction's hash, or words of the title.
 */
words?: string, from?: string, 
/**
 * The first moment that is left out.
 */
until?: string, cursor?: string, };
export type FillView = { order_hash: string, hash: string, block_number: number, explorer_url: string | null, filled_at: string, effects: Array<Effect>, };
export type AskerView = { id: string, name: string, created_at: string, is_revoked: boolean, };
export type ClientAddition = { client: string, at: string, 
/**
 * What the name stood for until a client removed it.
 */
former_addresses: Array<string>, };
export type AliasEdit = { at: string, 
/**
 * The name of the client or key.
 */
client: string, is_removal: boolean, alias: string, address: string, };
export type HistoryEntry = { title: string, asked_by: string, 
/**
 * It has had a signing link.
 */
by_link: boolean, 
/**
 * The wallet's spender sends it, under a grant.
 */
under_grant: boolean, action: ActionView, 
/**
 * Of the listings or offers that it signed.
 */
fills: Array<FillView>, };
export type History = { entries: Array<HistoryEntry>, next_cursor: string | null, };
export type Party = "client" | "owner" | "server" | "operator";
export type Moment = { at: string, by: Party, 
/**
 * A state of the action, "fee_raised", "cancellation_signed" or "abandoned", among others.
 */
event: string, };
export type WalletHoldings = { wallet: string, chain: string, 
/**
 * Null when the chain could not be read.
 */
balances: Array<Balance> | null, 
/**
 * It may hold other tokens: there are too many, or no source lists them all.
 */
partial: boolean, };
export type Portfolio = { 
/**
 * Of verified tokens alone: whoever makes another can give it any price.
 */
total_usd: string, holdings: Array<WalletHoldings>, };
export type DaySpending = { 
/**
 * In UTC.
 */
day: string, unattended_usd: string, signed_usd: string, };
export type OpenApproval = { token: string, symbol: string, verified: boolean, spender: string, spender_name: string | null, 
/**
 * In display units, or "unlimited"; "all" for every NFT of a collection.
 */
amount: string, via_permit2: boolean, };
export type WalletApprovals = { wallet: string, chain: string, 
/**
 * Null when the chain could not be read.
 */
approvals: Array<OpenApproval> | null, 
/**
 * There may be others: the index is behind or began later than the wallet, or there are too many.
 */
partial: boolean, };
export type RevokeRequest = { client_request_id: string, chain: string, wallet: string, token: string, spender: string, };
export type Role = "viewer" | "admin";
export type Operator = { wallet: string, role: Role, };
export type FlagSource = "default" | "environment" | "stored";
export type FlagRecord = { rollout: string, allowed: Array<AllowedCustomer>, changed_by: string, changed_at: string, reason: string | null, };
export type FlagView = { name: string, meaning: string, 
/**
 * Whether "on" permits less, as for safe mode.
 */
restricts: boolean, 
/**
 * What is in force: "on", "off" or a percentage.
 */
rollout: string, source: FlagSource, 
/**
 * The variable of this name is set to the restrictive value, so nothing stored counts.
 */
pinned: boolean, stored: FlagRecord | null, };
export type FlagChange = { name: string, 
/**
 * "on", "off" or a percentage such as "10%".
 */
rollout: string, 
/**
 * Wallets or ids of customers who have it on whatever the rollout. Without it, the flag keeps those that it has.
 */
allowed?: Array<string>, reason: string, 
/**
 * The `changed_at` of the stored value that the admin was looking at.
 */
replaces: string | null, };
export type Backlog = { 
/**
 * Runs that wait for a worker, or for their wallet's turn.
 */
queued: number, oldest_queued_seconds: number, 
/**
 * Those that were heard from in the last 30 seconds.
 */
workers: number, 
/**
 * No action is in more than one of these four counts.
 */
stuck: number, unfunded: number, slow_bridges: number, unresolved: number, webhooks_due: number, push_due: number, telegram_due: number, };
export type RpcHealth = { head_block: number, head_age_seconds: number, answered_in_ms: number, };
export type IndexHealth = { block: number, lag_blocks: number, 
/**
 * The age of the last block that was indexed.
 */
lag_seconds: number, indexed_at: string, 
/**
 * Blocks of history that are still to be read.
 */
backfill_blocks: number, };
export type ChainHealth = { chain: string, configured: boolean, 
/**
 * Null if it did not answer just now.
 */
rpc: RpcHealth | null, index: IndexHealth | null, };
export type ActionEntry = { action_id: string, request_id: string, customer_id: string, connection_id: string, requester: Requester, tool: string, title: string, chain: string, 
/**
 * Of a bridge's deposit that waits to be paid out.
 */
destination: string | null, wallet: string, state: string, since: string, created_at: string, is_dry_run: boolean, error: string | null, 
/**
 * What its client was told of that error.
 */
message: string | null, 
/**
 * Why it went to a link, or in a dry run would have.
 */
reasons: Array<Warning>, 
/**
 * Why the server's own transaction cannot get into a block.
 */
parked: string | null, 
/**
 * It is parked because its wallet cannot pay.
 */
awaits_funds: boolean, 
/**
 * It is parked because its chain makes no blocks.
 */
awaits_blocks: boolean, };
export type Health = { backlog: Backlog, chains: Array<ChainHealth>, troubled: Array<ActionEntry>, };
export type OutcomesRange = "hour" | "day" | "month";
export type OutcomesQuery = { range: OutcomesRange, };
export type Period = { start: string, 
/**
 * Completed with no link; in a dry run, would have been signed with none.
 */
unattended: number, 
/**
 * Completed through a link; in a dry run, would have gone to one.
 */
by_link: number, rejected: number, failed: number, 
/**
 * Cancelled or expired.
 */
dropped: number, open: number, 
/**
 * From the call to the first link, signature or refusal.
 */
decision_p50_ms: number | null, decision_p95_ms: number | null, 
/**
 * From the call to the block, of unattended actions.
 */
completion_p50_ms: number | null, completion_p95_ms: number | null, };
export type ErrorCount = { error: string, count: number, };
export type Series = { periods: Array<Period>, errors: Array<ErrorCount>, };
export type Outcomes = { live: Series, dry_run: Series, };
export type Lookup = { find?: string, 
/**
 * For the audit trail: the last page's `next_cursor`.
 */
cursor?: number, };
export type CustomerStanding = { id: string, 
/**
 * The first linked comes first.
 */
wallets: Array<string>, connections: number, clients_paused: boolean, suspended_because: string | null, created_at: string, };
export type ClientStanding = { id: string, name: string, host: string | null, connections: number, suspended_because: string | null, };
export type Suspendable = { "customer": string } | { "client": string };
export type SuspensionChange = { subject: Suspendable, suspended: boolean, reason: string, };
export type AuditEvent = { id: number, at: string, customer_id: string | null, action_id: string | null, 
/**
 * "owner", "worker", "operator" with or without a wallet, or a connection's id.
 */
actor: string, event: string, detail: Record<string, unknown>, 
/**
 * What its action was.
 */
title: string | null, tool: string | null, 
/**
 * What the client was told of the error in its detail, while that is still how the action ended.
 */
message: string | null, };
export type AuditPage = { events: Array<AuditEvent>, next_cursor: number | null, };
export type Outcome = "completed" | "unattended" | "by_link" | "rejected" | "failed" | "dropped" | "open" | "queued" | "stuck" | "unfunded" | "slow_bridge" | "unresolved";
export type ActionsQuery = { find?: string, outcome?: Outcome, error?: string, dry_run?: boolean, range?: OutcomesRange, 
/**
 * The start of one of that range's periods.
 */
period?: string, cursor?: string, };
export type ActionsPage = { actions: Array<ActionEntry>, next_cursor: string | null, };
export type AllowedCustomer = { id: string, 
/**
 * The first linked comes first.
 */
wallets: Array<string>, };
export type LeagueName = { customer_id: string, name: string, 
/**
 * The first that its owner linked.
 */
wallet: string | null, 
/**
 * Its owner's own choice.
 */
is_public: boolean, hidden_because: string | null, is_owner_suspended: boolean, created_at: string, };
export type LeagueNameChange = { customer: string, hidden: boolean, reason: string, };
export type CrossingState = "deposited" | "filled" | "refund_due" | "refunded";
export type BridgeView = { from_chain: string, to_chain: string, status: CrossingState, 
/**
 * Of the fill, on `to_chain`, or of the refund, on `from_chain`.
 */
hash: string | null, };
export type MandateKind = "limit" | "stop_loss" | "trailing_stop" | "bracket" | "recurring" | "transfer_schedule" | "alert" | "snipe" | "replies";
export type MandateStatus = "open" | "armed" | "awaiting_reveal" | "firing" | "paused" | "held" | "completed" | "cancelled" | "expired" | "exhausted";
export type HoldCode = "paused" | "credential_expired" | "credential_revoked" | "clients_paused" | "suspended" | "safe_mode" | "dry_run" | "unattended_disabled" | "not_delegated" | "no_signer" | "needs_grant" | "needs_countersignature" | "awaiting_signature" | "unfunded" | "no_price" | "failing" | "market_closed" | "dip" | "below_limit" | "awaiting_finality";
export type HoldView = { code: HoldCode, message: string, 
/**
 * Where the owner can see to it.
 */
url: string, };
export type OneOrder = { order: StandingOrderView | null, snipe: SnipeView | null, 
/**
 * Why it would not fire unattended.
 */
warnings: Array<Warning>, grant_needed: GrantNeeded | null, };
export type TradeSide = "buy" | "sell";
export type FiringView = { action_id: string, status: ActionStatus, 
/**
 * Why it went wrong.
 */
message: string | null, created_at: string, };
export type StandingOrderView = { order_id: string, 
/**
 * "open", "firing", "paused", "held", "completed", "cancelled", "expired", or "exhausted" after 10 firings in a row that paid a network fee and did nothing.
 */
status: MandateStatus, 
/**
 * Why it does not fire, or would not.
 */
hold: HoldView | null, fires_unattended: boolean, 
/**
 * As order_manage has it, or "transfer_schedule" or "alert".
 */
kind: MandateKind, side: TradeSide | null, 
/**
 * Its terms, in words.
 */
summary: string, 
/**
 * The page for it alone.
 */
url: string, chain: string, wallet: string, 
/**
 * For an alert, the token that it watches.
 */
pay: Candidate | null, receive: Candidate | null, 
/**
 * Of `pay`, at each firing. With amount_usd, what that came to when it was asked for.
 */
amount: string | null, budget: string | null, limit_price_usd: string | null, 
/**
 * Of a trailing stop, where it is now.
 */
stop_price_usd: string | null, every: string | null, fills: number, most_fills: number, 
/**
 * The owner has lifted the limits on value and impact for it.
 */
countersigned: boolean, 
/**
 * The owner would rather sign each firing that needs it.
 */
declined: boolean, 
/**
 * It outlives the connection that made it.
 */
belongs_to_owner: boolean, connection_id: string, made_by: string, 
/**
 * Of a schedule that is open.
 */
next_at: string | null, created_at: string, expires_at: string, 
/**
 * The last five.
 */
firings: Array<FiringView>, amount_usd?: string, budget_usd?: string, times?: number, trail_percent?: string, take_profit_price_usd?: string, slippage_bps?: number, recipient?: string, above_usd?: string, below_usd?: string, 
/**
 * An edit that waits for the owner's signature.
 */
proposed_edit?: string, };
export type PaperStanding = { 
/**
 * For a private agent, where it would stand.
 */
rank: number, 
/**
 * Chosen by its owner.
 */
name: string, equity_usd: string, 
/**
 * Cut to four decimals.
 */
return_percent: string, 
/**
 * Its deepest fall from a peak, likewise.
 */
max_drawdown_percent: string, trades: number, since: string, };
export type League = { 
/**
 * Of the agents that chose to be public, by return.
 */
standings: Array<PaperStanding>, 
/**
 * When the stalest price in use was read. A paused feed keeps its last.
 */
priced_at: string | null, next_cursor: string | null, };
export type XReply = { 
/**
 * The post's, on X.
 */
id: string, action_id: string | null, 
/**
 * Why it made no action.
 */
refusal: string | null, created_at: string, };
export type XLink = { 
/**
 * Whether it can be linked here, as opposed to through Privy alone.
 */
can_link: boolean, 
/**
 * Whether this customer's replies are acted on.
 */
buys_enabled: boolean, 
/**
 * The last ten that asked for a buy.
 */
replies: Array<XReply>, };
export type XAuthorization = { url: string, };
export type ReleasedPayload = { "kind": "transaction", to: string, 
/**
 * Wei, in decimal.
 */
value: string, data: string, } | { "kind": "batch", calls: Array<WalletCall>, } | { "kind": "typed_data", document: string, };
export type SignatureRequest = { claim_id: string, signature: string, };
export type Standard = "erc721" | "erc1155";
export type Collection = { slug: string, name: string, contract_address: string, standard: Standard, 
/**
 * The operator vouches for it. Anyone can make a collection with any name.
 */
verified: boolean, };
export type Side = "listing" | "offer";
export type OrderState = "unsigned" | "open" | "unbacked" | "delisted" | "filled" | "cancelled" | "expired";
export type OrderView = { order_hash: string, protocol_address: string, side: Side, 
/**
 * Null for an offer on any item.
 */
token_id: string | null, name: string | null, rank: number | null, price: { 
/**
 * In display units.
 */
amount: string, currency: string, }, 
/**
 * What price is worth.
 */
price_eth: string, maker: string, expires_at: string, 
/**
 * "server" or "opensea".
 */
source: string, status: OrderState, };
export type OwnOrder = { collection: Collection, order_hash: string, protocol_address: string, side: Side, 
/**
 * Null for an offer on any item.
 */
token_id: string | null, name: string | null, rank: number | null, price: { 
/**
 * In display units.
 */
amount: string, currency: string, }, 
/**
 * What price is worth.
 */
price_eth: string, maker: string, expires_at: string, 
/**
 * "server" or "opensea".
 */
source: string, status: OrderState, };
export type HeldItem = { collection: Collection, token_id: string, quantity: string, name: string | null, image_url: string | null, rank: number | null, 
/**
 * What one goes for: the floor, or else the median of recent sales.
 */
value_eth: string | null, };
export type WalletNfts = { wallet: string, chain: string, 
/**
 * Null when the chain could not be read.
 */
items: Array<HeldItem> | null, 
/**
 * It may hold others: the index is off, is behind, or began later than the wallet.
 */
partial: boolean, orders: Array<OwnOrder>, 
/**
 * The next page has more items or orders.
 */
has_more: boolean, };
export type WithdrawItemRequest = { client_request_id: string, chain: string, 
/**
 * These three are as they were typed.
 */
contract_address: string, token_id: string, 
/**
 * Of an ERC-1155 item: a whole number or "all". One if it is left out.
 */
quantity?: string, from_privy?: PrivyWithdrawal, };
export type CancelOrderRequest = { client_request_id: string, chain: string, wallet: string, order_hash: string, protocol_address: string, };
export type Trigger = "on_reveal" | "on_listing";
export type TraitCriteria = { [key in string]: Array<string> };
export type PurchaseView = { action_id: string, token_id: string, price_eth: string, status: ActionStatus, };
export type SnipeView = { snipe_id: string, 
/**
 * "awaiting_reveal", "armed", "paused", "held", "completed", "cancelled", "expired", or "exhausted" after too many failed purchases.
 */
status: MandateStatus, 
/**
 * Why it does not buy, or would not.
 */
hold: HoldView | null, fires_unattended: boolean, 
/**
 * The page for it alone.
 */
url: string, chain: string, wallet: string, 
/**
 * What armed it.
 */
connection_id: string, made_by: string, collection: Collection, trigger: Trigger, max_rank: number | null, trait_criteria: TraitCriteria, 
/**
 * What its amounts are in.
 */
price_unit: string, max_price_per_item_eth: string, budget_eth: string, 
/**
 * With the purchases that are under way.
 */
spent_eth: string, max_items: number, items_bought: number, items_pending: number, 
/**
 * The owner has signed for its bounds, so the limits on value do not send a purchase to a link.
 */
countersigned: boolean, declined: boolean, belongs_to_owner: boolean, created_at: string, expires_at: string, 
/**
 * The last five.
 */
purchases: Array<PurchaseView>, };
export type Freshness = { chain: string, 
/**
 * What the amounts of fields that end in _eth are in.
 */
nftPriceUnit: string, headBlock: number, indexedBlock: number, lagBlocks: number, indexedAt: string, servedAt: string, 
/**
 * Nothing older is indexed.
 */
startBlock: number, 
/**
 * History that is still to be read.
 */
backfillBlocksLeft: number, };
export type BookView = { 
/**
 * Of the fields that end in _eth.
 */
price_unit: string, includes_opensea: boolean, 
/**
 * When all of the collection's orders there were last read.
 */
opensea_synced_at: string | null, 
/**
 * What OpenSea has and the book lacks: "other_currencies", "trait_offers", "other_kinds" or "dearer_listings".
 */
left_out: Array<string>, note: string, };
export type StatsView = { floor: { 
/**
 * In display units.
 */
amount: string, currency: string, } | null, floor_eth: string | null, best_offer: { 
/**
 * In display units.
 */
amount: string, currency: string, } | null, best_offer_eth: string | null, last_sale_eth: string | null, listings: number, offers: number, 
/**
 * Those whose holder the index has seen.
 */
items: string, holders: number, sales_24h: number, volume_24h_eth: string, mints_24h: number, 
/**
 * Since the index's first block.
 */
sales: number, volume_eth: string, };
export type CandleView = { start: string, open_eth: string, high_eth: string, low_eth: string, close_eth: string, volume_eth: string, sales: number, };
export type DropView = { 
/**
 * "upcoming", "minting" or "ended".
 */
lifecycle: string, price_eth: string, starts_at: string, ends_at: string, max_per_wallet: number, minted: string | null, max_supply: string | null, };
export type PlacedView = { floor: { 
/**
 * In display units.
 */
amount: string, currency: string, } | null, floor_eth: string | null, sales: number, volume_eth: string, mints?: number, drop?: DropView, first_seen_at: string, slug: string, name: string, contract_address: string, standard: Standard, 
/**
 * The operator vouches for it. Anyone can make a collection with any name.
 */
verified: boolean, };
export type ActivityView = { 
/**
 * "sale", "mint", "listing", "offer", "transfer" or "cancel".
 */
event_type: string, time: string, token_id: string | null, quantity: string, 
/**
 * The seller, the sender, or the order's maker.
 */
from: string | null, to: string | null, 
/**
 * For the whole quantity. Null if there was none, or it was in a currency that this server does not trade.
 */
price: { 
/**
 * In display units.
 */
amount: string, currency: string, } | null, 
/**
 * What price is worth; of a sale, when it was indexed.
 */
price_eth: string | null, order_hash: string | null, transaction_hash: string | null, };
export type HolderView = { address: string, items: string, share_percent: string, };
export type TraitView = { trait_type: string, value: string, items: number, share_percent: string, };
export type RankedItem = { token_id: string, name: string | null, rank: number, };
export type Mark = "blocked" | "allowed" | "service";
export type Verdict = "blocked" | "allowed" | "unknown";
export type Listing = { asset: string, status: Mark, source: string, reason: string | null, listed_at: string, };
export type ListRecord = { name: string, 
/**
 * Of a subscription. The rest of its URL may hold a key.
 */
host: string | null, entries: number, imported_at: string, checked_at: string, problem: string | null, };
export type ReportState = "pending" | "accepted" | "rejected";
export type ReportsQuery = { state: ReportState, cursor?: string, };
export type ReportsPage = { reports: Array<ReportView>, next_cursor: string | null, pending: number, };
export type ReportView = { known: AssetStanding, id: string, customer_id: string, asset: string, 
/**
 * The customer's words. Only operators see them.
 */
reason: string, state: ReportState, created_at: string, decided_at: string | null, decided_by: string | null, decision_reason: string | null, };
export type ReportDecision = { report: string, 
/**
 * `pending` undoes a decision.
 */
state: ReportState, 
/**
 * Of an acceptance, every customer sees it.
 */
reason: string, };
export type AssetQuery = { asset: string, };
export type AssetStanding = { asset: string, verdict: Verdict, listings: Array<Listing>, 
/**
 * Set for a venue or a verified token, which a block would take from every customer.
 */
built_in: string | null, };
export type ListingChange = { asset: string, status: Mark, 
/**
 * Removes the operator's entry that has this status, and no other.
 */
take_back?: boolean, 
/**
 * For a service, its name.
 */
reason: string, };
export type Way = "forward" | "backward";
export type TraceKind = "address_risk" | "victim_funds" | "suspect_funds" | "deposit_sources";
export type FactKind = "direct_exposure" | "indirect_exposure" | "service" | "pool" | "held" | "origin" | "returned" | "burned" | "minted" | "hop_limit" | "cut";
export type NodeRole = "subject" | "address" | "service" | "pool" | "nobody";
export type TraceNode = { address: string, role: NodeRole, label: string | null, 
/**
 * By whom and why, if it is.
 */
blocked: string | null, };
export type TracedCollection = { name: string, 
/**
 * The operator vouches for it. Anyone can make a collection with any name.
 */
verified: boolean, };
export type TraceEdge = { from: string, to: string, way: Way, hop: number, 
/**
 * The whole transfer.
 */
transferred: string, block: number, 
/**
 * Of that block. Missing if the node did not give it in time, and in traces from before times were kept.
 */
time?: string, transaction: string, symbol: string, 
/**
 * Null for the native coin.
 */
token: string | null, token_id?: string, 
/**
 * Of an NFT, if its contract gives a name.
 */
collection?: TracedCollection, 
/**
 * An unverified token can log transfers that never happened.
 */
verified: boolean, 
/**
 * In display units, or raw ones if the contract states no decimals.
 */
amount: string, 
/**
 * At today's price, of a verified token.
 */
usd_value: string | null, };
export type TraceFact = { kind: FactKind, way: Way, address: string, hops: number, symbol: string, 
/**
 * Null for the native coin.
 */
token: string | null, token_id?: string, 
/**
 * Of an NFT, if its contract gives a name.
 */
collection?: TracedCollection, 
/**
 * An unverified token can log transfers that never happened.
 */
verified: boolean, 
/**
 * In display units, or raw ones if the contract states no decimals.
 */
amount: string, 
/**
 * At today's price, of a verified token.
 */
usd_value: string | null, };
export type Trace = { summary: string, kind: TraceKind, run_id: string, chain: string, chain_name: string, explorer_url: string | null, address: string, 
/**
 * Of the address itself.
 */
verdict: Verdict, max_hops: number, 
/**
 * A bound on time or size ended it early.
 */
cut: boolean, not_covered: Array<Warning>, 
/**
 * Where the funds end, the most telling first. Each amount stands in one fact.
 */
facts: Array<TraceFact>, 
/**
 * In order of hops, and then of time.
 */
edges: Array<TraceEdge>, 
/**
 * The addresses that the facts and edges name.
 */
nodes: Array<TraceNode>, total_facts: number, total_edges: number, 
/**
 * For `get_run_status`, which gives the next facts and edges.
 */
next_cursor: string | null, latest_block: number, seconds_used: string, as_of: string, report_url: string, };
export type TraceEntry = { run_id: string, created_at: string, kind: string, address: string, summary: string, };
export type Medium = "webhook" | "push" | "telegram";
export type ChannelMessage = { id: string, kind: string, created_at: string, tries: number, 
/**
 * When it is tried next. Null once it is delivered or given up.
 */
due_at: string | null, 
/**
 * Why the last try failed.
 */
problem: string | null, };
export type Channel = { id: string, medium: Medium, 
/**
 * A webhook's origin, a device's name or who is in a chat. The rest of where it leads is sealed.
 */
label: string, 
/**
 * For a device: the SHA-256 of its endpoint in hexadecimal, by which a browser knows its own.
 */
fingerprint: string, kinds: Array<string>, 
/**
 * The last ten, newest first.
 */
messages: Array<ChannelMessage>, };
export type NoticeChoice = { kind: string, label: string, webhook_type: string, is_about_security: boolean, };
export type Channels = { choices: Array<NoticeChoice>, inbox_kinds: Array<string>, channels: Array<Channel>, 
/**
 * What a browser subscribes with. Null until a worker with a key has started.
 */
push_key: string | null, 
/**
 * Null if the server has none.
 */
telegram_bot: string | null, 
/**
 * The owner has a link to the bot that can still be used.
 */
telegram_link_waits: boolean, };
export type TestRequest = { 
/**
 * Null for the inbox.
 */
channel: string | null, };
export type InboxEntry = { id: string, kind: string, created_at: string, is_read: boolean, title: string, body: string, 
/**
 * Of the page that it is about. Every such page asks for a sign-in, so knowing it grants nothing.
 */
path: string, };
export type Inbox = { 
/**
 * Newest first.
 */
entries: Array<InboxEntry>, next_cursor: string | null, kept_days: number, };
export type ReadRequest = { notice: string, and_older: boolean, };
export type WalletCall = { to: string, 
/**
 * Wei, in decimal.
 */
value: string, data: string, };
export type GrantState = "offered" | "live" | "needs_float" | "not_upgraded" | "paused" | "revoked" | "expired";
export type GrantView = { chain: string, wallet: string, symbol: string, token: string | null, 
/**
 * Only "live" can be used.
 */
state: GrantState, 
/**
 * For each period. Null for a plain allowance.
 */
cap: string | null, period_seconds: number | null, left: string, expires_at: string | null, };
export type OwnGrant = { id: string, verified: boolean, 
/**
 * Why it cannot be used, as the end of a sentence that begins with the grant.
 */
obstacle: string | null, 
/**
 * What a thief could take, in words. Null once it has ended, as is `revocation`.
 */
risk: string | null, revocation: WalletCall | null, chain: string, wallet: string, symbol: string, token: string | null, 
/**
 * Only "live" can be used.
 */
state: GrantState, 
/**
 * For each period. Null for a plain allowance.
 */
cap: string | null, period_seconds: number | null, left: string, expires_at: string | null, };
export type SpenderView = { wallet: string, chain: string, spender: string, 
/**
 * False if the chain did not answer. The grants are then as it last said, and the float is not known.
 */
is_current: boolean, 
/**
 * Such as "0.01 ETH".
 */
float: string | null, 
/**
 * Set while the float is low.
 */
top_up: WalletCall | null, can_return_float: boolean, 
/**
 * Those in force, and those that have ended within a day.
 */
grants: Array<OwnGrant>, 
/**
 * Of all grants and the float, what a thief could take at once and until the grants expire. Null if any of it has
 * no price or no bound.
 */
most_now_usd: string | null, most_ever_usd: string | null, };
export type GrantKind = "periodic" | "allowance";
export type GrantRequest = { wallet: string, chain: string, kind: GrantKind, 
/**
 * These two are as they were typed. The amount is for each period, or an allowance's total.
 */
token: string, amount: string, 
/**
 * An allowance has neither of these.
 */
period_seconds: number, days: number, };
export type GrantOffer = { 
/**
 * Of an allowance, as the list of grants will have it.
 */
id: string | null, spender: string, chain_id: number, 
/**
 * Such as "100 USDG a day, until 2027-02-01 12:00 UTC".
 */
terms: string, 
/**
 * What a thief could take, in words.
 */
risk: string, 
/**
 * For a periodic grant: one entry for `wallet_requestExecutionPermissions`, as JSON text.
 */
permission: string | null, 
/**
 * For an allowance.
 */
approval: WalletCall | null, 
/**
 * Set while the spender needs gas money, with how much that is, such as "0.01 ETH".
 */
float: WalletCall | null, float_amount: string | null, 
/**
 * The grant turns unattended trading on, with no further signature.
 */
switches_on: boolean, };
export type GrantNeeded = { wallet: string, chain: string, token: string, symbol: string, is_coin: boolean, 
/**
 * For each period of a periodic grant, and in all for an allowance.
 */
amount: string, total: string, period_seconds: number, days: number, };
export type GrantPlace = { wallet: string, chain: string, };
export type SignedGrant = { 
/**
 * Of the wallet's ERC-7715 response.
 */
context: string, wallet: string, chain: string, };
export type KeyExportView = { browser_key: string, due_at: string, 
/**
 * Once the wait is over: the embedded wallet's key, which only the browser with `browser_key` can open.
 */
sealed: string | null, };
export type PartStatus = "waiting" | "pending" | "completed" | "unexpected" | "failed" | "not_sent";
export type PartView = { label: string, status: PartStatus, 
/**
 * Its transaction's `step`.
 */
step?: number, recipient?: string, memo?: string, 
/**
 * What went wrong.
 */
message?: string, };
export type Payment = { 
/**
 * Symbol or address.
 */
token: string, 
/**
 * "1.5" (shares, for a stock), "$25", "25%" or "all".
 */
amount: string, 
/**
 * An address, an alias or an ENS name.
 */
recipient: string, 
/**
 * For the history only.
 */
memo?: string, };
export type PaymentsRequest = { client_request_id: string, chain: string, wallet: string, transfers: Array<Payment>, };
export type PriceInterval = "1m" | "5m" | "15m" | "30m" | "1h" | "4h" | "1d";
export type PriceWindow = "1h" | "6h" | "12h" | "24h" | "7d" | "30d";
export type PriceCandle = { start: string, open: string, high: string, low: string, close: string, volume_usd: string, swaps: number, };
export type PriceHistory = { summary: string, token: Candidate, interval: PriceInterval, window: PriceWindow, 
/**
 * From before the window's first swap to after its last. Null if it has none.
 */
change_percent: string | null, 
/**
 * The oldest first. An interval with no swap has none.
 */
candles: Array<PriceCandle>, freshness: Freshness, next_cursor: string | null, };
export type TaxMethod = "fifo" | "hifo" | "average";
export type DisposalKind = "sale" | "sent";
export type DisposalView = { kind: DisposalKind, chain: string, symbol: string, 
/**
 * Null for the native coin.
 */
token: string | null, token_id?: string, amount: string, 
/**
 * Null for an average, and for what came before the records.
 */
acquired_at: string | null, disposed_at: string, proceeds_usd: string | null, cost_usd: string | null, 
/**
 * The network fees of acquiring it and of disposing of it, as far as they are known.
 */
fees_usd: string, 
/**
 * The proceeds, less the cost and the fees.
 */
gain_usd: string | null, hash: string | null, };
export type TaxTotals = { sales: number, proceeds_usd: string, cost_usd: string, fees_usd: string, gain_usd: string, sales_of_unknown_gain: number, 
/**
 * What those sales brought in, as far as that is known.
 */
proceeds_of_unknown_gain_usd: string, sent: number, };
export type TaxReport = { summary: string, year: number, method: TaxMethod, totals: TaxTotals, 
/**
 * The oldest first. One that draws on several lots has a row for each.
 */
disposals: Array<DisposalView>, warnings: Array<Warning>, next_cursor: string | null, };
