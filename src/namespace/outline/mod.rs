//! What a namespace keeps of a template: enough to tell which texts it can print, and which count
//! each of them draws on. It needs neither the template's key nor its parents.

mod conflict;
mod display;
mod encoding;
mod frame;
mod frame_index;
mod from_shape;
mod signature;
mod typed;

use std::ops::RangeInclusive;

pub(crate) use self::conflict::Relation;
pub(super) use self::frame::{Frame, FrameReader};
pub(super) use self::frame_index::FrameIndex;
use crate::format::Format;
use crate::text::{Alphabet, Chars, Place};
use crate::time::Unit;
use crate::token::{Content, Coordinate, Directive, Piece, Role};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    segments: Vec<Segment>,
    /// `counter`, `snowflake` or `serial`.
    id: String,
    alphabet: Alphabet,
    /// The fingerprint of the scrambling key.
    key: Option<String>,
    /// Whether each `per=` value has a permutation of its own.
    scrambles_each: bool,
    /// The reference offset, which only a serial depends on.
    offset: Option<String>,
    reset: Unit,
    mask: Option<String>,
    /// Whether it was worked out from a shape alone, as version 0.1 recorded templates.
    pub is_inferred: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Segment {
    kind: Kind,
    /// Which of the `per=` fields it is part of.
    per: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Literal(char),
    Date(Directive),
    Field(Chars, RangeInclusive<usize>),
    Coordinate(Coordinate, usize),
    Id(RangeInclusive<usize>),
    /// The algorithm's name, which only messages use; its characters; and its width.
    Check(String, Chars, usize),
}

impl Outline {
    pub fn of(format: &Format) -> Self {
        let plan = format.plan();
        let per_fields = plan.id.counter().map_or(&[][..], |counter| &counter.per);
        let segment = |piece: &Piece| {
            let widths = piece.min_length()..=piece.max_length();
            let chars = Chars::of(&piece.characters().map(|c| c as u8).collect::<Vec<_>>());
            let kind = match (piece.literal(), piece.role) {
                (Some(literal), _) => Kind::Literal(literal),
                (_, Role::Date(directive)) => Kind::Date(directive),
                (_, Role::Coordinate(part)) => Kind::Coordinate(part, *widths.end()),
                (_, Role::Id) => Kind::Id(widths),
                (_, Role::Check) => {
                    let name = plan.check.as_ref().map_or("", |check| check.name());
                    Kind::Check(name.into(), chars, *widths.end())
                }
                (_, Role::Field(_) | Role::Literal) => Kind::Field(chars, widths),
            };
            Segment {
                kind,
                per: per_fields.iter().position(|&field| piece.role == Role::Field(field)),
            }
        };
        let id = plan.id.stored_name(&plan.dates);
        Self {
            segments: plan.slots.pieces.iter().map(segment).collect(),
            id: id.into(),
            alphabet: plan.id.slot.alphabet,
            key: plan.id.key_fingerprint(),
            scrambles_each: plan.id.scrambles_each,
            offset: (id == "serial").then(|| format.reference_offset().to_string()),
            reset: plan.id.counter().map_or(Unit::Forever, |counter| counter.reset),
            mask: format.mask().map(String::from),
            is_inferred: false,
        }
    }

    pub fn is_counter(&self) -> bool {
        self.id == "counter"
    }

    /// Whether it prints a whole one, and not a serial.
    pub fn is_snowflake(&self) -> bool {
        self.id == "snowflake"
    }

    /// The greatest count that it can print. `None` for snowflakes.
    pub fn largest_count(&self) -> Option<u64> {
        let widths = self
            .kinds()
            .find_map(|kind| if let Kind::Id(widths) = kind { Some(widths) } else { None })?;
        let limit = if widths.start() < widths.end() { i64::MAX as u64 } else { u64::MAX - 1 };
        let largest = (self.alphabet.capacity(*widths.end()) - 1).min(limit.into());
        self.is_counter().then_some(largest as u64)
    }

    /// Whether it is scrambled, and all its `per=` values print their counts alike.
    pub fn shares_one_permutation(&self) -> bool {
        self.key.is_some() && !self.scrambles_each && self.segments.iter().any(|s| s.per.is_some())
    }

    /// Whether it prints dates or fields that the other does too, but its counts are not kept by the
    /// same ones. Where two such share texts, the later cannot count as it says.
    pub fn divides_counts_unlike(&self, other: &Self) -> bool {
        let is_field = |segment: &&Segment| matches!(segment.kind, Kind::Field(..));
        let fields = |outline: &Self| outline.segments.iter().filter(is_field).count();
        let both = |has: &dyn Fn(&Self) -> bool| has(self) && has(other);
        (both(&|outline| outline.directives().next().is_some()) && self.reset != other.reset)
            || (both(&|outline| fields(outline) > 0) && self.last_per() != other.last_per())
    }

