//! The statements of a gapless draw.

use std::fmt::Write;

use crate::store::gapless::{ConnectionRule, Statements, TransactionTest};

const IDENTITY: &str = "
    CONCAT_WS(' ', @@hostname, @@port, @@datadir, DATABASE(), @@server_id /*!50700 , @@server_uuid */,
        @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog)";

/// A write gives no row here, so a draw is a `lock` and a `write`. Locking by an insert takes no lock on
/// the gap where a missing row would be, which would hold up other counts.
pub(super) fn statements(table: &str) -> Statements {
    let is_ours = format!(
        "CAST(CONVERT({IDENTITY} USING utf8mb4) AS BINARY) = CAST(? AS BINARY) AND @@autocommit"
    );
    let read = format!(
        "SELECT CONVERT(CONCAT(version, ' ', value) USING utf8mb4) AS answer FROM {table}
        WHERE namespace = ? AND name = ?"
    );
    Statements {
        identity: format!("SELECT {IDENTITY} AS answer"),
        // MySQL cannot prepare a savepoint, and other drivers prepare everything.
        transaction_test: TransactionTest::FailsInside {
            test: "SET TRANSACTION READ WRITE",
            signs: &["1568 (25001)", "while a transaction is in progress"],
            undo: None,
        },
        // sqlx would report that failure from the rollback of a draw that was cancelled.
        begun_test: Some(TransactionTest::FailsOutside(vec![
            "SAVEPOINT orderflake".into(),
            "RELEASE SAVEPOINT orderflake".into(),
        ])),
        connection_rule: Some(ConnectionRule {
            test: "SELECT 'true' AS answer FROM DUAL WHERE @@autocommit".into(),
            problem: "with `autocommit = 0`, a transaction that the server has rolled back passes for an \
                      open one, so its numbers could repeat; set `autocommit = 1` on each connection",
        }),
        draw: None,
        lock: format!(
            "INSERT INTO {table} (namespace, name, version, value) SELECT ?, ?, ?, ? FROM DUAL
            WHERE {is_ours} ON DUPLICATE KEY UPDATE version = {table}.version"
        ),
        read_locked: Some(format!("{read} AND {is_ours} FOR UPDATE")),
        read,
        write: format!(
            "UPDATE {table} SET version = ?, value = ? WHERE namespace = ? AND name = ? AND version = ?"
        ),
        needs_committed_row: true,
        has_server: true,
    }
}

/// Puts each parameter in place of its `?`. In hexadecimal, it stays text in any SQL mode.
pub(super) fn with_literals(sql: &str, parameters: &[String]) -> String {
    let (mut filled, mut parameters) = (String::new(), parameters.iter());
    for part in sql.split('?') {
        filled += part;
        if let Some(text) = parameters.next() {
            filled += "_utf8mb4 X'";
            text.bytes().for_each(|byte| _ = write!(filled, "{byte:02x}"));
            filled += "'";
        }
    }
    filled
}
