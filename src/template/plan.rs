//! A compiled template. It has the one path that prints a number, and the one that reads it.

use super::mask::Mask;
use crate::error::{Error, ErrorKind, Result, closest, excerpt};
use crate::text::{Place, Text};
use crate::token::{Check, Dates, Field, Fields, Id, IdToken, ReadError, Reading, Reason, Stencil};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// The number before any mask. Every token's place is a place in this.
    pub slots: Stencil,
    pub dates: Dates,
    pub fields: Vec<Field>,
    pub id: IdToken,
    /// Whether the slots are the number, with no mask and no filler.
    pub is_plain: bool,
    pub(super) literals: Vec<Place>,
    pub check: Option<Check>,
    pub(super) mask: Option<Mask>,
}

impl Plan {
    /// The padded text: the number with its mask, at its greatest length.
    pub fn stencil(&self) -> &Stencil {
        self.mask.as_ref().map_or(&self.slots, |mask| &mask.stencil)
    }

    pub fn has_mask(&self) -> bool {
        self.mask.is_some()
    }

    pub fn to_padded(&self, slots: &Text) -> Text {
        self.mask.as_ref().map_or(*slots, |mask| mask.add(slots))
    }

    pub fn to_slots(&self, padded: &Text) -> Text {
        self.mask.as_ref().map_or(*padded, |mask| mask.remove(padded.as_bytes(), self.slots.text))
    }

    #[inline]
    pub fn to_number(&self, slots: &Text) -> Text {
        match &self.mask {
            Some(mask) => mask.add(slots),
            None if self.is_plain => *slots,
            None => slots.without_filler(),
        }
    }

    /// Where a token's place is in the padded text.
    pub fn padded_place(&self, place: Place) -> Place {
        self.mask.as_ref().map_or(place, |mask| mask.place(place))
    }

    /// The first step of printing. It can be refused, so it comes before an id is spent.
    #[inline]
    pub fn print_fields(&self, fields: &Fields<'_>, slots: &mut Text) -> Result<()> {
        if fields.entries().len() != self.fields.len() {
            return Err(self.wrong_names(fields));
        }
        for field in &self.fields {
            field.print(fields.get(&field.name).ok_or_else(|| self.wrong_names(fields))?, slots)?;
        }
        Ok(())
    }

    /// The second step. Returns `false` if the check has no value for this id.
    #[inline]
    pub fn print_id(&self, id: Id, slots: &mut Text) -> Result<bool> {
        self.id.print(id, &self.dates, slots)?;
        Ok(self.print_check(slots))
    }

    #[inline]
    pub fn print_check(&self, slots: &mut Text) -> bool {
        self.check.as_ref().is_none_or(|check| check.print(slots))
    }

    /// `slots` must be as long as the stencil. The error is the first met; see `diagnose`.
    pub fn read(&self, slots: &[u8]) -> Result<Reading, ReadError> {
        let differs =
            |place: &&Place| slots[place.range()] != self.slots.text.as_bytes()[place.range()];
        if let Some(&place) = self.literals.iter().find(differs) {
            return Err(Reason::Unexpected.at(place));
        }
        if let Some(field) = self.fields.iter().find(|field| !field.could_print(slots)) {
            return Err(Reason::Not("a value that this field can print").at(field.place));
        }
        let reading = self.id.read(&self.dates, slots)?;
        match &self.check {
            Some(check) if !check.holds(slots) => Err(Reason::Check.at(check.place)),
            _ => Ok(reading),
        }
    }

    /// The error to report for slots that hold the right kinds of character. A failed check comes
    /// first, since one mistyped character explains any impossible value.
    #[cold]
    pub fn diagnose(&self, slots: &[u8], error: ReadError) -> ReadError {
        let in_field = |field: &Field| {
            let failed = field.spec.fails_check(&slots[field.place.range()]);
            failed.then_some(Reason::ParentCheck.at(field.place))
        };
        match &self.check {
            Some(check) if !check.holds(slots) => Reason::Check.at(check.place),
            _ => self.fields.iter().find_map(in_field).unwrap_or(error),
        }
    }

    pub fn field(&self, name: &str) -> Result<&Field> {
        self.fields.iter().find(|field| field.name == name).ok_or_else(|| self.unknown_field(name))
    }

    fn unknown_field(&self, name: &str) -> Error {
        let names: Vec<_> = self.fields.iter().map(|field| field.name.as_str()).collect();
        let fix = match closest(name, names.iter().copied()) {
            Some(known) => format!("did you mean `{known}`?"),
            None if names.is_empty() => "it takes none".into(),
            None => format!("it takes {}", names.join(", ")),
        };
        ErrorKind::Field.error(format!("the template has no field `{}`; {fix}", excerpt(name)))
    }

    #[cold]
    fn wrong_names(&self, given: &Fields<'_>) -> Error {
        let names = || given.entries().iter().map(|&(name, _)| name);
        for (index, name) in names().enumerate() {
            if let Err(unknown) = self.field(name) {
                return unknown;
            }
            if names().take(index).any(|earlier| earlier == name) {
                return ErrorKind::Field.error(format!("field `{name}` is given twice; keep one"));
            }
        }
        let missing = self.fields.iter().filter(|field| given.get(&field.name).is_none());
        let missing: Vec<_> = missing.map(|field| format!("`{}`", field.name)).collect();
        ErrorKind::Field.error(format!("missing field {}; give it a value", missing.join(", ")))
    }
}
