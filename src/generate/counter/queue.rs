//! The requests that wait on one count, and their answers.

use std::collections::BTreeMap;
use std::mem;
use std::task::Waker;

use super::ranges::Ranges;
use crate::error::Error;
use crate::namespace::Setting;

/// Identifies a request. Later requests have greater tickets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    /// Takes this many counts.
    Draw(u64),
    Set(Setting),
    /// Gives spare counts back to the store, unless another process has written since.
    Release,
}

#[derive(Clone, Debug)]
pub(crate) enum Refusal {
    /// The request would pass the largest count.
    Full,
    TimedOut,
    /// The time ran out while a setting was on its way to the store.
    Unanswered,
    Failed(Error),
}

/// The counts drawn, which are none for other requests.
pub(crate) type Answer = Result<Ranges, Refusal>;

/// First come, first served. It needs no limit, since each draw in it is a call in progress.
#[derive(Default)]
pub(crate) struct Queue {
    /// A request with no caller to wake runs in the background, and its answer is dropped.
    waiting: BTreeMap<Ticket, (Request, Option<Waker>)>,
    answers: BTreeMap<Ticket, Answer>,
    last_ticket: Ticket,
    to_wake: Vec<Waker>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Ticket, Request)> {
        self.waiting.iter().map(|(&ticket, &(request, _))| (ticket, request))
    }

    pub fn first(&self) -> Option<(Ticket, Request)> {
        self.iter().next()
    }

    pub fn push(&mut self, request: Request, caller: Option<Waker>) -> Ticket {
        self.last_ticket.0 += 1;
        self.waiting.insert(self.last_ticket, (request, caller));
        self.last_ticket
    }

    pub fn has_caller(&self, ticket: Ticket) -> bool {
        matches!(self.waiting.get(&ticket), Some((_, Some(_))))
    }

    pub fn answer(&mut self, ticket: Ticket, answer: Answer) {
        if let Some((_, Some(caller))) = remove(&mut self.waiting, ticket) {
            self.answers.insert(ticket, answer);
            self.to_wake.push(caller);
        }
    }

    /// The answer, if there is one. Otherwise `waker` is woken when there is.
    pub fn poll(&mut self, ticket: Ticket, waker: &Waker) -> Option<Answer> {
        if let Some((_, Some(caller))) = self.waiting.get_mut(&ticket) {
            caller.clone_from(waker);
        }
        remove(&mut self.answers, ticket)
    }

    /// Forgets a caller, and returns the answer that it did not collect. A release still runs.
    pub fn cancel(&mut self, ticket: Ticket) -> Option<Answer> {
        if let Some((Request::Release, _)) = remove(&mut self.waiting, ticket) {
            self.waiting.insert(ticket, (Request::Release, None));
        }
        remove(&mut self.answers, ticket)
    }

    /// Like `answer`, except that a release still runs.
    pub fn time_out(&mut self, ticket: Ticket, refusal: Refusal) {
        let request = self.waiting.get(&ticket).map(|&(request, _)| request);
        self.answer(ticket, Err(refusal));
        if request == Some(Request::Release) {
            self.waiting.insert(ticket, (Request::Release, None));
        }
    }

    /// The callers that have been answered, to be woken once no lock is held.
    pub fn take_wakers(&mut self) -> Vec<Waker> {
        mem::take(&mut self.to_wake)
    }
}

/// An emptied map keeps a node, which would be most of an idle count's memory.
fn remove<T>(map: &mut BTreeMap<Ticket, T>, ticket: Ticket) -> Option<T> {
    let removed = map.remove(&ticket);
    if map.is_empty() {
        map.clear();
    }
    removed
}
