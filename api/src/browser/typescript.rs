//! The pages' TypeScript types, made from the Rust ones.

use countersign_capabilities::{
    by_owner::PaymentsRequest,
    price_history::{Interval, PriceCandle, PriceHistory, Window},
    tax::*,
    views::{PartStatus, PartView},
};
use countersign_capabilities::{
    by_owner::*,
    grants::*,
    overview::{ChainHealth, IndexHealth, RpcHealth},
    trace::{FactKind, NodeRole, Trace, TraceEdge, TraceFact, TraceKind, TraceNode, TracedCollection},
    views::{
        ActionView, Balance, BridgeView, Freshness, TransactionStatus, TransactionView, mandates::HoldView,
        nft::*, paper::*, snipe::*, standing_order::*,
    },
};
use countersign_market::prices::PriceSource;
use countersign_rules::{
    action_state::ActionStatus,
    amount::Bps,
    flags::Source,
    grant::GrantState,
    lifecycle::CrossingState,
    mandate::{HoldCode, Kind, Status, TradeSide},
    nft::{Collection, OrderState, Side, Standard, TraitCriteria, Trigger},
    notice::Medium,
    particulars::{BridgeFee, LaunchTerms, Particulars, Sequel},
    permission::Permission,
    preferences::{Adjustment, Preferences},
    refusal::{Candidate, ErrorCode, Refused},
    report::{ApprovalEffect, Argument, Basis, DecodedCall, Direction, Effect, NetworkFee, Warning},
    requester::{ConnectionKind, Requester},
    scope::Scope,
    screening::{Listing, Mark, Verdict},
    trace::Way,
};
use countersign_rules::{payment_file::Payment, tax::Method};
use countersign_store::{
    accounts::{alias_edits::AliasEdit, x::XReply},
    actions::quotes::FirstQuote,
    notices::channels::{Channel, Message},
    operating::{
        actions::ActionEntry,
        audit::AuditEvent,
        flags::{AllowedCustomer, FlagRecord},
        operations::{Backlog, ErrorCount, Period},
        operators::Role,
        outcomes::Outcome,
        suspensions::{ClientStanding, CustomerStanding},
    },
    paper::LeagueName,
    screening::{asset_reports::ReportState, lists::ListRecord, traces::TraceEntry},
};
use ts_rs::{Config, TS};

use super::{
    account::*,
    aliases::{AliasView, ClientAddition, Imported},
    changes::*,
    channels::{Channels, NoticeChoice, TestRequest},
    claiming::*,
    connections::ConnectionView,
    consent::*,
    countersigning::*,
    device::{CodeAccepted, CodeEntry},
    grants::{GrantPlace, SignedGrant},
    history::*,
    holdings::*,
    inbox::{Inbox, InboxEntry, ReadRequest},
    nfts::WalletNfts,
    operator::{
        Lookup, Operator, flags::*, health::*, league::LeagueNameChange, people::*, records::*, screening::*,
    },
    orders::OneOrder,
    privy::PrivySignIn,
    session::*,
    signing::*,
    site::*,
    unanswered::{Blocker, ShownAgain, Unanswered},
    wallets::{LinkedWallet, WalletKind},
    x::{XAuthorization, XLink},
};

pub fn declarations() -> String {
    // Chain ids and block numbers are below 2^53, and travel as JSON numbers.
    let config = Config::new().with_large_int("number");
    macro_rules! declare {
        ($($type:ty),* $(,)?) => { [$(format!("export {}\n", <$type>::decl(&config))),*].concat() };
    }
    let types = declare! {
        ErrorCode, Candidate, Refused, SiteChain, Site, Session, ChallengeRequest, Challenge, SignInRequest, Scope,
        ConnectionKind, Requester, ConsentScope, Consent, ConsentAnswer, ConsentOutcome, CodeEntry, CodeAccepted,
        ActionStatus, Direction, Basis,
        Warning, Effect, ApprovalEffect, NetworkFee, TransactionStatus, TransactionView, ActionView, Bps, QuoteView,
        BridgeFee, LaunchTerms, Sequel, Particulars, Obstacle, FirstQuote, Unanswered, Blocker, ShownAgain,
        Signing, ClaimRequest, Released, ReportRequest, DeclineRequest, CountersignRequest, Preferences, Adjustment,
        AccountChange, ChangeOutcome, PriceSource, Balance, AliasView, Account, PrivyWithdrawal, WithdrawRequest,
        AbandonRequest, Argument, DecodedCall, Permission, PermissionView, ConnectionView, KeyRequest, Confirmation,
        PrivySignIn, WalletKind, LinkedWallet, Imported, HistoryQuery, FillView, AskerView, ClientAddition, AliasEdit, HistoryEntry, History, Party,
        Moment, WalletHoldings, Portfolio, DaySpending, OpenApproval, WalletApprovals, RevokeRequest,
        Role, Operator, Source, FlagRecord, FlagView, FlagChange, Backlog, RpcHealth, IndexHealth, ChainHealth, ActionEntry,
        Health, OutcomesRange, OutcomesQuery, Period, ErrorCount, Series, Outcomes, Lookup, CustomerStanding, ClientStanding,
        Suspendable, SuspensionChange, AuditEvent, AuditPage, Outcome, ActionsQuery, ActionsPage, AllowedCustomer, LeagueName, LeagueNameChange,
        CrossingState, BridgeView, Kind, Status, HoldCode, HoldView, OneOrder, TradeSide, FiringView, StandingOrderView, PaperStanding, League, XReply, XLink, XAuthorization,
        ReleasedPayload, SignatureRequest, Standard, Collection, Side, OrderState, OrderView, OwnOrder, HeldItem, WalletNfts,
        WithdrawItemRequest, CancelOrderRequest, Trigger, TraitCriteria, PurchaseView, SnipeView, Freshness, BookView, StatsView,
        CandleView, DropView, PlacedView, ActivityView, HolderView, TraitView, RankedItem,
        Mark, Verdict, Listing, ListRecord, ReportState, ReportsQuery, ReportsPage, ReportView, ReportDecision, AssetQuery,
        AssetStanding, ListingChange, Way, TraceKind, FactKind, NodeRole, TraceNode, TracedCollection, TraceEdge, TraceFact, Trace, TraceEntry,
        Medium, Message, Channel, NoticeChoice, Channels, TestRequest, InboxEntry, Inbox, ReadRequest,
        WalletCall, GrantState, GrantView, OwnGrant, SpenderView, GrantKind, GrantRequest, GrantOffer, GrantNeeded, GrantPlace,
        SignedGrant, KeyExportView, PartStatus, PartView, Payment, PaymentsRequest, Interval, Window, PriceCandle, PriceHistory,
        Method, DisposalKind, DisposalView, TaxTotals, TaxReport,
    };
    format!("// Generated from the API's Rust types. Do not edit.\n\n{types}")
}
