//! Raising a count, in a way that can be taken back.
//!
//! Say that a count is at 41, and is raised so that 5000 is next. First the record `raise/…` notes
//! that nothing above 41 is spent while the count's record has its present version, or the one that
//! the raise is about to give it. Then the count is swapped to 4999. Any draw gives it a third
//! version, which voids the note. Until then, it can be swapped back down as far as 41.

use super::{Entry, VALUE_VERSION, changed_during_creation, key_beside};
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Increment, Key, Record, Store, Version, add_until_answered};

pub(super) const RAISE_PREFIX: &str = "raise/";

/// A count that loses more swaps is being drawn on, so no raise of it could be taken back anyway.
const MAX_SWAPS: usize = 3;

/// What to do to a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// Makes the next count at least this.
    AtLeast(u64),
    /// Makes the next count this, unless it is spent.
    Exactly(u64),
    /// Marks every count up to this as spent.
    Spend(u64),
    /// Writes the record as it is, which tests the store.
    Rewrite,
}

/// A count's record, and what its note says of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredCount {
    version: Option<Version>,
    note: Option<Version>,
    /// The last count reserved, or passed over by a raise.
    pub last: u64,
    /// The last count that may have been issued.
    pub spent: u64,
}

impl StoredCount {
    /// Where the note of the count at `count` is.
    pub fn note_key(count: &Key) -> Key {
        key_beside(count, RAISE_PREFIX)
    }

    pub fn read(store: &dyn Store, key: &Key) -> Result<Self> {
        Self::of(key, store.read(key)?, store.read(&Self::note_key(key))?)
    }

    pub fn of(key: &Key, count: Option<Record>, note: Option<Record>) -> Result<Self> {
        let count = count.map(|record| Entry::new(key.clone(), &record)).transpose()?;
        let note = note.map(|record| Entry::new(Self::note_key(key), &record)).transpose()?;
        let last = count.as_ref().map_or(Ok(0), |count| count.get("last"))?;
        let (version, mut spent) = (count.map(|count| count.version), last);
        if let Some((note, version)) = note.as_ref().zip(version)
            && [note.get_optional("before")?, Some(note.get("after")?)].contains(&Some(version))
        {
            spent = last.min(note.get("spent")?);
        }
        Ok(Self { version, note: note.map(|note| note.version), last, spent })
    }

    /// Carries the setting out. `reserved` is the last count that this process has reserved, in case
    /// the store has lost it. Returns the count as it was.
    ///
    /// An error has changed nothing, unless it says that its outcome is unknown.
    pub fn set(store: &dyn Store, key: &Key, setting: Setting, reserved: u64) -> Result<Self> {
        let mut swaps = 0;
        loop {
            let stored = Self::read(store, key)?;
            let wanted = stored.after(setting, reserved)?;
            // The others always write, which keeps a block from being given back below them.
            if matches!(setting, Setting::Spend(_)) && wanted.spent == stored.spent {
                return Ok(stored);
            }
            let has_nothing_to_note = wanted.spent == wanted.last || swaps == MAX_SWAPS;
            if has_nothing_to_note && wanted.last >= stored.last {
                return stored.raise_for_good(store, key, setting, wanted.last);
            }
            if swaps == MAX_SWAPS {
                return Err(changed_during_creation(key.name()));
            }
            if stored.swap(store, key, wanted)? {
                return Ok(stored);
            }
            swaps += 1;
        }
    }

    /// What the setting makes of it.
    pub fn after(self, setting: Setting, reserved: u64) -> Result<Self> {
        let (last, spent) = (self.last.max(reserved), self.spent.max(reserved));
        let (last, spent) = match setting {
            Setting::AtLeast(next) => (last.max(next.saturating_sub(1)), spent),
            Setting::Exactly(next) if next <= spent => return Err(already_issued(next, spent)),
            Setting::Exactly(next) => (next - 1, spent),
            Setting::Spend(count) => (last.max(count), spent.max(count)),
            Setting::Rewrite => (last, spent),
        };
        Ok(Self { last, spent, ..self })
    }

    /// The note that lets a raise to `wanted` be taken back, once the count has the version `after`.
    pub fn note_for(self, wanted: Self, after: Version) -> Result<Record> {
        debug_assert!(wanted.spent >= self.spent, "the note must be true of both versions");
        let before = self.version.map(|version| format!(" before={version}")).unwrap_or_default();
        let body = format!("{VALUE_VERSION}spent={}{before} after={after}", wanted.spent);
        Ok(Record::new(Version::random()?, body))
    }

    fn swap(self, store: &dyn Store, key: &Key, wanted: Self) -> Result<bool> {
        let version = Version::random()?;
        if wanted.spent < wanted.last
            && !store.swap(&Self::note_key(key), self.note, &self.note_for(wanted, version)?)?
        {
            return Ok(false);
        }
        let record = Increment::record(version, wanted.last);
        store.swap(key, self.version, &record).map_err(unless_rolled_back)
    }

    /// An add cannot lose a race.
    fn raise_for_good(
        self,
        store: &dyn Store,
        key: &Key,
        setting: Setting,
        last: u64,
    ) -> Result<Self> {
        let increment =
            Increment { amount: 0, floor: last, limit: u64::MAX, version: Version::random()? };
        match (setting, add_until_answered(store, key, increment).map_err(unless_rolled_back)?) {
            (Setting::Exactly(next), reached) if reached >= next => {
                Err(already_issued(next, reached))
            }
            _ => Ok(self),
        }
    }
}

fn unless_rolled_back(error: Error) -> Error {
    if error.kind() == ErrorKind::Store { error.with_unknown_outcome() } else { error }
}

fn already_issued(next: u64, spent: u64) -> Error {
    ErrorKind::AlreadyIssued.error(format!(
        "the next count cannot be {next}, since counts up to {spent} have been issued, adopted or \
         reserved; choose one above that"
    ))
}
