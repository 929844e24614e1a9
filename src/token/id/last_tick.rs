//! The tick that each thread printed last.
//!
//! All the snowflakes of a tick have the same date, and differ from their serials by the same
//! amount. Under load nearly every number can reuse both, which saves a fifth of its time.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::snowflake::Tick;
use crate::text::{Place, Text};

const MAX_DATE_BYTES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct LastTick {
    /// Tells one compiled template's ticks from another's.
    template: u64,
}

#[derive(Clone, Copy)]
struct Printed {
    template: u64,
    tick: Tick,
    date: [u8; MAX_DATE_BYTES],
    /// A snowflake less its token's value, wrapping.
    offset: u64,
}

thread_local! {
    static LAST: Cell<Option<Printed>> = const { Cell::new(None) };
}

impl LastTick {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { template: NEXT.fetch_add(1, Ordering::Relaxed) }
    }

    /// If this is the tick that was kept, prints its date and gives its offset.
    #[inline]
    pub fn reuse(self, tick: Tick, date: Place, text: &mut Text) -> Option<u64> {
        let last = LAST.get().filter(|last| (last.template, last.tick) == (self.template, tick))?;
        text.slot(date).copy_from_slice(&last.date[..date.width()]);
        Some(last.offset)
    }

    pub fn keep(self, tick: Tick, printed_date: &[u8], offset: u64) {
        let mut date = [0; MAX_DATE_BYTES];
        if let Some(start) = date.get_mut(..printed_date.len()) {
            start.copy_from_slice(printed_date);
            LAST.set(Some(Printed { template: self.template, tick, date, offset }));
        }
    }
}
