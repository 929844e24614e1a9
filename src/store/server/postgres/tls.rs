//! PostgreSQL's `sslmode`, on rustls.

use std::sync::Arc;

use rustls::DEFAULT_VERSIONS;
use rustls::version::TLS13;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::{ErrorKind, Result};
use crate::store::options::Options;
use crate::store::tls::TlsFiles;
use crate::store::tls::verifier::{NameCheck, Trust, client_config};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mode {
    Disable,
    Prefer,
    NoVerify,
    VerifyCa,
    Require,
    VerifyFull,
}

const MODES: &[(&str, Mode)] = &[
    ("disable", Mode::Disable),
    ("allow", Mode::Prefer),
    ("prefer", Mode::Prefer),
    ("no-verify", Mode::NoVerify),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];

pub(super) const ADVICE: &[(&str, &str)] = &[
    ("UnknownIssuer", "for a private authority, add `sslrootcert=FILE` to the URL"),
    ("CaUsedAsEndEntity", "to trust a self-signed certificate, add `sslrootcert=FILE` to the URL"),
    ("UnsupportedCertVersion", "to trust an X.509 v1 certificate, give it as `sslrootcert=FILE`"),
    ("not valid for name", "connect by that name, or set `sslmode=verify-ca` and `sslrootcert`"),
];

pub(super) struct Tls {
    pub mode: SslMode,
    trust: Option<Arc<Trust>>,
    identity: Option<(Vec<u8>, Vec<u8>)>,
    needs_tls13: bool,
}

impl Tls {
    pub fn new(options: &Options) -> Result<Self> {
        let stated = stated_mode(options)?;
        let trusts_system = options.get("sslrootcert") == Some("system");
        if trusts_system && stated.is_some_and(|mode| mode < Mode::VerifyCa) {
            return Err(ErrorKind::Config.error(
                "`sslrootcert=system` verifies the server, and this `sslmode` does not; set \
                 `sslmode=verify-full`",
            ));
        }
        let TlsFiles { authority, identity } = TlsFiles::read(options)?;
        let has_authority = trusts_system || authority.is_some();
        let mode = stated.unwrap_or(if has_authority { Mode::Require } else { Mode::Prefer });
        let trust = match (mode, authority) {
            (Mode::Disable | Mode::NoVerify, _) | (Mode::Prefer, None) => None,
            // Anyone can get a certificate from a public authority, so the name must match.
            (_, None) => Some(Trust::system()),
            (Mode::VerifyCa, Some(pem)) => Some(Trust::file(&pem, NameCheck::Never)),
            (Mode::VerifyFull, Some(pem)) => Some(Trust::file(&pem, NameCheck::Always)),
            (_, Some(pem)) => Some(Trust::file(&pem, NameCheck::UnlessPinned)),
        };
        let versions =
            [("TLSv1", false), ("TLSv1.1", false), ("TLSv1.2", false), ("TLSv1.3", true)];
        Ok(Self {
            mode: match mode {
                Mode::Disable => SslMode::Disable,
                Mode::Prefer => SslMode::Prefer,
                _ => SslMode::Require,
            },
            trust: trust.map(Arc::new),
            identity,
            needs_tls13: options.choice("ssl_min_protocol_version", &versions)? == Some(true),
        })
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        let only_tls13 = [&TLS13];
        let versions = if self.needs_tls13 { &only_tls13 } else { DEFAULT_VERSIONS };
        let mut config = client_config(self.trust.clone(), self.identity.as_ref(), versions)?;
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

/// `sslmode`, or what JDBC's `ssl` and Prisma's `sslaccept` make of it.
fn stated_mode(options: &Options) -> Result<Option<Mode>> {
    let ssl = options.flag("ssl")?.map(|on| if on { Mode::Require } else { Mode::Disable });
    let mode = options.choice("sslmode", MODES)?.or(ssl);
    let is_strict = [("strict", true), ("accept_invalid_certs", false)];
    Ok(match (mode, options.choice("sslaccept", &is_strict)?) {
        (None | Some(Mode::Prefer), Some(true)) => Some(Mode::Require),
        (Some(Mode::Require), Some(false)) => Some(Mode::NoVerify),
        _ => mode,
    })
}
