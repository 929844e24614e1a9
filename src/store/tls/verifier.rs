//! Checking a server's certificate as libpq does, where rustls alone is stricter.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    SupportedProtocolVersion,
};
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::{Certificate, TbsCertificate};

use crate::error::ErrorKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::store) enum NameCheck {
    Never,
    UnlessPinned,
    Always,
}

#[derive(Debug)]
pub(in crate::store) struct Trust {
    roots: RootCertStore,
    /// A server may present one of these itself, as a self-signed one does.
    pinned: Vec<CertificateDer<'static>>,
    name_check: NameCheck,
}

impl Trust {
    pub fn system() -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        Self { roots, pinned: Vec::new(), name_check: NameCheck::Always }
    }

    pub fn file(pem: &[u8], name_check: NameCheck) -> Self {
        let pinned: Vec<_> = CertificateDer::pem_slice_iter(pem).flatten().collect();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(pinned.iter().cloned());
        Self { roots, pinned, name_check }
    }
}

/// With no `trust`, any certificate is accepted. `identity` is the client's certificate and key.
///
/// Build it for each connection, since the application may install its provider after `open`.
pub(in crate::store) fn client_config(
    trust: Option<Arc<Trust>>,
    identity: Option<&(Vec<u8>, Vec<u8>)>,
    versions: &[&'static SupportedProtocolVersion],
) -> crate::Result<ClientConfig> {
    let provider = super::provider()?;
    let verifier = Verifier { trust, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(versions)
        .map_err(crate::Error::store)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let Some((chain, key)) = identity else { return Ok(builder.with_no_client_auth()) };
    let chain = CertificateDer::pem_slice_iter(chain).flatten().collect();
    let key = PrivateKeyDer::from_pem_slice(key).map_err(crate::Error::store)?;
    builder.with_client_auth_cert(chain, key).map_err(|cause| {
        ErrorKind::Config.error(format!("cannot use the client's certificate and key: {cause}"))
    })
}

#[derive(Debug)]
struct Verifier {
    /// `None` accepts any certificate.
    trust: Option<Arc<Trust>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// For an X.509 v1 certificate, which rustls cannot read. Channel binding rests on this
    /// signature even when the certificate is not verified.
    fn verify_with_bare_key(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = decode(certificate)?.subject_public_key_info.subject_public_key;
        let is_valid = (self.algorithms.mapping.iter())
            .filter(|(scheme, _)| *scheme == signed.scheme)
            .flat_map(|(_, algorithms)| *algorithms)
            .any(|a| a.verify_signature(key.raw_bytes(), message, signed.signature()).is_ok());
        is_valid
            .then(HandshakeSignatureValid::assertion)
            .ok_or(CertificateError::BadSignature.into())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        if trust.pinned.contains(certificate) {
            verify_pinned(
                certificate,
                (trust.name_check == NameCheck::Always).then_some(name),
                now,
            )?;
        } else {
            let (parsed, all) = (ParsedCertificate::try_from(certificate)?, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &trust.roots,
                intermediates,
                now,
                all,
            )?;
            if trust.name_check != NameCheck::Never {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match ParsedCertificate::try_from(certificate) {
            Ok(_) => verify_tls12_signature(message, certificate, signed, &self.algorithms),
            Err(_) => self.verify_with_bare_key(message, certificate, signed),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match ParsedCertificate::try_from(certificate) {
            Ok(_) => verify_tls13_signature(message, certificate, signed, &self.algorithms),
            Err(_) => self.verify_with_bare_key(message, certificate, signed),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// The PostgreSQL manual's recipe for a self-signed certificate puts the host in the common name.
fn verify_pinned(
    certificate: &CertificateDer<'_>,
    name: Option<&ServerName<'_>>,
    now: UnixTime,
) -> Result<(), Error> {
    let TbsCertificate { validity, subject, .. } = decode(certificate)?;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    let Some(name) = name else { return Ok(()) };
    let is_common_name = subject.0.iter().flat_map(|part| part.0.iter()).any(|part| {
        part.oid == COMMON_NAME && part.value.value().eq_ignore_ascii_case(name.to_str().as_bytes())
    });
    if is_common_name {
        return Ok(());
    }
    let parsed = ParsedCertificate::try_from(certificate);
    verify_server_name(&parsed.map_err(|_| CertificateError::NotValidForName)?, name)
}

fn decode(certificate: &CertificateDer<'_>) -> Result<TbsCertificate, Error> {
    let decoded = Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?;
    Ok(decoded.tbs_certificate)
}
