//! Fields: the six ways to print a value that the caller supplies.

use std::fmt::Write as _;

use arrayvec::ArrayString;

use super::digits::{Chars, Radix, is_digits, read_decimal, write_decimal};
use super::fields::{FieldValue, Value};
use super::text::Place;
use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(u8)] // A plain tag is quicker to match than one folded into the `Vec`.
pub(crate) enum Spec {
    Last(usize),
    Modulo(u64),
    Hash(usize),
    Number(usize),
    Text(usize),
    Codes(Vec<Code>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub label: String,
    pub code: String,
}

/// The most digits that always fit 64 bits.
const MAX_DIGITS: u64 = 19;

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut n = 1;
    while n < powers.len() {
        powers[n] = powers[n - 1] * 10;
        n += 1;
    }
    powers
};

impl Spec {
    pub(super) fn parse(spec: &str) -> Result<Self, String> {
        let spec = spec.trim();
        if spec.contains('=') {
            return parse_codes(spec).map(Self::Codes);
        }
        let word = spec.trim_end_matches(|c: char| c.is_ascii_digit());
        let size = |most: u64| {
            (spec[word.len()..].parse().ok())
                .filter(|size| (1..=most).contains(size))
                .ok_or_else(|| format!("`{spec}` needs a size from 1 to {most}, as in `{word}4`"))
        };
        Ok(match word {
            "last" => Self::Last(size(MAX_DIGITS)? as usize),
            "mod" => Self::Modulo(size(u32::MAX.into())?),
            "hash" => Self::Hash(size(10)? as usize),
            "" => Self::Number(size(MAX_DIGITS)? as usize),
            "text" => Self::Text(size(32)? as usize),
            _ => {
                return Err(format!(
                    "`{spec}` is not a field spec; write one like `last4`, `mod32`, `hash4`, `3`, \
                     `text2` or `web=W|app=A`"
                ));
            }
        })
    }

    pub(super) fn width(&self) -> usize {
        match *self {
            Self::Last(width) | Self::Hash(width) | Self::Number(width) | Self::Text(width) => {
                width
            }
            Self::Modulo(modulus) => Radix::Decimal.width_for(modulus),
            Self::Codes(ref codes) => codes[0].code.len(),
        }
    }

    pub(super) fn chars(&self) -> Chars {
        match self {
            Self::Text(_) => Chars::ALPHANUMERIC,
            Self::Codes(codes) => codes
                .iter()
                .fold(Chars::default(), |all, c| all.union(Chars::of(c.code.as_bytes()))),
            _ => Chars::DIGITS,
        }
    }

    /// How many values a numeric spec can print.
    #[inline]
    pub(super) fn range(&self) -> Option<u64> {
        match *self {
            Self::Last(width) | Self::Number(width) => Some(POWERS_OF_TEN[width]),
            Self::Hash(width) => Some(POWERS_OF_TEN[width].min(1 << 32)),
            Self::Modulo(modulus) => Some(modulus),
            Self::Text(_) | Self::Codes(_) => None,
        }
    }
}

fn parse_codes(spec: &str) -> Result<Vec<Code>, String> {
    let mut codes: Vec<Code> = Vec::new();
    for pair in spec.split('|') {
        let (label, code) = pair.split_once('=').unwrap_or_default();
        let (label, code) = (label.trim(), code.trim());
        if label.is_empty() || code.is_empty() {
            return Err(format!("`{pair}` is not `label=CODE`; write the list like `web=W|app=A`"));
        }
        if !code.chars().all(|c| Chars::ALPHANUMERIC.contains(c)) {
            return Err(format!("the code `{code}` must be written with only A-Z and 0-9"));
        }
        for earlier in &codes {
            if earlier.code.len() != code.len() {
                return Err(format!("make the codes `{}` and `{code}` equally long", earlier.code));
            }
            if earlier.code == code || earlier.label == label {
                return Err(format!(
                    "`{label}={code}` clashes with `{}={}`; give each label one code of its own",
                    earlier.label, earlier.code
                ));
            }
        }
        codes.push(Code { label: label.into(), code: code.into() });
    }
    Ok(codes)
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub spec: Spec,
    pub place: Place,
}

