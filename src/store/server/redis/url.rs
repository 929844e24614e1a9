//! What a Redis URL asks for: one server, a primary found through Sentinel, or a cluster.

use redis::cluster::ClusterClient;
use redis::{
    Client, ClientTlsConfig, ConnectionInfo, IntoConnectionInfo, RedisConnectionInfo,
    TlsCertificates,
};

use super::witnesses::{Address, Login, address_of, client};
use crate::error::{Error, ErrorKind, Result};
use crate::store::options::Options;
use crate::store::tls::TlsFiles;

const OPTIONS: &[&str] = &[
    "connection_limit",
    "db",
    "protocol",
    "sentinel_password",
    "sentinel_username",
    "ssl",
    "ssl_cert_reqs",
    "sslcert",
    "sslkey",
    "sslrootcert",
    "volatile_counts",
];

const SENTINEL_PORT: u16 = 26379;

pub(super) struct Settings {
    pub topology: Topology,
    pub uses_tls: bool,
    pub volatile_counts: bool,
    pub connection_limit: usize,
}

pub(super) enum Topology {
    Single(Client),
    Sentinel(Box<Sentinels>),
    Cluster(Box<ClusterClient>, Login),
}

pub(super) struct Sentinels {
    pub addresses: Vec<Address>,
    pub service: String,
    pub login: Login,
    pub primary_login: Login,
}

impl Settings {
    pub fn parse(url: &str) -> Result<Self> {
        let url = url.trim();
        let (url, has_fragment) = url.strip_suffix("#insecure").map_or((url, false), |u| (u, true));
        let (base, options) = Options::split(url, "Redis", OPTIONS)?;
        let (scheme, rest) = base.split_once(':').ok_or_else(|| malformed(()))?;
        let scheme = scheme.to_ascii_lowercase();
        let (transport, kind) = scheme.split_once('+').unwrap_or((&scheme, ""));
        let uses_tls = matches!(transport, "rediss" | "valkeys");

        let certificates = certificates(&options)?;
        let requirements =
            [("none", true), ("CERT_NONE", true), ("required", false), ("CERT_REQUIRED", false)];
        let skips_checks = options.choice("ssl_cert_reqs", &requirements)?;
        let asks_for_tls = options.flag("ssl")? == Some(true) || skips_checks.is_some();
        if !uses_tls && (asks_for_tls || certificates.is_some()) {
            return Err(ErrorKind::Config.error(
                "the Redis URL has a TLS option but would connect in plain text; start it with rediss://",
            ));
        }
        let fragment = if has_fragment || skips_checks == Some(true) { "#insecure" } else { "" };
        let protocols = [("2", "2"), ("resp2", "2"), ("3", "3"), ("resp3", "3")];
        let protocol = options.choice("protocol", &protocols)?.unwrap_or("2");
        let db = options.get("db").map(str::parse::<u32>).transpose().map_err(malformed)?;
        let node = |url: String| {
            let url = format!("{url}?protocol={protocol}{fragment}");
            let info = url.into_connection_info().map_err(malformed)?;
            let Some(db) = db else { return Ok(info) };
            let settings = info.redis_settings().clone().set_db(db.into());
            Ok(info.set_redis_settings(settings))
        };

        let topology = match kind {
            "" | "unix" => {
                Topology::Single(client(node(base.to_owned())?, certificates).map_err(malformed)?)
            }
            "sentinel" => {
                let (credentials, hosts, path) = split_hosts(rest)?;
                let (service, db) = path.split_once('/').unwrap_or((path, ""));
                if service.is_empty() {
                    return Err(ErrorKind::Config.error(
                        "the Redis URL does not name the Sentinel service; write \
                         redis+sentinel://:password@host1,host2/service",
                    ));
                }
                let nodes = hosts.split(',').map(|host| {
                    let has_port = host.rsplit(']').next().is_some_and(|end| end.contains(':'));
                    let port = if has_port { String::new() } else { format!(":{SENTINEL_PORT}") };
                    node(format!("{transport}://{credentials}{host}{port}/{db}"))
                });
                let nodes = nodes.collect::<Result<Vec<_>>>()?;
                let primary_login = Login { info: first(&nodes)?, certificates };
                Topology::Sentinel(Box::new(Sentinels {
                    addresses: nodes.iter().filter_map(address_of).collect(),
                    service: service.to_owned(),
                    login: sentinel_login(primary_login.clone(), &options),
                    primary_login,
                }))
            }
            "cluster" => {
                let (credentials, hosts, db) = split_hosts(rest)?;
                let nodes =
                    hosts.split(',').map(|h| node(format!("{transport}://{credentials}{h}/{db}")));
                let nodes = nodes.collect::<Result<Vec<_>>>()?;
                let login = Login { info: first(&nodes)?, certificates: certificates.clone() };
                // The client's own retries would send an add twice.
                let mut builder = ClusterClient::builder(nodes).retries(0);
                if let Some(certificates) = certificates {
                    builder = builder.certs(certificates);
                }
                Topology::Cluster(Box::new(builder.build().map_err(malformed)?), login)
            }
            _ => {
                return Err(ErrorKind::Config.error(
                    "the Redis URL has an unknown scheme; after `+`, write `sentinel`, `cluster` or `unix`",
                ));
            }
        };
        let volatile_counts = options.allows_volatile_counts()?;
        Ok(Self {
            topology,
            uses_tls,
            volatile_counts,
            connection_limit: options.connection_limit()?,
        })
    }
}

fn first(nodes: &[ConnectionInfo]) -> Result<ConnectionInfo> {
    nodes.first().cloned().ok_or_else(|| malformed(()))
}

/// Sentinels share the primary's TLS settings, but not its credentials or database.
fn sentinel_login(primary: Login, options: &Options) -> Login {
    let mut settings = RedisConnectionInfo::default();
    if let Some(username) = options.get("sentinel_username") {
        settings = settings.set_username(username);
    }
    if let Some(password) = options.get("sentinel_password") {
        settings = settings.set_password(password);
    }
    Login { info: primary.info.set_redis_settings(settings), ..primary }
}

/// The parts of `//credentials@hosts/path`, with the `@` kept.
fn split_hosts(rest: &str) -> Result<(&str, &str, &str)> {
    let rest = rest.strip_prefix("//").ok_or_else(|| malformed(()))?;
    let (credentials, rest) = rest.split_at(rest.rfind('@').map_or(0, |at| at + 1));
    let (hosts, path) = rest.split_once('/').unwrap_or((rest, ""));
    Ok((credentials, hosts, path))
}

fn certificates(options: &Options) -> Result<Option<TlsCertificates>> {
    let TlsFiles { authority: root_cert, identity } = TlsFiles::read(options)?;
    let client_tls =
        identity.map(|(client_cert, client_key)| ClientTlsConfig { client_cert, client_key });
    Ok((root_cert.is_some() || client_tls.is_some())
        .then_some(TlsCertificates { client_tls, root_cert }))
}

/// The cause is dropped, since it could quote part of a password.
fn malformed<E>(_cause: E) -> Error {
    ErrorKind::Config.error(
        "the Redis URL is malformed; write redis://:password@host:port/db with the password \
         percent-encoded, or rediss:// for TLS",
    )
}
