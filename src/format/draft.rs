//! Printing a number in two steps: its fields, and then its id.

use super::{Format, OrderNumber};
use crate::error::{Error, ErrorKind, Result, plural};
use crate::text::Text;
use crate::token::{Fields, Id, IdKind};

/// A number that has its literals and fields, and waits for its id.
#[derive(Clone, Debug)]
pub(crate) struct Draft(OrderNumber);

impl Draft {
    #[inline]
    pub fn new(slots: Text) -> Self {
        Self(OrderNumber::new(slots, None))
    }

    #[cfg(feature = "generate")]
    pub fn slots(&self) -> &Text {
        &self.0.text
    }

    /// Call it only once [`Format::print_id`] has succeeded.
    #[inline]
    pub fn into_number(self) -> OrderNumber {
        self.0
    }
}

impl Format {
    /// The kind of id that the format prints, or why it cannot print.
    pub(crate) fn issuable_id(&self) -> Result<IdKind> {
        self.check_not_read_only()?;
        self.check_has_key()?;
        self.plan().id.kind().ok_or_else(|| self.takes_no("id"))
    }

    pub(crate) fn check_has_key(&self) -> Result<()> {
        if self.plan().id.lacks_key() {
            return Err(ErrorKind::Config
                .error("a `scrambled` token cannot be printed without its key; call `with_key`"));
        }
        Ok(())
    }

    pub(super) fn check_not_read_only(&self) -> Result<()> {
        if self.is_read_only() {
            return Err(ErrorKind::Config.error(format!(
                "`{}` is read-only, so it cannot print numbers; use another format for new ones",
                self.template()
            )));
        }
        Ok(())
    }

    pub(crate) fn takes_no(&self, given: &str) -> Error {
        let (template, wanted) = (self.template(), self.plan().id.noun());
        ErrorKind::Config.error(format!("`{template}` takes no {given}; it prints {wanted}"))
    }

    /// A draft with only its literals.
    #[inline]
    pub(crate) fn blank(&self) -> Draft {
        Draft::new(self.plan().slots.text)
    }

    /// The first step of printing. It can be refused, so it comes before an id is spent.
    #[inline]
    pub(crate) fn print_fields(&self, fields: &Fields<'_>, blank: &mut Draft) -> Result<()> {
        self.plan().print_fields(fields, &mut blank.0.text)
    }

    /// The second step. Returns `false` if the id has no number, which a check algorithm may decide.
    #[inline]
    pub(crate) fn print_id(&self, Draft(number): &mut Draft, id: Id) -> Result<bool> {
        let plan = self.plan();
        if let Id::Snowflake(at) = id {
            number.snowflake = Some(plan.id.layout().pack(at));
        }
        if !plan.print_id(id, &mut number.text)? {
            return Ok(false);
        }
        if !plan.is_plain {
            number.text = plan.to_number(&number.text);
        }
        Ok(true)
    }

    pub(crate) fn draft(&self, fields: &Fields<'_>) -> Result<Draft> {
        let mut draft = self.blank();
        self.print_fields(fields, &mut draft)?;
        Ok(draft)
    }

    /// `None` if the id has no number.
    pub(crate) fn complete(&self, draft: &Draft, id: Id) -> Result<Option<OrderNumber>> {
        let mut draft = draft.clone();
        Ok(self.print_id(&mut draft, id)?.then(|| draft.into_number()))
    }

    /// 0 if the format has no counter.
    pub(crate) fn largest_count(&self) -> u64 {
        self.plan().id.counter().map_or(0, |counter| counter.largest)
    }

    /// As in "4 digits".
    pub(super) fn id_width(&self) -> String {
        let slot = &self.plan().id.slot;
        plural(slot.place.width(), slot.alphabet.unit())
    }
}
