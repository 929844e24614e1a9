//! The reservation protocol: take, renew and release an interval of one worker's time.
//!
//! A worker's record holds its *ceiling*, below which all its time is spent. Whoever swaps the
//! ceiling upward owns the interval in between, so uniqueness rests on no clock, time-out or lock.
//! Say that worker 7's ceiling is 10:00:00. At 10:00:05, A swaps it to 10:00:15, and may issue ids
//! dated below that. A is then paused. At 10:00:20, B swaps the ceiling to 10:00:30, and issues from
//! 10:00:15 up. When A wakes, it can still issue only below 10:00:15, and its renewal loses, since
//! the record's version is now B's. So A takes another worker. On closing, each lowers its ceiling
//! to just past its last id, so that the next process need not wait.
//!
//! There are no threads here, and the simulation runs this same code.

mod quarantine;
pub(crate) mod renewer;
mod skew;
pub(crate) mod timing;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use crate::error::{Error, ErrorKind, Result};
use crate::generate::snowflake::issuer::Issuer;
use crate::namespace::{Namespace, Swap, ThisProcess, TimelineRecord, worker_record};
use crate::snowflake::Tick;
use crate::store::Version;
use crate::threads::report;

/// Bounds one search of a layout that has millions of workers.
const MAX_PROBES: usize = 4096;

pub(crate) struct Lease {
    issuer: Arc<Issuer>,
    namespace: Namespace,
    rng: Rng,
    held: Option<Holding>,
    /// A write whose outcome is unknown. It grants nothing, and is repeated until answered.
    unsettled: Option<Claim>,
    /// How far this process has used each worker, in case the store loses the record.
    spent: HashMap<u32, Tick>,
    /// The end of the last quarantine that was logged.
    quarantine_logged: Tick,
    timeline: Option<TimelineRecord>,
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
    pub fn new(issuer: Arc<Issuer>, namespace: Namespace, rng: Rng) -> Self {
        Self {
            issuer,
            namespace,
            rng,
            held: None,
            unsettled: None,
            spent: HashMap::new(),
            quarantine_logged: Tick(0),
            timeline: None,
        }
    }

    pub fn length(&self) -> Duration {
        self.issuer.timing.duration(self.issuer.timing.lease)
    }

    /// Does whatever is due. With a valid lease and nothing due, it does not call the store.
    pub fn maintain(&mut self) -> Result<()> {
        self.settle()?;
        let now = self.issuer.now()?;
        if let Some(held) = self.held
            && self.issuer.timing.renewal_is_due(held.ceiling, now)
        {
            skew::check(&self.namespace, &self.issuer.timing, now)?;
            let ceiling = self.issuer.timing.ceiling(now);
            self.claim(
                Some(held.version),
                Holding { version: Version::random()?, ceiling, ..held },
            )?;
            // The record must say whether replication is still synchronous before the next failover.
            if self.timeline.is_some() && !self.namespace.is_on_timeline(self.timeline.as_ref())? {
                self.quarantine_end()?;
            }
        }
        if self.held.is_none() || self.clock_is_far_behind()? {
            self.take()?;
        }
        Ok(())
    }

    /// Stops issuing, then gives back the time that no id has used.
    pub fn release(&mut self) -> Result<()> {
        let settled = self.settle().map(drop);
        self.close_cursor();
        self.held.take().map_or(settled, |held| self.give_back(held))
    }

    fn clock_is_far_behind(&self) -> Result<bool> {
        let Issuer { cursor, sequencer, timing, .. } = &*self.issuer;
        let Some((_, free, _)) = cursor.peek().filter(|_| !timing.is_pinned()) else {
            return Ok(false);
        };
        Ok(timing.is_far_ahead(sequencer.tick_of(free), self.issuer.now()?))
    }

