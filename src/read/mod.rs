//! Reading numbers: as printed, as typed, and in free text.

mod ambiguity;
mod diagram;
mod find;
mod input;
mod listed;
mod parent;
mod parse;
mod parse_error;
mod parts;
mod repad;
mod serialize;
mod suggest;

pub(crate) use ambiguity::amended_number;
pub use diagram::Diagram;
pub(crate) use find::Scanner;
pub use find::{Finder, Found, Mention, NearMiss};
pub(crate) use input::{Input, Mode};
pub use parts::{FieldPart, Parts};
pub(crate) use suggest::with_suggestions;
