//! The tick that each thread printed last.
//!
//! All the snowflakes of a tick have the same date, and differ from their serials by the same
//! amount. Under load, nearly every number can reuse both.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::snowflake::Tick;

#[derive(Clone, Copy, Debug)]
pub(super) struct LastTick {
    /// Tells one compiled template's ticks from another's.
    template: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Printed {
    /// As [`LocalTime::digits`](crate::time::LocalTime::digits).
    pub date: u64,
    /// A snowflake less its token's value, wrapping.
    pub offset: u64,
}

thread_local! {
    static LAST: Cell<(u64, Tick, Printed)> =
        const { Cell::new((0, Tick(0), Printed { date: 0, offset: 0 })) };
}

impl LastTick {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { template: NEXT.fetch_add(1, Ordering::Relaxed) }
    }

    #[inline(always)]
    pub fn get(self, tick: Tick) -> Option<Printed> {
        let (template, last, printed) = LAST.get();
        (template == self.template && last == tick).then_some(printed)
    }

    #[inline(always)]
    pub fn set(self, tick: Tick, printed: Printed) {
        LAST.set((self.template, tick, printed));
    }
}
