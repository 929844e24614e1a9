//! The generator of order numbers.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::counts::Counts;
use super::health::Health;
use super::snowflakes::SnowflakeGenerator;
use super::tally::Scope;
use crate::clock::UnixMs;
use crate::error::{ErrorKind, Result};
use crate::format::{Format, OrderNumber};
use crate::snowflake::Coordinates;
use crate::template::{Fields, Scheme};

/// Issues order numbers that never repeat. Build one when the program starts, and clone it freely.
///
/// It draws on snowflakes, a shared count or UUIDs, whichever the template prints. For snowflakes,
/// all that is said of [`SnowflakeGenerator`] holds here too.
///
/// ```
/// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
///
/// let format = Format::new("{date}{buyer:last4}{snowflake}")?;
/// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
///
/// let number = orders.generate(&Fields::new().with("buyer", 90_417_321))?;
/// assert_eq!(orders.format().parse(&number)?.snowflake(), number.snowflake());
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone)]
pub struct OrderGenerator {
    pub(super) format: Format,
    pub(super) source: Source,
}

#[derive(Clone)]
pub(super) enum Source {
    Snowflakes(SnowflakeGenerator),
    Counts(Arc<Counts>),
    #[cfg(feature = "uuid")]
    Uuids(Arc<super::uuids::Uuids>),
}

impl OrderGenerator {
    /// The next number. If none can be issued now, it waits for up to
    /// [`max_wait`](super::GeneratorBuilder::max_wait), unless waiting cannot help.
    ///
    /// # Errors
    ///
    /// [`Field`](ErrorKind::Field) for a bad field, which spends no id or count;
    /// [`CounterFull`](ErrorKind::CounterFull); or as for [`SnowflakeGenerator::generate`].
    #[inline]
    pub fn generate(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        self.generate_with(fields, |ids| ids.issue(1), |counts, scope| counts.draw(scope, 1))
    }

