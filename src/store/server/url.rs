//! The options in a store's URL that its client crate does not know.

use std::fs;

use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::error::{ErrorKind, Result};

/// Removes `name=value` from the URL's query, and returns the value.
pub(super) fn take_option(url: &mut String, name: &str) -> Option<String> {
    let (base, query) = url.rsplit_once('?')?;
    let is_named = |pair: &&str| pair.split_once('=').is_some_and(|(key, _)| key == name);
    let (taken, kept): (Vec<_>, Vec<_>) = query.split('&').partition(is_named);
    let value =
        percent_decode_str(taken.last()?.split_once('=')?.1).decode_utf8_lossy().into_owned();
    *url = if kept.is_empty() { base.to_owned() } else { format!("{base}?{}", kept.join("&")) };
    Some(value)
}

/// The PEM text of a private authority, if the URL names one with `sslrootcert`.
pub(super) fn take_authority(url: &mut String) -> Result<Option<Vec<u8>>> {
    let Some(path) = take_option(url, "sslrootcert").filter(|path| path != "system") else {
        return Ok(None);
    };
    let problem = match fs::read(&path) {
        Ok(pem) if CertificateDer::from_pem_slice(&pem).is_ok() => return Ok(Some(pem)),
        Ok(_) => "it holds no certificate".to_owned(),
        Err(cause) => cause.to_string(),
    };
    Err(ErrorKind::Config.error(format!(
        "cannot use `sslrootcert={path}`: {problem}; give the PEM file of the server's authority"
    )))
}
