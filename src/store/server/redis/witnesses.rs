//! Asking other servers which one is the primary.
//!
//! A primary that has been replaced goes on taking writes until it hears of that, some 10 s later
//! under Sentinel. So a reservation counts only if most witnesses still name its server afterwards.
//! A quarantine on the new primary begins only once most of them name that one, and so it begins
//! after every reservation that counted on the old.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::cluster_routing::{Route, SlotAddr};
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionAddr, ConnectionInfo, ErrorKind, FromRedisValue,
    RedisError, RedisResult, TlsCertificates, Value,
};

/// A host and a port.
pub(super) type Address = (String, u16);

/// How many of a cluster's nodes are asked, so that a large cluster costs no more.
const MAX_CLUSTER_WITNESSES: usize = 5;

/// The credentials and TLS settings for servers whose addresses are learnt later.
#[derive(Clone)]
pub(super) struct Login {
    pub info: ConnectionInfo,
    pub certificates: Option<TlsCertificates>,
}

impl Login {
    pub async fn connect(&self, (host, port): Address) -> RedisResult<MultiplexedConnection> {
        let address = match *self.info.addr() {
            ConnectionAddr::TcpTls { insecure, .. } => {
                ConnectionAddr::TcpTls { host, port, insecure, tls_params: None }
            }
            _ => ConnectionAddr::Tcp(host, port),
        };
        connect(&client(self.info.clone().set_addr(address), self.certificates.clone())?).await
    }
}

pub(super) fn client(
    info: ConnectionInfo,
    certificates: Option<TlsCertificates>,
) -> RedisResult<Client> {
    match certificates {
        Some(certificates) => Client::build_with_tls(info, certificates),
        None => Client::open(info),
    }
}

pub(super) async fn connect(client: &Client) -> RedisResult<MultiplexedConnection> {
    // The store's deadline covers both.
    let config =
        AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
    client.get_multiplexed_async_connection_with_config(&config).await
}

pub(super) fn address_of(info: &ConnectionInfo) -> Option<Address> {
    match info.addr() {
        ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
            Some((host.clone(), *port))
        }
        _ => None,
    }
}

pub(super) struct Witnesses {
    login: Login,
    /// That of a whole call to the store.
    timeout: Duration,
    links: HashMap<Address, MultiplexedConnection>,
    /// These are asked last, so that a hung one is seldom waited for.
    silent: HashSet<Address>,
}

impl Witnesses {
    pub fn new(login: Login, timeout: Duration) -> Self {
        Self { login, timeout, links: HashMap::new(), silent: HashSet::new() }
    }

    /// The primary of `service`, as most of `sentinels` see it.
    pub async fn primary_of_service(
        &mut self,
        sentinels: &[Address],
        service: &str,
    ) -> RedisResult<Address> {
        let mut question = redis::cmd("SENTINEL");
        question.arg(("GET-MASTER-ADDR-BY-NAME", service));
        self.vote(sentinels, &question, |answer| {
            let unknown = (ErrorKind::Client, "a sentinel does not know the service in the URL");
            Option::from_redis_value(answer)?.ok_or(unknown.into())
        })
        .await
    }

    /// The id of the node that serves `hash`, as most of the shard's witnesses see it.
    pub async fn primary_of_shard(&mut self, shard: &Shard, hash: &str) -> RedisResult<String> {
        let host = self.seed_host();
        let read = |answer| Ok(Shard::holding(hash, answer, &host)?.primary_id);
        self.vote(&shard.witnesses, &Shard::question(), read).await
    }

    pub fn seed_host(&self) -> String {
        address_of(&self.login.info).map(|(host, _)| host).unwrap_or_default()
    }

