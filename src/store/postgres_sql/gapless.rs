//! The statements of a gapless draw.

use super::{DURABLY, literal};
use crate::store::Key;
use crate::store::gapless::{Statements, TransactionTest};

/// `table` is quoted. A parameter is cast from text, so that any driver can bind a string to it.
pub(crate) fn statements(table: &str, timeline: &Key) -> Statements {
    // A new timeline takes a restart, a promotion, or a new id for the database or the table. A catalog's
    // path holds the database's id, and saves the 8 µs of asking `pg_database`.
    let ids =
        format!("pg_relation_filepath('pg_catalog.pg_class'), {}::regclass::oid", literal(table));
    let identity_in = |namespace: &str| {
        format!(
            "concat_ws(' ',
                coalesce((SELECT version FROM {table} WHERE namespace = {namespace} AND name = {}), 'none'),
                extract(epoch FROM pg_postmaster_start_time()), pg_is_in_recovery(), {ids},
                current_setting('fsync'), current_setting('synchronous_standby_names'))",
            literal(timeline.name())
        )
    };
    let identity = identity_in("$1::text");
    let [start, step, span, limit] = [5, 6, 7, 8].map(|number| format!("${number}::text::bigint"));
    let insert = format!(
        "INSERT INTO {table} AS r (namespace, name, version, value) SELECT $1::text, $2::text, $3::text"
    );
    let or_update = "ON CONFLICT (namespace, name) DO UPDATE SET";
    let last = "substr(r.value, 9)::bigint";
    // The setting is never empty. It is tested only so that the one column has it made.
    let durable = |answer: &str| {
        format!("RETURNING CASE WHEN ({DURABLY}) = '' THEN NULL ELSE {answer} END AS answer")
    };
    let lock_table = format!("LOCK TABLE {table} IN ROW EXCLUSIVE MODE");
    Statements {
        identity: format!("SELECT {} AS answer", identity_in(&literal(timeline.namespace()))),
        transaction_test: TransactionTest::FailsOutside(vec![lock_table]),
        begun_test: None,
        connection_rule: None,
        // `CASE` keeps the cast from seeing anything but a count of at most 18 digits.
        draw: Some(format!(
            "{insert}, 'v1 last=' || ({start} - {step} + {span}) WHERE {identity} = $4::text
            {or_update} version = $3, value = 'v1 last=' || ({last} + {span})
            WHERE CASE WHEN r.value ~ '^v1 last=[0-9]+$' AND octet_length(r.value) <= 26
                THEN {last} BETWEEN {start} AND {limit} - {span} AND ({last} - {start}) % {step} = 0 END
            {}",
            durable("substr(value, 9)")
        )),
        lock: format!(
            "{insert}, $4::text WHERE {identity} = $5::text {or_update} value = r.value {}",
            durable("version || ' ' || value")
        ),
        read_locked: None,
        read: format!(
            "SELECT version || ' ' || value AS answer FROM {table} WHERE namespace = $1 AND name = $2"
        ),
        write: format!(
            "UPDATE {table} SET version = $1, value = $2 WHERE namespace = $3 AND name = $4
            AND version = $5 RETURNING version || ' ' || value AS answer"
        ),
        needs_committed_row: false,
    }
}
