//! Business order numbers from a template: never issued twice, and parsed back into their parts.
//!
//! ```
//! use orderflake::{Fields, FileStore, Format, Layout, OrderGenerator};
//!
//! # let folder = tempfile::tempdir()?;
//! let format = Format::builder("{date:%y%m%d}{buyer:last2}{serial}{check}")
//!     .zone("Asia/Shanghai")
//!     .layout(Layout::sized(100, 10_000)?) // 100 processes, 10,000 orders a second each
//!     .build()?;
//! let orders = OrderGenerator::builder(format.clone()).store(FileStore::open(&folder)?).build()?;
//!
//! let number = orders.generate(&Fields::new().with("buyer", 90_417_321))?;
//! assert_eq!(number.len(), 20);
//!
//! let parts = format.parse(&number.grouped())?;
//! assert_eq!(parts.field("buyer").unwrap().to_string(), "buyer id ends in 21");
//! assert_eq!(parts.snowflake(), number.snowflake());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`Format`] is a [template](guide::templates), a [`Layout`] and a zone. It prints and parses.
//! - An [`OrderGenerator`] issues its numbers, kept unique by a [`Store`].
//! - A [`SnowflakeGenerator`] issues bare ids.
//! - A [`Catalog`] reads several formats as one.
//!
//! The [`guide`] covers each topic, starting with [what is guaranteed](guide::guarantees).
//!
//! | feature | adds |
//! |---|---|
//! | `generate` (default) | generators, stores and `admin`; without it the crate builds for a browser |
//! | `redis`, `postgres` | `RedisStore` and `PostgresStore`, for processes on many hosts |
//! | `sqlx-postgres`, `sqlx-mysql`, `sqlx-sqlite` | `SqlStore` and `GaplessGenerator`, in [your own database](guide::servers#your-own-database); they need Rust 1.94 |
//! | `tokio` | `build_async` and `generate_async` |
//! | `scramble` | the `scrambled` option and `ScrambleKey` |
//! | `uuid` | the `{uuid}` token |
//! | `schemars` | `JsonSchema` for [typed numbers](guide::typed_numbers) |
//! | `cli` | the `orderflake` command |

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module imports only from those above it.
mod error;

mod text;

mod time;

mod snowflake;

mod token;

mod template;

mod format;

mod read;

mod find;

mod catalog;

mod settings;

#[doc(hidden)]
#[path = "macro_support.rs"]
pub mod __macro_support;

// The rest needs a clock, threads and files.
#[cfg(feature = "generate")]
mod threads;

#[cfg(feature = "generate")]
mod clock;

#[cfg(feature = "generate")]
pub mod store;

#[cfg(feature = "generate")]
mod namespace;

#[cfg(feature = "generate")]
mod generate;

#[cfg(feature = "generate")]
pub mod admin;

#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
mod columns;

pub mod guide;

pub use chrono;

pub use crate::catalog::Catalog;
pub use crate::error::{Clash, ClashKind, Error, ErrorKind, Result};
pub use crate::find::{Finder, Found, Mention, NearMiss};
pub use crate::format::{FieldInfo, Format, FormatBuilder, Limit, OrderNumber};
#[cfg(any(
    feature = "postgres",
    feature = "sqlx-mysql",
    feature = "sqlx-postgres",
    feature = "sqlx-sqlite"
))]
pub use crate::generate::{GaplessGenerator, Issued, Job};
pub use crate::read::{Diagram, FieldPart, Parts};
pub use crate::snowflake::{Layout, Snowflake, SnowflakeParts};
#[cfg(feature = "postgres")]
pub use crate::store::PostgresStore;
#[cfg(feature = "redis")]
pub use crate::store::RedisStore;
#[cfg(any(feature = "sqlx-mysql", feature = "sqlx-postgres", feature = "sqlx-sqlite"))]
pub use crate::store::SqlStore;
pub use crate::time::When;
#[cfg(feature = "scramble")]
pub use crate::token::ScrambleKey;
pub use crate::token::{FieldKind, FieldValue, Fields};
#[cfg(feature = "generate")]
pub use crate::{
    clock::{Clock, ManualClock},
    generate::{
        GeneratorBuilder, Health, OrderGenerator, Outlook, Preview, SnowflakeBatch,
        SnowflakeGenerator,
    },
    store::{FileStore, MemoryStore, Store},
};
