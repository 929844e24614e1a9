//! The source behind `{counter}`: callers draw from memory, and one thread refills it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use super::background::{Background, Trouble};
use super::health::Health;
use super::ledger::Ledger;
use super::patience::Patience;
use super::shape;
use super::tally::{Scope, Tally};
use crate::clock::TimeSource;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Format;

const MAX_WAITING: usize = 4096;

/// An unready pod gets no traffic, so it has to find out by itself that the store is back.
const PROBE_EVERY: Duration = Duration::from_millis(250);

const RETRY_AFTER: Duration = Duration::from_millis(5);

pub(super) struct Counts {
    tally: Arc<Tally>,
    thread: Background<Request>,
    max_wait: Duration,
    pub clock: TimeSource,
}

struct Request {
    scope: Scope,
    job: Job,
    patience: Patience,
    /// A rendezvous, so that the thread knows whether the caller got the answer.
    reply: Option<SyncSender<Result<u64>>>,
}

#[derive(Clone, Copy)]
enum Job {
    Draw(u64),
    Refill,
    Raise(u64),
}

impl Counts {
    pub fn start(
        format: Format,
        ledger: Ledger,
        block: u64,
        max_wait: Duration,
        clock: TimeSource,
    ) -> Result<Self> {
        let prefix = shape::count_prefix(format.plan());
        let tally = Arc::new(Tally::new(ledger.clone(), prefix, format.plan(), block));
        let served = tally.clone();
        let thread = Background::spawn(
            MAX_WAITING,
            move || {
                ledger.store.check_keeps_counts()?;
                shape::remember_template(&ledger, format.plan())
            },
            move |(), requests, trouble| serve(&served, &requests, trouble),
        )?;
        Ok(Self { tally, thread, max_wait, clock })
    }

    /// The first of `count` counts, if they are at hand.
    pub fn draw_spare(&self, scope: &Scope, count: u64) -> Result<Option<u64>> {
        self.thread.fork().check()?;
        self.tally.draw(scope, count)
    }

    pub fn draw(&self, scope: &Scope, count: u64) -> Result<u64> {
        self.draw_spare(scope, count)?.map_or_else(|| self.ask(scope, Job::Draw(count)), Ok)
    }

    /// With no count at hand, it has one fetched for the next call.
    pub fn try_draw(&self, scope: &Scope) -> Result<u64> {
        self.draw_spare(scope, 1)?.ok_or_else(|| {
            let patience = Patience::new(self.max_wait);
            self.thread.send(Request { scope: *scope, job: Job::Refill, patience, reply: None });
            let fetching =
                || ErrorKind::Busy.error("the next count is being fetched; retry shortly");
            with_retry(self.thread.trouble.get().unwrap_or_else(fetching))
        })
    }

    pub fn raise(&self, scope: &Scope, next: u64) -> Result<()> {
        self.thread.fork().check()?;
        self.ask(scope, Job::Raise(next)).map(drop)
    }

    pub fn health(&self) -> Health {
        Health::unreserved(self.thread.fork().check().err().or_else(|| self.thread.trouble.get()))
    }

    fn ask(&self, scope: &Scope, job: Job) -> Result<u64> {
        let (reply, answer) = mpsc::sync_channel(0);
        let patience = Patience::new(self.max_wait);
        self.thread.send(Request { scope: *scope, job, patience, reply: Some(reply) });
        answer.recv_timeout(self.max_wait).unwrap_or_else(|_| {
            Err(with_retry(self.thread.trouble.get().unwrap_or_else(|| {
                ErrorKind::Store.error(format!(
                    "the store gave no count within {:?}; check it, or set a `counter_block` or a \
                     longer `max_wait`",
                    self.max_wait
                ))
            })))
        })
    }
}

fn with_retry(error: Error) -> Error {
    match (error.kind(), error.retry_after()) {
        (ErrorKind::Store | ErrorKind::Busy, None) => error.retry_in(RETRY_AFTER),
        _ => error,
    }
}

fn serve(tally: &Tally, requests: &Receiver<Request>, trouble: &Trouble) {
    loop {
        let Request { scope, job, patience, reply } = match requests.recv_timeout(PROBE_EVERY) {
            Ok(request) if request.reply.is_some() && request.patience.left().is_zero() => continue,
            Ok(request) => request,
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                if trouble.get().is_some() {
                    trouble.record(tally.probe().err().as_ref());
                }
                continue;
            }
        };
        let outcome = match job {
            Job::Draw(count) => fetch(tally, &scope, count, &patience),
            Job::Refill if patience.left().is_zero() && trouble.get().is_some() => continue,
            Job::Refill => tally.refill(&scope, 1, &patience).map(|()| 0),
            Job::Raise(next) => tally.raise(&scope, next, &patience).map(|()| next),
        };
        let is_the_stores =
            |e: &&Error| matches!(e.kind(), ErrorKind::Store | ErrorKind::StoreDamaged);
        trouble.record(outcome.as_ref().err().filter(is_the_stores));

        let unheard = reply.and_then(|reply| reply.send(outcome.map_err(with_retry)).err());
        if let (Some(mpsc::SendError(Ok(first))), Job::Draw(count)) = (unheard, job) {
            tally.put_back(&scope, first..first + count);
        }
    }
    if let Err(error) = tally.give_back() {
        log::warn!("could not give back unused counts, so they will be a gap: {error}");
    }
}

/// Other callers may empty the pool between a refill and the draw.
fn fetch(tally: &Tally, scope: &Scope, count: u64, patience: &Patience) -> Result<u64> {
    loop {
        if let Some(first) = tally.draw(scope, count)? {
            return Ok(first);
        }
        tally.refill(scope, count, patience)?;
    }
}
