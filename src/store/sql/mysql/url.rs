//! A store at a `mysql://` URL. No message quotes the URL, which may hold a password.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sqlx::mysql::{MySqlConnectOptions, MySqlPoolOptions, MySqlSslMode};
use sqlx::{ConnectOptions, MySql};

use super::tunnel::Tunnel;
use crate::error::{Error, ErrorKind, Result};
use crate::store::options::{Options, invalid};
use crate::store::sql::SqlStore;
use crate::store::sql::connections::Connections;
use crate::store::tls::read_pem;
use crate::store::tls::verifier::{NameCheck, Trust};

/// sqlx ignores any other, so `ssl=true` would silently connect without TLS.
const OPTIONS: [&str; 16] = [
    "ssl-mode",
    "sslmode",
    "ssl-ca",
    "sslca",
    "ssl-cert",
    "sslcert",
    "ssl-key",
    "sslkey",
    "tls-sni-servername",
    "socket",
    "charset",
    "collation",
    "timezone",
    "time-zone",
    "statement-cache-capacity",
    "volatile_counts",
];

/// A store at `mysql:{rest}`.
pub(in crate::store) fn open(rest: &str) -> Result<SqlStore<MySql>> {
    let target = format!("mysql:{rest}").parse::<MySqlConnectOptions>().ok();
    let target = target.filter(|target| rest.starts_with("//") && target.get_database().is_some());
    let mut target = target.ok_or_else(malformed)?;
    let query = rest.split_once('?').map_or("", |(_, query)| query);
    let mut names = query.split_terminator('&').filter_map(|pair| pair.split('=').next());
    if let Some(index) = names.position(|name| !OPTIONS.contains(&name)) {
        return Err(ErrorKind::Config.error(format!(
            "option {} of the MySQL URL is unknown; use only {}",
            index + 1,
            OPTIONS.join(", ")
        )));
    }
    let (_, options) = Options::take(rest, "MySQL", &OPTIONS)?;

    let tunnel = tunnel(&target, &options)?.map(Tunnel::bind).transpose()?;
    target = match (&tunnel, target.get_ssl_mode()) {
        (Some(tunnel), _) => tunnel.redirect(target)?,
        // Anyone can get a certificate from a public authority, so the name must match.
        (None, MySqlSslMode::VerifyCa) => target.ssl_mode(MySqlSslMode::VerifyIdentity),
        (None, _) => target,
    };
    let connections = Connections::new(MySqlPoolOptions::new(), target)?;
    if let Some(tunnel) = tunnel {
        connections.keep_running(tunnel.serve())?;
    }
    Ok(SqlStore::with(connections, options.allows_volatile_counts()?))
}

/// The way to the server, if the URL names an authority. A Unix socket needs no TLS.
fn tunnel(target: &MySqlConnectOptions, options: &Options) -> Result<Option<Tunnel>> {
    let spelled = |name, alias| if options.all(name).next().is_some() { name } else { alias };
    let certificate = |name| read_pem::<CertificateDer>(options, name, "certificate");
    let named = spelled("ssl-ca", "sslca");
    let authority = certificate(named)?;
    if authority.is_none() && options.all(named).next().is_some() {
        return Err(invalid(named, "the path of a PEM file"));
    }
    let Some(authority) = authority.filter(|_| target.get_socket().is_none()) else {
        return Ok(None);
    };
    let name_check = match target.get_ssl_mode() {
        MySqlSslMode::Disabled => {
            return Err(ErrorKind::Config.error(
                "the MySQL URL names an authority but disables TLS; remove one of the two",
            ));
        }
        MySqlSslMode::VerifyIdentity => NameCheck::Always,
        _ => NameCheck::Never,
    };
    let key = spelled("ssl-key", "sslkey");
    let key = read_pem::<PrivateKeyDer>(options, key, "unencrypted private key")?;
    let identity = match (certificate(spelled("ssl-cert", "sslcert"))?, key) {
        (Some(certificate), Some(key)) => Some((certificate, key)),
        (None, None) => None,
        _ => {
            return Err(
                ErrorKind::Config.error("a client certificate needs both `ssl-cert` and `ssl-key`")
            );
        }
    };
    let host = target.get_host().trim_matches(['[', ']']);
    let name = options.get("tls-sni-servername").unwrap_or(host).to_owned();
    // sqlx gives the password back only in a URL.
    let url = target.clone().username("user").host("host").to_url_lossy();
    Ok(Some(Tunnel {
        server: (host.into(), target.get_port()),
        server_name: name.try_into().map_err(|_| malformed())?,
        trust: Arc::new(Trust::file(&authority, name_check)),
        identity,
        user: target.get_username().into(),
        password: percent_decode_str(url.password().unwrap_or_default()).collect(),
    }))
}

fn malformed() -> Error {
    ErrorKind::Config.error(
        "the MySQL URL is malformed; write mysql://user:password@host:port/database with the \
         password percent-encoded",
    )
}
