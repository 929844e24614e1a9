//! `{check}`: characters that catch typing mistakes.

use super::digits::{Chars, character_of, value_of};
use super::text::{Place, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CheckSpec {
    Default,
    Luhn,
    Mod97,
}

impl CheckSpec {
    pub fn parse(spec: Option<&str>) -> Result<Self, String> {
        match spec.map(str::trim) {
            None => Ok(Self::Default),
            Some("luhn") => Ok(Self::Luhn),
            Some("mod97") => Ok(Self::Mod97),
            Some(other) => Err(format!(
                "unknown check `{other}`; write `{{check}}`, `{{check:luhn}}` or `{{check:mod97}}`"
            )),
        }
    }

    /// The algorithm for a template whose tokens can print `chars`.
    pub fn algorithm(self, chars: Chars) -> Result<Algorithm, &'static str> {
        match self {
            Self::Mod97 => Ok(Algorithm::Mod97),
            Self::Luhn if chars.is_within(Chars::DIGITS) => Ok(Algorithm::Luhn),
            Self::Luhn => Err("Luhn covers only digits, and this template can print letters; \
                               use `{check:mod97}`"),
            Self::Default if chars.is_within(Chars::DIGITS) => Ok(Algorithm::Damm),
            Self::Default if chars.is_within(Chars::BASE32) => Ok(Algorithm::Galois32),
            Self::Default => Err("`{check}` cannot cover I, L, O or U, which this template can \
                                  print; use `{check:mod97}`"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algorithm {
    Damm,
    Galois32,
    Luhn,
    Mod97,
}

/// The quasigroup from H. Michael Damm's 2004 thesis.
const DAMM: [[u8; 10]; 10] = [
    [0, 3, 1, 7, 5, 9, 8, 6, 4, 2],
    [7, 0, 9, 2, 1, 5, 4, 8, 6, 3],
    [4, 2, 0, 6, 8, 7, 1, 3, 5, 9],
    [1, 7, 5, 0, 9, 8, 3, 4, 2, 6],
    [6, 1, 2, 3, 0, 4, 5, 9, 7, 8],
    [3, 6, 7, 4, 2, 0, 9, 5, 8, 1],
    [5, 8, 6, 9, 7, 2, 0, 1, 3, 4],
    [8, 9, 4, 5, 3, 6, 2, 0, 1, 7],
    [9, 4, 3, 8, 6, 1, 7, 2, 0, 5],
    [2, 5, 8, 1, 4, 3, 6, 7, 9, 0],
];

/// Two steps of [`DAMM`] in one look-up, by two digits and then by state. Each step waits for the
/// one before, so this halves the time.
const DAMM_PAIRS: [[u8; 10]; 100] = {
    let mut pairs = [[0; 10]; 100];
    let mut n = 0;
    while n < 1000 {
        pairs[n / 10][n % 10] = DAMM[DAMM[n % 10][n / 100] as usize][n / 10 % 10];
        n += 1;
    }
    pairs
};

/// x^5 + x^2 + 1.
const GF32_MODULUS: u8 = 0b10_0101;

impl Algorithm {
    pub(super) fn width(self) -> usize {
        if self == Self::Mod97 { 2 } else { 1 }
    }

    pub(super) fn chars(self) -> Chars {
        if self == Self::Galois32 { Chars::BASE32 } else { Chars::DIGITS }
    }

    /// The check characters of a payload that the algorithm covers, right-aligned.
    #[inline]
    fn compute<'a>(self, runs: impl DoubleEndedIterator<Item = &'a [u8]> + Clone) -> [u8; 2] {
        let payload = runs.clone().flatten().copied();
        match self {
            Self::Damm => [0, b'0' + runs.fold(0, damm)],
            Self::Galois32 => {
                let double = |s: u8| if s < 16 { s << 1 } else { (s << 1) ^ GF32_MODULUS };
                [0, character_of(payload.fold(0, |s, c| double(s ^ value_of(c))))]
            }
            Self::Luhn => {
                let weighted = payload.rev().zip([2, 1].into_iter().cycle());
                let sum: usize =
                    weighted.map(|(c, by)| digit(c) * by).map(|n| n / 10 + n % 10).sum();
                [0, b'0' + ((10 - sum % 10) % 10) as u8]
            }
            Self::Mod97 => {
                let rest = payload.fold(0, |rest, c| match c {
                    b'A'.. => (rest * 100 + u32::from(c - b'A') + 10) % 97,
                    _ => (rest * 10 + u32::from(c - b'0')) % 97,
                });
                let check = (98 - rest * 100 % 97) as u8;
                [b'0' + check / 10, b'0' + check % 10]
            }
        }
    }
}

#[inline]
fn digit(character: u8) -> usize {
    usize::from(character - b'0')
}

#[inline]
fn damm(state: u8, digits: &[u8]) -> u8 {
    let (pairs, odd) = digits.as_chunks();
    let state =
        pairs.iter().fold(state, |s, &[a, b]| DAMM_PAIRS[digit(a) * 10 + digit(b)][usize::from(s)]);
    odd.iter().fold(state, |s, &c| DAMM[usize::from(s)][digit(c)])
}

#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub(super) algorithm: Algorithm,
    pub(super) place: Place,
    /// The runs of characters that it covers.
    pub(super) covered: Vec<Place>,
}

impl Check {
    #[inline]
    fn expected(&self, text: &[u8]) -> [u8; 2] {
        self.algorithm.compute(self.covered.iter().map(|place| &text[place.range()]))
    }

    pub(super) fn print(&self, text: &mut Text) {
        let expected = self.expected(text.as_bytes());
        for (out, character) in text.slot(self.place).iter_mut().rev().zip(expected.iter().rev()) {
            *out = *character;
        }
    }

    /// The covered characters must already be known to suit their tokens.
    pub(super) fn holds(&self, text: &[u8]) -> bool {
        let expected = self.expected(text);
        text[self.place.range()].iter().rev().zip(expected.iter().rev()).all(|(a, b)| a == b)
    }
}
