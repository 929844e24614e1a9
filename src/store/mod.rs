//! Where generators record the workers and counts that they have reserved.
//!
//! A [`Store`] is a map of versioned records with one write, compare-and-swap. It knows nothing of
//! snowflakes or templates. See [deployment](crate::guide::deployment) for which to choose.

mod conformance;
mod contract;
mod file;
mod if_missing;
mod increment;
mod location;
mod memory;
mod record;
mod timeline;

// The stores on a database share these, and each uses only a part.
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
pub(crate) mod gapless;
#[cfg(any(
    feature = "postgres",
    feature = "redis",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
mod network;
#[cfg(any(
    feature = "postgres",
    feature = "redis",
    feature = "sqlx-mysql",
    feature = "sqlx-sqlite"
))]
#[cfg_attr(not(feature = "postgres"), allow(dead_code))]
mod options;
#[cfg(any(feature = "postgres", feature = "sqlx-postgres"))]
#[cfg_attr(not(feature = "postgres"), allow(dead_code))]
mod postgres_sql;
#[cfg(any(
    feature = "postgres",
    feature = "redis",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
mod proof;
#[cfg(any(feature = "postgres", feature = "redis", feature = "sqlx-mysql"))]
#[cfg_attr(not(feature = "postgres"), allow(dead_code, unused_imports))]
mod tls;

#[cfg(any(feature = "postgres", feature = "redis"))]
mod server;
#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
mod sql;

pub use conformance::check_conformance;
pub(crate) use contract::add_until_answered;
pub use contract::{Store, add_by_swapping};
pub use file::FileStore;
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
pub use gapless::GaplessStore;
pub use increment::Increment;
pub use location::{open, open_existing};
pub use memory::MemoryStore;
pub use record::{Key, Record, Version};
pub(crate) use record::{MAX_NAME_BYTES, MAX_NAMESPACE_BYTES};
#[cfg(feature = "postgres")]
pub use server::PostgresStore;
#[cfg(feature = "redis")]
pub use server::RedisStore;
#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
pub use sql::{SqlDatabase, SqlStore};
pub use timeline::Timeline;
