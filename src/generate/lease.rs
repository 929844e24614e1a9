//! The reservation protocol: take, renew and release an interval of one worker's time.
//!
//! A worker's record holds its *ceiling*, below which all its time is spent. Whoever swaps the
//! ceiling upward owns the interval in between, so uniqueness rests on no clock, time-out or lock.
//! There are no threads here, and the simulation drives this very code.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;

use super::hold;
use super::issuer::Issuer;
use super::ledger::{Ledger, Swap};
use crate::error::{Error, ErrorKind, Result};
use crate::snowflake::Tick;
use crate::store::Version;

/// Bounds one search of a layout that has millions of workers.
const MAX_PROBES: usize = 4096;

pub(super) struct Lease {
    issuer: Arc<Issuer>,
    ledger: Ledger,
    rng: Rng,
    held: Option<Holding>,
    /// A write whose outcome is unknown. It grants nothing, and is repeated until answered.
    unsettled: Option<Claim>,
    /// How far this process has used each worker, in case the store loses the record.
    spent: HashMap<u32, Tick>,
    /// The end of the last hold seen on the namespace.
    hold_logged: Tick,
}

#[derive(Clone, Copy, Debug)]
struct Holding {
    worker: u32,
    version: Version,
    floor: Tick,
    ceiling: Tick,
}

#[derive(Clone, Copy, Debug)]
struct Claim {
    expected: Option<Version>,
    wanted: Holding,
}

impl Lease {
    pub fn new(issuer: Arc<Issuer>, ledger: Ledger, rng: Rng) -> Self {
        let (spent, hold_logged) = Default::default();
        Self { issuer, ledger, rng, held: None, unsettled: None, spent, hold_logged }
    }

    /// Does whatever is due. With a sound lease and nothing due, it does not call the store.
    pub fn tend(&mut self) -> Result<()> {
        self.settle()?;
        let now = self.issuer.now()?;
        if let Some(held) = self.held
            && self.issuer.terms.renewal_is_due(held.ceiling, now)
        {
            let ceiling = self.issuer.terms.ceiling(now);
            self.claim(
                Some(held.version),
                Holding { version: Version::random()?, ceiling, ..held },
            )?;
        }
        if self.held.is_none() || self.clock_is_far_behind()? {
            self.take()?;
        }
        Ok(())
    }

    /// Stops issuing, then gives back the time that no id has used.
    pub fn release(&mut self) -> Result<()> {
        let settled = self.settle().map(drop);
        self.close_gate();
        self.held.take().map_or(settled, |held| self.give_back(held))
    }

    fn clock_is_far_behind(&self) -> Result<bool> {
        let Issuer { gate, pace, terms, .. } = &*self.issuer;
        let Some((_, free, _)) = gate.peek().filter(|_| !terms.is_pinned()) else {
            return Ok(false);
        };
        Ok(terms.is_far_ahead(pace.tick_of(free), self.issuer.now()?))
    }

    fn take(&mut self) -> Result<()> {
        let terms = self.issuer.terms.clone();
        self.ledger.remember_layout(&terms.layout)?;
        self.check_hold()?;

        let start = self.rng.u32(terms.workers.clone());
        let mut soonest = terms.lease;
        for worker in (start..terms.workers.end).chain(terms.workers.start..start).take(MAX_PROBES)
        {
            let entry = self.ledger.read(&record_of(worker))?;
            let now = self.issuer.now()?;
            let mut floor =
                entry.as_ref().map_or(Ok(Tick(0)), |entry| entry.tick("ceiling", &terms.layout))?;
            if terms.skips_current_tick {
                floor = floor.max(now + 1);
            }
            let wait = terms.until_free(floor, now);
            if wait > 0 {
                soonest = if worker == start { wait } else { soonest.min(wait) };
                continue;
            }
            let wanted =
                Holding { worker, version: Version::random()?, floor, ceiling: terms.ceiling(now) };
            if self.claim(entry.map(|entry| entry.version), wanted)? {
                return Ok(());
            }
        }
        Err(self.all_taken(soonest))
    }

    fn claim(&mut self, expected: Option<Version>, wanted: Holding) -> Result<bool> {
        self.unsettled = Some(Claim { expected, wanted });
        self.settle()
    }

