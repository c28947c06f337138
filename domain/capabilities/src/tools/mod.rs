//! A file per tool, in folders by group.

mod contracts;
mod core;
pub mod essence;
mod launch;
mod nft;
mod orders;
mod paper;
pub(crate) mod recipients;
mod risk;
mod stocks;
mod tokens;

pub use self::tokens::token_price_history as price_history;
pub(crate) use self::tokens::{subject::identity_warnings, trade::Trade};
use crate::registry::Entry;

/// The main tools come first, since some clients keep only the start of the list.
pub fn all() -> Vec<Entry> {
    vec![
        Entry::read::<core::get_connected_account::GetConnectedAccount>(),
        Entry::read::<core::get_wallet_snapshot::GetWalletSnapshot>(),
        Entry::read::<core::get_action_status::GetActionStatus>(),
        Entry::read::<core::get_run_status::GetRunStatus>(),
        Entry::transaction::<tokens::token_buy::TokenBuy>(),
        Entry::transaction::<tokens::token_sell::TokenSell>(),
        Entry::transaction::<tokens::token_swap::TokenSwap>(),
        Entry::transaction::<tokens::token_transfer::TokenTransfer>(),
        Entry::read::<core::wallet_balances::WalletBalances>(),
        Entry::read::<tokens::wallet_portfolio::WalletPortfolio>(),
        Entry::read::<tokens::swap_quote::SwapQuote>(),
        Entry::read::<tokens::token_search::TokenSearch>(),
        Entry::read::<tokens::token_price::TokenPrice>(),
        Entry::task::<tokens::token_safety::TokenSafety>(),
        Entry::read::<risk::asset_check::AssetCheck>(),
        Entry::read::<core::action_history::ActionHistory>(),
        Entry::task::<core::action_cancel::ActionCancel>(),
        Entry::read::<core::spend_limits::SpendLimits>(),
        Entry::task::<core::profile_manage::ProfileManage>(),
        Entry::read::<tokens::token_approvals::TokenApprovals>(),
        Entry::transaction::<tokens::approval_revoke::ApprovalRevoke>(),
        Entry::read::<core::get_address_book::GetAddressBook>(),
        Entry::task::<core::address_book_manage::AddressBookManage>(),
        Entry::transaction::<tokens::token_bridge::TokenBridge>(),
        Entry::task::<orders::order_manage::OrderManage>(),
        Entry::read::<orders::order_status::OrderStatus>(),
        Entry::transaction::<launch::token_launch::TokenLaunch>(),
        Entry::read::<nft::nft_search::NftSearch>(),
        Entry::read::<nft::nft_collection_detail::NftCollectionDetail>(),
        Entry::read::<nft::nft_orderbook::NftOrderbook>(),
        Entry::read::<nft::nft_portfolio::NftPortfolio>(),
        Entry::transaction::<nft::nft_buy::NftBuy>(),
        Entry::transaction::<nft::nft_list::NftList>(),
        Entry::transaction::<nft::nft_cancel_order::NftCancelOrder>(),
        Entry::read::<stocks::stock_quote::StockQuote>(),
        Entry::read::<tokens::token_info::TokenInfo>(),
        Entry::read::<contracts::transaction_explain::TransactionExplain>(),
        Entry::read::<contracts::contract_read::ContractRead>(),
        Entry::transaction::<contracts::contract_action::ContractAction>(),
        Entry::read::<core::get_capability_catalog::GetCapabilityCatalog>(),
        Entry::read::<core::meta_help::MetaHelp>(),
        Entry::read::<paper::get_paper_agent_league::GetPaperAgentLeague>(),
        Entry::immediate::<paper::configure_paper_agent::ConfigurePaperAgent>(),
        Entry::immediate::<paper::place_paper_stock_order::PlacePaperStockOrder>(),
        Entry::transaction::<tokens::batch_transfer::BatchTransfer>(),
        Entry::transaction::<tokens::portfolio_rebalance::PortfolioRebalance>(),
        Entry::read::<tokens::token_price_history::TokenPriceHistory>(),
        Entry::read::<tokens::token_trades::TokenTrades>(),
        Entry::task::<tokens::tax_report::TaxReport>(),
        Entry::task::<orders::alert_manage::AlertManage>(),
        Entry::task::<orders::transfer_schedule_manage::TransferScheduleManage>(),
        Entry::read::<tokens::market_trending::MarketTrending>(),
        Entry::task::<risk::asset_report::AssetReport>(),
        Entry::task::<risk::aml_address_risk::AmlAddressRisk>(),
        Entry::task::<risk::aml_trace_victim_funds::AmlTraceVictimFunds>(),
        Entry::task::<risk::aml_trace_suspect_funds::AmlTraceSuspectFunds>(),
        Entry::task::<risk::aml_trace_deposit_sources::AmlTraceDepositSources>(),
        Entry::read::<tokens::bridge_quote::BridgeQuoteTool>(),
        Entry::read::<launch::claimable_fees::ClaimableFees>(),
        Entry::transaction::<launch::fee_claim::FeeClaim>(),
        Entry::task::<launch::fee_analysis::FeeAnalysis>(),
        Entry::task::<tokens::token_economics::TokenEconomics>(),
        Entry::transaction::<tokens::token_burn::TokenBurn>(),
        Entry::read::<contracts::contract_inspect::ContractInspect>(),
        Entry::transaction::<nft::nft_mint::NftMint>(),
        Entry::transaction::<nft::nft_sweep::NftSweep>(),
        Entry::transaction::<nft::nft_offer::NftOffer>(),
        Entry::transaction::<nft::nft_accept_offer::NftAcceptOffer>(),
        Entry::transaction::<nft::nft_transfer::NftTransfer>(),
        Entry::task::<nft::nft_snipe_manage::NftSnipeManage>(),
        Entry::read::<nft::nft_snipe_status::NftSnipeStatus>(),
        Entry::read::<nft::nft_market_snapshot::NftMarketSnapshot>(),
        Entry::read::<nft::nft_trending::NftTrending>(),
        Entry::read::<nft::nft_drops::NftDrops>(),
        Entry::read::<nft::nft_price_history::NftPriceHistory>(),
        Entry::read::<nft::nft_activity::NftActivity>(),
        Entry::read::<nft::nft_traits::NftTraits>(),
        Entry::read::<nft::nft_holders::NftHolders>(),
        Entry::read::<nft::nft_discovery::NftDiscovery>(),
        Entry::read::<nft::nft_trover::NftTrover>(),
        Entry::read::<core::meta_network_capabilities::MetaNetworkCapabilities>(),
        Entry::read::<core::meta_usage_status::MetaUsageStatus>(),
    ]
}
