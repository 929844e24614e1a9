//! From a template's text to a checked plan that prints and reads numbers.
//!
//! Tokens are printed and read in *slots* at fixed places. Two steps lie between those and the
//! number, and most formats need neither:
//!
//! ```text
//! slots --(add the mask)--> padded text --(remove the filler)--> number
//! ```

mod compile;
mod mask;
mod pattern;
mod plan;
mod search;
mod signature;
mod syntax;
mod uniqueness;

pub(crate) use compile::Definition;
pub(crate) use mask::Mask;
pub(crate) use pattern::{Cell, Holds, Mismatch, Pattern};
pub(crate) use plan::Plan;
pub(crate) use search::{Search, Use};
pub(crate) use signature::Signature;
pub(crate) use syntax::parent_names;
