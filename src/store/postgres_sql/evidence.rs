//! What a PostgreSQL server shows of its durability and its failovers, to an ordinary role.

use std::fmt;

use crate::error::Result;
use crate::store::proof::{Ask, Doubt, Setup, require};
use crate::store::timeline::Timeline;

/// Changes when the server restarts, or another takes over.
pub(crate) const RUN: &str = "SELECT extract(epoch FROM pg_postmaster_start_time())::text";

/// A standby has no timeline of its own.
///
/// A promoted server keeps the last position that it received from a primary. One restored from a
/// backup has none or, if it only asked to stream, the start of a segment, which is whole MiB.
pub(super) const TIMELINE: &str = "
    SELECT CASE WHEN pg_is_in_recovery() THEN ''
            ELSE left(pg_walfile_name(pg_current_wal_lsn()), 8) END,
        (current_setting('synchronous_standby_names') <> '')::text,
        ((pg_last_wal_receive_lsn() >= pg_last_wal_replay_lsn()
            AND (pg_last_wal_receive_lsn() - '0/0') % 1048576 <> 0) IS TRUE)::text,
        (pg_control_system()).system_identifier::text";

/// A timeline also has the database's id, so the role must be able to read those.
const ANY_DATABASE_ID: &str = "(SELECT min(oid)::text FROM pg_database)";

/// Neon turns `fsync` off, and commits to its storage nodes as the standby `walproposer`.
const SYNCS: &str = "(current_setting('fsync') = 'on'
    OR current_setting('synchronous_standby_names') = 'walproposer')::text";

const ASYNCHRONOUS_STANDBY: &str = "
    SELECT 'found' WHERE current_setting('synchronous_standby_names') = '' AND (
        EXISTS (SELECT FROM pg_replication_slots WHERE slot_type = 'physical')
        OR EXISTS (SELECT FROM pg_stat_replication WHERE application_name <> 'pg_basebackup'
            AND NOT EXISTS (SELECT FROM pg_replication_slots WHERE active_pid = pid)))";

/// Whether an error's SQLSTATE means that the server will not say: a missing privilege or function,
/// or one that the host has turned off.
pub(crate) fn is_denial(code: &str) -> bool {
    matches!(code, "42501" | "42883" | "0A000" | "55000")
}

pub(crate) fn examine(ask: &Ask<'_>) -> Result<Setup> {
    let proof = match ask(&format!("{TIMELINE}, {ANY_DATABASE_ID}, {SYNCS}"))?.as_deref() {
        Some([.., syncs]) => {
            require(syncs == "true", "does not sync its commits; set `fsync = on`")
        }
        _ => Err(Doubt(
            "hides its timeline, as Aurora does, so a failover would go unnoticed; allow \
             `pg_current_wal_lsn`, `pg_walfile_name`, `pg_last_wal_receive_lsn`, \
             `pg_last_wal_replay_lsn`, `pg_control_system` and reading `pg_database`",
        )),
    };
    let has_asynchronous_replica = ask(ASYNCHRONOUS_STANDBY)?.is_some_and(|row| !row.is_empty());
    Ok(Setup { proof, has_asynchronous_replica })
}

/// `row` answers [`Table::timeline`](super::Table::timeline).
pub(crate) fn timeline(row: &[String], earlier: Option<&str>) -> Option<Timeline> {
    let [number, is_synchronous, was_streaming, system, table] = row else { return None };
    let number = u32::from_str_radix(number, 16).ok()?;
    let lineage = format!("{system}.{table}");
    let now = Token { lineage: &lineage, number, is_synchronous: is_synchronous == "true" };
    let has_earlier_writes = (earlier.and_then(Token::parse))
        .is_some_and(|earlier| now.has_writes_of(&earlier, was_streaming == "true"));
    Some(Timeline::new(now.to_string(), has_earlier_writes))
}

/// Stored as `SYSTEM.DATABASE.TABLE-NUMBER-sync` or `-async`.
struct Token<'a> {
    /// The ids of the cluster, the database and the table. Restoring a dump or a copy changes one of them.
    lineage: &'a str,
    /// PostgreSQL's timeline, which a promotion or a point-in-time restore raises.
    number: u32,
    is_synchronous: bool,
}

impl<'a> Token<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (rest, mode) = text.rsplit_once('-')?;
        let (lineage, number) = rest.rsplit_once('-')?;
        Some(Self { lineage, number: number.parse().ok()?, is_synchronous: mode == "sync" })
    }

    fn has_writes_of(&self, earlier: &Self, was_streaming: bool) -> bool {
        // A timeline in between has left no record. It is taken to be set up like both neighbours.
        let follows = match self.number.checked_sub(earlier.number) {
            None => false,
            Some(0) => true,
            Some(1) => earlier.is_synchronous && was_streaming,
            Some(_) => earlier.is_synchronous && was_streaming && self.is_synchronous,
        };
        self.lineage == earlier.lineage && follows
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = if self.is_synchronous { "sync" } else { "async" };
        write!(f, "{}-{}-{mode}", self.lineage, self.number)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::restart("7.1-1-async", "7.1-1-async", false, true)]
    #[case::made_synchronous("7.1-1-async", "7.1-1-sync", false, true)]
    #[case::asynchronous_failover("7.1-1-async", "7.1-2-sync", true, false)]
    #[case::synchronous_failover("7.1-1-sync", "7.1-2-async", true, true)]
    #[case::restore_to_a_time("7.1-1-sync", "7.1-2-sync", false, false)]
    #[case::there_and_back("7.1-1-sync", "7.1-3-sync", true, true)]
    #[case::unknown_in_between("7.1-1-sync", "7.1-3-async", true, false)]
    #[case::old_primary("7.1-2-sync", "7.1-1-sync", true, false)]
    #[case::dump_in_another_cluster("7.1-1-sync", "8.1-1-sync", true, false)]
    #[case::dump_in_the_same_cluster("7.1-1-sync", "7.2-1-sync", true, false)]
    fn only_a_synchronous_standby_has_the_writes_of_another_timeline(
        #[case] earlier: &str,
        #[case] now: &str,
        #[case] was_streaming: bool,
        #[case] expected: bool,
    ) {
        let [earlier, token] = [earlier, now].map(|text| Token::parse(text).unwrap());
        assert_eq!(token.has_writes_of(&earlier, was_streaming), expected);
        assert_eq!(token.to_string(), now);
    }
}
