//! Sending a command to the primary that holds a key.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::cluster_async::ClusterConnection;
use redis::cluster_routing::{
    MultipleNodeRoutingInfo, Route, RoutingInfo, SingleNodeRoutingInfo, SlotAddr,
};
use redis::{Cmd, FromRedisValue, InfoDict, RedisError, RedisResult, ToRedisArgs, Value};

use super::evidence::{Evidence, Run};
use super::scripts::ADD;
use super::url::{Sentinels, Topology};
use super::witnesses::{Address, Shard, Witnesses, connect};
use crate::store::timeline::Timeline;

/// Replies which mean that another server now holds the key, and that nothing was written.
const REDIRECTIONS: &[&str] = &["MOVED", "ASK", "READONLY", "CLUSTERDOWN"];

pub(super) struct Connection {
    link: Link,
    /// The last command was answered, and not with a redirection.
    pub is_reusable: bool,
    /// The name of [`ADD`] in the server's script cache, until the server denies `EVALSHA`.
    add_digest: Option<String>,
    run: Option<Run>,
}

enum Link {
    Single(MultiplexedConnection),
    Sentinel { link: MultiplexedConnection, primary: Address, witnesses: Witnesses },
    Cluster { link: ClusterConnection, witnesses: Witnesses },
}

/// One of a cluster's primaries. `None` is the only primary.
pub(super) type Primary = Option<Address>;

impl Connection {
    pub async fn open(topology: &Topology, timeout: Duration) -> RedisResult<Self> {
        let link = match topology {
            Topology::Single(client) => Link::Single(connect(client).await?),
            Topology::Sentinel(sentinels) => {
                let Sentinels { addresses, service, login, primary_login } = &**sentinels;
                let mut witnesses = Witnesses::new(login.clone(), timeout);
                let primary = witnesses.primary_of_service(addresses, service).await?;
                let link = primary_login.connect(primary.clone()).await?;
                Link::Sentinel { link, primary, witnesses }
            }
            Topology::Cluster(client, login) => Link::Cluster {
                link: client.get_async_connection().await?,
                witnesses: Witnesses::new(login.clone(), timeout),
            },
        };
        let add_digest = Some(redis::Script::new(ADD).get_hash().into());
        Ok(Self { link, is_reusable: true, add_digest, run: None })
    }

    fn is_cluster(&self) -> bool {
        matches!(self.link, Link::Cluster { .. })
    }

    pub async fn query<T: FromRedisValue>(&mut self, hash: &str, command: &Cmd) -> RedisResult<T> {
        let route = || SingleNodeRoutingInfo::SpecificNode(Route::with_key(hash, SlotAddr::Master));
        self.send(command, || RoutingInfo::SingleNode(route())).await
    }

    pub async fn eval<T: FromRedisValue>(
        &mut self,
        script: &str,
        hash: &str,
        arguments: impl ToRedisArgs,
    ) -> RedisResult<T> {
        self.query(hash, &script_command("EVAL", script, hash, arguments)).await
    }

    /// Runs [`ADD`]. If the timeline is wanted, and one server alone can tell it, it is asked for in
    /// the same round trip.
    pub async fn add(
        &mut self,
        hash: &str,
        arguments: impl ToRedisArgs,
        wants_timeline: bool,
    ) -> RedisResult<Option<(u64, Option<Timeline>)>> {
        // The script is sent whole only if the server has refused to run it from its cache.
        if let Some(digest) = &self.add_digest {
            let command = script_command("EVALSHA", digest, hash, &arguments);
            match unless_denied(self.send_add(hash, command, wants_timeline).await) {
                Ok(Some(answer)) => return Ok(answer),
                Ok(None) => self.add_digest = None,
                Err(error) if error.code() == Some("NOSCRIPT") => {}
                Err(error) => return Err(error),
            }
        }
        self.send_add(hash, script_command("EVAL", ADD, hash, arguments), wants_timeline).await
    }

    async fn send_add(
        &mut self,
        hash: &str,
        command: Cmd,
        wants_timeline: bool,
    ) -> RedisResult<Option<(u64, Option<Timeline>)>> {
        let (Link::Single(link), Some(run), true) = (&mut self.link, &self.run, wants_timeline)
        else {
            let last: Option<u64> = self.query(hash, &command).await?;
            return Ok(last.map(|last| (last, None)));
        };
        let mut both = redis::pipe();
        both.add_command(command).cmd("INFO").arg("replication");
        self.is_reusable = false;
        let mut replies = link.send_packed_commands(&both, 0, 2).await?;
        let info = replies.pop().and_then(|info| InfoDict::from_redis_value(info).ok());
        let timeline = info.and_then(|info| run.timeline(&info, false, None));
        let last: Option<u64> = self.read_reply(Ok(replies.pop().unwrap_or(Value::Nil)))?;
        Ok(last.map(|last| (last, timeline)))
    }

    pub async fn query_at<T: FromRedisValue>(
        &mut self,
        primary: &Primary,
        command: &Cmd,
    ) -> RedisResult<T> {
        let Some((host, port)) = primary.clone() else { return self.query("", command).await };
        let route = SingleNodeRoutingInfo::ByAddress { host, port };
        self.send(command, || RoutingInfo::SingleNode(route)).await
    }

    /// It asks with `SCAN`, which the caller needs anyway.
    pub async fn primaries(&mut self) -> RedisResult<Vec<Primary>> {
        if !self.is_cluster() {
            return Ok(vec![None]);
        }
        let all = || RoutingInfo::MultiNode((MultipleNodeRoutingInfo::AllMasters, None));
        let answers: Vec<(String, Value)> = self.send(redis::cmd("SCAN").arg(0), all).await?;
        let primary = |(address, _): &(String, Value)| {
            let parts = address.rsplit_once(':');
            let parts = parts.and_then(|(host, port)| Some((host.into(), port.parse().ok()?)));
            parts.map(Some).ok_or((redis::ErrorKind::Client, "a node has no port").into())
        };
        answers.iter().map(primary).collect()
    }

