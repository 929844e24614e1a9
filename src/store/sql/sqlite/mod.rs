//! SQLite.

mod gapless;

use std::path;

use sqlx::error::DatabaseError;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{Sqlite, SqliteConnection, SqlitePool};

use super::SqlStore;
use super::connections::Connections;
use super::dialect::{Dialect, Driver, cannot_create, impl_driver};
use super::table::Table;
use crate::error::{Error, ErrorKind, Result};
use crate::store::Key;
use crate::store::gapless::Statements;
use crate::store::if_missing::IfMissing;
use crate::store::options::Options;
use crate::store::proof::{Ask, Setup, require};
use crate::store::timeline::Timeline;

const CREATE: &str = "
    CREATE TABLE IF NOT EXISTS main.orderflake_records (
        namespace TEXT NOT NULL,
        name      TEXT NOT NULL,
        version   TEXT NOT NULL,
        value     TEXT NOT NULL,
        PRIMARY KEY (namespace, name)
    ) WITHOUT ROWID";

const READ: &str = "
    SELECT version, value FROM main.orderflake_records
    WHERE namespace = ?1 COLLATE BINARY AND name = ?2 COLLATE BINARY";

/// A write takes the database's lock even if it matches no row. A transaction waits for that lock
/// only if it has not read yet.
const LOCK: &str = "
    UPDATE main.orderflake_records SET value = value
    WHERE namespace = ?1 COLLATE BINARY AND name = ?2 COLLATE BINARY RETURNING version, value";

const INSERT: &str =
    "INSERT INTO main.orderflake_records (namespace, name, version, value) VALUES (?1, ?2, ?3, ?4)";

const UPDATE: &str = "
    UPDATE main.orderflake_records SET version = ?3, value = ?4
    WHERE namespace = ?1 AND name = ?2 AND version = ?5";

const LIST: &str = "
    SELECT name, version, value FROM main.orderflake_records
    WHERE namespace = ?1 COLLATE BINARY AND substr(name, 1, length(?2)) = ?2 COLLATE BINARY";

const NAMESPACES: &str = "SELECT DISTINCT namespace COLLATE BINARY FROM main.orderflake_records";

const SETUP: &str = "
    SELECT (SELECT file FROM pragma_database_list WHERE name = 'main'), journal_mode
    FROM pragma_journal_mode WHERE schema = 'main'";

const SQLITE_BUSY: u32 = 5;
const SQLITE_LOCKED: u32 = 6;

impl_driver!(Sqlite, persistent: true);

impl Dialect for Sqlite {
    /// With a rollback journal, only `EXTRA` makes a commit survive a power cut.
    const BEGIN: &str = "PRAGMA busy_timeout = 1000; PRAGMA synchronous = EXTRA; BEGIN";

    const FIND: &str = "SELECT name FROM main.sqlite_master WHERE name = 'orderflake_records'";

    /// A database that has lost its writes has lost its `hold` record too.
    const RUN: &str = "SELECT 'sqlite'";

    const TIME: Option<&str> = None;

    async fn open_table(connection: &mut SqliteConnection, _: Option<&str>) -> Result<Table> {
        Self::script(connection, CREATE).await.map_err(cannot_create::<Self>)?;
        Ok(Table {
            name: "main.orderflake_records".into(),
            read: READ.into(),
            lock: LOCK.into(),
            insert: INSERT.into(),
            update: UPDATE.into(),
            list: LIST.into(),
            namespaces: NAMESPACES.into(),
            timeline: String::new(),
        })
    }

    fn gapless(table: &str, _: &Key, allows_volatile_counts: bool) -> Statements {
        gapless::statements(table, allows_volatile_counts)
    }

    async fn make_durable(pool: &SqlitePool) -> sqlx::Result<()> {
        gapless::sync_journal_removal(pool).await
    }

    async fn answer(
        connection: &mut SqliteConnection,
        sql: String,
        parameters: Vec<String>,
    ) -> sqlx::Result<Option<String>> {
        let parameters: Vec<_> = parameters.iter().map(String::as_str).collect();
        Ok(Self::fetch(connection, &sql, &parameters).await?.concat().pop())
    }

    /// It has no code of its own.
    fn is_missing_table(error: &dyn DatabaseError) -> bool {
        error.message().starts_with("no such table")
    }

    fn examine(ask: &Ask<'_>) -> Result<Setup> {
        let row = ask(SETUP)?;
        let (is_file, journal) = match row.as_deref() {
            Some([file, journal]) => (!file.is_empty(), journal.as_str()),
            _ => (false, ""),
        };
        let proof = require(is_file, "database is not a lasting file; name a file").and(require(
            matches!(journal, "delete" | "truncate" | "persist" | "wal"),
            "database keeps no journal on disk, so a crash can damage it; set `journal_mode = WAL`",
        ));
        Ok(Setup { proof, has_asynchronous_replica: false })
    }

    fn timeline(_: &Ask<'_>, _: &str, _: Option<&str>) -> Result<Option<Timeline>> {
        Ok(None)
    }

    fn is_conflict(error: &dyn DatabaseError) -> bool {
        // The low byte of an extended code is its primary code.
        let code = error.code().and_then(|code| code.parse::<u32>().ok());
        matches!(code.map(|code| code & 0xff), Some(SQLITE_BUSY | SQLITE_LOCKED))
    }
}

/// Opens the database at `sqlite:{rest}`.
pub(in crate::store) fn open(rest: &str, if_missing: IfMissing) -> Result<SqlStore<Sqlite>> {
    let (rest, own) = Options::take(rest, "SQLite", &["volatile_counts"])?;
    let options: SqliteConnectOptions = format!("sqlite:{rest}").parse().map_err(|_| {
        ErrorKind::Config
            .error("the SQLite location is malformed or has an unknown option; write sqlite:PATH")
    })?;
    let file = options.get_filename();
    // sqlx turns `:memory:` into a `file:` URI, and such a URI can ask for memory too.
    if file.as_os_str().is_empty()
        || file.to_string_lossy().starts_with("file:")
        || ["mode=memory", "vfs=memdb"].iter().any(|option| rest.contains(option))
    {
        return Err(ErrorKind::Config.error(
            "a SQLite store must be a file, or numbers repeat after a restart; write sqlite:PATH",
        ));
    }
    // Later connections must reach the same file, even if the working directory changes.
    let file = path::absolute(file).map_err(Error::store)?;
    if_missing.check(&file, file.exists())?;
    let options = options.filename(file).create_if_missing(true);
    let connections = Connections::new(SqlitePoolOptions::new(), options)?;
    Ok(SqlStore::with(connections, own.allows_volatile_counts()?))
}
