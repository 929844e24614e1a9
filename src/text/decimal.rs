//! Decimal digits, several at a time.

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

const E8: u64 = 100_000_000;
const EIGHT_ZEROS: u64 = u64::from_le_bytes(*b"00000000");

/// Fills `out` with the last digits of `value`.
#[inline(always)]
pub(crate) fn write(out: &mut [u8], value: u64) {
    // Each length is one or two moves of a known size, which may overlap.
    let len = out.len();
    match len {
        8..=16 if value < E8 * E8 => {
            let (high, low) = (eight(value / E8), eight(value % E8));
            out[..8].copy_from_slice(&high.unbounded_shr(8 * (16 - len as u32)).to_le_bytes());
            out[len - 8..].copy_from_slice(&low.to_le_bytes());
        }
        2 => out.copy_from_slice(&FOURS[(value % 100) as usize][2..]),
        4..8 => {
            let digits = eight(value % E8);
            out[..4].copy_from_slice(&(digits >> (8 * (8 - len))).to_le_bytes()[..4]);
            out[len - 4..].copy_from_slice(&digits.to_le_bytes()[4..]);
        }
        _ => write_any(out, value),
    }
}

#[inline(never)]
fn write_any(out: &mut [u8], mut value: u64) {
    let (head, eights) = out.as_rchunks_mut();
    for digits in eights.iter_mut().rev() {
        *digits = eight(value % E8).to_le_bytes();
        value /= E8;
    }
    for digit in head.iter_mut().rev() {
        *digit = b'0' + (value % 10) as u8;
        value /= 10;
    }
}

/// The eight digits of a value that has no more, the first in the lowest byte.
#[inline(always)]
fn eight(value: u64) -> u64 {
    let four = |number: u32| u64::from(u32::from_le_bytes(FOURS[number as usize]));
    four(value as u32 / 10_000) | four(value as u32 % 10_000) << 32
}

/// `None` for a character that is not a digit, or a value past 64 bits.
#[inline(always)]
pub(crate) fn read(text: &[u8]) -> Option<u64> {
    // Each length is up to three loads of a known size, which may overlap.
    let len = text.len();
    match len {
        8..=16 => Some(read_head(text, len - 8)? * E8 + read_word(word(text, len - 8)?)?),
        17..=19 => {
            let high = read_head(text, len - 16)? * E8 + read_word(word(text, len - 16)?)?;
            Some(high * E8 + read_word(word(text, len - 8)?)?)
        }
        4..8 => {
            let half = |four: &[u8; 4]| u64::from(u32::from_le_bytes(*four) ^ EIGHT_ZEROS as u32);
            read_word(half(text.first_chunk()?) << (8 * (8 - len)) | half(text.last_chunk()?) << 32)
        }
        _ => text.iter().try_fold(0_u64, |value, character| {
            let digit = Some(character ^ b'0').filter(|&digit| digit < 10)?;
            value.checked_mul(10)?.checked_add(digit.into())
        }),
    }
}

/// The first `len` digits, up to eight, of a text that has eight or more.
#[inline(always)]
fn read_head(text: &[u8], len: usize) -> Option<u64> {
    read_word(word(text, 0)?.unbounded_shl(8 * (8 - len as u32)))
}

#[inline(always)]
pub(crate) fn is_digits(text: &[u8]) -> bool {
    match *text {
        [a, b] => a.is_ascii_digit() && b.is_ascii_digit(),
        [a, b, c, d] => {
            is_all_digits((u32::from_le_bytes([a, b, c, d]) ^ EIGHT_ZEROS as u32).into())
        }
        _ => text.iter().all(u8::is_ascii_digit),
    }
}

/// Two or four digits as text. Finding them in a table is quicker than validating them as UTF-8.
#[inline]
pub(crate) fn as_short_str(text: &[u8]) -> Option<&'static str> {
    const ALL: &str = match str::from_utf8(FOURS.as_flattened()) {
        Ok(all) => all,
        Err(_) => "",
    };
    let digit = |character: &u8| Some(usize::from(character ^ b'0')).filter(|&digit| digit < 10);
    let value = match text {
        [a, b] => digit(a)? * 10 + digit(b)?,
        [a, b, c, d] => digit(a)? * 1000 + digit(b)? * 100 + digit(c)? * 10 + digit(d)?,
        _ => return None,
    };
    ALL.get(4 * value + 4 - text.len()..4 * value + 4)
}

/// The values of eight digits, the first in the lowest byte. Other characters give a byte over 9.
#[inline(always)]
fn word(text: &[u8], start: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text[start..].first_chunk()?) ^ EIGHT_ZEROS)
}

#[inline(always)]
fn is_all_digits(word: u64) -> bool {
    // Adding 0x76 carries into a byte's top bit exactly when the byte is over 9.
    (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080 == 0
}

/// A word as four numbers of two digits, each in 16 bits. The first is the lowest.
#[inline(always)]
fn pairs(word: u64) -> u64 {
    word.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff
}

/// Eight characters as [`pairs`], if all are digits.
#[inline(always)]
pub(crate) fn read_pairs(characters: u64) -> Option<u64> {
    let word = characters ^ EIGHT_ZEROS;
    is_all_digits(word).then_some(pairs(word))
}

/// Joins neighbours three times, each time in every lane of one register at once.
#[inline(always)]
fn read_word(word: u64) -> Option<u64> {
    let fours = pairs(word).wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    is_all_digits(word).then_some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_agrees_with_the_standard_library_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in 1..=24 {
            let top = u64::try_from(10_u128.pow(width as u32) - 1).unwrap_or(u64::MAX);
            for value in Vec::from_iter((0..2000).map(|_| rng.u64(..=top)).chain([0, top])) {
                let mut out = vec![0; width];
                write(&mut out, value);
                assert_eq!(out, format!("{value:0width$}").as_bytes());
                assert_eq!(read(&out), Some(value));
                let short = as_short_str(&out).map(str::as_bytes);
                assert_eq!(short, matches!(width, 2 | 4).then_some(&out[..]));

                let longer = rng.u64(..) >> rng.u32(..64);
                write(&mut out, longer);
                assert!(format!("{longer:024}").as_bytes().ends_with(&out));
            }
        }
    }

    #[test]
    fn only_digits_are_read_as_digits() {
        for position in 0..20 {
            for byte in 0..=u8::MAX {
                let mut text = *b"09999999999999999999";
                text[position] = byte;
                for width in 0..=text.len() {
                    let expected = byte.is_ascii_digit() || position >= width;
                    let value = str::from_utf8(&text[..width]).ok().filter(|_| expected);
                    assert_eq!(
                        read(&text[..width]),
                        value.and_then(|v| format!("0{v}").parse().ok())
                    );
                    assert_eq!(is_digits(&text[..width]), expected);
                    assert!(expected || as_short_str(&text[..width]).is_none());
                }
            }
        }
    }

    #[test]
    fn values_past_64_bits_are_not_wrapped() {
        assert_eq!(read(b"18446744073709551616"), None);
        assert_eq!(crate::text::Alphabet::BASE32.read(b"G000000000000"), None);
    }
}
