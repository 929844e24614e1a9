//! Outlines of the templates that version 0.1 recorded, from their shape and meaning.
//!
//! A shape does not escape its literals, so a `#` may be the id or may be printed as it is. The
//! names of the count records settle that. Other marks are taken to be either.

use std::ops::Range;

use super::encoding::named_alphabet;
use super::{Kind, Outline, Segment, date_width};
use crate::namespace::value_of;
use crate::text::{Chars, MAX_NUMBER_BYTES};
use crate::time::Unit;
use crate::token::{Coordinate, DatePattern};

impl Outline {
    /// Every template that the record may stand for. `has_counts` tells whether records exist
    /// under a count prefix. `None` if the record cannot be read.
    pub fn from_shape(
        shape: &str,
        meaning: &str,
        has_counts: impl Fn(&str) -> bool,
    ) -> Option<Vec<Self>> {
        let marks = split(shape);
        let runs = |mark| runs_of(&marks, mark);
        let likeliest_id = runs('#').into_iter().max_by_key(Range::len).unwrap_or_default();
        let checks = runs('!').into_iter().filter(|run| run.start >= likeliest_id.end);
        let likeliest_check = checks.map(|run| run.start..run.end.min(run.start + 2)).next();
        let likeliest = build(&marks, meaning, likeliest_id, likeliest_check.unwrap_or_default())?;
        if !likeliest.is_counter() {
            return Some(vec![likeliest]);
        }

        let parts = |runs: Vec<Range<usize>>| -> Vec<_> {
            let ends = |run: Range<usize>| {
                run.clone().flat_map(move |start| (start + 1..=run.end).map(move |end| start..end))
            };
            runs.into_iter().flat_map(ends).collect()
        };
        let mut checks = parts(runs('!'));
        checks.retain(|check| check.len() <= 2);
        checks.push(0..0);
        let mut all = Vec::new();
        for id in parts(runs('#')) {
            for check in
                checks.iter().filter(|check| check.start == check.end || check.start >= id.end)
            {
                all.extend(build(&marks, meaning, id.clone(), check.clone()));
            }
        }
        all.retain(|outline| has_counts(&outline.count_prefix()));
        // A `#` before the id is far more common than one after it.
        all.reverse();
        Some(if all.is_empty() { vec![likeliest] } else { all })
    }
}

/// The directives, and every other character as a literal.
fn split(mut shape: &str) -> Vec<Kind> {
    let mut marks = Vec::new();
    while let Some(first) = shape.chars().next().filter(|_| marks.len() < MAX_NUMBER_BYTES) {
        let directive = DatePattern::leading_directive(shape);
        let (kind, len) = directive
            .map_or((Kind::Literal(first), first.len_utf8()), |(d, len)| (Kind::Date(d), len));
        marks.push(kind);
        shape = &shape[len..];
    }
    marks
}

fn runs_of(marks: &[Kind], mark: char) -> Vec<Range<usize>> {
    let indexes: Vec<_> = (0..marks.len()).filter(|&i| marks[i] == Kind::Literal(mark)).collect();
    indexes.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
}

/// `id` and `check` say which of the marks are those tokens.
fn build(marks: &[Kind], meaning: &str, id: Range<usize>, check: Range<usize>) -> Option<Outline> {
    let get = |label| value_of(meaning, label);
    let per_bytes = match get("per").and_then(|per| per.split_once("..")) {
        Some((start, end)) => start.parse().ok()?..end.parse().ok()?,
        None => 0..0,
    };
    let is_counter = get("id")? == "counter";
    let (mut segments, mut offset, mut reset) = (Vec::<Segment>::new(), 0, Unit::Forever);
    for (index, mark) in marks.iter().enumerate() {
        let per = per_bytes.contains(&offset).then_some(0);
        offset += if let Kind::Date(directive) = mark {
            date_width(*directive)
        } else {
            mark.mark().len()
        };
        let last = segments.last_mut().filter(|last| last.per == per).map(|last| &mut last.kind);
        let kind = match (mark, last) {
            _ if id.contains(&index) && index > id.start
                || check.contains(&index) && index > check.start =>
            {
                continue;
            }
            _ if id.contains(&index) => Kind::Id(id.len()..=id.len()),
            _ if check.contains(&index) => {
                let name = if check.len() == 2 { "mod97" } else { "" };
                let may_be_letter = get("radix")? != "10" || marks.contains(&Kind::Literal('?'));
                let chars = if may_be_letter { Chars::BASE32 } else { Chars::DIGITS };
                Kind::Check(name.into(), chars.union(Chars::of(b"!")), check.len())
            }
            (Kind::Literal('?'), Some(Kind::Field(_, widths))) => {
                *widths = widths.start() + 1..=widths.end() + 1;
                continue;
            }
            (Kind::Literal('?'), _) => {
                Kind::Field(Chars::ALPHANUMERIC.union(Chars::of(b"?")), 1..=1)
            }
            (Kind::Literal('@'), Some(Kind::Coordinate(Coordinate::Worker, width)))
            | (Kind::Literal('$'), Some(Kind::Coordinate(Coordinate::Sequence, width))) => {
                *width += 1;
                continue;
            }
            (Kind::Literal('@'), _) if !is_counter => Kind::Coordinate(Coordinate::Worker, 1),
            (Kind::Literal('$'), _) if !is_counter => Kind::Coordinate(Coordinate::Sequence, 1),
            _ => mark.clone(),
        };
        if let (Kind::Date(directive), true) = (&kind, is_counter) {
            reset = reset.max(directive.unit().min(Unit::Day));
        }
        segments.push(Segment { kind, per });
    }
    Some(Outline {
        segments,
        id: get("id")?.into(),
        alphabet: named_alphabet(get("radix")?)?,
        key: get("key").filter(|&key| key != "none").map(String::from),
        scrambles_each: false,
        offset: get("offset").filter(|_| get("id") == Some("serial")).map(String::from),
        reset,
        mask: None,
        is_inferred: true,
    })
}