    fn take(&mut self) -> Result<()> {
        let timing = self.issuer.timing.clone();
        self.namespace.remember_layout(&timing.layout)?;
        self.check_quarantine()?;

        let start = self.rng.u32(timing.workers.clone());
        let mut soonest = timing.lease;
        for worker in
            (start..timing.workers.end).chain(timing.workers.start..start).take(MAX_PROBES)
        {
            let entry = self.namespace.read(&worker_record(worker))?;
            let now = self.issuer.now()?;
            let mut floor = entry
                .as_ref()
                .map_or(Ok(Tick(0)), |entry| entry.tick("ceiling", &timing.layout))?;
            if timing.skips_current_tick {
                floor = floor.max(now + 1);
            }
            let wait = timing.until_free(floor, now);
            if wait > 0 {
                soonest = if worker == start { wait } else { soonest.min(wait) };
                continue;
            }
            skew::check(&self.namespace, &timing, now)?;
            let wanted = Holding {
                worker,
                version: Version::random()?,
                floor,
                ceiling: timing.ceiling(now),
            };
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
        if let Swap::Lost(current) = self.write(expected, wanted, &format!(" {ThisProcess}"))? {
            self.unsettled = None;
            if renewed.is_some() {
                self.lose(wanted.worker, current.is_none())?;
            }
            return Ok(false);
        }

        // If the worker never looked free, nobody else can have taken it in a write that the store
        // then lost. Otherwise check after the swap: the store may have lost data since the read.
        let now = self.issuer.now()?;
        let is_live =
            renewed.is_some_and(|held| self.issuer.timing.until_free(held.ceiling, now) > 0);
        let quarantine_end = if is_live { Tick(0) } else { self.quarantine_end()? };
        self.unsettled = None;
        if quarantine_end > self.issuer.now()? {
            self.held = self.held.filter(|held| held.worker != wanted.worker);
            return Err(self.quarantined(quarantine_end));
        }
        if renewed.is_some() && quarantine_end <= wanted.floor {
            self.held = Some(wanted);
            self.issuer.cursor.extend(self.issuer.bound(wanted.ceiling));
        } else {
            self.switch_to(Holding { floor: wanted.floor.max(quarantine_end), ..wanted });
        }
        Ok(true)
    }

    fn lose(&mut self, worker: u32, record_is_gone: bool) -> Result<()> {
        let how = if record_is_gone { "is gone" } else { "was written by someone else" };
        report!(warn, "lost worker {worker}: its record {how}; taking a worker again");
        self.held = None;
        // The rest of the interval is safe to use only while a quarantine keeps others out.
        if self.check_quarantine().is_ok() {
            self.close_cursor();
        }
        Ok(())
    }

    fn switch_to(&mut self, mut new: Holding) {
        self.close_cursor();
        new.floor = new.floor.max(self.spent_of(new.worker));
        let issuer = &self.issuer;
        issuer.cursor.open(new.worker, issuer.bound(new.floor), issuer.bound(new.ceiling));
        report!(debug, "took worker {} of namespace `{}`", new.worker, self.namespace.name);

        if let Some(old) = self.held.replace(new).filter(|old| old.worker != new.worker) {
            report!(
                warn,
                "the clock stepped back; moved from worker {} to {}",
                old.worker,
                new.worker
            );
            // If this fails, the old lease expires by itself.
            let _ = self.give_back(old);
        }
    }

    fn close_cursor(&mut self) {
        if let Some((worker, free)) = self.issuer.cursor.close() {
            let spent = self.issuer.sequencer.first_whole_tick(free).max(self.spent_of(worker));
            self.spent.insert(worker, spent);
        }
    }

    fn spent_of(&self, worker: u32) -> Tick {
        self.spent.get(&worker).copied().unwrap_or(Tick(0))
    }

    /// The cursor must no longer be open for `held`. If someone else has the worker, the swap loses.
    fn give_back(&self, held: Holding) -> Result<()> {
        let ceiling = self.spent_of(held.worker).max(held.floor);
        if ceiling < held.ceiling {
            self.write(
                Some(held.version),
                Holding { version: Version::random()?, ceiling, ..held },
                "",
            )?;
        }
        Ok(())
    }

    fn write(&self, expected: Option<Version>, new: Holding, holder: &str) -> Result<Swap> {
        let ceiling = self.issuer.timing.layout.time_of(new.ceiling).0;
        self.namespace.swap(
            &worker_record(new.worker),
            expected,
            new.version,
            format_args!("ceiling={ceiling}{holder}"),
        )
    }

    fn check_quarantine(&mut self) -> Result<()> {
        let end = self.quarantine_end()?;
        if end > self.issuer.now()? { Err(self.quarantined(end)) } else { Ok(()) }
    }

    fn quarantine_end(&mut self) -> Result<Tick> {
        quarantine::end(&self.namespace, &self.issuer, &mut self.timeline)
    }

    fn quarantined(&mut self, end: Tick) -> Error {
        let timing = &self.issuer.timing;
        let error = ErrorKind::NoWorker.error(format!(
            "namespace `{}` is new or missing, or its server has restarted or failed over; it is \
             held back until {} so that any lease that the store lost expires first",
            self.namespace.name,
            timing.layout.time_of(end)
        ));
        if std::mem::replace(&mut self.quarantine_logged, end) != end {
            report!(warn, "{error}");
        }
        let now = self.issuer.now().unwrap_or(end);
        error.retry_in(timing.duration(end.0.saturating_sub(now.0)))
    }

    fn all_taken(&self, ticks: u64) -> Error {
        let (timing, namespace) = (&self.issuer.timing, &self.namespace.name);
        let (wait, first) = (timing.duration(ticks), timing.workers.start);
        let message = match timing.workers.len() {
            _ if timing.skips_current_tick => {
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
