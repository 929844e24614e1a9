//! A caller's side of a request. Whatever the caller drops goes back to the count.

use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::{future, mem};

use super::queue::{Answer, Refusal, Request, Ticket};
use super::ranges::Ranges;
use super::scheduler::{Count, Scheduler};
use crate::threads::{Deadline, Waiter};

/// A request in a count's queue. Dropping it cancels the request.
pub(super) struct Pending<'a> {
    scheduler: &'a Arc<Scheduler>,
    count: Arc<Count>,
    request: Request,
    deadline: Deadline,
    /// `None` once answered.
    ticket: Option<Ticket>,
}

impl<'a> Pending<'a> {
    pub fn submit(
        scheduler: &'a Arc<Scheduler>,
        count: Arc<Count>,
        request: Request,
        deadline: Deadline,
    ) -> Self {
        let ticket = scheduler.update(&count, |state| {
            let ticket = state.submit(request, Some(Waker::noop().clone()));
            // Under the same lock, so that a call with no wait never depends on a race.
            if deadline.has_passed() {
                state.time_out(ticket, request);
            }
            ticket
        });
        Self { scheduler, count, request, deadline, ticket: Some(ticket) }
    }

    pub async fn answer(mut self, waiter: Waiter) -> Result<Drawn<'a>, Refusal> {
        let deadline = self.deadline;
        let answered = waiter.wait_for(future::poll_fn(|context| self.poll(context)), deadline);
        let counts = match answered.await.map_err(Refusal::Failed)? {
            Some(answer) => answer?,
            None => self.time_out()?,
        };
        Ok(Drawn { scheduler: self.scheduler, count: self.count.clone(), counts })
    }

    fn poll(&mut self, context: &Context<'_>) -> Poll<Answer> {
        self.scheduler.fork.check().map_err(Refusal::Failed)?;
        let poll = |ticket| self.count.lock().state.queue.poll(ticket, context.waker());
        let Some(answer) = self.ticket.and_then(poll) else { return Poll::Pending };
        self.ticket = None;
        Poll::Ready(answer)
    }

    /// The answer may have come just in time.
    fn time_out(&mut self) -> Answer {
        let answer = self.ticket.take().and_then(|ticket| {
            self.scheduler.update(&self.count, |state| {
                state.time_out(ticket, self.request);
                state.queue.poll(ticket, Waker::noop())
            })
        });
        answer.unwrap_or(Err(Refusal::TimedOut))
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket.filter(|_| !self.scheduler.fork.has_forked()) {
            self.scheduler.update(&self.count, |state| state.cancel(ticket));
        }
    }
}

/// Counts that are put back when this is dropped, unless they have been [spent](Self::spend).
pub(crate) struct Drawn<'a> {
    scheduler: &'a Arc<Scheduler>,
    count: Arc<Count>,
    counts: Ranges,
}

impl<'a> Drawn<'a> {
    /// The counts, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.counts.iter()
    }

    /// Returns the first of the counts.
    pub fn spend(mut self) -> Option<u64> {
        mem::take(&mut self.counts).iter().next()
    }

    /// Puts the counts back, and asks the store to take them back too.
    pub(super) fn release(self, deadline: Deadline) -> Pending<'a> {
        let (scheduler, count) = (self.scheduler, self.count.clone());
        drop(self);
        Pending::submit(scheduler, count, Request::Release, deadline)
    }
}

impl Drop for Drawn<'_> {
    fn drop(&mut self) {
        if !self.counts.is_empty() && !self.scheduler.fork.has_forked() {
            self.scheduler.update(&self.count, |state| state.put_back(mem::take(&mut self.counts)));
        }
    }
}
