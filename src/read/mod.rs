//! Reading numbers: as printed, and as typed.

mod ambiguity;
mod diagram;
mod input;
mod listed;
mod parent;
mod parse;
mod parse_error;
mod parts;
mod serialize;
mod slips;
mod split;
mod spreadsheet;
mod suggest;

pub(crate) use ambiguity::amended_number;
pub use diagram::Diagram;
pub(crate) use input::{Input, Mode};
pub use parts::{FieldPart, Parts};
pub(crate) use suggest::with_suggestions;