    /// The answer of more than half of `panel`. Exactly half is enough if the rest are silent, or
    /// else the loss of one server of two would stop the store.
    async fn vote<T: PartialEq>(
        &mut self,
        panel: &[Address],
        question: &Cmd,
        read: impl Fn(Value) -> RedisResult<T>,
    ) -> RedisResult<T> {
        let share = self.timeout / u32::try_from(panel.len() + 1).unwrap_or(u32::MAX);
        let mut order = panel.to_vec();
        order.sort_by_key(|witness| self.silent.contains(witness));
        let mut answers = Vec::new();
        let mut problem = "they disagree, as they do during a failover".to_owned();
        for witness in order {
            let answer = tokio::time::timeout(share, self.ask(&witness, question)).await;
            let timed_out = |_| RedisError::from((ErrorKind::Io, "no answer in time"));
            match answer.map_err(timed_out).flatten().and_then(&read) {
                Ok(answer) => {
                    self.silent.remove(&witness);
                    let votes = 1 + answers.iter().filter(|&other| *other == answer).count();
                    if 2 * votes > panel.len() {
                        return Ok(answer);
                    }
                    answers.push(answer);
                }
                Err(error) => {
                    problem = format!("{}:{} failed with {error}", witness.0, witness.1);
                    self.silent.insert(witness);
                }
            }
        }
        let is_half = 2 * answers.len() == panel.len() && answers.iter().all(|a| *a == answers[0]);
        answers.pop().filter(|_| is_half).ok_or_else(|| {
            (ErrorKind::Client, "too few servers confirm which is the primary", problem).into()
        })
    }

    async fn ask(&mut self, witness: &Address, question: &Cmd) -> RedisResult<Value> {
        // The witness may have closed a kept connection long ago.
        if let Some(mut link) = self.links.remove(witness)
            && let Ok(answer) = question.query_async(&mut link).await
        {
            self.links.insert(witness.clone(), link);
            return Ok(answer);
        }
        let mut link = self.login.connect(witness.clone()).await?;
        let answer = question.query_async(&mut link).await?;
        self.links.insert(witness.clone(), link);
        Ok(answer)
    }
}

/// The part of a cluster that holds one key, as one node sees it.
pub(super) struct Shard {
    pub primary_id: String,
    /// Its primary and its replicas, then the other primaries. The cluster leaves out failed replicas.
    witnesses: Vec<Address>,
}

impl Shard {
    pub fn question() -> Cmd {
        let mut question = redis::cmd("CLUSTER");
        question.arg("SLOTS");
        question
    }

    /// Each row of the answer is a first slot, a last slot, the primary and its replicas. A node
    /// with no host of its own is on `seed_host`.
    pub fn holding(hash: &str, answer: Value, seed_host: &str) -> RedisResult<Self> {
        let node = |node: &Value| -> RedisResult<(Address, String)> {
            let start = node.as_sequence().and_then(|parts| parts.get(..3)).unwrap_or_default();
            let (host, port, id): (Option<String>, _, _) =
                FromRedisValue::from_redis_value(Value::Array(start.to_vec()))?;
            let host = host.filter(|host| !host.is_empty()).unwrap_or_else(|| seed_host.into());
            Ok(((host, port), id))
        };
        let route = Route::with_key(hash, SlotAddr::Master);
        let (mut shard, mut other_primaries) = (Vec::new(), Vec::new());
        for row in Vec::<Vec<Value>>::from_redis_value(answer)? {
            let [first, last, primary, replicas @ ..] = &row[..] else { continue };
            let mut slots = u16::from_redis_value_ref(first)?..=u16::from_redis_value_ref(last)?;
            if slots.any(|slot| Route::new(slot, SlotAddr::Master) == route) {
                shard =
                    [primary].into_iter().chain(replicas).map(node).collect::<Result<_, _>>()?;
            } else {
                other_primaries.push(node(primary)?);
            }
        }
        let unserved = (ErrorKind::Client, "no node of the cluster serves the namespace's slot");
        let primary_id = shard.first().ok_or(unserved)?.1.clone();
        let mut seen = HashSet::new();
        let nodes = shard.into_iter().chain(other_primaries).map(|(address, _)| address);
        let witnesses = nodes.filter(|address| seen.insert(address.clone()));
        Ok(Self { primary_id, witnesses: witnesses.take(MAX_CLUSTER_WITNESSES).collect() })
    }
}
