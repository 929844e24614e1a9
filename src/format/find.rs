//! Finding numbers in free text, in one pass with bounded look-ahead.

use std::io::{self, Read};
use std::iter;
use std::ops::Range;

use super::catalog::Catalog;
use super::definition::Format;
use super::parts::Parts;
use super::typed::{Holds, fold, is_invisible};
use crate::template::{Chars, MAX_NUMBER_BYTES};

/// This many separators in a row, beyond the template's own, end a number. A line break and an
/// indent are fewer.
const MAX_GAP: usize = 8;

/// No two overlapping matches, with the characters that bound them, span more bytes.
const LOOK_AHEAD: usize = 2 * (MAX_NUMBER_BYTES + 1) * (MAX_GAP + 1) * 4;

const CHUNK_BYTES: u64 = 64 * 1024;

/// A valid number in a longer text.
#[derive(Clone, Debug)]
pub struct Found<'f> {
    range: Range<usize>,
    parts: Parts<'f>,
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
}

impl Format {
    /// Each valid number in free text, in order, in time linear in the text.
    ///
    /// A number may be glued to a label, or split by spaces and line breaks. None is taken from
    /// inside a longer run of digits. Other digits can [pass for a
    /// number](crate::guide::reading#finding-numbers-in-text), so look each one up.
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
        Scanner::new([(None, self)]).over_text(text)
    }

    /// Like [`find`](Self::find), over a stream of any size in bounded memory. Bytes that are not
    /// UTF-8 are passed over. The first read error ends the search.
    pub fn find_in(&self, reader: impl Read) -> impl Iterator<Item = io::Result<Found<'_>>> {
        Scanner::new([(None, self)]).over_stream(reader)
    }
}

impl Catalog {
    /// [`Format::find`] for all the formats at once.
    ///
    /// At each place the longest match wins, then one that is exactly as printed. If two formats
    /// still tie, both are returned, with the same range.
    pub fn find<'f>(&'f self, text: &str) -> impl Iterator<Item = Found<'f>> {
        self.scanner().over_text(text)
    }

    /// [`Format::find_in`] for all the formats at once.
    pub fn find_in(&self, reader: impl Read) -> impl Iterator<Item = io::Result<Found<'_>>> {
        self.scanner().over_stream(reader)
    }

    fn scanner(&self) -> Scanner<'_> {
        Scanner::new(self.iter().map(|(name, format)| (Some(name), format)))
    }
}

struct Scanner<'f> {
    formats: Vec<(Option<&'f str>, &'f Format)>,
    /// Where the next character starts, in the whole text.
    position: usize,
    /// The last visible character, folded; `None` for a separator.
    previous: Option<char>,
    /// Matches that start at one place, not yet handed out.
    tied: Vec<Found<'f>>,
}

impl<'f> Scanner<'f> {
    fn new(formats: impl IntoIterator<Item = (Option<&'f str>, &'f Format)>) -> Self {
        Self {
            formats: formats.into_iter().collect(),
            position: 0,
            previous: None,
            tied: Vec::new(),
        }
    }

