//! The statements of a gapless draw.

use crate::store::Key;
use crate::store::gapless::{ConnectionRule, Statements, TransactionTest};

/// The identity's second word. In hexadecimal, it has no space.
const SERVER: &str = "
    HEX(CONCAT_WS(' ', @@hostname, @@port, @@datadir, DATABASE(), @@server_id /*!50700 , @@server_uuid */,
        @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog))";

/// A write gives no row here, so a draw is a `lock` and a `write`. Locking by an insert takes no lock on
/// the gap where a missing row would be, which would hold up other counts. It would lock the timeline
/// record if it read that, so only `read_locked` does.
pub(super) fn statements(table: &str, timeline: &Key) -> Statements {
    let identity_in = |namespace: &str| {
        format!(
            "CONVERT(CONCAT(COALESCE((SELECT t.version FROM {table} AS t
                WHERE t.namespace = {namespace} AND t.name = {}), 'none'), ' ', {SERVER}) USING utf8mb4)",
            literal(timeline.name())
        )
    };
    let is_allowed = |ours: &str, trusted: &str| {
        format!("CAST({ours} AS BINARY) = CAST({trusted} AS BINARY) AND @@autocommit")
    };
    let is_our_server = is_allowed(SERVER, "SUBSTRING_INDEX(?, ' ', -1)");
    let is_ours = is_allowed(&identity_in("r.namespace"), "?");
    let read = format!(
        "SELECT CONVERT(CONCAT(version, ' ', value) USING utf8mb4) AS answer FROM {table} AS r
        WHERE namespace = ? AND name = ?"
    );
    Statements {
        identity: format!("SELECT {} AS answer", identity_in(&literal(timeline.namespace()))),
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
            WHERE {is_our_server} ON DUPLICATE KEY UPDATE version = {table}.version"
        ),
        read_locked: Some(format!("{read} AND {is_ours} FOR UPDATE")),
        read,
        write: format!(
            "UPDATE {table} SET version = ?, value = ? WHERE namespace = ? AND name = ? AND version = ?"
        ),
        needs_committed_row: true,
    }
}

/// Puts each parameter in place of its `?`.
pub(super) fn with_literals(sql: &str, parameters: &[String]) -> String {
    let (mut filled, mut parameters) = (String::new(), parameters.iter());
    for part in sql.split('?') {
        filled += part;
        filled.extend(parameters.next().map(|text| literal(text)));
    }
    filled
}

/// In hexadecimal, it stays text in any SQL mode.
fn literal(text: &str) -> String {
    let digits: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("_utf8mb4 X'{digits}'")
}
