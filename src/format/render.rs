//! Printing a number for an id that the caller already has.

use chrono::{DateTime, NaiveDate, Utc};

use super::definition::Format;
use super::number::OrderNumber;
use crate::error::{ErrorKind, Result};
use crate::snowflake::Snowflake;
use crate::token::{FieldValue, Fields, Id, IdKind};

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
    /// [`Config`](ErrorKind::Config) if the format takes no snowflake, lacks its key or is
    /// read-only.
    pub fn render(&self, id: Snowflake, fields: &Fields<'_>) -> Result<OrderNumber> {
        let IdKind::Snowflake(layout) = self.issuable_id()? else {
            return Err(self.takes_no("snowflake"));
        };
        layout.decompose(id)?;
        self.render_id(Id::Snowflake(layout.unpack(id)), fields)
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
        if self.issuable_id()? != IdKind::Count {
            return Err(self.takes_no("count"));
        }
        if count == 0 {
            return Err(ErrorKind::OutOfRange.error("counts start at 1, not 0"));
        }
        if count > self.largest_count() {
            return Err(ErrorKind::CounterFull.error(format!(
                "count {count} does not fit the counter, whose {} stop at {}; widen the counter",
                self.id_width(),
                self.largest_count()
            )));
        }
        self.render_id(Id::Count(count, time.into()), fields)
    }

    /// Like [`render_count`](Self::render_count), for a day in the format's zone.
    ///
    /// ```
    /// use orderflake::{Fields, Format};
    ///
    /// let format = Format::builder("{counter:3}/INV/{date:%(roman)/%Y}").zone("America/New_York").build()?;
    /// assert_eq!(format.render_count_on(7, "2027-01-01".parse()?, &Fields::new())?, "007/INV/I/2027");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`render_count`](Self::render_count).
    pub fn render_count_on(
        &self,
        count: u64,
        day: NaiveDate,
        fields: &Fields<'_>,
    ) -> Result<OrderNumber> {
        self.render_count(count, self.plan().dates.start_of(day)?.to_utc(), fields)
    }

    /// The number for a version 7 UUID that you already have.
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render), and [`OutOfRange`](ErrorKind::OutOfRange) for another
    /// version of UUID.
    #[cfg(feature = "uuid")]
    pub fn render_uuid(&self, uuid: uuid::Uuid, fields: &Fields<'_>) -> Result<OrderNumber> {
        if self.issuable_id()? != IdKind::Uuid {
            return Err(self.takes_no("UUID"));
        }
        let bits = crate::token::UuidBits::new(uuid.as_u128()).ok_or_else(|| {
            ErrorKind::OutOfRange.error(format!("{uuid} holds no time; give a version 7 UUID"))
        })?;
        self.render_id(Id::Uuid(bits), fields)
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
        let mut slots = self.plan().slots.text;
        field.print(&value.into(), &mut slots)?;
        Ok(slots.without_filler().as_str()[slots.place_without_filler(field.place).range()].into())
    }

    /// Checks field values ahead of time. Generators do so anyway, before they spend an id.
    ///
    /// # Errors
    ///
    /// [`Field`](ErrorKind::Field) for a field that is missing, unknown or cannot be printed;
    /// [`Config`](ErrorKind::Config) if the format is read-only.
    pub fn check_fields(&self, fields: &Fields<'_>) -> Result<()> {
        self.check_not_read_only()?;
        self.draft(fields).map(drop)
    }

    fn render_id(&self, id: Id, fields: &Fields<'_>) -> Result<OrderNumber> {
        self.complete(&self.draft(fields)?, id)?.ok_or_else(|| {
            ErrorKind::OutOfRange
                .error("this id has no number, as its check would not be one digit; use the next")
        })
    }
}
