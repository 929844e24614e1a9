//! The record `range/…`, which tells `status` a counter's `start=`, `end=` and `step=`.
//!
//! Generators go by their own templates and never by this, so the last one to start sets it.

use super::outline::Outline;
use super::{COUNT_PREFIX, Namespace, unreadable};
use crate::error::Result;
use crate::format::Format;
use crate::store::Version;
use crate::token::AllowedCounts;

pub(super) const RANGE_PREFIX: &str = "range/";

impl Namespace {
    pub(super) fn note_range(&self, format: &Format, outline: &Outline) -> Result<()> {
        let (allowed, name) = (format.allowed_counts(), record_name(outline));
        let is_cut_short = allowed.is_cut_short_of(format.largest_count());
        let end = if is_cut_short { format!(" end={}", allowed.end()) } else { String::new() };
        let body = format!("start={} step={}{end}", allowed.start(), allowed.step());
        let stored = self.read(&name)?;
        if stored.as_ref().map_or("start=1 step=1", |entry| &entry.body) != body {
            self.swap(&name, stored.map(|entry| entry.version), Version::random()?, body)?;
        }
        Ok(())
    }

    /// `largest` is the greatest count that the template prints. `None` if it can issue none.
    pub fn allowed_counts(&self, outline: &Outline, largest: u64) -> Result<Option<AllowedCounts>> {
        let Some(entry) = self.read(&record_name(outline))? else {
            return Ok(AllowedCounts::new(1, largest, 1));
        };
        let (start, step) = (entry.get("start")?, entry.get("step")?);
        if start == 0 || step == 0 {
            return Err(unreadable(&entry.key, &entry.body));
        }
        Ok(AllowedCounts::new(
            start,
            entry.get_optional("end")?.unwrap_or(largest).min(largest),
            step,
        ))
    }
}

fn record_name(outline: &Outline) -> String {
    outline.count_prefix().replacen(COUNT_PREFIX, RANGE_PREFIX, 1)
}
