//! The trait that every store implements.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::increment::{Increment, MAX_ATTEMPTS};
use super::record::{Key, Record, Version};
use super::timeline::Timeline;
use crate::error::{ErrorKind, Result};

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
    /// If the outcome is unknown, which may leave a gap; [`Busy`](ErrorKind::Busy) if nothing was
    /// written and it is worth trying again, as after a deadlock. [`Error::new`](crate::Error::new)
    /// makes one.
    fn add(&self, key: &Key, increment: &Increment) -> Result<u64> {
        add_by_swapping(self, key, increment)
    }

    /// [`add`](Self::add), and then [`timeline`](Self::timeline) with no earlier token. Override it
    /// if the database can answer both in one round trip.
    ///
    /// # Errors
    ///
    /// As for those two.
    fn add_with_timeline(
        &self,
        key: &Key,
        increment: &Increment,
    ) -> Result<(u64, Option<Timeline>)> {
        Ok((self.add(key, increment)?, self.timeline(key.namespace(), None)?))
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

            fn add_with_timeline(
                &self,
                key: &Key,
                increment: &Increment,
            ) -> Result<(u64, Option<Timeline>)> {
                (**self).add_with_timeline(key, increment)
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

/// The default [`Store::add`]: it reads and swaps. An override can fall back on it whenever its own
/// statement has written nothing, and this then gives the answer or the error.
///
/// # Errors
///
/// As for [`Store::add`].
pub fn add_by_swapping(
    store: &(impl Store + ?Sized),
    key: &Key,
    increment: &Increment,
) -> Result<u64> {
    let mut current = store.read(key)?;
    for attempt in increment.attempts() {
        let (last, new) = attempt.apply(key, current.as_ref())?;
        let Some(new) = new else { return Ok(last) };
        if store.swap(key, current.map(|record| record.version()), &new)? {
            return Ok(last);
        }
        current = store.read(key)?;
        if current == Some(new) {
            return Ok(last);
        }
    }
    Err(ErrorKind::Busy
        .error("other processes keep winning the race for the count; set a `counter_block`"))
}

/// Calls [`Store::add`], and again if it was `Busy` and so wrote nothing. On MySQL, the first adds
/// to a count can deadlock.
pub(crate) fn add_until_answered(
    store: &(impl Store + ?Sized),
    key: &Key,
    mut increment: Increment,
) -> Result<u64> {
    for _ in 1..MAX_ATTEMPTS {
        match store.add(key, &increment) {
            Err(error) if error.kind() == ErrorKind::Busy => increment.version = Version::random()?,
            answer => return answer,
        }
    }
    store.add(key, &increment)
}
