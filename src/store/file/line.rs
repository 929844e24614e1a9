//! The lines of the `records` file. Each is a CRC-32 and words, separated by single spaces.
//!
//! ```text
//! CRC orderflake 1 GENERATION LENGTH
//! CRC VERSION NAMESPACE NAME VALUE
//! ```

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::store::record::{Key, Record, Version};

const FORMAT_VERSION: &str = "1";

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

/// The first line, which has a fixed width so that it can be rewritten in place.
#[derive(Clone, Copy)]
pub(super) struct Header {
    /// Changes whenever the file is replaced.
    pub generation: Version,
    /// The number of bytes known to be on disk. A shorter file has been truncated.
    pub length: u64,
}

pub(super) enum HeaderError {
    Corrupt,
    NewerFormat,
}

impl Header {
    pub fn encode(self) -> String {
        with_checksum(&format!(
            "orderflake {FORMAT_VERSION} {} {:020}",
            self.generation, self.length
        ))
    }

    pub fn decode(line: &[u8]) -> Result<Self, HeaderError> {
        let header = match words(line).as_deref() {
            Some(["orderflake", FORMAT_VERSION, generation, length]) => (generation.parse().ok())
                .zip(length.parse().ok())
                .map(|(generation, length)| Self { generation, length }),
            Some(["orderflake", version, ..]) if *version != FORMAT_VERSION => {
                return Err(HeaderError::NewerFormat);
            }
            _ => None,
        };
        header.filter(|header| header.encode().as_bytes() == line).ok_or(HeaderError::Corrupt)
    }
}

pub(super) fn encode_entry(key: &Key, record: &Record) -> String {
    let [namespace, name, value] = [key.namespace(), key.name(), record.value()]
        .map(|text| utf8_percent_encode(text, ESCAPED));
    with_checksum(&format!("{} {namespace} {name} {value}", record.version()))
}

pub(super) fn decode_entry(line: &[u8]) -> Option<(Key, Record)> {
    let [version, namespace, name, value] = words(line)?[..] else { return None };
    let text = |word| percent_decode_str(word).decode_utf8().ok();
    Some((
        Key::new(text(namespace)?, text(name)?),
        Record::new(version.parse().ok()?, text(value)?),
    ))
}

fn with_checksum(body: &str) -> String {
    format!("{:08x} {body}\n", crc32fast::hash(body.as_bytes()))
}

fn words(line: &[u8]) -> Option<Vec<&str>> {
    let (crc, body) = str::from_utf8(line).ok()?.strip_suffix('\n')?.split_once(' ')?;
    (u32::from_str_radix(crc, 16) == Ok(crc32fast::hash(body.as_bytes())))
        .then(|| body.split(' ').collect())
}
