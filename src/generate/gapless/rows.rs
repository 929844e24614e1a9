//! Records as the application's transaction sees them, once it is known to be on the store's database.

use std::sync::{Arc, mpsc};

use futures_channel::oneshot;

use super::shared::Shared;
use super::trust::database_changed;
use crate::error::{Error, ErrorKind, Result};
use crate::store::gapless::{LARGEST_IN_SQL, Statements, TransactionTest};
use crate::store::{Increment, Key, Record, Version};
use crate::threads::{call_store, lock};

/// Bounds the memory for `per=` values. A key that is forgotten costs one more read.
const MAX_KNOWN_KEYS: usize = 4096;

/// A statement for the application to run.
pub(super) struct Request {
    pub sql: String,
    pub parameters: Vec<String>,
    pub reply: oneshot::Sender<Result<Option<String>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TransactionIs {
    /// The driver's type shows it, though a statement or the server may have ended it since.
    #[cfg_attr(
        not(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite")),
        allow(dead_code)
    )]
    Begun,
    Unproven,
}

pub(super) struct Rows {
    pub shared: Arc<Shared>,
    requests: mpsc::Sender<Request>,
    transaction: TransactionIs,
}

impl Rows {
    pub fn new(
        shared: Arc<Shared>,
        requests: mpsc::Sender<Request>,
        transaction: TransactionIs,
    ) -> Self {
        Self { shared, requests, transaction }
    }

    /// Comes before a job's first statement.
    pub async fn begin(&self) -> Result<()> {
        self.shared.counts.counter.check_not_forked()?;
        if self.transaction != TransactionIs::Begun || self.shared.statements.begun_test.is_some() {
            self.check_transaction().await?;
        }
        Ok(())
    }

    /// Outside a transaction a count would be committed at once, and a lock would hold nobody off.
    pub async fn check_transaction(&self) -> Result<()> {
        let Statements { transaction_test, begun_test, .. } = &self.shared.statements;
        let test = begun_test.as_ref().filter(|_| self.transaction == TransactionIs::Begun);
        let is_open = match test.unwrap_or(transaction_test) {
            TransactionTest::FailsOutside(tests) => match self.run_all(tests).await {
                Ok(()) => true,
                // After a lost connection or an aborted transaction, this fails too.
                Err(error) => self.identity().await.map(|_| false).map_err(|_| error)?,
            },
            TransactionTest::FailsInside { test, signs, undo } => match self.run(test, &[]).await {
                Err(error) if signs.iter().any(|sign| error.to_string().contains(sign)) => true,
                Err(error) => return Err(error),
                Ok(_) => self.run_all(undo.as_slice()).await.map(|()| false)?,
            },
        };
        if is_open {
            return Ok(());
        }
        Err(ErrorKind::Config.error(
            "no transaction is open on this connection, or the server has rolled it back; begin one, \
             and run every statement of the job in it",
        ))
    }

    /// Locks a count, takes `amount` of the allowed counts and gives it `version`, in one statement. Returns
    /// the count before and after. `None` if it has changed nothing, whatever the reason.
    pub async fn draw(
        &self,
        key: &Key,
        amount: u64,
        version: Version,
    ) -> Result<Option<(u64, u64)>> {
        let allowed = self.shared.counts.counter.allowed;
        let (start, step, limit) =
            (allowed.start(), allowed.step(), allowed.end().min(LARGEST_IN_SQL));
        let fits = allowed.nth(amount) <= limit && step <= limit;
        let Some(sql) = self.shared.statements.draw.as_ref().filter(|_| fits) else {
            return Ok(None);
        };

        let span = amount * step;
        let counts = [start, step, span, limit].map(|count| count.to_string());
        let (version, identity) = (version.to_string(), self.shared.trust.identity());
        let mut parameters = vec![key.namespace(), key.name(), &version, &identity];
        parameters.extend(counts.iter().map(String::as_str));
        let Some(answer) = self.run(sql, &parameters).await? else { return Ok(None) };
        let after: u64 = answer.parse().map_err(|_| unexpected_answer())?;
        // The statement takes no count below `start`, so that one was missing.
        let before = after.checked_sub(span).filter(|&before| before >= start).unwrap_or(0);
        Ok(Some((before, after)))
    }

    /// Locks a record until the transaction ends. If it is missing, it is created as `initial`.
    pub async fn lock(&self, key: &Key, initial: &Record) -> Result<Record> {
        if let Some(record) = self.lock_if_ours(key, initial).await? {
            return Ok(record);
        }
        self.check_database().await?;
        self.lock_if_ours(key, initial).await?.ok_or_else(unexpected_answer)
    }

    /// A missing count is created as unused.
    pub async fn lock_count(&self, key: &Key) -> Result<Record> {
        self.lock(key, &Increment::record(Version::random()?, 0)).await
    }

