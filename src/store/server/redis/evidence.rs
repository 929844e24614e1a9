//! What a Redis server shows of its durability and its failovers.

use std::collections::HashMap;

use redis::InfoDict;

use crate::store::proof::{Doubt, require};
use crate::store::timeline::Timeline;

/// How a count gets to the disk before it is issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syncing {
    /// The server syncs before it answers.
    EachWrite,
    /// The store follows each write with `WAITAOF`.
    OnRequest,
}

pub(super) struct Evidence {
    /// Empty if the command is renamed or denied.
    pub info: InfoDict,
    /// What `CONFIG GET` says of syncing. Likewise.
    pub config: HashMap<String, String>,
    pub has_waitaof: bool,
}

impl Evidence {
    pub fn prove(&self) -> Result<Syncing, Doubt> {
        let info = &self.info;
        let is_persistent = info
            .get::<bool>("aof_enabled")
            .ok_or(Doubt("does not say whether it has append-only persistence; allow `INFO`"))?;
        require(
            is_persistent,
            "has no append-only persistence; set `appendonly yes` and `appendfsync always`",
        )?;

        let policy = info.get::<String>("maxmemory_policy");
        let is_unlimited = info.get::<u64>("maxmemory") == Some(0);
        // A `volatile-` policy evicts only keys that expire, and ours never do.
        let keeps_keys = match policy.as_deref() {
            Some(policy) if policy.starts_with("allkeys-") => is_unlimited,
            Some(policy) => policy == "noeviction" || policy.starts_with("volatile-"),
            None => return Err(Doubt("hides its eviction policy; use a server that shows it")),
        };
        require(keeps_keys, "may evict any key; set `maxmemory-policy noeviction`")?;

        let followers = (info.get::<usize>("connected_slaves"))
            .filter(|_| info.contains_key(&"master_replid2"))
            .ok_or(Doubt("hides its replication; use a server that shows it"))?;
        // `redis-cli --rdb` follows the server too, but listens on no port.
        let is_backup =
            |n| info.get::<String>(&format!("slave{n}")).is_some_and(|s| s.contains(",port=0,"));
        let is_cluster = info.get::<bool>("cluster_enabled") == Some(true);
        require((0..followers).all(is_backup) && !is_cluster, CAN_FAIL_OVER.0)?;
        require(
            info.get::<String>("role").as_deref() == Some("master"),
            "is a replica, whose own writes do not last; connect to the primary",
        )?;

        let setting = |name| self.config.get(name).map(String::as_str);
        match (setting("appendfsync"), setting("no-appendfsync-on-rewrite")) {
            (Some("always"), Some("no")) => Ok(Syncing::EachWrite),
            (Some("always" | "everysec") | None, _) if self.has_waitaof => Ok(Syncing::OnRequest),
            (None, _) => Err(Doubt(
                "hides whether it syncs each write, and has no `WAITAOF`; set `appendfsync always` \
                 and allow `CONFIG GET`",
            )),
            _ => Err(Doubt(
                "does not sync each write, so a power cut loses some; set `appendfsync always` and \
                 `no-appendfsync-on-rewrite no`",
            )),
        }
    }
}

pub(super) const CAN_FAIL_OVER: Doubt = Doubt(
    "has replicas, Sentinel or Cluster, where a failover loses the latest writes; keep counters in \
     PostgreSQL",
);

/// What stays true of a server's process, and so need be read only once for a connection.
#[derive(Clone)]
pub(super) struct Run {
    id: String,
    was_replica: bool,
}

impl Run {
    pub fn of(info: &InfoDict) -> Option<Self> {
        let was_replica = info.get::<u64>("total_net_repl_input_bytes").is_some_and(|n| n > 0);
        Some(Self { id: info.get("run_id")?, was_replica })
    }

    /// Replication is never synchronous, so no promoted server is known to have the earlier writes.
    ///
    /// A promotion keeps the old replication id as `master_replid2`, until the backlog is freed. A
    /// cluster has one incarnation for all its shards, so there a restart of the shard counts too.
    pub fn timeline(
        &self,
        replication: &InfoDict,
        is_cluster: bool,
        earlier: Option<&str>,
    ) -> Option<Timeline> {
        if replication.get::<String>("master_replid2")?.contains(|digit| digit != '0') {
            let token = format!("{}-{}", self.id, replication.get::<String>("master_replid")?);
            return Some(Timeline::new(&token, earlier == Some(&token)));
        }
        let is_same_run = earlier.is_some_and(|earlier| earlier.starts_with(&self.id));
        Some(Timeline::new(&self.id, is_same_run || !(self.was_replica || is_cluster)))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const LINES: [&str; 5] = [
        "aof_enabled:1",
        "maxmemory_policy:noeviction",
        "connected_slaves:0",
        "master_replid2:0",
        "role:master",
    ];

    fn prove(lines: &[&str]) -> Result<Syncing, Doubt> {
        let info = InfoDict::new(&lines.join("\n"));
        Evidence { info, config: HashMap::new(), has_waitaof: true }.prove()
    }

    #[test]
    fn every_fact_must_be_shown() {
        assert_eq!(prove(&LINES), Ok(Syncing::OnRequest));
        for hidden in LINES {
            let shown: Vec<_> = LINES.into_iter().filter(|&line| line != hidden).collect();
            assert!(prove(&shown).is_err(), "{hidden}");
        }
    }

    #[rstest]
    #[case("role:slave", false)]
    #[case("connected_slaves:1\nslave0:ip=127.0.0.1,port=6380,state=online", false)]
    #[case::backup("connected_slaves:1\nslave0:ip=127.0.0.1,port=0,state=wait_bgsave", true)]
    #[case("maxmemory_policy:volatile-lru\nmaxmemory:9", true)]
    #[case("maxmemory_policy:allkeys-lru\nmaxmemory:0", true)]
    #[case("maxmemory_policy:allkeys-lru", false)]
    #[case::upstash("maxmemory_policy:optimistic-volatile\nmaxmemory:9", false)]
    fn only_a_known_policy_on_a_lone_primary_is_trusted(
        #[case] lines: &str,
        #[case] expected: bool,
    ) {
        assert_eq!(prove(&[&LINES.join("\n"), lines]).is_ok(), expected);
    }
}
