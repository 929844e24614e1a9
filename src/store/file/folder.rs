//! The state folder: a `lock` file, and a `records` file that is replaced atomically.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use super::ownership::{copy_access, give_to_folder_owner};
use crate::error::{Error, ErrorKind, Result};

/// Written to the lock file once `records` exists, so that a folder that has lost `records` is not
/// mistaken for a new one.
const INITIALIZED_MARKER: &[u8] =
    b"This folder keeps order numbers unique. Do not edit or delete its files.\n";

#[derive(Clone)]
pub(super) struct Folder {
    path: PathBuf,
    /// Why its files cannot be written, if it was opened for reading all the same.
    write_refusal: Option<io::ErrorKind>,
}

impl Folder {
    /// Opens the folder for reading. `None` unless this process is denied writing to it.
    pub fn open_if_read_only(path: &Path) -> Result<Option<Self>> {
        use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};

        let refusal = |name| {
            let cause = File::options().write(true).open(path.join(name)).err()?.kind();
            matches!(cause, PermissionDenied | ReadOnlyFilesystem).then_some(cause)
        };
        let write_refusal = refusal("records").or_else(|| refusal("lock"));
        Ok(write_refusal.is_some().then_some(Self { write_refusal, ..Self::at(path)? }))
    }

    pub fn at(path: &Path) -> Result<Self> {
        let given = Self { path: path.into(), write_refusal: None };
        Ok(Self { path: path::absolute(path).map_err(|cause| given.io_error(cause))?, ..given })
    }

    pub fn is_writable(&self) -> bool {
        self.write_refusal.is_none()
    }

    pub fn check_writable(&self) -> Result<()> {
        self.write_refusal.map_or(Ok(()), |cause| Err(self.io_error(cause.into())))
    }

    /// Creates the folder and its lock file if they are missing. Returns whether it is initialized.
    pub fn create(&self) -> io::Result<bool> {
        fs::create_dir_all(&self.path)?;
        match File::create_new(self.path.join("lock")) {
            Ok(file) => give_to_folder_owner(&self.path, &file),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(cause),
        }
        Ok(fs::metadata(self.path.join("lock"))?.len() > 0)
    }

    /// A new `records` file gets the contents `empty`. `lock_file` must be locked.
    pub fn initialize(&self, lock_file: &mut File, empty: &str) -> io::Result<()> {
        if lock_file.metadata()?.len() > 0 {
            return Ok(());
        }
        if !self.path.join("records").try_exists()? {
            self.replace_records(empty)?;
            // The folder may be new too. Errors are ignored: its parent may be unreadable.
            let _ = self.path.parent().map(sync_folder);
        }
        lock_file.write_all(INITIALIZED_MARKER)?;
        lock_file.sync_all()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A read-only copy may lack the lock file. It then has no writer, so any file will do.
    pub fn open_lock_file(&self) -> Result<File> {
        let is_lacking = !self.is_writable() && !self.path.join("lock").exists();
        self.open_file(if is_lacking { "records" } else { "lock" })
    }

    pub fn open_file(&self, name: &str) -> Result<File> {
        let file = File::options().read(true).write(self.is_writable()).open(self.path.join(name));
        file.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => self.damaged(format_args!("`{name}` is missing")),
            _ => self.io_error(cause),
        })
    }

    pub fn replace_records(&self, contents: &str) -> io::Result<()> {
        let temporary = self.path.join("records.new");
        // A crash may have left one behind, owned by another user.
        let _ = fs::remove_file(&temporary);
        let mut file = File::create_new(&temporary)?;
        match fs::metadata(self.path.join("records")) {
            Ok(old) => copy_access(&old, &file)?,
            Err(_) => give_to_folder_owner(&self.path, &file),
        }
        file.write_all(contents.as_bytes())?;
        file.sync_all()?;
        fs::rename(temporary, self.path.join("records"))?;
        self.sync()
    }

    pub fn sync(&self) -> io::Result<()> {
        sync_folder(&self.path)
    }

    pub fn io_error(&self, cause: io::Error) -> Error {
        ErrorKind::Store.error(format!(
            "cannot use the state folder `{}`: {cause}; it must be a folder that this user can write",
            self.path.display()
        ))
    }

    pub fn damaged(&self, problem: impl Display) -> Error {
        ErrorKind::StoreDamaged.error(format!(
            "the state folder `{}` is damaged: {problem}; starting from empty could repeat \
             numbers, so stop every process that uses it, then use a new folder and start each \
             count above the last one issued",
            self.path.display()
        ))
    }
}

/// Only Unix can open a folder to flush its entries.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
