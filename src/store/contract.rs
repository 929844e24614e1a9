//! The trait that every store implements.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::increment::Increment;
use super::timeline::Timeline;
use crate::error::{Error, ErrorKind, Result, excerpt};

pub(crate) const MAX_NAMESPACE_BYTES: usize = 128;

/// A durable map of versioned records. Implement it to use your own database.
///
/// Generators call it only from background threads, so it may block. Give every call a time-out.
/// Never expire or delete records. Test yours with [`check_conformance`](super::check_conformance).
///
/// ```
/// use std::collections::HashMap;
/// use std::sync::Mutex;
///
/// use orderflake::store::{Key, Record, Store, Version, check_conformance};
/// use orderflake::{Error, Result};
///
/// #[derive(Default)]
/// struct Map(Mutex<HashMap<Key, Record>>);
///
/// impl Store for Map {
///     fn read(&self, key: &Key) -> Result<Option<Record>> {
///         let map = self.0.lock().map_err(|e| Error::store(e.to_string()))?;
///         Ok(map.get(key).cloned())
///     }
///
///     fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
///         let mut map = self.0.lock().map_err(|e| Error::store(e.to_string()))?;
///         let is_current = map.get(key).map(Record::version) == expected;
///         if is_current {
///             map.insert(key.clone(), new.clone());
///         }
///         Ok(is_current)
///     }
/// }
///
/// let map = std::sync::Arc::new(Map::default());
/// check_conformance(|| Ok(map.clone()))?;
/// # Ok::<(), Error>(())
/// ```
pub trait Store: Send + Sync + 'static {
    /// The latest durable record under `key`, if there is one. Never read from a lagging replica.
    ///
    /// # Errors
    ///
    /// If the store cannot tell. Damage is an error, never `None`.
    fn read(&self, key: &Key) -> Result<Option<Record>>;

    /// Atomically writes `new` if the record's version is `expected`, where `None` means that
    /// there is no record. Returns whether it was, and only once the write is durable.
    ///
    /// # Errors
    ///
    /// If the outcome is unknown. The write may have landed, or may land later; both are safe.
    fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool>;

    /// Atomically and durably reserves counts, as [`Increment::apply`] says, and returns the last
    /// count before them. The default reads and swaps. Override it if the database can do both in
    /// one step.
    ///
    /// Never send one increment to the database twice. It could be applied before and after another
    /// write, and the recurring version would then let a stale swap succeed.
    ///
    /// # Errors
    ///
    /// If the outcome is unknown, which may leave a gap; [`Busy`](ErrorKind::Busy) if other writers
    /// kept winning and nothing was written.
    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        increment.by_swapping(self, key)
    }

    /// For a store that can forget acknowledged writes: a short token that changes whenever it may
    /// have, such as the id of the server process.
    ///
    /// When the token changes or the namespace is missing, generators hold new workers back until
    /// any forgotten reservation has run out. The default, `None`, says that the store never
    /// forgets.
    ///
    /// # Errors
    ///
    /// If the store cannot be reached.
    fn incarnation(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Shows that the store keeps every write that it acknowledges, since no wait can make up for a
    /// forgotten count. It is called before a `{counter}` starts, and up to once a second while it
    /// draws. The default accepts unless the store has an [`incarnation`](Self::incarnation).
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) if the store may forget counts, or cannot tell.
    fn check_keeps_counts(&self) -> Result<()> {
        if self.allows_volatile_counts() || self.incarnation()?.is_none() {
            return Ok(());
        }
        Err(ErrorKind::Config.error(
            "a lost count repeats numbers, and this store says that it can forget writes; implement \
             `Store::check_keeps_counts`, or accept the risk with `Store::allows_volatile_counts`",
        ))
    }

    /// For a store that a replica or a restored copy can replace: the [`Timeline`] of the server that
    /// now holds `namespace`. `earlier` is the token of one that it had before.
    ///
    /// It is called after each write to a count, so it must be quick. The default, `None`, says
    /// that nothing replaces the store.
    ///
    /// # Errors
    ///
    /// If the store cannot be reached.
    fn timeline(&self, namespace: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
        let _ = (namespace, earlier);
        Ok(None)
    }

    /// Whether the user has accepted that counts can be lost, and **numbers repeat**. Counters then
    /// ask for no proof, and a failover does not stop them. The default is `false`.
    fn allows_volatile_counts(&self) -> bool {
        false
    }

    /// A weakness that the store has noticed in its own set-up, for [`Health`](crate::Health). It
    /// must not block. The default is `None`.
    fn warning(&self) -> Option<String> {
        None
    }

    /// The records of `namespace` whose names start with `prefix`, in any order.
    ///
    /// The default, `None`, says that the store cannot list. Generators then cannot see templates
    /// that only orderflake 0.1 has used, and the store cannot be inspected or exported.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
        let _ = (namespace, prefix);
        Ok(None)
    }

    /// Every namespace that has a record, in any order. The default is `None`, as for `list`.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    fn namespaces(&self) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// The time on the server's own clock. A generator whose clock is far ahead of it reserves
    /// nothing. The default, `None`, says that the store has no clock of its own.
    ///
    /// # Errors
    ///
    /// If the store cannot be reached.
    fn time(&self) -> Result<Option<DateTime<Utc>>> {
        Ok(None)
    }
}

