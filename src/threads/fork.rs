//! A forked child has copies of its parent's reservations, sockets and locks, and none of its
//! threads. It must use none of them.

use std::mem;
use std::sync::OnceLock;

use crate::error::{Error, ErrorKind, Result};

/// Tells whether the process has forked since this was made.
pub(crate) struct ForkGuard(forkguard::Guard);

impl ForkGuard {
    pub fn new() -> Result<Self> {
        forkguard::Guard::try_new().map(Self).map_err(Error::store)
    }

    pub fn has_forked(&self) -> bool {
        self.0.clone().detected_fork()
    }

    pub fn check(&self) -> Result<()> {
        if self.has_forked() {
            return Err(ErrorKind::Forked.error(
                "this generator was built before the process forked, and would repeat the parent's \
                 numbers; open the store and build it again in the child",
            ));
        }
        Ok(())
    }
}

/// A value that each process makes for itself, on first use.
pub(crate) struct PerProcess<T>(OnceLock<Box<Made<T>>>);

struct Made<T> {
    value: T,
    fork: ForkGuard,
    in_child: PerProcess<T>,
}

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Threads that race may each `make` one, and all but one of those are dropped.
    pub fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0.get() {
            Some(made) if made.fork.has_forked() => made.in_child.get(make),
            Some(made) => Ok(&made.value),
            None => {
                let made = Made { value: make()?, fork: ForkGuard::new()?, in_child: Self::new() };
                Ok(&self.0.get_or_init(|| Box::new(made)).value)
            }
        }
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if let Some(made) = self.0.take().filter(|made| made.fork.has_forked()) {
            mem::forget(made.value);
        }
    }
}
