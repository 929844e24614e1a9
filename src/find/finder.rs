//! The search that reports near misses, and matches text against known numbers.

use std::io::{self, Read};
use std::ops::Range;
use std::{fmt, slice};

use super::scanner::Scanner;
use super::{Found, Named};
use crate::format::OrderNumber;

/// Searches text for numbers and for near misses. Made by [`Format::finder`](crate::Format::finder)
/// or [`Catalog::finder`](crate::Catalog::finder).
///
/// Given the [known](Self::known) numbers, it [matches payments](crate::guide::reading#matching-payments) to them.
///
/// ```
/// use std::collections::HashSet;
///
/// use orderflake::{Format, Mention};
///
/// let format = Format::new("INV-{counter:3}")?;
/// let unpaid = HashSet::from(["INV-004", "INV-017"]);
/// let finder = format.finder().known(|number| unpaid.contains(number));
///
/// let Some(Mention::Number(found)) = finder.mentions("rent INV4").next() else { panic!() };
/// assert_eq!(found.parts().number(), "INV-004");
/// assert!(found.is_certain());
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
pub struct Finder<'f, K = fn(&str) -> bool> {
    formats: Vec<Named<'f>>,
    is_known: Option<K>,
}

/// What a [`Finder`] met at one place in a text.
#[derive(Clone, Debug)]
pub enum Mention<'f> {
    /// A valid number, which is a known one if any were given. It may not be
    /// [certain](Found::is_certain).
    Number(Found<'f>),
    /// Text that looks meant for a number, but gives none.
    NearMiss(NearMiss),
}

/// Text that looks meant for a number, but is damaged or is not a known one.
#[derive(Clone, Debug)]
pub struct NearMiss {
    pub(super) range: Range<usize>,
    pub(super) text: String,
    pub(super) readings: Vec<OrderNumber>,
}

impl<'f> Finder<'f> {
    pub(crate) fn of(formats: impl IntoIterator<Item = Named<'f>>) -> Self {
        Self { formats: formats.into_iter().collect(), is_known: None }
    }

    pub(crate) fn into_finds(self, text: &str) -> impl Iterator<Item = Found<'f>> {
        Scanner::new(self.formats, self.is_known).over_text(text).filter_map(Mention::into_found)
    }

    pub(crate) fn into_finds_in(
        self,
        reader: impl Read,
    ) -> impl Iterator<Item = io::Result<Found<'f>>> {
        let mentions = Scanner::new(self.formats, self.is_known).over_stream(reader);
        mentions.filter_map(|mention| mention.map(Mention::into_found).transpose())
    }

    /// Finds only the numbers for which `is_known` is true, and finds them through dropped zeros,
    /// a cut, a missing prefix and, where there is a check digit, one slip.
    ///
    /// `is_known` is given valid numbers, as printed. It chooses among readings, and never makes up
    /// for [missing evidence](crate::guide::reading#certain-finds).
    pub fn known<K: Fn(&str) -> bool>(self, is_known: K) -> Finder<'f, K> {
        Finder { formats: self.formats, is_known: Some(is_known) }
    }
}

impl<'f, K: Fn(&str) -> bool> Finder<'f, K> {
    /// Each number and near miss, in order, in time linear in the text.
    pub fn mentions(&self, text: &str) -> impl Iterator<Item = Mention<'f>> {
        Scanner::new(self.formats.clone(), self.is_known.as_ref()).over_text(text)
    }

    /// Like [`mentions`](Self::mentions), over a stream, as
    /// [`Format::find_in`](crate::Format::find_in) reads one.
    pub fn mentions_in(&self, reader: impl Read) -> impl Iterator<Item = io::Result<Mention<'f>>> {
        Scanner::new(self.formats.clone(), self.is_known.as_ref()).over_stream(reader)
    }
}

impl<K> fmt::Debug for Finder<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Finder").field("formats", &self.formats).finish_non_exhaustive()
    }
}

impl<'f> Mention<'f> {
    /// The bytes of the text that it takes up.
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Number(found) => found.range(),
            Self::NearMiss(near_miss) => near_miss.range(),
        }
    }

    /// Every number that it could mean.
    pub(crate) fn readings(&self) -> Vec<OrderNumber> {
        match self {
            Self::Number(found) => {
                [slice::from_ref(found.parts.number()), &found.other_readings].concat()
            }
            Self::NearMiss(near_miss) => near_miss.readings.clone(),
        }
    }

    fn into_found(self) -> Option<Found<'f>> {
        if let Self::Number(found) = self { Some(found) } else { None }
    }
}

impl NearMiss {
    /// The bytes of the text that it takes up.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Those bytes. They may hold line breaks and other control characters.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The valid numbers that it could mean, if any. None of them is a known one.
    pub fn readings(&self) -> &[OrderNumber] {
        &self.readings
    }
}
