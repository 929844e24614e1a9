//! The values that a caller supplies for a template's fields.

use std::fmt;

use arrayvec::ArrayVec;

use crate::error::excerpt;

pub(crate) const MAX_FIELDS: usize = 8;

/// The values for one number's fields, by name. It borrows its text and never allocates.
///
/// A template has at most 8 fields. Each must be given exactly once, and no other.
///
/// ```
/// use orderflake::Fields;
///
/// let fields = Fields::new().with("buyer", 90_417_321).with("channel", "web");
/// let from_array = Fields::from([("buyer", "90417321"), ("channel", "web")]);
/// let collected: Fields = "buyer=90417321 channel=web"
///     .split(' ')
///     .filter_map(|pair| pair.split_once('='))
///     .collect();
/// ```
#[derive(Clone, Debug, Default)]
pub struct Fields<'a> {
    /// One more than a template can use, so that a surplus is noticed.
    entries: ArrayVec<(&'a str, FieldValue<'a>), { MAX_FIELDS + 1 }>,
}

impl<'a> Fields<'a> {
    /// No fields yet.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a field: an integer of up to 64 bits, or borrowed text.
    #[must_use]
    #[inline]
    pub fn with(mut self, name: &'a str, value: impl Into<FieldValue<'a>>) -> Self {
        // If this is full it already holds more than any template takes, which printing reports.
        let _ = self.entries.try_push((name, value.into()));
        self
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[(&'a str, FieldValue<'a>)] {
        &self.entries
    }

    #[inline]
    pub(crate) fn get(&self, name: &str) -> Option<&FieldValue<'a>> {
        self.entries.iter().find(|(given, _)| *given == name).map(|(_, value)| value)
    }
}

impl<'a, V: Into<FieldValue<'a>>> FromIterator<(&'a str, V)> for Fields<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, V)>>(entries: I) -> Self {
        entries.into_iter().fold(Self::new(), |fields, (name, value)| fields.with(name, value))
    }
}

impl<'a, V: Into<FieldValue<'a>>, const N: usize> From<[(&'a str, V); N]> for Fields<'a> {
    #[inline]
    fn from(entries: [(&'a str, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

/// An integer or borrowed text, as the value of a field. Made with `From`.
#[derive(Clone, Copy, Debug)]
pub struct FieldValue<'a>(pub(super) Value<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Whole(u64),
    Negative(i64),
    Text(&'a str),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(number) => number.fmt(f),
            Self::Negative(number) => number.fmt(f),
            Self::Text(text) => excerpt(text).fmt(f),
        }
    }
}

impl<'a> From<&'a str> for FieldValue<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self(Value::Text(text))
    }
}

impl<'a> From<&'a String> for FieldValue<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Self(Value::Text(text))
    }
}

impl From<crate::snowflake::Snowflake> for FieldValue<'_> {
    #[inline]
    fn from(id: crate::snowflake::Snowflake) -> Self {
        Self(Value::Whole(id.into()))
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for FieldValue<'_> {
#[inline]
            fn from(number: $integer) -> Self {
                Self(u64::try_from(number).map_or(Value::Negative(number as i64), Value::Whole))
            }
        }
    )*};
}

from_integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
