//! What jobs have seen of their counts, for `health`. No draw goes by it, since any may be rolled back.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::error::{Error, ErrorKind};
use crate::generate::health::Health;
use crate::generate::last_error::LastError;
use crate::generate::order::CountSource;
use crate::store::Key;
use crate::threads::{lock, report};
use crate::time::{Period, UnixMs};

/// Bounds the memory for `per=` values. Past it, the emptier half is forgotten.
const MAX_COUNTS: usize = 4096;

#[derive(Default)]
pub(super) struct Seen {
    /// Of a connection's settings, not of one transaction.
    pub last_error: LastError,
    counts_left: Mutex<HashMap<Key, (Period, u64)>>,
    /// The last count that could not be read, until it can.
    damage: Mutex<Option<(Key, Period, Error)>>,
}

impl Seen {
    /// A job has read the count, so its connection is accepted.
    pub fn note(
        &self,
        counts: &CountSource,
        key: &Key,
        period: Period,
        last: u64,
        refusal: Option<&Error>,
    ) {
        self.last_error.record(None);
        let left = match refusal {
            Some(error) if error.kind() == ErrorKind::StoreDamaged => {
                return self.note_damage(key, period, error);
            }
            // A template can have counts left, and a number for none of them.
            Some(error) if error.kind() == ErrorKind::CounterFull => 0,
            _ => counts.counter.allowed.left_after(last),
        };
        lock(&self.damage).take_if(|(damaged, ..)| damaged == key);
        let mut all = lock(&self.counts_left);
        if all.len() >= MAX_COUNTS {
            let mut ranked: Vec<_> = all.drain().collect();
            ranked.sort_unstable_by_key(|&(_, (of, left))| (of != period, left));
            all.extend(ranked.into_iter().take(MAX_COUNTS / 2));
        }
        let earlier = all.insert(key.clone(), (period, left));
        drop(all);
        if let Some(warning) = counts.fullness_warning(left, key)
            && earlier.is_none_or(|(_, left)| counts.fullness_warning(left, key).is_none())
        {
            report!(warn, "{warning}");
        }
    }

    pub fn note_damage(&self, key: &Key, period: Period, error: &Error) {
        *lock(&self.damage) = Some((key.clone(), period, error.clone()));
    }

    pub fn add_to(&self, mut health: Health, counts: &CountSource, now: UnixMs) -> Health {
        let period = counts.format.period_at(now).ok();
        let fullest = (lock(&self.counts_left).iter())
            .filter(|(_, (of, _))| Some(*of) == period)
            .map(|(key, &(_, left))| (left, key))
            .min_by_key(|&(left, _)| left)
            .map(|(left, key)| (left, key.clone()));
        if let Some((left, key)) = fullest
            && health.counts_left.is_none_or(|ordinary| left < ordinary)
        {
            health = counts.with_counts_left(health, left, &key);
        }
        if let Some((.., damage)) =
            lock(&self.damage).clone().filter(|&(_, of, _)| Some(of) == period)
        {
            health = counts.with_damage(health, damage);
        }
        match self.last_error.get() {
            Some(error) => health.failed(error),
            None => health,
        }
    }
}
