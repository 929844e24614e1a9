//! A call that the caller's own thread starts, and that a background thread may have to finish.

use std::fmt;

use crate::error::Result;

/// Users cannot name this type, so only the crate's own stores can return it.
pub enum Progress<T> {
    Done(Result<T>),
    /// The request is under way. This waits for its answer, and never sends it again.
    Unfinished(Box<dyn FnOnce() -> Result<T> + Send>),
}

impl<T> fmt::Debug for Progress<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Done(_) = self { "Done" } else { "Unfinished" })
    }
}
