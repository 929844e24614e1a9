//! The id, and what it is made of.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::{Error, ErrorKind, Result, excerpt};

/// An id that packs a time, a worker and a sequence, as its [`Layout`](crate::Layout) says.
///
/// It always fits a signed 64-bit column. It serializes as a string in JSON and other readable
/// formats, because JavaScript rounds integers past 2^53.
///
/// ```
/// let id: orderflake::Snowflake = "636507967185264641".parse()?;
/// assert_eq!(i64::from(id), 636_507_967_185_264_641);
/// assert_eq!(serde_json::to_string(&id)?, r#""636507967185264641""#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Snowflake(pub(crate) u64);

fn not_a_snowflake(value: impl fmt::Display) -> Error {
    ErrorKind::OutOfRange
        .error(format!("`{value}` is not a snowflake; give a whole number from 0 to {}", i64::MAX))
}

impl TryFrom<u64> for Snowflake {
    type Error = Error;

    fn try_from(value: u64) -> Result<Self> {
        i64::try_from(value).map(|_| Self(value)).map_err(|_| not_a_snowflake(value))
    }
}

impl TryFrom<i64> for Snowflake {
    type Error = Error;

    fn try_from(value: i64) -> Result<Self> {
        u64::try_from(value).map(Self).map_err(|_| not_a_snowflake(value))
    }
}

impl From<Snowflake> for u64 {
    #[inline]
    fn from(id: Snowflake) -> Self {
        id.0
    }
}

impl From<Snowflake> for i64 {
    #[inline]
    fn from(id: Snowflake) -> Self {
        id.0.cast_signed()
    }
}

impl FromStr for Snowflake {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.trim().parse::<u64>().map_err(|_| not_a_snowflake(excerpt(text)))?.try_into()
    }
}

impl fmt::Display for Snowflake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Snowflake {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_u64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Snowflake {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(SnowflakeVisitor)
        } else {
            deserializer.deserialize_u64(SnowflakeVisitor)
        }
    }
}

struct SnowflakeVisitor;

impl de::Visitor<'_> for SnowflakeVisitor {
    type Value = Snowflake;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a snowflake, as a string of digits or a whole number")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Snowflake, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Snowflake, E> {
        value.try_into().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Snowflake, E> {
        value.try_into().map_err(E::custom)
    }
}

/// A snowflake taken apart by [`Layout::decompose`](crate::Layout::decompose).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SnowflakeParts {
    pub(super) time: DateTime<Utc>,
    pub(super) worker: u32,
    pub(super) datacenter: u32,
    pub(super) machine: u32,
    pub(super) sequence: u32,
}

impl SnowflakeParts {
    /// The start of the id's tick.
    pub fn time(&self) -> DateTime<Utc> {
        self.time
    }

    /// The worker: `datacenter * machines + machine`.
    pub fn worker(&self) -> u32 {
        self.worker
    }

    /// The worker's datacenter.
    pub fn datacenter(&self) -> u32 {
        self.datacenter
    }

    /// The worker's machine within its datacenter.
    pub fn machine(&self) -> u32 {
        self.machine
    }

    /// The id's place among its worker's ids of that tick.
    pub fn sequence(&self) -> u32 {
        self.sequence
    }
}

/// A count of a layout's ticks since its epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tick(pub u64);

impl std::ops::Add<u64> for Tick {
    type Output = Self;

    #[inline]
    fn add(self, ticks: u64) -> Self {
        Self(self.0 + ticks)
    }
}

/// The three numbers in a snowflake, each within its layout's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Coordinates {
    pub tick: Tick,
    pub worker: u32,
    pub sequence: u32,
}