    pub async fn read(&self, key: &Key) -> Result<Option<Record>> {
        record(self.run(&self.shared.statements.read, &[key.namespace(), key.name()]).await?)
    }

    /// Replaces a record that this job has locked, and last saw with the version `held`. That lock holds
    /// off no other job of the same transaction, so one of them may have written since.
    pub async fn write(&self, key: &Key, held: Version, record: &Record) -> Result<()> {
        let (version, held) = (record.version().to_string(), held.to_string());
        let parameters = [&version, record.value(), key.namespace(), key.name(), &held];
        let Statements { write, read_locked, .. } = &self.shared.statements;
        match self.change(write, &parameters, key).await? {
            Some(written) if written.version() == record.version() => Ok(()),
            None if read_locked.is_some() => Err(database_changed()),
            _ => Err(ErrorKind::Config.error(
                "the count changed under this job's lock, as it does when two jobs run at once in one \
                 transaction; roll back, and run them one after the other, or use `draw_batch`",
            )),
        }
    }

    /// Fails for the reason that a statement which takes an identity would do nothing.
    pub async fn check_database(&self) -> Result<()> {
        self.shared.trust.require(|| self.identity()).await?;
        match &self.shared.statements.connection_rule {
            Some(rule) if self.run(&rule.test, &[]).await?.is_none() => {
                let error = ErrorKind::Config.error(rule.problem);
                self.shared.seen.last_error.record(Some(&error));
                Err(error)
            }
            _ => Ok(()),
        }
    }

    /// Where the database needs it, commits a missing count as unused, so that draws have a row to
    /// queue on.
    pub async fn commit_row(&self, key: &Key) -> Result<()> {
        if !self.shared.statements.needs_committed_row
            || lock(&self.shared.committed_rows).contains(key)
        {
            return Ok(());
        }
        let (store, row) =
            (self.shared.counts.counter.guard().namespace.store.clone(), key.clone());
        call_store(move || {
            if store.read(&row)?.is_some() {
                return Ok(());
            }
            match store.swap(&row, None, &Increment::record(Version::random()?, 0)) {
                // `Busy` means that another caller has created the row, and has it locked.
                Err(error) if error.kind() != ErrorKind::Busy => Err(error),
                _ => Ok(()),
            }
        })
        .await?;
        self.note_row(key);
        Ok(())
    }

    /// Keeps [`commit_row`](Self::commit_row) from waiting for a row that a transaction has made.
    pub fn note_row(&self, key: &Key) {
        let mut keys = lock(&self.shared.committed_rows);
        if keys.len() >= MAX_KNOWN_KEYS {
            keys.clear();
        }
        keys.insert(key.clone());
    }

    async fn lock_if_ours(&self, key: &Key, initial: &Record) -> Result<Option<Record>> {
        let (version, identity) = (initial.version().to_string(), self.shared.trust.identity());
        let parameters = [key.namespace(), key.name(), &version, initial.value(), &identity];
        self.change(&self.shared.statements.lock, &parameters, key).await
    }

    /// Runs a statement that may change the record at `key`, and gives that record.
    async fn change(&self, sql: &str, parameters: &[&str], key: &Key) -> Result<Option<Record>> {
        let mut answer = self.run(sql, parameters).await?;
        if let Some(read) = &self.shared.statements.read_locked {
            let identity = self.shared.trust.identity();
            answer = self.run(read, &[key.namespace(), key.name(), &identity]).await?;
        }
        record(answer)
    }

    async fn identity(&self) -> Result<String> {
        self.run(&self.shared.statements.identity, &[]).await?.ok_or_else(unexpected_answer)
    }

    async fn run_all(&self, statements: &[impl AsRef<str>]) -> Result<()> {
        for sql in statements {
            self.run(sql.as_ref(), &[]).await?;
        }
        Ok(())
    }

    async fn run(&self, sql: &str, parameters: &[&str]) -> Result<Option<String>> {
        let (reply, answer) = oneshot::channel();
        let parameters = parameters.iter().map(|&text| text.to_owned()).collect();
        // If nobody receives it, the reply is dropped.
        _ = self.requests.send(Request { sql: sql.into(), parameters, reply });
        answer.await.map_err(|_| unexpected_answer())?
    }
}

fn record(answer: Option<String>) -> Result<Option<Record>> {
    let Some(answer) = answer else { return Ok(None) };
    let (version, value) = answer.split_once(' ').ok_or_else(unexpected_answer)?;
    Ok(Some(Record::new(version.parse()?, value)))
}

fn unexpected_answer() -> Error {
    ErrorKind::Store.error(
        "a statement gave an unexpected answer; roll back, and check that the job's function returns the \
         column `answer`, and that no trigger or policy on `orderflake_records` hides it",
    )
}
