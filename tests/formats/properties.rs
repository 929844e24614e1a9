//! Seeded properties. A failure names its seed.

use std::collections::HashMap;

use fastrand::Rng;
use orderflake::chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Utc};
use orderflake::{Catalog, ErrorKind, Format, Found, Limit, Mention, OrderNumber};

use crate::random_formats::{Values, pick, random_format};

/// Prints a random id from around `change`, and asserts that it reads back.
fn round_trip(rng: &mut Rng, format: &Format, change: DateTime<Utc>) -> OrderNumber {
    let reach = pick(rng, &[2, 7_200_000, 100_000_000, 10_000_000_000]);
    let time = change + TimeDelta::milliseconds(rng.i64(-reach..reach));
    let values = Values::random(rng, format);

    let (count, layout) =
        (rng.u64(1..1_000_000).div_ceil(pick(rng, &[1, 100, 100_000])), format.layout());
    let id =
        layout.map(|l| l.compose(time, rng.u32(..l.workers()), rng.u32(..l.sequences())).unwrap());
    let number = match id {
        Some(id) => format.render(id, &values.fields()),
        None => format.render_count(count, time, &values.fields()),
    };
    let number = match number {
        Err(error) if has_no_number(format, &error) => return format.example(),
        number => number.unwrap_or_else(|error| panic!("{format:?} at {time}: {error}")),
    };
    let parts = format.parse_exact(&number).unwrap_or_else(|e| panic!("{format:?} {number}: {e}"));
    assert_eq!(
        (parts.snowflake(), parts.counter()),
        (id, id.is_none().then_some(count)),
        "{format:?}"
    );
    assert!((format.min_length()..=format.length()).contains(&number.chars().count()));
    for (name, value) in &values.0 {
        assert_eq!(parts.field(name).unwrap().printed(), format.render_field(name, value).unwrap());
    }
    if let Some((days, time)) = parts.days().zip(parts.time()) {
        assert!(days.contains(&time.date_naive()), "{format:?} {number}");
    }
    if let Some((date, time)) = parts.date().zip(parts.time()) {
        assert_eq!(date, time.date_naive(), "{format:?} {number}");
    }
    number
}

/// `mod11` refuses some ids, and `rf` limits one that grows.
fn has_no_number(format: &Format, error: &orderflake::Error) -> bool {
    let has = |text| format.template().contains(text);
    (has("mod11") && error.to_string().contains("has no number"))
        || (has("rf}") && has("+") && error.to_string().contains("widen"))
}

#[test]
fn what_is_rendered_parses_back_as_printed_and_as_typed() {
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let (format, change) = random_format(rng, 5);
        let varying =
            ["+}", "+,", "1-4", "2-3", "growing"].map(|s| format.template().matches(s).count());
        for _ in 0..15 {
            let number = round_trip(rng, &format, change);
            let typed = number.grouped().to_lowercase();
            for (typed, is_regrouped) in [(typed.replace(['-', '/'], ""), true), (typed, false)] {
                match format.parse(&typed) {
                    Ok(parts) => {
                        assert_eq!(parts.number(), &number, "seed {seed}: {typed} {format:?}")
                    }
                    Err(error) => assert!(
                        error.kind() == ErrorKind::Ambiguous
                            && (is_regrouped || varying.iter().sum::<usize>() > 1)
                            && error.suggestions().iter().any(|other| number == *other),
                        "seed {seed}: {typed} of {format:?}: {error}"
                    ),
                }
            }
            let is_right = |found: Found<'_>| found.parts().number() == &number;
            assert!(format.find(&number).any(is_right), "seed {seed}: {number} of {format:?}");
        }
    }
}

