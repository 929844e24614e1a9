//! The store in the application's own database, through sqlx.

mod connections;
mod dialect;
#[cfg(feature = "sqlx-mysql")]
pub(super) mod mysql;
#[cfg(feature = "sqlx-postgres")]
mod postgres;
mod rows;
#[cfg(feature = "sqlx-sqlite")]
pub(super) mod sqlite;
mod table;

use std::fmt;
use std::sync::{Arc, OnceLock};

use chrono::{DateTime, Utc};
use sqlx::Pool;

use self::connections::{Connections, committed};
use self::dialect::RETRY_AFTER;
pub use self::dialect::SqlDatabase;
use self::table::Table;
use super::contract::Store;
use super::gapless::{GaplessStore, SharedDatabase, Statements};
use super::increment::Increment;
use super::network::DEFAULT_TIMEOUT;
use super::proof::Warnings;
use super::record::{Key, Record, Version};
use super::timeline::Timeline;
use crate::error::{ErrorKind, Result};
use crate::threads::Deadline;

/// A store in the table `orderflake_records` of the database that a sqlx pool connects to:
/// PostgreSQL, MySQL, MariaDB or SQLite. Clones share their connections.
///
/// It opens up to 8 connections of its own, with the pool's settings and hooks, and serves them on
/// orderflake's own I/O thread. So it works while the pool is exhausted or the runtime is blocked. It
/// creates the table if it is missing. See [SQL databases](crate::guide::servers#your-own-database).
///
/// ```
/// use orderflake::{Fields, Format, OrderGenerator, SqlStore};
///
/// # #[cfg(not(feature = "sqlx-sqlite"))] fn main() {}
/// # #[cfg(feature = "sqlx-sqlite")]
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let url = format!("sqlite:{}/shop.db?mode=rwc", folder.path().display());
/// let pool = sqlx::SqlitePool::connect(&url).await?;
/// let orders = OrderGenerator::builder(Format::new("SO-{counter:5}")?)
///     .store(SqlStore::new(&pool)?)
///     .build_async()
///     .await?;
/// assert_eq!(orders.generate_async(&Fields::new()).await?, "SO-00001");
/// # Ok(())
/// # }
/// ```
pub struct SqlStore<DB: SqlDatabase> {
    connections: Arc<Connections<DB>>,
    /// Once it has been found, a missing table is an error and is not created again.
    table: Arc<OnceLock<Table>>,
    schema: Option<String>,
    warnings: Arc<Warnings>,
    volatile_counts: bool,
}

impl<DB: SqlDatabase> SqlStore<DB> {
    /// A store in the database of `pool`. It connects on first use.
    ///
    /// # Errors
    ///
    /// [`Store`](ErrorKind::Store) if that thread cannot be started.
    pub fn new(pool: &Pool<DB>) -> Result<Self> {
        Ok(Self::with(Connections::like(pool)?, false))
    }

    /// Allows `{counter}` on a database that does not show that it keeps each write, such as SQLite
    /// in memory, and lets it carry on after any failover.
    ///
    /// If the database loses writes, **counts go back and numbers repeat**.
    #[must_use]
    pub fn allow_volatile_counts(self) -> Self {
        Self { volatile_counts: true, ..self }
    }

    fn with(connections: Connections<DB>, volatile_counts: bool) -> Self {
        Self {
            connections: Arc::new(connections),
            table: Arc::default(),
            schema: None,
            warnings: Arc::default(),
            volatile_counts,
        }
    }

    /// Finds or creates the table on the first call.
    fn table(&self) -> Result<&Table> {
        if let Some(table) = self.table.get() {
            return Ok(table);
        }
        let schema = self.schema.as_deref();
        let table = retry_while_busy(|| {
            self.connections
                .transaction(async |connection| DB::open_table(connection, schema).await)
        })?;
        Ok(self.table.get_or_init(|| table))
    }

    /// Lets a call that only looks avoid creating the table.
    fn existing_table(&self) -> Result<Option<&Table>> {
        if self.table.get().is_none() && self.fetch(DB::FIND, &[])?.is_empty() {
            return Ok(None);
        }
        self.table().map(Some)
    }

    fn ask(&self, sql: &str) -> Result<Option<Vec<String>>> {
        retry_while_busy(|| {
            self.connections.call(async |connection| match DB::first_row(connection, sql).await {
                Err(sqlx::Error::Database(cause)) if DB::is_denial(&*cause) => Ok(None),
                row => row.map(Some).map_err(DB::error),
            })
        })
    }

    /// As [`rows::update`], in a transaction of its own. It returns once the write is durable.
    fn update<T>(
        &self,
        key: &Key,
        change: impl Fn(Option<&Record>) -> Result<(T, Option<Record>)>,
    ) -> Result<T> {
        let table = self.table()?;
        self.connections.call(async move |connection| {
            let update = async |connection: &mut _| {
                rows::update::<DB, T>(table, connection, key, change).await
            };
            let answer = committed::<DB, T>(connection, update).await?;
            DB::confirm(connection, table).await?;
            Ok(answer)
        })
    }

