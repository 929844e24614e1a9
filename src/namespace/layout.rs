//! The record `layout`. A namespace has one, since the ids of two layouts can be equal.

use std::time::Duration;

use super::{Entry, LAYOUT_RECORD, Namespace, changed_during_creation, unreadable};
use crate::error::{ErrorKind, Result};
use crate::snowflake::Layout;
use crate::time::UnixMs;

impl Namespace {
    /// Records the layout on first use, and refuses any other afterwards.
    pub fn remember_layout(&self, layout: &Layout) -> Result<()> {
        let body = layout_body(layout);
        let stored = match self.read(LAYOUT_RECORD)? {
            Some(entry) => entry.body,
            None => self.create(LAYOUT_RECORD, &body)?,
        };
        if stored == body {
            return Ok(());
        }
        self.check_layout(layout)?;
        Err(changed_during_creation(LAYOUT_RECORD))
    }

    pub fn layout(&self) -> Result<Option<Layout>> {
        self.read(LAYOUT_RECORD)?.as_ref().map(layout_of).transpose()
    }

    /// Like `remember_layout`, but it writes nothing.
    pub(super) fn check_layout(&self, layout: &Layout) -> Result<()> {
        let first = self.read(LAYOUT_RECORD)?.filter(|entry| entry.body != layout_body(layout));
        let Some(first) = first else { return Ok(()) };
        Err(ErrorKind::NamespaceMismatch.error(format!(
            "namespace `{}` was first used with another layout ({}, not {layout}), so numbers could \
             repeat; change back, or use a new namespace and a template whose numbers look different",
            self.name,
            layout_of(&first)?
        )))
    }
}

fn layout_body(layout: &Layout) -> String {
    format!(
        "epoch={} tick_ms={} datacenters={} machines={} sequences={}{}",
        layout.epoch().timestamp_millis(),
        layout.tick_ms(),
        layout.datacenters(),
        layout.machines(),
        layout.sequences(),
        if layout.is_sequence_first() { " sequence_first=true" } else { "" }
    )
}

fn layout_of(entry: &Entry) -> Result<Layout> {
    let tick = Duration::from_millis(entry.get("tick_ms")?);
    let counts = (entry.get("datacenters")?, entry.get("machines")?, entry.get("sequences")?);
    let layout = Layout::custom(tick, counts.0, counts.1, counts.2)
        .and_then(|layout| layout.with_epoch(UnixMs(entry.get("epoch")?).to_utc()))
        .map_err(|_| unreadable(&entry.key, &entry.body))?;
    let is_sequence_first = entry.get_optional("sequence_first")? == Some(true);
    Ok(if is_sequence_first { layout.with_sequence_first() } else { layout })
}
