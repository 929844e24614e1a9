//! Finding numbers in free text, in one pass with bounded look-ahead.
//!
//! The `scanner` stops at each `site` where a number could start, and `gather` lists what the text
//! there could mean. `rules` says whether a reading is sound by itself, and `overlaps` chooses among
//! those that share some text.

mod escape;
mod finder;
mod gather;
mod overlaps;
mod rules;
mod scanner;
mod site;
mod stops;
mod surroundings;

use std::io::{self, Read};
use std::ops::Range;

pub use self::finder::{Finder, Mention, NearMiss};
use crate::format::{Format, OrderNumber};
use crate::read::{Named, Parts};

/// A valid number in a longer text.
#[derive(Clone, Debug)]
pub struct Found<'f> {
    range: Range<usize>,
    parts: Parts<'f>,
    is_certain: bool,
    other_readings: Vec<OrderNumber>,
}

impl<'f> Found<'f> {
    /// The bytes of the text that spell the number.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The number and its parts.
    pub fn parts(&self) -> &Parts<'f> {
        &self.parts
    }

    /// Whether the text has shown it by [four rules](crate::guide::reading#certain-finds), so that it
    /// is safe to book. Have a person, or the amount, confirm a number that is not certain.
    ///
    /// ```
    /// let format = orderflake::Format::new("GALA-{counter:5}")?;
    /// let found = format.find("GALA-0007 2 tickets").next().unwrap();
    /// assert_eq!(found.parts().number(), "GALA-00072");
    /// assert!(!found.is_certain());
    /// assert_eq!(found.other_readings(), ["GALA-00007"]);
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// The other numbers that the text could mean. A find that is not certain may have none: the
    /// text may be no number at all.
    pub fn other_readings(&self) -> &[OrderNumber] {
        &self.other_readings
    }
}

impl Format {
    /// Each valid number in free text, in order, in time linear in the text.
    ///
    /// A number may be glued to a label, or split by spaces and line breaks. None is taken from
    /// inside a longer run of digits. Other digits can [pass for a
    /// number](crate::guide::reading#certain-finds), so look each one up, and see
    /// whether it [is certain](Found::is_certain).
    ///
    /// ```
    /// let format = orderflake::Format::new("SO-{date:%Y}-{counter:5}")?;
    /// let memo = "Paid so 2026 00042, not SO-2026-000431.";
    /// let found: Vec<_> = format.find(memo).collect();
    /// assert_eq!(found.len(), 1);
    /// assert_eq!(found[0].parts().number(), "SO-2026-00042");
    /// assert_eq!(&memo[found[0].range()], "so 2026 00042");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn find<'f>(&'f self, text: &str) -> impl Iterator<Item = Found<'f>> {
        self.finder().into_finds(text)
    }

    /// Like [`find`](Self::find), over a stream of any size in bounded memory. Bytes that are not
    /// UTF-8 are passed over. The first read error ends the search. A number is returned as soon
    /// as its line has arrived, unless the next line could change it.
    pub fn find_in(&self, reader: impl Read) -> impl Iterator<Item = io::Result<Found<'_>>> {
        self.finder().into_finds_in(reader)
    }

    /// A search that also reports near misses, and can match a text against known numbers.
    pub fn finder(&self) -> Finder<'_> {
        Finder::of(self.readers())
    }
}