impl Field {
    /// Fills `out`, which is as wide as the field.
    #[inline(always)]
    pub fn print(&self, value: &FieldValue<'_>, out: &mut [u8]) -> Result<()> {
        if let (Spec::Last(_), &Value::Whole(number)) = (&self.spec, &value.0) {
            write_decimal(out, number);
            return Ok(());
        }
        self.print_or_refuse(&value.0, out)
    }

    fn print_or_refuse(&self, value: &Value<'_>, out: &mut [u8]) -> Result<()> {
        self.print_any(*value, out).ok_or_else(|| self.refusal(*value))
    }

    fn print_any(&self, value: Value<'_>, out: &mut [u8]) -> Option<()> {
        let mut spelled = ArrayString::<20>::new();
        let exact = match value {
            Value::Text(text) => text,
            number => write!(spelled, "{number}").ok().map(|()| spelled.as_str())?,
        };
        let text = Some(exact.trim()).filter(|text| !text.is_empty())?;
        let digits = || Some(text.as_bytes()).filter(|text| text.iter().all(u8::is_ascii_digit));
        let number = match &self.spec {
            Spec::Last(width) => read_decimal(&digits()?[text.len().saturating_sub(*width)..])?,
            Spec::Modulo(modulus) => digits()?
                .iter()
                .fold(0, |rest, digit| (rest * 10 + u64::from(digit - b'0')) % modulus),
            Spec::Hash(width) => {
                u64::from(crc32fast::hash(exact.as_bytes())) % POWERS_OF_TEN[*width]
            }
            Spec::Number(width) => {
                read_decimal(digits()?).filter(|&n| n < POWERS_OF_TEN[*width])?
            }
            Spec::Text(width) => {
                let fits = text.len() == *width && text.bytes().all(|b| b.is_ascii_alphanumeric());
                return fits.then(|| {
                    out.copy_from_slice(text.as_bytes());
                    out.make_ascii_uppercase();
                });
            }
            Spec::Codes(codes) => {
                return code_of(codes, text).map(|code| out.copy_from_slice(code.as_bytes()));
            }
        };
        write_decimal(out, number);
        Some(())
    }

    #[cold]
    fn refusal(&self, value: Value<'_>) -> Error {
        let name = &self.name;
        let wanted = match &self.spec {
            Spec::Last(_) | Spec::Modulo(_) => {
                format!(
                    "a whole number or a string of digits (for other ids, use `{{{name}:hash4}}`)"
                )
            }
            Spec::Hash(_) => "a number, or text that is not blank".into(),
            Spec::Number(width) => format!("a whole number up to {}", POWERS_OF_TEN[*width] - 1),
            Spec::Text(width) => format!("exactly {width} of A-Z and 0-9"),
            Spec::Codes(codes) => {
                let labels: Vec<_> = codes.iter().map(|code| code.label.as_str()).collect();
                format!("one of {}", labels.join(", "))
            }
        };
        ErrorKind::Field.error(format!("field `{name}` cannot print `{value}`; give {wanted}"))
    }

    #[inline(always)]
    pub(super) fn could_print(&self, printed: &[u8]) -> bool {
        match self.spec {
            Spec::Last(_) | Spec::Number(_) => is_digits(printed),
            _ => self.could_print_any(printed),
        }
    }

    fn could_print_any(&self, printed: &[u8]) -> bool {
        match (&self.spec, self.spec.range()) {
            (_, Some(range)) => read_decimal(printed).is_some_and(|number| number < range),
            (Spec::Codes(_), _) => self.label(printed).is_some(),
            _ => printed.iter().all(|&c| Chars::ALPHANUMERIC.contains(c.into())),
        }
    }

    pub fn label(&self, printed: &[u8]) -> Option<&str> {
        let Spec::Codes(codes) = &self.spec else { return None };
        codes.iter().find(|code| code.code.as_bytes() == printed).map(|code| code.label.as_str())
    }
}

/// An exact label wins; otherwise case is ignored, if that leaves only one.
fn code_of<'a>(codes: &'a [Code], label: &str) -> Option<&'a str> {
    fn lower(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_lowercase)
    }
    let mut alike = codes.iter().filter(|code| lower(&code.label).eq(lower(label)));
    let code = codes.iter().find(|code| code.label == label);
    code.or_else(|| alike.next().filter(|_| alike.next().is_none())).map(|code| code.code.as_str())
}
