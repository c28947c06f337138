// What each tool is asked. An errand is done in order by one account, and errands can be done side by side. A recipe is the
// tool's arguments, or a function that prepares them from the account. That function is not timed.
import { SPENDER } from "./accounts.js";

const [MEME, CATS] = [{ token: "MEME" }, { collection_slug: "sandbox-cats" }];
const BRIDGE = { token: "ETH", amount: "0.01", to_chain: "bnb" };
const STRANGER = `0x${"5".repeat(40)}`;
const DAY_MS = 86_400_000;

const ownWallet = ({ wallet }) => ({ address: wallet });
const orderOf = ({ orders: [{ order_hash, protocol_address }] }) => ({ order_hash, protocol_address });

/** At over 80% of any floor that these trades leave, and under 300%. */
const offerTo = ({ cats }) => ({ ...CATS, token_id: cats.sold, price_eth: "0.015" });

/** Two at once would take the same listings. */
export const ONE_AT_A_TIME = ["nft_sweep"];

const reading = {
  get_connected_account: {},
  get_capability_catalog: {},
  meta_help: {},
  meta_network_capabilities: {},
  meta_usage_status: {},
  get_action_status: ({ transfer }) => ({ action_id: transfer.action_id }),
  get_run_status: ({ transfer }) => ({ run_id: transfer.run_id }),
  action_history: {},
  spend_limits: {},
  get_address_book: {},
  order_status: {},
  get_wallet_snapshot: {},
  token_search: { text: "meme" },
  token_price: MEME,
  token_price_history: MEME,
  token_trades: MEME,
  tax_report: {},
  token_info: MEME,
  stock_quote: { symbol: "AAPL" },
  market_trending: {},
  swap_quote: { from_token: "USDG", to_token: "MEME", amount: "100" },
  bridge_quote: BRIDGE,
  wallet_balances: {},
  token_approvals: {},
  token_safety: MEME,
  token_economics: MEME,
  asset_check: { asset: STRANGER },
  transaction_explain: ({ transfer }) => ({ hash: transfer.transactions[0].hash }),
  contract_read: ({ tokens }) => ({ address: tokens.MEME, function: "totalSupply" }),
  contract_inspect: ({ tokens }) => ({ address: tokens.MEME }),
  wallet_portfolio: {},
  nft_search: { query: "cats" },
  nft_collection_detail: CATS,
  nft_market_snapshot: CATS,
  nft_orderbook: CATS,
  nft_portfolio: {},
  nft_trending: {},
  nft_drops: {},
  nft_price_history: CATS,
  nft_activity: CATS,
  nft_traits: CATS,
  nft_holders: CATS,
  nft_discovery: {},
  nft_trover: {},
  aml_address_risk: ownWallet,
  aml_trace_victim_funds: ownWallet,
  aml_trace_suspect_funds: ownWallet,
  aml_trace_deposit_sources: ownWallet,
};

const trading = {
  token_transfer: { token: "USDG", amount: "5", recipient: "savings" },
  token_buy: { ...MEME, amount: "$25" },
  token_sell: { ...MEME, amount: "1500" },
  token_swap: { from_token: "USDG", to_token: "AAPL", amount: "20" },
  batch_transfer: { command: "send 2 USDG to savings and 0.001 ETH to savings" },
  token_burn: { ...MEME, amount: "10" },
  approval_revoke: { token: "USDG", spender: SPENDER },
  contract_action: ({ tokens }) => ({ to: tokens.WETH, function: "deposit()", value: "0.001" }),
  token_launch: { name: "Night Owl", symbol: "OWL", initial_buy: "0.01" },
  claimable_fees: {},
  fee_claim: async ({ answers }) => ({ token: (await answers.token_launch).launched_token }),
  fee_analysis: {},
  // Its time includes the stand-in relayer, which fills one deposit at a time.
  token_bridge: BRIDGE,
  portfolio_rebalance: {
    targets: Object.entries({ ETH: "95", USDG: "5", AAPL: "0", MEME: "0", WETH: "0" }).map(
      ([token, percent]) => ({ token, percent }),
    ),
  },
};

const collecting = {
  nft_offer: ({ seller }) => offerTo(seller),
  nft_mint: { collection_slug: "sandbox-drop", quantity: 1 },
  nft_sweep: { ...CATS, max_items: 2, max_price_per_item_eth: "0.0099" },
  nft_buy: ({ cats }) => ({ contract_address: cats.contract, token_id: cats.bought, max_price_eth: "0.02" }),
  nft_list: ({ cats }) => ({ contract_address: cats.contract, token_ids: [cats.listed], price_eth: "0.03" }),
  nft_cancel_order: async ({ answers }) => orderOf(await answers.nft_list),
  nft_transfer: ({ cats }) => ({
    contract_address: cats.contract,
    token_ids: [cats.sent],
    recipient: "savings",
  }),
  nft_accept_offer: async ({ cats, bidder }) => ({
    contract_address: cats.contract,
    token_id: cats.sold,
    ...orderOf(await bidder.answers.nft_offer),
  }),
  nft_snipe_manage: { operation: "create", collection_slug: "sandbox-drop", max_rank: 5, budget_eth: "0.01" },
  nft_snipe_status: {},
  order_manage: { command: "sell 100 MEME if it drops below $0.002" },
  alert_manage: { operation: "create", ...MEME, above_usd: "1" },
  // Its first turn comes after the benchmark, so that no other tool waits for the wallet.
  transfer_schedule_manage: () => ({
    operation: "create",
    token: "USDG",
    amount: "2",
    recipient: "savings",
    every: "month",
    times: 3,
    starts_at: new Date(Date.now() + DAY_MS).toISOString(),
  }),
  address_book_manage: { operation: "add", alias: "rent", address: STRANGER },
  action_cancel: async ({ client }) => {
    const atALink = await client.ask("token_transfer", { token: "USDG", amount: "1", recipient: STRANGER });
    return { action_id: atALink.action_id };
  },
  asset_report: { asset: "claim-rewards.example", reason: "It asks for a seed phrase." },
  configure_paper_agent: { name: "Steady Hand" },
  place_paper_stock_order: { symbol: "AAPL", side: "buy", shares: "1" },
  get_paper_agent_league: {},
  profile_manage: { daily_limit_usd: "500" },
};

export const ERRANDS = { reading, trading, collecting };
