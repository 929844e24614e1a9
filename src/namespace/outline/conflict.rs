//! Whether two templates can print one text, and if so, whether it means the same id in both.

use super::typed::Separators;
use super::{Kind, Outline};
use crate::catalog::valid_in_all;
use crate::error::ClashKind;
use crate::format::Format;
use crate::template::{Mask, Search, Use};
use crate::text::{Chars, Values};
use crate::token::{Content, Role, Slot, Stencil};

/// How many texts to try for one that passes both templates' checks.
const MAX_TRIES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// They have no text in common.
    Disjoint,
    /// Each text that they share has the same count or snowflake in both.
    Aligned,
    Conflicting,
}

impl Outline {
    pub(in crate::namespace) fn relation_as_printed(&self, other: &Self) -> Relation {
        if self.starts_differently(other) || self.common_texts(other)().is_none() {
            Relation::Disjoint
        } else if self.conflicting_texts(other)().is_none() {
            Relation::Aligned
        } else {
            Relation::Conflicting
        }
    }

    /// Its numbers as typed, with a count of any width and no check.
    pub(in crate::namespace) fn frames(&self) -> Stencil {
        let mut stencil = self.as_typed(Separators::None).stencil();
        stencil.pieces.retain(|piece| piece.role != Role::Check);
        for piece in stencil.pieces.iter_mut().filter(|piece| piece.role == Role::Id) {
            let any = |width| Values::any(Chars::ALPHANUMERIC, width);
            piece.content = Content::Slot((1..=piece.max_length() + 1).map(any).collect());
        }
        stencil
    }

    /// Whether their numbers look the same, although they count differently.
    pub(in crate::namespace) fn is_recount_of(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.meaning() != other.meaning()
    }

    /// Whether they are one template, apart from the key and the zone.
    pub(in crate::namespace) fn is_alike_but_for_settings(&self, other: &Self) -> bool {
        self.key.is_some() == other.key.is_some()
            && *self == Self { key: self.key.clone(), offset: self.offset.clone(), ..other.clone() }
    }

    /// The likeliest reason why two that share a text cannot be used together.
    pub(in crate::namespace) fn difference(&self, other: &Self) -> ClashKind {
        if self.id != other.id || self.count_prefix() != other.count_prefix() {
            ClashKind::Text
        } else if self.alphabet.characters() != other.alphabet.characters() {
            ClashKind::Alphabet
        } else if (&self.key, self.scrambles_each) != (&other.key, other.scrambles_each) {
            ClashKind::Scrambling
        } else if self.offset != other.offset {
            ClashKind::Zone
        } else if self.per_bytes() != other.per_bytes() {
            ClashKind::Per
        } else if self.reset != other.reset {
            ClashKind::Reset
        } else {
            ClashKind::Text
        }
    }

    /// Whether they share a text that has its id in the same place in both.
    pub(super) fn may_place_ids_alike(&self, other: &Self) -> bool {
        let is_alike = |_, [a, b]: [Use; 2]| (a.role == Role::Id) == (b.role == Role::Id);
        let search = Search::new([&self.stencil(), &other.stencil()], is_alike);
        search.with_all_wanted().common_text().is_some()
    }

    /// A number that both could print, perhaps apart from case, separators and the count's width.
    pub(in crate::namespace) fn shared_text(&self, other: &Self, format: &Format) -> String {
        if self.relation_as_printed(other) == Relation::Disjoint {
            let [ours, theirs] = [self, other].map(|outline| outline.as_typed(Separators::None));
            return ours.common_texts(&theirs)().unwrap_or_else(|| format.example().into());
        }
        let mut texts = self.conflicting_texts(other);
        let first = texts().unwrap_or_else(|| {
            texts = self.common_texts(other);
            texts().unwrap_or_else(|| format.example().into())
        });
        let builder = Format::builder(other.to_string()).read_only();
        let theirs =
            other.mask.iter().fold(builder, |builder, mask| builder.mask(mask)).build().ok();
        let mut texts = std::iter::from_fn(texts).take(MAX_TRIES);
        let formats: Vec<_> = [format].into_iter().chain(&theirs).collect();
        valid_in_all(&formats, || texts.next()).unwrap_or(first)
    }

