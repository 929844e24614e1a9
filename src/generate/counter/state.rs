//! One count as this process knows it: what is reserved, who is waiting, and what to write next.
//!
//! One write is in progress at a time, and the next one serves every caller that arrived meanwhile.
//! There are no threads or I/O here, and the simulation runs this same code.

use std::task::Waker;

use super::queue::{Queue, Refusal, Request, Ticket};
use super::ranges::Ranges;
use super::write::{Action, Outcome, Reservation, Write};
use crate::error::{Error, ErrorKind, Result};
use crate::namespace::Setting;
use crate::store::Increment;
use crate::token::AllowedCounts;

#[derive(Default)]
pub(crate) struct CountState {
    pub queue: Queue,
    allowed: AllowedCounts,
    block: u64,
    /// Reserved, and not yet drawn.
    spare: Ranges,
    /// No lower count may be issued, because of a raise or a failover.
    minimum: u64,
    /// The last count that this process reserved. If the store loses writes, it resumes from here.
    floor: u64,
    /// The write that reserved `floor`.
    last_write: Option<Increment>,
    /// The record's last count at the store's latest answer.
    last_seen: Option<u64>,
    /// How many counts to have ready for a caller that could not wait, and will ask again.
    prefetch: u64,
    /// The last write reserved a block, so the next block may be fetched before it is needed.
    may_fetch_ahead: bool,
    is_writing: bool,
    /// The setting that is being written. It is too late to call it off.
    being_set: Option<Ticket>,
}

impl CountState {
    pub fn new(allowed: AllowedCounts, block: u64) -> Self {
        Self { allowed, block, spare: Ranges::new(allowed), ..Self::default() }
    }

    /// A count, if one is spare and nobody is waiting. It allocates nothing.
    pub fn take_spare(&mut self) -> Option<u64> {
        if self.queue.is_empty() { Some(self.spare.pop_lowest(1)?.end - 1) } else { None }
    }

    pub fn submit(&mut self, request: Request, caller: Option<Waker>) -> Ticket {
        let ticket = self.queue.push(request, caller);
        self.serve();
        ticket
    }

    pub fn cancel(&mut self, ticket: Ticket) {
        match self.queue.cancel(ticket) {
            Some(Ok(counts)) => self.put_back(counts),
            _ => self.serve(),
        }
    }

    /// Makes counts that were drawn but not issued available again.
    pub fn put_back(&mut self, counts: Ranges) {
        self.spare.append(counts);
        self.spare.remove_below(self.minimum);
        self.serve();
    }

    /// Gives up every count that has been reserved, since others may now be given the same.
    pub fn forget_reserved(&mut self) {
        self.minimum = self.minimum.max(self.floor + 1);
        self.spare.remove_below(self.minimum);
        self.last_write = None;
    }

    /// Answers a caller whose time is up, unless it has an answer.
    pub fn time_out(&mut self, ticket: Ticket, request: Request) {
        if !self.queue.has_caller(ticket) {
            return;
        }
        let is_being_set = self.being_set == Some(ticket);
        let mut refusal = if is_being_set { Refusal::Unanswered } else { Refusal::TimedOut };
        if let Request::Draw(amount) = request {
            if !self.is_writing {
                // Otherwise a caller with a very short wait would never get a count.
                self.prefetch = self.prefetch.max(amount);
            }
            if self.counts_left().is_some_and(|left| left < amount) {
                refusal = Refusal::Full;
            }
        }
        self.queue.time_out(ticket, refusal);
        self.serve();
    }

    /// How many counts can still be drawn, as of the store's latest answer.
    pub fn counts_left(&self) -> Option<u64> {
        Some(self.spare.len() + self.allowed.left_after(self.last_seen?))
    }

    pub fn spare(&self) -> impl Iterator<Item = u64> {
        self.spare.iter()
    }

    pub fn has_spare(&self) -> bool {
        !self.spare.is_empty()
    }

    pub fn has_work(&self) -> bool {
        !self.queue.is_empty() || self.prefetch > self.spare.len() || self.is_running_low()
    }

    /// Whether to fetch the next block, so that no caller has to wait for it.
    fn is_running_low(&self) -> bool {
        self.may_fetch_ahead && self.spare.len() * 2 < self.block
    }

    /// The next write, whose result must go to [`finish`](Self::finish) before this is called again.
    pub fn next_write(&mut self) -> Option<Write> {
        let write = match self.queue.first() {
            Some((ticket, Request::Release)) => self.release(ticket),
            Some((ticket, Request::Set(setting))) => {
                let action = Action::Set { setting, reserved: self.floor };
                Some(Write { action, through: Some(ticket) })
            }
            Some((_, Request::Draw(_))) | None => {
                let wanted = self.draws().map(|(_, amount)| amount).fold(0, u64::saturating_add);
                self.reserve(wanted, self.draws().last().map(|(ticket, _)| ticket))
            }
        };
        self.is_writing = write.is_some();
        self.being_set =
            write.as_ref().filter(|write| write.sets_the_count()).and_then(|w| w.through);
        write
    }