macro_rules! forward_through {
    ($($pointer:ident),*) => {$(
        impl<S: Store + ?Sized> Store for $pointer<S> {
            fn read(&self, key: &Key) -> Result<Option<Record>> {
                (**self).read(key)
            }

            fn swap(&self, key: &Key, expected: Option<Version>, new: &Record) -> Result<bool> {
                (**self).swap(key, expected, new)
            }

            fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
                (**self).add(key, increment)
            }

            fn list(&self, namespace: &str, prefix: &str) -> Result<Option<Vec<(Key, Record)>>> {
                (**self).list(namespace, prefix)
            }

            fn namespaces(&self) -> Result<Option<Vec<String>>> {
                (**self).namespaces()
            }

            fn time(&self) -> Result<Option<DateTime<Utc>>> {
                (**self).time()
            }

            fn warning(&self) -> Option<String> {
                (**self).warning()
            }

            fn incarnation(&self) -> Result<Option<String>> {
                (**self).incarnation()
            }

            fn check_keeps_counts(&self) -> Result<()> {
                (**self).check_keeps_counts()
            }

            fn timeline(&self, namespace: &str, earlier: Option<&str>) -> Result<Option<Timeline>> {
                (**self).timeline(namespace, earlier)
            }

            fn allows_volatile_counts(&self) -> bool {
                (**self).allows_volatile_counts()
            }
        }
    )*};
}

forward_through!(Arc, Box);

/// A record's address. Both parts are users' text, to be compared byte for byte and passed as data.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    namespace: String,
    name: String,
}

impl Key {
    /// The key of the record `name` in `namespace`.
    pub fn new(namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    /// Generators use at most 128 bytes, with no control characters.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Generators use at most 255 bytes, with no control characters.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A value, with the version of the write that left it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    version: Version,
    value: String,
}

impl Record {
    /// A record with these parts.
    pub fn new(version: Version, value: impl Into<String>) -> Self {
        Self { version, value: value.into() }
    }

    /// The version of the write that left this value.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Text that is opaque to the store. Generators write at most 255 bytes.
    pub fn value(&self) -> &str {
        &self.value
    }
}

/// A random token chosen by the writer, so that none recurs even after a store loses data.
///
/// It prints and parses as 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version(u128);

impl Version {
    pub(crate) fn random() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| {
            ErrorKind::Store
                .error(format!("the system has no random numbers for a version: {cause}"))
        })?;
        Ok(Self(u128::from_le_bytes(bytes)))
    }

    /// Another version that is as unique as this one.
    pub(super) fn offset(self, by: u8) -> Self {
        Self(self.0.wrapping_add(by.into()))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let version = u128::from_str_radix(text, 16).ok().map(Self);
        version.filter(|version| version.to_string() == text).ok_or_else(|| {
            ErrorKind::StoreDamaged.error(format!(
                "the store holds `{}` where a version belongs; restore the record",
                excerpt(text)
            ))
        })
    }
}
