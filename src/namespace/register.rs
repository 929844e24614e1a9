//! The namespace's list of templates: records `templates/1`, `templates/2` and so on.
//!
//! Entries are only ever added, each by creating the next record. So of two processes that start
//! at once with new templates, the second is checked against the first. It needs nothing of a store
//! but `read` and `swap`.

use std::collections::{BTreeSet, HashMap};

use super::outline::Outline;
use super::{Namespace, Swap, unreadable, value_of};
use crate::error::{ErrorKind, Result};
use crate::store::{Key, Version};

pub(crate) const PREFIX: &str = "templates/";

pub(super) const FIRST_ENTRY: &str = "templates/1";

const REPLACED: &str = "replaced:";

const ALL_DATES: &str = "dates";

/// A store need not take values over 255 bytes, so a longer entry continues in other records.
const MAX_PART_BYTES: usize = 220;

/// A longer list is fetched in one call, if the store can do that.
const MAX_SINGLE_READS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Registered {
    pub outline: Outline,
    /// The earlier entries whose counts it draws on, by index.
    pub continues: Vec<usize>,
    /// The earlier entry whose counts it draws on, wherever it prints no older one's text.
    pub replaces: Option<usize>,
    /// Whether a count that it continues for one date also serves the other dates of the period.
    /// Entries of version 0.2 start a count of their own for those.
    pub spans_dates: bool,
    /// Whether its numbers are kept apart from the others' by the user.
    pub allows_overlap: bool,
}

impl Registered {
    /// One that draws on no other's counts.
    pub fn alone(outline: Outline) -> Self {
        Self {
            outline,
            continues: Vec::new(),
            replaces: None,
            spans_dates: false,
            allows_overlap: false,
        }
    }

    /// The entry at `index`, and every one whose counts it may draw on.
    pub fn lineage(register: &[Self], index: usize) -> BTreeSet<usize> {
        let (mut lineage, mut waiting) = (BTreeSet::new(), vec![index]);
        while let Some(index) = waiting.pop() {
            if lineage.insert(index) {
                waiting.extend(register[index].continues.iter().chain(&register[index].replaces));
            }
        }
        lineage
    }

    pub fn has_predecessors_of(&self, other: &Self) -> bool {
        (&self.continues, self.replaces, self.spans_dates)
            == (&other.continues, other.replaces, other.spans_dates)
    }

    /// All that decides which counts it draws on is in `continues=`. Version 0.2 refuses an item there
    /// that it does not know, whereas it would pass over a new label, and repeat numbers.
    fn encode(&self) -> String {
        let items = self.continues.iter().map(|index| (index + 1).to_string());
        let items: Vec<_> = items
            .chain(self.replaces.map(|index| format!("{REPLACED}{}", index + 1)))
            .chain(self.spans_dates.then(|| ALL_DATES.into()))
            .collect();
        let continues = (!items.is_empty()).then(|| format!("continues={} ", items.join("+")));
        let overlap = if self.allows_overlap { "overlap=allowed " } else { "" };
        format!("{}{overlap}{}", continues.unwrap_or_default(), self.outline.encode())
    }

    /// `index` is its own.
    fn decode(text: &str, index: usize) -> Option<Self> {
        let earlier =
            |number: &str| number.parse::<usize>().ok()?.checked_sub(1).filter(|&i| i < index);
        let allows_overlap = value_of(text, "overlap").is_some();
        let mut entry = Self { allows_overlap, ..Self::alone(Outline::decode(text)?) };
        for item in value_of(text, "continues").into_iter().flat_map(|list| list.split('+')) {
            match item.strip_prefix(REPLACED) {
                Some(number) => entry.replaces = Some(earlier(number)?),
                None if item == ALL_DATES => entry.spans_dates = true,
                None => entry.continues.push(earlier(item)?),
            }
        }
        Some(entry)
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
