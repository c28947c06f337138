//! A history is a setup and a list of moves. Each move has its own dice, so the rest still make sense without it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{
    dice::Dice,
    faults::Fault,
    promises::Promise,
    tally::Tally,
    world::{Setup, World},
};

#[derive(Clone, Copy, Debug)]
enum Move {
    Request,
    Plan,
    ResumeJob,
    Push,
    Mine,
    Finalise,
    FollowSteps,
    CheckBlocks,
    FollowBridges,
    ReviewOrders,
    Relay,
    Wait,
    Sweep,
    Requote,
    Click,
    ReturnToTab,
    BackUp,
    /// Several of the above in their usual order, which takes an action further than chance would.
    GoOn,
    MakeMandate,
    AmendMandate,
    NewPrice,
    ReviewMandates,
    /// A few seconds and a review, and then the way of a firing to its block.
    GoOnFiring,
    Suffer(Fault),
}

/// One that is named twice comes twice as often.
const ORDINARY_MOVES: &[Move] = {
    use Move::*;
    &[
        Request,
        Plan,
        Plan,
        Plan,
        Plan,
        ResumeJob,
        ResumeJob,
        ResumeJob,
        Push,
        Push,
        Push,
        Mine,
        Mine,
        Mine,
        Finalise,
        FollowSteps,
        FollowSteps,
        FollowSteps,
        FollowSteps,
        CheckBlocks,
        CheckBlocks,
        CheckBlocks,
        FollowBridges,
        FollowBridges,
        ReviewOrders,
        Relay,
        Relay,
        Wait,
        Wait,
        Sweep,
        Requote,
        Click,
        Click,
        ReturnToTab,
        BackUp,
        Request,
        GoOn,
        GoOn,
        GoOn,
        GoOn,
        GoOn,
        GoOn,
    ]
};

const MANDATE_MOVES: &[Move] = {
    use Move::*;
    &[
        AmendMandate,
        AmendMandate,
        NewPrice,
        NewPrice,
        ReviewMandates,
        ReviewMandates,
        GoOnFiring,
        GoOnFiring,
        GoOnFiring,
        GoOnFiring,
        GoOnFiring,
        GoOnFiring,
    ]
};

#[derive(Clone)]
pub struct History {
    setup: Setup,
    moves: Vec<(Move, u64)>,
}

impl History {
    pub fn of(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let setup = Setup::drawn(&mut dice);
        let faults = Vec::from_iter(Fault::MOVES.iter().copied().filter(|fault| setup.faults.has(*fault)));
        // In one history the watcher is quick and finality slow, and in another the reverse.
        let mut ordinary = Vec::from_iter((0..60).map(|_| dice.one_of(ORDINARY_MOVES)));
        // In most histories with mandates, no block is final until the faults stop.
        ordinary.retain(|next| {
            !matches!(next, Move::Finalise) || setup.position.is_none() || seed.is_multiple_of(3)
        });
        let first: &[Move] = match setup.position {
            None => &[Move::Request],
            // What the wallet did just before is not final either.
            Some(_) => dice.one_of(&[
                &[Move::MakeMandate, Move::NewPrice][..],
                &[Move::MakeMandate, Move::NewPrice],
                &[Move::MakeMandate, Move::MakeMandate, Move::NewPrice],
                &[Move::Request, Move::GoOn, Move::MakeMandate, Move::NewPrice],
            ]),
        };
        let mut moves = Vec::from_iter(first.iter().map(|next| (*next, dice.roll())));
        for _ in 0..30 + dice.below(150) {
            let next = match dice.one_in(4) && !faults.is_empty() {
                true => Move::Suffer(dice.one_of(&faults)),
                false if setup.position.is_some() && dice.one_in(2) => dice.one_of(MANDATE_MOVES),
                false => dice.one_of(&ordinary),
            };
            moves.push((next, dice.roll()));
        }
        Self { setup, moves }
    }

    pub fn length(&self) -> usize {
        self.moves.len()
    }

    pub fn run(&self) -> Result<Tally, Promise> {
        let world = self.play(World::new(self.setup));
        world.broken.map_or(Ok(world.tally), Err)
    }

    /// What happens in it, a line at a time.
    pub fn story(&self) -> String {
        let world = World { story: Some(vec![self.setup.to_string()]), ..World::new(self.setup) };
        self.play(world).story.unwrap_or_default().join("\n")
    }

