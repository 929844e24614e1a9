//! What a PostgreSQL URL and libpq's environment variables ask for.

use std::env;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};

use super::tls::Tls;
use crate::error::{Error, ErrorKind, Result};
use crate::store::options::{Options, invalid};

const DEFAULT_PORT: u16 = 5432;

/// Options that the client reads.
const CLIENT_OPTIONS: &str = "user password dbname options application_name sslnegotiation \
    channel_binding connect_timeout tcp_user_timeout keepalives keepalives_idle \
    keepalives_interval keepalives_retries";

const OWN_OPTIONS: &str = "host hostaddr port schema currentSchema connection_limit gssencmode \
    target_session_attrs targetServerType ApplicationName keepalives_count ssl sslmode sslaccept \
    sslrootcert sslcert sslkey ssl_min_protocol_version volatile_counts";

/// Options that tune other clients. None chooses the data or protects the connection.
const IGNORED_OPTIONS: &str = "pgbouncer supa workaround pool_timeout socket_timeout \
    statement_cache_size max_connection_lifetime max_idle_connection_lifetime prepareThreshold \
    connectTimeout socketTimeout loginTimeout tcpKeepAlive reWriteBatchedInserts client_encoding \
    fallback_application_name load_balance_hosts sslcompression sslsni krbsrvname gsslib";

/// The variable that stands in for each option that the URL lacks.
const VARIABLES: &[(&str, &str)] = &[
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
];

/// Checks on the server that this store cannot make, and must not silently skip.
const UNSUPPORTED_VARIABLES: &[&str] =
    &["PGSSLCRL", "PGSSLCRLDIR", "PGREQUIREAUTH", "PGREQUIREPEER"];

pub(super) struct Settings {
    /// One for each host, in the URL's order.
    pub hosts: Vec<Config>,
    pub tls: Tls,
    pub schema: Option<String>,
    pub connection_limit: usize,
    pub volatile_counts: bool,
    /// The URL names a host, and the environment changes its default port or database. A process
    /// without those variables would use another table, so none is created.
    pub is_redirected: bool,
}

impl Settings {
    pub fn parse(url: &str) -> Result<Self> {
        let url = url.trim();
        let (scheme, rest) = url.split_once("://").ok_or_else(malformed)?;
        if !matches!(&*scheme.to_lowercase(), "postgres" | "postgresql" | "jdbc:postgresql") {
            return Err(malformed());
        }
        let known = [CLIENT_OPTIONS, OWN_OPTIONS, IGNORED_OPTIONS].join(" ");
        let known: Vec<_> = known.split(' ').collect();
        let (base, mut options) = Options::split(rest, "PostgreSQL", &known)?;
        let (credentials, rest) = base.split_at(base.find('@').map_or(0, |at| at + 1));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        for (alias, name) in
            [("ApplicationName", "application_name"), ("keepalives_count", "keepalives_retries")]
        {
            if let Some(value) = options.get(alias) {
                options.set(name, value.to_owned());
            }
        }

        let without_hosts = format!("{credentials}{path}");
        let stated = client_config(&without_hosts, &options)?;
        let stated_hosts = hosts(&stated, authority, &options)?;
        add_environment(&mut options, &stated, authority, !stated_hosts.is_empty())?;
        let mut config = client_config(&without_hosts, &options)?;
        let tls = Tls::new(&options)?;
        config.ssl_mode(tls.mode);
        options.choice("gssencmode", &[("disable", ()), ("prefer", ())])?;

        let mut hosts = hosts(&config, authority, &options)?;
        if hosts.is_empty() {
            return Err(
                ErrorKind::Config.error("the PostgreSQL URL has no host; add one, or set `PGHOST`")
            );
        }
        if asks_for_primary(&options)? || hosts.len() > 1 {
            for host in &mut hosts {
                host.target_session_attrs(TargetSessionAttrs::ReadWrite);
            }
        }
        let is_redirected = stated_hosts.iter().zip(&hosts).any(|(a, b)| place(a) != place(b));
        let (schema, connection_limit) = (schema(&options), options.connection_limit()?);
        let volatile_counts = options.allows_volatile_counts()?;
        Ok(Self { hosts, tls, schema, connection_limit, volatile_counts, is_redirected })
    }
}

/// The client's own message could quote part of a password.
fn malformed() -> Error {
    ErrorKind::Config.error(
        "the PostgreSQL URL is malformed; write postgres://user:password@host:port/database with \
         the password percent-encoded",
    )
}

