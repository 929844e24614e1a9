//! The characters of an id: a number in an alphabet, of a fixed or a least width.

use std::ops::RangeInclusive;

use crate::text::{Alphabet, FILLER, Place, Text, Values};
use crate::token::{Content, Reason};

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// As wide as the longest value.
    pub place: Place,
    pub alphabet: Alphabet,
    pub(super) widths: RangeInclusive<usize>,
}

impl Slot {
    /// Its place is set once it is in the stencil.
    pub fn new(alphabet: Alphabet, widths: RangeInclusive<usize>) -> Self {
        Self { place: Place::default(), alphabet, widths }
    }

    #[inline]
    pub(super) fn grows(&self) -> bool {
        self.widths.start() != self.widths.end()
    }

    /// The greatest value that `width` characters hold.
    pub(super) fn largest_in(&self, width: usize) -> u64 {
        u64::try_from(self.alphabet.capacity(width) - 1).unwrap_or(u64::MAX)
    }

    /// `values` is `None` if any characters can occur.
    pub fn content(&self, values: Option<RangeInclusive<u64>>) -> Content {
        let at_width = |width| match &values {
            None => Values::any(self.alphabet.chars(), width),
            Some(values) => {
                let is_padded = width == *self.widths.start();
                let low = if is_padded { *values.start() } else { self.largest_in(width - 1) + 1 };
                Values::numbers(
                    &self.alphabet,
                    width,
                    low..=self.largest_in(width).min(*values.end()),
                )
            }
        };
        Content::Slot(self.widths.clone().map(at_width).collect())
    }

    /// The value must fit.
    #[inline]
    pub(super) fn write(&self, value: u64, text: &mut Text) {
        let mut slot = text.slot(self.place);
        if self.grows() {
            let width = self.alphabet.width_of(value).max(*self.widths.start());
            slot[width..].fill(FILLER);
            slot = &mut slot[..width];
        }
        self.alphabet.write(slot, value);
    }

    /// `otherwise` is the reason if `token` is not a number of 64 bits.
    #[inline]
    pub(super) fn read(&self, mut token: &[u8], otherwise: Reason) -> Result<u64, Reason> {
        if self.grows() {
            token = &token[..token.iter().take_while(|&&byte| byte != FILLER).count()];
            if token.len() > *self.widths.start() && token[0] == self.alphabet.padding() {
                return Err(Reason::Padding);
            }
        }
        self.alphabet.read(token).ok_or(otherwise)
    }
}
