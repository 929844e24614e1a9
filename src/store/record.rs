//! What a store holds: records, by key.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Result, excerpt};

pub(crate) const MAX_NAMESPACE_BYTES: usize = 128;
pub(crate) const MAX_NAME_BYTES: usize = 255;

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
