//! Undoes what people do to a number when they type or paste it.

use std::iter;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// One character of the input, with the bytes that it came from.
#[derive(Clone, Debug)]
pub(crate) struct Keystroke {
    pub character: char,
    pub span: Range<usize>,
    /// The kinds of separator directly before it.
    pub separators: Separators,
    /// How many characters were passed over directly before it, invisible ones included.
    pub skipped: usize,
}

/// A set of kinds of separator. All dashes are one kind, as are all spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Separators(u8);

impl Separators {
    pub const NONE: Self = Self(0);
    pub const SPACE: Self = Self(1);
    pub const DASH: Self = Self(2);
    pub const DOT: Self = Self(4);
    pub const SLASH: Self = Self(8);
    const UNDERSCORE: Self = Self(16);
    const MASK: Self = Self(32);

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Every character of `text`, unchanged.
pub(crate) fn verbatim(text: &str) -> impl Iterator<Item = Keystroke> + Clone {
    text.char_indices().map(|(at, character)| Keystroke {
        character,
        span: at..at + character.len_utf8(),
        separators: Separators::NONE,
        skipped: 0,
    })
}

impl Keystroke {
    #[inline]
    pub fn is_separated(&self) -> bool {
        self.separators != Separators::NONE
    }

    pub fn is_spaced(&self) -> bool {
        self.separators.overlaps(Separators::SPACE)
    }
}

/// The characters of a whole number: folded, without separators, a leading mark or quotes.
pub(crate) fn significant(text: &str, mask_punctuation: &str) -> Vec<Keystroke> {
    let mut kept: Vec<_> = Keystrokes::new(text.as_bytes(), mask_punctuation, usize::MAX).collect();
    let is_mark = |(index, key): &(usize, &Keystroke)| match key.character {
        '#' | '№' => true,
        // A spreadsheet keeps `="00427"` as text.
        '=' => kept.get(index + 1).is_some_and(|next| is_quote(next.character)),
        other => is_quote(other),
    };
    let marks = kept.iter().enumerate().take_while(is_mark).count();
    kept.drain(..marks);
    while kept.pop_if(|key| is_quote(key.character)).is_some() {}
    kept
}

/// The folded characters of a text, up to the first gap that is too long.
#[derive(Clone)]
pub(crate) struct Keystrokes<'a> {
    bytes: &'a [u8],
    position: usize,
    /// Folded characters that count as separators too.
    mask_punctuation: &'a str,
    max_skipped: usize,
}

impl<'a> Keystrokes<'a> {
    pub fn new(bytes: &'a [u8], mask_punctuation: &'a str, max_skipped: usize) -> Self {
        Self { bytes, position: 0, mask_punctuation, max_skipped }
    }

    /// How many bytes have been read.
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }
}

impl Iterator for Keystrokes<'_> {
    type Item = Keystroke;

    #[inline]
    fn next(&mut self) -> Option<Keystroke> {
        let (mut separators, mut skipped) = (Separators::NONE, 0);
        while self.position < self.bytes.len() && skipped <= self.max_skipped {
            let (typed, len) = decode(&self.bytes[self.position..]);
            let span = self.position..self.position + len;
            self.position = span.end;
            separators = separators.union(match classify(typed) {
                Ok(c) if !self.mask_punctuation.is_empty() && self.mask_punctuation.contains(c) => {
                    Separators::MASK
                }
                Ok(character) => return Some(Keystroke { character, span, separators, skipped }),
                Err(separator) => separator,
            });
            skipped += 1;
        }
        None
    }
}

/// The first character and its length. Bytes that are not UTF-8 give U+FFFD.
#[inline]
pub(crate) fn decode(bytes: &[u8]) -> (char, usize) {
    let (character, len) = bstr::decode_utf8(bytes);
    (character.unwrap_or(char::REPLACEMENT_CHARACTER), len)
}

/// The characters of `bytes` from `at` on, each with its offset.
pub(crate) fn characters(
    bytes: &[u8],
    mut at: usize,
) -> impl Iterator<Item = (usize, char)> + Clone {
    iter::from_fn(move || {
        let (character, len) = decode(&bytes[at..]);
        at += len;
        (len > 0).then_some((at - len, character))
    })
}

