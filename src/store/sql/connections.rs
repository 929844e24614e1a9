//! The store's own connections, and blocking calls on them.
//!
//! The application's connections cannot be borrowed. Their sockets wake only while its runtime is
//! free, which it is not during `build`, `generate` or a drop. And a task that holds the pool's
//! last connection would wait for itself.

use std::time::Duration;
use std::{process, thread};

use sqlx::pool::PoolOptions;
use sqlx::{Connection, Pool};
use tokio::runtime::{self, Handle};
use tokio::time::timeout;

use super::dialect::SqlDatabase;
use crate::error::{Error, ErrorKind, Result};
use crate::threads::{cannot_spawn, off_thread};

/// The limit for getting a connection, and again for a transaction on it.
pub(super) const TIMEOUT: Duration = Duration::from_secs(3);

const MAX_CONNECTIONS: u32 = 8;

type ConnectOptions<DB> = <<DB as sqlx::Database>::Connection as Connection>::Options;

pub(super) struct Connections<DB: SqlDatabase> {
    pool: Pool<DB>,
    /// The application's pool, whose credentials may be rotated.
    original: Option<Pool<DB>>,
    pub runtime: Handle,
    pid: u32,
}

impl<DB: SqlDatabase> Connections<DB> {
    pub fn like(original: &Pool<DB>) -> Result<Self> {
        let target = (*original.connect_options()).clone();
        let mut connections = Self::new(original.options().clone(), target)?;
        connections.original = Some(original.clone());
        Ok(connections)
    }

    pub fn new(options: PoolOptions<DB>, target: ConnectOptions<DB>) -> Result<Self> {
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().map_err(Error::store)?;
        let handle = runtime.handle().clone();
        let pool = {
            let _context = handle.enter();
            (options.min_connections(0).max_connections(MAX_CONNECTIONS))
                .acquire_timeout(TIMEOUT)
                .test_before_acquire(true)
                .connect_lazy_with(target)
        };
        let served = pool.clone();
        let serve = async move {
            served.close_event().await;
            let _ = timeout(TIMEOUT, served.close()).await;
        };
        (thread::Builder::new().name("orderflake-sql".into()))
            .spawn(move || runtime.block_on(serve))
            .map_err(cannot_spawn)?;
        Ok(Self { pool, original: None, runtime: handle, pid: process::id() })
    }

    /// Runs `work` in a transaction, and commits it if `work` succeeds.
    pub fn transaction<T: Send>(
        &self,
        work: impl AsyncFnOnce(&mut DB::Connection) -> Result<T> + Send,
    ) -> Result<T> {
        self.call(async |connection| committed::<DB, T>(connection, work).await)
    }

    /// Runs `work` on a connection. If it fails, any transaction that it began is rolled back.
    pub fn call<T: Send>(
        &self,
        work: impl AsyncFnOnce(&mut DB::Connection) -> Result<T> + Send,
    ) -> Result<T> {
        if self.pid != process::id() {
            return Err(ErrorKind::Forked
                .error("the SQL store was made before this process forked; make it afterwards"));
        }
        if let Some(original) = &self.original {
            self.pool.set_connect_options((*original.connect_options()).clone());
        }
        let call = || self.runtime.block_on(self.run(work));
        if Handle::try_current().is_ok() { off_thread(call) } else { call() }
    }

    async fn run<T>(&self, work: impl AsyncFnOnce(&mut DB::Connection) -> Result<T>) -> Result<T> {
        let mut connection = self.pool.acquire().await.map_err(|cause| match cause {
            sqlx::Error::PoolTimedOut => no_answer::<DB>(),
            cause => DB::error(cause),
        })?;
        let mut is_reusable = true;
        let call = async {
            let outcome = work(&mut connection).await;
            if outcome.is_err() {
                is_reusable = DB::script(&mut connection, DB::ROLLBACK).await.is_ok();
            }
            outcome
        };
        let outcome = timeout(TIMEOUT, call).await;
        if outcome.is_err() || !is_reusable {
            // Closing the connection ends its transaction, and frees its place in the pool.
            drop(connection.detach());
        }
        outcome.unwrap_or_else(|_| Err(no_answer::<DB>()))
    }
}

pub(super) async fn committed<DB: SqlDatabase, T>(
    connection: &mut DB::Connection,
    work: impl AsyncFnOnce(&mut DB::Connection) -> Result<T>,
) -> Result<T> {
    DB::script(connection, DB::BEGIN).await.map_err(DB::error)?;
    let answer = work(connection).await?;
    DB::script(connection, DB::COMMIT).await.map_err(DB::error)?;
    Ok(answer)
}

fn no_answer<DB: SqlDatabase>() -> Error {
    let message = format!("no answer within {TIMEOUT:?}; check the server and network");
    ErrorKind::Store.error(message).context(DB::NAME)
}

impl<DB: SqlDatabase> Drop for Connections<DB> {
    fn drop(&mut self) {
        // After a fork, the sockets still serve the parent.
        if self.pid == process::id() {
            // The call marks the pool closed. The thread then closes the connections, and ends.
            drop(self.pool.close());
        }
    }
}
