//! How a snowflake's 63 bits are shared out.

use std::fmt;
use std::time::Duration;

use chrono::{DateTime, Datelike, Utc};

use super::{Coordinates, Snowflake, SnowflakeParts, Tick};
use crate::error::{Error, ErrorKind, Result};
use crate::time::UnixMs;

const DEFAULT_EPOCH: UnixMs = UnixMs(1_735_689_600_000);
const LONGEST_LIFE_MS: u64 = 36_500 * 86_400_000;

/// How many workers issue how many ids a tick, and since when.
///
/// `snowflake = (ticks since the epoch * workers + worker) * sequences + sequence`. The counts need
/// not be powers of two, so a layout sized to the shop gives shorter numbers.
///
/// ```
/// use orderflake::Layout;
///
/// let discord = Layout::classic().with_epoch("2015-01-01T00:00:00Z".parse()?)?;
/// let parts = discord.decompose("175928847299117063".parse()?)?;
/// assert_eq!(parts.time().to_string(), "2016-04-30 11:18:25.796 UTC");
/// assert_eq!((parts.datacenter(), parts.machine(), parts.sequence()), (1, 0, 7));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    epoch: UnixMs,
    tick_ms: u32,
    workers: u32,
    machines: u32,
    sequences: u32,
    end: Tick,
    sequence_first: bool,
}

impl Layout {
    /// The 1+41+5+5+12 bit snowflake: 32 datacenters of 32 machines, 4,096 ids a millisecond each.
    ///
    /// Like every layout, it starts at 2025-01-01T00:00:00Z unless given [another
    /// epoch](Self::with_epoch).
    pub const fn classic() -> Self {
        Self {
            epoch: DEFAULT_EPOCH,
            tick_ms: 1,
            workers: 1024,
            machines: 32,
            sequences: 4096,
            end: Tick(1 << 41),
            sequence_first: false,
        }
    }

    /// A layout for up to `workers` processes that each issue up to `per_second` ids a second.
    ///
    /// The tick is the finest of 1, 10 and 100 ms that holds a whole number of at least 100 ids,
    /// or else one second.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) if a count is zero, or the two together overflow 63 bits.
    pub fn sized(workers: u32, per_second: u32) -> Result<Self> {
        if workers == 0 || per_second == 0 {
            return Err(
                ErrorKind::Config.error("a layout needs at least 1 worker and 1 id a second")
            );
        }
        let ticks_a_second = [1000, 100, 10]
            .into_iter()
            .find(|&ticks| per_second.is_multiple_of(ticks) && per_second / ticks >= 100)
            .unwrap_or(1);
        let tick = Duration::from_secs(1) / ticks_a_second;
        Self::custom(tick, 1, workers, per_second / ticks_a_second)
    }

    /// A layout with every count spelled out. `sequences` is ids a tick for each worker.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) unless the tick is whole milliseconds that divide a second,
    /// and the counts are positive and fit 63 bits together.
    pub fn custom(tick: Duration, datacenters: u32, machines: u32, sequences: u32) -> Result<Self> {
        let Some(tick_ms) =
            (1..=1000).find(|&ms| 1000 % ms == 0 && Duration::from_millis(ms) == tick)
        else {
            return Err(ErrorKind::Config.error(format!(
                "a tick of {tick:?} is not whole milliseconds that divide a second; \
                 use one such as 1, 10, 100 or 1000 ms"
            )));
        };
        if [datacenters, machines, sequences].contains(&0) {
            return Err(ErrorKind::Config
                .error("a layout needs at least 1 datacenter, machine and sequence"));
        }
        let too_many = || {
            ErrorKind::Config.error(format!(
                "{datacenters} datacenters x {machines} machines x {sequences} sequences leave no \
                 room for the time; lower one of them"
            ))
        };
        let workers = datacenters.checked_mul(machines).ok_or_else(too_many)?;
        let ticks = (1 << 63) / (u64::from(workers) * u64::from(sequences));
        if ticks == 0 {
            return Err(too_many());
        }
        let end = Tick(ticks.min(LONGEST_LIFE_MS / tick_ms));
        Ok(Self {
            epoch: DEFAULT_EPOCH,
            tick_ms: tick_ms as u32,
            workers,
            machines,
            sequences,
            end,
            sequence_first: false,
        })
    }

