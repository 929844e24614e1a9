//! The PostgreSQL store.

mod connection;
mod tls;
mod url;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use chrono::{DateTime, Utc};
use tokio_postgres::SimpleQueryRow;

use self::connection::{Connection, column, columns};
use self::url::Settings;
use super::pool::{Pool, Resend, Server};
use crate::error::{ErrorKind, Result};
use crate::store::contract::{Store, add_by_swapping};
use crate::store::gapless::{GaplessStore, SharedDatabase, Statements};
use crate::store::increment::Increment;
use crate::store::network::no_answer;
use crate::store::postgres_sql::{self as sql, Found, Table, evidence};
use crate::store::proof::Warnings;
use crate::store::record::{Key, Record, Version};
use crate::store::timeline::Timeline;
use crate::threads::{Deadline, Waiter};

/// A store in the PostgreSQL table `orderflake_records`. Clones share its connections.
///
/// It creates the table if the database has none, commits durably whatever the server's default, and works
/// behind PgBouncer. See [servers](crate::guide::servers#postgresql).
///
/// ```no_run
/// use orderflake::{Layout, PostgresStore, SnowflakeGenerator};
///
/// let store = PostgresStore::open("postgres://shop:secret@db.example/shop?sslmode=require")?;
/// let ids = SnowflakeGenerator::builder(Layout::classic()).store(store).build()?;
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
pub struct PostgresStore {
    pool: Arc<Pool<Postgres>>,
    volatile_counts: bool,
}

struct Postgres {
    settings: Settings,
    /// The host that last accepted a connection.
    last_host: AtomicUsize,
    /// Looked up once, so that a table that is dropped later is an error and not a fresh start.
    table: OnceLock<Table>,
    warnings: Warnings,
}

impl Server for Postgres {
    const NAME: &str = "PostgreSQL";

    type Connection = Connection;

    /// Each host gets an equal share of the time, so that a hung one does not hide the rest.
    async fn connect(&self, timeout: Duration) -> Result<Connection> {
        let Settings { hosts, tls, .. } = &self.settings;
        let share = timeout / u32::try_from(hosts.len()).unwrap_or(u32::MAX).max(1);
        let first = self.last_host.load(Ordering::Relaxed);
        let mut errors = Vec::new();
        for (index, host) in hosts.iter().enumerate().cycle().skip(first).take(hosts.len()) {
            let deadline = Deadline::after(share);
            let opened = Waiter::Task.wait_for(Connection::open(host, tls), deadline).await?;
            match opened.unwrap_or_else(|| Err(no_answer(deadline))) {
                Ok(connection) => {
                    self.last_host.store(index, Ordering::Relaxed);
                    return Ok(connection);
                }
                Err(error) if hosts.len() == 1 => return Err(error),
                Err(error) => errors.push(format!("host {}: {error}", index + 1)),
            }
        }
        Err(ErrorKind::Store.error(errors.join("; ")))
    }

    async fn ping(&self, connection: &mut Connection, _key: &Key) -> Result<()> {
        connection.ping().await
    }

    fn is_reusable(connection: &Connection) -> bool {
        connection.is_reusable
    }

    async fn clean_up(&self, timeout: Duration) -> Result<()> {
        self.connect(timeout).await?.cancel_replica_waits(timeout / 2).await
    }
}

impl Postgres {
    async fn table(&self, connection: &mut Connection, timeout: Duration) -> Result<&Table> {
        if let Some(table) = self.table.get() {
            return Ok(table);
        }
        let mut table = self.find_table(connection, timeout).await?;
        if table.is_none() && self.settings.is_redirected {
            return Err(ErrorKind::Config.error(
                "`PGPORT`, `PGDATABASE` or `PGUSER` chose a database that has no \
                 `orderflake_records`, and a new table would start every count again; write the \
                 port and the database in the URL",
            ));
        }
        if table.is_none() {
            connection
                .script(&sql::create(self.settings.schema.as_deref()), timeout)
                .await
                .map_err(|e| {
                    e.context("cannot create `orderflake_records`, so have its owner create it")
                })?;
            table = self.find_table(connection, timeout).await?;
        }
        let table = table.ok_or_else(|| {
            ErrorKind::Store.error("`orderflake_records` was dropped as it was created; try again")
        })?;
        Ok(self.table.get_or_init(|| table))
    }