    /// `INFO` of the primary that holds `hash`. It is empty if the command is renamed or denied.
    pub async fn info(&mut self, hash: &str, section: Option<&str>) -> RedisResult<InfoDict> {
        let info = self.query_unless_hidden(hash, redis::cmd("INFO").arg(section)).await?;
        Ok(info.unwrap_or_else(|| InfoDict::new("")))
    }

    /// It is asked often, so it asks for as little as it can.
    pub async fn timeline(
        &mut self,
        hash: &str,
        earlier: Option<&str>,
    ) -> RedisResult<Option<Timeline>> {
        // A cluster's connection reaches many processes.
        let known = self.run.clone().filter(|_| !self.is_cluster());
        let info = self.info(hash, known.as_ref().map(|_| "replication")).await?;
        self.run = known.or_else(|| Run::of(&info));
        Ok(self.run.as_ref().and_then(|run| run.timeline(&info, self.is_cluster(), earlier)))
    }

    pub async fn evidence(&mut self) -> RedisResult<Evidence> {
        let info = self.info("", None).await?;
        let mut config = redis::cmd("CONFIG");
        config.arg(("GET", "*appendfsync*"));
        let config = self.query_unless_hidden("", &config).await?.unwrap_or_default();
        // It asks for no sync, and so answers at once.
        let mut wait = redis::cmd("WAITAOF");
        wait.arg((0, 0, 1));
        let has_waitaof = self.query_unless_hidden::<(u32, u32)>("", &wait).await?.is_some();
        Ok(Evidence { info, config, has_waitaof })
    }

    /// Returns once this connection's writes are on the disk. The store's deadline ends the wait.
    pub async fn wait_for_disk(&mut self) -> RedisResult<()> {
        let (synced, _replicas): (u32, u32) =
            self.query("", redis::cmd("WAITAOF").arg((1, 0, 0))).await?;
        if synced == 0 {
            return Err((redis::ErrorKind::Client, "the server did not sync the write").into());
        }
        Ok(())
    }

    /// Runs a request about `hash`, and fails unless its server is still the primary afterwards.
    pub async fn confirmed<T>(
        &mut self,
        topology: &Topology,
        hash: &str,
        request: impl AsyncFnOnce(&mut Self) -> RedisResult<T>,
    ) -> RedisResult<T> {
        let shard = match &self.link {
            Link::Cluster { witnesses, .. } => {
                let seed_host = witnesses.seed_host();
                Some(Shard::holding(hash, self.query(hash, &Shard::question()).await?, &seed_host)?)
            }
            _ => None,
        };
        let answer = request(self).await?;
        self.is_reusable = false;
        self.is_reusable = match (&mut self.link, topology, shard) {
            (Link::Sentinel { primary, witnesses, .. }, Topology::Sentinel(sentinels), _) => {
                let Sentinels { addresses, service, .. } = &**sentinels;
                witnesses.primary_of_service(addresses, service).await? == *primary
            }
            (Link::Cluster { witnesses, .. }, _, Some(shard)) => {
                witnesses.primary_of_shard(&shard, hash).await? == shard.primary_id
            }
            _ => true,
        };
        if !self.is_reusable {
            return Err((redis::ErrorKind::Client, "the server is no longer the primary").into());
        }
        Ok(answer)
    }

    /// Unlike [`unless_denied`], for a request whose failure is only a missing fact.
    async fn query_unless_hidden<T: FromRedisValue>(
        &mut self,
        hash: &str,
        command: &Cmd,
    ) -> RedisResult<Option<T>> {
        match self.query(hash, command).await {
            Err(error) if matches!(error.code(), Some("ERR" | "NOPERM")) => Ok(None),
            answer => answer.map(Some),
        }
    }

    async fn send<T: FromRedisValue>(
        &mut self,
        command: &Cmd,
        routing: impl FnOnce() -> RoutingInfo,
    ) -> RedisResult<T> {
        self.is_reusable = false;
        let reply = match &mut self.link {
            Link::Single(link) | Link::Sentinel { link, .. } => {
                link.send_packed_command(command).await
            }
            Link::Cluster { link, .. } => link.route_command(command.clone(), routing()).await,
        };
        self.read_reply(reply)
    }

    fn read_reply<T: FromRedisValue>(&mut self, reply: RedisResult<Value>) -> RedisResult<T> {
        let answer = reply.and_then(Value::extract_error);
        self.is_reusable =
            answer.as_ref().err().is_none_or(|e| e.code().is_some() && !is_redirection(e));
        Ok(T::from_redis_value(answer?)?)
    }
}

fn script_command(name: &str, script: &str, hash: &str, arguments: impl ToRedisArgs) -> Cmd {
    let mut command = Cmd::with_capacity(9, 256);
    command.arg((name, script, "1", hash, arguments));
    command
}

/// Before Redis 7, a script's error is an `ERR` that quotes the code.
pub(super) fn is_redirection(error: &RedisError) -> bool {
    error.code().is_some_and(|code| REDIRECTIONS.contains(&code))
        || error.detail().is_some_and(|detail| detail.contains("-READONLY"))
}

/// `None` if the command is renamed or denied.
pub(super) fn unless_denied<T>(answer: RedisResult<T>) -> RedisResult<Option<T>> {
    let is_unknown = |e: &RedisError| e.detail().is_some_and(|d| d.starts_with("unknown command"));
    match answer {
        Err(error) if error.code() == Some("NOPERM") || is_unknown(&error) => Ok(None),
        answer => answer.map(Some),
    }
}
