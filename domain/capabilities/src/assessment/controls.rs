//! The settings, flags and budget that a proposal is judged against.

use countersign_rules::{
    address::Address,
    budget::Used,
    custody::Custody,
    flags::Flag,
    lifecycle::{Action, Changes, Proposal, Snapshot, Timing, UnderLock},
    lookalike::Acquaintance,
    plan::Plan,
    policy::Controls,
    preferences::Preferences,
    refusal::Refusal,
    screening::Dossier,
    usd::Usd,
};
use countersign_store::{
    accounts::customers::Wallet,
    actions::decisions::{Answer, Question},
};

use crate::Toolbox;

fn plan_of(proposal: &Proposal) -> Option<&Plan> {
    let (Proposal::Advance(planned) | Proposal::Requote(planned) | Proposal::Release(_, planned)) = proposal
    else {
        return None;
    };
    planned.outcome.as_ref().ok().map(|assessment| assessment.simulated.plan())
}

/// For proposals of one customer and one sender.
pub fn question<'a>(proposals: impl Iterator<Item = (&'a Action, &'a Proposal)> + Clone) -> Option<Question> {
    let (first, plans) =
        (proposals.clone().next()?.0, || proposals.clone().filter_map(|(_, proposal)| plan_of(proposal)));
    Some(Question {
        customer: first.customer_id,
        sender: first.sender(),
        actions: proposals.clone().map(|(action, _)| action.id).collect(),
        parties: plans().flat_map(Plan::counterparties).collect(),
        recipients: plans().flat_map(|plan| plan.bounds().recipients()).collect(),
    })
}

/// `earlier` are the changes that this transaction has decided on since `answer` was read.
pub fn under_lock(
    services: &Toolbox,
    timing: Timing,
    answer: &Answer,
    earlier: &[Changes],
    snapshot: &Snapshot,
    proposal: &Proposal,
) -> Result<UnderLock, Refusal> {
    let (action, profile) = (&snapshot.action, &answer.profile);
    let own = answer.actions.iter().find(|own| own.id == action.id);
    let own = own.ok_or_else(|| Refusal::internal("an action has no controls"))?;
    let mut line = answer.line.clone();
    let of_sender = |changes: &&Changes| {
        (&changes.after.action.chain, changes.after.action.sender) == (&action.chain, action.sender)
    };
    earlier.iter().filter(of_sender).for_each(|changes| line.take_in(changes));

    // Privy does not say whether a wallet linked there is a contract, which may have another owner on this chain.
    let is_trusted = |wallet: &&Wallet| {
        wallet.counts_on(&action.chain)
            && (wallet.address == action.wallet
                || !wallet.is_from_privy
                || wallet.custody != Custody::External)
    };
    let chain = services.market.chains.get(&action.chain)?;
    let chain_id = chain.info.chain_id;
    let aliases = profile.address_book.iter().filter(|entry| entry.trusted && entry.counts_on(chain_id));
    let flags = answer.flags.under(&services.settings.flags);
    let is_on = |flag| flags.is_on(flag, action.customer_id);
    let controls = Controls {
        preferences: Preferences {
            dry_run: profile.preferences.dry_run && !own.is_spared_dry_run,
            ..profile.preferences
        },
        connection_limit: own.connection_limit,
        used: used_by_others(answer, earlier, snapshot),
        trusted_recipients: (profile.wallets.iter().filter(is_trusted).map(|wallet| wallet.address))
            .chain(aliases.map(|entry| entry.address))
            .collect(),
        permissions: answer.permissions.clone(),
        blocked: plan_of(proposal).map(|plan| blocked(answer, action, plan)).unwrap_or_default(),
        acquaintances: acquaintances(answer),
        repeats: own.repeats,
        ceiling: services.settings.ceiling,
        is_key_exported: profile.is_exported(action.wallet),
        handoffs_enabled: is_on(Flag::EnableSigningHandoffs),
        delegation_enabled: is_on(Flag::McpDelegatedTradingEnabled),
        operator_safe_mode: is_on(Flag::SafeMode),
        operator_dry_run: is_on(Flag::DryRun),
    };
    Ok(UnderLock { controls, line, is_connected: own.is_connected, timing })
}

fn used_by_others(answer: &Answer, earlier: &[Changes], own: &Snapshot) -> Used {
    let counted = |snapshot: &Snapshot| snapshot.reservation.as_ref().map_or(0, |held| held.counted.0);
    let own_open = own.reservation.as_ref().filter(|held| !held.is_settled).map_or(0, |held| held.counted.0);
    let total = |only: Option<_>| {
        let counts = |connection| only.is_none_or(|only| only == connection);
        let stored = answer
            .used
            .iter()
            .filter(|(connection, _)| counts(*connection))
            .map(|(_, micros)| u128::from(*micros));
        let since = earlier.iter().filter(|changes| {
            changes.after.action.customer_id == own.action.customer_id
                && counts(changes.after.action.connection_id)
        });
        let with_new: Usd = stored.chain(since.clone().map(|changes| counted(&changes.after))).map(Usd).sum();
        let replaced: Usd = since.map(|changes| counted(&changes.before)).chain([own_open]).map(Usd).sum();
        Usd(with_new.0.saturating_sub(replaced.0))
    };
    Used { by_account: total(None), by_connection: total(Some(own.action.connection_id)) }
}

fn blocked(answer: &Answer, action: &Action, plan: &Plan) -> Vec<(Address, String)> {
    let is_own = |party: &Address| answer.profile.wallets.iter().any(|wallet| wallet.address == *party);
    let block = |party: Address| {
        let listed = answer.listed.iter().filter(|listing| listing.asset.address() == Some(party));
        Some((party, Dossier(listed.cloned().collect()).block()?.describe()))
    };
    // The owner can always withdraw to a wallet of their own.
    plan.counterparties()
        .into_iter()
        .filter(|party| !(action.is_by_owner() && is_own(party)))
        .filter_map(block)
        .collect()
}

fn acquaintances(Answer { profile, paid, .. }: &Answer) -> Vec<Acquaintance> {
    let known = |address, since| Acquaintance { address, is_own: false, alias: None, since };
    let wallets = profile
        .wallets
        .iter()
        .map(|wallet| Acquaintance { is_own: true, ..known(wallet.address, wallet.linked_at) });
    let aliases = (profile.address_book.iter()).map(|entry| Acquaintance {
        alias: Some(entry.alias.to_string()),
        ..known(entry.address, entry.created_at)
    });
    wallets.chain(aliases).chain(paid.iter().map(|(address, since)| known(*address, *since))).collect()
}
