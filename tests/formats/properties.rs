//! Seeded properties. A failure names its seed.

use fastrand::Rng;
use orderflake::chrono::{DateTime, TimeDelta, Utc};
use orderflake::{Catalog, ErrorKind, Fields, Format, Layout, Limit, OrderNumber};

use crate::basics::{at, ms};

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "{date}", "{date:%y%m%d}", "{date:%Y}", "{date:%y%m}", "{date:%y%j}", "{date:%d.%m.%Y}",
    "{date:%H}", "{date:%H%M}", "{date:%H:%M:%S}", "{date:%H%M%S%3f}", "{date:%m%d}", "{date:%S}",
    "{worker}", "{sequence}", "{a:last4}", "{b:mod32}", "{c:hash3}", "{d:3}", "{e:text2}",
    "{f:x=W|y=7}", "-", "/", " ", "SO", "7", "заказ", "订单", "{{", "#",
];

#[rustfmt::skip]
const IDS: &[&str] = &[
    "{snowflake}", "{snowflake:base32}", "{snowflake:22}", "{serial}", "{serial}", "{serial}",
    "{serial:base32}", "{serial:20}", "{serial:scrambled}", "{snowflake:scrambled,base32}",
    "{counter:6}", "{counter:5,base32}", "{counter:7,scrambled}", "",
];

/// Each zone with an instant at which its clocks or its date change.
const CHANGES: &[(&str, &str)] = &[
    ("UTC", "2028-02-29T00:00:00Z"),
    ("+05:45", "2026-12-31T18:15:00Z"),
    ("Asia/Shanghai", "2026-12-31T16:00:00Z"),
    ("America/New_York", "2026-11-01T06:00:00Z"),
    ("Europe/Berlin", "2026-03-29T01:00:00Z"),
    ("America/Santiago", "2026-04-05T03:00:00Z"),
    ("America/Havana", "2026-11-01T05:00:00Z"),
    ("Australia/Lord_Howe", "2026-04-04T15:00:00Z"),
    ("Antarctica/Troll", "2026-10-25T01:00:00Z"),
    ("Africa/Casablanca", "2026-02-15T02:00:00Z"),
    ("Pacific/Kiritimati", "2026-06-30T10:00:00Z"),
];

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// An accepted format, and an instant at which its zone does something awkward.
fn random_format(rng: &mut Rng, most_tokens: usize) -> (Format, DateTime<Utc>) {
    loop {
        let mut tokens: Vec<_> =
            (0..rng.usize(..=most_tokens)).map(|_| pick(rng, TOKENS)).collect();
        tokens.insert(rng.usize(..=tokens.len()), pick(rng, IDS));
        tokens.push(pick(rng, &["", "", "{check}", "{check:luhn}", "{check:mod97}"]));
        let tick = ms(pick(rng, &[1, 2, 10, 40, 100, 125, 1000]));
        let layout = Layout::custom(tick, rng.u32(1..4), rng.u32(1..300), rng.u32(1..5000));
        let epoch = at("2025-01-01T00:00:00Z") - TimeDelta::seconds(rng.i64(0..100_000_000));
        let layout = layout.unwrap().with_epoch(epoch).unwrap();
        let (zone, change) = pick(rng, CHANGES);
        if let Ok(format) = Format::builder(tokens.concat()).zone(zone).layout(layout).build() {
            #[cfg(feature = "scramble")]
            let format = format.with_key(&crate::scrambled::key());
            return (format, at(change));
        }
    }
}

