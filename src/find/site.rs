//! A place where a number could start, and the keystrokes that follow it.

use std::cell;

use super::escape::{Escape, before_escape};
use crate::template::AFTER_PREFIX;
use crate::template::{Cell, Pattern};
use crate::text::MAX_NUMBER_BYTES;
use crate::text::normalize::{
    Keystroke, Keystrokes, Separators, characters, characters_back, fold, is_invisible,
};

/// This many separators in a row, beyond the template's own, end a number. A line break and an
/// indent are fewer.
pub(super) const MAX_GAP: usize = 8;

/// More bytes than a number spans, with the text that bears on it.
pub(super) const LOOK_AHEAD: usize = 2 * (MAX_NUMBER_BYTES + 1) * (MAX_GAP + 1) * 4;
pub(super) const LOOK_BEHIND: usize = 4 * MAX_NUMBER_BYTES;

pub(super) struct Site<'t> {
    /// The text around the site. Every offset is into this.
    pub text: &'t [u8],
    pub start: usize,
    /// Whether anything has looked to the end of `text`, so that more text could change the result.
    pub has_run_out: cell::Cell<bool>,
}

impl Site<'_> {
    /// The visible characters from `offset` on, as typed.
    pub fn after(&self, offset: usize) -> impl Iterator<Item = char> + Clone {
        characters(self.text, offset).map(|(_, c)| c).filter(|&c| !is_invisible(c))
    }

    /// The visible characters before the site, nearest first.
    pub fn before(&self) -> impl Iterator<Item = char> + Clone {
        characters_back(&self.text[..self.start]).filter(|&c| !is_invisible(c))
    }

    /// An escape counts as the start of the text.
    pub fn previous(&self) -> Option<char> {
        self.before().next().filter(|_| before_escape(&self.text[..self.start]).is_none())
    }

    /// Adds the keystrokes from `at` on that could be part of a number, with escapes passed over.
    /// Returns whether the text ended while a number could still take more.
    pub fn read_keys(&self, pattern: &Pattern, mut at: usize, keys: &mut Vec<Keystroke>) -> bool {
        let (mut escaped, mut marks, mut escapes) = (Separators::NONE, 0, 0);
        while keys.len() < pattern.max_length() + MAX_GAP && escapes <= MAX_GAP {
            let limit = MAX_GAP + MAX_NUMBER_BYTES;
            let mut rest = Keystrokes::new(&self.text[at..], pattern.mask_punctuation(), limit);
            let is_short = keys.len() < pattern.max_length() + marks;
            let Some(mut key) = rest.next() else {
                return is_short && at + rest.position() == self.text.len();
            };
            key.span = at + key.span.start..at + key.span.end;
            if !pattern.takes(key.character) {
                let escape_at = |start| Some((start, Escape::at_start(&self.text[start..])?));
                if let Some((start, escape)) = escape_at(at).or_else(|| escape_at(key.span.start)) {
                    if escape.is_separator || start > at {
                        escaped = Separators::DASH.union(key.separators);
                    }
                    (at, escapes) = (start + escape.len, escapes + 1);
                    continue;
                }
                if keys.len() != pattern.prefix_length() || !AFTER_PREFIX.contains(&key.character) {
                    // The line may have ended inside a marker, after `?2`.
                    let left = self.text.len() - key.span.start;
                    return is_short && key.character == '?' && left <= b"?2\r\n".len();
                }
                marks += 1;
            }
            key.separators = key.separators.union(std::mem::take(&mut escaped));
            (at, escapes) = (key.span.end, 0);
            keys.push(key);
        }
        false
    }

    /// The character that `cell` takes `key` for in free text.
    pub fn accept(&self, cell: &Cell, key: &Keystroke) -> Option<char> {
        let meant = cell.holds.interpret(key.character)?;
        // `Pool 100` is not `PO-01100`. Text of varying length takes in only its second word.
        let is_look_alike = meant != key.character && !cell.holds.is_literal_letter();
        let is_new_word = key.is_separated() && cell.continues_varying && !cell.holds.is_digit();
        let gaps =
            self.text[self.start..key.span.start].iter().filter(|b| !b.is_ascii_alphanumeric());
        let is_refused = key.skipped > MAX_GAP + cell.skipped
            || (cell.is_delimited && !key.is_separated())
            || (is_new_word && gaps.count() > key.skipped)
            || ((is_look_alike || is_new_word) && !self.word_has_digit(key.span.start));
        (!is_refused).then_some(meant)
    }

    fn word_has_digit(&self, offset: usize) -> bool {
        let is_in_word = |c: &char| c.is_alphanumeric() || is_invisible(*c);
        let left = characters_back(&self.text[self.start..offset]).take_while(is_in_word);
        let right = self.after(offset).take_while(is_in_word).take(MAX_NUMBER_BYTES);
        left.chain(right).any(is_digit)
    }
}

#[inline]
pub(super) fn is_digit(typed: char) -> bool {
    typed.is_ascii_digit() || (!typed.is_ascii() && fold(typed).is_some_and(|c| c.is_ascii_digit()))
}

/// Scripts with no letter case mostly have no spaces between words, either.
pub(super) fn is_cased(typed: char) -> bool {
    typed.is_lowercase() || typed.is_uppercase()
}

pub(super) fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
