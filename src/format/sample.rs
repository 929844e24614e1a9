//! Made-up numbers that a format could print. They come from a seed, not from a random source.

use fastrand::Rng;

use super::{Format, OrderNumber};
use crate::text::Text;
use crate::time::{Unit, UnixMs};

/// 2026-12-25T09:26:53.589Z. Formats read no clock, so this stands for today.
const EXAMPLE_TIME: UnixMs = UnixMs(1_798_190_813_589);

/// A count that needs no more than the usual least widths.
const EXAMPLE_COUNT: u64 = 99;

/// A check refuses about one id in eleven at worst.
const MAX_TRIES: usize = 32;

/// A time in the `years` that follow the example's.
pub(crate) fn sample_time(years: i64, rng: &mut Rng) -> UnixMs {
    UnixMs(EXAMPLE_TIME.0 + rng.i64(0..=years * Unit::YEAR.longest_ms()))
}

impl Format {
    /// A made-up number of this format, the same at every call.
    pub fn example(&self) -> OrderNumber {
        let (plan, slots) = (self.plan(), self.example_slots());
        let snowflake = plan.read(slots.as_bytes()).ok().and_then(|reading| reading.snowflake);
        OrderNumber::new(plan.to_number(&slots), snowflake)
    }

    pub(crate) fn example_slots(&self) -> Text {
        self.sample_slots(EXAMPLE_TIME, &mut Rng::with_seed(1))
    }

    /// A number from as near to `time` as the format allows, with a small count.
    pub(super) fn sample_slots(&self, time: UnixMs, rng: &mut Rng) -> Text {
        let plan = self.plan();
        let mut slots = plan.slots.text;
        for _ in 0..MAX_TRIES {
            for field in &plan.fields {
                field.spec.print_example(rng, slots.slot(field.place));
            }
            if self.print_sample_id(time, EXAMPLE_COUNT, rng, &mut slots) {
                break;
            }
        }
        slots
    }

    /// Prints a made-up id with its dates and check, and leaves the fields alone. Returns whether
    /// that made a number.
    pub(crate) fn print_sample_id(
        &self,
        time: UnixMs,
        largest_count: u64,
        rng: &mut Rng,
        slots: &mut Text,
    ) -> bool {
        let plan = self.plan();
        if let Some(id) = plan.id.sample(time, largest_count, rng) {
            return plan.print_id(id, slots).unwrap_or(false);
        }
        slots.slot(plan.id.slot.place).fill(plan.id.slot.alphabet.padding());
        plan.dates.print(time, slots).is_ok() && plan.print_check(slots)
    }
}
