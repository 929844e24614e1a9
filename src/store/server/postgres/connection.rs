//! Running statements on one connection, in a way that survives transaction pooling.
//!
//! Planning a write costs about as much as committing it, so statements are prepared. The
//! protocol's prepared statements break behind a pooler, which may send each transaction to
//! another backend. These are prepared in SQL instead, under a name made from their text: any
//! backend that knows the name runs the right statement, and one that does not says so before it
//! writes anything. Each call is one simple query, and so one transaction and one round trip.

use std::collections::HashSet;
use std::future::poll_fn;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::task::AbortHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::{DbError, Severity, SqlState};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{
    AsyncMessage, Client, Config, NoTls, SimpleQueryMessage, SimpleQueryRow, Socket,
};

use super::tls::{ADVICE, Tls};
use crate::error::{Error, ErrorKind, Result};
use crate::store::postgres_sql::evidence::is_denial;
use crate::store::postgres_sql::literal;
use crate::store::tls::with_advice;

/// Starts every transaction, so that it can be told apart in `pg_stat_activity`.
const LABEL: &str = "/* orderflake */";

pub(super) struct Connection {
    client: Client,
    /// It owns the socket, and would wait for ever on a server that hangs.
    task: AbortHandle,
    /// The last query was answered, and the server is neither closing nor read-only.
    pub is_reusable: bool,
    /// Set when the server warns that it has stopped waiting for a replica.
    was_warned: Arc<AtomicBool>,
    /// The names of the statements that the backend is thought to have.
    prepared: HashSet<String>,
    /// Once the backend has changed, each call checks for its statement, to keep errors out of the
    /// server's log.
    is_pooled: bool,
}

impl Connection {
    pub async fn open(config: &Config, tls: &Tls) -> Result<Self> {
        let was_warned = Arc::new(AtomicBool::new(false));
        let (client, task) = match config.get_ssl_mode() {
            SslMode::Disable => connect(config, NoTls, was_warned.clone()).await?,
            _ => connect(config, tls.connector()?, was_warned.clone()).await?,
        };
        let prepared = HashSet::new();
        Ok(Self { client, task, is_reusable: true, was_warned, prepared, is_pooled: false })
    }

    pub async fn ping(&mut self) -> Result<()> {
        self.send(";").await.map(drop).map_err(Error::store)
    }

    /// Cancels this role's store calls that have waited `age` for a synchronous replica. No
    /// time-out on the server covers that wait, and it outlasts the client.
    ///
    /// The protocol's own cancel request is not used: the client closes that socket at once, which
    /// can crash PgBouncer 1.18.
    pub async fn cancel_replica_waits(&mut self, age: Duration) -> Result<()> {
        let sql = format!(
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity
            WHERE wait_event = 'SyncRep' AND usename = current_user AND datname = current_database()
                AND query LIKE '{LABEL}%' AND extract(epoch FROM now() - query_start) > {}",
            age.as_secs_f64()
        );
        self.send(&sql).await.map(drop).map_err(Error::store)
    }

    /// Runs SQL that has no parameters.
    pub async fn script(&mut self, sql: &str, timeout: Duration) -> Result<Vec<SimpleQueryRow>> {
        self.transaction(sql, timeout).await.map_err(Error::store)
    }

    /// The first row of a query that writes nothing. `None` if the server hides what it asks for.
    pub async fn ask(&mut self, sql: &str) -> Result<Option<Vec<String>>> {
        match self.send(sql).await {
            Ok(messages) => rows(messages).first().map(columns).transpose(),
            Err(error) if error.code().is_some_and(|code| is_denial(code.code())) => Ok(None),
            Err(error) => Err(Error::store(error)),
        }
    }

    /// Runs statements with text parameters, and returns all their rows once they are durable.
    pub async fn execute(
        &mut self,
        statements: &[(&str, &[&str])],
        timeout: Duration,
    ) -> Result<Vec<SimpleQueryRow>> {
        let names: Vec<_> = statements.iter().map(|(sql, _)| statement_name(sql)).collect();
        loop {
            let prepares = self.is_pooled || !names.iter().all(|name| self.prepared.contains(name));
            let mut script = String::new();
            for (name, (sql, parameters)) in names.iter().zip(statements) {
                if prepares {
                    script += &prepare_if_missing(name, sql);
                }
                script += &execute_prepared(name, parameters);
            }
            self.was_warned.store(false, Ordering::Relaxed);
            match self.transaction(&script, timeout).await {
                Err(e) if !prepares && e.code() == Some(&SqlState::INVALID_SQL_STATEMENT_NAME) => {
                    self.is_pooled = true;
                }
                // A commit whose wait for a replica is cancelled succeeds with only a warning.
                Ok(_) if self.was_warned.load(Ordering::Relaxed) => {
                    return Err(ErrorKind::Store.error(
                        "the commit's wait for a synchronous replica was cancelled, so that may \
                         lack the write; check the server's log and its replicas",
                    ));
                }
                Ok(rows) => {
                    self.prepared.extend(names);
                    return Ok(rows);
                }
                Err(error) => return Err(Error::store(error)),
            }
        }
    }

