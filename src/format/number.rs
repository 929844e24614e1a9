//! The order number as a value.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::{Error, ErrorKind};
use crate::snowflake::Snowflake;
use crate::text::{MAX_NUMBER_BYTES, Text};
use crate::token::FieldValue;

/// An order number: a string of up to 64 bytes, held inline.
///
/// It compares, hashes, serializes and binds in sqlx as its text. Deserializing and decoding check only
/// the size, since it knows no format; give input from outside to [`Format::parse`](crate::Format::parse).
#[derive(Clone)]
#[repr(C)] // See `Parts::of_plain`.
pub struct OrderNumber {
    pub(crate) text: Text,
    pub(super) snowflake: Option<Snowflake>,
}

impl OrderNumber {
    #[inline]
    pub(crate) fn new(text: Text, snowflake: Option<Snowflake>) -> Self {
        Self { text, snowflake }
    }

    /// The number as text.
    #[inline]
    pub fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// The id behind the number, which makes a good primary key.
    ///
    /// `None` for counters and UUIDs, for a scrambled number parsed without its key, and for a
    /// number that was deserialized.
    #[inline]
    pub fn snowflake(&self) -> Option<Snowflake> {
        self.snowflake
    }

    /// The number in groups of four, with no character left alone, for reading aloud. It
    /// [parses](crate::Format::parse) back.
    ///
    /// ```
    /// let format = orderflake::Format::new("SO-{counter:13}")?;
    /// assert_eq!(format.parse("SO-0012345678901")?.number().grouped(), "SO-0012 3456 78901");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn grouped(&self) -> String {
        let mut grouped = String::new();
        let mut run = 0;
        for (at, character) in self.char_indices() {
            run = if character.is_ascii_alphanumeric() { run + 1 } else { 0 };
            let is_followed = self.as_bytes().get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
            if run > 4 && run % 4 == 1 && is_followed {
                grouped.push(' ');
            }
            grouped.push(character);
        }
        grouped
    }
}

impl Deref for OrderNumber {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for OrderNumber {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for OrderNumber {
    fn borrow(&self) -> &str {
        self
    }
}

impl From<OrderNumber> for String {
    fn from(number: OrderNumber) -> Self {
        number.as_str().to_owned()
    }
}

/// For a number that was stored. It checks only the size.
impl TryFrom<String> for OrderNumber {
    type Error = Error;

    fn try_from(stored: String) -> Result<Self, Error> {
        let text = Text::new(&stored).ok_or_else(|| {
            ErrorKind::NotThisFormat
                .error(format!("an order number has at most {MAX_NUMBER_BYTES} bytes"))
        })?;
        Ok(Self::new(text, None))
    }
}

impl<'a> From<&'a OrderNumber> for FieldValue<'a> {
    fn from(number: &'a OrderNumber) -> Self {
        number.as_str().into()
    }
}

impl fmt::Display for OrderNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for OrderNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl PartialEq for OrderNumber {
    fn eq(&self, other: &Self) -> bool {
        self.text.as_bytes() == other.text.as_bytes()
    }
}

impl Eq for OrderNumber {}

impl PartialEq<str> for OrderNumber {
    fn eq(&self, other: &str) -> bool {
        self.text.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for OrderNumber {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl PartialEq<String> for OrderNumber {
    fn eq(&self, other: &String) -> bool {
        self == other.as_str()
    }
}

impl Ord for OrderNumber {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.as_bytes().cmp(other.text.as_bytes())
    }
}

impl PartialOrd for OrderNumber {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for OrderNumber {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Serialize for OrderNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for OrderNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.try_into().map_err(de::Error::custom)
    }
}