    /// The same layout, counted from another epoch.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) unless the epoch is a multiple of the tick, in the years 1 to
    /// 9000.
    pub fn with_epoch(self, epoch: DateTime<Utc>) -> Result<Self> {
        if !(1..=9000).contains(&epoch.year()) {
            return Err(ErrorKind::Config
                .error(format!("the epoch {epoch:?} is out of range; use the years 1 to 9000")));
        }
        if !epoch.timestamp_subsec_nanos().is_multiple_of(self.tick_ms * 1_000_000) {
            return Err(ErrorKind::Config.error(format!(
                "the epoch {epoch:?} is not a multiple of the {} ms tick; round it to a whole second",
                self.tick_ms
            )));
        }
        Ok(Self { epoch: epoch.into(), ..self })
    }

    /// The same layout with the sequence above the worker, as Sonyflake has it:
    /// `snowflake = (ticks * sequences + sequence) * workers + worker`. `{serial}` is unaffected.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let sonyflake = orderflake::Layout::custom(Duration::from_millis(10), 1, 65_536, 256)?
    ///     .with_epoch("2014-09-01T00:00:00Z".parse()?)?
    ///     .with_sequence_first();
    /// assert_eq!(u64::from(sonyflake.compose(sonyflake.epoch(), 7, 2)?), 2 << 16 | 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub const fn with_sequence_first(self) -> Self {
        Self { sequence_first: true, ..self }
    }

    /// Whether the sequence is [above the worker](Self::with_sequence_first).
    #[inline]
    pub fn is_sequence_first(&self) -> bool {
        self.sequence_first
    }

    /// The time of the first tick.
    pub fn epoch(&self) -> DateTime<Utc> {
        self.epoch.to_utc()
    }

    /// The first instant that the layout cannot hold: at most 36,500 days after the epoch.
    pub fn expires(&self) -> DateTime<Utc> {
        self.time_of(self.end).to_utc()
    }

    /// The resolution of an id's time.
    pub fn tick(&self) -> Duration {
        Duration::from_millis(self.tick_ms.into())
    }

    /// The number of datacenters.
    pub fn datacenters(&self) -> u32 {
        self.workers / self.machines
    }

    /// The number of machines in each datacenter.
    pub fn machines(&self) -> u32 {
        self.machines
    }

    /// How many generators can run at once: datacenters times machines.
    #[inline]
    pub fn workers(&self) -> u32 {
        self.workers
    }

    /// How many ids one worker can issue in a tick.
    #[inline]
    pub fn sequences(&self) -> u32 {
        self.sequences
    }

    /// How many ids one worker can issue in a second.
    pub fn per_second(&self) -> u64 {
        u64::from(self.sequences) * u64::from(1000 / self.tick_ms)
    }

    /// The worker that is this machine of this datacenter.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](ErrorKind::OutOfRange) if the layout has no such datacenter or machine.
    pub fn worker(&self, datacenter: u32, machine: u32) -> Result<u32> {
        check_below("datacenter", datacenter, self.datacenters())?;
        check_below("machine", machine, self.machines)?;
        Ok(datacenter * self.machines + machine)
    }

    /// The id with these parts. `time` is rounded down to its tick.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](ErrorKind::OutOfRange) for a part that the layout does not hold, and
    /// [`Expired`](ErrorKind::Expired) for a time past its end.
    pub fn compose(&self, time: DateTime<Utc>, worker: u32, sequence: u32) -> Result<Snowflake> {
        check_below("worker", worker, self.workers)?;
        check_below("sequence", sequence, self.sequences)?;
        Ok(self.pack(Coordinates { tick: self.tick_at(time.into())?, worker, sequence }))
    }

    /// The parts of an id.
    ///
    /// # Errors
    ///
    /// [`OutOfRange`](ErrorKind::OutOfRange) if the id is past the layout's end.
    pub fn decompose(&self, id: Snowflake) -> Result<SnowflakeParts> {
        let Coordinates { tick, worker, sequence } = self.unpack(id);
        if tick >= self.end {
            return Err(ErrorKind::OutOfRange.error(format!(
                "snowflake {id} is past the layout's end, {}; check that the layout is the one \
                 that issued it",
                self.time_of(self.end)
            )));
        }
        let (datacenter, machine) = (worker / self.machines, worker % self.machines);
        Ok(SnowflakeParts {
            time: self.time_of(tick).to_utc(),
            worker,
            datacenter,
            machine,
            sequence,
        })
    }

    /// The lowest id whose time is `time` or later, for range queries.
    ///
    /// The ids dated from `a` up to `b` are `first_id_at(a)..first_id_at(b)`.
    ///
    /// # Errors
    ///
    /// As for [`compose`](Self::compose).
    pub fn first_id_at(&self, time: DateTime<Utc>) -> Result<Snowflake> {
        let mut tick = self.tick_at(time.into())?;
        if self.time_of(tick).to_utc() < time {
            tick = self.tick_at(self.time_of(tick + 1))?;
        }
        Ok(self.pack(Coordinates { tick, worker: 0, sequence: 0 }))
    }

    /// The first tick past the layout's life.
    #[inline]
    pub(crate) fn end(&self) -> Tick {
        self.end
    }

    #[inline]
    pub(crate) fn tick_ms(&self) -> u64 {
        self.tick_ms.into()
    }

    #[inline]
    pub(crate) fn ids_per_tick(&self) -> u64 {
        u64::from(self.workers) * u64::from(self.sequences)
    }

    #[inline]
    pub(crate) fn time_of(&self, tick: Tick) -> UnixMs {
        UnixMs(self.epoch.0 + (tick.0 * self.tick_ms()).cast_signed())
    }

    /// The tick that holds `time`, even past the layout's end; `None` before the epoch.
    #[inline]
    pub(crate) fn ticks_until(&self, time: UnixMs) -> Option<Tick> {
        let elapsed = u64::try_from(time.0.checked_sub(self.epoch.0)?).ok()?;
        Some(Tick(elapsed / self.tick_ms()))
    }

    /// The tick that holds `time`, if it is within the layout's life.
    #[inline]
    pub(crate) fn living_tick(&self, time: UnixMs) -> Option<Tick> {
        self.ticks_until(time).filter(|&tick| tick < self.end)
    }

    pub(crate) fn tick_at(&self, time: UnixMs) -> Result<Tick> {
        self.living_tick(time).ok_or_else(|| self.outside_life(time))
    }

    #[cold]
    pub(crate) fn outside_life(&self, time: UnixMs) -> Error {
        if time < self.epoch {
            return ErrorKind::OutOfRange.error(format!(
                "{time} is before the layout's epoch, {}; check the clock, or use an earlier epoch",
                self.epoch
            ));
        }
        ErrorKind::Expired.error(format!(
            "the layout ends at {}, so it cannot hold {time}; check the clock, or move to a new layout",
            self.time_of(self.end)
        ))
    }

    #[inline]
    pub(crate) fn pack(&self, at: Coordinates) -> Snowflake {
        let (high, radix, low) = if self.sequence_first {
            (at.sequence, self.workers, at.worker)
        } else {
            (at.worker, self.sequences, at.sequence)
        };
        let within_tick = u64::from(high) * u64::from(radix) + u64::from(low);
        Snowflake(at.tick.0 * self.ids_per_tick() + within_tick)
    }

    #[inline]
    pub(crate) fn unpack(&self, id: Snowflake) -> Coordinates {
        let (tick, rest) = (id.0 / self.ids_per_tick(), id.0 % self.ids_per_tick());
        let (workers, sequences) = (u64::from(self.workers), u64::from(self.sequences));
        let (worker, sequence) = if self.sequence_first {
            (rest % workers, rest / workers)
        } else {
            (rest / sequences, rest % sequences)
        };
        Coordinates { tick: Tick(tick), worker: worker as u32, sequence: sequence as u32 }
    }
}

fn check_below(part: &str, value: u32, count: u32) -> Result<()> {
    if value < count {
        return Ok(());
    }
    Err(ErrorKind::OutOfRange
        .error(format!("the layout has no {part} {value}; use one from 0 to {}", count - 1)))
}

impl Default for Layout {
    /// The [classic](Self::classic) layout.
    fn default() -> Self {
        Self::classic()
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { epoch, tick_ms, machines, sequences, .. } = self;
        let datacenters = self.datacenters();
        write!(
            f,
            "{datacenters} x {machines} workers, {sequences} ids per {tick_ms} ms, from {epoch}"
        )?;
        f.write_str(if self.sequence_first { ", sequence first" } else { "" })
    }
}
