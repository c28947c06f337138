use chrono::{DateTime, Utc};
use countersign_app::usage::Bucket;
use countersign_rules::{
    refusal::Refusal,
    report::Warning,
    scope::Scope,
    screening::{CHAINPATROL, Screened, Verdict},
    sentence::Forms,
    text::quoted,
};
use countersign_store::screening::{
    asset_reports::{self, ReportState},
    blocklist,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call,
    tool::{Group, Mode, Read, Risk, Spec, Tool},
};

pub struct AssetCheck;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// An address, a domain or a URL.
    asset: Screened,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    summary: String,
    asset: Screened,
    status: Verdict,
    reason: String,
    source: Option<String>,
    /// The entry that decides, which may be a parent domain.
    matched: Option<Screened>,
    listed_at: Option<DateTime<Utc>>,
    /// Of a known service or contract.
    label: Option<String>,
    your_report: Option<ReportState>,
    unavailable_sources: Vec<&'static str>,
    warnings: Vec<Warning>,
}

impl Tool for AssetCheck {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "asset_check",
        title: "Scam check",
        description: "Whether an address or a site is blocked, allowed or unknown here, and whether a token cannot be sold or imitates another. Unknown does not mean safe.",
        group: Group::Risk,
        scope: Scope::Read,
        risk: Risk::ReadOnly,
        requirements: &[],
        takes_chain: false,
        forms: Some(Forms {
            verbs: &[],
            patterns: &[
                "[screen|verify] [the|this] [address|token|site|website|link|url|domain] {asset:screened}",
                "(is|whether|if) [the|this] [address|token|site|website|link|url|domain] {asset:screened} [is] (safe|legit|blocked|allowed|blacklisted|malicious|[a] (scam|phishing [site|link]))",
            ],
            clauses: &["<show>"],
            examples: &["is claim-rewards.example a scam", "check 0x…"],
        }),
    };
}

impl Read for AssetCheck {
    type Output = Output;
    const MODE: Mode = Mode::Direct;

    async fn read(call: &Call<'_>, Input { asset }: Input) -> Result<Output, Refusal> {
        let (mut dossier, mut is_whole) = (blocklist::dossier(call.pool(), &asset).await?, true);
        let page = asset.without_query();
        // Or every page of a blocked site could be made a row of its own.
        let is_settled =
            dossier.block().is_some_and(|block| block.source != CHAINPATROL || block.asset != page);
        if !is_settled && call.market().would_ask_chainpatrol(&page) {
            // Actions depend on the operator's key, so no account may use up its rate.
            is_whole = call.services.count(Bucket::Lookups(call.caller.customer)).is_ok()
                && call.market().consult_chainpatrol(&page).await;
            dossier = blocklist::dossier(call.pool(), &asset).await?;
        }
        let (status, deciding) = (dossier.verdict(), dossier.deciding());
        let label = call.market().built_in_name_anywhere(&asset).await?.or(dossier.service());
        let mut warnings = Vec::new();
        if status != Verdict::Blocked && blocklist::has_blocked_page(call.pool(), &asset).await? {
            warnings.push(Warning::new(
                "has_blocked_pages",
                "A list blocks pages under it. Check the whole link.",
            ));
        }
        if asset.to_string().split('/').next().is_some_and(|host| host.contains("xn--")) {
            warnings.push(Warning::new(
                "international_name",
                "Its name has letters outside a to z, which can pass for others.",
            ));
        }
        let (faults, is_tried) = super::faults::of(call, &asset, status).await;
        let found: String = faults.iter().map(|fault| format!(" {}", fault.message)).collect();
        warnings.extend(faults);
        let name = if asset.address().is_some() { asset.to_string() } else { quoted(&asset.to_string()) };
        let said = deciding
            .map_or_else(|| "on none of this server's lists".to_owned(), |listing| listing.describe());
        let advice = match status {
            Verdict::Blocked => "",
            _ if !found.is_empty() => "",
            Verdict::Allowed => " That is no guarantee.",
            Verdict::Unknown => " That does not make it safe: most scams are new.",
        };
        let outage = if is_whole { "" } else { " ChainPatrol could not be asked." };
        Ok(Output {
            summary: format!("{name} is {said}.{found}{advice}{outage}"),
            status,
            reason: deciding
                .and_then(|listing| listing.reason.clone())
                .unwrap_or_else(|| format!("It is {said}.")),
            source: deciding.map(|listing| listing.source.clone()),
            matched: deciding.map(|listing| listing.asset.clone()),
            listed_at: deciding.map(|listing| listing.listed_at),
            label,
            your_report: asset_reports::latest(call.pool(), call.caller.customer, &asset)
                .await?
                .map(|report| report.state),
            unavailable_sources: (!is_whole)
                .then_some(CHAINPATROL)
                .into_iter()
                .chain((!is_tried).then_some("token_trial"))
                .collect(),
            warnings,
            asset,
        })
    }
}
