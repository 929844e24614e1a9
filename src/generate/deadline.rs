//! How long a call waits after a refusal.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// A refusal, and how long to pause if it is worth asking again within this call.
pub(crate) struct Retry {
    pub error: Error,
    pub pause: Option<Duration>,
}

impl From<Error> for Retry {
    fn from(error: Error) -> Self {
        Self { error, pause: None }
    }
}

/// Measured in real time, not by the generator's clock.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    started: Instant,
    pub max_wait: Duration,
}

impl Deadline {
    pub fn new(max_wait: Duration) -> Self {
        Self { started: Instant::now(), max_wait }
    }

    pub fn remaining(&self) -> Duration {
        self.max_wait.saturating_sub(self.started.elapsed())
    }

    /// The pause to take, or the error if the pause would end after the deadline.
    pub fn allow(&self, retry: Retry) -> Result<Duration> {
        retry.pause.filter(|&pause| pause <= self.remaining()).ok_or(retry.error)
    }
}
