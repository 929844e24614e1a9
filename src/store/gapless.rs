//! The SQL that a gapless generator has the application's own transaction run.

use super::contract::Store;
use super::record::Key;
use crate::error::Result;

/// The largest count that a statement adds to by itself. The sum of two fits a signed 64-bit integer.
pub(crate) const LARGEST_IN_SQL: u64 = 999_999_999_999_999_999;

/// A store whose counts can be drawn in your own transaction: `PostgresStore` or `SqlStore`. It cannot
/// be implemented outside this crate.
pub trait GaplessStore: Store + Clone + SharedDatabase {
    /// sqlx's database, or `()` for a store that does not use sqlx.
    type Database;
}

/// A store's own view of the database that it shares with the application. Both calls block.
pub trait SharedDatabase: Send + Sync + 'static {
    /// What `query`, which is [`Statements::identity`], answers on the store's own connections.
    fn identity(&self, query: &str) -> Result<String>;

    /// `timeline` is the key of the namespace's timeline record.
    fn open_gapless(&self, timeline: &Key) -> Result<Statements>;
}

/// Parameters are text. A statement gives at most one row, of one text column named `answer`. Where that
/// is a record, it is the version, a space and the value.
///
/// One that takes an identity does nothing, and gives no row, on a database that has another.
#[derive(Debug)]
pub struct Statements {
    /// Gives the version of the namespace's timeline record, a space, and a text that differs between
    /// databases, even copies. That text also changes with whatever the server's proof and timeline rest
    /// on. So a store that has passed its checks needs no other until its identity changes.
    pub identity: String,
    pub transaction_test: TransactionTest,
    /// For a transaction of sqlx, where the database can end one by itself and then run statements
    /// outside it.
    pub begun_test: Option<TransactionTest>,
    /// Where a connection's own setting could let a number repeat. One that breaks the rule is treated as
    /// a connection to another database.
    pub connection_rule: Option<ConnectionRule>,
    /// Takes the namespace, name, new version and identity, then `start`, `step`, `span` and `limit`.
    /// Adds `span` to a count that is `start` plus whole steps, unless that passes `limit`, and gives the
    /// sum. A missing count is one step before `start`. `None` where a write can give no row.
    pub draw: Option<String>,
    /// Takes the namespace, name, version, value and identity. Creates that record if it is missing,
    /// locks it, and gives it. Where there is a `read_locked`, that gives it, and checks the timeline record.
    pub lock: String,
    /// Takes the namespace, name and identity, and gives the latest record whatever the snapshot.
    pub read_locked: Option<String>,
    /// Takes the namespace and name, and gives the record.
    pub read: String,
    /// Takes the new version and value, the namespace, the name and the expected version. Replaces a record
    /// that has that version, and gives it unless there is a `read_locked`.
    pub write: String,
    /// Whether transactions that wait for a new row deadlock when its creator rolls back.
    pub needs_committed_row: bool,
}

/// No database has a query for whether a transaction is open, but each refuses some statement.
#[derive(Debug)]
#[allow(dead_code, reason = "each database has one kind")]
pub enum TransactionTest {
    /// The last of them fails outside a transaction.
    FailsOutside(Vec<String>),
    /// It fails inside one, and harms nothing. Only an error with one of the `signs` is that failure,
    /// since a driver's error has nothing else in common with another's.
    FailsInside { test: &'static str, signs: &'static [&'static str], undo: Option<&'static str> },
}

#[derive(Debug)]
pub struct ConnectionRule {
    /// Gives a row if the connection keeps to it.
    pub test: String,
    pub problem: &'static str,
}
