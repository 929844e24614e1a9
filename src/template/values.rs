//! What each piece of a number can print, for reasoning about a format as a whole.

use std::ops::RangeInclusive;

use chrono::Datelike;

use super::date::{DRIFT, Directive, SHORT_YEARS};
use super::digits::{Chars, Radix};
use super::field::Spec;
use super::plan::{Piece, Plan, Role, Scheme};
use crate::clock::UnixMs;
use crate::snowflake::Tick;

/// Equally long texts: those made of `chars` that sort inside one of `ranges`, and the ranges'
/// own ends. It covers all that a piece can print, and may cover more.
#[derive(Clone, Debug)]
pub(crate) struct Values {
    pub chars: Chars,
    pub ranges: Vec<RangeInclusive<Vec<u8>>>,
}

impl Values {
    fn exactly<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let ranges = texts.into_iter().map(|text| text.to_vec()..=text.to_vec()).collect();
        Self { chars: Chars::default(), ranges }
    }

    fn numbers(radix: Radix, width: usize, range: RangeInclusive<u64>) -> Self {
        let spell = |value| {
            let mut text = vec![0; width];
            radix.write(&mut text, value);
            text
        };
        Self { chars: radix.chars(), ranges: vec![spell(*range.start())..=spell(*range.end())] }
    }

    fn any(chars: Chars, width: usize) -> Self {
        let repeat = |end: Option<u8>| vec![end.unwrap_or(b'0'); width];
        Self { chars, ranges: vec![repeat(chars.iter().min())..=repeat(chars.iter().max())] }
    }

    pub fn lowest(&self) -> &[u8] {
        self.ranges.iter().map(|range| range.start().as_slice()).min().unwrap_or_default()
    }

    pub fn highest(&self) -> &[u8] {
        self.ranges.iter().map(|range| range.end().as_slice()).max().unwrap_or_default()
    }

    /// The bytes that can follow `prefix`.
    pub fn next_bytes(&self, prefix: &[u8]) -> Vec<u8> {
        let at = prefix.len();
        let mut next = Vec::new();
        for range in &self.ranges {
            let (low, high) = (&range.start()[..=at], &range.end()[..=at]);
            let is_inside =
                |byte: &u8| (low..=high).contains(&[prefix, &[*byte]].concat().as_slice());
            next.extend(self.chars.iter().chain([low[at], high[at]]).filter(is_inside));
        }
        next.sort_unstable();
        next.dedup();
        next
    }

    /// Whether what may follow depends on `prefix`, because it runs along the end of a range.
    pub fn is_on_edge(&self, prefix: &[u8]) -> bool {
        self.ranges.iter().any(|r| r.start().starts_with(prefix) || r.end().starts_with(prefix))
    }
}

impl Plan {
    /// The characters that a token can print anywhere in it. A literal is no token, and has none.
    pub fn chars(&self, role: Role) -> Chars {
        match role {
            Role::Literal(_) => Chars::default(),
            Role::Date(_) | Role::Worker | Role::Sequence => Chars::DIGITS,
            Role::Field(index) => self.fields[index].spec.chars(),
            Role::Id => self.id.radix.chars(),
            Role::Check => {
                self.check.as_ref().map_or(Chars::DIGITS, |check| check.algorithm.chars())
            }
        }
    }

    pub fn values(&self, piece: Piece) -> Values {
        let width = piece.place.width();
        let below = |radix, count: u64| Values::numbers(radix, width, 0..=count - 1);
        let any = Values::any(self.chars(piece.role), width);
        match piece.role {
            Role::Literal(_) => Values::exactly([&self.stencil.as_bytes()[piece.place.range()]]),
            Role::Date(directive) => {
                let (low, high) = self.date_range(directive).into_inner();
                Values::numbers(Radix::Decimal, width, low.into()..=high.into())
            }
            Role::Field(index) => match &self.fields[index].spec {
                Spec::Codes(codes) => {
                    Values::exactly(codes.iter().map(|code| code.code.as_bytes()))
                }
                spec => spec.range().map_or(any, |count| below(Radix::Decimal, count)),
            },
            Role::Worker => below(Radix::Decimal, self.layout.workers().into()),
            Role::Sequence => below(Radix::Decimal, self.layout.sequences().into()),
            Role::Id if self.id.scrambled => any,
            Role::Id => match self.id.scheme {
                Scheme::Snowflake => below(self.id.radix, self.end.0 * self.layout.ids_per_tick()),
                Scheme::Serial(serial) => below(self.id.radix, serial.range()),
                Scheme::Counter { .. } => {
                    Values::numbers(self.id.radix, width, 1..=self.largest_count())
                }
                Scheme::Uuid => any,
            },
            Role::Check => any,
        }
    }

    /// A snowflake's year is bounded by the format's life.
    fn date_range(&self, directive: Directive) -> RangeInclusive<u16> {
        let year = |tick, drift: &i32| {
            let wall =
                self.layout.time_of(tick).0 + i64::from(self.reference_seconds() + drift) * 1000;
            UnixMs(wall).to_utc().year() as u16
        };
        let (first, last) = (year(Tick(0), DRIFT.start()), year(self.end, DRIFT.end()));
        let short = |year: u16| year.clamp(*SHORT_YEARS.start(), *SHORT_YEARS.end()) % 100;
        match directive {
            Directive::Year if self.uses_snowflakes() => first..=last,
            Directive::ShortYear if self.uses_snowflakes() => short(first)..=short(last),
            _ => directive.range(),
        }
    }
}