    /// A shortcut for the many templates that differ in their first literals.
    fn starts_differently(&self, other: &Self) -> bool {
        let literals = self.kinds().zip(other.kinds()).map_while(|pair| match pair {
            (Kind::Literal(a), Kind::Literal(b)) => Some(a == b),
            _ => None,
        });
        self.mask == other.mask && !{ literals }.all(|is_same| is_same)
    }

    fn common_texts(&self, other: &Self) -> Texts {
        let mut search =
            Search::new([&self.masked_stencil(), &other.masked_stencil()], |_, _| true);
        Box::new(move || search.common_text())
    }

    /// The common texts that may stand for two different ids.
    fn conflicting_texts(&self, other: &Self) -> Texts {
        let writes_ids_alike = (&self.id, &self.key, &self.offset, &self.mask)
            == (&other.id, &other.key, &other.offset, &other.mask)
            && self.alphabet.characters() == other.alphabet.characters()
            && self.scrambles_each == other.scrambles_each
            && (!self.scrambles_each || self.shares_counts_with(other));
        if !writes_ids_alike {
            return self.common_texts(other);
        }
        // A serial's value, and any scrambled one, depends on the dates beside it.
        let depends_on_dates = self.id == "serial" || self.key.is_some();
        let may_differ_in_padding =
            !depends_on_dates && !self.has_varying_field() && !other.has_varying_field();
        let padding = self.alphabet.padding();
        let differs = move |byte, [a, b]: [Use; 2]| {
            let is_significant = |used: Use| match used.role {
                Role::Id => used.ends_piece || byte != padding || !may_differ_in_padding,
                Role::Check => true,
                Role::Date(_) | Role::Coordinate(_) => depends_on_dates,
                Role::Literal | Role::Field(_) => false,
            };
            let ends_id = |used: Use| used.role == Role::Id && used.ends_piece;
            ends_id(a) != ends_id(b)
                || (a.role != b.role && (is_significant(a) || is_significant(b)))
        };
        let mut search = Search::new([&self.stencil(), &other.stencil()], differs);
        Box::new(move || search.common_text())
    }

    fn masked_stencil(&self) -> Stencil {
        let slots = self.stencil();
        let mask = self.mask.as_ref().and_then(|mask| Mask::new(mask, &slots).ok());
        mask.map_or(slots, |mask| mask.stencil)
    }

    fn stencil(&self) -> Stencil {
        let any = |chars: Chars, widths: std::ops::RangeInclusive<usize>| {
            Content::Slot(widths.map(|width| Values::any(chars, width)).collect())
        };
        // In an inferred outline, a mark may have been a literal.
        let or_mark = |chars: Chars, kind: &Kind| {
            if self.is_inferred { chars.union(Chars::of(kind.mark().as_bytes())) } else { chars }
        };
        let mut stencil = Stencil::EMPTY;
        for kind in self.kinds() {
            let (role, content) = match kind {
                Kind::Literal(literal) => (Role::Literal, Content::Literal(*literal)),
                Kind::Date(directive) => {
                    (Role::Date(*directive), Content::Slot(directive.widths(&(0..=9999))))
                }
                Kind::Field(chars, widths) => (Role::Field(0), any(*chars, widths.clone())),
                Kind::Coordinate(part, width) => {
                    (Role::Coordinate(*part), any(or_mark(Chars::DIGITS, kind), *width..=*width))
                }
                Kind::Id(widths) if self.is_inferred && !self.is_counter() => {
                    (Role::Id, any(or_mark(self.alphabet.chars(), kind), widths.clone()))
                }
                Kind::Id(widths) => {
                    let values =
                        self.key.is_none().then(|| u64::from(self.is_counter())..=u64::MAX);
                    (Role::Id, Slot::new(self.alphabet, widths.clone()).content(values))
                }
                Kind::Check(_, chars, width) => (Role::Check, any(*chars, *width..=*width)),
            };
            // It fitted when it was recorded.
            let _ = stencil.push(role, content);
        }
        stencil
    }
}

/// Gives another text at each call.
type Texts = Box<dyn FnMut() -> Option<String>>;
