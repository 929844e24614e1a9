//! The namespace's list of templates: records `templates/1`, `templates/2` and so on.
//!
//! Entries are only ever added, each by creating the next record. So of two processes that start
//! at once with new templates, the second is checked against the first. It needs nothing of a store
//! but `read` and `swap`.

use std::collections::HashMap;

use super::outline::Outline;
use super::{Namespace, Swap, unreadable, value_of};
use crate::error::{ErrorKind, Result};
use crate::store::{Key, Version};

pub(crate) const PREFIX: &str = "templates/";

pub(super) const FIRST_ENTRY: &str = "templates/1";

/// A store need not take values over 255 bytes, so a longer entry continues in other records.
const MAX_PART_BYTES: usize = 220;

/// A longer list is fetched in one call, if the store can do that.
const MAX_SINGLE_READS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Registered {
    pub outline: Outline,
    /// The earlier entries whose counts it draws on, by index.
    pub continues: Vec<usize>,
    /// Whether its numbers are kept apart from the others' by the user.
    pub allows_overlap: bool,
}

impl Registered {
    fn encode(&self) -> String {
        let continues: Vec<_> =
            self.continues.iter().map(|index| (index + 1).to_string()).collect();
        let continues =
            (!continues.is_empty()).then(|| format!("continues={} ", continues.join("+")));
        let overlap = if self.allows_overlap { "overlap=allowed " } else { "" };
        format!("{}{overlap}{}", continues.unwrap_or_default(), self.outline.encode())
    }

    /// `index` is its own.
    fn decode(text: &str, index: usize) -> Option<Self> {
        let earlier =
            |number: &str| number.parse::<usize>().ok()?.checked_sub(1).filter(|&i| i < index);
        let continues = value_of(text, "continues").into_iter().flat_map(|list| list.split('+'));
        Some(Self {
            outline: Outline::decode(text)?,
            continues: continues.map(earlier).collect::<Option<_>>()?,
            allows_overlap: value_of(text, "overlap").is_some(),
        })
    }
}

impl Namespace {
    pub(super) fn read_register(&self) -> Result<Vec<Registered>> {
        let (mut register, mut listed) = (Vec::new(), HashMap::new());
        loop {
            if register.len() == MAX_SINGLE_READS {
                listed = self.list(PREFIX)?.into_iter().flatten().collect();
            }
            let mut read = |name: &str| match listed.remove(name) {
                Some(body) => Ok(Some(body)),
                None => self.read(name).map(|entry| entry.map(|entry| entry.body)),
            };
            let name = format!("{PREFIX}{}", register.len() + 1);
            let Some(mut part) = read(&name)? else { return Ok(register) };
            let damaged = |text: &str| unreadable(&Key::new(&self.name, &name), text);
            let mut text = String::new();
            while let Some((more, start)) =
                part.strip_prefix("more=").and_then(|p| p.split_once(' '))
            {
                let rest = read(&format!("{PREFIX}more/{more}"))?;
                // Each part is named by the checksum of its text, so the parts cannot form a loop.
                let rest =
                    rest.filter(|rest| checksum(rest) == more).ok_or_else(|| damaged(&part))?;
                text += start;
                part = rest;
            }
            text += &part;
            register.push(Registered::decode(&text, register.len()).ok_or_else(|| damaged(&text))?);
        }
    }

    /// Adds the entry at `index`. Returns `false` if another process has added one there first.
    pub(super) fn append(&self, index: usize, new: &Registered) -> Result<bool> {
        let text = new.encode();
        // The text is ASCII, so it can be split anywhere.
        let mut parts = text.as_bytes().chunks(MAX_PART_BYTES).map(String::from_utf8_lossy).rev();
        debug_assert!(text.is_ascii() && !text.is_empty());
        let mut body = parts.next().unwrap_or_default().into_owned();
        for start in parts {
            let more = checksum(&body);
            if self.create(&format!("{PREFIX}more/{more}"), &body)? != body {
                return Err(ErrorKind::NamespaceMismatch.error(
                    "another long template on record has this one's checksum; change a literal",
                ));
            }
            body = format!("more={more} {start}");
        }
        let name = format!("{PREFIX}{}", index + 1);
        match self.swap(&name, None, Version::random()?, body)? {
            Swap::Won => Ok(true),
            Swap::Lost(Some(_)) => Ok(false),
            Swap::Lost(None) => Err(super::changed_during_creation(&name)),
        }
    }
}

fn checksum(text: &str) -> String {
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}
