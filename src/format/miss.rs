//! Why input is not a number of a format, in words for whoever typed it.

use std::ops::Range;

use super::definition::Format;
use super::typed::{Holds, Keystroke, Skeleton};
use crate::error::{Error, ErrorKind, plural};
use crate::template::{Chars, Flaw, Why};

/// A spreadsheet keeps this many significant digits of a number.
pub(super) const SPREADSHEET_DIGITS: usize = 15;

const SPREADSHEET_FIX: &str = "export the number again with its column formatted as text";

#[derive(Clone, Copy, Debug)]
pub(super) enum Miss {
    Length { off_by: usize },
    Character { index: usize },
    Flaw(Flaw),
    Decimal,
}

impl Miss {
    /// The lower, the nearer the input came to being a number.
    pub fn distance(self) -> (u8, usize) {
        match self {
            Self::Flaw(flaw) => (u8::from(flaw.why == Why::Check), 0),
            Self::Decimal => (0, 0),
            Self::Character { index } => (2, usize::MAX - index),
            Self::Length { off_by } => (3, off_by),
        }
    }

    pub fn report(
        self,
        format: &Format,
        skeleton: &Skeleton,
        text: &str,
        keys: &[Keystroke],
    ) -> Error {
        let decimal = || {
            format!(
                "a spreadsheet or script has written this as a decimal number; {SPREADSHEET_FIX}"
            )
        };
        let (kind, message, span) = match self {
            _ if is_scientific(text) => {
                let message = format!(
                    "a spreadsheet has put this in scientific notation and dropped digits; \
                     {SPREADSHEET_FIX}"
                );
                (ErrorKind::NotThisFormat, message, 0..text.len())
            }
            Self::Decimal => (ErrorKind::NotThisFormat, decimal(), 0..text.len()),
            Self::Length { .. } if is_decimal(text) => {
                (ErrorKind::NotThisFormat, decimal(), 0..text.len())
            }
            Self::Length { off_by } => {
                let (message, span) = wrong_length(format, skeleton, keys, off_by);
                (ErrorKind::NotThisFormat, message, span)
            }
            Self::Character { index } => {
                let span = keys[index].span.clone();
                let message = format!(
                    "`{}` stands where this format has {}; its numbers look like `{}`",
                    &text[span.clone()],
                    describe(skeleton.cells()[index].holds),
                    format.example()
                );
                (ErrorKind::NotThisFormat, message, span)
            }
            Self::Flaw(flaw) => {
                let kind = match flaw.why {
                    Why::Shape => ErrorKind::NotThisFormat,
                    Why::Check => ErrorKind::WrongCheckDigit,
                    _ => ErrorKind::ImpossibleValue,
                };
                let (message, span) = flawed(flaw, skeleton, text, keys);
                (kind, message, span)
            }
        };
        kind.error(message).at(text, span)
    }
}

fn span_of<'a>(mut keys: impl Iterator<Item = &'a Keystroke>) -> Range<usize> {
    let first = keys.next().map_or(0..0, |key| key.span.clone());
    first.start..keys.last().map_or(first.end, |key| key.span.end)
}

fn wrong_length(
    format: &Format,
    skeleton: &Skeleton,
    keys: &[Keystroke],
    off_by: usize,
) -> (String, Range<usize>) {
    let cells = skeleton.cells();
    let stands_nowhere =
        |key: &&Keystroke| cells.iter().all(|c| skeleton.meant(c, key.character).is_none());
    let stray = keys.iter().find(stands_nowhere);
    let numeric = skeleton.is_all_digits() && stray.is_none();
    let off_by = plural(off_by, if numeric { "digit" } else { "character" });
    let end = keys.last().map_or(0, |key| key.span.end);
    let is_short = keys.len() < cells.len();

    let mut message = match keys {
        [] => "there is no number here".into(),
        _ => format!("the number is {off_by} too {}", if is_short { "short" } else { "long" }),
    };
    let mut span = if is_short { end..end } else { span_of(keys[cells.len()..].iter()) };
    if let Some(stray) = stray {
        message += &format!(", and `{}` cannot be part of it", stray.character);
        span = stray.span.clone();
    }
    message += &format!("; numbers of this format look like `{}`", format.example());
    if numeric && is_short && !keys.is_empty() && format.can_start_with_zero() {
        message += " (a spreadsheet drops leading zeros)";
    }
    (message, span)
}

fn flawed(
    flaw: Flaw,
    skeleton: &Skeleton,
    text: &str,
    keys: &[Keystroke],
) -> (String, Range<usize>) {
    let typed: String = keys.iter().map(|key| key.character).collect();
    if let Some(zeros) = zeroed_tail(&typed) {
        let message = format!(
            "every digit after the {SPREADSHEET_DIGITS}th is zero, as a spreadsheet leaves them; \
             {SPREADSHEET_FIX}"
        );
        return (message, span_of(keys[keys.len() - zeros..].iter()));
    }
    let cells = skeleton.cells().iter().zip(keys);
    let at_fault = cells.filter(|(cell, _)| flaw.place.range().contains(&cell.offset));
    let span = span_of(at_fault.map(|(_, key)| key));
    let (found, why) = (&text[span.clone()], flaw.why);
    let message = match why {
        Why::Check => {
            format!("the check digit `{found}` {why}; look for one wrong character, or two swapped")
        }
        _ => format!("`{found}` {why}; check the number against its source"),
    };
    (message, span)
}

/// How many digits a spreadsheet would have zeroed, if `number` looks as though one did.
pub(super) fn zeroed_tail(number: &str) -> Option<usize> {
    let (head, tail) = number.split_at_checked(SPREADSHEET_DIGITS)?;
    let looks_zeroed = head.bytes().all(|b| b.is_ascii_digit()) && tail.bytes().all(|b| b == b'0');
    Some(tail.len()).filter(|&zeros| looks_zeroed && zeros > 0)
}

/// As in `12340.0`.
pub(super) fn is_decimal(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric());
    let whole = text.strip_suffix(".0").or(text.strip_suffix(".00"));
    whole.is_some_and(|whole| !whole.starts_with('0') && whole.bytes().all(|b| b.is_ascii_digit()))
}

/// As in `2.61225E+19`, or `2,61225E+19` where the comma is the decimal mark.
fn is_scientific(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric()).replace(',', ".");
    let has_marks = text.contains(['e', 'E']) && (text.contains('+') || text.find('.') == Some(1));
    has_marks && text.parse::<f64>().is_ok()
}

fn describe(holds: Holds) -> String {
    match holds {
        Holds::Literal(literal) => format!("`{literal}`"),
        Holds::Token(Chars::DIGITS) => "a digit".into(),
        Holds::Token(Chars::HEX) => "a digit or a letter from A to F".into(),
        Holds::Token(Chars::BASE32) => "a digit or a capital other than I, L, O and U".into(),
        Holds::Token(Chars::ALPHANUMERIC) => "a digit or a capital from A to Z".into(),
        Holds::Token(chars) => {
            let listed: Vec<_> = chars.iter().map(|c| format!("`{}`", char::from(c))).collect();
            listed.join(" or ")
        }
    }
}
