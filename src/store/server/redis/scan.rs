//! Listing records and namespaces, a page at a time so that the server is never blocked.

use std::collections::{BTreeMap, BTreeSet};

use super::connection::unless_denied;
use super::{RedisStore, hash_of, record_of};
use crate::error::Result;
use crate::store::record::{Key, Record};
use crate::store::server::pool::Resend;

const PAGE: usize = 2000;

const NO_LISTING: &str = "Redis does not list a namespace's records, so a template that only \
    orderflake 0.1 has used cannot be seen, and could be repeated; allow `HSCAN`";

impl RedisStore {
    pub(super) fn scan_records(
        &self,
        namespace: &str,
        prefix: &str,
    ) -> Result<Option<Vec<(Key, Record)>>> {
        let (hash, pattern) = (hash_of(&Key::new(namespace, "")), starting_with(prefix));
        // A scan can give a field twice.
        let (mut fields, mut cursor) = (BTreeMap::new(), 0);
        loop {
            let mut command = redis::cmd("HSCAN");
            command.arg((&hash, cursor, "MATCH", &pattern, "COUNT", PAGE));
            let page: Option<(u64, BTreeMap<String, String>)> = self
                .call(Resend::Allowed, async |connection| {
                    unless_denied(connection.query(&hash, &command).await)
                })?;
            self.pool.server.warnings.set(NO_LISTING, page.is_none());
            let Some((next, page)) = page else { return Ok(None) };
            fields.extend(page);
            if next == 0 {
                break;
            }
            cursor = next;
        }
        let record =
            |(name, field): (_, String)| Ok((Key::new(namespace, name), record_of(&field)?));
        fields.into_iter().map(record).collect::<Result<_>>().map(Some)
    }

    pub(super) fn scan_namespaces(&self) -> Result<Option<Vec<String>>> {
        let primaries = self.call(Resend::Allowed, async |connection| {
            unless_denied(connection.primaries().await)
        })?;
        let Some(primaries) = primaries else { return Ok(None) };
        let mut hashes = BTreeSet::new();
        for primary in primaries {
            let mut cursor = 0;
            loop {
                let mut command = redis::cmd("SCAN");
                command.arg((cursor, "MATCH", "orderflake:{*}", "COUNT", PAGE));
                let page: Option<(u64, Vec<String>)> = self
                    .call(Resend::Allowed, async |connection| {
                        unless_denied(connection.query_at(&primary, &command).await)
                    })?;
                let Some((next, page)) = page else { return Ok(None) };
                hashes.extend(page);
                if next == 0 {
                    break;
                }
                cursor = next;
            }
        }
        let names = hashes.iter().filter_map(|h| h.strip_prefix("orderflake:{")?.strip_suffix('}'));
        Ok(Some(names.map(String::from).collect()))
    }
}

/// The glob pattern of the names that start with `prefix`.
fn starting_with(prefix: &str) -> String {
    let escaped =
        prefix.chars().flat_map(|c| r"\*?[]".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.chain(['*']).collect()
}
