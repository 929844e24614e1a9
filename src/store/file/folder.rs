//! The state folder: a `lock` file, and a `records` file that is replaced only whole.

use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};

const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// Written into the lock file once `records` exists, so that its loss is not taken for a new store.
const MARK: &[u8] = b"This folder keeps order numbers unique. Do not edit or delete its files.\n";

#[derive(Clone)]
pub(super) struct Folder(PathBuf);

/// Unlocks by hand, since closing would leave the lock with any child forked meanwhile.
pub(super) struct Exclusive(File);

impl Drop for Exclusive {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Folder {
    /// A new folder gets `empty` as its records.
    pub fn open(path: &Path, empty: &str) -> Result<Self> {
        let folder = Self(path::absolute(path).map_err(|cause| Self(path.into()).failed(cause))?);
        let create = || {
            fs::create_dir_all(&folder.0)?;
            File::options().append(true).create(true).open(folder.0.join("lock"))
        };
        create().map_err(|cause| folder.failed(cause))?;

        let mut lock = folder.lock()?;
        let mut initialize = || {
            if lock.0.metadata()?.len() > 0 {
                return Ok(());
            }
            if !folder.0.join("records").try_exists()? {
                folder.replace_records(empty)?;
                // The folder itself may be new. Its parent need not be readable, though.
                let _ = folder.0.parent().map(sync_folder);
            }
            lock.0.write_all(MARK)?;
            lock.0.sync_all()
        };
        initialize().map_err(|cause| folder.failed(cause))?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Polls, because a blocking lock has no time-out and its holder may be paused.
    pub fn lock(&self) -> Result<Exclusive> {
        let file = self.open_file("lock")?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Exclusive(file)),
                Err(TryLockError::Error(cause)) => return Err(self.failed(cause)),
                Err(TryLockError::WouldBlock) if started.elapsed() > LOCK_TIMEOUT => {
                    return Err(ErrorKind::Store.error(format!(
                        "the state folder `{}` has been locked for {LOCK_TIMEOUT:?}; look for a \
                         paused process, or a stalled disk",
                        self.0.display()
                    )));
                }
                Err(TryLockError::WouldBlock) => {
                    thread::sleep(Duration::from_micros(fastrand::u64(100..1000)));
                }
            }
        }
    }

    pub fn open_file(&self, name: &str) -> Result<File> {
        File::options().read(true).write(true).open(self.0.join(name)).map_err(|cause| match cause
            .kind()
        {
            io::ErrorKind::NotFound => self.damaged(format_args!("`{name}` is missing")),
            _ => self.failed(cause),
        })
    }

    pub fn replace_records(&self, contents: &str) -> io::Result<()> {
        let draft = self.0.join("records.new");
        let mut file = File::create(&draft)?;
        file.write_all(contents.as_bytes())?;
        // Processes of other users may share the folder.
        if let Ok(old) = fs::metadata(self.0.join("records")) {
            let _ = file.set_permissions(old.permissions());
        }
        file.sync_all()?;
        fs::rename(draft, self.0.join("records"))?;
        self.sync()
    }

    pub fn sync(&self) -> io::Result<()> {
        sync_folder(&self.0)
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        ErrorKind::Store.error(format!(
            "cannot use the state folder `{}`: {cause}; it must be a folder that this user can write",
            self.0.display()
        ))
    }

    pub fn damaged(&self, how: impl Display) -> Error {
        ErrorKind::StoreDamaged.error(format!(
            "the state folder `{}` is damaged: {how}; starting afresh could repeat numbers, so stop \
             every process that uses it, then use a new folder and start any counts above the last \
             ones issued",
            self.0.display()
        ))
    }
}

/// Only Unix can open a folder to flush its entries.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
