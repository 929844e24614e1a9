//! Feeds a token to the `fpe` crate's FF1 as two machine words, so that nothing is allocated.

use std::fmt;
use std::sync::Arc;

use aes::Aes256;
use arrayvec::ArrayVec;
use fpe::ff1::{FF1, NumeralString, Operations};

use super::key::ScrambleKey;
use crate::text::Alphabet;

#[derive(Clone)]
pub(crate) struct Scrambler {
    cipher: Arc<FF1<Aes256>>,
    alphabet: Alphabet,
}

impl Scrambler {
    pub fn new(key: &ScrambleKey, alphabet: Alphabet) -> Option<Self> {
        Some(Self {
            cipher: Arc::new(FF1::new(key.0.as_slice(), alphabet.radix()).ok()?),
            alphabet,
        })
    }

    pub fn scramble(&self, tweak: &[u8], token: &mut [u8]) -> Option<()> {
        self.replace(token, |plain| self.cipher.encrypt(tweak, plain).ok())
    }

    /// `None` if the token has a character outside the alphabet.
    pub fn unscramble(&self, tweak: &[u8], token: &mut [u8]) -> Option<()> {
        self.replace(token, |scrambled| self.cipher.decrypt(tweak, scrambled).ok())
    }

    /// Tells keys apart without revealing them. No number has this tweak, as theirs start with a digit or `/`.
    #[cfg(feature = "generate")]
    pub fn fingerprint(&self) -> Option<String> {
        let mut zeros = [self.alphabet.padding(); 24];
        self.scramble(b"orderflake key fingerprint", &mut zeros)?;
        Some(zeros.into_iter().map(char::from).collect())
    }

    fn replace(&self, token: &mut [u8], with: impl Fn(&Halves) -> Option<Halves>) -> Option<()> {
        let (left, right) = token.split_at_mut(token.len() / 2);
        let half = |text: &[u8]| Some(Half { value: self.alphabet.read(text)?, len: text.len() });
        let Halves(new_left, new_right) = with(&Halves(half(left)?, half(right)?))?;
        self.alphabet.write(left, new_left.value);
        self.alphabet.write(right, new_right.value);
        Some(())
    }
}

impl fmt::Debug for Scrambler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Scrambler(..)")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Half {
    value: u64,
    len: usize,
}

impl Half {
    /// The modulus, and FF1's round output under it. That output has at most 12 bytes here.
    fn reduce(bytes: impl Iterator<Item = u8>, radix: u32, len: usize) -> (u64, u64) {
        let modulus = u64::from(radix).pow(len as u32);
        let whole = bytes.fold(0_u128, |number, byte| number << 8 | u128::from(byte));
        (modulus, (whole % u128::from(modulus)) as u64)
    }
}

impl Operations for Half {
    type Bytes = ArrayVec<u8, 8>;

    fn numeral_count(&self) -> usize {
        self.len
    }

    fn to_be_bytes(&self, _radix: u32, count: usize) -> Self::Bytes {
        self.value.to_be_bytes().into_iter().skip(8 - count).collect()
    }

    fn add_mod_exp(self, other: impl Iterator<Item = u8>, radix: u32, len: usize) -> Self {
        let (modulus, other) = Self::reduce(other, radix, len);
        Self { value: (self.value + other) % modulus, len }
    }

    fn sub_mod_exp(self, other: impl Iterator<Item = u8>, radix: u32, len: usize) -> Self {
        let (modulus, other) = Self::reduce(other, radix, len);
        Self { value: (self.value + modulus - other) % modulus, len }
    }
}

#[derive(Debug, PartialEq)]
struct Halves(Half, Half);

impl NumeralString for Halves {
    type Ops = Half;

    fn is_valid(&self, radix: u32) -> bool {
        [self.0, self.1].iter().all(|half| half.value < u64::from(radix).pow(half.len as u32))
    }

    fn numeral_count(&self) -> usize {
        self.0.len + self.1.len
    }

    fn split(&self) -> (Half, Half) {
        (self.0, self.1)
    }

    fn concat(left: Half, right: Half) -> Self {
        Self(left, right)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "reads NIST's samples from the folder in ORDERFLAKE_PUBLIC_DATA"]
    fn public_ff1_samples() {
        let folder = std::env::var("ORDERFLAKE_PUBLIC_DATA").unwrap();
        let table = std::fs::read_to_string(format!("{folder}/ff1.tsv")).unwrap();
        let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let aes_256: Vec<_> = rows.filter(|row| row[0].len() == 64).collect();
        assert_eq!(aes_256.len(), 3);
        for row in aes_256 {
            let radix = row[2].parse().unwrap();
            let cipher = FF1::<Aes256>::new(&hex::decode(row[0]).unwrap(), radix).unwrap();
            let tweak = hex::decode(row[1]).unwrap();
            let half =
                |t: &str| Half { value: u64::from_str_radix(t, radix).unwrap(), len: t.len() };
            let halves = |t: &str| Halves(half(&t[..t.len() / 2]), half(&t[t.len() / 2..]));
            assert_eq!(cipher.encrypt(&tweak, &halves(row[3])).unwrap(), halves(row[4]));
            assert_eq!(cipher.decrypt(&tweak, &halves(row[4])).unwrap(), halves(row[3]));
        }
    }
}
