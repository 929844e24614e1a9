//! A caller's side of a request. Whatever the caller drops goes back to the count.

use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::queue::{Caller, Refusal, Request, Ticket};
use super::ranges::Ranges;
use super::scheduler::{Count, Scheduler};
use crate::generate::deadline::Deadline;

/// A request in a count's queue. It needs no runtime, and dropping it cancels the request.
pub(super) struct Pending<'a> {
    scheduler: &'a Arc<Scheduler>,
    count: Arc<Count>,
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
        let caller = Caller { waker: Waker::noop().clone(), deadline };
        let ticket = scheduler.update(&count, |state| {
            let ticket = state.submit(request, Some(caller));
            if deadline.remaining().is_zero() && state.queue.has_caller(ticket) {
                state.time_out(ticket, request);
            }
            ticket
        });
        Self { scheduler, count, ticket: Some(ticket) }
    }
}

impl<'a> Future for Pending<'a> {
    type Output = Result<Drawn<'a>, Refusal>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if let Err(forked) = self.scheduler.fork.check() {
            return Poll::Ready(Err(Refusal::Failed(forked)));
        }
        let poll = |ticket| self.count.lock().state.queue.poll(ticket, context.waker());
        let Some(answer) = self.ticket.and_then(poll) else { return Poll::Pending };
        self.ticket = None;
        let (scheduler, count) = (self.scheduler, self.count.clone());
        Poll::Ready(answer.map(|counts| Drawn { scheduler, count, counts }))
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

    pub fn spend(mut self) {
        self.counts = Ranges::default();
    }

    /// Puts the counts back, and asks the store to take them back too.
    pub(super) fn release(self, max_wait: Duration) -> Pending<'a> {
        let (scheduler, count) = (self.scheduler, self.count.clone());
        drop(self);
        Pending::submit(scheduler, count, Request::Release, Deadline::new(max_wait))
    }
}

impl Drop for Drawn<'_> {
    fn drop(&mut self) {
        if !self.counts.is_empty() && !self.scheduler.fork.has_forked() {
            self.scheduler.update(&self.count, |state| state.put_back(mem::take(&mut self.counts)));
        }
    }
}