    fn over_text(mut self, text: &str) -> impl Iterator<Item = Found<'f>> {
        iter::from_fn(move || self.next(&text.as_bytes()[self.position..], 0))
    }

    fn over_stream(mut self, mut reader: impl Read) -> impl Iterator<Item = io::Result<Found<'f>>> {
        let (mut window, mut window_start, mut at_end) = (Vec::new(), 0, false);
        iter::from_fn(move || {
            loop {
                let unread = &window[self.position - window_start..];
                let found = self.next(unread, if at_end { 0 } else { LOOK_AHEAD });
                if found.is_some() || at_end {
                    return found.map(Ok);
                }
                window.drain(..self.position - window_start);
                window_start = self.position;
                let read = reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut window);
                at_end = !matches!(read, Ok(1..));
                if let Err(error) = read {
                    window.clear();
                    return Some(Err(error));
                }
            }
        })
    }

    /// The next match in `unread` that starts before its last `reserve` bytes.
    fn next(&mut self, mut unread: &[u8], reserve: usize) -> Option<Found<'f>> {
        while self.tied.is_empty() && unread.len() > reserve {
            let (character, mut len) = decode(unread);
            let folded = fold(character);
            if let Some(first) = folded {
                self.match_here(unread, character, first);
            }
            if let Some(found) = self.tied.first() {
                len = found.range.len();
                self.previous = bstr::decode_last_utf8(&unread[..len]).0.and_then(fold);
            } else if !is_invisible(character) {
                self.previous = folded;
            }
            self.position += len;
            unread = &unread[len..];
        }
        (!self.tied.is_empty()).then(|| self.tied.remove(0))
    }

    fn match_here(&mut self, unread: &[u8], typed: char, first: char) {
        let after_digit = self.previous.is_some_and(|c| c.is_ascii_digit());
        let after_letter = self.previous.is_some_and(|c| c.is_ascii_alphabetic());
        // A number starts neither inside a run of digits, nor in lower case inside a word.
        if (after_digit && first.is_ascii_digit()) || (after_letter && typed.is_lowercase()) {
            return;
        }
        for &(name, format) in &self.formats {
            if format.as_typed().cells().first().is_some_and(|cell| cell.holds.admits(first))
                && let Some((len, mut parts)) = number_at(format, unread)
            {
                parts.name = name;
                self.tied.push(Found { range: self.position..self.position + len, parts });
            }
        }
        let rank = |found: &Found<'_>| (found.range.len(), is_exact(unread, found.parts()));
        if let Some(best @ (len, exact)) = self.tied.iter().map(rank).max() {
            let gives_way = !exact && self.has_exact_match_within(unread, len);
            self.tied.retain(|found| rank(found) == best && !gives_way);
        }
    }

    /// A loose match must not borrow the start of a real number, as in `paid 1500 2026-0042`.
    fn has_exact_match_within(&self, unread: &[u8], len: usize) -> bool {
        let separators =
            characters(&unread[..len]).filter(|&(c, _)| fold(c).is_none() && !is_invisible(c));
        separators.map(|(_, end)| &unread[end..]).any(|rest| {
            let mut matches = self.formats.iter().filter_map(|(_, format)| number_at(format, rest));
            matches.any(|(_, parts)| is_exact(rest, &parts))
        })
    }
}

fn is_exact(bytes: &[u8], parts: &Parts<'_>) -> bool {
    bytes.starts_with(parts.number().as_bytes())
}

#[inline]
fn decode(bytes: &[u8]) -> (char, usize) {
    let (character, len) = bstr::decode_utf8(bytes);
    (character.unwrap_or(char::REPLACEMENT_CHARACTER), len)
}

/// The characters of `bytes`, each with the offset of its end.
fn characters(bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
    let mut end = 0;
    iter::from_fn(move || {
        let (character, len) = decode(&bytes[end..]);
        end += len;
        (len > 0).then_some((character, end))
    })
}

/// The number that `bytes` start with, and how many bytes spell it.
fn number_at<'f>(format: &'f Format, bytes: &[u8]) -> Option<(usize, Parts<'f>)> {
    let cells = format.as_typed().cells();
    let mut text = format.plan().stencil;
    let mut characters = characters(bytes);
    let (mut len, mut has_digit, mut offset) = (0, false, 0);
    for (index, cell) in cells.iter().enumerate() {
        let mut within_gap = characters.by_ref().take(MAX_GAP + cell.offset - offset);
        let (typed, end) = within_gap.find_map(|(c, end)| Some((fold(c)?, end)))?;
        // At either end, an O or an I more likely belongs to a word than to the number.
        let is_inside = index > 0 && index + 1 < cells.len();
        cell.fill(
            cell.holds.interpret(typed).filter(|&meant| is_inside || meant == typed)?,
            &mut text,
        );
        (len, has_digit, offset) = (end, has_digit || typed.is_ascii_digit(), cell.offset);
    }

    let next = characters.take(MAX_GAP).map(|(c, _)| c).find(|&c| !is_invisible(c)).and_then(fold);
    let run = match cells.last()?.holds {
        Holds::Token(chars) if !chars.is_within(Chars::DIGITS) => Chars::ALPHANUMERIC,
        Holds::Literal(literal) if !literal.is_ascii_digit() => Chars::default(),
        _ => Chars::DIGITS,
    };
    // Ordinary words spell base32, so a match with no digit must be exactly as printed.
    if next.is_some_and(|next| run.contains(next))
        || !(has_digit || bytes[..len] == *text.as_bytes())
    {
        return None;
    }
    let reading = format.plan().read(text.as_bytes()).ok()?;
    let is_float = str::from_utf8(&bytes[..len]).is_ok_and(|typed| format.may_be_a_float(typed));
    (!is_float).then(|| (len, Parts::new(format, text, reading)))
}
