//! The inline buffer that numbers are printed into.

use std::ops::Range;

pub(crate) const MAX_NUMBER_BYTES: usize = 64;

/// Fills the unused end of a slot whose token varies in length. It is removed from the finished
/// number, so that every token can be printed and read at a fixed place.
pub(crate) const FILLER: u8 = 0;

/// The position of a token or literal, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    start: u8,
    width: u8,
}

impl Place {
    /// The range must lie within a [`Text`].
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u8, width: range.len() as u8 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        usize::from(self.start)..usize::from(self.start) + self.width()
    }

    #[inline]
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// From the start of this place to the end of a later one.
    pub fn through(self, last: Self) -> Self {
        Self { start: self.start, width: last.start + last.width - self.start }
    }

    /// The same bytes, with places that touch joined.
    pub fn runs(places: impl Iterator<Item = Self>) -> Vec<Self> {
        let places: Vec<_> = places.collect();
        let runs = places.chunk_by(|a, b| a.start + a.width == b.start);
        runs.map(|run| run[0].through(run[run.len() - 1])).collect()
    }
}

/// UTF-8 text of up to [`MAX_NUMBER_BYTES`].
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))] // See `Parts::of_plain`.
pub(crate) struct Text {
    bytes: [u8; MAX_NUMBER_BYTES],
    len: u8,
}

impl Text {
    pub const EMPTY: Self = Self { bytes: [0; MAX_NUMBER_BYTES], len: 0 };

    #[inline]
    pub fn new(text: &str) -> Option<Self> {
        let mut new = Self::EMPTY;
        new.push(text)?;
        Some(new)
    }

    /// Like `push`, for an empty buffer and a text that fits. Unlike `new`, it moves nothing.
    #[inline]
    pub fn fill(&mut self, text: &str) {
        self.bytes[..text.len()].copy_from_slice(text.as_bytes());
        self.len = text.len() as u8;
    }

    /// Appends `text`, unless it does not fit.
    #[inline]
    pub fn push(&mut self, text: &str) -> Option<Place> {
        let start = self.len();
        self.bytes.get_mut(start..start + text.len())?.copy_from_slice(text.as_bytes());
        let place = Place { start: self.len, width: text.len() as u8 };
        self.len += place.width;
        Some(place)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len()]
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        self.part(Place { start: 0, width: self.len })
    }

    /// The text of one token.
    #[inline]
    pub fn part(&self, place: Place) -> &str {
        let text = str::from_utf8(&self.bytes[place.range()]);
        debug_assert!(text.is_ok(), "tokens print only ASCII");
        text.unwrap_or_default()
    }

    /// The bytes of one token. What is written to them must be UTF-8.
    #[inline]
    pub fn slot(&mut self, place: Place) -> &mut [u8] {
        &mut self.bytes[place.range()]
    }

    pub fn without_filler(&self) -> Self {
        let mut compact = Self::EMPTY;
        for &byte in self.as_bytes().iter().filter(|&&byte| byte != FILLER) {
            compact.bytes[compact.len()] = byte;
            compact.len += 1;
        }
        compact
    }

    /// Where `place` ends up once the filler is removed.
    pub fn place_without_filler(&self, place: Place) -> Place {
        let kept = |end| self.bytes[..end].iter().filter(|&&byte| byte != FILLER).count();
        Place::new(kept(place.range().start)..kept(place.range().end))
    }

    /// Replaces one byte of a token with another ASCII character.
    #[inline]
    pub fn set(&mut self, offset: usize, character: u8) {
        self.bytes[offset] = character;
    }
}
