//! The set of texts that a token can print, for reasoning about a format as a whole.

use std::ops::RangeInclusive;

use super::{Alphabet, Chars};

/// Equally long texts: those made of `chars` that sort inside one of `ranges`, and the ranges'
/// own ends. It covers all that a token can print, and may cover more.
#[derive(Clone, Debug)]
pub(crate) struct Values {
    chars: Chars,
    /// Never empty.
    ranges: Vec<RangeInclusive<Vec<u8>>>,
}

impl Values {
    pub fn exactly<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let ranges: Vec<_> = texts.into_iter().map(|text| text.to_vec()..=text.to_vec()).collect();
        debug_assert!(!ranges.is_empty(), "a token prints something");
        Self { chars: Chars::default(), ranges }
    }

    pub fn any(chars: Chars, width: usize) -> Self {
        let repeat = |end: Option<u8>| vec![end.unwrap_or(b'0'); width];
        Self { chars, ranges: vec![repeat(chars.iter().min())..=repeat(chars.iter().max())] }
    }

    /// The numbers below `count`, in as many decimal digits as `width`.
    pub fn below(count: u64, width: usize) -> Self {
        Self::numbers(&Alphabet::DECIMAL, width, 0..=count - 1)
    }

    pub fn numbers(alphabet: &Alphabet, width: usize, range: RangeInclusive<u64>) -> Self {
        let [low, high] = [*range.start(), *range.end()].map(|value| {
            let mut text = vec![0; width];
            alphabet.write(&mut text, value);
            text
        });
        if alphabet.characters().is_sorted() {
            return Self { chars: alphabet.chars(), ranges: vec![low..=high] };
        }
        // Texts do not sort as their values do, so only the first character is narrowed.
        let any = Self::any(alphabet.chars(), width - 1);
        let firsts = alphabet.value_of(low[0])..=alphabet.value_of(high[0]);
        let ranges = (alphabet.characters().iter())
            .filter(|&&first| firsts.contains(&alphabet.value_of(first)))
            .map(|&first| [&[first], any.lowest()].concat()..=[&[first], any.highest()].concat());
        Self { chars: alphabet.chars(), ranges: ranges.collect() }
    }

    pub fn width(&self) -> usize {
        self.lowest().len()
    }

    /// The characters that the token uses at this column.
    pub fn chars_at(&self, column: usize) -> Chars {
        let ends = self.ranges.iter().map(|range| Chars::of(&range.start()[column..=column]));
        ends.fold(self.chars, Chars::union)
    }

    pub fn lowest(&self) -> &[u8] {
        self.ranges.iter().map(|range| range.start().as_slice()).min().unwrap_or_default()
    }

    pub fn highest(&self) -> &[u8] {
        self.ranges.iter().map(|range| range.end().as_slice()).max().unwrap_or_default()
    }

    /// The bytes that can follow `prefix`.
    pub fn next_bytes(&self, prefix: &[u8]) -> Vec<u8> {
        let at = prefix.len();
        let mut next = Vec::new();
        for range in &self.ranges {
            let (low, high) = (range.start(), range.end());
            let inside = (&low[..at], low[at])..=(&high[..at], high[at]);
            if (inside.start().0..=inside.end().0).contains(&prefix) {
                let bytes = self.chars.iter().chain([low[at], high[at]]);
                next.extend(bytes.filter(|&byte| inside.contains(&(prefix, byte))));
            }
        }
        next.sort_unstable();
        next.dedup();
        next
    }

    /// Whether the end of a range starts with `prefix`, and limits what may follow it.
    pub fn is_on_edge(&self, prefix: &[u8]) -> bool {
        let limits = |end: &[u8], loosest: Option<u8>| {
            end.strip_prefix(prefix).is_some_and(|rest| rest.iter().any(|&b| Some(b) != loosest))
        };
        let (min, max) = (self.chars.iter().next(), self.chars.iter().last());
        self.ranges.iter().any(|range| limits(range.start(), min) || limits(range.end(), max))
    }
}
