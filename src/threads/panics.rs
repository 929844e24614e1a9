//! Keeps a panic in a user's store, logger or waker from stopping a shared thread part-way.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, ErrorKind, Result};

pub(crate) fn catch_store_panic<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(store_panicked()))
}

pub(crate) fn store_panicked() -> Error {
    ErrorKind::Store.error("the store panicked; fix it")
}

/// The panic hook has reported it already.
pub(crate) fn ignore_panic(call: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(call));
}

/// Logs at a level, as in `report!(warn, "{error}")`, whatever the logger does.
macro_rules! report {
    ($level:ident, $($message:tt)*) => {
        $crate::threads::ignore_panic(|| ::log::$level!($($message)*))
    };
}

pub(crate) use report;
