//! The signing page, from the owner's click until the wallet has a payload.

use alloy_primitives::Bytes;
use countersign_rules::{
    action_state::ActionState,
    custody::Custody,
    ids::StepId,
    lifecycle::{Countersignature, Event, Halt},
    refusal::ErrorCode,
};

use super::wallets::Prompt;
use crate::{
    engine::Job,
    faults::Fault,
    store::StoredQuote,
    tally::Sight,
    world::{Number, World},
};

pub struct Tab {
    action: Number,
    claim: StepId,
    /// The wallet is asking its owner.
    pub prompt: Option<Prompt>,
}

impl World {
    pub fn click_a_link(&mut self) -> Option<()> {
        let (action, read) = self.read_any(|read| read.action.state == ActionState::AwaitingWallet)?;
        // Two links of one wallet can spoil each other's allowance, which is more than a delay.
        let is_busy =
            !self.tabs.is_empty() || self.store.steps().any(|step| !step.is_own() && step.state.is_open());
        (!(self.setup.only_delays && is_busy)).then_some(())?;
        let shown = self.store.row(action)?.quote(read.action.quote_id?)?.clone();
        self.click(action, read.action.custody, &shown);
        Some(())
    }

    pub fn click_an_old_page(&mut self) -> Option<()> {
        let (action, read) = self.read_any(|read| read.action.locator.is_some())?;
        let shown = self.dice.any(&self.store.row(action)?.quotes)?.clone();
        self.click(action, read.action.custody, &shown);
        Some(())
    }

    fn click(&mut self, action: Number, custody: Custody, shown: &StoredQuote) {
        let (quote, quoted_step, claim) = (shown.id, Some(shown.step), StepId(self.new_id()));
        let event = match custody {
            Custody::Embedded => Event::Countersigned {
                signed: Countersignature { quote, signature: Bytes::new() },
                quoted_step,
            },
            _ => Event::Claimed { claim, quote, quoted_step, takes_batch: false },
        };
        if let Err(Halt::Refused(refusal)) = self.tell(action, event.clone()) {
            self.count(Sight::SecondClickRefused, refusal.error == ErrorCode::AlreadyClaimed);
            return self.count(Sight::ClickCameTooLate, refusal.error == ErrorCode::LinkExpired);
        }
        if custody != Custody::Embedded {
            self.start(Job::Release(action, claim));
            self.carry_on(Tab { action, claim, prompt: None });
        }
        // The page repeats a request whose answer it lost.
        if self.strikes(Fault::JobRunsTwice, 4) {
            _ = self.tell(action, event);
        }
    }

    /// It is tried on any payload that a wallet has, so only the lifecycle keeps a payment from a second prompt.
    pub fn ask_wallet_again(&mut self) -> Option<()> {
        let (action, read) = self.read_any(|read| read.unanswered().is_some())?;
        let is_stopped = self.is_stopped(action, &read) || !self.switches.is_connected(&read.action);
        self.tell(action, Event::ShownAgain { is_stopped }).ok()?;
        let step = read.unanswered()?;
        self.requests[action].shown_again.push(step.id);
        self.carry_on(Tab { action, claim: step.id, prompt: Some(Prompt::of(action, step)) })
    }

    pub fn return_to_a_tab(&mut self) {
        if let Some(at) = self.dice.any(0..self.tabs.len()) {
            let tab = self.tabs.remove(at);
            self.carry_on(tab);
        }
    }

    pub fn return_to_every_tab(&mut self) {
        (0..self.tabs.len()).for_each(|_| self.return_to_a_tab());
    }

    fn carry_on(&mut self, mut tab: Tab) -> Option<()> {
        let (action, claim) = (tab.action, tab.claim);
        if tab.prompt.is_none() {
            if self.strikes(Fault::PageGivesUp, 6) {
                return self.tell(action, Event::Declined { step: claim }).ok();
            }
            if let Some(answer) = self.store.row(action)?.snapshot.claim(claim) {
                let error = answer.refusal.as_ref().map(|refusal| refusal.error);
                self.count(Sight::ClickMetAnotherPrice, error == Some(ErrorCode::PriceMoved));
                self.count(Sight::WalletWasBusy, error == Some(ErrorCode::WalletBusy));
                self.tabs.extend(error.is_none().then_some(tab));
                return None;
            }
            self.tell(action, Event::Delivered { step: claim }).ok()?;
            if !self.strikes(Fault::PayloadIsLost, 3) {
                let step = self.store.row(action)?.snapshot.step(claim)?;
                tab.prompt = Some(Prompt::of(action, step));
            }
        }
        match tab.prompt {
            Some(prompt) if !self.strikes(Fault::OwnerDawdles, 2) => self.answer(prompt),
            _ => self.tabs.push(tab),
        }
        Some(())
    }
}
