//! Fixed-width numbers in decimal, base32 and hex.

const BASE32: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Each byte's value in [`BASE32`], which begins with the decimal and hex digits.
const VALUES: [u8; 256] = {
    let mut values = [u8::MAX; 256];
    let mut value = 0;
    while value < BASE32.len() {
        values[BASE32[value] as usize] = value as u8;
        value += 1;
    }
    values
};

#[inline]
pub(super) fn value_of(character: u8) -> u8 {
    VALUES[usize::from(character)]
}

#[inline]
pub(super) fn character_of(value: u8) -> u8 {
    BASE32[usize::from(value % 32)]
}

/// A set of ASCII characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Chars(u128);

impl Chars {
    pub const DIGITS: Self = Self::of(b"0123456789");
    pub const HEX: Self = Self::of(b"0123456789ABCDEF");
    pub const BASE32: Self = Self::of(BASE32);
    pub const ALPHANUMERIC: Self = Self::BASE32.union(Self::of(b"ILOU"));

    pub const fn of(mut characters: &[u8]) -> Self {
        let mut set = 0;
        while let [first, rest @ ..] = characters {
            set |= 1 << (*first % 128);
            characters = rest;
        }
        Self(set)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn contains(self, character: char) -> bool {
        character.is_ascii() && self.0 >> u32::from(character) & 1 == 1
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (b'0'..=b'Z').filter(move |&character| self.contains(character.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Radix {
    Decimal = 10,
    Hex = 16,
    Base32 = 32,
}

impl Radix {
    pub fn chars(self) -> Chars {
        match self {
            Self::Decimal => Chars::DIGITS,
            Self::Hex => Chars::HEX,
            Self::Base32 => Chars::BASE32,
        }
    }

    pub fn unit(self) -> &'static str {
        if self == Self::Decimal { "digit" } else { "character" }
    }

    /// How many values `width` characters hold, saturating.
    pub fn capacity(self, width: usize) -> u128 {
        (self as u128).saturating_pow(width as u32)
    }

    /// The fewest characters that hold `count` values.
    pub fn width_for(self, count: u64) -> usize {
        count.saturating_sub(1).checked_ilog(self as u64).unwrap_or(0) as usize + 1
    }

    /// Fills `out` with `value`, which must fit, padded with zeros.
    #[inline(always)]
    pub fn write(self, out: &mut [u8], value: u64) {
        match self {
            Self::Decimal => write_decimal(out, value),
            _ => self.write_wide(out, value.into()),
        }
    }

    /// `None` for a character outside the radix, or a value past 64 bits.
    #[inline(always)]
    pub fn read(self, text: &[u8]) -> Option<u64> {
        match self {
            Self::Decimal => read_decimal(text),
            _ => self.read_wide(text)?.try_into().ok(),
        }
    }

    /// For the radices that are powers of two.
    pub(super) fn write_wide(self, out: &mut [u8], mut value: u128) {
        for character in out.iter_mut().rev() {
            *character = character_of(value as u8 & (self as u8 - 1));
            value >>= (self as u8).ilog2();
        }
    }

    pub(super) fn read_wide(self, text: &[u8]) -> Option<u128> {
        text.iter().try_fold(0_u128, |value, &character| {
            let digit = Some(value_of(character)).filter(|&digit| digit < self as u8)?;
            value.checked_mul(self as u128)?.checked_add(digit.into())
        })
    }
}

/// Every number of four digits, spelled out.
static FOURS: [[u8; 4]; 10_000] = {
    let mut fours = [[b'0'; 4]; 10_000];
    let mut n = 0;
    while n < 4 * fours.len() {
        fours[n / 4][n % 4] += (n / 4 / [1000, 100, 10, 1][n % 4] % 10) as u8;
        n += 1;
    }
    fours
};

const EIGHT_ZEROS: u64 = u64::from_le_bytes(*b"00000000");

/// Fills `out` with the last digits of `value`.
#[inline(always)]
pub(super) fn write_decimal(out: &mut [u8], mut value: u64) {
    let (head, fours) = out.as_rchunks_mut();
    for four in fours.iter_mut().rev() {
        *four = FOURS[(value % 10_000) as usize];
        value /= 10_000;
    }
    let last = || &FOURS[(value % 10_000) as usize];
    // Copies of a known length are single moves.
    match head.len() {
        0 => {}
        1 => head.copy_from_slice(&last()[3..]),
        2 => head.copy_from_slice(&last()[2..]),
        _ => head.copy_from_slice(&last()[1..]),
    }
}

#[inline(always)]
pub(super) fn read_decimal(text: &[u8]) -> Option<u64> {
    let (head, eights) = text.as_rchunks::<8>();
    let mut value = 0_u64;
    for character in head {
        let digit = character.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        value = value * 10 + u64::from(digit);
    }
    for &eight in eights {
        value = value.checked_mul(100_000_000)?.checked_add(read_eight(eight)?)?;
    }
    Some(value)
}

#[inline(always)]
pub(super) fn is_digits(text: &[u8]) -> bool {
    match *text {
        [a, b, c, d] => {
            read_pairs(u64::from_le_bytes([a, b, c, d, b'0', b'0', b'0', b'0'])).is_some()
        }
        _ => text.iter().all(u8::is_ascii_digit),
    }
}

/// Joins neighbours three times, each time in every lane of one register at once.
#[inline(always)]
fn read_eight(text: [u8; 8]) -> Option<u64> {
    let twos = read_pairs(u64::from_le_bytes(text))?;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours & 0xffff) * 10_000 + (fours >> 32))
}

/// Eight characters as four numbers of two digits, each in 16 bits. The first is the lowest.
#[inline(always)]
pub(super) fn read_pairs(characters: u64) -> Option<u64> {
    let ones = characters ^ EIGHT_ZEROS;
    // Adding 0x76 carries into a lane's top bit exactly when the lane is over 9.
    if (ones.wrapping_add(0x7676_7676_7676_7676) | ones) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    Some((ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_agrees_with_the_standard_library_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in 1..=24 {
            let top = u64::try_from(Radix::Decimal.capacity(width) - 1).unwrap_or(u64::MAX);
            for value in (0..2000).map(|_| rng.u64(..=top)).chain([0, top]) {
                let mut out = vec![0; width];
                write_decimal(&mut out, value);
                assert_eq!(out, format!("{value:0width$}").as_bytes());
                assert_eq!(read_decimal(&out), Some(value));
            }
        }
    }

    #[test]
    fn only_digits_are_read_as_digits() {
        for position in 0..11 {
            for byte in 0..=u8::MAX {
                let mut text = *b"99999999999";
                text[position] = byte;
                assert_eq!(read_decimal(&text).is_some(), byte.is_ascii_digit());
                assert_eq!(is_digits(&text[..4]), byte.is_ascii_digit() || position >= 4);
            }
        }
    }

    #[test]
    fn values_past_64_bits_are_not_wrapped() {
        assert_eq!(read_decimal(b"18446744073709551616"), None);
        assert_eq!(Radix::Base32.read(b"G000000000000"), None);
    }
}
