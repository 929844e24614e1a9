//! A compiled template as a public value: what it says about itself, and the numbers that it prints.

mod definition;
mod fields;
mod issue;
mod limit;
mod number;
mod range;
mod regex;
mod render;
mod sample;
mod warnings;

pub use definition::{Format, FormatBuilder};
pub use fields::FieldInfo;
pub(crate) use issue::Draft;
pub use limit::Limit;
pub(crate) use limit::SPREADSHEET_DIGITS;
pub use number::OrderNumber;
pub(crate) use sample::sample_time;

pub(crate) use crate::token::{Id, IdKind};
