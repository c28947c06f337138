//! A mandate with all that is said of it, whatever its kind.

use chrono::Utc;
use countersign_app::Services;
use countersign_rules::{
    flags::Flags,
    mandate::{Hold, HoldCode, Mandate, Status},
    refusal::Refusal,
    report::Warning,
};
use countersign_store::{
    Connection,
    mandates::{self, Background, Situated},
};
use schemars::JsonSchema;
use serde::Serialize;
use ts_rs::TS;

use crate::grants::GrantNeeded;

pub struct Shown {
    pub mandate: Mandate,
    pub background: Background,
    pub status: Status,
    pub hold: Option<HoldView>,
    /// Why it would not fire unattended.
    pub doubts: Vec<Warning>,
    pub grant_needed: Option<GrantNeeded>,
    /// Of the page for it alone.
    pub url: String,
    is_live: bool,
}

#[derive(Clone, Serialize, JsonSchema, TS)]
pub struct HoldView {
    #[schemars(with = "String")]
    pub code: HoldCode,
    pub message: String,
    /// Where the owner can see to it.
    pub url: String,
}

impl HoldView {
    pub fn new(services: &Services, mandate: &Mandate, Hold { code, message }: Hold) -> Self {
        let link = mandate.waiting_link().filter(|_| code == HoldCode::AwaitingSignature);
        let path = link.map_or_else(|| mandate.path(), |locator| format!("/sign/{locator}"));
        Self { code, message, url: format!("{}{path}", services.settings.web_origin) }
    }
}

impl Shown {
    /// In the same order.
    pub async fn all(
        services: &Services,
        db: &mut Connection,
        all: Vec<Mandate>,
        flags: &Flags,
    ) -> Result<Vec<Self>, Refusal> {
        let (all, now) = (mandates::situate(&mut *db, all).await?, Utc::now());
        let backgrounds =
            mandates::backgrounds(db, &Vec::from_iter(all.iter().map(|one| one.mandate.id))).await?;
        let show = |(Situated { mandate, around }, background)| {
            let (hold, is_live) = (mandate.hold(&around, flags, now), mandate.ending(now).is_none());
            Self {
                status: mandate.status(hold.as_ref(), now),
                hold: hold.map(|hold| HoldView::new(services, &mandate, hold)),
                doubts: if is_live { mandate.doubts(&around, flags, now) } else { Vec::new() },
                grant_needed: GrantNeeded::of(&mandate, &around).filter(|_| is_live),
                url: format!("{}{}", services.settings.web_origin, mandate.path()),
                mandate,
                background,
                is_live,
            }
        };
        Ok(all.into_iter().zip(backgrounds).map(show).collect())
    }

    /// As things stand now.
    pub async fn read(services: &Services, all: Vec<Mandate>) -> Result<Vec<Self>, Refusal> {
        let flags = services.current_flags().await?;
        Self::all(services, &mut *services.pool.acquire().await?, all, &flags).await
    }

    pub fn is_live(&self) -> bool {
        self.is_live
    }

    pub fn fires_unattended(&self) -> bool {
        self.is_live && self.doubts.is_empty()
    }

    /// Its terms and its rule, as sentences.
    pub fn terms(&self) -> String {
        let mut terms = self.mandate.in_words();
        terms[..1].make_ascii_uppercase();
        let rule = self.mandate.terms.order().and_then(|order| order.rule());
        format!("{terms}.{}", rule.map(|rule| format!(" {rule}")).unwrap_or_default())
    }

    /// For a change that has just been made. What needs the owner comes first.
    pub fn summary(&self) -> String {
        let (noun, url, mandate) = (self.mandate.terms.kind().noun(), &self.url, &self.mandate);
        if !self.is_live {
            let ended = format!("The {noun} is {}. It was to {}.", self.status, mandate.in_words());
            return Vec::from_iter([ended].into_iter().chain(mandate.word_of_wrapped())).join(" ");
        }
        let reasons = Vec::from_iter(self.doubts.iter().map(|doubt| &*doubt.message)).join(" ");
        let wants_signature =
            self.hold.as_ref().is_some_and(|hold| hold.code == HoldCode::NeedsCountersignature)
                || self.doubts.iter().any(|doubt| doubt.code == "may_need_link");
        let lead = match &mandate.proposal {
            Some(edit) => format!(
                "An edit is not in force until the owner signs it at {url}, since it loosens what they countersigned. It is to {}. ",
                edit.terms.in_words_until(edit.expires_at)
            ),
            _ if self.doubts.is_empty() || self.status == Status::Paused => String::new(),
            _ if wants_signature => format!(
                "This {noun} will not fire unattended until the owner countersigns it. {reasons} They can do that at {url}, the page for it alone. "
            ),
            _ => format!(
                "This {noun} will not fire unattended. {reasons} The owner can see to it at {url}, the page for it alone. "
            ),
        };
        format!("{lead}The {noun} is {}. {}", self.status, self.terms())
    }
}
