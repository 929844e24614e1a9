//! A counter's number without its count and check, and which count a template keeps for it.

use chrono::NaiveDate;

use super::typed::{SEPARATOR, Separators};
use super::{Kind, Outline, Segment, date_piece};
use crate::format::{Format, Series};
use crate::text::{FILLER, Place, Text};
use crate::time::{Period, Unit, Zone};
use crate::token::{Dates, Directives};

/// Every directive can print it, and no older template has it typed as a literal.
const DISTANT_DAY: NaiveDate = NaiveDate::from_yo_opt(2097, 1).unwrap();

/// Its literals are as parsing sees them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::namespace) struct Frame {
    bytes: Vec<Byte>,
    /// Separators are matched only if a field varies in length, here or in the reader.
    has_varying_field: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Byte {
    Fixed(u8),
    /// Of a field that `per=` does not name, or of a date within the period, so the count is the same
    /// whatever it is.
    Free(u8),
    Count,
}

impl Frame {
    pub fn has_free_bytes(&self) -> bool {
        self.bytes.iter().any(|byte| matches!(byte, Byte::Free(_)))
    }

    /// The bytes before the count, and those after it.
    pub(super) fn around_count(&self) -> [Vec<u8>; 2] {
        let (mut sides, mut side) = ([Vec::new(), Vec::new()], 0);
        for byte in &self.bytes {
            match *byte {
                Byte::Fixed(byte) | Byte::Free(byte) => sides[side].push(byte),
                Byte::Count => side = 1,
            }
        }
        sides
    }
}

#[derive(Clone, Copy)]
struct Fit {
    change_free: bool,
    matches_separators: bool,
}

/// Reads frames as one template would have printed them.
#[derive(Debug)]
pub(in crate::namespace) struct FrameReader {
    /// As typed, with all its separators.
    outline: Outline,
    as_printed: Vec<Segment>,
    prefix: String,
    /// Whether the dates within a period are free.
    spans_dates: bool,
    /// For the directives' digits, one after another.
    dates: Dates,
}

impl FrameReader {
    /// `None` if the outline's dates make no sense, as only a damaged record's can.
    pub fn new(outline: Outline, spans_dates: bool) -> Option<Self> {
        let (mut directives, mut places, mut end) = (Vec::new(), Vec::new(), 0);
        for kind in outline.kinds() {
            if let &Kind::Date(directive) = kind {
                directives.push(directive);
                let width = date_piece(directive).max_length();
                places.push(Place::new(end..end + width));
                end += width;
            }
        }
        let dates = Dates::new(Directives::new(directives).ok()?, places, Zone::parse("UTC").ok()?);
        let (prefix, typed) = (outline.count_prefix(), outline.as_typed(Separators::All));
        Some(Self { outline: typed, as_printed: outline.segments, prefix, spans_dates, dates })
    }

    pub fn spans_dates(&self) -> bool {
        self.spans_dates
    }

    pub(super) fn padding(&self) -> u8 {
        self.outline.alphabet.padding()
    }

    /// The literals that all its frames start with, and those that they end with.
    pub(super) fn end_literals(&self) -> [Vec<u8>; 2] {
        let kinds: Vec<_> =
            self.outline.kinds().filter(|k| !matches!(k, Kind::Check(..))).collect();
        let mut runs = kinds.split(|kind| !matches!(kind, Kind::Literal(_)));
        [runs.next(), runs.next_back()].map(|run| {
            run.into_iter().flatten().flat_map(|kind| kind.mark().into_bytes()).collect()
        })
    }

    /// The frame of a number of this template. `slots` has its fields and dates printed.
    pub fn frame_of(&self, format: &Format, slots: &Text) -> Frame {
        let printed = format.plan().slots.pieces.iter().map(|piece| {
            slots.as_bytes()[piece.place.range()].iter().copied().filter(|&b| b != FILLER).collect()
        });
        self.frame(&printed.collect::<Vec<_>>(), self.spans_dates)
    }

    /// The frame of some number that draws on this count. `None` if the template prints none.
    pub fn frame_in(&self, series: &Series) -> Option<Frame> {
        let is_for_ever = self.outline.reset == Unit::Forever;
        let day = if is_for_ever { DISTANT_DAY } else { series.period.first_day() };
        let mut dates = Text::new(&"0".repeat(self.dates.place.range().end))?;
        self.dates.print(self.dates.start_of(day).ok()?, &mut dates).ok()?;
        let mut dates = dates.as_bytes().iter().copied();
        let mut per = series.fields.split('+');

        let mut printed = Vec::new();
        for run in self.outline.segments.chunk_by(|a, b| a.per.is_some() && a.per == b.per) {
            printed.push(match (&run[0].kind, run[0].per) {
                (_, Some(_)) => per.next()?.bytes().filter(u8::is_ascii_alphanumeric).collect(),
                (Kind::Date(directive), _) => {
                    let slot = dates.by_ref().take(date_piece(*directive).max_length());
                    slot.filter(|&byte| byte != FILLER).collect()
                }
                (Kind::Field(chars, widths), _) => vec![chars.iter().next()?; *widths.start()],
                _ => Vec::new(),
            });
            printed.extend(run[1..].iter().map(|_| Vec::new()));
        }
        Some(self.frame(&printed, self.spans_dates))
    }

