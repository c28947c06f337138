//! governor's buckets, which can also be charged for what other processes have let through.

use std::{
    collections::HashMap,
    net::IpAddr,
    num::NonZeroU32,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use countersign_rules::ids::CustomerId;
use governor::{
    Quota, RateLimiter,
    clock::{Clock, MonotonicClock, Reference},
    middleware::NoOpMiddleware,
    nanos::Nanos,
    state::StateStore,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Bucket {
    Reads(CustomerId),
    Writes(CustomerId),
    /// Questions to an outside service, under the operator's key.
    Lookups(CustomerId),
    /// The owner's pages count apart, so that a runaway client cannot lock the owner out.
    Owner(CustomerId),
    /// Calls with no working credential. These three count apart, so that a client which keeps trying a dead key
    /// does not stop its owner from signing in, or another client from refreshing.
    Refused(IpAddr),
    OAuth(IpAddr),
    Pages(IpAddr),
    /// Registering a client or having its document fetched. Each leaves a row that stays for days.
    NewClients(IpAddr),
    /// Entering the code that a machine with no browser shows.
    UserCodes(IpAddr),
}

/// Not a setting, because it is what makes so short a code safe from guessing.
const USER_CODES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(10).expect("it is not zero");

/// Requests a minute. A whole minute's worth may come at once.
#[derive(Clone, Copy, Debug)]
pub struct RateLimits {
    pub reads: NonZeroU32,
    pub writes: NonZeroU32,
    pub anonymous: NonZeroU32,
    pub new_clients: NonZeroU32,
}

#[derive(Clone, Copy, Default)]
struct Level {
    /// What governor keeps of a bucket: when it will be full again, counted from the limiter's start.
    full_at: Nanos,
    unreported: u32,
}

#[derive(Clone, Default)]
struct Levels(Arc<Mutex<HashMap<Bucket, Level>>>);

impl Levels {
    fn lock(&self) -> MutexGuard<'_, HashMap<Bucket, Level>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl StateStore for Levels {
    type Key = Bucket;

    fn measure_and_replace<T, F, E>(&self, bucket: &Bucket, decide: F) -> Result<T, E>
    where
        F: Fn(Option<Nanos>) -> Result<(T, Nanos), E>,
    {
        let mut levels = self.lock();
        let level = levels.entry(*bucket).or_default();
        let (outcome, full_at) = decide(Some(level.full_at))?;
        *level = Level { full_at, unreported: level.unreported.saturating_add(1) };
        Ok(outcome)
    }
}

struct Limiter<C: Clock> {
    quota: Quota,
    governor: RateLimiter<Bucket, Levels, C, NoOpMiddleware<C::Instant>>,
}

pub struct Buckets<C: Clock = MonotonicClock> {
    reads: Limiter<C>,
    writes: Limiter<C>,
    anonymous: Limiter<C>,
    new_clients: Limiter<C>,
    user_codes: Limiter<C>,
    levels: Levels,
    clock: C,
    start: C::Instant,
}

impl<C: Clock + Clone> Buckets<C> {
    pub fn new(limits: RateLimits, clock: C) -> Self {
        let (levels, start) = (Levels::default(), clock.now());
        let [reads, writes, anonymous, new_clients, user_codes] =
            [limits.reads, limits.writes, limits.anonymous, limits.new_clients, USER_CODES_PER_MINUTE].map(
                |per_minute| {
                    let quota = Quota::per_minute(per_minute);
                    Limiter { quota, governor: RateLimiter::new(quota, levels.clone(), clock.clone()) }
                },
            );
        Self { reads, writes, anonymous, new_clients, user_codes, levels, clock, start }
    }

    /// The error is how long to wait.
    pub fn take(&self, bucket: Bucket) -> Result<(), Duration> {
        self.limiter(bucket)
            .governor
            .check_key(&bucket)
            .map_err(|until| until.wait_time_from(self.clock.now()))
    }

    /// It may go into debt. Were it to stop at empty, each process would go on granting the whole rate.
    pub fn charge(&self, bucket: Bucket, count: u32) {
        let cost = Nanos::from(self.limiter(bucket).quota.replenish_interval() * count);
        let mut levels = self.levels.lock();
        let level = levels.entry(bucket).or_default();
        level.full_at = level.full_at.max(self.now()) + cost;
    }

    pub fn size(&self, bucket: Bucket) -> u32 {
        self.limiter(bucket).quota.burst_size().get()
    }

    pub fn left(&self, bucket: Bucket) -> u32 {
        let full_at = self.levels.lock().get(&bucket).map_or_else(Nanos::default, |level| level.full_at);
        let interval = Nanos::from(self.limiter(bucket).quota.replenish_interval()).as_u64().max(1);
        let used = full_at.saturating_sub(self.now()).as_u64().div_ceil(interval);
        self.size(bucket).saturating_sub(used.try_into().unwrap_or(u32::MAX))
    }

    /// Whether enough was taken that the other processes should hear of it at once. Each would otherwise grant a whole burst.
    pub fn is_urgent(&self, bucket: Bucket) -> bool {
        self.levels.lock().get(&bucket).is_some_and(|level| level.unreported > self.size(bucket) / 50)
    }

    /// What was taken here since the last call. Buckets that are full again are forgotten.
    pub fn drain_unreported(&self) -> Vec<(Bucket, u32)> {
        let (now, mut taken) = (self.now(), Vec::new());
        self.levels.lock().retain(|bucket, level| {
            if level.unreported > 0 {
                taken.push((*bucket, std::mem::take(&mut level.unreported)));
            }
            level.full_at > now
        });
        taken
    }

    fn now(&self) -> Nanos {
        self.clock.now().duration_since(self.start)
    }

    fn limiter(&self, bucket: Bucket) -> &Limiter<C> {
        match bucket {
            Bucket::Reads(_) | Bucket::Owner(_) => &self.reads,
            Bucket::Writes(_) | Bucket::Lookups(_) => &self.writes,
            Bucket::Refused(_) | Bucket::OAuth(_) | Bucket::Pages(_) => &self.anonymous,
            Bucket::NewClients(_) => &self.new_clients,
            Bucket::UserCodes(_) => &self.user_codes,
        }
    }
}

#[cfg(test)]
mod tests {
    use governor::clock::FakeRelativeClock;

    use super::*;

    const READS: Bucket = Bucket::Reads(CustomerId(uuid::Uuid::nil()));

    fn sixty_a_minute(clock: &FakeRelativeClock) -> Buckets<FakeRelativeClock> {
        let sixty = NonZeroU32::new(60).unwrap();
        Buckets::new(
            RateLimits { reads: sixty, writes: sixty, anonymous: sixty, new_clients: sixty },
            clock.clone(),
        )
    }

    #[test]
    fn what_is_left_is_what_will_be_granted() {
        let clock = FakeRelativeClock::default();
        let buckets = sixty_a_minute(&clock);
        buckets.take(READS).unwrap();
        buckets.charge(READS, 49);
        clock.advance(Duration::from_millis(2_500));
        assert_eq!(buckets.left(READS), 12);
        assert_eq!((0..60).filter(|_| buckets.take(READS).is_ok()).count(), 12);
        assert_eq!(buckets.take(READS), Err(Duration::from_millis(500)));
        assert_eq!(buckets.drain_unreported(), [(READS, 13)]);
        assert_eq!(buckets.left(Bucket::Owner(CustomerId(uuid::Uuid::nil()))), 60);
    }

    #[test]
    fn three_processes_under_siege_grant_one_rate_between_them() {
        let clock = FakeRelativeClock::default();
        let processes = [(); 3].map(|()| sixty_a_minute(&clock));
        let mut granted = 0;
        for _ in 0..6_000 {
            granted += processes.iter().filter(|process| process.take(READS).is_ok()).count();
            for (at, process) in processes.iter().enumerate() {
                for (bucket, count) in process.drain_unreported() {
                    (1..3).for_each(|step| processes[(at + step) % 3].charge(bucket, count));
                }
            }
            clock.advance(Duration::from_millis(100));
        }
        // The first minute's worth, and ten minutes of refill.
        assert!((657..=663).contains(&granted), "{granted}");
    }
}
