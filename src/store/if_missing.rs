//! What to do about a folder or file that holds no store yet.

use std::path::Path;

use crate::error::{ErrorKind, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfMissing {
    Create,
    Refuse,
}

impl IfMissing {
    pub fn check(self, path: &Path, exists: bool) -> Result<()> {
        if exists || self == Self::Create {
            return Ok(());
        }
        Err(ErrorKind::NamespaceMismatch.error(format!(
            "there is no store at `{}`: it has never been used, or cannot be read; check the path",
            path.display()
        )))
    }
}
