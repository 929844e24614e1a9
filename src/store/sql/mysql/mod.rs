//! MySQL and MariaDB.

mod gapless;
mod tunnel;
mod url;

use sqlx::error::DatabaseError;
use sqlx::mysql::MySqlDatabaseError;
use sqlx::{MySql, MySqlConnection};

pub(in crate::store) use self::url::open;
use super::dialect::{Dialect, Driver, cannot_create, impl_driver};
use super::table::Table;
use crate::error::{ErrorKind, Result};
use crate::store::Key;
use crate::store::gapless::Statements;
use crate::store::proof::{Ask, Doubt, Setup, require};
use crate::store::timeline::Timeline;

/// Returns the engine, and the number of binary key columns.
const FIND: &str = "
    SELECT COALESCE(engine, 'none'),
        (SELECT CAST(COUNT(*) AS CHAR) FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'orderflake_records'
            AND column_name IN ('namespace', 'name') AND data_type = 'varbinary')
    FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_name = 'orderflake_records'";

/// The columns are binary, because even most `_bin` collations ignore trailing spaces.
const CREATE: &str = "
    CREATE TABLE IF NOT EXISTS orderflake_records (
        namespace VARBINARY(255) NOT NULL,
        name      VARBINARY(767) NOT NULL,
        version   VARBINARY(32)  NOT NULL,
        value     BLOB           NOT NULL,
        PRIMARY KEY (namespace, name)
    ) ENGINE = InnoDB";

const READ: &str = "SELECT version, value FROM orderflake_records WHERE namespace = ? AND name = ?";

const LIST: &str = "
    SELECT name, version, value FROM orderflake_records
    WHERE namespace = ? AND INSTR(name, CAST(? AS BINARY)) = 1";

const INSERT: &str =
    "INSERT INTO orderflake_records (namespace, name, version, value) VALUES (?, ?, ?, ?)";

const UPDATE: &str = "
    UPDATE orderflake_records SET version = ?, value = ?
    WHERE namespace = ? AND name = ? AND version = ?";

const SETUP: &str = "SELECT @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog";

/// MariaDB shows its replicas to anyone, and MySQL only to a role with the `PROCESS` privilege.
const REPLICAS: [&str; 2] = [
    "SHOW GLOBAL STATUS WHERE Variable_name = 'Slaves_connected' AND Value <> '0'",
    "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%' LIMIT 1",
];

/// Replication needs these to differ between servers. MariaDB has no UUID, and skips that comment.
const SERVER_ID: &str = "SELECT COALESCE(/*!50700 @@server_uuid, */ @@server_id)";

const ER_CHECKREAD: u16 = 1020;
const ER_NO_SUCH_TABLE: u16 = 1146;
const ER_LOCK_WAIT_TIMEOUT: u16 = 1205;
const ER_LOCK_DEADLOCK: u16 = 1213;

/// An unknown table or variable, or a missing privilege.
const DENIALS: [u16; 5] = [1109, 1142, ER_NO_SUCH_TABLE, 1193, 1227];

impl_driver!(MySql, persistent: true);

impl Dialect for MySql {
    /// Strict mode refuses a long key instead of cutting it. This isolation level locks no gaps.
    /// MySQL has no limit on an idle transaction but that on an idle connection.
    const BEGIN: &str = "
        SET SESSION innodb_lock_wait_timeout = 1, lock_wait_timeout = 1, wait_timeout = 5,
            sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        START TRANSACTION";

    const COMMIT: &str = "COMMIT; SET SESSION wait_timeout = DEFAULT";

    const ROLLBACK: &str = "ROLLBACK; SET SESSION wait_timeout = DEFAULT";

    /// The bits above the lowest 24 are the server's id and the second in which it started.
    const RUN: &str = "SELECT UUID_SHORT() >> 24";

    const FIND: &str = FIND;

    const TIME: Option<&str> = Some("SELECT CAST(UNIX_TIMESTAMP() * 1000 AS CHAR)");

    /// Placeholders here have no numbers.
    const UPDATE_ORDER: [usize; 5] = [2, 3, 0, 1, 4];