/// The period of a day's count, worked out from the template's text alone.
fn period(template: &str, day: NaiveDate) -> (i32, u32) {
    let has = |texts: &[&str]| texts.iter().any(|text| template.contains(text));
    let fiscal = |start| (day.year() - i32::from((day.month(), day.day()) < start), 0);
    let stated = template.split_once("reset=").and_then(|(_, rest)| rest.split(['}', ',']).next());
    let from = template.split_once("from=").map(|(_, rest)| &rest[..5]);
    match stated.or(from).unwrap_or(match () {
        () if has(&["{date}", "%d", "%j"]) => "day",
        () if has(&["%V"]) => "week",
        () if has(&["%m"]) => "month",
        () if has(&["%q"]) => "quarter",
        () if has(&["%"]) => "year",
        () => "never",
    }) {
        "never" => (0, 0),
        "year" => (day.year(), 0),
        "04-01" => fiscal((4, 1)),
        "04-06" => fiscal((4, 6)),
        "quarter" => (day.year(), day.quarter()),
        "month" => (day.year(), day.month()),
        "week" => (day.iso_week().year(), day.iso_week().week()),
        _ => (day.year(), day.ordinal()),
    }
}

#[test]
fn distinct_periods_fields_and_counts_never_print_one_text() {
    let (rng, mut formats) = (&mut Rng::with_seed(1), 0);
    while formats < 400 {
        let (format, change) = random_format(rng, 3);
        if format.layout().is_some() {
            continue;
        }
        formats += 1;
        let zone = jiff::tz::TimeZoneDatabase::bundled().get(format.zone());
        let mut printed_by = HashMap::new();
        for _ in 0..300 {
            let time = change + TimeDelta::days(rng.i64(-400..800));
            let day = match &zone {
                Ok(zone) => {
                    let offset =
                        zone.to_offset(jiff::Timestamp::from_second(time.timestamp()).unwrap());
                    (time + TimeDelta::seconds(offset.seconds().into())).date_naive()
                }
                Err(_) => time.with_timezone(&format.reference_offset()).date_naive(),
            };
            let (count, values) = (pick(rng, &[1, 10, 11, 110]), Values::random(rng, &format));
            let number = match format.render_count(count, time, &values.fields()) {
                Err(error) if has_no_number(&format, &error) => continue,
                number => number.unwrap(),
            };
            let days = format.parse_exact(&number).unwrap().days();
            assert!(days.is_none_or(|days| days.contains(&day)), "{number} of {format:?}");
            let fields =
                values.0.iter().map(|(name, value)| format.render_field(name, value).unwrap());
            let id = (period(format.template(), day), Vec::from_iter(fields), count);
            assert_eq!(*printed_by.entry(number).or_insert(id.clone()), id, "{format:?}");
        }
    }
}

#[test]
fn formats_that_a_catalog_accepts_never_read_each_others_numbers() {
    let rng = &mut Rng::with_seed(1);
    let mut pairs = 0;
    while pairs < 400 {
        let ((a, change), (b, _)) = (random_format(rng, 2), random_format(rng, 2));
        let catalog = || Catalog::new().with("a", a.clone())?.with("b", b.clone());
        if a.min_length().max(b.min_length()) <= a.length().min(b.length()) && catalog().is_ok() {
            pairs += 1;
            for _ in 0..50 {
                let number = round_trip(rng, &a, change);
                assert!(b.parse_exact(&number).is_err(), "{number} of {a:?} and {b:?}");
            }
        }
    }
}

fn mutate(rng: &mut Rng, text: &str) -> String {
    let odd: Vec<_> = "{}:,=|%+[]@()-_ #'0123456789OILEYmdßİ订Я\u{0}\u{301}\u{200b}\u{feff}９😀"
        .chars()
        .collect();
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

#[test]
fn repairs_give_only_valid_numbers_and_only_known_ones() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let (format, change) = random_format(rng, 4);
        let number = round_trip(rng, &format, change);
        for text in (0..4).map(|_| mutate(rng, &number)) {
            if let Err(error) = format.parse(&text) {
                let is_valid = |number: &String| format.parse_exact(number).is_ok();
                assert!(error.suggestions().iter().all(is_valid), "seed {seed}");
            }
            for mention in format.finder().known(|known| number == known).mentions(&text) {
                assert!(text.get(mention.range()).is_some(), "seed {seed}");
                if let Mention::Number(found) = mention {
                    assert_eq!(found.parts().number(), &number, "seed {seed}");
                }
            }
        }
    }
}
