//! A failure in the background, kept for `health` and for callers.

use std::mem;
use std::sync::Mutex;

use crate::error::Error;
use crate::threads::{lock, report};

/// The last failure of a call to the store, until one succeeds.
#[derive(Default)]
pub(crate) struct LastError(Mutex<Option<Error>>);

impl LastError {
    pub fn get(&self) -> Option<Error> {
        lock(&self.0).clone()
    }

    pub fn is_set(&self) -> bool {
        lock(&self.0).is_some()
    }

    /// Logs each change, not each retry.
    pub fn record(&self, error: Option<&Error>) {
        let earlier = mem::replace(&mut *lock(&self.0), error.cloned());
        match (earlier, error) {
            (Some(_), None) => report!(info, "the store has recovered"),
            (earlier, Some(error)) if earlier.as_ref().map(Error::kind) != Some(error.kind()) => {
                report!(warn, "{error}");
            }
            _ => {}
        }
    }
}