/// Prints a random id from around `change`, and asserts that it reads back.
fn round_trip(rng: &mut Rng, format: &Format, change: DateTime<Utc>) -> OrderNumber {
    let reach = pick(rng, &[2, 7_200_000, 100_000_000, 10_000_000_000]);
    let time = change + TimeDelta::milliseconds(rng.i64(-reach..reach));
    let (id, small) = (rng.u64(..).to_string(), rng.u64(..1000).to_string());
    let values = [("a", &*id), ("b", &id), ("c", &id), ("d", &small), ("e", "o1"), ("f", "y")];
    let used =
        values.into_iter().filter(|(name, _)| format.template().contains(&format!("{{{name}:")));
    let fields: Fields = used.clone().collect();

    let (count, layout) = (rng.u64(1..1_000_000), format.layout());
    let id =
        layout.map(|l| l.compose(time, rng.u32(..l.workers()), rng.u32(..l.sequences())).unwrap());
    let number = match id {
        Some(id) => format.render(id, &fields),
        None => format.render_count(count, time, &fields),
    };
    let number = number.unwrap_or_else(|error| panic!("{format:?} at {time}: {error}"));
    let parts = format.parse_exact(&number).unwrap_or_else(|e| panic!("{format:?} {number}: {e}"));
    let expected = (id, id.is_none().then_some(count), format.length());
    assert_eq!(
        (parts.snowflake(), parts.counter(), number.chars().count()),
        expected,
        "{format:?}"
    );
    for (name, value) in used {
        assert_eq!(parts.field(name).unwrap().printed(), format.render_field(name, value).unwrap());
    }
    if let Some((date, time)) = parts.date().zip(parts.time()) {
        assert_eq!(date, time.date_naive(), "{format:?} {number}");
    }
    number
}

#[test]
fn what_is_rendered_parses_back_as_printed_and_as_typed() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let (format, change) = random_format(rng, 5);
        for _ in 0..20 {
            let number = round_trip(rng, &format, change);
            let typed = number.grouped().to_lowercase().replace(['-', '/'], "");
            assert_eq!(format.parse(&typed).unwrap().number(), &number, "seed {seed}");
            let found = format.find(&number).any(|found| found.parts().number() == &number);
            assert!(found, "seed {seed}: {number} of {format:?}");
        }
    }
}

#[test]
fn formats_that_a_catalog_accepts_never_read_each_others_numbers() {
    let rng = &mut Rng::with_seed(1);
    let mut pairs = 0;
    while pairs < 150 {
        let ((a, change), (b, _)) = (random_format(rng, 2), random_format(rng, 2));
        let catalog = || Catalog::new().with("a", a.clone())?.with("b", b.clone());
        if a.length() == b.length() && catalog().is_ok() {
            pairs += 1;
            for _ in 0..50 {
                let number = round_trip(rng, &a, change);
                assert!(b.parse_exact(&number).is_err(), "{number} of {a:?} and {b:?}");
            }
        }
    }
}

fn mutate(rng: &mut Rng, text: &str) -> String {
    let odd: Vec<_> =
        "{}:,=|%-_ #'0123456789OILEYmdßİ订Я\u{0}\u{301}\u{200b}\u{feff}９😀".chars().collect();
    let mut characters: Vec<_> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=characters.len());
        let end = characters.len().min(start + rng.usize(..2));
        characters.splice(start..end, (rng.u8(..4) > 0).then(|| pick(rng, &odd)));
    }
    characters.into_iter().collect()
}

#[test]
fn no_text_makes_the_compiler_panic() {
    for seed in 0..5000 {
        let rng = &mut Rng::with_seed(seed);
        let (near, _) = random_format(rng, 4);
        let template = mutate(rng, near.template());
        match Format::new(&template) {
            Ok(format) => {
                let fit = format.check_fits(&Limit::preset("javascript").unwrap());
                assert!(fit.err().is_none_or(|error| error.kind() == ErrorKind::DoesNotFit));
                assert!(format.parse_exact(&format.example()).is_ok(), "seed {seed}: {template}");
            }
            Err(error) => {
                assert!(template.get(error.span().unwrap()).is_some(), "seed {seed}");
                assert!(error.explain().contains('^'), "seed {seed}");
            }
        }
    }
}

#[test]
fn no_text_makes_the_parser_panic_or_misread() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let (format, change) = random_format(rng, 5);
        let number = round_trip(rng, &format, change);
        for text in (0..20).map(|_| mutate(rng, &number)) {
            for outcome in [format.parse(&text), format.parse_exact(&text)] {
                match outcome {
                    Ok(parts) => {
                        let again = format.parse_exact(parts.number()).unwrap();
                        assert_eq!(again.to_string(), parts.to_string(), "seed {seed}");
                    }
                    Err(error) => assert!(text.get(error.span().unwrap()).is_some(), "seed {seed}"),
                }
            }
            assert!(format.find(&text).all(|found| text.get(found.range()).is_some()));
        }
    }
}
