//! What the code from `orderflake-macros` needs. It is not part of the public API.
//!
//! That code follows this crate's features through the `if_` macros, so the macro crate has no
//! features of its own, and callers need not depend on serde, sqlx or schemars.

#[cfg(feature = "schemars")]
pub use schemars;
pub use serde;
#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
pub use sqlx;

use crate::error::{ErrorKind, Result};
use crate::format::Format;
use crate::read::Parts;

pub const HAS_SCRAMBLE: bool = cfg!(feature = "scramble");
pub const HAS_UUID: bool = cfg!(feature = "uuid");

#[doc(hidden)]
#[macro_export]
macro_rules! __keep {
    ($($code:tt)*) => { $($code)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __skip {
    ($($code:tt)*) => {};
}

macro_rules! conditions {
    ($($name:ident: $condition:meta,)*) => {$(
        #[cfg($condition)]
        pub use crate::__keep as $name;
        #[cfg(not($condition))]
        pub use crate::__skip as $name;
    )*};
}

conditions! {
    if_gapless: any(feature = "postgres", feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"),
    if_generators: feature = "generate",
    if_schemars: feature = "schemars",
    if_sqlx: any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"),
    if_sqlx_postgres: feature = "sqlx-postgres",
    if_tokio: feature = "tokio",
}

/// The parts of a number that has been generated or parsed, by the newest format that reads it.
pub fn parts<'f>(format: &'f Format, number: &str) -> Option<Parts<'f>> {
    format.history().find_map(|format| format.read_exact(number))
}

/// Keeps another format's numbers out of a number type.
pub fn check_format(built: &Format, wanted: &Format) -> Result<()> {
    if crate::settings::are_alike(built, wanted) {
        return Ok(());
    }
    Err(ErrorKind::Config.error(format!(
        "the generator is not of this type's format, `{}`; return the builder that the closure is \
         given",
        wanted.template()
    )))
}

pub fn has_counter(format: &Format) -> bool {
    format.plan().id.counter().is_some()
}
