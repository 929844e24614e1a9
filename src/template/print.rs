//! Prints a number into its stencil: first the fields, which can be refused, then the id.

use super::date::DRIFT;
use super::digits::write_decimal;
use super::field::Field;
use super::fields::Fields;
use super::plan::{Plan, Scheme};
use super::scramble::Scrambler;
use super::text::Text;
use super::uuid::UuidBits;
use crate::calendar::LocalTime;
use crate::clock::UnixMs;
use crate::error::{Error, ErrorKind, Result, closest, excerpt};
use crate::snowflake::{Coordinates, Snowflake};

impl Plan {
    #[inline(always)]
    pub fn print_fields(&self, fields: &Fields<'_>, text: &mut Text) -> Result<()> {
        if fields.entries().len() != self.fields.len() {
            return Err(self.wrong_names(fields));
        }
        for field in &self.fields {
            let value = fields.get(&field.name).ok_or_else(|| self.wrong_names(fields))?;
            field.print(value, text.slot(field.place))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn print_snowflake(&self, at: Coordinates, text: &mut Text) -> Result<Snowflake> {
        let (id, time) = (self.layout.pack(at), self.layout.time_of(at.tick));
        if at.tick >= self.end {
            return Err(self.expired(time));
        }
        let local = self.print_date(time, text)?;
        let value = match &self.id.scheme {
            Scheme::Serial(serial) => serial
                .value(&self.layout, at, &local, self.reference_seconds())
                .ok_or_else(|| self.zone_strayed(time))?,
            _ => {
                self.check_readable(&local, time, text)?;
                id.into()
            }
        };
        self.id.radix.write(text.slot(self.id.place), value);
        if let Some(place) = self.worker {
            write_decimal(text.slot(place), at.worker.into());
        }
        if let Some(place) = self.sequence {
            write_decimal(text.slot(place), at.sequence.into());
        }
        self.seal(text).map(|()| id)
    }

    /// The date must be printed already, and the count must fit.
    pub fn print_count(&self, count: u64, text: &mut Text) -> Result<()> {
        self.id.radix.write(text.slot(self.id.place), count);
        self.seal(text)
    }

    pub fn print_uuid(&self, uuid: UuidBits, text: &mut Text) -> Result<()> {
        let local = self.print_date(uuid.time(), text)?;
        self.check_readable(&local, uuid.time(), text)?;
        uuid.print(self.id.radix, text.slot(self.id.place));
        self.seal(text)
    }

    #[inline(always)]
    pub fn print_date(&self, time: UnixMs, text: &mut Text) -> Result<LocalTime> {
        let local = self.zone.local(time).ok_or_else(|| unprintable_year(time, "0 to 9999"))?;
        self.dates
            .print(&local, time, text)
            .ok_or_else(|| unprintable_year(time, "2000 to 2099 that `%y` holds"))?;
        Ok(local)
    }

    /// Whether the format can print a number issued at `now`.
    pub fn check_alive(&self, now: UnixMs) -> Result<()> {
        if self.uses_snowflakes() && self.layout.tick_at(now)? >= self.end {
            return Err(self.expired(now));
        }
        self.print_date(now, &mut { self.stencil }).map(drop)
    }

    /// Never print a date that reading would refuse.
    #[inline(always)]
    fn check_readable(&self, local: &LocalTime, time: UnixMs, text: &Text) -> Result<()> {
        if DRIFT.contains(&(local.offset_seconds - self.reference_seconds())) {
            return Ok(());
        }
        self.check_strayed_date(time, text.as_bytes())
    }

    #[cold]
    fn check_strayed_date(&self, time: UnixMs, text: &[u8]) -> Result<()> {
        let agrees = |shown| self.dates.could_show(text, &shown, time, self.reference_seconds());
        if self.dates.read(text).is_ok_and(agrees) { Ok(()) } else { Err(self.zone_strayed(time)) }
    }

    #[inline(always)]
    fn seal(&self, text: &mut Text) -> Result<()> {
        if let Some(scrambler) = &self.id.scrambler {
            self.scramble(scrambler, text)?;
        }
        if let Some(check) = &self.check {
            check.print(text);
        }
        Ok(())
    }

    fn scramble(&self, scrambler: &Scrambler, text: &mut Text) -> Result<()> {
        let tweak = self.tweak(text.as_bytes());
        let refused = || ErrorKind::OutOfRange.error("FF1 refused the token; use another width");
        scrambler.scramble(&tweak, text.slot(self.id.place)).ok_or_else(refused)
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

    #[cold]
    fn expired(&self, time: UnixMs) -> Error {
        if self.end == self.layout.end() {
            return self.layout.outside_life(time);
        }
        ErrorKind::Expired.error(format!(
            "a snowflake of this width ends at {}, so it cannot hold {time}; widen it, or leave the \
             width out",
            self.layout.time_of(self.end)
        ))
    }

    #[cold]
    fn zone_strayed(&self, time: UnixMs) -> Error {
        ErrorKind::OutOfRange.error(format!(
            "at {time}, {} is too far from its reference offset {} for the date to be read back; \
             use a fixed offset",
            self.zone,
            self.zone.reference_offset()
        ))
    }
}

#[cold]
fn unprintable_year(time: UnixMs, years: &str) -> Error {
    let kind = if time > UnixMs::YEAR_2050 { ErrorKind::Expired } else { ErrorKind::OutOfRange };
    kind.error(format!("{time} is outside the years {years}; check the clock and the template"))
}
