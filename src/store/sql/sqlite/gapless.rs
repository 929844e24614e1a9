//! The statements of a gapless draw, and the setting that its commit needs.

use std::iter;

use sqlx::sqlite::SqliteSynchronous;
use sqlx::{ConnectOptions, Connection, Executor, SqliteConnection, SqlitePool};

use crate::store::gapless::{ConnectionRule, Statements, TransactionTest};

/// A file has no timeline, and so no record of one.
const IDENTITY: &str = "(SELECT 'none ' || file FROM pragma_database_list WHERE name = 'main')";

/// 2 is `FULL` and 3 is `EXTRA`. In the mode `delete`, a commit is the journal's removal, which only
/// `EXTRA` syncs.
const IS_DURABLE: &str = "
    (SELECT synchronous FROM pragma_synchronous) >= (
        SELECT CASE WHEN journal_mode IN ('wal', 'truncate', 'persist') THEN 2
            WHEN journal_mode = 'delete' THEN 3 END
        FROM pragma_journal_mode WHERE schema = 'main')";

/// Any other database refuses `DEFERRED`, where a plain `BEGIN` could end the caller's transaction.
const BEGIN_AGAIN: TransactionTest = TransactionTest::FailsInside {
    test: "BEGIN DEFERRED",
    signs: &["within a transaction"],
    undo: Some("ROLLBACK"),
};

/// A transaction waits for the database's lock only if it has not read yet, so both `draw` and `lock`
/// make their checks inside the write.
pub(super) fn statements(table: &str, allows_volatile_counts: bool) -> Statements {
    let is_durable = if allows_volatile_counts { "true" } else { IS_DURABLE };
    let [start, step, span, limit] =
        [5, 6, 7, 8].map(|number| format!("CAST(?{number} AS INTEGER)"));
    let insert = format!("INSERT INTO {table} (namespace, name, version, value) SELECT ?1, ?2, ?3");
    let or_update = "ON CONFLICT (namespace, name) DO UPDATE SET";
    let last = "CAST(substr(value, 9) AS INTEGER)";
    let record = "version || ' ' || value AS answer";
    Statements {
        identity: format!("SELECT {IDENTITY} AS answer"),
        transaction_test: BEGIN_AGAIN,
        begun_test: Some(BEGIN_AGAIN),
        connection_rule: Some(ConnectionRule {
            test: format!("SELECT 'true' AS answer WHERE {is_durable}"),
            problem: "a commit on this SQLite connection may not survive a power cut, after which its \
                      numbers would repeat; set `synchronous = EXTRA` on each connection, with a journal \
                      on disk, or call `allow_volatile_counts`",
        }),
        draw: Some(format!(
            "{insert}, 'v1 last=' || ({start} - {step} + {span}) WHERE {IDENTITY} = ?4 AND {is_durable}
            {or_update} version = ?3, value = 'v1 last=' || ({last} + {span})
            WHERE value GLOB 'v1 last=[0-9]*' AND value NOT GLOB 'v1 last=*[^0-9]*'
                AND length(value) <= 26
                AND {last} BETWEEN {start} AND {limit} - {span} AND ({last} - {start}) % {step} = 0
            RETURNING substr(value, 9) AS answer"
        )),
        lock: format!(
            "{insert}, ?4 WHERE {IDENTITY} = ?5 AND {is_durable} {or_update} value = value
            RETURNING {record}"
        ),
        read_locked: None,
        read: format!("SELECT {record} FROM {table} WHERE namespace = ?1 AND name = ?2"),
        write: format!(
            "UPDATE {table} SET version = ?1, value = ?2 WHERE namespace = ?3 AND name = ?4
            AND version = ?5 RETURNING {record}"
        ),
        needs_committed_row: false,
    }
}

/// Raises a pool from SQLite's default, `FULL`, to `EXTRA`, which cannot be done inside a transaction. A
/// pool that asks for less, or a connection that is in use now, is left to be refused at its draw.
pub(super) async fn sync_journal_removal(pool: &SqlitePool) -> sqlx::Result<()> {
    let options = (*pool.connect_options()).clone();
    let mut fresh = options.connect().await?;
    if has_default(&mut fresh).await? {
        pool.set_connect_options(options.synchronous(SqliteSynchronous::Extra));
    }
    let idle: Vec<_> = iter::from_fn(|| pool.try_acquire()).collect();
    for mut connection in idle {
        if has_default(&mut connection).await? {
            connection.execute("PRAGMA synchronous = EXTRA").await?;
        }
    }
    fresh.close().await
}

async fn has_default(connection: &mut SqliteConnection) -> sqlx::Result<bool> {
    const FULL: i64 = 2;
    let level: i64 = sqlx::query_scalar("PRAGMA synchronous").fetch_one(connection).await?;
    Ok(level == FULL)
}