    pub fn finish(&mut self, write: Write, result: Result<Outcome>) {
        (self.is_writing, self.being_set, self.may_fetch_ahead) = (false, None, false);
        let prefetch = std::mem::take(&mut self.prefetch);
        match result {
            Err(error) => self.fail(&write, &error),
            Ok(outcome) => {
                if let Action::Set {
                    setting: Setting::AtLeast(next) | Setting::Exactly(next),
                    ..
                } = write.action
                {
                    // Only of what is reserved already, since the raise may be taken back.
                    self.minimum = self.minimum.max(next.min(self.floor + 1));
                }
                self.record(outcome, prefetch);
                let is_reservation = matches!(write.action, Action::Reserve(_));
                if let Some(ticket) = write.through.filter(|_| !is_reservation) {
                    self.queue.answer(ticket, Ok(Ranges::default()));
                }
            }
        }
        self.spare.remove_below(self.minimum);
        self.serve();
    }

    /// The draws at the front of the queue, with their amounts.
    fn draws(&self) -> impl Iterator<Item = (Ticket, u64)> {
        self.queue.iter().map_while(|(ticket, request)| match request {
            Request::Draw(amount) => Some((ticket, amount)),
            Request::Set(_) | Request::Release => None,
        })
    }

    fn serve(&mut self) {
        while let Some((ticket, Request::Draw(amount))) = self.queue.first()
            && let Some(counts) = self.spare.take(amount)
        {
            self.queue.answer(ticket, Ok(counts));
            self.prefetch = 0;
        }
    }

    fn reserve(&self, wanted: u64, through: Option<Ticket>) -> Option<Write> {
        // A prefetch is not added: its caller may be one of those now waiting.
        let lacking = wanted.max(self.prefetch).saturating_sub(self.spare.len());
        if lacking == 0 && !self.is_running_low() {
            return None;
        }
        let Self { allowed, floor: reserved, last_seen, .. } = *self;
        let amount = lacking.max(self.block.min(allowed.left_after(last_seen.unwrap_or(0))));
        let action = Action::Reserve(Reservation { allowed, amount, reserved, last_seen });
        Some(Write { action, through })
    }

    fn release(&mut self, ticket: Ticket) -> Option<Write> {
        (self.prefetch, self.may_fetch_ahead) = (0, false);
        if let Some(after) = self.last_write.take()
            && let Some(counts) = self.spare.pop_ending_with(self.floor)
        {
            self.floor = counts.start - 1;
            self.last_seen = Some(self.floor);
            return Some(Write {
                action: Action::GiveBack { counts, after },
                through: Some(ticket),
            });
        }
        self.queue.answer(ticket, Ok(Ranges::default()));
        self.serve();
        None
    }

    fn record(&mut self, outcome: Outcome, prefetch: u64) {
        match outcome {
            Outcome::GivenBack => {}
            Outcome::Set(last) => self.last_seen = Some(last),
            Outcome::Kept(counts) => {
                self.floor = counts.end - 1;
                self.last_seen = Some(self.floor);
                self.spare.insert(counts);
            }
            Outcome::Added(increment, last) => match increment.end(last) {
                Some(end) => {
                    (self.floor, self.last_seen, self.last_write) =
                        (end, Some(end), Some(increment));
                    self.spare.insert(last + 1..end + 1);
                    self.may_fetch_ahead = self.block > 1 && self.allowed.left_after(end) > 0;
                }
                None => {
                    self.last_seen = Some(last);
                    self.refuse_excess(prefetch);
                }
            },
        }
    }

    /// After an increment that did not fit, leaves only the draws that do for the next one.
    fn refuse_excess(&mut self, prefetch: u64) {
        let mut left = self.counts_left().unwrap_or(0);
        self.prefetch = if prefetch <= left { prefetch } else { 0 };
        for (ticket, amount) in self.draws().collect::<Vec<_>>() {
            match left.checked_sub(amount) {
                Some(rest) => left = rest,
                None => self.queue.answer(ticket, Err(Refusal::Full)),
            }
        }
    }

    fn fail(&mut self, write: &Write, error: &Error) {
        // After a lost race, callers stay in the queue until their deadlines.
        let will_retry = error.kind() == ErrorKind::Busy
            && !error.is_outcome_unknown()
            && !matches!(write.action, Action::GiveBack { .. });
        let covered = self.queue.iter().take_while(|&(ticket, _)| Some(ticket) <= write.through);
        for (ticket, _) in covered.collect::<Vec<_>>() {
            if !(will_retry && self.queue.has_caller(ticket)) {
                self.queue.answer(ticket, Err(Refusal::Failed(error.clone())));
            }
        }
    }
}
