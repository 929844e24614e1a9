//! A store's connections: opened only when all the others are busy, and reopened with back-off.

use std::collections::VecDeque;
use std::process;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::session::{Deadline, Session};
use crate::error::{Error, Result};
use crate::store::contract::Key;
use crate::threads::{lock, off_thread};

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3);

const SHORTEST_BACKOFF: Duration = Duration::from_millis(25);
const LONGEST_BACKOFF: Duration = Duration::from_millis(500);

/// A connection idle for this long is tested before a request that cannot be sent again.
const PING_AFTER: Duration = Duration::from_millis(10);

/// A spare connection idle for this long is closed by the next call.
const CLOSE_AFTER: Duration = Duration::from_secs(30);

const CLEAN_UP_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) trait Server: Send + Sync + 'static {
    const NAME: &str;

    type Connection: Send;

    async fn connect(&self, timeout: Duration) -> Result<Self::Connection>;

    /// A round trip to the server that holds `key`.
    async fn ping(&self, connection: &mut Self::Connection, key: &Key) -> Result<()>;

    /// Whether the last request was answered, even with an error, by a server that can serve more.
    fn is_reusable(connection: &Self::Connection) -> bool;

    /// After a call has run out of `timeout`, stops what closing its connection does not.
    async fn clean_up(&self, _timeout: Duration) -> Result<()> {
        Ok(())
    }
}

/// Whether a request may be sent again after its connection fails.
#[derive(Clone, Copy)]
pub(super) enum Resend<'a> {
    /// A read or a compare-and-swap.
    Allowed,
    /// An add to this key. If another write came between the two, its version would recur, and a
    /// stale compare-and-swap could then win.
    Never(&'a Key),
}

pub(super) struct Pool<S: Server> {
    pub server: S,
    limit: usize,
    state: Mutex<State<S::Connection>>,
    slot_freed: Condvar,
}

struct State<C> {
    /// The most recently used is last.
    idle: VecDeque<Session<C>>,
    /// Connections that are in use or being opened.
    busy: usize,
    waiting: usize,
    last_failure: Option<ConnectFailure>,
    pid: u32,
}

impl<C> State<C> {
    fn new() -> Self {
        Self { idle: VecDeque::new(), busy: 0, waiting: 0, last_failure: None, pid: process::id() }
    }
}

struct ConnectFailure {
    error: Error,
    at: Instant,
    backoff: Duration,
}

/// The right to use one connection. Dropping it returns `session`, if set, to the pool.
struct Slot<S: Server> {
    pool: Arc<Pool<S>>,
    session: Option<Session<S::Connection>>,
}

impl<S: Server> Pool<S> {
    pub fn new(server: S, limit: usize) -> Self {
        Self { server, limit, state: Mutex::new(State::new()), slot_freed: Condvar::new() }
    }

    pub fn call<T: Send>(
        self: &Arc<Self>,
        timeout: Duration,
        resend: Resend<'_>,
        request: impl AsyncFn(&mut S::Connection) -> Result<T> + Sync,
    ) -> Result<T> {
        let call = || self.call_here(timeout, resend, &request);
        let answer = if Handle::try_current().is_ok() { off_thread(call) } else { call() };
        answer.map_err(Self::explain)
    }

    fn explain(error: Error) -> Error {
        let wait = error.retry_after().unwrap_or(SHORTEST_BACKOFF);
        error.context(S::NAME).retry_in(wait)
    }

    fn clean_up(&self, timeout: Duration) {
        let _ = Session::open(Deadline::after(CLEAN_UP_TIMEOUT), self.server.clean_up(timeout));
    }

    fn call_here<T>(
        self: &Arc<Self>,
        timeout: Duration,
        resend: Resend<'_>,
        request: &impl AsyncFn(&mut S::Connection) -> Result<T>,
    ) -> Result<T> {
        let deadline = Deadline::after(timeout);
        let mut is_first_try = true;
        loop {
            let mut slot = self.acquire(deadline)?;
            let was_connected = slot.session.is_some();
            let session = slot.session.take().map_or_else(|| self.connect(deadline, timeout), Ok);
            let mut session = match session {
                Ok(session) => session,
                Err(error) if deadline.left().is_zero() => return Err(error),
                // The server may be full, so `acquire` waits for a busy connection if there is one.
                Err(_) => continue,
            };

            let idle_time = session.idle_time();
            let mut may_resend = true;
            let answer = session.run(deadline, async |connection| {
                if let Resend::Never(key) = resend {
                    if idle_time > PING_AFTER {
                        self.server.ping(connection, key).await?;
                    }
                    may_resend = false;
                }
                request(connection).await
            });
            if slot.keep_if_reusable(session) {
                return answer;
            }
            if deadline.left().is_zero() {
                self.clean_up(timeout);
                return answer;
            }

            // The server may have closed this connection, and the other idle ones, long ago.
            let may_be_stale = was_connected && is_first_try && !deadline.is_half_spent();
            if may_be_stale {
                lock(&self.state).idle.clear();
            }
            if answer.is_ok() || !may_be_stale || !may_resend {
                return answer;
            }
            is_first_try = false;
        }
    }

    /// A slot with an idle connection, or an empty one if another may be opened.
    fn acquire(self: &Arc<Self>, deadline: Deadline) -> Result<Slot<S>> {
        let mut state = lock(&self.state);
        if state.pid != process::id() {
            *state = State::new();
        }
        loop {
            let session = state.idle.pop_back();
            let failure = state.last_failure.as_ref().filter(|f| f.at.elapsed() < f.backoff);
            if session.is_some() || (failure.is_none() && state.busy < self.limit) {
                state.busy += 1;
                return Ok(Slot { pool: self.clone(), session });
            }
            let wait = match failure {
                Some(failure) if state.busy == 0 || deadline.left().is_zero() => {
                    return Err(failure.error.clone());
                }
                Some(failure) => deadline.left().min(failure.backoff),
                None if deadline.left().is_zero() => return Err(deadline.error()),
                None => deadline.left(),
            };
            state.waiting += 1;
            (state, _) =
                self.slot_freed.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
    }

    fn connect(&self, deadline: Deadline, timeout: Duration) -> Result<Session<S::Connection>> {
        let session = Session::open(deadline, self.server.connect(timeout));
        let mut state = lock(&self.state);
        let previous = state.last_failure.take();
        session.map_err(|error| {
            let backoff = previous.map_or(SHORTEST_BACKOFF, |f| LONGEST_BACKOFF.min(f.backoff * 2));
            let (error, at) = (error.retry_in(backoff), Instant::now());
            state.last_failure = Some(ConnectFailure { error: error.clone(), at, backoff });
            error
        })
    }
}

impl<S: Server> Slot<S> {
    /// Returns whether it kept the session. If not, the connection is closed.
    fn keep_if_reusable(&mut self, session: Session<S::Connection>) -> bool {
        self.session = session.connection().is_some_and(S::is_reusable).then_some(session);
        self.session.is_some()
    }
}

impl<S: Server> Drop for Slot<S> {
    fn drop(&mut self) {
        let mut state = lock(&self.pool.state);
        state.busy -= 1;
        while state.idle.front().is_some_and(|oldest| oldest.idle_time() > CLOSE_AFTER) {
            state.idle.pop_front();
        }
        state.idle.extend(self.session.take());
        // Notifying is a system call even with nobody waiting.
        if state.waiting > 0 {
            self.pool.slot_freed.notify_one();
        }
    }
}
