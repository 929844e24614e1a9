//! The store's own connections, and blocking calls on them.
//!
//! The application's connections cannot be borrowed. Their sockets wake only while its runtime is
//! free, which it is not during `build`, `generate` or a drop. And a task that holds the pool's
//! last connection would wait for itself.

use sqlx::pool::PoolOptions;
use sqlx::{Connection, Pool};

use super::dialect::SqlDatabase;
use crate::error::{ErrorKind, Result};
use crate::store::network::{self, DEFAULT_TIMEOUT, no_answer};
use crate::threads::{Deadline, ForkGuard, io};

const MAX_CONNECTIONS: u32 = 8;

type ConnectOptions<DB> = <<DB as sqlx::Database>::Connection as Connection>::Options;

pub(super) struct Connections<DB: SqlDatabase> {
    pool: Pool<DB>,
    /// The application's pool, whose credentials may be rotated.
    original: Option<Pool<DB>>,
    fork: ForkGuard,
}

impl<DB: SqlDatabase> Connections<DB> {
    pub fn like(original: &Pool<DB>) -> Result<Self> {
        let target = (*original.connect_options()).clone();
        let mut connections = Self::new(original.options().clone(), target)?;
        connections.original = Some(original.clone());
        Ok(connections)
    }

    pub fn new(options: PoolOptions<DB>, target: ConnectOptions<DB>) -> Result<Self> {
        let _context = io::enter()?;
        let pool = (options.min_connections(0).max_connections(MAX_CONNECTIONS))
            .acquire_timeout(DEFAULT_TIMEOUT)
            .test_before_acquire(true)
            .connect_lazy_with(target);
        Ok(Self { pool, original: None, fork: ForkGuard::new()? })
    }

    /// Runs `task` on the I/O thread until these connections are dropped.
    #[cfg(feature = "sqlx-mysql")]
    pub fn keep_running(&self, task: impl Future<Output: Send> + Send + 'static) -> Result<()> {
        let (_context, mut closed) = (io::enter()?, self.pool.close_event());
        tokio::spawn(async move { drop(closed.do_until(task).await) });
        Ok(())
    }

    pub fn make_original_durable(&self) -> Result<()> {
        let Some(original) = &self.original else { return Ok(()) };
        let _context = io::enter()?;
        Self::request(Deadline::after(DEFAULT_TIMEOUT), DB::make_durable(original))?
            .map_err(DB::error)
    }

    /// Runs `work` in a transaction, and commits it if `work` succeeds.
    pub fn transaction<T>(
        &self,
        work: impl AsyncFnOnce(&mut DB::Connection) -> Result<T>,
    ) -> Result<T> {
        self.call(async |connection| committed::<DB, T>(connection, work).await)
    }

    /// Runs `work` on a connection. If it fails, any transaction that it began is rolled back.
    /// Getting the connection has a time limit, and `work` has another.
    pub fn call<T>(&self, work: impl AsyncFnOnce(&mut DB::Connection) -> Result<T>) -> Result<T> {
        if self.fork.has_forked() {
            return Err(ErrorKind::Forked
                .error("the SQL store was made before this process forked; make it afterwards"));
        }
        if let Some(original) = &self.original {
            self.pool.set_connect_options((*original.connect_options()).clone());
        }
        // A connection goes back to the pool in a task.
        let _context = io::enter()?;
        let deadline = Deadline::after(DEFAULT_TIMEOUT);
        let acquired = Self::request(deadline, self.pool.acquire())?;
        let mut connection = acquired.map_err(|cause| match cause {
            sqlx::Error::PoolTimedOut => no_answer(deadline).context(DB::NAME),
            cause => DB::error(cause),
        })?;

        let deadline = Deadline::after(DEFAULT_TIMEOUT);
        let outcome = Self::request(deadline, work(&mut connection));
        let is_reusable = match &outcome {
            Ok(Ok(_)) => true,
            Ok(Err(_)) => {
                let rollback = Self::request(deadline, DB::script(&mut connection, DB::ROLLBACK));
                matches!(rollback, Ok(Ok(())))
            }
            Err(_timed_out) => false,
        };
        if !is_reusable {
            // Closing the connection ends its transaction, and frees its place in the pool.
            drop(connection.detach());
        }
        outcome?
    }

    fn request<T>(deadline: Deadline, request: impl Future<Output = T>) -> Result<T> {
        let answer = network::request(deadline, async { Ok(request.await) });
        answer.map_err(|error| error.context(DB::NAME))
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

impl<DB: SqlDatabase> Drop for Connections<DB> {
    fn drop(&mut self) {
        let pool = self.pool.clone();
        if self.fork.has_forked() {
            // The sockets still serve the parent.
            std::mem::forget(pool);
        } else if let Ok(_context) = io::enter() {
            tokio::spawn(async move { tokio::time::timeout(DEFAULT_TIMEOUT, pool.close()).await });
        }
    }
}