    /// Whether both keep a count for the same periods, and for as many `per=` fields.
    pub fn has_division_of(&self, other: &Self) -> bool {
        (self.reset, self.last_per()) == (other.reset, other.last_per())
    }

    fn last_per(&self) -> Option<usize> {
        self.segments.iter().filter_map(|segment| segment.per).max()
    }

    /// Whether both print dates, but not the same ones.
    pub fn has_other_dates_than(&self, other: &Self) -> bool {
        let [ours, theirs]: [Vec<_>; 2] =
            [self, other].map(|outline| outline.directives().collect());
        !ours.is_empty() && !theirs.is_empty() && ours != theirs
    }

    /// An inferred outline says less about a template than its exact one.
    pub fn is_same_template(&self, other: &Self) -> bool {
        match (self.is_inferred, other.is_inferred) {
            (false, true) => self.is_within(other),
            (true, false) => other.is_within(self),
            _ => self == other,
        }
    }

    /// Whether version 0.1, which knew only the signature, could have printed all its texts.
    fn is_within(&self, inferred: &Self) -> bool {
        !(self.grows() || self.has_varying_field() || self.mask.is_some())
            && self.shape() == inferred.shape()
            && self.meaning() == inferred.meaning()
            && (!self.is_counter() || self.count_prefix() == inferred.count_prefix())
    }

    /// Whether two counters keep their counts alike. They may differ in the counter's own options,
    /// the check, the mask, and the characters that a field of fixed width takes.
    pub fn shares_counts_with(&self, other: &Self) -> bool {
        let unlike = |(a, b): (Segment, Segment)| {
            a.per != b.per
                || match (a.kind, b.kind) {
                    (Kind::Id(_), Kind::Id(_)) => false,
                    (Kind::Field(_, a), Kind::Field(_, b)) if a == (1..=1) && a == b => false,
                    (a, b) => a != b,
                }
        };
        (self.is_counter() && other.is_counter() && self.reset == other.reset)
            && self.columns().count() == other.columns().count()
            && !self.columns().zip(other.columns()).any(unlike)
    }

    /// Whether they share their counts, and this one takes every field value that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        self.shares_counts_with(other)
            && self.alphabet.padding() == other.alphabet.padding()
            && self.columns().zip(other.columns()).all(|(ours, theirs)| {
                match (ours.kind, theirs.kind) {
                    (Kind::Field(ours, _), Kind::Field(theirs, _)) => theirs.is_within(ours),
                    _ => true,
                }
            })
    }

    /// The segments without the check, and with each field of fixed width split into characters.
    fn columns(&self) -> impl Iterator<Item = Segment> {
        self.segments.iter().flat_map(|segment| match &segment.kind {
            Kind::Check(..) => Vec::new(),
            Kind::Field(chars, widths) if widths.start() == widths.end() => {
                vec![Segment { kind: Kind::Field(*chars, 1..=1), per: segment.per }; *widths.end()]
            }
            _ => vec![segment.clone()],
        })
    }

    fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.segments.iter().map(|segment| &segment.kind)
    }

    fn directives(&self) -> impl Iterator<Item = Directive> {
        self.kinds().filter_map(|kind| if let Kind::Date(date) = kind { Some(*date) } else { None })
    }

    /// Whether its count restarts as its date changes, or else once a day.
    pub fn has_usual_reset(&self) -> bool {
        let finest = self.directives().map(Directive::unit).max().unwrap_or(Unit::Forever);
        self.reset == finest.min(Unit::Day)
    }

    fn grows(&self) -> bool {
        self.kinds().any(|kind| matches!(kind, Kind::Id(w) if w.start() < w.end()))
    }

    /// A date counts as a field.
    fn has_varying_field(&self) -> bool {
        self.kinds().any(|kind| match kind {
            Kind::Field(_, widths) => widths.start() < widths.end(),
            Kind::Date(directive) => !directive.is_padded() && date_piece(*directive).varies(),
            _ => false,
        })
    }
}

/// The directive's slot, as if it stood alone.
fn date_piece(directive: Directive) -> Piece {
    let content = Content::Slot(directive.widths(&(0..=9999)));
    Piece { role: Role::Date(directive), place: Place::default(), content }
}

/// In the shortest number.
fn date_width(directive: Directive) -> usize {
    date_piece(directive).min_length()
}
