//! `{check}`: characters that catch typing mistakes.
//!
//! To add an algorithm, write its file and list it in [`NAMED`].

mod base29;
mod base32;
mod damm;
mod luhn;
mod mod97;
mod qrr;
mod weighted;

use std::ops::RangeInclusive;

use arrayvec::ArrayVec;

use super::{Content, Piece, Role, Stencil};
use crate::error::closest;
use crate::text::{Alphabet, Chars, MAX_NUMBER_BYTES, Place, Text, Values};

const NAMED: [&Algorithm; 8] = [
    &luhn::LUHN,
    &mod97::MOD97,
    &mod97::RF,
    &mod97::OGM,
    &qrr::QRR,
    &weighted::FINNISH,
    &weighted::GS1,
    &weighted::MOD11,
];

#[derive(Debug)]
pub(crate) struct Algorithm {
    /// What follows `check:`.
    name: &'static str,
    /// The check's value for a payload of `covers`, or `None` if such a payload has no number.
    compute: fn(&[u8]) -> Option<u8>,
    covers: Chars,
    /// How many characters a payload has.
    payload: RangeInclusive<usize>,
    position: Position,
    prints: Alphabet,
    width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Position {
    /// Any literals may follow.
    LastToken,
    /// Only punctuation may follow.
    End,
    /// The template starts with this text and the check, which covers all that follows.
    After(&'static str),
}

impl Algorithm {
    /// One digit at the end of any number of digits.
    const fn digit(name: &'static str, compute: fn(&[u8]) -> Option<u8>) -> Self {
        Self {
            name,
            compute,
            covers: Chars::DIGITS,
            payload: 0..=MAX_NUMBER_BYTES,
            position: Position::End,
            prints: Alphabet::DECIMAL,
            width: 1,
        }
    }
}

/// The values of a payload of digits.
#[inline]
fn digits(payload: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    payload.iter().map(|character| usize::from(character - b'0'))
}

/// A named algorithm or, for a bare `{check}`, the one that suits the template's characters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CheckSpec(Option<&'static Algorithm>);

impl CheckSpec {
    pub(super) fn parse(name: Option<&str>) -> Result<Self, String> {
        let Some(name) = name.map(str::trim) else { return Ok(Self(None)) };
        let names = NAMED.map(|algorithm| algorithm.name);
        let known = NAMED.into_iter().find(|algorithm| algorithm.name == name);
        known.map(|algorithm| Self(Some(algorithm))).ok_or_else(|| {
            match (name == "mod10").then_some("luhn").or(closest(name, names)) {
                Some(meant) => format!("unknown check `{name}`; did you mean `{{check:{meant}}}`?"),
                None => format!(
                    "unknown check `{name}`; write `{{check}}`, or `{{check:NAME}}` with one of {}",
                    names.join(", ")
                ),
            }
        })
    }

    pub fn is_last_token(self) -> bool {
        !matches!(self.0, Some(Algorithm { position: Position::After(_), .. }))
    }

    /// Adds the check's slot. Call [`Check::cover`] once the stencil is complete.
    pub fn lay_out(self, id: &Alphabet, stencil: &mut Stencil) -> Result<Check, String> {
        let covered = stencil.pieces.iter().filter(|piece| is_covered_from_behind(piece));
        let chars = chars_of(covered, id);
        let suited: &[_] = match self.0 {
            Some(named) => &[named],
            None if *id == Alphabet::BASE29 => &[&base29::BASE29],
            None => &[&damm::DAMM, &base32::BASE32],
        };
        let algorithm = suited.iter().find(|algorithm| chars.is_within(algorithm.covers));
        let algorithm = *algorithm.ok_or(
            "this check cannot cover all the letters that the template can print, or an alphabet of \
             your own; use `{check:mod97}`",
        )?;
        let values = Values::any(algorithm.prints.chars(), algorithm.width);
        let place = stencil.push_slot(Role::Check, values)?;
        Ok(Check { algorithm, place, covered: Vec::new(), single_run: None })
    }
}

/// Every character that a token prints, and every literal digit.
fn is_covered_from_behind(piece: &Piece) -> bool {
    match (piece.role, piece.literal()) {
        (_, None) => true,
        (Role::Literal, Some(literal)) => literal.is_ascii_digit(),
        (_, Some(literal)) => literal.is_ascii_alphanumeric(),
    }
}

/// An alphabet of the user's own counts as all of `A-Z0-9`.
fn chars_of<'a>(pieces: impl Iterator<Item = &'a Piece>, id: &Alphabet) -> Chars {
    let printed: Vec<_> =
        pieces.flat_map(Piece::characters).map(|c| c.to_ascii_uppercase() as u8).collect();
    if id.is_custom { Chars::ALPHANUMERIC } else { Chars::of(&printed) }
}

#[derive(Clone, Debug)]
pub(crate) struct Check {
    algorithm: &'static Algorithm,
    pub place: Place,
    covered: Vec<Place>,
    /// The payload, if it can be used where it is.
    single_run: Option<Place>,
}

/// Why a check does not suit the rest of its template.
pub(crate) struct Unsuited {
    pub message: String,
    /// By how many characters the longest payload is too long.
    pub excess: usize,
}

impl Check {
    /// What follows `check:`. It is empty for a bare `{check}`.
    #[cfg(feature = "generate")]
    pub fn name(&self) -> &'static str {
        self.algorithm.name
    }

