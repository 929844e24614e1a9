//! Sending a command to the primary that holds a key.

use redis::aio::MultiplexedConnection;
use redis::cluster_async::ClusterConnection;
use redis::cluster_routing::{
    MultipleNodeRoutingInfo, Route, RoutingInfo, SingleNodeRoutingInfo, SlotAddr,
};
use redis::{
    AsyncConnectionConfig, Cmd, FromRedisValue, InfoDict, RedisError, RedisResult, ToRedisArgs,
    Value,
};

use super::scripts::ADD;
use super::url::Topology;

/// Replies which mean that another server now holds the key, and that nothing was written.
const REDIRECTIONS: &[&str] = &["MOVED", "ASK", "READONLY", "CLUSTERDOWN"];

pub(super) struct Connection {
    link: Link,
    /// The last command was answered, and not with a redirection.
    pub is_reusable: bool,
    /// The name of [`ADD`] in the server's script cache, until the server denies `EVALSHA`.
    add_digest: Option<String>,
}

enum Link {
    Primary(MultiplexedConnection),
    Cluster(ClusterConnection),
}

/// The host and port of one of a cluster's primaries. `None` is the only primary.
pub(super) type Primary = Option<(String, u16)>;

impl Connection {
    pub async fn open(topology: &Topology) -> RedisResult<Self> {
        // The store's deadline covers both.
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let link = match topology {
            Topology::Single(client) => {
                Link::Primary(client.get_multiplexed_async_connection_with_config(&config).await?)
            }
            Topology::Sentinel(sentinels) => {
                Link::Primary(sentinels.client()?.get_async_connection_with_config(&config).await?)
            }
            Topology::Cluster(client) => Link::Cluster(client.get_async_connection().await?),
        };
        let add_digest = Some(redis::Script::new(ADD).get_hash().into());
        Ok(Self { link, is_reusable: true, add_digest })
    }

    pub fn is_cluster(&self) -> bool {
        matches!(self.link, Link::Cluster(_))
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

    /// Runs [`ADD`]. The script is sent whole only if the server has refused to run it from its cache.
    pub async fn add(
        &mut self,
        hash: &str,
        arguments: impl ToRedisArgs,
    ) -> RedisResult<Option<u64>> {
        if let Some(digest) = &self.add_digest {
            let command = script_command("EVALSHA", digest, hash, &arguments);
            match unless_denied(self.query(hash, &command).await) {
                Ok(Some(answer)) => return Ok(answer),
                Ok(None) => self.add_digest = None,
                Err(error) if error.code() == Some("NOSCRIPT") => {}
                Err(error) => return Err(error),
            }
        }
        self.eval(ADD, hash, arguments).await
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
    /// `CONFIG` would say more, but is more often disabled.
    pub async fn info(&mut self, hash: &str) -> RedisResult<InfoDict> {
        match self.query(hash, &redis::cmd("INFO")).await {
            Err(error) if is_denial(&error) => Ok(InfoDict::new("")),
            answer => answer,
        }
    }

    /// As [`info`](Self::info), for every primary.
    pub async fn info_of_all(&mut self) -> RedisResult<Vec<InfoDict>> {
        if !self.is_cluster() {
            return Ok(vec![self.info("").await?]);
        }
        let all = || RoutingInfo::MultiNode((MultipleNodeRoutingInfo::AllMasters, None));
        match self.send::<Vec<(String, InfoDict)>>(&redis::cmd("INFO"), all).await {
            Err(error) if is_denial(&error) => Ok(vec![InfoDict::new("")]),
            answer => Ok(answer?.into_iter().map(|(_address, info)| info).collect()),
        }
    }

    async fn send<T: FromRedisValue>(
        &mut self,
        command: &Cmd,
        routing: impl FnOnce() -> RoutingInfo,
    ) -> RedisResult<T> {
        self.is_reusable = false;
        let reply = match &mut self.link {
            Link::Primary(link) => link.send_packed_command(command).await,
            Link::Cluster(link) => link.route_command(command.clone(), routing()).await,
        };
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

fn is_denial(error: &RedisError) -> bool {
    matches!(error.code(), Some("ERR" | "NOPERM"))
}

/// `None` if the command is renamed or denied.
pub(super) fn unless_denied<T>(answer: RedisResult<T>) -> RedisResult<Option<T>> {
    let is_unknown = |e: &RedisError| e.detail().is_some_and(|d| d.starts_with("unknown command"));
    match answer {
        Err(error) if error.code() == Some("NOPERM") || is_unknown(&error) => Ok(None),
        answer => answer.map(Some),
    }
}
