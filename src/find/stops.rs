//! Skips the text where no number can start, which is nearly all of it.

use super::Named;
use super::escape::before_escape;
use crate::template::Holds;
use crate::text::Chars;
use crate::text::normalize::{decode, fold, shape};

/// What each byte can be, as bits. This only saves time: a stop may still be no start.
pub(super) struct Stops([u8; 256]);

const FIRST: u8 = 1;
const FIRST_AFTER_LETTER: u8 = 2;
const SECOND: u8 = 4;

impl Stops {
    /// With known numbers, any digits may be one that lacks its prefix.
    pub fn new(formats: &[Named<'_>], has_known: bool) -> Self {
        let mut stops = Self([0; _]);
        stops.0[0x80..].fill(FIRST);
        for (_, format) in formats {
            let pattern = format.as_typed();
            let [first, rest @ ..] = pattern.cells() else { continue };
            let in_word = if pattern.prefix_length() > 0 { FIRST_AFTER_LETTER } else { 0 };
            stops.mark(first.holds, FIRST | FIRST_AFTER_LETTER, FIRST | in_word);
            match rest.first().filter(|_| pattern.prefix_length() > 0) {
                Some(second) => stops.mark(second.holds, SECOND, SECOND),
                None => stops.0.iter_mut().for_each(|bits| *bits |= SECOND),
            }
        }
        if has_known {
            stops.mark(Holds::Token(Chars::DIGITS), FIRST, FIRST);
        }
        stops
    }

    fn mark(&mut self, holds: Holds, upper_bits: u8, lower_bits: u8) {
        let mut mark = |upper: u8| {
            self.0[usize::from(upper)] |= upper_bits;
            self.0[usize::from(upper.to_ascii_lowercase())] |= lower_bits;
        };
        match holds {
            Holds::Literal(literal) if shape(literal).is_ascii() => mark(shape(literal) as u8),
            Holds::Literal(_) => {}
            Holds::Token(chars) => {
                (b'0'..=b'Z').filter(|&c| chars.contains(c.into())).for_each(mark)
            }
        }
    }

    /// The first stop from `at` on. If there is none before `limit`, it is `limit` or just past it.
    pub fn next(&self, formats: &[Named<'_>], bytes: &[u8], mut at: usize, limit: usize) -> usize {
        let has = |byte: u8, bit| self.0[usize::from(byte)] & bit != 0;
        while let Some(unread) = bytes.get(at..limit) {
            let Some(skipped) = unread.iter().position(|&byte| has(byte, FIRST)) else {
                return limit;
            };
            at += skipped;
            let (byte, previous) = (bytes[at], at.checked_sub(1).map_or(0, |at| bytes[at]));
            let (is_stop, len) = match byte {
                b'0'..=b'9' => {
                    (!previous.is_ascii_digit() || before_escape(&bytes[..at]).is_some(), 1)
                }
                b'A'..=b'Z' | b'a'..=b'z' => {
                    let can_follow =
                        |&next: &u8| !next.is_ascii_alphanumeric() || has(next, SECOND);
                    let can_be_here =
                        has(byte, FIRST_AFTER_LETTER) || !previous.is_ascii_alphabetic();
                    (can_be_here && bytes.get(at + 1).is_none_or(can_follow), 1)
                }
                ..0x80 => (true, 1),
                _ => {
                    let (character, len) = decode(&bytes[at..]);
                    let starts = |first: char| {
                        let mut cells =
                            formats.iter().filter_map(|(_, f)| f.as_typed().cells().first());
                        first.is_ascii_digit() || cells.any(|cell| cell.holds.takes_as_typed(first))
                    };
                    (fold(character).is_some_and(starts), len)
                }
            };
            if is_stop {
                break;
            }
            at += len;
        }
        at
    }
}
