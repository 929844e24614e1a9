//! What a server must show before it may keep counts.
//!
//! Each store lists the facts that together mean that no acknowledged write is lost. A fact that
//! the server hides counts as false.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::error::{ErrorKind, Result};
use crate::threads::{lock, report};

/// The first fact that a server did not show, and the fix. It reads on from "this server".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Doubt(pub(super) &'static str);

pub type Proof = Result<(), Doubt>;

/// A database's answer to whether it keeps counts.
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
#[derive(Debug)]
pub struct Setup {
    pub(super) proof: Proof,
    /// It has a replica that would not be known to have every write.
    pub(super) has_asynchronous_replica: bool,
}

/// Runs a query, and gives its first row. `None` if the server hides what it asks for.
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
pub type Ask<'a> = dyn Fn(&str) -> Result<Option<Vec<String>>> + 'a;

pub(super) fn require(fact: bool, otherwise: &'static str) -> Proof {
    if fact { Ok(()) } else { Err(Doubt(otherwise)) }
}

pub(super) fn refuse_unless_proven(proof: Proof, server: &str) -> Result<()> {
    proof.map_err(|Doubt(doubt)| {
        ErrorKind::Config.error(format!(
            "a lost count repeats numbers, and this {server} {doubt}, or accept the risk with \
             `?volatile_counts=true` in the URL or the store's `allow_volatile_counts`"
        ))
    })
}

/// What a store has noticed of its server, for [`Store::warning`](super::Store::warning).
#[derive(Default)]
pub(super) struct Warnings(Mutex<BTreeSet<&'static str>>);

impl Warnings {
    pub fn joined(&self) -> Option<String> {
        let warnings: Vec<_> = lock(&self.0).iter().copied().collect();
        (!warnings.is_empty()).then(|| warnings.join("; also, "))
    }

    /// Logs the warning when it begins to apply.
    pub fn set(&self, warning: &'static str, applies: bool) {
        if !applies {
            lock(&self.0).remove(warning);
        } else if lock(&self.0).insert(warning) {
            report!(warn, "{warning}");
        }
    }
}

#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
impl Setup {
    /// As [`Store::incarnation`](super::Store::incarnation). `run` asks for a text that changes when
    /// the server restarts.
    pub(super) fn incarnation(&self, ask: &Ask<'_>, run: &str) -> Result<Option<String>> {
        if self.proof.is_ok() {
            return Ok(None);
        }
        Ok(Some(ask(run)?.unwrap_or_default().concat()))
    }

    pub(super) fn check_keeps_counts(&self, server: &str, warnings: &Warnings) -> Result<()> {
        const FAILOVER_STOPS_COUNTS: &str = "the database has a replica that may lack its latest \
            writes, so a failover would stop counts until `adopt` and `resume`; on PostgreSQL, \
            `synchronous_standby_names` avoids that";
        warnings.set(FAILOVER_STOPS_COUNTS, self.has_asynchronous_replica);
        refuse_unless_proven(self.proof, server)
    }
}
