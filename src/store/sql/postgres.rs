//! PostgreSQL, with the table and statements of `PostgresStore`.

use std::sync::Arc;

use sqlx::error::DatabaseError;
use sqlx::{AssertSqlSafe, Connection, PgConnection, Postgres};

use super::SqlStore;
use super::connections::committed;
use super::dialect::{Dialect, Driver, RETRY_AFTER, cannot_create, impl_driver};
use super::table::Table;
use crate::error::{ErrorKind, Result};
use crate::store::gapless::Statements;
use crate::store::postgres_sql::{self, Found, evidence};
use crate::store::proof::{Ask, Setup};
use crate::store::timeline::Timeline;
use crate::store::{Key, Version};

const SERIALIZATION_FAILURE: &str = "40001";
const DEADLOCK_DETECTED: &str = "40P01";
const LOCK_NOT_AVAILABLE: &str = "55P03";
const UNDEFINED_TABLE: &str = "42P01";

/// With synchronous replication: a position past our commit, and whether the role can see how far
/// the standbys have got. Otherwise no row.
const COMMIT_POSITION: &str = "
    SELECT pg_current_wal_flush_lsn()::text, pg_has_role('pg_read_all_stats', 'USAGE')::text
    WHERE current_setting('synchronous_standby_names') <> ''";

/// The number in `FIRST 2 (a, b, c)` and its like.
const STANDBYS_NEEDED: &str = "
    coalesce(substring(current_setting('synchronous_standby_names')
        FROM '(?i)^[[:space:]]*(?:first|any)?[[:space:]]*([0-9]+)[[:space:]]*[(]')::int, 1)";

// A pooler may send each transaction to another backend, which would lack a kept statement.
impl_driver!(Postgres, persistent: false);

impl Dialect for Postgres {
    /// Even a transaction that only locks a row commits durably: what it saw may be a write whose
    /// own commit did not reach a synchronous replica.
    const BEGIN: &str = "
        BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL lock_timeout = '1s';
        SET LOCAL idle_in_transaction_session_timeout = '5s';
        SELECT set_config('synchronous_commit', 'on', true)
        WHERE current_setting('synchronous_commit') <> 'remote_apply'";

    const RUN: &str = evidence::RUN;

    const FIND: &str = postgres_sql::FIND;

    const TIME: Option<&str> = Some(postgres_sql::TIME);

    async fn open_table(connection: &mut PgConnection, schema: Option<&str>) -> Result<Table> {
        let mut table = find_table(connection, schema).await?;
        if table.is_none() {
            let create = postgres_sql::create(schema);
            Self::script(connection, &create).await.map_err(cannot_create::<Self>)?;
            table = find_table(connection, schema).await?;
        }
        let postgres_sql::Table { name, read, insert, update, list, namespaces, timeline, .. } =
            table.ok_or_else(|| {
                ErrorKind::Store
                    .error("`orderflake_records` was dropped as it was created; try again")
            })?;
        let lock = format!("{read} FOR UPDATE");
        Ok(Table { name, read, lock, insert, update, list, namespaces, timeline })
    }

    fn gapless(table: &str, timeline: &Key, _: bool) -> Statements {
        postgres_sql::gapless::statements(table, timeline)
    }

    /// Planning a draw takes longer than running it, so it is kept prepared. A pooler may not allow
    /// that, so it is done only on a connection where the application keeps statements of its own.
    async fn answer(
        connection: &mut PgConnection,
        sql: String,
        parameters: Vec<String>,
    ) -> sqlx::Result<Option<String>> {
        let query = sqlx::query_scalar(AssertSqlSafe(sql))
            .persistent(connection.cached_statements_size() > 0);
        parameters
            .into_iter()
            .fold(query, |query, text| query.bind(text))
            .fetch_optional(connection)
            .await
    }

    fn is_missing_table(error: &dyn DatabaseError) -> bool {
        error.code().as_deref() == Some(UNDEFINED_TABLE)
    }

    fn examine(ask: &Ask<'_>) -> Result<Setup> {
        evidence::examine(ask)
    }

    fn timeline(ask: &Ask<'_>, query: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        Ok(ask(query)?.and_then(|row| evidence::timeline(&row, earlier)))
    }

    /// A commit whose wait for a standby is cancelled succeeds, with a warning that sqlx only logs.
    /// So this waits until the standbys are seen to have it, within the call's time limit.
    async fn confirm(connection: &mut PgConnection, table: &Table) -> Result<()> {
        // Never `Busy`, which would say that nothing was written.
        let failed = |error: crate::Error| {
            ErrorKind::Store.error(format!("no synchronous standby confirmed the write: {error}"))
        };
        let row = Self::first_row(connection, COMMIT_POSITION).await.map_err(Self::error);
        let row = row.map_err(failed)?;
        let [position, sees_standbys] = &row[..] else { return Ok(()) };
        let condition = if sees_standbys == "true" {
            let position = postgres_sql::literal(position);
            format!("sync_state IN ('sync', 'quorum') AND flush_lsn >= {position}")
        } else {
            // The role sees only that standbys are connected, so it waits for them once more.
            commit_nothing(connection, table).await.map_err(failed)?;
            "true".into()
        };
        let are_enough = format!(
            "SELECT (count(*) >= {STANDBYS_NEEDED})::text FROM pg_stat_replication WHERE {condition}"
        );
        loop {
            let row = Self::first_row(connection, &are_enough).await.map_err(Self::error);
            if row.map_err(failed)? == ["true"] {
                return Ok(());
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    fn is_denial(error: &dyn DatabaseError) -> bool {
        error.code().is_some_and(|code| evidence::is_denial(&code))
    }

    fn is_conflict(error: &dyn DatabaseError) -> bool {
        let code = error.code();
        matches!(
            code.as_deref(),
            Some(SERIALIZATION_FAILURE | DEADLOCK_DETECTED | LOCK_NOT_AVAILABLE)
        )
    }
}

/// A commit waits for the standbys only if its transaction has written, even if that was undone.
async fn commit_nothing(connection: &mut PgConnection, table: &Table) -> Result<()> {
    let unique = Version::random()?.to_string();
    committed::<Postgres, ()>(connection, async |connection| {
        Postgres::script(connection, "SAVEPOINT nothing").await.map_err(Postgres::error)?;
        let row = ["", &unique, &unique, ""];
        Postgres::execute(connection, &table.insert, &row).await.map_err(Postgres::error)?;
        Postgres::script(connection, "ROLLBACK TO nothing").await.map_err(Postgres::error)
    })
    .await
}

async fn find_table(
    connection: &mut PgConnection,
    schema: Option<&str>,
) -> Result<Option<postgres_sql::Table>> {
    let rows = Postgres::fetch(connection, postgres_sql::FIND, &[]).await;
    let found: Result<Vec<_>> =
        rows.map_err(Postgres::error)?.iter().map(|row| Found::new(row)).collect();
    postgres_sql::Table::choose(&found?, schema, "`SqlStore::schema`")
}

impl SqlStore<Postgres> {
    /// The schema of the table. It is needed only if several schemas have one, or to create the
    /// first one outside the `search_path`.
    #[must_use]
    pub fn schema(self, schema: impl Into<String>) -> Self {
        Self { schema: Some(schema.into()), table: Arc::default(), ..self }
    }
}
