//! Layouts and ids: pure arithmetic.

mod id;
mod layout;

pub(crate) use id::{Coordinates, Tick};
pub use id::{Snowflake, SnowflakeParts};
pub use layout::Layout;
