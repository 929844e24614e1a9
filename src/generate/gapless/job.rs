//! Work that says which statements to run, and leaves the running to its caller.

use std::fmt;
use std::future::{poll_fn, ready};
use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::Poll;

use super::rows::{Request, Rows, TransactionIs};
use super::shared::Shared;
use crate::error::{Error, Result};
use crate::threads::block_on;

type Work<T> = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Something for a [`GaplessGenerator`](super::GaplessGenerator) to do in your transaction.
///
/// Run it with a function that executes one statement there. That function gets the SQL and its
/// parameters, which are all text. It returns the text column `answer` of the only row, or `None` if
/// there is no row. [Gapless numbers](crate::guide::gapless#other-drivers) has one for each driver.
///
/// # Errors
///
/// | kind | cause |
/// |---|---|
/// | [`Store`](crate::ErrorKind::Store) | the function's own error, which is the `source` |
/// | [`Busy`](crate::ErrorKind::Busy) | the server has just changed; with sqlx, also a lock time-out, deadlock or serialization failure |
/// | [`Config`](crate::ErrorKind::Config) | no transaction is open, it is not on the store's database, or another job ran in it at the same time |
/// | [`Stopped`](crate::ErrorKind::Stopped) | a failover may have lost counts |
///
/// After any of the first three, or if the job is cancelled, roll the transaction back. Any other error
/// has spent no count.
#[must_use = "it does nothing until it is run"]
pub struct Job<T> {
    shared: Arc<Shared>,
    start: Box<dyn FnOnce(Rows) -> Work<T> + Send>,
}

pub(super) enum Step<T> {
    Run(Request),
    Done(Result<T>),
}

impl<T> Job<T> {
    pub(super) fn new<F>(shared: Arc<Shared>, work: impl FnOnce(Rows) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<T>> + Send,
    {
        Self { shared, start: Box::new(|rows| Box::pin(async move { work(rows).await })) }
    }

    /// Runs it with a blocking driver.
    ///
    /// # Errors
    ///
    /// See [above](Self#errors).
    pub fn run<E: Into<Cause>>(
        self,
        mut execute: impl FnMut(String, Vec<String>) -> Result<Option<String>, E>,
    ) -> Result<T> {
        block_on(self.run_async(|sql, parameters| ready(execute(sql, parameters))))
    }

    /// Runs it with an async driver. If that borrows its connection mutably, share it with the function
    /// through an async `Mutex`: an async closure would keep your future from being `Send`.
    ///
    /// # Errors
    ///
    /// See [above](Self#errors).
    pub async fn run_async<E: Into<Cause>, F: Future<Output = Result<Option<String>, E>>>(
        self,
        mut execute: impl FnMut(String, Vec<String>) -> F,
    ) -> Result<T> {
        let mut running = self.start(TransactionIs::Unproven);
        loop {
            match running.step().await {
                Step::Run(Request { sql, parameters, reply }) => {
                    _ = reply.send(execute(sql, parameters).await.map_err(Error::store));
                }
                Step::Done(outcome) => return outcome,
            }
        }
    }

    /// The same job, with its result converted.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U + Send + 'static) -> Job<U>
    where
        T: 'static,
    {
        let Self { shared, start } = self;
        Job::new(shared, |rows| async move { start(rows).await.map(convert) })
    }

    pub(super) fn start(self, transaction: TransactionIs) -> Running<T> {
        let (sender, requests) = mpsc::channel();
        Running { work: (self.start)(Rows::new(self.shared, sender, transaction)), requests }
    }
}

pub(super) struct Running<T> {
    work: Work<T>,
    requests: mpsc::Receiver<Request>,
}

impl<T> Running<T> {
    /// The work also pauses for the store's own connections, and then wakes this itself.
    pub async fn step(&mut self) -> Step<T> {
        poll_fn(move |context| match self.work.as_mut().poll(context) {
            Poll::Ready(outcome) => Poll::Ready(Step::Done(outcome)),
            Poll::Pending => self
                .requests
                .try_recv()
                .map_or(Poll::Pending, |request| Poll::Ready(Step::Run(request))),
        })
        .await
    }
}

impl<T> fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}
