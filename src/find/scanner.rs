//! Goes through a text or a stream, and stops wherever a number could start.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::{iter, ptr};

use super::gather::Gatherer;
use super::overlaps::{Overlaps, Reading};
use super::site::{LOOK_AHEAD, LOOK_BEHIND, Site, is_line_break};
use super::stops::Stops;
use super::{Mention, Named};
use crate::read::Parts;
use crate::text::normalize::{Keystroke, decode};

/// How far after a whole number the last group of another may stand alone, as in a list.
const LIST_BYTES: usize = 100;

const CHUNK_BYTES: usize = 64 * 1024;

pub(super) struct Scanner<'f, K> {
    formats: Vec<Named<'f>>,
    is_known: Option<K>,
    stops: Stops,
    /// Where the next character starts, in the whole text.
    position: usize,
    overlaps: Overlaps<'f>,
    /// The latest whole number, and where it ends.
    latest: Option<(Parts<'f>, usize)>,
    // These two are reused from site to site.
    keys: Vec<Keystroke>,
    readings: Vec<Reading<'f>>,
}

/// The part of the text that is at hand.
#[derive(Clone, Copy)]
struct Window<'t> {
    bytes: &'t [u8],
    /// Where it starts in the whole text.
    start: usize,
    /// Where its last whole line ends, unless no more text follows.
    lines_end: Option<usize>,
}

impl<'f, K: Fn(&str) -> bool> Scanner<'f, K> {
    pub fn new(formats: Vec<Named<'f>>, is_known: Option<K>) -> Self {
        let stops = Stops::new(&formats, is_known.is_some());
        let overlaps = Overlaps::default();
        let keys = Vec::new();
        let readings = Vec::new();
        Self { formats, is_known, stops, position: 0, overlaps, latest: None, keys, readings }
    }

    pub fn over_text(mut self, text: &str) -> impl Iterator<Item = Mention<'f>> {
        iter::from_fn(move || {
            self.next(Window { bytes: text.as_bytes(), start: 0, lines_end: None })
        })
    }

    pub fn over_stream(
        mut self,
        reader: impl Read,
    ) -> impl Iterator<Item = io::Result<Mention<'f>>> {
        let mut reader = BufReader::with_capacity(CHUNK_BYTES, reader);
        let (mut bytes, mut start, mut lines_end) = (Vec::new(), 0, Some(0));
        iter::from_fn(move || {
            loop {
                if let Some(mention) = self.next(Window { bytes: &bytes, start, lines_end }) {
                    return Some(Ok(mention));
                }
                let passed = (self.position - start).saturating_sub(LOOK_BEHIND);
                lines_end = Some(lines_end?.saturating_sub(passed));
                bytes.drain(..passed);
                start += passed;
                match reader.fill_buf() {
                    Ok([]) => lines_end = None,
                    Ok(chunk) => {
                        let line_end = chunk.iter().rposition(is_line_break);
                        lines_end = line_end.map(|at| bytes.len() + at + 1).or(lines_end);
                        bytes.extend(chunk);
                        reader.consume(reader.buffer().len());
                    }
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => {
                        (start, lines_end) = (self.position, None);
                        bytes.clear();
                        return Some(Err(error));
                    }
                }
            }
        })
    }

    /// `None` once it needs more text than the window has.
    fn next(&mut self, window: Window<'_>) -> Option<Mention<'f>> {
        let Window { bytes, start, lines_end } = window;
        let last_with_look_ahead = bytes.len().saturating_sub(LOOK_AHEAD);
        let limit = lines_end.map_or(bytes.len(), |end| end.max(last_with_look_ahead));
        loop {
            let at = self.stops.next(&self.formats, bytes, self.position - start, limit);
            self.position = start + at;
            let mention = self.overlaps.next_before(self.position, self.is_known.is_some());
            if mention.is_some() || at >= limit {
                return mention;
            }
            let line_end = lines_end.filter(|_| at >= last_with_look_ahead);
            let behind = at.min(LOOK_BEHIND);
            let text = &bytes[at - behind..line_end.unwrap_or(bytes.len().min(at + LOOK_AHEAD))];
            let site = Site { text, start: behind, has_run_out: Cell::new(false) };
            self.gather(&site);
            if site.has_run_out.get() && line_end.is_some() {
                return None;
            }
            self.move_on(&site);
        }
    }

    fn gather(&mut self, site: &Site<'_>) {
        let is_known = self.is_known.as_ref().map(|known| known as &dyn Fn(&str) -> bool);
        let latest = self.latest.as_ref().filter(|(_, end)| self.position <= end + LIST_BYTES);
        self.readings.clear();
        for &(name, format) in &self.formats {
            let listed =
                latest.map(|(parts, _)| parts).filter(|parts| ptr::eq(parts.format(), format));
            let readings = &mut self.readings;
            Gatherer { site, name, format, is_known, listed, readings }.gather(&mut self.keys);
        }
    }

    /// No other number starts inside a whole one that is ours, or exactly as printed.
    fn move_on(&mut self, site: &Site<'_>) {
        let origin = self.position - site.start;
        self.position += decode(&site.text[site.start..]).1;
        for Reading { range, parts, rank, .. } in &mut self.readings {
            *range = origin + range.start..origin + range.end;
            if rank.is_whole && (rank.is_ours || rank.is_exact) && range.end >= self.position {
                self.position = range.end;
                self.latest = parts.clone().zip(Some(range.end));
            }
        }
        self.overlaps.add(&mut self.readings);
    }
}
