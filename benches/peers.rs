//! Orderflake beside the code that it replaces. Ends with the other's time divided by ours.
//!
//! Templates are given at run time. Arguments select the rows whose names contain any of them.

#[path = "support/by_hand.rs"]
mod by_hand;
#[path = "support/timing.rs"]
mod timing;

use std::error::Error;
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use chrono::{NaiveDate, Utc};
use chrono_tz::Asia::Shanghai;
use ferroid::generator::AtomicSnowflakeGenerator;
use ferroid::id::SnowflakeTwitterId;
use ferroid::time::MonotonicClock;
use orderflake::{Fields, FileStore, Format, Layout, OrderGenerator, SnowflakeGenerator};
use regex::Regex;
use timing::{Contender, in_batches, on_two_threads, one_by_one, race};

/// The README's format.
const SHORT: &str = "{date:%y%m%d}{buyer:last2}{serial}{check}";
const LONG: &str = "{date}{buyer:last4}{snowflake}";
const COUNTED: &str = "SO-{date:%Y}-{counter:7}";
const BUYER: u64 = 90_417_321;

fn main() -> Result<(), Box<dyn Error>> {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let is_selected = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));

    let folder = tempfile::tempdir()?;
    let store = FileStore::open(&folder)?;
    let format = |template: &str, layout| {
        Format::builder(black_box(template)).zone("Asia/Shanghai").layout(layout).build()
    };
    let number = |orders: &OrderGenerator| {
        orders.generate(&Fields::new().with("buyer", black_box(BUYER))).unwrap()
    };
    let samples = |orders| Vec::from_iter((0..64).map(|_| String::from(number(orders))));

    // Bursts outrun this layout's 10,000 ids a second, so the lead has to absorb them.
    let layout = Layout::sized(100, 10_000)?;
    let short = format(SHORT, layout)?;
    let short_orders = OrderGenerator::builder(short.clone()).store(store.clone());
    let short_orders = short_orders.namespace("short").lease(Duration::from_secs(600));
    let short_orders = short_orders.max_lead(Duration::from_secs(200)).build()?;
    let short_samples = samples(&short_orders);

    let ids = SnowflakeGenerator::builder(Layout::classic()).store(store.clone()).build()?;
    let long = format(LONG, Layout::classic())?;
    let long_orders = OrderGenerator::builder(long.clone()).ids(&ids).build()?;
    let long_samples = samples(&long_orders);

    let epoch = Duration::from_millis(Layout::classic().epoch().timestamp_millis().try_into()?);
    let clock = MonotonicClock::<1>::with_epoch(epoch);
    let ferroid = AtomicSnowflakeGenerator::<SnowflakeTwitterId, _>::new(7, clock);
    let ferroid_id = || ferroid.next_id(|_| std::hint::spin_loop()).to_raw();
    let today = |pattern| Utc::now().with_timezone(&Shanghai).format(pattern);

    let generate = || _ = black_box(number(&short_orders).as_str());
    let usual_generate = || {
        let (suffix, serial) = (black_box(BUYER) % 100, ferroid_id() % 100_000_000_000);
        let mut number = format!("{}{suffix:02}{serial:011}", today("%y%m%d"));
        number.push(char::from(b'0' + by_hand::damm(number.as_bytes())));
        number
    };
    let position = AtomicU64::new(0);
    let specialised_number = || by_hand::generate(&position, black_box(BUYER));
    let specialised_generate = || _ = black_box(str::from_utf8(&specialised_number()).unwrap());

    let parse = |text: &str| {
        let parts = short.parse(text).unwrap();
        let buyer = parts.field("buyer").unwrap().printed();
        black_box((parts.date().unwrap(), buyer, u64::from(parts.snowflake().unwrap())));
    };
    let short_regex = Regex::new(r"^([0-9]{6})([0-9]{2})([0-9]{11})[0-9]$")?;
    let usual_parse = |text: &str| {
        let captures = short_regex.captures(text).unwrap();
        assert_eq!(by_hand::damm(text.as_bytes()), 0);
        let date = NaiveDate::parse_from_str(&captures[1], "%y%m%d").unwrap();
        let snowflake = by_hand::snowflake(date, captures[3].parse().unwrap()).unwrap();
        black_box((date, &captures[2], snowflake));
    };
    let specialised_parse = |text| by_hand::parse(text).unwrap();

    // The specialised code prints and reads the very same numbers.
    for text in [&short_samples[0], str::from_utf8(&specialised_number())?] {
        let parts = short.parse_exact(text)?;
        let ours = (parts.date().unwrap(), "21", parts.snowflake().unwrap().into());
        assert_eq!(by_hand::parse(text), Some(ours));
    }

    let long_number = || number(&long_orders);
    let usual_long_number =
        || format!("{}{:04}{:019}", today("%Y%m%d"), black_box(BUYER) % 10_000, ferroid_id());
    let long_regex = Regex::new(r"^([0-9]{8})([0-9]{4})([0-9]{19})$")?;
    let usual_long_parse = |text: &str| {
        let captures = long_regex.captures(text).unwrap();
        let date = NaiveDate::parse_from_str(&captures[1], "%Y%m%d").unwrap();
        (date, captures[2].parse::<u16>().unwrap(), captures[3].parse::<u64>().unwrap())
    };

    let last = AtomicU64::new(0);
    let clock_and_swap = || {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
        let old = last.load(Ordering::Relaxed);
        last.compare_exchange(old, (old + 1).max(now << 12), Ordering::AcqRel, Ordering::Relaxed)
    };
    let batch = || ids.generate_batch(1000).unwrap().for_each(|id| _ = black_box(id));

    println!("{:<22}{:>9}{:>11}", "nanoseconds each", "ours", "the other");
    let (shorts, longs) = (&short_samples, &long_samples);
    let mut ratios = Vec::new();
    for (name, ours, other) in [
        ("generate_usual", one_by_one(generate), one_by_one(usual_generate)),
        ("generate_specialised", one_by_one(generate), one_by_one(specialised_generate)),
        ("parse_usual", each_of(shorts, parse), each_of(shorts, usual_parse)),
        ("parse_specialised", each_of(shorts, parse), each_of(shorts, specialised_parse)),
        ("generate", one_by_one(long_number), one_by_one(usual_long_number)),
        ("generate_2_threads", on_two_threads(long_number), on_two_threads(usual_long_number)),
        ("parse", each_of(longs, |t| long.parse(t).unwrap()), each_of(longs, usual_long_parse)),
        ("id", one_by_one(|| ids.generate().unwrap()), one_by_one(clock_and_swap)),
        ("id_batch", in_batches(1000, batch), one_by_one(ferroid_id)),
    ] {
        if is_selected(name) {
            let [ours, other] = race([ours, other]);
            println!("{name:<22}{ours:>9.1}{other:>11.1}");
            ratios.push((name, other / ours));
        }
    }

    let counted = format(COUNTED, Layout::classic())?;
    let counts = OrderGenerator::builder(counted.clone()).store(store.clone());
    let counts = counts.namespace("counted").counter_block(1_000_000).build()?;
    let next_count = || counts.generate(&Fields::new()).unwrap();
    let count_samples = Vec::from_iter((0..64).map(|_| String::from(next_count())));
    let on_day = |day: u64| {
        let time = layout.epoch() + Duration::from_secs(day * 7 * 86_400);
        let id = layout.compose(time, 7, 42).unwrap();
        String::from(short.render(id, &Fields::new().with("buyer", BUYER)).unwrap())
    };
    let scattered = Vec::from_iter((1..=64).map(on_day));
    let rows = vec![Fields::new().with("buyer", BUYER); 1000];
    let snowflake_me = snowflake_me::Snowflake::builder().machine_id(&|| Ok(1));
    let snowflake_me = snowflake_me.data_center_id(&|| Ok(1)).finalize()?;
    let snowid = snowid::SnowID::new(1)?;

    println!("\nalone");
    for (name, contender) in [
        ("parse, each of another day", each_of(&scattered, parse)),
        ("one number of a batch of 1,000", in_batches(1000, || long_orders.generate_batch(&rows))),
        ("counter: generate from a block", one_by_one(|| next_count().as_str().len())),
        ("counter: parse", each_of(&count_samples, |text| counted.parse(text).unwrap().counter())),
        ("snowflake_me: id", one_by_one(|| snowflake_me.next_id().unwrap())),
        ("snowid: id", one_by_one(|| snowid.generate())),
    ] {
        if is_selected(name) {
            println!("{name:<34}{:>6.1}", race([contender])[0]);
        }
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