    fn fetch(&self, sql: &str, parameters: &[&str]) -> Result<Vec<Vec<String>>> {
        retry_while_busy(|| {
            self.connections.transaction(async |connection| {
                DB::fetch(connection, sql, parameters).await.map_err(DB::error)
            })
        })
    }

    /// Gives no rows if there is no table, and does not create it.
    fn fetch_existing(
        &self,
        statement: fn(&Table) -> &str,
        parameters: &[&str],
    ) -> Result<Vec<Vec<String>>> {
        let Some(table) = self.existing_table()? else { return Ok(Vec::new()) };
        self.fetch(statement(table), parameters)
    }
}

impl<DB: SqlDatabase> GaplessStore for SqlStore<DB> {
    type Database = DB;
}

impl<DB: SqlDatabase> SharedDatabase for SqlStore<DB> {
    fn identity(&self, query: &str) -> Result<String> {
        let identity = self.fetch(query, &[])?.concat().pop();
        identity.ok_or_else(|| ErrorKind::Store.error("the database did not identify itself"))
    }

    fn open_gapless(&self, timeline: &Key) -> Result<Statements> {
        if !self.volatile_counts {
            self.connections.make_original_durable()?;
        }
        Ok(DB::gapless(&self.table()?.name, timeline, self.volatile_counts))
    }
}

impl<DB: SqlDatabase> Store for SqlStore<DB> {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        let Some(table) = self.existing_table()? else { return Ok(None) };
        retry_while_busy(|| {
            self.connections
                .transaction(async |connection| rows::read::<DB>(table, connection, key).await)
        })
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let swap = |current: Option<&Record>| {
            let is_expected = current.map(Record::version) == expected;
            Ok((is_expected, is_expected.then(|| new.clone())))
        };
        retry_while_busy(|| self.update(key, swap))
    }

    /// A locked row is not retried here, so that the calling thread can serve other counts.
    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        self.update(key, |current| increment.apply(key, current))
    }

    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        let rows = self.fetch_existing(|table| &table.list, &[namespace, prefix])?;
        let record = |[name, version, value]: [String; 3]| {
            Ok((Key::new(namespace, name), Record::new(version.parse()?, value)))
        };
        rows.into_iter().flat_map(<[_; 3]>::try_from).map(record).collect::<Result<_>>().map(Some)
    }

    fn namespaces(&self) -> Result<Option<Vec<String>>> {
        Ok(Some(self.fetch_existing(|table| &table.namespaces, &[])?.concat()))
    }

    fn time(&self) -> Result<Option<DateTime<Utc>>> {
        let Some(sql) = DB::TIME else { return Ok(None) };
        let time = self.fetch(sql, &[])?.concat().pop();
        Ok(time.and_then(|ms| DateTime::from_timestamp_millis(ms.parse().ok()?)))
    }

    fn incarnation(&self) -> Result<Option<String>> {
        let ask = |sql: &str| self.ask(sql);
        DB::examine(&ask)?.incarnation(&ask, DB::RUN)
    }

    fn check_keeps_counts(&self) -> Result<()> {
        if self.volatile_counts {
            return Ok(());
        }
        DB::examine(&|sql| self.ask(sql))?.check_keeps_counts(DB::NAME, &self.warnings)
    }

    fn timeline(&self, _namespace: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        let Some(table) = self.existing_table()? else { return Ok(None) };
        DB::timeline(&|sql| self.ask(sql), &table.timeline, earlier)
    }

    fn allows_volatile_counts(&self) -> bool {
        self.volatile_counts
    }

    fn warning(&self) -> Option<String> {
        self.warnings.joined()
    }
}

/// `Busy` means that the transaction was rolled back, so it is safe to repeat.
fn retry_while_busy<T>(call: impl Fn() -> Result<T>) -> Result<T> {
    let deadline = Deadline::after(DEFAULT_TIMEOUT);
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Busy && !deadline.has_passed() => {
                std::thread::sleep(RETRY_AFTER);
            }
            outcome => return outcome,
        }
    }
}

impl<DB: SqlDatabase> Clone for SqlStore<DB> {
    fn clone(&self) -> Self {
        Self {
            connections: self.connections.clone(),
            table: self.table.clone(),
            schema: self.schema.clone(),
            warnings: self.warnings.clone(),
            volatile_counts: self.volatile_counts,
        }
    }
}

impl<DB: SqlDatabase> fmt::Debug for SqlStore<DB> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqlStore").field("database", &DB::NAME).finish_non_exhaustive()
    }
}
