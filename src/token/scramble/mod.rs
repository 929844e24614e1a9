//! `scrambled`: a keyed permutation of a token's characters.

#[cfg(feature = "scramble")]
mod ff1;
#[cfg(feature = "scramble")]
mod key;

#[cfg(feature = "scramble")]
pub(crate) use ff1::Scrambler;
#[cfg(feature = "scramble")]
pub use key::ScrambleKey;

/// FF1 is not safe on fewer values.
pub(super) const SMALLEST_DOMAIN: u64 = 1_000_000;

/// Without the feature there is no key, so no value of this type exists.
#[cfg(not(feature = "scramble"))]
#[derive(Clone, Debug)]
pub(crate) enum Scrambler {}

#[cfg(not(feature = "scramble"))]
impl Scrambler {
    pub fn scramble(&self, _tweak: &[u8], _token: &mut [u8]) -> Option<()> {
        match *self {}
    }

    pub fn unscramble(&self, _tweak: &[u8], _token: &mut [u8]) -> Option<()> {
        match *self {}
    }

    #[cfg(feature = "generate")]
    pub fn fingerprint(&self) -> Option<String> {
        match *self {}
    }
}
