//! The `lock` file, which gives one process at a time the use of `records`.

use std::fs::{self, File, TryLockError};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use super::folder::Folder;
use crate::error::{Error, ErrorKind, Result};
use crate::threads::{ForkGuard, cannot_spawn};

/// A wait ends after this long without a write by any process.
const STALL_TIMEOUT: Duration = Duration::from_secs(5);

/// While others keep writing, a wait lasts at most this many times [`STALL_TIMEOUT`].
const MAX_WAITS: usize = 6;

/// Unlocks explicitly, because closing the file would leave the lock held by any forked child.
pub(super) struct LockGuard(pub File);

impl Drop for LockGuard {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[derive(Default)]
pub(super) struct Lock {
    /// The latest thread to wait for the lock, if it still does and is of this process.
    waiter: Option<(Weak<()>, ForkGuard)>,
}

impl Lock {
    /// Waits in the kernel's queue, since hundreds of polling processes starve each other. That
    /// wait has no time-out and the holder may be paused, so another thread does it.
    pub fn acquire(&mut self, folder: &Folder) -> Result<LockGuard> {
        let file = folder.open_lock_file()?;
        match file.try_lock() {
            Ok(()) => return Ok(LockGuard(file)),
            Err(TryLockError::Error(cause)) => return Err(folder.io_error(cause)),
            Err(TryLockError::WouldBlock) => {}
        }
        if self
            .waiter
            .as_ref()
            .is_some_and(|(waiter, fork)| waiter.strong_count() > 0 && !fork.has_forked())
        {
            // An earlier call timed out, and the lock has not come free since.
            return Err(timed_out(folder));
        }

        let waiting = Arc::new(());
        self.waiter = Some((Arc::downgrade(&waiting), ForkGuard::new()?));
        // With no buffer, a guard that arrives too late is dropped, which unlocks.
        let (sender, receiver) = mpsc::sync_channel(0);
        let wait = move || {
            let locked = file.lock().map(|()| LockGuard(file));
            drop(waiting);
            let _ = sender.send(locked);
        };
        thread::Builder::new().spawn(wait).map_err(cannot_spawn)?;

        let size = || fs::metadata(folder.path().join("records")).map(|file| file.len()).ok();
        for _ in 0..MAX_WAITS {
            let size_before = size();
            match receiver.recv_timeout(STALL_TIMEOUT) {
                Ok(locked) => return locked.map_err(|cause| folder.io_error(cause)),
                Err(RecvTimeoutError::Timeout) if size() != size_before => {}
                Err(_) => break,
            }
        }
        Err(timed_out(folder))
    }
}

fn timed_out(folder: &Folder) -> Error {
    ErrorKind::Store.error(format!(
        "the state folder `{}` has been locked for {STALL_TIMEOUT:?}; check for a paused process \
         or a stalled disk",
        folder.path().display()
    ))
}
