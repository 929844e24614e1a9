//! Turns an id's options into its token, given what else the template prints.

use std::ops::RangeInclusive;

use super::counter::Counter;
use super::last_tick::LastTick;
use super::options::Name;
use super::serial::Serial;
use super::slot::Slot;
use super::snowflake::Snowflakes;
use super::{Coordinate, IdSpec, IdToken, Scheme};
use crate::error::plural;
use crate::snowflake::Layout;
use crate::text::Alphabet;
use crate::time::Zone;
use crate::token::scramble::SMALLEST_DOMAIN;
use crate::token::{Directives, Field, Role, Stencil};

/// What an id needs to know of the rest of its template.
pub(crate) struct IdContext<'a> {
    pub layout: Layout,
    pub directives: &'a Directives,
    pub coordinates: Vec<Coordinate>,
    pub fields: Vec<&'a str>,
    pub is_read_only: bool,
    /// How many characters a growing id gives up to a check that limits the length.
    pub shortened_by: usize,
}

impl IdContext<'_> {
    /// From `least` to, if the id grows, what its largest value needs.
    pub(super) fn widths(
        &self,
        spec: &IdSpec<'_>,
        least: usize,
        needed: usize,
    ) -> RangeInclusive<usize> {
        least..=if spec.grows { needed.saturating_sub(self.shortened_by).max(least) } else { least }
    }
}

impl IdSpec<'_> {
    /// A serial with no token, if the date, the worker and the sequence leave it nothing to print.
    pub fn implied(context: &IdContext<'_>) -> Option<Self> {
        Serial::new(context)
            .is_ok_and(|serial| serial.range() == 1)
            .then(|| Self::bare(Name::Serial))
    }

    pub fn is_snowflake(&self) -> bool {
        matches!(self.name, Name::Snowflake | Name::Serial)
    }

    /// Whether its values come round again with the date.
    pub fn needs_complete_date(&self, context: &IdContext<'_>) -> bool {
        match self.name {
            Name::Serial => true,
            Name::Counter => Counter::resets_by_default(self, context),
            Name::Snowflake | Name::Uuid => false,
        }
    }
}

impl IdToken {
    /// `spec` is `None` for a read-only format with no id.
    pub fn new(spec: Option<&IdSpec<'_>>, context: &IdContext<'_>) -> Result<Self, String> {
        let mut snowflakes = Snowflakes::new(context.layout);
        let Some(spec) = spec else {
            let (scheme, slot) = (Scheme::Unreadable, Slot::new(Alphabet::DECIMAL, 0..=0));
            return Ok(Self {
                scheme,
                slot,
                snowflakes,
                is_scrambled: false,
                scrambles_each: false,
                tweak_fields: Vec::new(),
                scrambler: None,
                last_tick: LastTick::new(),
            });
        };
        let (scheme, slot) = match spec.name {
            Name::Snowflake => (Scheme::Snowflake, snowflakes.whole_slot(spec, context)?),
            Name::Serial => {
                let serial = Serial::new(context)?;
                let has_origin = context.directives.missing().is_none();
                (
                    if has_origin { Scheme::Serial(serial) } else { Scheme::Unreadable },
                    serial.slot(spec)?,
                )
            }
            Name::Counter => Counter::new(spec, context)
                .map(|(counter, slot)| (Scheme::Counter(counter), slot))?,
            Name::Uuid => {
                let width = u128::BITS.div_ceil(spec.alphabet.radix().ilog2()) as usize;
                (Scheme::Uuid, Slot::new(spec.alphabet, width..=width))
            }
        };
        if spec.scrambled && spec.alphabet.capacity(*slot.widths.end()) < SMALLEST_DOMAIN.into() {
            return Err(format!(
                "scrambling is safe only on {SMALLEST_DOMAIN} values or more; widen this to {}",
                plural(spec.alphabet.width_of(SMALLEST_DOMAIN - 1), spec.alphabet.unit())
            ));
        }
        Ok(Self {
            scheme,
            slot,
            snowflakes,
            is_scrambled: spec.scrambled,
            scrambles_each: spec.scrambles_each,
            tweak_fields: Vec::new(),
            scrambler: None,
            last_tick: LastTick::new(),
        })
    }

    /// The zone that the dates beside this id are printed in.
    pub fn zone(&self, zone: Zone) -> Result<Zone, String> {
        if let Scheme::Serial(serial) = &self.scheme { serial.zone(zone) } else { Ok(zone) }
    }

    /// The calendar years that the dates beside this id can have.
    pub fn years(&self, zone: Zone) -> RangeInclusive<i32> {
        let reference = zone.reference_offset().local_minus_utc();
        self.snowflakes().map_or(0..=9999, |snowflakes| snowflakes.years(reference))
    }

    pub fn lay_out(&mut self, stencil: &mut Stencil) -> Result<(), String> {
        let values = match &self.scheme {
            _ if self.is_scrambled => None,
            Scheme::Snowflake => Some(0..=self.snowflakes.largest()),
            Scheme::Serial(serial) => Some(0..=serial.range() - 1),
            Scheme::Counter(counter) => Some(1..=counter.largest),
            Scheme::Uuid | Scheme::Unreadable => None,
        };
        self.slot.place = stencil.push(Role::Id, self.slot.content(values))?;
        Ok(())
    }

    /// Called once every field has its place.
    pub fn find_tweak_fields(&mut self, fields: &[Field]) {
        let per = self.counter().filter(|_| self.scrambles_each).map(|counter| &counter.per);
        self.tweak_fields = per.into_iter().flatten().map(|&index| fields[index].place).collect();
    }

    pub fn lay_out_coordinate(
        &mut self,
        part: Coordinate,
        stencil: &mut Stencil,
    ) -> Result<(), String> {
        let place = part.lay_out(&self.snowflakes.layout, stencil)?;
        self.snowflakes.printed.push((part, place));
        Ok(())
    }
}
