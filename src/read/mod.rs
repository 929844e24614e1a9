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
mod several;
mod slips;
mod split;
mod spreadsheet;
mod suggest;

pub use diagram::Diagram;
pub(crate) use input::Mode;
pub use parts::{FieldPart, Parts};
pub(crate) use several::{Named, Several};