fn client_config(base: &str, options: &Options) -> Result<Config> {
    let mut url = format!("postgres://{base}?");
    for name in CLIENT_OPTIONS.split(' ') {
        let Some(value) = options.get(name) else { continue };
        let pair = format!("{name}={}&", utf8_percent_encode(value, NON_ALPHANUMERIC));
        if format!("postgres://?{pair}").parse::<Config>().is_err() {
            return Err(invalid(name, "one of the values in libpq's manual"));
        }
        url.push_str(&pair);
    }
    url.parse().map_err(|_| malformed())
}

/// Fills in what the URL leaves out. The environment never weakens the TLS that the URL asks for.
fn add_environment(
    options: &mut Options,
    stated: &Config,
    authority: &str,
    has_host: bool,
) -> Result<()> {
    let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    if let Some(name) = UNSUPPORTED_VARIABLES.iter().find(|name| variable(name).is_some()) {
        return Err(ErrorKind::Config.error(format!(
            "`{name}` asks for a check that the PostgreSQL store cannot make; unset it"
        )));
    }
    let disables_tls = options.get("sslmode") == Some("disable");
    let has_certificate = options.get("sslrootcert").or(options.get("sslcert")).is_some();
    for &(name, variable_name) in VARIABLES {
        let Some(value) = variable(variable_name) else { continue };
        let is_settled = match name {
            "host" | "hostaddr" => has_host,
            "port" => has_port(authority),
            "dbname" => stated.get_dbname().is_some(),
            "user" => stated.get_user().is_some_and(|user| !user.is_empty()),
            "password" => stated.get_password().is_some_and(|password| !password.is_empty()),
            "sslmode" => {
                let verifies = value == "require" || value.starts_with("verify");
                options.get("ssl").is_some() || (has_certificate && !verifies)
            }
            _ => disables_tls && name.starts_with("ssl"),
        };
        if !is_settled && options.get(name).is_none() {
            options.set(name, value);
        }
    }
    Ok(())
}

fn has_port(authority: &str) -> bool {
    authority.split(',').any(|host| host.rsplit(']').next().is_some_and(|end| end.contains(':')))
}

/// A copy of `common` for each host, so that each gets its own time limit and TLS mode.
fn hosts(common: &Config, authority: &str, options: &Options) -> Result<Vec<Config>> {
    let list = |name| options.all(name).flat_map(|list| list.split(',')).filter(|s| !s.is_empty());
    let mut all: Config = format!("postgres://{authority}").parse().map_err(|_| malformed())?;
    let mut ports = if has_port(authority) { all.get_ports().to_vec() } else { Vec::new() };
    for port in list("port") {
        ports.push(port.parse().map_err(|_| invalid("port", "a port number"))?);
    }
    let addresses: Vec<_> = list("hostaddr").collect();
    for host in list("host") {
        all.host(host);
    }
    let mut names = all.get_hosts().to_vec();
    names.retain(|name| *name != Host::Tcp(String::new()));
    if names.is_empty() {
        names.extend(addresses.iter().map(|&address| Host::Tcp(address.into())));
    }

    let config = |(index, name): (usize, &Host)| {
        let mut config = common.clone();
        config.port(*ports.get(index).or(ports.first()).unwrap_or(&DEFAULT_PORT));
        if let Some(address) = addresses.get(index) {
            config.hostaddr(address.parse().map_err(|_| invalid("hostaddr", "an IP address"))?);
        }
        match name {
            Host::Tcp(name) => config.host(name),
            #[cfg(unix)]
            Host::Unix(folder) if addresses.is_empty() => {
                config.host_path(folder).ssl_mode(SslMode::Disable)
            }
            #[cfg(unix)]
            Host::Unix(folder) => config.host_path(folder),
        };
        Ok(config)
    };
    names.iter().enumerate().map(config).collect()
}

/// The port and the database, whose default is the user's name.
fn place(config: &Config) -> (&[u16], Option<&str>) {
    (config.get_ports(), config.get_dbname().or(config.get_user()))
}

/// The store writes, so values that ask for a standby are refused.
fn asks_for_primary(options: &Options) -> Result<bool> {
    let libpq = [("any", false), ("primary", true), ("read-write", true)];
    let jdbc = [("any", false), ("primary", true), ("master", true), ("preferPrimary", true)];
    let libpq = options.choice("target_session_attrs", &libpq)?;
    Ok(libpq.or(options.choice("targetServerType", &jdbc)?) == Some(true))
}

/// JDBC's `currentSchema` is a search path: a list, whose names are in lower case unless quoted.
fn schema(options: &Options) -> Option<String> {
    options.get("schema").map(str::to_owned).or_else(|| {
        let first = options.get("currentSchema")?.split(',').next()?.trim();
        let quoted = first.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
        Some(quoted.map_or_else(|| first.to_ascii_lowercase(), str::to_owned))
    })
}