    /// The next number, without ever waiting.
    ///
    /// A counter with no count at hand refuses, and has one fetched for the next call.
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate), with [`retry_after`](crate::Error::retry_after).
    #[inline]
    pub fn try_generate(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        self.generate_with(fields, SnowflakeGenerator::try_issue, Counts::try_draw)
    }

    /// Like [`generate`](Self::generate), without blocking the Tokio runtime, whose timer must be
    /// enabled. Cancelling it may leave a gap in a count.
    ///
    /// ```
    /// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> orderflake::Result<()> {
    /// let format = Format::new("SO-{counter:5}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build_async().await?;
    /// assert_eq!(orders.generate_async(&Fields::new()).await?, "SO-00001");
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate).
    #[cfg(feature = "tokio")]
    pub async fn generate_async(&self, fields: &Fields<'_>) -> Result<OrderNumber> {
        let mut number = self.format.draft(fields)?;
        match &self.source {
            Source::Snowflakes(ids) => {
                self.print_snowflake(ids.issue_async().await?, &mut number)?
            }
            Source::Counts(counts) => {
                let scope = self.print_period(counts.clock.now(), &mut number)?;
                let count = match counts.draw_spare(&scope, 1)? {
                    Some(count) => count,
                    None => {
                        let counts = counts.clone();
                        crate::threads::unblock(move || counts.draw(&scope, 1)).await?
                    }
                };
                self.format.plan().print_count(count, &mut number.text)?;
            }
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => {
                self.format.plan().print_uuid(uuids.next()?, &mut number.text)?
            }
        }
        Ok(number)
    }

    /// One number for each set of fields, as for an import. Snowflakes take one clock reading and
    /// one atomic swap; a counter takes one durable step for each count that it touches.
    ///
    /// ```
    /// use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    ///
    /// let format = Format::new("{shop:2}-{counter:3,per=shop}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// let rows = [7, 9, 7].map(|shop| Fields::new().with("shop", shop));
    /// assert_eq!(orders.generate_batch(&rows)?, ["07-001", "09-001", "07-002"]);
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`generate`](Self::generate) and [`SnowflakeGenerator::generate_batch`]. All fields
    /// are checked before anything is spent.
    pub fn generate_batch(&self, rows: &[Fields<'_>]) -> Result<Vec<OrderNumber>> {
        let mut numbers = Vec::with_capacity(rows.len());
        for (index, fields) in rows.iter().enumerate() {
            numbers.push(
                self.format.draft(fields).map_err(|e| e.context(format_args!("row {index}")))?,
            );
        }
        match &self.source {
            Source::Snowflakes(ids) => {
                let mut batch = ids.generate_batch(rows.len())?;
                for (number, at) in
                    numbers.iter_mut().zip(std::iter::from_fn(|| batch.next_coordinates()))
                {
                    self.print_snowflake(at, number)?;
                }
            }
            Source::Counts(counts) => {
                let now = counts.clock.now();
                let mut by_scope: HashMap<_, Vec<_>> = HashMap::new();
                for number in &mut numbers {
                    by_scope.entry(self.print_period(now, number)?).or_default().push(number);
                }
                for (scope, numbers) in by_scope {
                    let first = counts.draw(&scope, numbers.len() as u64)?;
                    for (number, count) in numbers.into_iter().zip(first..) {
                        self.format.plan().print_count(count, &mut number.text)?;
                    }
                }
            }
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => {
                for number in &mut numbers {
                    self.format.plan().print_uuid(uuids.next()?, &mut number.text)?;
                }
            }
        }
        Ok(numbers)
    }

    /// Makes the current period's next count at least `next`, for a shop that is moving in. It
    /// never lowers a count, and later periods still start at 1.
    ///
    /// `fields` needs only the counter's `per=` field, if it has one. The call blocks on the store.
    ///
    /// ```
    /// # use orderflake::{Fields, Format, MemoryStore, OrderGenerator};
    /// let format = Format::new("SO-{counter:5}")?;
    /// let orders = OrderGenerator::builder(format).store(MemoryStore::new()).build()?;
    /// orders.start_count_at(4711, &Fields::new())?;
    /// assert_eq!(orders.generate(&Fields::new())?, "SO-04711");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) if the template has no counter; otherwise as for
    /// [`generate`](Self::generate).
    pub fn start_count_at(&self, next: u64, fields: &Fields<'_>) -> Result<()> {
        let plan = self.format.plan();
        let (Source::Counts(counts), Scheme::Counter { per }) = (&self.source, plan.id.scheme)
        else {
            return Err(self.format.takes_no("count"));
        };
        let mut number = OrderNumber { text: plan.stencil, snowflake: None };
        if let Some(field) = per.map(|index| &plan.fields[index]) {
            let value = fields.get(&field.name).ok_or_else(|| {
                ErrorKind::Field
                    .error(format!("missing field `{}`; say whose count to set", field.name))
            })?;
            field.print(value, number.text.slot(field.place))?;
        }
        counts.raise(&self.print_period(counts.clock.now(), &mut number)?, next)
    }

    /// The format, which also parses the numbers.
    pub fn format(&self) -> &Format {
        &self.format
    }

    /// The source of ids, to [share](super::GeneratorBuilder::ids) with another format. `None` for
    /// counters and UUIDs.
    pub fn ids(&self) -> Option<&SnowflakeGenerator> {
        if let Source::Snowflakes(ids) = &self.source { Some(ids) } else { None }
    }

    /// A snapshot for readiness probes and metrics.
    pub fn health(&self) -> Health {
        match &self.source {
            Source::Snowflakes(ids) => ids.health(),
            Source::Counts(counts) => counts.health(),
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => uuids.health(),
        }
    }

    #[inline]
    fn generate_with(
        &self,
        fields: &Fields<'_>,
        issue: impl FnOnce(&SnowflakeGenerator) -> Result<Coordinates>,
        draw: impl FnOnce(&Counts, &Scope) -> Result<u64>,
    ) -> Result<OrderNumber> {
        let mut number = OrderNumber { text: self.format.plan().stencil, snowflake: None };
        self.fill(&mut number, fields, issue, draw)?;
        Ok(number)
    }

    /// Apart from its caller, so that the number is printed where it will stay, and not moved.
    #[inline(never)]
    fn fill(
        &self,
        number: &mut OrderNumber,
        fields: &Fields<'_>,
        issue: impl FnOnce(&SnowflakeGenerator) -> Result<Coordinates>,
        draw: impl FnOnce(&Counts, &Scope) -> Result<u64>,
    ) -> Result<()> {
        let plan = self.format.plan();
        plan.print_fields(fields, &mut number.text)?;
        match &self.source {
            Source::Snowflakes(ids) => self.print_snowflake(issue(ids)?, number),
            Source::Counts(counts) => {
                let scope = self.print_period(counts.clock.now(), number)?;
                plan.print_count(draw(counts, &scope)?, &mut number.text)
            }
            #[cfg(feature = "uuid")]
            Source::Uuids(uuids) => plan.print_uuid(uuids.next()?, &mut number.text),
        }
    }

    /// The printed date comes from the id, never from a second clock reading.
    #[inline(always)]
    fn print_snowflake(&self, at: Coordinates, number: &mut OrderNumber) -> Result<()> {
        number.snowflake = Some(self.format.plan().print_snowflake(at, &mut number.text)?);
        Ok(())
    }

    /// The printed date and the count's period come from one instant.
    fn print_period(&self, now: UnixMs, number: &mut OrderNumber) -> Result<Scope> {
        let plan = self.format.plan();
        let local = plan.print_date(now, &mut number.text)?;
        Ok(Scope::new(plan, &local, &number.text))
    }
}

impl fmt::Debug for OrderGenerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OrderGenerator")
            .field("format", &self.format)
            .field("health", &self.health())
            .finish()
    }
}
