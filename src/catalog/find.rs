//! Finding the numbers of several formats in free text.

use std::io::{self, Read};

use super::Catalog;
use crate::find::{Finder, Found};

impl Catalog {
    /// [`Format::find`](crate::Format::find) for all the formats at once.
    ///
    /// At each place the longest match wins, then one that is exactly as printed. If two formats
    /// still tie, both are returned, with the same range, and neither is certain.
    pub fn find<'f>(&'f self, text: &str) -> impl Iterator<Item = Found<'f>> {
        self.finder().into_finds(text)
    }

    /// [`Format::find_in`](crate::Format::find_in) for all the formats at once.
    pub fn find_in(&self, reader: impl Read) -> impl Iterator<Item = io::Result<Found<'_>>> {
        self.finder().into_finds_in(reader)
    }

    /// [`Format::finder`](crate::Format::finder) for all the formats at once.
    pub fn finder(&self) -> Finder<'_> {
        Finder::of(self.readers())
    }
}
