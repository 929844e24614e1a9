//! Issuing ids and numbers.
//!
//! `snowflake` and `counter` reserve ids in a store, and know nothing of templates. `order` prints
//! what they give, and `settings` starts it all from a `builder`.

mod builder;
mod closing;
mod counter;
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
mod gapless;
mod health;
mod last_error;
mod order;
mod preview;
mod settings;
mod snowflake;

#[cfg(test)]
mod tests;

pub use builder::GeneratorBuilder;
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
pub use gapless::{GaplessGenerator, Issued, Job};
pub use health::Health;
pub use order::OrderGenerator;
pub use preview::{Outlook, Preview};
pub use snowflake::{SnowflakeBatch, SnowflakeGenerator};
