//! A compiled template: where everything stands, and what it means.

use fastdivide::DividerU64;

use super::check::Check;
use super::date::{Dates, Directive};
use super::digits::Radix;
use super::field::Field;
use super::scramble::Scrambler;
use super::serial::Serial;
use super::text::{Place, Text};
use crate::calendar::Zone;
use crate::snowflake::{Layout, Tick};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub layout: Layout,
    pub by_ids_per_tick: DividerU64,
    /// The zone that dates are printed in.
    pub zone: Zone,
    /// The first tick that the format cannot print.
    pub end: Tick,
    /// The literals in their places, with zeros where the tokens go.
    pub stencil: Text,
    /// The whole number, left to right.
    pub pieces: Vec<Piece>,
    pub literals: Vec<Place>,
    pub dates: Dates,
    pub fields: Vec<Field>,
    pub worker: Option<Place>,
    pub sequence: Option<Place>,
    pub id: IdToken,
    pub check: Option<Check>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub role: Role,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Literal(char),
    Date(Directive),
    /// An index into [`Plan::fields`].
    Field(usize),
    Worker,
    Sequence,
    Id,
    Check,
}

/// The token that makes numbers unique. A serial that was left out has no width.
#[derive(Clone, Debug)]
pub(crate) struct IdToken {
    pub scheme: Scheme,
    pub place: Place,
    pub radix: Radix,
    pub scrambled: bool,
    /// Present once a scrambled token has its key.
    pub scrambler: Option<Scrambler>,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)] // As for `Spec`.
pub(crate) enum Scheme {
    Snowflake,
    Serial(Serial),
    /// `per` is an index into [`Plan::fields`].
    Counter {
        per: Option<usize>,
    },
    Uuid,
}

impl Plan {
    pub fn uses_snowflakes(&self) -> bool {
        matches!(self.id.scheme, Scheme::Snowflake | Scheme::Serial(_))
    }

    #[inline]
    pub fn reference_seconds(&self) -> i32 {
        self.zone.reference_offset().local_minus_utc()
    }

    pub fn largest_count(&self) -> u64 {
        u64::try_from(self.id.radix.capacity(self.id.place.width()) - 1).unwrap_or(u64::MAX)
    }

    pub fn lacks_key(&self) -> bool {
        self.id.scrambled && self.id.scrambler.is_none()
    }

    #[cfg(feature = "scramble")]
    pub fn set_key(&mut self, key: &super::ScrambleKey) {
        if self.id.scrambled {
            self.id.scrambler = Scrambler::new(key, self.id.radix);
        }
    }

    /// The scrambling tweak: the digits that the date directives print, in order.
    pub(super) fn tweak(&self, text: &[u8]) -> arrayvec::ArrayVec<u8, { super::MAX_NUMBER_BYTES }> {
        self.dates.places().flat_map(|place| &text[place.range()]).copied().collect()
    }
}
