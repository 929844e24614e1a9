//! What differs between databases.

use std::time::Duration;

use sqlx::Pool;
use sqlx::error::DatabaseError;

use super::table::Table;
use crate::error::{Error, ErrorKind, Result};
use crate::store::Key;
use crate::store::gapless::Statements;
use crate::store::proof::{Ask, Setup};
use crate::store::timeline::Timeline;

pub(super) const RETRY_AFTER: Duration = Duration::from_millis(5);

/// A database that [`SqlStore`](super::SqlStore) supports: sqlx's `Postgres`, `MySql` or `Sqlite`,
/// each with its feature. It cannot be implemented outside this crate.
pub trait SqlDatabase: Dialect {}

pub trait Dialect: Driver {
    /// Starts a transaction of the store's own, in which a wait for a lock lasts 1 s at most.
    /// Where the server can, it ends the transaction if this process is paused in it for 5 s.
    const BEGIN: &str;

    const COMMIT: &str = "COMMIT";

    const ROLLBACK: &str = "ROLLBACK";

    /// A query for a text that changes when the server restarts.
    const RUN: &str;

    /// A query that has a row if the table exists.
    const FIND: &str;

    /// A query for the server's clock, in Unix milliseconds. `None` if there is no server.
    const TIME: Option<&str>;

    /// The order in which the `update` statement takes its parameters.
    const UPDATE_ORDER: [usize; 5] = [0, 1, 2, 3, 4];

    /// Finds the table, or creates it, and checks its set-up. Only PostgreSQL has a `schema`.
    fn open_table(
        connection: &mut Self::Connection,
        schema: Option<&str>,
    ) -> impl Future<Output = Result<Table>>;

    /// `table` is its name.
    fn gapless(table: &str, timeline: &Key, allows_volatile_counts: bool) -> Statements;

    /// Makes the commits of the application's pool durable, where its defaults are not.
    fn make_durable(_pool: &Pool<Self>) -> impl Future<Output = sqlx::Result<()>> {
        async { Ok(()) }
    }

    /// Runs one of the [`Statements`] on the application's connection.
    fn answer(
        connection: &mut Self::Connection,
        sql: String,
        parameters: Vec<String>,
    ) -> impl Future<Output = sqlx::Result<Option<String>>> + Send;

    fn is_missing_table(error: &dyn DatabaseError) -> bool;

    fn examine(ask: &Ask<'_>) -> Result<Setup>;

    /// As [`Store::timeline`](crate::Store::timeline). `query` is the table's own.
    fn timeline(ask: &Ask<'_>, query: &str, earlier: Option<&str>) -> Result<Option<Timeline>>;

    /// Follows the commit of a write, where the driver's success does not prove it durable.
    fn confirm(
        _connection: &mut Self::Connection,
        _table: &Table,
    ) -> impl Future<Output = Result<()>> {
        async { Ok(()) }
    }

    /// Whether the error means that the server hides what was asked for.
    fn is_denial(_error: &dyn DatabaseError) -> bool {
        false
    }

    /// Whether the error is a lock time-out, a deadlock or a serialization failure.
    fn is_conflict(error: &dyn DatabaseError) -> bool;

    fn error(cause: sqlx::Error) -> Error {
        let error = match cause.as_database_error() {
            Some(cause) if Self::is_conflict(cause) => ErrorKind::Busy
                .error(format!(
                    "conflict with another transaction ({}); roll back any open one, and retry",
                    cause.message()
                ))
                .retry_in(RETRY_AFTER),
            _ => Error::store(cause),
        };
        error.context(Self::NAME)
    }
}

/// Statements whose parameters and columns are all text. Written as generic functions, these would
/// put sqlx's long list of bounds on every caller.
pub trait Driver: sqlx::Database {
    /// Runs statements that have no parameters.
    fn script(
        connection: &mut Self::Connection,
        sql: &str,
    ) -> impl Future<Output = sqlx::Result<()>> + Send;

    /// The first row of a query that has no parameters. It is not prepared, and so takes one round
    /// trip and needs no transaction behind a pooler.
    fn first_row(
        connection: &mut Self::Connection,
        sql: &str,
    ) -> impl Future<Output = sqlx::Result<Vec<String>>> + Send;

    /// Returns the number of rows written.
    fn execute(
        connection: &mut Self::Connection,
        sql: &str,
        parameters: &[&str],
    ) -> impl Future<Output = sqlx::Result<u64>> + Send;

    fn fetch(
        connection: &mut Self::Connection,
        sql: &str,
        parameters: &[&str],
    ) -> impl Future<Output = sqlx::Result<Vec<Vec<String>>>> + Send;
}

/// `persistent` says whether a connection keeps its prepared statements.
macro_rules! impl_driver {
    ($database:ty, persistent: $persistent:literal) => {
        const _: () = {
            use sqlx::query::Query;
            use sqlx::{AssertSqlSafe, Database, Executor, Row};

            use crate::store::sql::dialect::{Driver, SqlDatabase};

            // The SQL is this module's own text, with a table name that has been quoted.
            fn query(
                sql: &str,
                parameters: &[&str],
            ) -> Query<'static, $database, <$database as Database>::Arguments> {
                let query = sqlx::query(AssertSqlSafe(sql)).persistent($persistent);
                parameters.iter().fold(query, |query, &text| query.bind(text))
            }

            // Unchecked, because MySQL's columns are binary. They must still be UTF-8.
            fn columns(row: &<$database as Database>::Row) -> sqlx::Result<Vec<String>> {
                (0..row.len()).map(|n| row.try_get_unchecked(n)).collect()
            }

            impl SqlDatabase for $database {}

            impl Driver for $database {
                async fn script(connection: &mut Self::Connection, sql: &str) -> sqlx::Result<()> {
                    connection.execute(AssertSqlSafe(sql)).await.map(drop)
                }

                async fn first_row(
                    connection: &mut Self::Connection,
                    sql: &str,
                ) -> sqlx::Result<Vec<String>> {
                    let rows = connection.fetch_all(AssertSqlSafe(sql)).await?;
                    rows.first().map_or(Ok(Vec::new()), columns)
                }

                async fn execute(
                    connection: &mut Self::Connection,
                    sql: &str,
                    parameters: &[&str],
                ) -> sqlx::Result<u64> {
                    Ok(connection.execute(query(sql, parameters)).await?.rows_affected())
                }

                async fn fetch(
                    connection: &mut Self::Connection,
                    sql: &str,
                    parameters: &[&str],
                ) -> sqlx::Result<Vec<Vec<String>>> {
                    let rows = connection.fetch_all(query(sql, parameters)).await?;
                    rows.iter().map(columns).collect()
                }
            }
        };
    };
}

pub(super) use impl_driver;

pub(super) fn cannot_create<DB: Dialect>(cause: sqlx::Error) -> Error {
    DB::error(cause).context("cannot create `orderflake_records`, so have its owner create it")
}
