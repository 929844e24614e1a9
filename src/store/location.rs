//! Choosing a store from one setting.

use std::path::Path;
use std::sync::Arc;

use super::contract::Store;
use super::file::FileStore;
use super::if_missing::IfMissing;
use crate::error::{Error, ErrorKind, Result};

/// Opens the store at a URL, or else in a folder.
///
/// | location | feature |
/// |---|---|
/// | `redis://`, `rediss://`, `valkey://`, `valkeys://`, and their `+` variants | `redis` |
/// | `postgres://`, `postgresql://`, `jdbc:postgresql://` | `postgres` |
/// | `mysql://`, `mariadb://` | `sqlx-mysql` |
/// | `sqlite:PATH` | `sqlx-sqlite` |
/// | a folder | |
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let setting = folder.path().to_str().unwrap();
/// let store = orderflake::store::open(setting)?;
/// let ids = orderflake::SnowflakeGenerator::builder(Default::default()).store(store).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// [`Config`](ErrorKind::Config) for a URL that is malformed, or whose feature is off; otherwise
/// as for [`FileStore::open`].
pub fn open(location: &str) -> Result<Arc<dyn Store>> {
    open_or(location, IfMissing::Create)
}

/// Like [`open`], but it creates no folder or SQLite file, so that a mistyped path is an error.
/// A folder that cannot be written opens for reading.
///
/// # Errors
///
/// [`NamespaceMismatch`](ErrorKind::NamespaceMismatch) if the path holds no store; otherwise as for
/// [`open`].
pub fn open_existing(location: &str) -> Result<Arc<dyn Store>> {
    open_or(location, IfMissing::Refuse)
}

fn open_or(location: &str, if_missing: IfMissing) -> Result<Arc<dyn Store>> {
    let url = location.trim();
    #[allow(unused_variables, reason = "only the stores of some features take `rest`")]
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    // The location is never quoted here: it may hold a password.
    let is_jdbc = url.to_ascii_lowercase().starts_with("jdbc:postgresql:");
    match if is_jdbc { "postgresql" } else { scheme }.to_ascii_lowercase().as_str() {
        #[cfg(feature = "redis")]
        scheme if is_redis(scheme) => Ok(Arc::new(super::RedisStore::open(url)?)),
        #[cfg(feature = "postgres")]
        "postgres" | "postgresql" => Ok(Arc::new(super::PostgresStore::open(url)?)),
        #[cfg(feature = "sqlx-mysql")]
        "mysql" | "mariadb" => Ok(Arc::new(super::sql::mysql::open(rest)?)),
        #[cfg(feature = "sqlx-sqlite")]
        "sqlite" => Ok(Arc::new(super::sql::sqlite::open(rest, if_missing)?)),
        scheme if looks_like_a_server(url) => Err(unsupported(scheme)),
        _ => {
            let folder = Path::new(location);
            if_missing.check(folder, FileStore::exists(folder))?;
            Ok(Arc::new(match if_missing {
                IfMissing::Create => FileStore::open(folder)?,
                IfMissing::Refuse => FileStore::open_existing(folder)?,
            }))
        }
    }
}

/// Variants such as `redis+sentinel` included.
fn is_redis(scheme: &str) -> bool {
    matches!(scheme.split('+').next(), Some("redis" | "rediss" | "valkey" | "valkeys"))
}

fn unsupported(scheme: &str) -> Error {
    let (store, feature) = match scheme {
        scheme if is_redis(scheme) => ("Redis", "redis"),
        "postgres" | "postgresql" => ("PostgreSQL", "postgres"),
        "mysql" | "mariadb" => ("MySQL", "sqlx-mysql"),
        "sqlite" => ("SQLite", "sqlx-sqlite"),
        _ => {
            return ErrorKind::Config.error(
                "unknown kind of store; give a redis://, rediss://, postgres:// or mysql:// URL, \
                 sqlite:PATH, or a folder (start it with `./` if its name has `:` or `=`)",
            );
        }
    };
    ErrorKind::Config.error(format!(
        "a {store} store needs orderflake's `{feature}` feature; build with `--features {feature}`"
    ))
}

/// If `localhost:6379` were treated as a folder, each host would get a separate store.
fn looks_like_a_server(location: &str) -> bool {
    let first_name = location.split(['/', '\\']).next().unwrap_or_default();
    let is_drive = matches!(first_name.as_bytes(), [_, b':']);
    location.contains("://") || (first_name.contains([':', '=']) && !is_drive)
}