    /// Without every move that it does not need in order to break the same promise.
    pub fn shrunk(mut self) -> Self {
        let Err(promise) = self.run() else { return self };
        loop {
            let length = self.length();
            for span in [8, 2, 1] {
                for from in (0..self.length()).rev() {
                    let mut shorter = self.clone();
                    shorter.moves.drain(from.min(self.length())..(from + span).min(self.length()));
                    if shorter.run().is_err_and(|broken| broken == promise) {
                        self = shorter;
                    }
                }
            }
            if self.length() == length {
                return self;
            }
        }
    }

    fn play(&self, mut world: World) -> World {
        let playing = AssertUnwindSafe(|| {
            for (&(next, seed), number) in self.moves.iter().zip(1..) {
                world.narrate(|| format!("{number}. {next:?}"));
                world.dice = Dice::new(seed);
                world.make(next);
                if world.broken.is_some() {
                    return;
                }
            }
            world.calm_down();
        });
        if catch_unwind(playing).is_err() {
            world.require(false, Promise::EveryEventIsHandled, || "it panicked".to_owned());
        }
        world
    }
}

impl World {
    fn make(&mut self, next: Move) {
        match next {
            Move::Request => self.request_some(),
            Move::Plan => self.take_turns(),
            Move::ResumeJob => self.resume_a_job(),
            Move::Push => self.push_unmined(),
            Move::Mine => self.mine(),
            Move::Finalise => self.finalise_some(),
            Move::FollowSteps => self.follow_steps(),
            Move::CheckBlocks => self.check_blocks(),
            Move::FollowBridges => self.follow_bridges(),
            Move::ReviewOrders => self.review_orders(),
            Move::Relay => self.relay(),
            Move::Wait => self.wait_a_little(),
            Move::Sweep => self.sweep(),
            Move::Requote => self.requote(),
            Move::Click => _ = self.click_a_link(),
            Move::ReturnToTab => self.return_to_a_tab(),
            Move::BackUp => self.back_up(),
            Move::GoOn => {
                use Move::*;
                let round =
                    [Plan, Click, ReturnToTab, Push, Relay, Mine, CheckBlocks, FollowSteps, FollowBridges];
                let first = self.dice.one_of(&[0, 0, 3]);
                round[first..].iter().for_each(|next| self.make(*next));
            }
            Move::MakeMandate => _ = self.make_a_mandate(),
            Move::AmendMandate => _ = self.amend_a_mandate(),
            Move::NewPrice => self.move_market(),
            Move::ReviewMandates => self.review_mandates(),
            Move::GoOnFiring => {
                use Move::*;
                self.wait(4);
                let round = [ReviewMandates, Plan, ResumeJob, Push, Mine, CheckBlocks, FollowSteps];
                round.into_iter().for_each(|next| self.make(next));
            }
            Move::Suffer(fault) => {
                if self.suffer(fault).is_some() {
                    self.tally.faults[fault as usize] += 1;
                }
            }
        }
    }

    /// `None` if there was nothing for it to strike.
    fn suffer(&mut self, fault: Fault) -> Option<()> {
        use Fault::*;
        match fault {
            WorkerCrashes => self.crash_a_worker(),
            NodeStaysDown => self.give_up_on_the_node(),
            PoolDropsOne => self.drop_from_pool(),
            OldBytesResurface => self.resurface(),
            Reorg => self.reorganise(),
            OutsiderTakesNonce => self.take_a_nonce(),
            WalletIsDrained => self.drain_wallet(),
            GrantIsRevoked => self.revoke_the_grant(),
            PermitIsSubmitted => self.submit_a_permit(),
            OrderIsFilled | OrderIsCancelled => self.close_an_order(fault),
            FeesSpike | GasNeedRises | ChainFilters | PriceMoves | TokenTaxes => self.change_terms(fault),
            MinutesPass | DayPasses => self.wait_long(fault),
            SafeMode | DryRun | DelegationOff | ConnectionRevoked | SignerRemoved => self.flip_switch(fault),
            WalletIsPaid => self.pay_the_wallet(),
            ClientSetsDryRun => self.set_dry_run_as_client(),
            BackupRestored => self.restore(),
            ClientCancels | OwnerCallsOff | OwnerAbandons => self.change_mind(fault),
            RequestIsRepeated => self.repeat_a_request(),
            OwnerAsksAgain => self.ask_wallet_again(),
            OldPageIsClicked => self.click_an_old_page(),
            WalletSpeedsUp | WalletCancels | WalletReplaces => self.outbid_in_wallet(fault),
            _ => unreachable!("{fault:?} is no move"),
        }
    }
}
