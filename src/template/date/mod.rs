//! `{date}`: the id's own time on the wall clock.

mod dates;
mod directive;
mod pattern;
mod plain_day;
mod printed;

use std::ops::RangeInclusive;

pub(super) use dates::{Dates, Shown};
pub(super) use directive::Directive;
pub(crate) use directive::Unit;
pub(super) use pattern::{DatePart, parse};

/// How far a zone may stray from its reference offset, in seconds. Fixed by the format.
pub(super) const DRIFT: RangeInclusive<i32> = -6_400..=7_200;

pub(super) const SHORT_YEARS: RangeInclusive<u16> = 2000..=2099;
