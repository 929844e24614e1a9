//! From a template's text to a checked plan that prints and reads numbers.
//!
//! Tokens are printed and read in *slots* at fixed places. Two steps lie between those and the
//! number, and most formats need neither:
//!
//! ```text
//! slots --(add the mask)--> padded text --(remove the filler)--> number
//! ```

mod compile;
mod index;
mod mask;
mod matcher;
mod pattern;
mod plan;
mod search;
mod syntax;
mod uniqueness;

pub(crate) use compile::Definition;
pub(crate) use index::Index;
#[cfg(feature = "generate")]
pub(crate) use mask::Mask;
pub(crate) use matcher::{AFTER_PREFIX, Fit, Grouping, Leeway, Mismatch, Start};
pub(crate) use pattern::{Cell, Holds, Pattern};
pub(crate) use plan::Plan;
pub(crate) use search::Search;
#[cfg(feature = "generate")]
pub(crate) use search::Use;
pub(crate) use syntax::parent_names;
