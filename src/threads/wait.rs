//! Waiting for a future until a deadline, on a thread or in a task.
//!
//! Whatever waits is written once, as a future that takes a [`Waiter`]. The blocking API runs that
//! future with [`block_on`].

use std::future;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::error::Result;

/// Measured in real time, not by a generator's clock.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    started: Instant,
    pub limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self { started: Instant::now(), limit }
    }

    pub fn remaining(&self) -> Duration {
        self.limit.saturating_sub(self.started.elapsed())
    }

    pub fn has_passed(&self) -> bool {
        self.remaining().is_zero()
    }
}

/// Who is waiting.
#[derive(Clone, Copy)]
pub(crate) enum Waiter {
    Thread,
    #[cfg(feature = "tokio")]
    Task,
}

impl Waiter {
    /// `None` if the deadline passes first.
    pub async fn wait_for<T>(
        self,
        future: impl Future<Output = T>,
        deadline: Deadline,
    ) -> Result<Option<T>> {
        match self {
            Self::Thread => Ok(block_until(future, deadline)),
            #[cfg(feature = "tokio")]
            Self::Task => {
                // The caller's runtime may have no timer, or a paused one.
                let limited = super::io::enter()
                    .map(|_context| tokio::time::timeout(deadline.remaining(), future))?;
                Ok(limited.await.ok())
            }
        }
    }

    pub async fn sleep(self, pause: Duration) -> Result<()> {
        self.wait_for(future::pending::<()>(), Deadline::after(pause)).await.map(drop)
    }
}

/// Blocks this thread on a future that needs no runtime.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    // Most calls need not wait, and so need no waker, which would allocate.
    if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        return output;
    }
    loop {
        if let Some(output) = block_until(future.as_mut(), Deadline::after(Duration::MAX)) {
            return output;
        }
    }
}

fn block_until<T>(future: impl Future<Output = T>, deadline: Deadline) -> Option<T> {
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return Some(output),
            Poll::Pending if deadline.has_passed() => return None,
            Poll::Pending => thread::park_timeout(deadline.remaining()),
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
