//! The Redis store.

mod connection;
mod evidence;
mod scan;
mod scripts;
mod url;
mod witnesses;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chrono::{DateTime, Utc};
use redis::{RedisError, RedisResult, ToRedisArgs};
use rustls::crypto::CryptoProvider;

use self::connection::{Connection, is_redirection, unless_denied};
use self::evidence::Syncing;
use self::url::{Settings, Topology};
use super::pool::{Pool, Resend, Server};
use crate::error::{Error, Result};
use crate::store::contract::{Store, add_by_swapping};
use crate::store::increment::Increment;
use crate::store::proof::{Warnings, refuse_unless_proven};
use crate::store::record::{Key, Record, Version};
use crate::store::timeline::Timeline;
use crate::store::tls::{provider, with_advice};

const HIDES_LOSSES: &str = "Redis does not report its `run_id` and replication ids, so a restart or \
    a failover that loses writes would go unnoticed and could repeat numbers; allow `INFO`";
const WAITS_FOR_SYNC: &str = "Redis does not show that it syncs each write, so each write to a count \
    waits for its next sync, up to a second; set `appendfsync always` and allow `CONFIG GET`, or set \
    a `counter_block` and a `max_wait` of 3 s";

const ADVICE: &[(&str, &str)] = &[
    ("UnknownIssuer", "for a private authority, add `sslrootcert=FILE` to the URL"),
    (
        "CaUsedAsEndEntity",
        "to accept a self-signed certificate unverified, end the URL with `#insecure`",
    ),
    ("Moved", "for a cluster, start the URL with redis+cluster://"),
];

/// A store on Redis or Valkey: one server, Sentinel or Cluster. Clones share its
/// connections.
///
/// Redis can lose writes. So when a namespace is new or missing, or the server has restarted or
/// failed over, new workers are held back for one lease plus the lead. See
/// [servers](crate::guide::servers#redis) and [durability](crate::guide::guarantees#stores-that-can-lose-writes).
///
/// ```no_run
/// use orderflake::{Layout, RedisStore, SnowflakeGenerator};
///
/// let store = RedisStore::open("rediss://:secret@redis.example:6380?sslrootcert=ca.pem")?;
/// let ids = SnowflakeGenerator::builder(Layout::classic()).store(store).build()?;
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
pub struct RedisStore {
    pool: Arc<Pool<Redis>>,
    volatile_counts: bool,
}

struct Redis {
    settings: Settings,
    warnings: Warnings,
    /// As the latest proof found.
    syncs_on_request: AtomicBool,
}

impl Server for Redis {
    const NAME: &str = "Redis";

    type Connection = Connection;

    async fn connect(&self, timeout: Duration) -> Result<Connection> {
        // The client takes only the process's default provider, and panics if there is none.
        if self.settings.uses_tls && CryptoProvider::get_default().is_none() {
            let _ = Arc::unwrap_or_clone(provider()?).install_default();
        }
        Connection::open(&self.settings.topology, timeout).await.map_err(store_error)
    }

    /// `PING` may be denied to a user who has only the commands that the store needs.
    async fn ping(&self, connection: &mut Connection, key: &Key) -> Result<()> {
        let hash = hash_of(key);
        connection.query(&hash, redis::cmd("HGET").arg((&hash, ""))).await.map_err(store_error)
    }

    fn is_reusable(connection: &Connection) -> bool {
        connection.is_reusable
    }
}

impl RedisStore {
    /// A store at `redis://[[user]:password@]host[:port][/db]`, or at `rediss://…` for TLS. It
    /// connects on first use.
    ///
    /// [Servers](crate::guide::servers#redis) lists the options, and the URLs for Sentinel and
    /// Cluster. The first TLS connection installs a default rustls provider, unless the process
    /// has one.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) for a malformed URL, an unknown option or an unreadable
    /// certificate.
    pub fn open(url: &str) -> Result<Self> {
        let settings = Settings::parse(url)?;
        let Settings { volatile_counts, connection_limit, .. } = settings;
        let server =
            Redis { settings, warnings: Warnings::default(), syncs_on_request: false.into() };
        let pool = Pool::new(server, connection_limit);
        Ok(Self { pool: Arc::new(pool), volatile_counts })
    }

    /// The longest that one call may take, connecting included. The default is 3 s. Earlier
    /// clones keep their own limit and connections.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { pool: Arc::new(self.pool.with_timeout(timeout)), ..self }
    }

    /// Allows `{counter}` on a Redis that does not show that it keeps each write, such as any with
    /// replicas. `?volatile_counts=true` in the URL does the same.
    ///
    /// If the server loses writes, **counts go back and numbers repeat**.
    #[must_use]
    pub fn allow_volatile_counts(self) -> Self {
        Self { volatile_counts: true, ..self }
    }

    fn call<T>(
        &self,
        resend: Resend<'_>,
        request: impl AsyncFn(&mut Connection) -> RedisResult<T>,
    ) -> Result<T> {
        self.pool.call(resend, async |connection| request(connection).await.map_err(store_error))
    }

    /// A call whose answer counts only if it came from the present primary of `hash`.
    fn call_primary<T>(
        &self,
        hash: &str,
        request: impl AsyncFn(&mut Connection) -> RedisResult<T>,
    ) -> Result<T> {
        let topology = &self.pool.server.settings.topology;
        self.call(Resend::Allowed, async |connection| {
            connection.confirmed(topology, hash, &request).await
        })
    }

    /// `None` if nothing was written. The count is then full, too large for Lua, already reserved or
    /// on another server, or else the record is not a count.
    ///
    /// No witness confirms it: where there are any, the user has accepted that counts are volatile.
    fn send_add(
        &self,
        key: &Key,
        increment: &Increment,
        wants_timeline: bool,
    ) -> Result<Option<(u64, Option<Timeline>)>> {
        self.call(Resend::Never(key), async |connection| {
            match connection.add(&hash_of(key), add_arguments(key, increment), wants_timeline).await
            {
                Ok(Some(answer)) => self.sync(connection).await.map(|()| Some(answer)),
                Err(error) if is_redirection(&error) => Ok(None),
                answer => answer,
            }
        })
    }

    /// Makes a count durable. The log is synced in order, so that covers all earlier records too.
    async fn sync(&self, connection: &mut Connection) -> RedisResult<()> {
        if self.pool.server.syncs_on_request.load(Ordering::Relaxed) {
            connection.wait_for_disk().await?;
        }
        Ok(())
    }
}

