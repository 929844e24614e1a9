//! A store's records as text, and reading that text back.
//!
//! ```text
//! orderflake export 1
//! NAMESPACE NAME VALUE
//! end CRC
//! ```

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::listing;
use crate::error::{Error, ErrorKind, Result};
use crate::namespace::{Kind, store_never_used};
use crate::store::Store;
use crate::threads::call_store_blocking;

const HEADER: &str = "orderflake export 1";

const ESCAPED_IN_VALUE: &AsciiSet = &CONTROLS.add(b'%');
const ESCAPED_IN_NAME: &AsciiSet = &ESCAPED_IN_VALUE.add(b' ');

/// More than the longest key and value, with every byte escaped.
const MAX_LINE_BYTES: u64 = 4096;

/// Values by namespace, then by name.
pub(super) type Contents = BTreeMap<String, BTreeMap<String, String>>;

/// One namespace, or them all, as text for [`import`](crate::admin::import). It writes nothing to
/// the store.
///
/// It is out of date as soon as a generator issues another number: see
/// [moving a store](crate::guide::operating#moving-to-another-store).
///
/// # Errors
///
/// As for [`status`](crate::admin::status), also if the whole store has never been used;
/// [`Stopped`](ErrorKind::Stopped) for a namespace whose counts may be too low.
pub fn export(store: impl Store, namespace: Option<&str>) -> Result<String> {
    let name = namespace.map(String::from);
    call_store_blocking(|| {
        let namespaces = listing::namespaces(store, name)?;
        if namespaces.is_empty() {
            return Err(store_never_used());
        }
        let mut text = format!("{HEADER}\n");
        for namespace in namespaces {
            let mut records = listing::records(&namespace)?;
            records.retain(|(key, _)| Kind::of(key.name()).is_exported());
            // In another store, such records would pass for whole.
            namespace.check_finished()?;
            let has_counts = records.iter().any(|(key, _)| Kind::of(key.name()) == Kind::Count);
            if has_counts && namespace.are_counts_stopped()? {
                return Err(namespace.counts_are_stopped());
            }
            for (key, record) in records {
                let [namespace, name] =
                    [key.namespace(), key.name()].map(|t| utf8_percent_encode(t, ESCAPED_IN_NAME));
                let value = utf8_percent_encode(record.value(), ESCAPED_IN_VALUE);
                // A space at the end of a line would not survive an editor.
                let line = format!("{namespace} {name} {value}");
                text += &line.strip_suffix(' ').map_or_else(|| line.clone(), |l| format!("{l}%20"));
                text.push('\n');
            }
        }
        let checksum = crc32fast::hash(text.as_bytes());
        Ok(text + &format!("end {checksum:08x}\n"))
    })
}

/// Line ends, empty lines and spaces around a line make no difference.
pub(super) fn read(mut input: impl BufRead) -> Result<Contents> {
    let (mut contents, mut checksum) = (Contents::new(), crc32fast::Hasher::new());
    let (mut has_header, mut has_end, mut bytes) = (false, false, Vec::new());
    for number in 1_u64.. {
        bytes.clear();
        let length = (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
        if length.map_err(|cause| Error::store(cause).context("cannot read the export"))? == 0 {
            break;
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim_start_matches('\u{feff}').trim();
        match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [""] => continue,
            _ if has_end => {
                return Err(refuse(format!("line {number} comes after the export's end")));
            }
            _ if !has_header && line == HEADER => has_header = true,
            ["orderflake", "export", _] if !has_header => {
                return Err(ErrorKind::StoreDamaged
                    .error("the export comes from a later release; upgrade orderflake"));
            }
            _ if !has_header => {
                return Err(refuse(format!("the input does not start with `{HEADER}`")));
            }
            ["end", expected] if expected == format!("{:08x}", checksum.clone().finalize()) => {
                has_end = true;
            }
            ["end", _] => return Err(refuse("the export does not match its checksum")),
            [namespace, name, value] => {
                let [namespace, name, value] = [namespace, name, value]
                    .map(|word| percent_decode_str(word).decode_utf8_lossy().into_owned());
                contents.entry(namespace).or_default().insert(name, value);
            }
            _ => return Err(refuse(format!("line {number} of the export is cut or damaged"))),
        }
        checksum.update(line.as_bytes());
        checksum.update(b"\n");
    }
    match (has_header, has_end) {
        (false, _) => Err(refuse("the input is empty")),
        (true, false) => Err(refuse("the export is cut short: it has no `end` line")),
        (true, true) => Ok(contents),
    }
}

fn refuse(problem: impl std::fmt::Display) -> Error {
    ErrorKind::StoreDamaged.error(format!("{problem}, so nothing was imported; export it again"))
}