    /// The settings last for this transaction only. Under stricter isolation, simultaneous adds
    /// would fail instead of queueing.
    async fn transaction(
        &mut self,
        sql: &str,
        timeout: Duration,
    ) -> Result<Vec<SimpleQueryRow>, tokio_postgres::Error> {
        // The server gives up first, so that its reason reaches the caller.
        let limit = (timeout.as_millis() * 9 / 10).clamp(1, i32::MAX as u128);
        let query = format!(
            "{LABEL} SET TRANSACTION ISOLATION LEVEL READ COMMITTED; \
             SET LOCAL statement_timeout = {limit}; SET LOCAL client_min_messages = warning; {sql}"
        );
        self.send(&query).await.map(rows)
    }

    async fn send(
        &mut self,
        query: &str,
    ) -> Result<Vec<SimpleQueryMessage>, tokio_postgres::Error> {
        self.is_reusable = false;
        let answer = self.client.simple_query(query).await;
        let failed_only_the_query = |error: &DbError| {
            error.parsed_severity() == Some(Severity::Error)
                && error.code() != &SqlState::READ_ONLY_SQL_TRANSACTION
        };
        self.is_reusable = answer
            .as_ref()
            .err()
            .is_none_or(|e| e.as_db_error().is_some_and(failed_only_the_query));
        answer
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn connect(
    config: &Config,
    tls: impl MakeTlsConnect<Socket, Stream: Send + 'static>,
    was_warned: Arc<AtomicBool>,
) -> Result<(Client, AbortHandle)> {
    let connected = config.connect(tls).await;
    let (client, mut socket) = connected.map_err(|e| with_advice(e, ADVICE))?;
    let task = tokio::spawn(async move {
        while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
            if matches!(message, AsyncMessage::Notice(n) if ends_a_replica_wait(&n)) {
                was_warned.store(true, Ordering::Relaxed);
            }
        }
    });
    Ok((client, task.abort_handle()))
}

/// The warning has no code of its own and its text is translated, but it names its source file.
fn ends_a_replica_wait(notice: &DbError) -> bool {
    notice.parsed_severity() == Some(Severity::Warning)
        && notice.file().is_none_or(|file| file.ends_with("syncrep.c"))
}

fn statement_name(sql: &str) -> String {
    let mut hasher = DefaultHasher::new();
    sql.hash(&mut hasher);
    format!("orderflake_{:016x}", hasher.finish())
}

fn execute_prepared(name: &str, parameters: &[&str]) -> String {
    if parameters.is_empty() {
        return format!("EXECUTE {name}; ");
    }
    let parameters: Vec<_> = parameters.iter().map(|text| literal(text)).collect();
    format!("EXECUTE {name}({}); ", parameters.join(", "))
}

fn prepare_if_missing(name: &str, sql: &str) -> String {
    let block = format!(
        "BEGIN IF NOT EXISTS (SELECT FROM pg_prepared_statements WHERE name = '{name}') THEN
            EXECUTE {};
        END IF; END",
        literal(&format!("PREPARE {name} AS {sql}"))
    );
    format!("DO {}; ", literal(&block))
}

pub(super) fn column(row: &SimpleQueryRow, index: usize) -> Result<&str> {
    Ok(row.try_get(index).map_err(Error::store)?.unwrap_or_default())
}

pub(super) fn columns(row: &SimpleQueryRow) -> Result<Vec<String>> {
    (0..row.len()).map(|index| column(row, index).map(String::from)).collect()
}

fn rows(messages: Vec<SimpleQueryMessage>) -> Vec<SimpleQueryRow> {
    let row = |message| if let SimpleQueryMessage::Row(row) = message { Some(row) } else { None };
    messages.into_iter().filter_map(row).collect()
}
