//! Orderflake beside the code that it replaces. Ends with the other's time divided by ours.
//!
//! Every side is on the classic layout, and is timed in bursts below its cap.

#[path = "support/timing.rs"]
mod timing;

use std::error::Error;
use std::fmt::Write as _;
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use chrono::{Datelike, NaiveDate, Utc};
use chrono_tz::Asia::Shanghai;
use ferroid::generator::AtomicSnowflakeGenerator;
use ferroid::id::SnowflakeTwitterId;
use ferroid::time::MonotonicClock;
use orderflake::{Fields, FileStore, Format, Layout, OrderGenerator, SnowflakeGenerator};
use regex::Regex;
use timing::{Contender, in_batches, on_two_threads, one_by_one, race};

const CARD: &str = "{date}{buyer:last4}{snowflake}";
const TWENTY_DIGITS: &str = "{date:%y%m%d}{buyer:last2}{serial}{check}";
const BUYER: u64 = 90_417_321;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let store = FileStore::open(&folder)?;
    let format = |template: &str, layout| {
        Format::builder(black_box(template)).zone("Asia/Shanghai").layout(layout).build()
    };
    let builder = || SnowflakeGenerator::builder(Layout::classic()).store(store.clone());
    let (ids, coarse_ids) = (builder().build()?, builder().coarse_clock().build()?);
    let card = format(CARD, Layout::classic())?;
    let orders = OrderGenerator::builder(card.clone()).ids(&ids).build()?;
    let coarse_orders = OrderGenerator::builder(card.clone()).ids(&coarse_ids).build()?;
    let number = |orders: &OrderGenerator| {
        orders.generate(&Fields::new().with("buyer", black_box(BUYER))).unwrap()
    };

    let epoch = Duration::from_millis(Layout::classic().epoch().timestamp_millis().try_into()?);
    let clock = MonotonicClock::<1>::with_epoch(epoch);
    let ferroid = AtomicSnowflakeGenerator::<SnowflakeTwitterId, _>::new(7, clock);
    let ferroid_id = || ferroid.next_id(|_| std::hint::spin_loop()).to_raw();
    let by_hand = || {
        let (date, id) = (Utc::now().with_timezone(&Shanghai).format("%Y%m%d"), ferroid_id());
        format!("{date}{:04}{id:019}", black_box(BUYER) % 10_000)
    };

    let samples: Vec<String> = (0..64).map(|_| number(&orders).into()).collect();
    let regex = Regex::new(r"^([0-9]{8})([0-9]{4})([0-9]{19})$")?;
    let by_regex = |text: &str| {
        let captures = regex.captures(text).unwrap();
        let date = NaiveDate::parse_from_str(&captures[1], "%Y%m%d").unwrap();
        (date, captures[2].parse::<u16>().unwrap(), captures[3].parse::<u64>().unwrap())
    };

    let last = AtomicU64::new(0);
    let swap = |unix_ms: u64| {
        let old = last.load(Ordering::Relaxed);
        last.compare_exchange(
            old,
            (old + 1).max(unix_ms << 12),
            Ordering::AcqRel,
            Ordering::Relaxed,
        )
    };
    let floor = || swap(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64);
    #[cfg(target_os = "linux")]
    let coarse_floor = || {
        let now = rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse);
        swap(now.tv_sec as u64 * 1000 + now.tv_nsec as u64 / 1_000_000)
    };
    let batch = || ids.generate_batch(1000).unwrap().for_each(|id| _ = black_box(id));

    println!("{:<20}{:>9}{:>11}", "nanoseconds each", "ours", "the other");
    let pairs = [
        ("generate", one_by_one(|| number(&orders)), one_by_one(by_hand)),
        ("generate_coarse", one_by_one(|| number(&coarse_orders)), one_by_one(by_hand)),
        ("generate_2_threads", on_two_threads(|| number(&orders)), on_two_threads(by_hand)),
        ("parse", each_of(&samples, |t| card.parse(t).unwrap()), each_of(&samples, by_regex)),
        ("id", one_by_one(|| ids.generate().unwrap()), one_by_one(floor)),
        ("id_coarse", one_by_one(|| coarse_ids.generate().unwrap()), one_by_one(ferroid_id)),
        ("id_batch", in_batches(1000, batch), one_by_one(ferroid_id)),
    ];
    let ratios = pairs.map(|(name, ours, other)| {
        let [ours, other] = race([ours, other]);
        println!("{name:<20}{ours:>9.1}{other:>11.1}");
        (name, other / ours)
    });

    // Bursts outrun the 100,000 a second of a 20-digit layout, so the lead has to absorb them.
    let twenty = format(TWENTY_DIGITS, Layout::sized(10, 100_000)?)?;
    let short_orders = OrderGenerator::builder(twenty.clone()).store(store.clone());
    let short_orders = short_orders.namespace("20").lease(Duration::from_secs(60));
    let short_orders = short_orders.max_lead(Duration::from_secs(20)).build()?;
    let short_samples: Vec<String> = (0..64).map(|_| number(&short_orders).into()).collect();
    let rows = vec![Fields::new().with("buyer", BUYER); 1000];
    let snowflake_me = snowflake_me::Snowflake::builder().machine_id(&|| Ok(1));
    let snowflake_me = snowflake_me.data_center_id(&|| Ok(1)).finalize()?;
    let snowid = snowid::SnowID::new(1)?;
    let mut reused = String::new();
    let tuned_write = || {
        let (now, suffix) = (Utc::now().with_timezone(&Shanghai), black_box(BUYER) % 10_000);
        let date = now.year() as u32 * 10_000 + now.month() * 100 + now.day();
        reused.clear();
        write!(reused, "{date}{suffix:04}{:019}", ferroid_id()).map(|()| black_box(&reused).len())
    };
    let read_all = |text: &str| {
        let parts = card.parse(text).unwrap();
        (parts.date(), parts.field("buyer").map(|buyer| buyer.printed().len()), parts.snowflake())
    };

    println!("\nwith no target");
    for (name, contender) in [
        ("generate, then borrow as &str", one_by_one(|| number(&orders).as_str().len())),
        ("one number of a batch of 1,000", in_batches(1000, || orders.generate_batch(&rows))),
        ("parse, then read three parts", each_of(&samples, read_all)),
        ("20 digits: generate", one_by_one(|| number(&short_orders))),
        ("20 digits: parse", each_of(&short_samples, |text| twenty.parse(text).unwrap())),
        #[cfg(target_os = "linux")]
        ("floor: coarse clock and one swap", one_by_one(coarse_floor)),
        ("snowflake_me: id", one_by_one(|| snowflake_me.next_id().unwrap())),
        ("snowid: id", one_by_one(|| snowid.generate())),
        ("tuned by hand: write!", one_by_one(tuned_write)),
        ("tuned by hand: slicing", each_of(&samples, |text| by_slicing(text).unwrap())),
    ] {
        println!("{name:<34}{:>6.1}", race([contender])[0]);
    }

    println!();
    for (name, ratio) in ratios {
        println!("ratio {name} {ratio:.2}");
    }
    Ok(())
}

fn each_of<'a, T>(texts: &'a [String], mut read: impl FnMut(&'a str) -> T + 'a) -> Contender<'a> {
    let mut texts = texts.iter().cycle();
    one_by_one(move || read(black_box(texts.next().unwrap())))
}

fn by_slicing(text: &str) -> Option<(NaiveDate, u16, u64)> {
    let part = |range: std::ops::Range<usize>| text.get(range)?.parse::<u16>().ok();
    let date = NaiveDate::from_ymd_opt(part(0..4)?.into(), part(4..6)?.into(), part(6..8)?.into())?;
    Some((date, part(8..12)?, text.get(12..)?.parse().ok()?))
}