    /// Sends the unsettled write, and returns whether it granted anything.
    fn settle(&mut self) -> Result<bool> {
        let Some(Claim { expected, wanted }) = self.unsettled else { return Ok(false) };
        let renewed = self.held.filter(|held| Some(held.version) == expected);
        if let Swap::Lost(current) = self.write(expected, wanted)? {
            self.unsettled = None;
            if renewed.is_some() {
                self.lose(wanted.worker, current.is_none())?;
            }
            return Ok(false);
        }

        // A holder that never looked free cannot have had a successor for the store to forget.
        // Anyone else checks after the swap, as the store may have forgotten since the last look.
        let now = self.issuer.now()?;
        let is_live =
            renewed.is_some_and(|held| self.issuer.terms.until_free(held.ceiling, now) > 0);
        let hold = if is_live { Tick(0) } else { self.hold()? };
        self.unsettled = None;
        if hold > self.issuer.now()? {
            self.held = self.held.filter(|held| held.worker != wanted.worker);
            return Err(self.held_back(hold));
        }
        if renewed.is_some() && hold <= wanted.floor {
            self.held = Some(wanted);
            self.issuer.gate.extend(self.issuer.bound(wanted.ceiling));
        } else {
            self.switch_to(Holding { floor: wanted.floor.max(hold), ..wanted });
        }
        Ok(true)
    }

    fn lose(&mut self, worker: u32, record_is_gone: bool) -> Result<()> {
        let how = if record_is_gone { "is gone" } else { "was written by someone else" };
        log::warn!("lost worker {worker}: its record {how}; taking a worker again");
        self.held = None;
        // What is left of the interval is still ours only if newcomers are being held back.
        if self.check_hold().is_ok() {
            self.close_gate();
        }
        Ok(())
    }

    fn switch_to(&mut self, mut new: Holding) {
        self.close_gate();
        new.floor = new.floor.max(self.spent_of(new.worker));
        let issuer = &self.issuer;
        issuer.gate.open(new.worker, issuer.bound(new.floor), issuer.bound(new.ceiling));
        log::debug!("took worker {} of namespace `{}`", new.worker, self.ledger.namespace);

        if let Some(old) = self.held.replace(new).filter(|old| old.worker != new.worker) {
            log::warn!(
                "the clock stepped back; moved from worker {} to {}",
                old.worker,
                new.worker
            );
            // If this fails, the old reservation just runs out.
            let _ = self.give_back(old);
        }
    }

    fn close_gate(&mut self) {
        if let Some((worker, free)) = self.issuer.gate.close() {
            let spent = self.issuer.pace.first_whole_tick(free).max(self.spent_of(worker));
            self.spent.insert(worker, spent);
        }
    }

    fn spent_of(&self, worker: u32) -> Tick {
        self.spent.get(&worker).copied().unwrap_or_default()
    }

    /// The gate must no longer be open for `held`. If someone else has the worker, the swap loses.
    fn give_back(&self, held: Holding) -> Result<()> {
        let ceiling = self.spent_of(held.worker).max(held.floor);
        if ceiling < held.ceiling {
            self.write(
                Some(held.version),
                Holding { version: Version::random()?, ceiling, ..held },
            )?;
        }
        Ok(())
    }

    fn write(&self, expected: Option<Version>, new: Holding) -> Result<Swap> {
        let ceiling = self.issuer.terms.layout.time_of(new.ceiling).0;
        self.ledger.swap(
            &record_of(new.worker),
            expected,
            new.version,
            format_args!("ceiling={ceiling}"),
        )
    }

    fn check_hold(&mut self) -> Result<()> {
        let hold = self.hold()?;
        if hold > self.issuer.now()? { Err(self.held_back(hold)) } else { Ok(()) }
    }

    fn hold(&self) -> Result<Tick> {
        hold::end(&self.ledger, &self.issuer)
    }

    fn held_back(&mut self, hold: Tick) -> Error {
        let terms = &self.issuer.terms;
        let error = ErrorKind::NoWorker.error(format!(
            "namespace `{}` is new or missing, or its server has restarted; it is held back until {} \
             so that any forgotten reservation runs out first",
            self.ledger.namespace,
            terms.layout.time_of(hold)
        ));
        if std::mem::replace(&mut self.hold_logged, hold) != hold {
            log::warn!("{error}");
        }
        let now = self.issuer.now().unwrap_or(hold);
        error.retry_in(terms.duration(hold.0.saturating_sub(now.0)))
    }

    fn all_taken(&self, ticks: u64) -> Error {
        let (terms, namespace) = (&self.issuer.terms, &self.ledger.namespace);
        let (wait, first) = (terms.duration(ticks), terms.workers.start);
        let message = match terms.workers.len() {
            _ if terms.skips_current_tick => {
                format!(
                    "fixed worker {first} is in use in this process; clone that generator instead"
                )
            }
            1 => format!(
                "worker {first} of namespace `{namespace}` is reserved for another {wait:?}: another \
                 process holds it, or this clock is that far behind; stop that process, fix the \
                 clock, or allow more workers"
            ),
            workers => format!(
                "all {workers} workers of namespace `{namespace}` are reserved, for {wait:?} at least: \
                 other processes hold them, or this clock is behind; stop one, or use a layout with \
                 more workers"
            ),
        };
        ErrorKind::NoWorker.error(message).retry_in(wait)
    }
}

fn record_of(worker: u32) -> String {
    format!("worker/{worker}")
}
