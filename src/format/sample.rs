//! Made-up numbers that a format could print.

use fastrand::Rng;

use super::definition::Format;
use super::number::OrderNumber;
use crate::clock::UnixMs;
use crate::error::Result;
use crate::snowflake::{Coordinates, Tick};
use crate::template::{Plan, Role, Scheme, Text, UuidBits, Values};

/// 2026-03-14T09:26:53.589Z.
const EXAMPLE_TIME: UnixMs = UnixMs(1_773_480_413_589);

const YEAR_MS: i64 = 365 * 86_400_000;

impl Format {
    /// A made-up number of this format, the same at every call.
    pub fn example(&self) -> OrderNumber {
        let plan = self.plan();
        let mut rng = Rng::with_seed(0);
        let mut text = plan.stencil;
        for piece in plan.pieces.iter().filter(|piece| matches!(piece.role, Role::Field(_))) {
            text.slot(piece.place).copy_from_slice(&pick(&plan.values(*piece), &mut rng));
        }
        // Only a zone that has strayed from its reference offset leaves nothing to show.
        let _ = print_sample(plan, EXAMPLE_TIME, &mut rng, &mut text);
        let snowflake = plan.read(text.as_bytes()).ok().and_then(|reading| reading.snowflake);
        OrderNumber { text, snowflake }
    }
}

fn pick(values: &Values, rng: &mut Rng) -> Vec<u8> {
    let mut text = Vec::new();
    while text.len() < values.lowest().len() {
        text.push(rng.choice(values.next_bytes(&text)).unwrap_or(b'0'));
    }
    text
}

/// A time in the format's life or, where that has no end, in the decades of the example.
pub(super) fn random_time(plan: &Plan, rng: &mut Rng) -> UnixMs {
    if plan.uses_snowflakes() {
        return plan.layout.time_of(Tick(rng.u64(..plan.end.0)));
    }
    UnixMs(EXAMPLE_TIME.0 + rng.i64(..).rem_euclid(70 * YEAR_MS))
}

/// Prints a random id from as near to `time` as the format allows, and leaves the fields alone.
pub(super) fn print_sample(
    plan: &Plan,
    time: UnixMs,
    rng: &mut Rng,
    text: &mut Text,
) -> Result<()> {
    let layout = &plan.layout;
    match plan.id.scheme {
        Scheme::Snowflake | Scheme::Serial(_) => {
            let tick = layout.ticks_until(time).unwrap_or_default().min(Tick(plan.end.0 - 1));
            let (worker, sequence) = (rng.u32(..layout.workers()), rng.u32(..layout.sequences()));
            plan.print_snowflake(Coordinates { tick, worker, sequence }, text).map(drop)
        }
        Scheme::Counter { .. } => {
            plan.print_date(time, text)?;
            plan.print_count(rng.u64(1..=plan.largest_count()), text)
        }
        Scheme::Uuid => plan.print_uuid(UuidBits::sample(time, rng.u64(..)), text),
    }
}
