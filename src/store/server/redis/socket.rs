//! A plain TCP connection that the calling thread writes and reads itself.
//!
//! The client's own connection passes each command through two channels, a task and the poller.
//! When many processes share a machine, that costs more than the server's work on a count.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Cmd, Parser, RedisConnectionInfo, RedisResult, Value};
use tokio::task::{JoinSet, yield_now};

/// How long a read blocks before the caller's deadline is checked again.
const READ_TIMEOUT: Duration = Duration::from_millis(10);

/// How long a lone caller can block past its wait: three reads, each rounded up to the kernel's tick.
pub(super) const LONGEST_OVERRUN: Duration = Duration::from_millis(60);

pub(super) struct Socket(BufReader<TcpStream>);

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
        Ok(Self(BufReader::new(stream)))
    }

    pub fn send(&mut self, command: &Cmd) -> io::Result<()> {
        self.0.get_mut().write_all(&command.get_packed_command())
    }

    /// The reply, if one read brings a whole count. Any other is left for [`receive`](Self::receive).
    pub fn receive_count(&mut self) -> Option<u64> {
        let reply = self.0.fill_buf().ok()?;
        let digits = reply.strip_prefix(b":")?.strip_suffix(b"\r\n")?;
        let count = str::from_utf8(digits).ok()?.parse().ok()?;
        self.0.consume(self.0.buffer().len());
        Some(count)
    }

    /// This blocks its thread, so it is only for a runtime that serves no other connection.
    pub async fn receive(&mut self) -> RedisResult<Value> {
        let mut parser = Parser::new();
        loop {
            let received = match self.0.fill_buf() {
                Ok([]) => return Err(io::Error::from(ErrorKind::UnexpectedEof).into()),
                Err(e) if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => &[],
                received => received?,
            };
            let reply = parser.parse_value(received.chain(NotYet));
            self.0.consume(self.0.buffer().len());
            match reply {
                // Nothing here subscribes. Failing closes the connection, whose next reply would
                // otherwise be taken for the next command's.
                Ok(Value::Push { .. }) => return Err(io::Error::other("unexpected push").into()),
                // The parser keeps what it was given. Yielding lets the deadline end a slow reply.
                Err(error) if error.is_timeout() => yield_now().await,
                reply => return reply,
            }
        }
    }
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

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::thread;

    use rstest::rstest;

    use super::*;

    /// Sends a command to a server that answers with `pieces`, pausing after each, and then closes.
    async fn ask<'a>(
        pieces: impl Iterator<Item = &'a [u8]> + Send + 'static,
    ) -> RedisResult<Value> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let command = redis::cmd("PING");
        let mut request = command.get_packed_command();
        thread::spawn(move || {
            let (mut stream, _) = listener.accept()?;
            stream.read_exact(&mut request)?;
            for (piece, pause) in pieces.zip([READ_TIMEOUT / 5, READ_TIMEOUT * 2].iter().cycle()) {
                stream.write_all(piece)?;
                thread::sleep(*pause);
            }
            io::Result::Ok(())
        });
        let settings = RedisConnectionInfo::default().set_skip_set_lib_name();
        let socket = Socket::open(("localhost", port), &settings, AsyncConnectionConfig::new());
        let mut socket = socket.await?;
        socket.send(&command)?;
        match socket.receive_count() {
            Some(count) => Ok(Value::Int(count.try_into().unwrap())),
            None => socket.receive().await,
        }
    }

    #[rstest]
    #[case(b":1234\r\n")]
    #[case(b":-1\r\n")]
    #[case(b"$-1\r\n")]
    #[case(b"-ERR :1\r\n")]
    #[case(b"*2\r\n:1\r\n$22\r\n:2\r\n and more after it\r\n")]
    #[tokio::test]
    async fn a_reply_reads_the_same_however_it_is_split(
        #[case] reply: &'static [u8],
        #[values(1, 3, 100)] size: usize,
    ) {
        let whole = redis::parse_redis_value(reply).unwrap();
        assert_eq!(ask(reply.chunks(size)).await.unwrap(), whole);
    }

    /// An error with no code closes the connection.
    #[rstest]
    #[case(b":12")]
    #[case(b">1\r\n+message\r\n:5\r\n")]
    #[tokio::test]
    async fn half_a_reply_or_a_push_is_no_answer(#[case] reply: &'static [u8]) {
        let error = ask(reply.chunks(100)).await.unwrap_err();
        assert!(error.is_io_error() && error.code().is_none(), "{error}");
    }

    #[tokio::test]
    async fn a_deadline_ends_a_reply_that_never_does() {
        let endless = [&b"+"[..]].into_iter().chain(std::iter::repeat(&b"a"[..]));
        assert!(tokio::time::timeout(READ_TIMEOUT * 10, ask(endless)).await.is_err());
    }
}