fn store_error(cause: RedisError) -> Error {
    with_advice(cause, ADVICE)
}

/// One hash for a namespace, so that eviction takes all of it or none, and is noticed.
fn hash_of(key: &Key) -> String {
    ["orderflake:{", key.namespace(), "}"].concat()
}

fn record_of(field: &str) -> Result<Record> {
    let (version, value) = field.split_once(' ').unwrap_or((field, ""));
    Ok(Record::new(version.parse()?, value))
}

fn add_arguments(key: &Key, increment: &Increment) -> impl ToRedisArgs {
    let &Increment { amount, floor, limit, version } = increment;
    (key.name(), version.to_string(), amount, floor, limit.min(scripts::LARGEST_EXACT))
}

impl Store for RedisStore {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        let hash = hash_of(key);
        let field: Option<String> = self.call(Resend::Allowed, async |connection| {
            connection.query(&hash, redis::cmd("HGET").arg((&hash, key.name()))).await
        })?;
        field.as_deref().map(record_of).transpose()
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        let expected = expected.map(|version| version.to_string()).unwrap_or_default();
        let (hash, field) = (hash_of(key), format!("{} {}", new.version(), new.value()));
        let arguments = (key.name(), expected, field);
        self.call_primary(&hash, async |connection| {
            let won = connection.eval(scripts::SWAP, &hash, &arguments).await?;
            if won && Increment::is_count(new) {
                self.sync(connection).await?;
            }
            Ok(won)
        })
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        match self.send_add(key, increment, false)? {
            Some((last, _)) => Ok(last),
            None => add_by_swapping(self, key, increment),
        }
    }

    fn add_with_timeline(
        &self,
        key: &Key,
        increment: &Increment,
    ) -> Result<(u64, Option<Timeline>)> {
        let last = match self.send_add(key, increment, true)? {
            Some((last, Some(timeline))) => return Ok((last, Some(timeline))),
            Some((last, None)) => last,
            None => add_by_swapping(self, key, increment)?,
        };
        Ok((last, self.timeline(key.namespace(), None)?))
    }

    fn incarnation(&self) -> Result<Option<String>> {
        let info = self.call_primary("", async |connection| connection.info("", None).await)?;
        let run_id: Option<String> = info.get("run_id");
        let hides_losses = run_id.is_none() || !info.contains_key(&"master_replid2");
        self.pool.server.warnings.set(HIDES_LOSSES, hides_losses);
        Ok(Some(run_id.unwrap_or_else(|| "unknown".into())))
    }

    fn check_keeps_counts(&self) -> Result<()> {
        if self.volatile_counts {
            return Ok(());
        }
        let Redis { settings, warnings, syncs_on_request } = &*self.pool.server;
        let syncing = match settings.topology {
            Topology::Single(_) => self.call(Resend::Allowed, Connection::evidence)?.prove(),
            Topology::Sentinel(_) | Topology::Cluster(..) => Err(evidence::CAN_FAIL_OVER),
        };
        if let Ok(syncing) = syncing {
            syncs_on_request.store(syncing == Syncing::OnRequest, Ordering::Relaxed);
            warnings.set(WAITS_FOR_SYNC, syncing == Syncing::OnRequest);
        }
        refuse_unless_proven(syncing.map(drop), Redis::NAME)
    }

    fn timeline(&self, namespace: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        let hash = hash_of(&Key::new(namespace, ""));
        self.call_primary(&hash, async |connection| connection.timeline(&hash, earlier).await)
    }

    fn allows_volatile_counts(&self) -> bool {
        self.volatile_counts
    }

    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        self.scan_records(namespace, prefix)
    }

    fn namespaces(&self) -> Result<Option<Vec<String>>> {
        self.scan_namespaces()
    }

    fn time(&self) -> Result<Option<DateTime<Utc>>> {
        let time: Option<(i64, u32)> = self.call(Resend::Allowed, async |connection| {
            unless_denied(connection.query("", &redis::cmd("TIME")).await)
        })?;
        Ok(time.and_then(|(seconds, micros)| {
            DateTime::from_timestamp(seconds, micros.saturating_mul(1000))
        }))
    }

    fn warning(&self) -> Option<String> {
        self.pool.server.warnings.joined()
    }
}

impl fmt::Debug for RedisStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisStore").field("timeout", &self.pool.timeout).finish_non_exhaustive()
    }
}
