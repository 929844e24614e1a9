//! Instants, zones and periods. Nothing here reads a clock.

mod instant;
mod period;
mod when;
mod zone;

pub(crate) use instant::UnixMs;
pub(crate) use period::{Period, Unit, YearStart};
pub use when::When;
pub(crate) use zone::{LocalTime, Zone, midnight};

pub(crate) const DAY_SECONDS: i64 = 86_400;
