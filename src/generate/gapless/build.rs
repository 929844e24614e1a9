//! Building a gapless generator.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use super::GaplessGenerator;
use super::date_order::DateOrder;
use super::seen::Seen;
use super::shared::Shared;
use super::steady_clock::SteadyClock;
use super::trust::Trust;
use crate::error::{ErrorKind, Result};
use crate::format::Format;
use crate::generate::builder::GeneratorBuilder;
use crate::generate::order::Source;
use crate::store::GaplessStore;
use crate::threads::{Waiter, block_on, call_store};
use crate::token::IdKind;

impl GeneratorBuilder<Format> {
    /// Builds a generator that draws counts from `store` inside your transactions.
    ///
    /// A SQLite pool with the default `synchronous = FULL` is raised to `EXTRA`, without which a commit
    /// may not survive a power cut.
    ///
    /// # Errors
    ///
    /// As for `build`, and [`Config`](ErrorKind::Config) if the template has no counter, or if a
    /// [`store`](Self::store) or a [`counter_block`](Self::counter_block) above 1 has been set.
    pub async fn build_gapless<S: GaplessStore>(
        self,
        store: S,
    ) -> Result<GaplessGenerator<S::Database>> {
        self.start_gapless(store, Waiter::Task).await
    }

    /// Like [`build_gapless`](Self::build_gapless), for a program with no runtime.
    ///
    /// # Errors
    ///
    /// As for [`build_gapless`](Self::build_gapless).
    pub fn build_gapless_blocking<S: GaplessStore>(
        self,
        store: S,
    ) -> Result<GaplessGenerator<S::Database>> {
        block_on(self.start_gapless(store, Waiter::Thread))
    }

    async fn start_gapless<S: GaplessStore>(
        self,
        store: S,
        waiter: Waiter,
    ) -> Result<GaplessGenerator<S::Database>> {
        let refuse = |message| Err(ErrorKind::Config.error(message));
        let not_a_counter = "only a count can be gapless; use `{counter}` in the template";
        if self.subject.issuable_id()? != IdKind::Count {
            return refuse(not_a_counter);
        }
        if self.settings.counter_block.is_some_and(|block| block > 1) {
            return refuse("blocks of counts leave gaps; remove `counter_block`");
        }
        if self.settings.store.is_some() {
            return refuse("`build_gapless` takes the store as its argument; remove `store`");
        }
        let Self { subject, settings } = self.store(store.clone());
        let orders = settings.start_orders(subject, waiter).await?;
        let Source::Counter(counts) = orders.source.clone() else { return refuse(not_a_counter) };
        let checked = counts.clone();
        let (statements, trust) = call_store(move || {
            let statements =
                store.open_gapless(&checked.counter.guard().namespace.timeline_key())?;
            let trust = Trust::establish(checked, Box::new(store), statements.identity.clone())?;
            Ok((statements, trust))
        })
        .await?;

        let shared = Shared {
            clock: SteadyClock::new(counts.clock.clone()),
            orders,
            counts,
            statements,
            trust,
            committed_rows: Mutex::default(),
            seen: Seen::default(),
        };
        Ok(GaplessGenerator {
            shared: Arc::new(shared),
            date_order: DateOrder::Free,
            database: PhantomData,
        })
    }
}
