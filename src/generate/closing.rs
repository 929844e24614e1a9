//! What both kinds of generator do as they close.

use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};
use crate::threads::{block_on, report};

/// How long closing a generator waits for the store.
pub(crate) const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) fn close_timed_out() -> Error {
    ErrorKind::Store.error(format!("the store did not answer within {CLOSE_TIMEOUT:?}"))
}

/// A drop has no caller to report to. In a forked child, there was nothing to give back.
pub(crate) fn close_on_drop(close: impl Future<Output = Result<()>>) {
    match block_on(close) {
        Err(error) if error.kind() != ErrorKind::Forked => report!(warn, "{error}"),
        _ => {}
    }
}
