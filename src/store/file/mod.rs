//! The embedded store: one folder, shared by the processes of one host.

mod folder;
mod line;
mod lock;
mod log;
mod ownership;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use self::folder::Folder;
use self::lock::Lock;
use self::log::{Index, Log};
use super::contract::Store;
use super::increment::Increment;
use super::record::{Key, Record, Version};
use crate::error::Result;
use crate::threads;

/// Others may write, or compact, as fast as this process reads, so it stops preloading in the end.
const MAX_PRELOADS: usize = 3;

/// A crash-safe store in a folder, which any number of processes on one host can share.
///
/// Every write is on disk before it is acknowledged. The folder must outlive deployments, and all
/// processes must use the same one: separate folders in each container do not prevent duplicates.
///
/// ```
/// use orderflake::{FileStore, Layout, SnowflakeGenerator};
///
/// # let folder = tempfile::tempdir()?;
/// let store = FileStore::open(&folder)?;
/// let a = SnowflakeGenerator::builder(Layout::classic()).store(store.clone()).build()?;
/// let b = SnowflakeGenerator::builder(Layout::classic()).store(store).build()?;
/// assert_ne!(a.health().worker(), b.health().worker());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct FileStore {
    folder: Folder,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    lock: Lock,
    index: Index,
}

impl FileStore {
    /// Opens the store in `folder`, and creates it if it is new.
    ///
    /// # Errors
    ///
    /// [`Store`](crate::ErrorKind::Store) if the folder cannot be written, and
    /// [`StoreDamaged`](crate::ErrorKind::StoreDamaged) if its records are missing, truncated or
    /// corrupt. A damaged store is never reset.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = Folder::at(folder.as_ref())?;
        let is_initialized = folder.create().map_err(|cause| folder.io_error(cause))?;
        if !is_initialized {
            let (_, empty) = log::snapshot(&Index::default())?;
            let mut guard = Lock::default().acquire(&folder)?;
            folder.initialize(&mut guard.0, &empty).map_err(|cause| folder.io_error(cause))?;
        }
        Self::in_folder(folder)
    }

    /// Like `open`, but a folder that cannot be written can still be read.
    pub(super) fn open_existing(folder: &Path) -> Result<Self> {
        Folder::open_if_read_only(folder)?.map_or_else(|| Self::open(folder), Self::in_folder)
    }

    fn in_folder(folder: Folder) -> Result<Self> {
        let store = Self { folder, state: Arc::default() };
        store.with_log(|_| Ok(()))?;
        Ok(store)
    }

    /// Whether the folder holds a store, even a damaged one.
    pub(super) fn exists(folder: &Path) -> bool {
        ["lock", "records"].iter().any(|name| folder.join(name).exists())
    }

    /// Runs `work` under the folder's lock, with the log read to its end.
    fn with_log<T>(&self, work: impl FnOnce(Log<'_>) -> Result<T>) -> Result<T> {
        let State { lock, index } = &mut *threads::lock(&self.state);
        let mut preloads = 0;
        loop {
            let guard = lock.acquire(&self.folder)?;
            let mut log = Log::open(&self.folder, index)?;
            if preloads == MAX_PRELOADS || !log.has_large_backlog() {
                log.catch_up()?;
                return work(log);
            }
            drop(guard);
            log.preload()?;
            preloads += 1;
        }
    }
}

impl Store for FileStore {
    fn read(&self, key: &Key) -> Result<Option<Record>> {
        self.with_log(|log| Ok(log.get(key).cloned()))
    }

    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
        self.with_log(|log| {
            if log.get(key).map(Record::version) != expected {
                return Ok(false);
            }
            log.put(key, new).map(|()| true)
        })
    }

    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        self.with_log(|log| match increment.apply(key, log.get(key))? {
            (last, Some(new)) => log.put(key, &new).map(|()| last),
            (last, None) => Ok(last),
        })
    }

    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        self.with_log(|log| Ok(Some(super::memory::list(log.records(), namespace, prefix))))
    }

    fn namespaces(&self) -> Result<Option<Vec<String>>> {
        self.with_log(|log| Ok(Some(super::memory::namespaces(log.records()))))
    }
}

impl fmt::Debug for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FileStore").field(&self.folder.path()).finish()
    }
}
