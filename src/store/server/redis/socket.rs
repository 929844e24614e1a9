//! A plain TCP connection that the calling thread writes and reads itself.
//!
//! The client's own connection passes each command through two channels, a task and the poller.
//! When many processes share a machine, that costs more than the server's work on a count.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Cmd, Parser, RedisConnectionInfo, RedisResult, Value};
use tokio::task::{JoinSet, yield_now};

/// How long a read blocks before the caller's deadline is checked again.
const READ_TIMEOUT: Duration = Duration::from_millis(10);

pub(super) struct Socket(TcpStream);

impl Socket {
    pub async fn open(
        address: (&str, u16),
        settings: &RedisConnectionInfo,
        config: AsyncConnectionConfig,
    ) -> RedisResult<Self> {
        let stream = connect(address).await?;
        // The client logs in and selects the database, through a handle that it then drops.
        let handle = tokio::net::TcpStream::from_std(stream.try_clone()?)?;
        drop(MultiplexedConnection::new_with_config(settings, handle, config).await?);
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(READ_TIMEOUT))?;
        // One small command is in flight at a time, so the kernel's buffer always has room.
        stream.set_write_timeout(Some(READ_TIMEOUT))?;
        Ok(Self(stream))
    }

    /// This blocks its thread, so it is only for a runtime that serves no other connection.
    pub async fn send(&mut self, command: &Cmd) -> RedisResult<Value> {
        self.0.write_all(&command.get_packed_command())?;
        let mut start = [0; 32];
        let length = self.read(&mut start).await?;
        match integer(&start[..length]) {
            Some(integer) => Ok(Value::Int(integer)),
            None => self.read_reply(&start[..length]).await,
        }
    }

    async fn read_reply(&mut self, start: &[u8]) -> RedisResult<Value> {
        let (mut parser, mut buffer) = (Parser::new(), vec![0; 16 * 1024]);
        let mut received = start;
        loop {
            match parser.parse_value(received.chain(NotYet)) {
                // Nothing here subscribes. Failing closes the connection, whose next reply would
                // otherwise be taken for the next command's.
                Ok(Value::Push { .. }) => return Err(io::Error::other("unexpected push").into()),
                // The parser keeps what it was given. Yielding lets the deadline end a slow reply.
                Err(error) if error.is_timeout() => yield_now().await,
                reply => return reply,
            }
            let length = self.read(&mut buffer).await?;
            received = &buffer[..length];
        }
    }

    async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(e) if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
            yield_now().await;
        }
    }
}

/// The value, if `reply` is one whole integer, as for a count. The parser takes far longer.
fn integer(reply: &[u8]) -> Option<i64> {
    str::from_utf8(reply.strip_prefix(b":")?.strip_suffix(b"\r\n")?).ok()?.parse().ok()
}

/// Tries all the host's addresses at once, so that one that never answers does not hide the rest.
async fn connect(address: (&str, u16)) -> io::Result<TcpStream> {
    let addresses = tokio::net::lookup_host(address).await?;
    let mut attempts = JoinSet::from_iter(addresses.map(tokio::net::TcpStream::connect));
    let mut failure = io::Error::new(ErrorKind::NotFound, "the host has no address");
    while let Some(attempt) = attempts.join_next().await {
        match attempt? {
            Ok(stream) => return stream.into_std(),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// Follows the bytes received so far, so that the parser does not take them for the whole input.
struct NotYet;

impl Read for NotYet {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::WouldBlock.into())
    }
}
