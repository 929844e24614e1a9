//! The source behind `{uuid}`.

use std::sync::Mutex;

use uuid::{ContextV7, Timestamp, Uuid};

use crate::clock::TimeSource;
use crate::error::{ErrorKind, Result};
use crate::format::{Draft, Format, OrderNumber};
use crate::generate::health::Health;
use crate::threads::{ForkGuard, lock};
use crate::token::{Id, UuidBits};

pub(crate) struct UuidSource {
    /// Keeps UUIDs rising within a millisecond, and when the clock steps back.
    context: Mutex<ContextV7>,
    pub clock: TimeSource,
    fork: ForkGuard,
}

impl UuidSource {
    pub fn new(clock: TimeSource) -> Result<Self> {
        Ok(Self { context: Mutex::new(ContextV7::new()), clock, fork: ForkGuard::new()? })
    }

    pub fn print(&self, format: &Format, draft: &Draft) -> Result<OrderNumber> {
        loop {
            if let Some(number) = format.complete(draft, Id::Uuid(self.next()?))? {
                return Ok(number);
            }
        }
    }

    fn next(&self) -> Result<UuidBits> {
        self.fork.check()?;
        let now = self.clock.now();
        let uuid = u64::try_from(now.0).ok().filter(|&ms| ms < 1 << 48).and_then(|ms| {
            let (seconds, nanos) = (ms / 1000, (ms % 1000) as u32 * 1_000_000);
            let time = Timestamp::from_unix(&*lock(&self.context), seconds, nanos);
            UuidBits::new(Uuid::new_v7(time).as_u128())
        });
        uuid.ok_or_else(|| {
            ErrorKind::OutOfRange.error(format!("a UUID cannot hold {now}; check the clock"))
        })
    }

    pub fn health(&self) -> Health {
        Health::unreserved(self.fork.check().err())
    }
}
