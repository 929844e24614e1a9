//! TLS to a MySQL server that trusts only the authority that the URL names.
//!
//! sqlx adds that authority to the public ones, and takes neither a verifier nor a socket of ours.
//! So it connects in plain text to a loopback port of this process, which upgrades the connection.
//! It logs in there under a random name, so that no other local program can use the port.

use std::io;
use std::net::{self, Ipv4Addr};
use std::sync::Arc;
use std::time::Duration;

use rustls::DEFAULT_VERSIONS;
use rustls::pki_types::ServerName;
use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::error::{Error, Result};
use crate::store::Version;
use crate::store::network::DEFAULT_TIMEOUT;
use crate::store::tls::verifier::{Trust, client_config};

/// The part of a login before the user's name. Sent alone with [`WANTS_TLS`], it asks for TLS.
const LOGIN_HEADER_BYTES: usize = 32;

/// `CLIENT_SSL`, in the second byte of the flags.
const WANTS_TLS: u8 = 0x08;

/// The first byte of each packet that ends a login.
const OK: u8 = 0x00;
const ERROR: u8 = 0xff;

/// `CR_SSL_CONNECTION_ERROR`.
const TLS_FAILED: u16 = 2026;

/// `caching_sha2_password` checks a login against its cache, and otherwise asks for the password.
const CACHE_HIT: &[u8] = &[1, 3];
const CACHE_MISS: &[u8] = &[1, 4];

pub(super) struct Tunnel {
    pub server: (String, u16),
    pub server_name: ServerName<'static>,
    pub trust: Arc<Trust>,
    /// The client's certificate and key.
    pub identity: Option<(Vec<u8>, Vec<u8>)>,
    pub user: String,
    pub password: Vec<u8>,
}

pub(super) struct Entrance {
    tunnel: Tunnel,
    listener: net::TcpListener,
    secret_user: String,
}

impl Tunnel {
    pub fn bind(self) -> Result<Entrance> {
        let listener = net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(Error::store)?;
        listener.set_nonblocking(true).map_err(Error::store)?;
        Ok(Entrance { tunnel: self, listener, secret_user: Version::random()?.to_string() })
    }

    async fn relay(&self, mut client: TcpStream, secret_user: &str) -> io::Result<()> {
        client.set_nodelay(true)?;
        match timeout(DEFAULT_TIMEOUT, self.log_in(&mut client, secret_user)).await? {
            Ok(mut server) => copy_bidirectional(&mut client, &mut server).await.map(drop),
            Err(cause) => {
                let message = format!("no TLS connection that `ssl-ca` verifies: {cause}");
                let body = [&[ERROR][..], &TLS_FAILED.to_le_bytes(), message.as_bytes()].concat();
                Packet { sequence: 0, body }.write(&mut client).await
            }
        }
    }

    async fn log_in(
        &self,
        client: &mut TcpStream,
        secret_user: &str,
    ) -> io::Result<TlsStream<TcpStream>> {
        let mut server = TcpStream::connect(&self.server).await?;
        server.set_nodelay(true)?;
        let greeting = Packet::read(&mut server).await?;
        if !offers_tls(&greeting.body) && greeting.body.first() != Some(&ERROR) {
            return Err(io::Error::other("the server does not offer TLS"));
        }
        greeting.write(client).await?;

        let login = Packet::read(client).await?.body;
        let (mut header, rest) = (login.split_first_chunk::<LOGIN_HEADER_BYTES>())
            .and_then(|(header, rest)| Some((*header, rest.strip_prefix(secret_user.as_bytes())?)))
            .ok_or(io::ErrorKind::PermissionDenied)?;
        header[1] |= WANTS_TLS;
        Packet { sequence: 1, body: header.into() }.write(&mut server).await?;
        let config =
            client_config(Some(self.trust.clone()), self.identity.as_ref(), DEFAULT_VERSIONS);
        let connector = TlsConnector::from(Arc::new(config.map_err(io::Error::other)?));
        let mut server = connector.connect(self.server_name.clone(), server).await?;
        let body = [&header, self.user.as_bytes(), rest].concat();
        Packet { sequence: 2, body }.write(&mut server).await?;

        loop {
            let packet = Packet::read(&mut server).await?;
            if packet.body == CACHE_MISS {
                // Over TLS the server takes it as it is, where sqlx would ask for an RSA key.
                let body = [&self.password[..], &[0]].concat();
                Packet { sequence: packet.sequence.wrapping_add(1), body }
                    .write(&mut server)
                    .await?;
                continue;
            }
            packet.write(client).await?;
            match &packet.body[..] {
                [OK | ERROR, ..] => return Ok(server),
                CACHE_HIT => {}
                _ => Packet::read(client).await?.write(&mut server).await?,
            }
        }
    }
}

impl Entrance {
    pub fn redirect(&self, target: MySqlConnectOptions) -> Result<MySqlConnectOptions> {
        let address = self.listener.local_addr().map_err(Error::store)?;
        let target = target.host(&address.ip().to_string()).port(address.port());
        Ok(target.username(&self.secret_user).ssl_mode(MySqlSslMode::Disabled))
    }

    /// Runs until it is dropped.
    pub async fn serve(self) -> io::Result<()> {
        let listener = TcpListener::from_std(self.listener)?;
        let shared = Arc::new((self.tunnel, self.secret_user));
        loop {
            let Ok((client, _)) = listener.accept().await else {
                // The process may be out of file descriptors for now.
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            let shared = shared.clone();
            tokio::spawn(async move { shared.0.relay(client, &shared.1).await });
        }
    }
}

/// The server's version ends with a zero. Its id and nonce take 13 bytes, and its flags follow.
fn offers_tls(greeting: &[u8]) -> bool {
    let flags = greeting.splitn(2, |&byte| byte == 0).nth(1).and_then(|rest| rest.get(13..));
    matches!(flags, Some([_, second, ..]) if second & WANTS_TLS != 0)
}

/// Sent as three bytes of length, the sequence number and the body.
struct Packet {
    sequence: u8,
    body: Vec<u8>,
}

impl Packet {
    async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let [low, middle, high, sequence] = stream.read_u32_le().await?.to_le_bytes();
        let mut body = vec![0; u32::from_le_bytes([low, middle, high, 0]) as usize];
        stream.read_exact(&mut body).await?;
        Ok(Self { sequence, body })
    }

    async fn write(&self, stream: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        let [low, middle, high, ..] = self.body.len().to_le_bytes();
        stream.write_all(&[&[low, middle, high, self.sequence], &self.body[..]].concat()).await?;
        stream.flush().await
    }
}
