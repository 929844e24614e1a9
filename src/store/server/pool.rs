//! A store's connections: opened only when all the others are busy, and reopened with back-off.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use deadpool::managed::{self, Metrics, Object, PoolError, QueueMode, RecycleError, RecycleResult};

use crate::error::{Error, Result};
use crate::store::network::{self, DEFAULT_TIMEOUT};
use crate::store::record::Key;
use crate::threads::{Deadline, PerProcess, lock};

const SHORTEST_BACKOFF: Duration = Duration::from_millis(25);
const LONGEST_BACKOFF: Duration = Duration::from_millis(500);

/// How often a call looks for a free connection while no new one can be opened.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A connection idle for this long is tested before a request that cannot be sent again.
const PING_AFTER: Duration = Duration::from_millis(10);

/// A spare connection idle for this long is closed by the next call.
const CLOSE_AFTER: Duration = Duration::from_secs(30);

const CLEAN_UP_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) trait Server: Send + Sync + 'static {
    const NAME: &str;

    /// Dropping one closes its socket, even if that hangs.
    type Connection: Send;

    fn connect(&self, timeout: Duration) -> impl Future<Output = Result<Self::Connection>> + Send;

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
    pub server: Arc<S>,
    pub timeout: Duration,
    limit: usize,
    connections: PerProcess<managed::Pool<Connector<S>>>,
}

// A panic only ever drops a connection.
impl<S: Server> UnwindSafe for Pool<S> {}

impl<S: Server> RefUnwindSafe for Pool<S> {}

impl<S: Server> Pool<S> {
    pub fn new(server: S, limit: usize) -> Self {
        let server = Arc::new(server);
        Self { server, timeout: DEFAULT_TIMEOUT, limit, connections: PerProcess::new() }
    }

    /// Another pool for the same server.
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        let (server, limit) = (self.server.clone(), self.limit);
        Self { server, timeout, limit, connections: PerProcess::new() }
    }

    pub fn call<T>(
        &self,
        resend: Resend<'_>,
        request: impl AsyncFn(&mut S::Connection) -> Result<T>,
    ) -> Result<T> {
        self.send(resend, &request).map_err(|error| {
            let wait = error.retry_after().unwrap_or(SHORTEST_BACKOFF);
            error.context(S::NAME).retry_in(wait)
        })
    }

    fn send<T>(
        &self,
        resend: Resend<'_>,
        request: &impl AsyncFn(&mut S::Connection) -> Result<T>,
    ) -> Result<T> {
        let (deadline, connections) = (Deadline::after(self.timeout), self.connections()?);
        let mut is_first_try = true;
        loop {
            let mut open = Self::check_out(connections, deadline)?;
            let mut may_resend = true;
            let answer = network::request(deadline, async {
                if let Resend::Never(key) = resend {
                    if open.last_used.elapsed() > PING_AFTER {
                        self.server.ping(&mut open.connection, key).await?;
                    }
                    may_resend = false;
                }
                request(&mut open.connection).await
            });
            if S::is_reusable(&open.connection) {
                open.last_used = Instant::now();
                return answer;
            }

            let was_kept = Object::metrics(&open).recycle_count > 0;
            drop(Object::take(open));
            if deadline.has_passed() {
                let clean_up = self.server.clean_up(self.timeout);
                let _ = network::request(Deadline::after(CLEAN_UP_TIMEOUT), clean_up);
                return answer;
            }
            // The server may have closed this connection, and the other idle ones, long ago.
            let may_be_stale = was_kept && is_first_try && deadline.remaining() > self.timeout / 2;
            if may_be_stale {
                connections.retain(|_, _| false);
            }
            if answer.is_ok() || !may_be_stale || !may_resend {
                return answer;
            }
            is_first_try = false;
        }
    }

    fn connections(&self) -> Result<&managed::Pool<Connector<S>>> {
        self.connections.get(|| {
            let (server, timeout) = (self.server.clone(), self.timeout);
            let connector = Connector { server, timeout, last_failure: Mutex::new(None) };
            // The most recently used comes first, so that the spare ones grow old.
            let builder = managed::Pool::builder(connector).queue_mode(QueueMode::Lifo);
            builder.max_size(self.limit).build().map_err(Error::store)
        })
    }

    fn check_out(
        connections: &managed::Pool<Connector<S>>,
        deadline: Deadline,
    ) -> Result<Object<Connector<S>>> {
        loop {
            let error = match network::request(deadline, async { Ok(connections.get().await) }) {
                Ok(Ok(open)) => {
                    connections.retain(|spare, _| spare.last_used.elapsed() < CLOSE_AFTER);
                    return Ok(open);
                }
                Ok(Err(PoolError::Backend(error))) => error,
                Ok(Err(other)) => return Err(Error::store(other.to_string())),
                Err(timed_out) => return Err(connections.manager().back_off(timed_out)),
            };
            // The server may be full, so wait for a busy connection if there is one.
            if connections.status().size == 0 || deadline.remaining() <= POLL_INTERVAL {
                return Err(error);
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
}

struct Open<C> {
    connection: C,
    last_used: Instant,
}

struct Connector<S> {
    server: Arc<S>,
    timeout: Duration,
    last_failure: Mutex<Option<Failure>>,
}

struct Failure {
    error: Error,
    backoff: Deadline,
}

impl<S> Connector<S> {
    /// Gives this error to every attempt to connect for a while, and for longer each time.
    fn back_off(&self, error: Error) -> Error {
        let mut last_failure = lock(&self.last_failure);
        let pause = match &*last_failure {
            Some(earlier) => LONGEST_BACKOFF.min(earlier.backoff.limit * 2),
            None => SHORTEST_BACKOFF,
        };
        let error = error.retry_in(pause);
        *last_failure = Some(Failure { error: error.clone(), backoff: Deadline::after(pause) });
        error
    }
}

impl<S: Server> managed::Manager for Connector<S> {
    type Type = Open<S::Connection>;
    type Error = Error;

    async fn create(&self) -> Result<Self::Type> {
        if let Some(failure) = &*lock(&self.last_failure)
            && !failure.backoff.has_passed()
        {
            return Err(failure.error.clone());
        }
        let connected = self.server.connect(self.timeout).await;
        let connection = connected.map_err(|error| self.back_off(error))?;
        *lock(&self.last_failure) = None;
        Ok(Open { connection, last_used: Instant::now() })
    }

    /// One whose request panicked is put back as it is.
    async fn recycle(&self, open: &mut Self::Type, _: &Metrics) -> RecycleResult<Error> {
        if S::is_reusable(&open.connection) {
            return Ok(());
        }
        Err(RecycleError::message("the connection has an unanswered request"))
    }
}
