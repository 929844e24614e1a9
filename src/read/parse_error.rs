//! Why input is not a number of a format, in words for whoever typed it.

use std::ops::Range;

use super::input::Input;
use super::spreadsheet::{is_decimal, is_scientific, zeroed_tail};
use crate::error::{Error, ErrorKind, plural};
use crate::format::{Format, OrderNumber, SPREADSHEET_DIGITS};
use crate::template::{Cell, Holds, Mismatch, Pattern};
use crate::text::normalize::Keystroke;
use crate::text::{Chars, Text};
use crate::token::{ReadError, Reason};

/// How many readings or characters a message lists.
const MAX_LISTED: usize = 4;

const SPREADSHEET_FIX: &str = "export the number again with its column formatted as text";

#[derive(Clone, Debug)]
pub(crate) enum ParseError {
    Length {
        off_by: usize,
    },
    Character(Mismatch),
    /// With the padded text that the input filled.
    Invalid(ReadError, Box<Text>),
    Decimal,
    /// The input could be any of these.
    Ambiguous(Vec<OrderNumber>),
}

impl ParseError {
    /// The lower, the nearer the input came to being a number of `format`.
    pub fn distance(&self, format: &Format, input: &Input<'_>) -> (u8, isize) {
        match *self {
            Self::Decimal | Self::Ambiguous(_) => (0, 0),
            Self::Invalid(error, _) => (u8::from(error.reason.is_failed_check()), 0),
            Self::Character(_) | Self::Length { .. } => {
                let (pattern, keys) = input.against(format);
                (2, -likeness(pattern, &keys))
            }
        }
    }

    /// The numbers that the input could be.
    pub fn readings(&self) -> &[OrderNumber] {
        if let Self::Ambiguous(readings) = self { readings } else { &[] }
    }

    pub fn report(&self, format: &Format, input: &Input<'_>) -> Error {
        let (text, (pattern, keys)) = (input.text, input.against(format));
        let spreadsheet = |damage| (format!("{damage}; {SPREADSHEET_FIX}"), 0..text.len());
        let decimal =
            || spreadsheet("a spreadsheet or script has written this as a decimal number");
        let mut kind = ErrorKind::NotThisFormat;
        let (message, span) = match self {
            _ if is_scientific(text) => {
                spreadsheet("a spreadsheet has put this in scientific notation and dropped digits")
            }
            Self::Decimal => decimal(),
            Self::Length { .. } if is_decimal(text) => decimal(),
            Self::Length { off_by } => wrong_length(format, pattern, &keys, *off_by),
            Self::Character(mismatch) => wrong_character(format, pattern, text, &keys, *mismatch),
            Self::Invalid(error, padded) => {
                kind = match error.reason {
                    Reason::Unexpected | Reason::Padding => kind,
                    reason if reason.is_failed_check() => ErrorKind::WrongCheckDigit,
                    _ => ErrorKind::ImpossibleValue,
                };
                let place = format.plan().padded_place(error.place).range();
                let pairs = pattern.used_cells(padded).zip(keys.iter());
                let at_fault = pairs.filter(|(cell, _)| place.contains(&cell.offset));
                invalid(error.reason, span_of(at_fault.map(|(_, key)| key)), text, &keys)
            }
            Self::Ambiguous(readings) => {
                kind = ErrorKind::Ambiguous;
                (ambiguous(readings), 0..text.len())
            }
        };
        kind.error(message).at(text, span)
    }
}

fn ambiguous(readings: &[OrderNumber]) -> String {
    let listed: Vec<_> = readings.iter().take(MAX_LISTED).map(|n| format!("`{n}`")).collect();
    let others = match readings.len() {
        1 => ", or a mistyped number",
        ..=MAX_LISTED => "",
        _ => " or others",
    };
    format!("this could be {}{others}; give it with its separators as printed", listed.join(" or "))
}

fn wrong_character(
    format: &Format,
    pattern: &Pattern,
    text: &str,
    keys: &[Keystroke],
    mismatch: Mismatch,
) -> (String, Range<usize>) {
    let (found, span) = match keys.get(mismatch.key) {
        Some(key) => (format!("`{}`", &text[key.span.clone()]), key.span.clone()),
        None => ("the end".into(), text.len()..text.len()),
    };
    // At the end of the input, what is missing is the next character that is not optional.
    let optional = pattern.cells().get(mismatch.cell).filter(|_| span.is_empty());
    let cell = mismatch.cell + optional.map_or(0, |cell| cell.optional);
    let expected = pattern.cells().get(cell).map_or("the end".into(), |c| describe(c.holds));
    let example = format.example();
    (
        format!("expected {expected}, found {found}; numbers of this format look like `{example}`"),
        span,
    )
}

fn span_of<'a>(mut keys: impl Iterator<Item = &'a Keystroke>) -> Range<usize> {
    let first = keys.next().map_or(0..0, |key| key.span.clone());
    first.start..keys.last().map_or(first.end, |key| key.span.end)
}

fn wrong_length(
    format: &Format,
    pattern: &Pattern,
    keys: &[Keystroke],
    off_by: usize,
) -> (String, Range<usize>) {
    let cells = pattern.cells();
    let fits_nowhere =
        |key: &&Keystroke| cells.iter().all(|c| pattern.meant(c, key.character).is_none());
    let stray = keys.iter().find(fits_nowhere);
    let numeric = pattern.is_all_digits() && stray.is_none();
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

fn invalid(
    reason: Reason,
    span: Range<usize>,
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
    let found = &text[span.clone()];
    let fix = if reason.is_failed_check() {
        "look for one wrong character, or two swapped"
    } else {
        "check the number against its source"
    };
    let subject = if reason == Reason::Check { "the check digit " } else { "" };
    let message = format!("{subject}`{found}` {reason}; {fix}");
    (message, span)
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
            match listed.len() {
                ..=MAX_LISTED => listed.join(" or "),
                _ => format!("one of `{}`", chars.iter().map(char::from).collect::<String>()),
            }
        }
    }
}

/// How many keystrokes fit, less those that are wrong, missing or extra. Input may have lost either
/// end, so it is laid against both.
fn likeness(pattern: &Pattern, keys: &[Keystroke]) -> isize {
    /// Most formats take any digit, so a literal says more.
    const LITERAL_WEIGHT: isize = 3;
    let score = |(cell, key): (&Cell, &Keystroke)| {
        let weight = if let Holds::Literal(_) = cell.holds { LITERAL_WEIGHT } else { 1 };
        if pattern.meant(cell, key.character).is_some() { weight } else { -weight }
    };
    let shortest = pattern.cells().iter().filter(|cell| cell.optional == 0);
    let from_start: isize = pattern.cells().iter().zip(keys).map(score).sum();
    let from_end: isize = shortest.rev().zip(keys.iter().rev()).map(score).sum();
    let off_by = keys.len().abs_diff(keys.len().clamp(pattern.min_length(), pattern.max_length()));
    from_start.max(from_end) - off_by.cast_signed()
}
