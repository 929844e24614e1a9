//! Chooses among readings that share some text, and applies the fourth rule.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Found, Mention, NearMiss};
use crate::format::OrderNumber;
use crate::read::Parts;

/// Several fields of varying length can read one place in thousands of ways, all in doubt.
const MAX_READINGS: usize = 64;

/// One thing that a stretch of the text could be.
#[derive(Default)]
pub(super) struct Reading<'f> {
    pub range: Range<usize>,
    /// `None` if it looks meant for a number, but is none.
    pub parts: Option<Parts<'f>>,
    /// The text, if this could be reported as a near miss.
    pub typed: Option<String>,
    pub rank: Rank,
    pub ends_where_it_seems_to: bool,
    pub guesses_nothing: bool,
    /// It has been reported or outranked, and now only casts doubt on others.
    pub is_done: bool,
}

/// Of overlapping readings the highest is reported, and the earliest among equals.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// It passes the first rule.
    pub is_ours: bool,
    /// It is known or, if no numbers are, spelled.
    pub is_offered: bool,
    /// The text has each of its characters.
    pub is_spelled: bool,
    /// It is spelled, and no group is split.
    pub is_whole: bool,
    pub length: usize,
    pub is_exact: bool,
}

impl Reading<'_> {
    /// The four rules. `rules` says what each of the first three takes.
    fn is_certain(&self, has_rival: bool) -> bool {
        self.rank.is_ours && self.ends_where_it_seems_to && self.guesses_nothing && !has_rival
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.range.start < other.range.end && other.range.start < self.range.end
    }

    /// A near miss never hides a number that is offered.
    fn outranks(&self, other: &Self) -> bool {
        !self.is_done && self.rank > other.rank && (self.rank.is_offered || !other.rank.is_offered)
    }

    /// A bare figure inside a number of ours is only a piece of it.
    fn is_piece_of(&self, other: &Self) -> bool {
        let is_inside = other.range.start <= self.range.start && self.range.end <= other.range.end;
        is_inside && other.rank.is_ours && !self.rank.is_ours
    }

    /// Whether `other` may be a part of this, or this with the next figure. That this is not known
    /// says nothing, since it may be an order that is already paid.
    fn may_explain(&self, other: &Self) -> bool {
        let is_shorter = self.range.end < other.range.end && !other.rank.is_whole;
        self.rank.is_ours && (self.range.start < other.range.start || is_shorter)
    }
}

/// The readings that may yet overlap another, in the order of their starts.
#[derive(Default)]
pub(super) struct Overlaps<'f> {
    readings: Vec<Reading<'f>>,
}

impl<'f> Overlaps<'f> {
    /// Adds the readings of one site. A whole number is not also the shorter or looser ones there.
    pub fn add(&mut self, readings: &mut Vec<Reading<'f>>) {
        let reach = |r: &Reading<'_>| (r.range.end, r.rank.is_whole, r.rank.is_exact);
        let whole = readings.iter().filter(|reading| reading.rank.is_whole).map(reach).max();
        let spelled_end = readings.iter().filter(|r| r.rank.is_spelled).map(|r| r.range.end).max();
        readings.sort_by_key(|reading| Reverse(reading.rank));
        self.readings.extend(readings.drain(..).take(MAX_READINGS).filter(|reading| {
            let Reading { range, rank, .. } = reading;
            let is_worth_naming = rank.is_ours || rank.is_offered || Some(range.end) == spelled_end;
            is_worth_naming && Some(reach(reading)) >= whole
        }));
    }

    /// The next mention that no reading from `position` on can overlap.
    pub fn next_before(&mut self, position: usize, has_known: bool) -> Option<Mention<'f>> {
        loop {
            let open = self.readings.iter().find(|reading| !reading.is_done);
            let horizon = open.map_or(position, |reading| reading.range.start);
            self.readings.retain(|reading| reading.range.end > horizon);
            let index = self.readings.iter().position(|reading| !reading.is_done)?;
            if self.readings[index].range.end > position {
                return None;
            }
            self.readings[index].is_done = true;
            if let Some(mention) = self.report(index, has_known) {
                return Some(mention);
            }
        }
    }

    fn report(&mut self, index: usize, has_known: bool) -> Option<Mention<'f>> {
        let chosen = &self.readings[index];
        let others =
            self.readings.iter().filter(|r| r.overlaps(chosen) && !std::ptr::eq(*r, chosen));
        if others.clone().any(|other| other.outranks(chosen)) {
            return None;
        }
        let (range, rank) = (chosen.range.clone(), chosen.rank);
        let mention = match &chosen.parts {
            Some(parts) if rank.is_offered => {
                let is_rival = |other: &&Reading<'_>| {
                    (other.rank.is_offered || !has_known) && !other.is_piece_of(chosen)
                };
                let mut other_readings = numbers(others.clone().filter(is_rival));
                other_readings.retain(|number| number != parts.number());
                let reads_another_id = |other: &Reading<'_>| {
                    let is_alike = |other: &&Parts<'_>| other.number() == parts.number();
                    other.parts.as_ref().filter(is_alike).is_some_and(|o| !o.is_same_number(parts))
                };
                let has_rival = !other_readings.is_empty()
                    || others.clone().any(reads_another_id)
                    || others.clone().any(|other| other.may_explain(chosen));
                let is_certain = chosen.is_certain(has_rival);
                let (range, parts) = (range.clone(), parts.clone());
                Mention::Number(Found { range, parts, is_certain, other_readings })
            }
            _ => {
                let likely = others.filter(|other| other.rank.is_ours && !other.rank.is_offered);
                let readings = numbers([chosen].into_iter().chain(likely));
                let (range, text) = (range.clone(), chosen.typed.clone()?);
                Mention::NearMiss(NearMiss { range, text, readings })
            }
        };
        // Formats that tie are each reported, and so is a number inside a near miss.
        let format = chosen.parts.as_ref().map(|parts| parts.format_name());
        let number = chosen.parts.as_ref().map(|parts| parts.number().clone());
        for other in &mut self.readings {
            let ties = other.rank == rank
                && other.range == range
                && other.parts.as_ref().map(|parts| parts.format_name()) != format
                && other.parts.as_ref().map(Parts::number) != number.as_ref();
            let is_kept = other.rank.is_offered && (ties || !rank.is_offered);
            other.is_done |= other.range.start < range.end && !is_kept;
        }
        Some(mention)
    }
}

/// Each number once.
fn numbers<'a>(readings: impl Iterator<Item = &'a Reading<'a>>) -> Vec<OrderNumber> {
    let mut numbers = Vec::new();
    for number in readings.filter_map(|reading| reading.parts.as_ref()).map(Parts::number) {
        if !numbers.contains(number) {
            numbers.push(number.clone());
        }
    }
    numbers
}