    async fn find_table(
        &self,
        connection: &mut Connection,
        timeout: Duration,
    ) -> Result<Option<Table>> {
        let rows = connection.script(sql::FIND, timeout).await?;
        let found = |row| Found::new(&columns(row)?);
        Table::choose(
            &rows.iter().map(found).collect::<Result<Vec<_>>>()?,
            self.settings.schema.as_deref(),
            "`?schema=NAME`",
        )
    }
}

impl PostgresStore {
    /// A store at `postgres://user:password@host:port/database`. It connects on first use.
    ///
    /// `?sslmode=require` demands TLS and, unlike libpq, verifies the server's certificate and name.
    /// [Servers](crate::guide::servers#postgresql) lists the other options, and the environment
    /// variables that fill in what the URL leaves out.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) for a malformed URL, an unknown option or an unreadable
    /// certificate.
    pub fn open(url: &str) -> Result<Self> {
        let settings = Settings::parse(url)?;
        let Settings { connection_limit, volatile_counts, .. } = settings;
        let server = Postgres {
            settings,
            last_host: AtomicUsize::new(0),
            table: OnceLock::new(),
            warnings: Warnings::default(),
        };
        let pool = Arc::new(Pool::new(server, connection_limit));
        Ok(Self { pool, volatile_counts })
    }

    /// The longest that one call may take, connecting included. The default is 3 s. A call that
    /// times out may take 0.5 s more to end its wait on the server. Earlier clones keep their own
    /// limit and connections.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { pool: Arc::new(self.pool.with_timeout(timeout)), ..self }
    }

    /// Allows `{counter}` on a server that does not show that it keeps each write, and lets it carry
    /// on after any failover. `?volatile_counts=true` in the URL does the same.
    ///
    /// If the server loses writes, **counts go back and numbers repeat**.
    #[must_use]
    pub fn allow_volatile_counts(self) -> Self {
        Self { volatile_counts: true, ..self }
    }

    fn query(
        &self,
        statement: impl Fn(&Table) -> &str,
        parameters: &[&str],
    ) -> Result<Vec<SimpleQueryRow>> {
        self.pool.call(Resend::Allowed, async |connection| {
            let table = self.pool.server.table(connection, self.pool.timeout).await?;
            connection.execute(&[(statement(table), parameters)], self.pool.timeout).await
        })
    }

    /// The timeline is read in the add's own transaction, and only if it is wanted.
    fn send_add(
        &self,
        key: &Key,
        increment: &Increment,
        wants_timeline: bool,
    ) -> Result<Option<(u64, Option<Timeline>)>> {
        let [version, amount, floor, limit] = &sql::add_parameters(increment);
        let parameters = [key.namespace(), key.name(), version, amount, floor, limit];
        let mut rows = self.pool.call(Resend::Never(key), async |connection| {
            let table = self.pool.server.table(connection, self.pool.timeout).await?;
            let mut statements = vec![(table.add(increment), &parameters[..])];
            if wants_timeline {
                statements.push((&table.timeline, &[]));
            }
            connection.execute(&statements, self.pool.timeout).await
        })?;
        let timeline = rows.pop_if(|_| wants_timeline).as_ref().map(columns).transpose()?;
        let last = sql::add_answer(increment, rows.first().map(|row| column(row, 0)).transpose()?);
        Ok(last.map(|last| (last, timeline.and_then(|row| evidence::timeline(&row, None)))))
    }

    fn ask(&self, sql: &str) -> Result<Option<Vec<String>>> {
        self.pool.call(Resend::Allowed, async |connection| connection.ask(sql).await)
    }

    /// Lets a call that only looks avoid creating the table.
    fn existing_table(&self) -> Result<Option<&Table>> {
        let server = &self.pool.server;
        if let Some(table) = server.table.get() {
            return Ok(Some(table));
        }
        let found = self.pool.call(Resend::Allowed, async |connection| {
            server.find_table(connection, self.pool.timeout).await
        })?;
        Ok(found.map(|table| server.table.get_or_init(|| table)))
    }
}

