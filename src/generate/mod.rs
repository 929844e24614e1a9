//! Issuing ids and numbers.
//!
//! Callers move one atomic forward (`gate`, by the rule in `pace`), inside an interval of time that
//! a thread of their generator (`keeper`) has reserved in the store (`lease`).

mod background;
mod batch;
mod builder;
mod counts;
mod gate;
mod health;
mod hold;
mod issuer;
mod keeper;
mod lease;
mod ledger;
mod orders;
mod pace;
mod patience;
mod settings;
mod shape;
mod snowflakes;
mod tally;
mod terms;
#[cfg(feature = "uuid")]
mod uuids;

#[cfg(test)]
mod tests;

// `gate` takes its atomic from here, so that the loom test can give it another.
use std::sync::atomic::AtomicU64;

pub use batch::SnowflakeBatch;
pub use builder::GeneratorBuilder;
pub use health::Health;
pub use orders::OrderGenerator;
pub use snowflakes::SnowflakeGenerator;
