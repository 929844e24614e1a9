//! What the stores need for TLS: certificate files, a cryptography provider, and advice.

#[cfg(any(feature = "postgres", feature = "sqlx-mysql"))]
pub(super) mod verifier;

use std::fs;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::options::Options;
use crate::error::{Error, ErrorKind, Result};

/// The PEM text of the files that a URL names.
#[derive(Default)]
pub(super) struct TlsFiles {
    /// Trusted in place of the system's authorities.
    pub authority: Option<Vec<u8>>,
    /// The client's certificate and key.
    pub identity: Option<(Vec<u8>, Vec<u8>)>,
}

impl TlsFiles {
    pub fn read(options: &Options) -> Result<Self> {
        let certificate = |name| read_pem::<CertificateDer>(options, name, "certificate");
        let authority = match options.get("sslrootcert") {
            Some("system") => None,
            _ => certificate("sslrootcert")?,
        };
        let key = read_pem::<PrivateKeyDer>(options, "sslkey", "unencrypted private key")?;
        match (certificate("sslcert")?, key) {
            (Some(certificate), Some(key)) => {
                Ok(Self { authority, identity: Some((certificate, key)) })
            }
            (None, None) => Ok(Self { authority, identity: None }),
            // In Prisma's URLs, `sslcert` alone names the authority.
            (Some(pem), None) if options.get("sslrootcert").is_none() => {
                Ok(Self { authority: Some(pem), identity: None })
            }
            _ => {
                Err(ErrorKind::Config
                    .error("a client certificate needs both `sslcert` and `sslkey`"))
            }
        }
    }
}

pub(super) fn read_pem<T: PemObject>(
    options: &Options,
    name: &str,
    content: &str,
) -> Result<Option<Vec<u8>>> {
    let Some(path) = options.get(name) else { return Ok(None) };
    let problem = match fs::read(path) {
        Ok(pem) if T::from_pem_slice(&pem).is_ok() => return Ok(Some(pem)),
        Ok(_) => format!("it holds no {content}"),
        Err(cause) => cause.to_string(),
    };
    Err(ErrorKind::Config.error(format!("cannot use `{name}={path}`: {problem}; give a PEM file")))
}

/// The provider that the application installed, or else one that it compiled in, or else Graviola.
///
/// This library enables neither of rustls's own providers: with both enabled, rustls panics in any
/// code that has not chosen.
pub(super) fn provider() -> Result<Arc<CryptoProvider>> {
    let installed = CryptoProvider::get_default().cloned();
    installed.or_else(|| compiled_in().or_else(graviola).map(Arc::new)).ok_or_else(|| {
        ErrorKind::Config.error(
            "this processor is too old for the built-in TLS provider; add rustls with its \
             `aws_lc_rs` or `ring` feature to the application",
        )
    })
}

/// A crate cannot test another's features, but a glob import shadows a stand-in only if the real
/// module exists.
#[allow(unused, deprecated, clippy::useless_conversion, reason = "depends on rustls's features")]
fn compiled_in() -> Option<CryptoProvider> {
    mod absent {
        pub fn default_provider() -> Option<rustls::crypto::CryptoProvider> {
            None
        }
    }
    use {absent as aws_lc_rs, absent as ring};
    {
        use rustls::crypto::*;
        Option::from(aws_lc_rs::default_provider()).or_else(|| ring::default_provider().into())
    }
}

/// Graviola panics on a processor that lacks these instructions.
fn graviola() -> Option<CryptoProvider> {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if has!("aes") && has!("pclmulqdq") && has!("avx2") && has!("adx") && has!("bmi2") {
            return Some(rustls_graviola::default_provider());
        }
    }
    #[cfg(target_arch = "aarch64")]
    {
        use std::arch::is_aarch64_feature_detected as has;
        if has!("neon") && has!("aes") && has!("pmull") && has!("sha2") {
            return Some(rustls_graviola::default_provider());
        }
    }
    None
}

/// Wraps a client's error, with the fix for the first cause that it names. The clients pass on only
/// the text of a TLS error.
pub(super) fn with_advice(
    cause: impl std::error::Error + Send + Sync + 'static,
    advice: &[(&str, &str)],
) -> Error {
    let first: &dyn std::error::Error = &cause;
    let texts: Vec<_> = std::iter::successors(Some(first), |error| error.source())
        .map(ToString::to_string)
        .collect();
    let error = Error::store(cause);
    match advice.iter().find(|(named, _)| texts.iter().any(|text| text.contains(named))) {
        Some((_, fix)) => error.kind().error(format!("{error}; {fix}")),
        None => error,
    }
}
