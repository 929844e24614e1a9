//! What banks, mail and URLs put inside a number on its way, by their published standards.

pub(super) const ESCAPE_STARTS: &[u8] = b"?=%";

/// The length of `?21`, `%2F` or `=20`.
pub(super) const ESCAPE_BYTES: usize = 3;

pub(super) struct Escape {
    pub len: usize,
    /// It stands for punctuation or a space. Otherwise it stands for nothing.
    pub is_separator: bool,
}

impl Escape {
    #[inline]
    pub fn at_start(bytes: &[u8]) -> Option<Self> {
        let rest = match *bytes {
            [b'%' | b'=', high, low, ..] if is_escaped_byte(high, low) => {
                return Some(Self { len: ESCAPE_BYTES, is_separator: true });
            }
            // A soft line break in quoted-printable mail.
            [b'=', b'\r' | b'\n', ..] => without_line_break(&bytes[1..]),
            // A subfield of an MT940 statement's memo, `?20` to `?29` or `?60` to `?63`. The line
            // may break before it or inside it.
            _ => match without_line_break(without_line_break(bytes).strip_prefix(b"?")?) {
                [tens @ (b'2' | b'6'), rest @ ..] => match (tens, without_line_break(rest)) {
                    (b'2', [b'0'..=b'9', rest @ ..]) | (_, [b'0'..=b'3', rest @ ..]) => rest,
                    _ => return None,
                },
                _ => return None,
            },
        };
        Some(Self { len: bytes.len() - rest.len(), is_separator: false })
    }
}

/// `bytes` without the escape that they end with, if they do.
#[inline]
pub(super) fn before_escape(bytes: &[u8]) -> Option<&[u8]> {
    let (before, last) = bytes.split_last_chunk::<ESCAPE_BYTES>()?;
    (ESCAPE_STARTS.contains(&last[0]) && Escape::at_start(last)?.len == ESCAPE_BYTES)
        .then_some(before)
}

/// Nobody escapes a digit, so `=35` is not taken for a 5.
fn is_escaped_byte(high: u8, low: u8) -> bool {
    let hex = |digit| char::from(digit).to_digit(16);
    hex(high).zip(hex(low)).is_some_and(|(high, low)| {
        let byte = (high * 16 + low) as u8;
        !byte.is_ascii_alphanumeric() && (!byte.is_ascii_control() || byte.is_ascii_whitespace())
    })
}

fn without_line_break(bytes: &[u8]) -> &[u8] {
    let bytes = bytes.strip_prefix(b"\r").unwrap_or(bytes);
    bytes.strip_prefix(b"\n").unwrap_or(bytes)
}