/// The characters of `bytes`, last first.
pub(crate) fn characters_back(mut bytes: &[u8]) -> impl Iterator<Item = char> + Clone {
    iter::from_fn(move || {
        let (character, len) = bstr::decode_last_utf8(bytes);
        bytes = &bytes[..bytes.len() - len];
        (len > 0).then_some(character.unwrap_or(char::REPLACEMENT_CHARACTER))
    })
}

#[inline]
pub(crate) fn is_space(character: char) -> bool {
    classify(character) == Err(Separators::SPACE)
}

/// The upper-case, narrow form of a character, or `None` for a separator. A digit of any script
/// becomes an ASCII one.
#[inline]
pub(crate) fn fold(character: char) -> Option<char> {
    classify(character).ok()
}

#[inline]
fn classify(character: char) -> Result<char, Separators> {
    match character {
        ' ' | '\t'..='\r' | '\x1c'..='\x1f' => Err(Separators::SPACE),
        '-' => Err(Separators::DASH),
        '.' => Err(Separators::DOT),
        '/' | '\\' => Err(Separators::SLASH),
        '_' => Err(Separators::UNDERSCORE),
        '\0'..='\x7f' => Ok(character.to_ascii_uppercase()),
        _ => classify_non_ascii(character),
    }
}

fn classify_non_ascii(character: char) -> Result<char, Separators> {
    match character {
        '！'..='～' => classify(char::from((u32::from(character) - 0xfee0) as u8)),
        _ if character.is_whitespace() => Err(Separators::SPACE),
        _ if is_invisible(character) => Err(Separators::NONE),
        '‐'..='―' | '⁃' | '−' | '⸺' | '⸻' | '〜' | 'ー' | '﹘' | '﹣' | 'ｰ' | '֊' | '־' => {
            Err(Separators::DASH)
        }
        '·' | '․' | '。' | '・' | '｡' => Err(Separators::DOT),
        '⁄' | '∕' => Err(Separators::SLASH),
        // Kana and ideographs have no case and no digits, so they skip two slow look-ups.
        '\u{3040}'..='\u{9fff}' => Ok(character),
        _ if !GREEK_AND_CYRILLIC.contains(&character) && is_decimal_digit(character) => {
            // Unicode keeps the digits of each script in a run, from 0 to 9.
            let earlier = ('\0'..character).rev().take_while(|&c| is_decimal_digit(c)).count();
            Ok(char::from(b'0' + (earlier % 10) as u8))
        }
        _ => {
            let mut upper = character.to_uppercase();
            Ok(upper.next().filter(|_| upper.len() == 0).unwrap_or(character))
        }
    }
}

fn is_decimal_digit(character: char) -> bool {
    // The first test is the faster.
    character.is_numeric() && character.general_category() == GeneralCategory::DecimalNumber
}

const GREEK_AND_CYRILLIC: RangeInclusive<char> = '\u{370}'..='\u{52f}';

/// One capital for all the Latin, Greek and Cyrillic capitals that look alike, by Unicode's
/// confusables (UTS 39). It is the Latin one if there is one. Other characters are unchanged.
#[inline]
pub(crate) fn shape(character: char) -> char {
    static SHAPES: LazyLock<Vec<char>> = LazyLock::new(|| {
        let skeleton = |c: char| unicode_security::skeleton(&c.to_string()).collect::<String>();
        let capitals = ('A'..='Z').chain(GREEK_AND_CYRILLIC).filter(|c| c.is_uppercase());
        let skeletons: Vec<_> = capitals.map(|c| (c, skeleton(c))).collect();
        let first_alike = |character| {
            let (_, own) = skeletons.iter().find(|(c, _)| *c == character)?;
            skeletons.iter().find(|(_, other)| other == own).map(|&(c, _)| c)
        };
        GREEK_AND_CYRILLIC.map(|c| first_alike(c).unwrap_or(c)).collect()
    });
    if GREEK_AND_CYRILLIC.contains(&character) {
        SHAPES[character as usize - *GREEK_AND_CYRILLIC.start() as usize]
    } else {
        character
    }
}

/// Soft hyphens, zero-width spaces and joiners, direction marks and the byte-order mark.
#[inline]
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    )
}

fn is_quote(character: char) -> bool {
    "\"'`´‘’‚“”„«»‹›「」『』".contains(character)
}
