//! Decimal digits.

const E8: u64 = 100_000_000;
const EIGHT_ZEROS: u64 = u64::from_le_bytes(*b"00000000");

/// Fills `out` with the last digits of `value`.
#[inline]
pub(crate) fn write(out: &mut [u8], mut value: u64) {
    let (odd, pairs) = out.as_rchunks_mut();
    for pair in pairs.iter_mut().rev() {
        let two = (value % 100) as u8;
        *pair = [b'0' + two / 10, b'0' + two % 10];
        value /= 100;
    }
    if let [digit] = odd {
        *digit = b'0' + (value % 10) as u8;
    }
}

/// `None` for a character that is not a digit, or a value past 64 bits.
#[inline]
pub(crate) fn read(text: &[u8]) -> Option<u64> {
    let (head, eights) = text.as_rchunks();
    let head = head.iter().try_fold(0, |value, character| {
        Some(value * 10 + u64::from(char::from(*character).to_digit(10)?))
    });
    eights
        .iter()
        .try_fold(head?, |value, digits| value.checked_mul(E8)?.checked_add(read_eight(*digits)?))
}

/// Joins neighbours three times, each time in every lane of one register at once. One digit at a
/// time would add a sixth to the time of parsing.
#[inline]
fn read_eight(characters: [u8; 8]) -> Option<u64> {
    let digits = u64::from_le_bytes(characters) ^ EIGHT_ZEROS;
    // Adding 0x76 carries into a byte's top bit exactly when the byte is over 9.
    if (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

#[inline]
pub(crate) fn is_digits(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_agrees_with_the_standard_library_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in 1..=24 {
            let top = u64::try_from(10_u128.pow(width as u32) - 1).unwrap_or(u64::MAX);
            for value in (0..2000).map(|_| rng.u64(..=top)).chain([0, top]).collect::<Vec<_>>() {
                let mut out = vec![0; width];
                write(&mut out, value);
                assert_eq!(out, format!("{value:0width$}").as_bytes());
                assert_eq!(read(&out), Some(value));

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
