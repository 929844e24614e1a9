//! Printing a number for an id that the caller already has.

use chrono::{DateTime, Utc};

use super::definition::Format;
use super::number::OrderNumber;
use crate::error::{Error, ErrorKind, Result, plural};
use crate::snowflake::Snowflake;
use crate::template::{FieldValue, Fields, Scheme};

impl Format {
    /// The number for a snowflake that you already have.
    ///
    /// ```
    /// use orderflake::{Fields, Format};
    ///
    /// let format = Format::builder("{date}{buyer:last4}{snowflake}").zone("Asia/Shanghai").build()?;
    /// let buyer = Fields::new().with("buyer", 238_039_615);
    /// let number = format.render("110611346230739181".parse()?, &buyer)?;
    /// assert_eq!(number, "2025110296150110611346230739181");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Field`](ErrorKind::Field) for a bad field; [`Expired`](ErrorKind::Expired) or
    /// [`OutOfRange`](ErrorKind::OutOfRange) for an id that the format cannot print;
    /// [`Config`](ErrorKind::Config) if the format takes no snowflake or lacks its key.
    pub fn render(&self, id: Snowflake, fields: &Fields<'_>) -> Result<OrderNumber> {
        let plan = self.plan();
        if !plan.uses_snowflakes() {
            return Err(self.takes_no("snowflake"));
        }
        plan.layout.decompose(id)?;
        let mut number = self.draft(fields)?;
        number.snowflake = Some(plan.print_snowflake(plan.layout.unpack(id), &mut number.text)?);
        Ok(number)
    }

    /// The number for a count that you keep yourself, such as an `AUTO_INCREMENT` column.
    ///
    /// ```
    /// use orderflake::{Fields, Format};
    ///
    /// let format = Format::new("SO-{date:%Y}-{counter:5}")?;
    /// let number = format.render_count(42, "2026-12-25T10:00:00Z".parse()?, &Fields::new())?;
    /// assert_eq!(number, "SO-2026-00042");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render), and [`CounterFull`](ErrorKind::CounterFull) for a count
    /// that outgrows its width.
    pub fn render_count(
        &self,
        count: u64,
        time: DateTime<Utc>,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        let plan = self.plan();
        if !matches!(plan.id.scheme, Scheme::Counter { .. }) {
            return Err(self.takes_no("count"));
        }
        if count == 0 {
            return Err(ErrorKind::OutOfRange.error("counts start at 1, not 0"));
        }
        if count > plan.largest_count() {
            return Err(ErrorKind::CounterFull.error(format!(
                "count {count} does not fit the counter's {}; widen the counter",
                plural(plan.id.place.width(), plan.id.radix.unit())
            )));
        }
        let mut number = self.draft(fields)?;
        plan.print_date(time.into(), &mut number.text)?;
        plan.print_count(count, &mut number.text)?;
        Ok(number)
    }

    /// The number for a version 7 UUID that you already have.
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render), and [`OutOfRange`](ErrorKind::OutOfRange) for another
    /// version of UUID.
    #[cfg(feature = "uuid")]
    pub fn render_uuid(&self, uuid: uuid::Uuid, fields: &Fields<'_>) -> Result<OrderNumber> {
        if !matches!(self.plan().id.scheme, Scheme::Uuid) {
            return Err(self.takes_no("UUID"));
        }
        let bits = crate::template::UuidBits::new(uuid.as_u128()).ok_or_else(|| {
            ErrorKind::OutOfRange.error(format!("{uuid} holds no time; give a version 7 UUID"))
        })?;
        let mut number = self.draft(fields)?;
        self.plan().print_uuid(bits, &mut number.text)?;
        Ok(number)
    }

    /// What one field prints for a value, so that a buyer's id and their order numbers can be
    /// routed to the same shard.
    ///
    /// ```
    /// let format = orderflake::Format::new("{buyer:mod32}-{counter:6}")?;
    /// let by_buyer = format.render_field("buyer", 90_417_321)?;
    /// let parts = format.parse("09-000042")?;
    /// assert_eq!(parts.field("buyer").map(|field| field.printed()), Some(&*by_buyer));
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Field`](ErrorKind::Field) for an unknown field, or a value that it cannot print.
    pub fn render_field<'v>(&self, name: &str, value: impl Into<FieldValue<'v>>) -> Result<String> {
        let field = self.plan().field(name)?;
        let mut text = self.plan().stencil;
        field.print(&value.into(), text.slot(field.place))?;
        Ok(text.as_str()[field.place.range()].to_owned())
    }

    /// Checks field values ahead of time. Generators do so anyway, before they spend an id.
    ///
    /// # Errors
    ///
    /// [`Field`](ErrorKind::Field) for a field that is missing, unknown or cannot be printed.
    pub fn check_fields(&self, fields: &Fields<'_>) -> Result<()> {
        self.plan().print_fields(fields, &mut { self.plan().stencil })
    }

    /// A number with its literals and fields, waiting for its id.
    #[inline]
    pub(crate) fn draft(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        self.require_key()?;
        let mut number = OrderNumber { text: self.plan().stencil, snowflake: None };
        self.plan().print_fields(fields, &mut number.text)?;
        Ok(number)
    }

    #[inline]
    pub(crate) fn require_key(&self) -> Result<()> {
        if self.plan().lacks_key() {
            return Err(ErrorKind::Config
                .error("a `scrambled` token cannot be printed without its key; call `with_key`"));
        }
        Ok(())
    }

    pub(crate) fn takes_no(&self, given: &str) -> Error {
        let wanted = match self.plan().id.scheme {
            Scheme::Snowflake | Scheme::Serial(_) => "a snowflake",
            Scheme::Counter { .. } => "a count",
            Scheme::Uuid => "a UUID",
        };
        ErrorKind::Config
            .error(format!("`{}` takes no {given}; it prints {wanted}", self.template()))
    }
}
