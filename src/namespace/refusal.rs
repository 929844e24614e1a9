//! Why a template is not admitted, in words and as data.

use super::Namespace;
use super::clashes::Standing;
use super::outline::{Outline, Relation};
use crate::error::{Clash, ClashKind, Error, ErrorKind};
use crate::format::Format;

impl Namespace {
    pub(super) fn refuse(
        &self,
        format: &Format,
        other: &Outline,
        standing: Standing,
        is_kept_apart: bool,
    ) -> Error {
        let outline = Outline::of(format);
        let clash = Clash {
            kind: outline.difference(other),
            template: format.template().into(),
            other: other.to_string(),
            example: outline.shared_text(other, format),
        };
        let as_typed = match outline.relation_as_printed(other) {
            Relation::Disjoint => ", apart from case and separators",
            _ => "",
        };
        let difference = match clash.kind {
            ClashKind::Text => "",
            ClashKind::Alphabet => ", but write the id in different alphabets",
            ClashKind::Scrambling => ", but one has another scrambling key or option, or none",
            ClashKind::Zone => ", but one is in a zone of another reference offset",
            ClashKind::Per => ", but do not keep their counts for the same fields",
            ClashKind::Reset => ", but restart their counts at different times",
        };
        let fix = match standing {
            Standing::New => "change back, or give the new template another prefix or length",
            Standing::OnRecord => "both have been used, so go on with another prefix or length",
        };
        let unless = if is_kept_apart {
            ""
        } else {
            "; if the two are for different tables, say so with `allow_overlap` or --allow-overlap"
        };
        let Clash { template, other, example, .. } = &clash;
        let error = ErrorKind::NamespaceMismatch.error(format!(
            "the template `{template}` and the template `{other}` of namespace `{}` could both print \
             `{example}`{as_typed}{difference}, so a number could repeat; {fix}{unless}",
            self.name
        ));
        error.about(clash)
    }

    /// For a template that could start, but not with the count of the one that it replaces.
    pub(super) fn refuse_to_replace(
        &self,
        format: &Format,
        earlier: &Format,
        cause: &str,
    ) -> Error {
        let (template, other) = (format.template().to_owned(), earlier.template().to_owned());
        let error = ErrorKind::NamespaceMismatch.error(format!(
            "the template `{template}` cannot replace `{other}` in namespace `{}`: {cause}",
            self.name
        ));
        let kind = Outline::of(format).difference(&Outline::of(earlier));
        error.about(Clash { kind, template, other, example: format.example().into() })
    }
}