    /// Works out what the check covers, and holds the template to the algorithm's rules.
    pub fn cover(&mut self, stencil: &Stencil) -> Result<(), Unsuited> {
        let Algorithm { name, position, payload, .. } = self.algorithm;
        let refuse = |rule: String, excess| {
            Err(Unsuited { message: format!("`{{check:{name}}}` {rule}"), excess })
        };
        let own = stencil.pieces.iter().position(|piece| piece.place == self.place).unwrap_or(0);
        let (before, after) = (&stencil.pieces[..own], &stencil.pieces[own + 1..]);
        let after: Vec<_> =
            after.iter().filter(|p| p.literal().is_none_or(char::is_alphanumeric)).collect();

        let covered: Vec<_> = match *position {
            Position::End if !after.is_empty() => {
                return refuse("may be followed only by punctuation; move it to the end".into(), 0);
            }
            Position::After(prefix) => {
                if !before.iter().map(Piece::literal).eq(prefix.chars().map(Some)) {
                    let rule =
                        format!("comes first; start the template `{prefix}{{check:{name}}}`");
                    return refuse(rule, 0);
                }
                if after.iter().any(|piece| piece.literal().is_some_and(|c| !c.is_ascii())) {
                    return refuse("covers only A-Z and 0-9; remove the other letters".into(), 0);
                }
                after
            }
            _ => before.iter().filter(|piece| is_covered_from_behind(piece)).collect(),
        };

        let least: usize = covered.iter().map(|piece| piece.min_length()).sum();
        let most: usize = covered.iter().map(|piece| piece.max_length()).sum();
        if !payload.contains(&least) || !payload.contains(&most) {
            let is_exact = payload.start() == payload.end();
            let rule = format!(
                "covers {} {} characters, and this template has {}{most}; change a width",
                if is_exact { "exactly" } else { "at most" },
                payload.end(),
                if least < most { format!("{least} to ") } else { String::new() },
            );
            return refuse(rule, if is_exact { 0 } else { most.saturating_sub(*payload.end()) });
        }

        self.covered = Place::runs(covered.iter().map(|piece| piece.place));
        let is_ready = |piece: &&Piece| match piece.content {
            Content::Literal(literal) => !literal.is_lowercase(),
            _ => !piece.varies(),
        };
        if let ([run], true) = (&self.covered[..], covered.iter().all(is_ready)) {
            self.single_run = Some(*run);
        }
        Ok(())
    }

    /// Returns `false` if the rest of the text has no check value.
    #[inline]
    pub fn print(&self, text: &mut Text) -> bool {
        let Some(value) = self.compute(text.as_bytes()) else { return false };
        self.algorithm.prints.write(text.slot(self.place), value.into());
        true
    }

    /// The covered characters must already be known to suit their tokens.
    #[inline]
    pub fn holds(&self, text: &[u8]) -> bool {
        let printed = self.algorithm.prints.read(&text[self.place.range()]);
        self.compute(text).is_some_and(|value| printed == Some(value.into()))
    }

    #[inline]
    fn compute(&self, text: &[u8]) -> Option<u8> {
        if let Some(run) = self.single_run {
            return (self.algorithm.compute)(&text[run.range()]);
        }
        let mut payload = ArrayVec::<u8, MAX_NUMBER_BYTES>::new();
        for place in &self.covered {
            let characters = text[place.range()].iter().filter(|c| c.is_ascii_alphanumeric());
            payload.extend(characters.map(u8::to_ascii_uppercase));
        }
        (self.algorithm.compute)(&payload)
    }
}
