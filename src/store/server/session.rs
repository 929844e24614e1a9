//! One connection of an async client, driven by whichever thread calls it.
//!
//! The blocking clients cannot bound a name look-up or a stalled handshake. A deadline around an
//! async client bounds everything.

use std::time::{Duration, Instant};
use std::{mem, process};

use tokio::runtime::{self, Runtime};

use crate::error::{Error, ErrorKind, Result};

/// The time limit of one call to a store.
#[derive(Clone, Copy)]
pub(super) struct Deadline {
    started: Instant,
    timeout: Duration,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        Self { started: Instant::now(), timeout }
    }

    pub fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.started.elapsed())
    }

    pub fn is_half_spent(&self) -> bool {
        self.left() <= self.timeout / 2
    }

    pub fn error(&self) -> Error {
        ErrorKind::Store
            .error(format!("no answer within {:?}; check the server and network", self.timeout))
    }

    pub async fn limit<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::time::timeout(self.left(), work).await.unwrap_or_else(|_| Err(self.error()))
    }
}

/// A connection with a runtime of its own, so that dropping it closes even a hung socket.
pub(super) struct Session<C> {
    // Both are `None` only while connecting or dropping.
    runtime: Option<Runtime>,
    connection: Option<C>,
    pid: u32,
    last_used: Instant,
}

impl<C> Session<C> {
    pub fn open(deadline: Deadline, connect: impl Future<Output = Result<C>>) -> Result<Self> {
        // The only thread that a runtime starts is for a name look-up, and it need not stay.
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .thread_keep_alive(Duration::ZERO)
            .build()
            .map_err(Error::store)?;
        let connection = runtime.block_on(deadline.limit(connect));
        let (pid, last_used) = (process::id(), Instant::now());
        let mut session = Self { runtime: Some(runtime), connection: None, pid, last_used };
        session.connection = Some(connection?);
        Ok(session)
    }

    pub fn run<T>(
        &mut self,
        deadline: Deadline,
        request: impl AsyncFnOnce(&mut C) -> Result<T>,
    ) -> Result<T> {
        let (Some(runtime), Some(connection)) = (&self.runtime, &mut self.connection) else {
            return Err(ErrorKind::Store.error("the connection is closed"));
        };
        let answer = runtime.block_on(deadline.limit(request(connection)));
        self.last_used = Instant::now();
        answer
    }

    pub fn connection(&self) -> Option<&C> {
        self.connection.as_ref()
    }

    pub fn idle_time(&self) -> Duration {
        self.last_used.elapsed()
    }
}

impl<C> Drop for Session<C> {
    fn drop(&mut self) {
        let (connection, runtime) = (self.connection.take(), self.runtime.take());
        if self.pid != process::id() {
            // After a fork, the socket and the poller still serve the parent.
            mem::forget((connection, runtime));
        } else if let Some(runtime) = runtime {
            drop(connection);
            // A plain drop would panic inside the caller's runtime.
            runtime.shutdown_background();
        }
    }
}
