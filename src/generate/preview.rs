//! What a generator would do, found out without writing anything.

use super::builder::GeneratorBuilder;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Draft, Format, OrderNumber};
use crate::namespace::{Namespace, Rules, StoredCount};
use crate::threads::{block_on, call_store};
use crate::time::{UnixMs, When};
use crate::token::{Fields, Id, IdKind};

/// What a counter would issue, if its generator were built now. Made by
/// [`GeneratorBuilder::preview`].
///
/// It reserves nothing, so another caller may get the number: show it, but never save it.
#[derive(Clone, Debug)]
pub struct Preview {
    format: Format,
    draft: Draft,
    time: UnixMs,
    outlook: Outlook,
    /// `None` if the template is refused.
    count: Option<StoredCount>,
}

/// What becomes of the count.
#[derive(Clone, Debug)]
pub enum Outlook {
    /// It goes on from earlier numbers, of this template or another, or from where it was set.
    CarriesOn,
    /// It has not been used, and begins with its first count.
    StartsAnew,
    /// The generator would not start, the count is full, or the date is out of order. The error may
    /// have a [`clash`](Error::clash).
    Refused(Error),
}

impl Preview {
    pub(super) fn new(
        format: Format,
        draft: Draft,
        time: UnixMs,
        count: Result<StoredCount>,
    ) -> Result<Self> {
        let (outlook, count) = match count {
            Ok(count) if count.last == 0 => (Outlook::StartsAnew, Some(count)),
            Ok(count) => (Outlook::CarriesOn, Some(count)),
            Err(error) if is_refusal(&error) => (Outlook::Refused(error), None),
            Err(error) => return Err(error),
        };
        let mut preview = Self { format, draft, time, outlook, count };
        if count.is_some() && preview.next().is_none() {
            preview.outlook = Outlook::Refused(preview.format.counter_full(&preview.draft, time));
        }
        Ok(preview)
    }

    /// Whether the count carries on, starts anew or is refused.
    pub fn outlook(&self) -> &Outlook {
        &self.outlook
    }

    /// The next number, unless it is refused. Processes that hold blocks use those up first.
    pub fn next(&self) -> Option<OrderNumber> {
        self.numbers_from(0).next()?.ok()
    }

    /// The numbers that would follow one another if the next count were raised to at least `count`.
    /// They end with the error that would end them.
    pub fn numbers_from(&self, count: u64) -> impl Iterator<Item = Result<OrderNumber>> {
        let first = self.count.map_or(u64::MAX, |stored| count.max(stored.last.saturating_add(1)));
        let number =
            |count| self.format.complete(&self.draft, Id::Count(count, self.time)).transpose();
        let end = std::iter::once_with(|| match &self.outlook {
            Outlook::Refused(error) => Err(error.clone()),
            _ => Err(self.format.counter_full(&self.draft, self.time)),
        });
        self.format.allowed_counts().within(first..u64::MAX).filter_map(number).chain(end)
    }

    /// The lowest count that [`set_next`](crate::OrderGenerator::set_next) would take. `None` if it
    /// would take none.
    pub fn lowest_count(&self) -> Option<u64> {
        self.format.allowed_counts().above(self.count?.spent).next()
    }

    /// The format's [warnings](Format::warnings).
    pub fn warnings(&self) -> Vec<String> {
        self.format.warnings()
    }
}

fn is_refusal(error: &Error) -> bool {
    error.clash().is_some()
        || matches!(error.kind(), ErrorKind::Template | ErrorKind::Stopped | ErrorKind::OutOfOrder)
}

impl GeneratorBuilder<Format> {
    /// What the generator would issue next. It writes nothing, and leaves the template off the record,
    /// so a settings screen can call it on every key press. The call blocks on the store.
    ///
    /// ```
    /// use orderflake::{Fields, Format, MemoryStore, OrderGenerator, Outlook, When};
    ///
    /// let (store, old) = (MemoryStore::new(), Format::new("INV-{counter:4}")?);
    /// OrderGenerator::builder(old.clone()).store(store.clone()).build()?.generate(&Fields::new())?;
    ///
    /// let new = Format::builder("RE-{counter:5}").replaces(old).build()?;
    /// let preview = OrderGenerator::builder(new).store(store).preview(When::Now, &Fields::new())?;
    /// assert!(matches!(preview.outlook(), Outlook::CarriesOn));
    /// assert_eq!(preview.next().unwrap(), "RE-00002");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) if the template has no counter, [`Field`](ErrorKind::Field) for a
    /// bad field, or the store's own error. A template that is refused is an [`Outlook`].
    pub fn preview(&self, when: impl Into<When>, fields: &Fields<'_>) -> Result<Preview> {
        block_on(self.look_ahead(when.into(), fields))
    }

    /// Like [`preview`](Self::preview), without blocking the runtime.
    ///
    /// # Errors
    ///
    /// As for [`preview`](Self::preview).
    #[cfg(feature = "tokio")]
    pub async fn preview_async(
        &self,
        when: impl Into<When>,
        fields: &Fields<'_>,
    ) -> Result<Preview> {
        self.look_ahead(when.into(), fields).await
    }

    async fn look_ahead(&self, when: When, fields: &Fields<'_>) -> Result<Preview> {
        let (format, rules) = (self.subject.clone(), self.settings.rules.clone());
        if format.issuable_id()? != IdKind::Count {
            return Err(format.takes_no("count to preview"));
        }
        let namespace =
            self.settings.namespace_in_store("a preview needs a store; call `store`")?;
        let (draft, time) =
            (format.draft(fields)?, format.time_of(when, self.settings.clock().now())?);
        call_store(move || {
            let count = stored_count(&namespace, &format, &rules, &draft, time);
            Preview::new(format, draft, time, count)
        })
        .await
    }
}

/// It makes the checks that `build` does.
fn stored_count(
    namespace: &Namespace,
    format: &Format,
    rules: &Rules,
    draft: &Draft,
    time: UnixMs,
) -> Result<StoredCount> {
    namespace.check_open(Some(format), rules)?;
    let records = namespace.admit(format, rules)?.counts()?;
    namespace.store.check_keeps_counts()?;
    if namespace.are_counts_stopped()? {
        return Err(namespace.counts_are_stopped());
    }
    namespace.stored_count(&records.count_of(draft, time)?.name)
}