    async fn open_table(connection: &mut MySqlConnection, _: Option<&str>) -> Result<Table> {
        // It looks first, since even `IF NOT EXISTS` needs the right to create.
        let mut found = Self::fetch(connection, FIND, &[]).await.map_err(Self::error)?;
        if found.is_empty() {
            Self::script(connection, CREATE).await.map_err(cannot_create::<Self>)?;
            found = Self::fetch(connection, FIND, &[]).await.map_err(Self::error)?;
        }
        match found.first().map(Vec::as_slice) {
            Some([_, binary_columns]) if binary_columns != "2" => Err(ErrorKind::Config.error(
                "`orderflake_records` does not compare keys byte for byte; make its columns \
                 `namespace` and `name` VARBINARY",
            )),
            Some([engine, _]) if engine == "InnoDB" => Ok(Table {
                name: "orderflake_records".into(),
                read: READ.into(),
                lock: format!("{READ} FOR UPDATE"),
                insert: INSERT.into(),
                update: UPDATE.into(),
                list: LIST.into(),
                namespaces: "SELECT DISTINCT namespace FROM orderflake_records".into(),
                timeline: SERVER_ID.into(),
            }),
            _ => Err(ErrorKind::Config.error(
                "`orderflake_records` is not an InnoDB table, so it may lose writes; run `ALTER \
                 TABLE orderflake_records ENGINE = InnoDB`",
            )),
        }
    }

    fn gapless(table: &str, timeline: &Key, _: bool) -> Statements {
        gapless::statements(table, timeline)
    }

    /// It is not prepared: if sqlx is cancelled while it prepares, the connection's next call hangs.
    async fn answer(
        connection: &mut MySqlConnection,
        sql: String,
        parameters: Vec<String>,
    ) -> sqlx::Result<Option<String>> {
        Ok(Self::first_row(connection, &gapless::with_literals(&sql, &parameters)).await?.pop())
    }

    fn is_missing_table(error: &dyn DatabaseError) -> bool {
        error.try_downcast_ref().map(MySqlDatabaseError::number) == Some(ER_NO_SUCH_TABLE)
    }

    /// With a binary log, recovery rolls back a commit that the log has lost. MariaDB's flush
    /// setting 3 syncs the commit in InnoDB too.
    fn examine(ask: &Ask<'_>) -> Result<Setup> {
        let proof = match ask(SETUP)?.as_deref() {
            Some([flush, has_binary_log, log_sync]) => require(
                matches!(flush.as_str(), "1" | "3"),
                "server does not sync each commit; set `innodb_flush_log_at_trx_commit = 1`",
            )
            .and(require(
                has_binary_log == "0" || log_sync == "1" || flush == "3",
                "server does not sync its binary log at each commit; set `sync_binlog = 1`",
            )),
            _ => Err(Doubt("server hides how it syncs commits; use one that shows it")),
        };
        let proof = proof.and(require(
            ask(SERVER_ID)?.is_some(),
            "server hides its id, so a failover would go unnoticed; use one that shows it",
        ));
        let mut has_asynchronous_replica = false;
        for query in REPLICAS {
            has_asynchronous_replica |= ask(query)?.is_some_and(|row| !row.is_empty());
        }
        Ok(Setup { proof, has_asynchronous_replica })
    }

    /// No other server is known to have every write. Semi-synchronous replication gives up waiting
    /// without an error, and a promoted replica need not have applied what it received.
    fn timeline(ask: &Ask<'_>, query: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        let server = ask(query)?.map(|row| row.concat());
        Ok(server.map(|server| Timeline::new(&server, earlier == Some(&server))))
    }

    fn is_denial(error: &dyn DatabaseError) -> bool {
        let number = error.try_downcast_ref().map(MySqlDatabaseError::number);
        number.is_some_and(|number| DENIALS.contains(&number))
    }

    fn is_conflict(error: &dyn DatabaseError) -> bool {
        let number = error.try_downcast_ref().map(MySqlDatabaseError::number);
        matches!(number, Some(ER_CHECKREAD | ER_LOCK_WAIT_TIMEOUT | ER_LOCK_DEADLOCK))
    }
}
