//! A compiled template as a public value: what it says about itself, and the numbers that it prints.

mod definition;
mod draft;
mod fields;
#[cfg(feature = "generate")]
mod issue;
mod limit;
mod number;
mod range;
mod regex;
mod render;
mod sample;
mod warnings;

pub use definition::{Format, FormatBuilder};
#[cfg(feature = "generate")]
pub(crate) use draft::Draft;
pub use fields::FieldInfo;
#[cfg(feature = "generate")]
pub(crate) use issue::Series;
pub use limit::Limit;
pub(crate) use limit::SPREADSHEET_DIGITS;
pub use number::OrderNumber;
pub(crate) use sample::sample_time;