impl Store for PostgresStore {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        if self.existing_table()?.is_none() {
            return Ok(None);
        }
        let rows = self.query(|t| &t.read, &[key.namespace(), key.name()])?;
        rows.first()
            .map(|row| Ok(Record::new(column(row, 0)?.parse()?, column(row, 1)?)))
            .transpose()
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let (version, expected) = (new.version().to_string(), expected.map(|v| v.to_string()));
        let mut parameters = vec![key.namespace(), key.name(), &version, new.value()];
        parameters.extend(expected.as_deref());
        let write: fn(&Table) -> &str =
            if expected.is_some() { |t| &t.update } else { |t| &t.insert };
        Ok(!self.query(write, &parameters)?.is_empty())
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        match self.send_add(key, increment, false)? {
            Some((last, _)) => Ok(last),
            None => add_by_swapping(self, key, increment),
        }
    }

    fn add_with_timeline(
        &self,
        key: &Key,
        increment: &Increment,
    ) -> Result<(u64, Option<Timeline>)> {
        match self.send_add(key, increment, true)? {
            Some(answer) => Ok(answer),
            None => Ok((add_by_swapping(self, key, increment)?, self.timeline("", None)?)),
        }
    }

    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        if self.existing_table()?.is_none() {
            return Ok(Some(Vec::new()));
        }
        let rows = self.query(|t| &t.list, &[namespace, prefix])?;
        let record = |row| {
            let record = Record::new(column(row, 1)?.parse()?, column(row, 2)?);
            Ok((Key::new(namespace, column(row, 0)?), record))
        };
        rows.iter().map(record).collect::<Result<_>>().map(Some)
    }

    fn namespaces(&self) -> Result<Option<Vec<String>>> {
        if self.existing_table()?.is_none() {
            return Ok(Some(Vec::new()));
        }
        let rows = self.pool.call(Resend::Allowed, async |connection| {
            let table = self.pool.server.table(connection, self.pool.timeout).await?;
            connection.script(&table.namespaces, self.pool.timeout).await
        })?;
        rows.iter().map(|row| Ok(column(row, 0)?.into())).collect::<Result<_>>().map(Some)
    }

    fn time(&self) -> Result<Option<DateTime<Utc>>> {
        let rows = self.pool.call(Resend::Allowed, async |connection| {
            connection.script(sql::TIME, self.pool.timeout).await
        })?;
        let time = rows.first().map(|row| column(row, 0)).transpose()?;
        Ok(time.and_then(|ms| DateTime::from_timestamp_millis(ms.parse().ok()?)))
    }

    fn incarnation(&self) -> Result<Option<String>> {
        let ask = |sql: &str| self.ask(sql);
        evidence::examine(&ask)?.incarnation(&ask, evidence::RUN)
    }

    fn check_keeps_counts(&self) -> Result<()> {
        if self.volatile_counts {
            return Ok(());
        }
        let setup = evidence::examine(&|sql| self.ask(sql))?;
        setup.check_keeps_counts(Postgres::NAME, &self.pool.server.warnings)
    }

    fn timeline(&self, _namespace: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        let Some(table) = self.existing_table()? else { return Ok(None) };
        Ok(self.ask(&table.timeline)?.and_then(|row| evidence::timeline(&row, earlier)))
    }

    fn allows_volatile_counts(&self) -> bool {
        self.volatile_counts
    }

    fn warning(&self) -> Option<String> {
        self.pool.server.warnings.joined()
    }
}

impl GaplessStore for PostgresStore {
    type Database = ();
}

impl SharedDatabase for PostgresStore {
    fn identity(&self, query: &str) -> Result<String> {
        let identity = self.ask(query)?.and_then(|mut row| row.pop());
        identity.ok_or_else(|| ErrorKind::Store.error("the database did not identify itself"))
    }

    fn open_gapless(&self, timeline: &Key) -> Result<Statements> {
        self.pool.call(Resend::Allowed, async |connection| {
            let table = self.pool.server.table(connection, self.pool.timeout).await?;
            Ok(sql::gapless::statements(&table.name, timeline))
        })
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore").field("timeout", &self.pool.timeout).finish_non_exhaustive()
    }
}