    /// The name of the template's own record for a count.
    pub fn record_name(&self, series: &Series) -> String {
        format!("{}/{}/{}", self.prefix, series.period, series.fields)
    }

    /// `printed` has the bytes of each token's segment.
    fn frame(&self, printed: &[Vec<u8>], spans_dates: bool) -> Frame {
        let mut bytes = Vec::new();
        for (segment, printed) in self.outline.segments.iter().zip(printed) {
            match (&segment.kind, segment.per) {
                (Kind::Id(_), _) => bytes.push(Byte::Count),
                (Kind::Check(..), _) => {}
                (Kind::Literal(_), _) => bytes.extend(segment.kind.mark().bytes().map(Byte::Fixed)),
                (Kind::Field(..), None) => bytes.extend(printed.iter().copied().map(Byte::Free)),
                (Kind::Date(date), _) if spans_dates && date.unit() > self.outline.reset => {
                    bytes.extend(printed.iter().copied().map(Byte::Free));
                }
                _ => bytes.extend(printed.iter().copied().map(Byte::Fixed)),
            }
        }
        Frame { bytes, has_varying_field: self.outline.has_varying_field() }
    }

    /// If the template prints this frame: the frame as it sees it, and which of its counts that
    /// is. With `change_free`, free bytes are replaced by the template's literals.
    pub fn read(&self, frame: &Frame, change_free: bool) -> Option<(Frame, Series)> {
        let matches_separators = frame.has_varying_field || self.outline.has_varying_field();
        let mut bytes = frame.bytes.clone();
        bytes.retain(|&byte| matches_separators || byte != Byte::Fixed(SEPARATOR as u8));
        let mut printed = Vec::new();
        self.fit(0, &bytes, Fit { change_free, matches_separators }, &mut printed).then_some(())?;

        let own = self.frame(&printed, self.spans_dates);
        let (mut digits, mut per) = (Vec::new(), Vec::<Vec<u8>>::new());
        for (segment, mut bytes) in self.as_printed.iter().zip(printed) {
            if let Kind::Literal(literal) = segment.kind {
                bytes = literal.to_string().into();
            }
            if let Kind::Date(directive) = segment.kind {
                bytes.resize(date_piece(directive).max_length(), FILLER);
                digits.extend(&bytes);
            }
            if let Some(index) = segment.per {
                per.resize(per.len().max(index + 1), Vec::new());
                per[index].extend(bytes);
            }
        }
        self.dates.read(&digits).ok()?;
        let day = self.dates.printed(&digits).ok()?.days().map(|days| *days.start());
        let period = Period::containing(self.outline.reset, day.unwrap_or_default());
        let fields = str::from_utf8(&per.join(&b'+')).ok()?.try_into().ok()?;
        Some((own, Series { period, fields }))
    }

    /// Fills `printed` with each segment's bytes, from the segment at `index` on.
    fn fit(&self, index: usize, mut rest: &[Byte], how: Fit, printed: &mut Vec<Vec<u8>>) -> bool {
        let Some(segment) = self.outline.segments.get(index) else { return rest.is_empty() };
        // Padding before a count may belong to the count in one template and not in the other.
        let padding = (!self.outline.has_varying_field()).then(|| self.outline.alphabet.padding());
        let literal = match segment.kind {
            Kind::Literal(SEPARATOR) if !how.matches_separators => String::new(),
            Kind::Literal(literal) => literal.to_string(),
            _ => String::new(),
        };
        let widths = match &segment.kind {
            Kind::Literal(_) => literal.len()..=literal.len(),
            Kind::Date(directive) => {
                let piece = date_piece(*directive);
                piece.min_length()..=piece.max_length()
            }
            Kind::Field(_, widths) => widths.clone(),
            Kind::Id(_) => {
                while let [Byte::Fixed(byte) | Byte::Free(byte), after @ ..] = rest
                    && Some(*byte) == padding
                {
                    rest = after;
                }
                let [Byte::Count, after @ ..] = rest else { return false };
                rest = after;
                0..=0
            }
            Kind::Check(..) | Kind::Coordinate(..) => 0..=0,
        };

        let mut bytes = Vec::new();
        loop {
            if widths.contains(&bytes.len()) {
                printed.push(bytes.clone());
                if self.fit(index + 1, rest, how, printed) {
                    return true;
                }
                printed.pop();
            }
            let wanted = literal.as_bytes().get(bytes.len()).copied();
            let (byte, after) = match rest {
                _ if bytes.len() == *widths.end() => return false,
                [Byte::Free(byte), after @ ..] if how.change_free => {
                    (wanted.or(Some(*byte)), after)
                }
                [Byte::Fixed(byte) | Byte::Free(byte), after @ ..] => (Some(*byte), after),
                [Byte::Count, ..] => (padding, rest),
                [] => return false,
            };
            let fits = |&byte: &u8| match segment.kind {
                Kind::Field(chars, _) => chars.contains(byte.into()),
                Kind::Date(directive) if !directive.is_padded() => byte.is_ascii_alphanumeric(),
                _ => wanted.map_or(byte.is_ascii_digit(), |wanted| byte == wanted),
            };
            let Some(byte) = byte.filter(fits) else { return false };
            bytes.push(byte);
            rest = after;
        }
    }
}
