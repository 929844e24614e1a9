//! Blocking on a request of an async client, for a limited time.

use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};
use crate::threads::{Deadline, Waiter, block_on, io};

/// The longest that one call to a server takes, unless the user sets another.
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3);

/// This thread polls the request, and the I/O thread serves its sockets. So it works inside any
/// runtime, even one that is blocked.
pub(super) fn request<T>(
    deadline: Deadline,
    request: impl Future<Output = Result<T>>,
) -> Result<T> {
    let _context = io::enter()?;
    // Inside a task, Tokio would otherwise yield to a scheduler that is not running.
    let request = tokio::task::unconstrained(request);
    block_on(Waiter::Thread.wait_for(request, deadline))?
        .unwrap_or_else(|| Err(no_answer(deadline)))
}

pub(super) fn no_answer(deadline: Deadline) -> Error {
    let limit = deadline.limit;
    ErrorKind::Store.error(format!("no answer within {limit:?}; check the server and network"))
}
