//! Which database draws may go to, as the store's own connections last checked.
//!
//! A job holds one of the server's connections, and a pooler may have no other to give the store. So a job
//! waits for a check only if its database has an identity that is not trusted, and then not for long.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_channel::oneshot;

use crate::error::{Error, ErrorKind, Result};
use crate::generate::counter::PROBE_INTERVAL;
use crate::generate::last_error::LastError;
use crate::generate::order::CountSource;
use crate::store::gapless::SharedDatabase;
use crate::threads::{Deadline, Lane, Waiter, catch_store_panic, lock, store_panicked};

/// After this, every job that waits for a check gives up, which lets a pooler serve the check before
/// the store's own time-out.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Trust {
    counts: Arc<CountSource>,
    database: Box<dyn SharedDatabase>,
    identity_query: String,
    last_error: LastError,
    checks: &'static Lane,
    retries: &'static Lane,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// `None` while the store is refused, or its counts are stopped.
    identity: Option<String>,
    running: Option<Check>,
    is_retry_pending: bool,
}

#[derive(Default)]
struct Check {
    waiting: Vec<oneshot::Sender<Result<()>>>,
    /// It runs from when the first job began to wait.
    deadline: Option<Deadline>,
}

impl Trust {
    /// Blocks for the first check.
    pub fn establish(
        counts: Arc<CountSource>,
        database: Box<dyn SharedDatabase>,
        identity_query: String,
    ) -> Result<Arc<Self>> {
        let trust = Self {
            counts,
            database,
            identity_query,
            last_error: LastError::default(),
            checks: Lane::counts()?,
            retries: Lane::retries()?,
            state: Mutex::default(),
        };
        let identity = trust.check()?;
        lock(&trust.state).identity = Some(identity);
        Ok(Arc::new(trust))
    }

    /// The parameter for a statement that takes an identity. No database has the one for trusting none.
    pub fn identity(&self) -> String {
        lock(&self.state).identity.clone().unwrap_or_else(|| "none".into())
    }

    pub fn last_error(&self) -> Option<Error> {
        self.last_error.get()
    }

    /// Another database would have a count of its own, and one that has taken over may have lost the
    /// latest. Either would repeat this one's numbers.
    pub async fn require<F>(self: &Arc<Self>, ask_identity: impl Fn() -> F) -> Result<()>
    where
        F: Future<Output = Result<String>>,
    {
        let (mut identity, mut checked) = (ask_identity().await?, Ok(()));
        // The first check may have begun before the change, and the second cannot have.
        for _ in 0..2 {
            if self.identity() != identity {
                checked = self.wait_for_check().await?;
                // The check may have written the timeline record.
                identity = ask_identity().await?;
            }
        }
        let trusted = self.identity();
        if trusted == identity {
            return Ok(());
        }
        checked?;
        // A transaction's snapshot may have an older timeline record.
        let is_same_server = trusted.split(' ').skip(1).eq(identity.split(' ').skip(1));
        Err(if is_same_server { database_changed() } else { other_database() })
    }

    /// The inner result is the check's own.
    async fn wait_for_check(self: &Arc<Self>) -> Result<Result<()>> {
        let (sender, outcome) = oneshot::channel();
        let deadline = {
            let mut state = lock(&self.state);
            let check = self.start_check(&mut state);
            check.waiting.push(sender);
            *check.deadline.get_or_insert_with(|| Deadline::after(LONGEST_WAIT))
        };
        match Waiter::Task.wait_for(outcome, deadline).await? {
            Some(outcome) => outcome.map_err(|_| store_panicked()),
            None => Err(database_changed()),
        }
    }

    /// One runs at a time.
    fn start_check<'a>(self: &Arc<Self>, state: &'a mut State) -> &'a mut Check {
        state.running.get_or_insert_with(|| {
            let lane = if self.last_error.is_set() { self.retries } else { self.checks };
            let trust = self.clone();
            lane.submit(Duration::ZERO, move || trust.finish(catch_store_panic(|| trust.check())));
            Check::default()
        })
    }

    /// Gives an identity that the store had both before and after it passed.
    fn check(&self) -> Result<String> {
        let mut before = self.database.identity(&self.identity_query)?;
        // The first pass may itself write the timeline record.
        for _ in 0..2 {
            self.counts.counter.guard().check()?;
            let after = self.database.identity(&self.identity_query)?;
            if after == before {
                return Ok(after);
            }
            before = after;
        }
        Err(database_changed())
    }

    fn finish(self: &Arc<Self>, checked: Result<String>) {
        self.last_error.record(checked.as_ref().err());
        let mut state = lock(&self.state);
        match &checked {
            Ok(identity) => state.identity = Some(identity.clone()),
            // A store that cannot be reached says nothing against the identity.
            Err(error) if error.is_transient() => {}
            Err(_) => state.identity = None,
        }
        if checked.is_err() && !state.is_retry_pending {
            state.is_retry_pending = true;
            self.retry_later();
        }
        let finished = state.running.take();
        drop(state);
        for job in finished.into_iter().flat_map(|check| check.waiting) {
            _ = job.send(checked.clone().map(drop));
        }
    }

    /// An unready pod gets no traffic, so no job would check again.
    fn retry_later(self: &Arc<Self>) {
        let trust = Arc::downgrade(self);
        self.retries.submit(PROBE_INTERVAL, move || {
            let Some(trust) = trust.upgrade() else { return };
            let mut state = lock(&trust.state);
            state.is_retry_pending = false;
            trust.start_check(&mut state);
        });
    }
}

pub(super) fn database_changed() -> Error {
    ErrorKind::Busy
        .error("the database has just changed, as it does at a restart or a failover; roll back, and retry")
        .retry_in(PROBE_INTERVAL)
}

pub(super) fn other_database() -> Error {
    ErrorKind::Config.error(
        "the transaction is on another database than the generator's store, so numbers could repeat; \
         begin it on the store's database",
    )
}
