//! The process's one I/O thread, which serves every network store's sockets and every timer.
//!
//! The blocking clients cannot bound a name look-up or a stalled handshake. A deadline around an
//! async client bounds everything.

use std::thread;
use std::time::Duration;

use futures_channel::oneshot;
use tokio::runtime::{self, EnterGuard, Handle};

use super::cannot_spawn;
use super::fork::PerProcess;
use crate::error::{Error, Result};

struct IoThread {
    runtime: Handle,
    /// Dropping it ends the thread.
    _stop: oneshot::Sender<()>,
}

impl IoThread {
    fn start() -> Result<Self> {
        // The only other threads that a runtime starts are for name look-ups, and need not stay.
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .thread_keep_alive(Duration::ZERO)
            .build()
            .map_err(Error::store)?;
        let (stop, stopped) = oneshot::channel();
        let started = Self { runtime: runtime.handle().clone(), _stop: stop };
        let builder = thread::Builder::new().name("orderflake-io".into());
        builder.spawn(move || runtime.block_on(stopped)).map_err(cannot_spawn)?;
        Ok(started)
    }
}

/// Until the guard is dropped, new sockets, timers and tasks belong to the I/O thread.
pub(crate) fn enter() -> Result<EnterGuard<'static>> {
    static THREAD: PerProcess<IoThread> = PerProcess::new();
    Ok(THREAD.get(IoThread::start)?.runtime.enter())
}
