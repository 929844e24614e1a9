//! The characters that an id is written in.

use std::fmt;

use super::{Chars, decimal};

const MAX_RADIX: usize = 36;
const NOT_A_DIGIT: u8 = u8::MAX;

/// Two or more of `A-Z0-9`, in the order of their values. The first is the padding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Alphabet {
    characters: [u8; MAX_RADIX],
    /// By character, from `0` to `Z`.
    values: [u8; (b'Z' - b'0' + 1) as usize],
    radix: u8,
    is_decimal: bool,
    /// Whether the template lists the characters.
    pub is_custom: bool,
}

impl Alphabet {
    pub const DECIMAL: Self = Self { is_decimal: true, ..Self::new(b"0123456789") };
    pub const HEX: Self = Self::new(b"0123456789ABCDEF");
    pub const BASE29: Self = Self::new(b"0123456789BCDFGHJKMNPQRSTVWXZ");
    pub const BASE32: Self = Self::new(b"0123456789ABCDEFGHJKMNPQRSTVWXYZ");

    const fn new(characters: &[u8]) -> Self {
        let mut new = Self {
            characters: [0; _],
            values: [NOT_A_DIGIT; _],
            radix: 0,
            is_decimal: false,
            is_custom: false,
        };
        while (new.radix as usize) < characters.len() {
            let character = characters[new.radix as usize];
            new.characters[new.radix as usize] = character;
            new.values[(character - b'0') as usize] = new.radix;
            new.radix += 1;
        }
        new
    }

    /// Reads a list such as `[A-HJ-Z2-9]`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let mut rest = list
            .ok_or_else(|| format!("`{text}` is not an alphabet; write one like `[A-Z2-9]`"))?
            .as_bytes();
        let mut characters = Vec::new();
        while let [first, ..] = *rest {
            let (last, len) = if let [_, b'-', last, ..] = *rest { (last, 3) } else { (first, 1) };
            let is_range = |class: fn(&u8) -> bool| first <= last && class(&first) && class(&last);
            if !is_range(u8::is_ascii_digit) && !is_range(u8::is_ascii_uppercase) {
                return Err(format!(
                    "the alphabet `{text}` may hold only capitals, digits, and rising ranges such \
                     as `A-Z` and `2-9`"
                ));
            }
            if let Some(twice) = (first..=last).find(|c| characters.contains(c)) {
                return Err(format!("`{text}` holds `{}` twice; remove one", char::from(twice)));
            }
            characters.extend(first..=last);
            rest = &rest[len..];
        }
        if characters.len() < 2 {
            return Err(format!("the alphabet `{text}` needs at least 2 characters; add some"));
        }
        Ok(Self { is_custom: true, ..Self::new(&characters) })
    }

    pub const fn characters(&self) -> &[u8] {
        self.characters.split_at(self.radix as usize).0
    }

    pub const fn chars(&self) -> Chars {
        Chars::of(self.characters())
    }

    pub fn radix(&self) -> u32 {
        self.radix.into()
    }

    #[inline]
    pub fn padding(&self) -> u8 {
        self.characters[0]
    }

    /// What to call one character in a message.
    pub fn unit(&self) -> &'static str {
        if self.is_decimal { "digit" } else { "character" }
    }

    /// How many values `width` characters hold, saturating.
    pub fn capacity(&self, width: usize) -> u128 {
        u128::from(self.radix()).saturating_pow(width as u32)
    }

    /// The fewest characters that hold `value`.
    pub fn width_of(&self, value: u64) -> usize {
        value.checked_ilog(self.radix.into()).unwrap_or(0) as usize + 1
    }

    #[inline]
    pub fn value_of(&self, character: u8) -> Option<u8> {
        let value = *self.values.get(usize::from(character.wrapping_sub(b'0')))?;
        (value != NOT_A_DIGIT).then_some(value)
    }

    /// Fills `out` with `value`, which must fit, padded on the left.
    #[inline]
    pub fn write(&self, out: &mut [u8], value: u64) {
        if self.is_decimal {
            decimal::write(out, value)
        } else {
            self.write_wide(out, value.into())
        }
    }

    /// `None` for a character outside the alphabet, or a value past 64 bits.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<u64> {
        if self.is_decimal { decimal::read(text) } else { self.read_wide(text)?.try_into().ok() }
    }

    pub fn write_wide(&self, out: &mut [u8], mut value: u128) {
        let radix = u128::from(self.radix);
        for character in out.iter_mut().rev() {
            // A shift is several times faster than a division.
            let rest = if radix.is_power_of_two() { value >> radix.ilog2() } else { value / radix };
            *character = self.characters[(value - rest * radix) as usize];
            value = rest;
        }
    }

    pub fn read_wide(&self, text: &[u8]) -> Option<u128> {
        text.iter().try_fold(0_u128, |value, &character| {
            value.checked_mul(self.radix.into())?.checked_add(self.value_of(character)?.into())
        })
    }
}

impl fmt::Debug for Alphabet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.characters().escape_ascii())
    }
}
