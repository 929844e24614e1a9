//! Comparing templates as people type them: in any case, and with any separators or none.

use super::{Kind, Outline, Relation, Segment};
use crate::text::normalize;

/// Stands for every character that parsing passes over.
pub(super) const SEPARATOR: char = ' ';

/// Which separators a comparison looks at. Their kinds never matter.
#[derive(Clone, Copy)]
pub(super) enum Separators {
    None,
    /// Those that end a group of digits or a token, but not the dash of `SO-`.
    AfterGroups,
    All,
}

impl Outline {
    /// `SO-{counter:5}` and `so{counter:5}` are aligned, since parsing reads them as one number.
    ///
    /// Where a token varies in length, separators say where it ends, and may keep two apart:
    ///
    /// | one | the other | relation |
    /// |---|---|---|
    /// | `INV-0001`, growing | `INV-2026-0001` | disjoint: that is not count 20,260,001 |
    /// | `AB1-0001` | `AB-10001` | disjoint: one is the other with a wider counter |
    /// | `AB-0001` | `AB/0001` | aligned |
    /// | `AB-0001` | `AB0001` | conflicting: one number, but a frame cannot find the field's end |
    pub(in crate::namespace) fn relation_as_typed(&self, other: &Self) -> Relation {
        let typed = |kept| [self, other].map(|outline| outline.as_typed(kept));
        let with = |kept| {
            let [ours, theirs] = typed(kept);
            ours.relation_as_printed(&theirs)
        };
        let unless_separators_keep_apart = |relation| {
            let [ours, theirs] = typed(Separators::None);
            let is_one_number = ours.may_place_ids_alike(&theirs)
                || with(Separators::AfterGroups) != Relation::Disjoint;
            match relation {
                Relation::Disjoint if is_one_number && !self.shares_counts_with(other) => {
                    Relation::Conflicting
                }
                _ => relation,
            }
        };
        let relation = match with(Separators::None) {
            Relation::Disjoint => Relation::Disjoint,
            _ if self.has_varying_field() || other.has_varying_field() => {
                unless_separators_keep_apart(with(Separators::All))
            }
            Relation::Conflicting if self.grows() || other.grows() => {
                unless_separators_keep_apart(with(Separators::AfterGroups))
            }
            relation => relation,
        };
        match relation {
            // A mask can print what is a literal in the other.
            Relation::Disjoint => self.relation_as_printed(other),
            // Typing changes no permutation, but a parent's own separators are part of the tweak.
            Relation::Aligned if self.scrambles_each && !self.per().eq(other.per()) => {
                Relation::Conflicting
            }
            relation => relation,
        }
    }

    /// With its literals as parsing sees them, and no mask. With `All`, each segment keeps its index.
    pub(super) fn as_typed(&self, kept: Separators) -> Self {
        let character =
            |kind: &Kind| if let Kind::Literal(literal) = kind { *literal } else { '0' };
        let text: String = self.kinds().map(character).collect();
        let mut keys = normalize::significant(&text, "").into_iter().peekable();
        let mut segments = Vec::new();
        let mut is_after_group = false;
        for (segment, (offset, _)) in self.segments.iter().zip(text.char_indices()) {
            let key = keys.next_if(|key| key.span.start == offset);
            let kind = match (&key, &segment.kind, kept) {
                (Some(key), Kind::Literal(_), _) => Kind::Literal(normalize::shape(key.character)),
                (Some(_), token, _) => token.clone(),
                (None, _, Separators::All) => Kind::Literal(SEPARATOR),
                (None, _, Separators::AfterGroups) if is_after_group => Kind::Literal(SEPARATOR),
                (None, ..) => continue,
            };
            is_after_group = key.is_some_and(|key| key.character.is_ascii_digit());
            segments.push(Segment { kind, per: segment.per });
        }
        Self { segments, mask: None, ..self.clone() }
    }

    fn per(&self) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(|segment| segment.per.is_some())
    }
}
