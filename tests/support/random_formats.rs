//! Random formats with every kind of token, and values for their fields.

#![allow(dead_code, reason = "each test program uses its own share")]

use fastrand::Rng;
use orderflake::chrono::{DateTime, TimeDelta, Utc};
use orderflake::{Fields, Format, Layout};

use crate::basics::{at, format, ms};

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "{date}", "{date:%y%m%d}", "{date:%Y}", "{date:%y%m}", "{date:%y%j}", "{date:%d.%m.%Y}",
    "{date:%H}", "{date:%H%M}", "{date:%H:%M:%S}", "{date:%H%M%S%3f}", "{date:%m%d}", "{date:%S}",
    "{worker}", "{sequence}", "{a:last4}", "{b:mod32}", "{c:hash3}", "{d:3}", "{e:text2}",
    "{f:x=W|y=7}", "-", "/", " ", "SO", "7", "заказ", "订单", "{{", "#",
    "{date:%G%V}", "{date:%g-%V}", "{date:%y%q}", "{date:%q}", "{date:%m}", "{date:%(Y+543)}",
    "{date:%(y-18)%m}", "{fiscal:%y-%(y+1),from=04-01}", "{fiscal:%Y,from=04-06}",
    "{date:%y%b}", "{date:%-m/%Y}", "{date:.%-d.%-m.%y}", "/{date:%(roman)/%Y}", "{date:%-d}",
    "{g:text1-4}", "-{h:[A-C1]2-3}", "{i:@fixed}", "/{j:@growing}", "-", "-",
];

#[rustfmt::skip]
const IDS: &[&str] = &[
    "{snowflake}", "{snowflake:base32}", "{snowflake:22}", "{serial}", "{serial}", "{serial}",
    "{serial:base32}", "{serial:20}", "{serial:scrambled}", "{snowflake:scrambled,base32}",
    "{counter:6}", "{counter:5,base32}", "{counter:7,scrambled}", "",
    "{snowflake:1+}", "{serial:base29}", "{snowflake:[9-9A-F0-8]}", "{counter:1+}", "-{counter:4+}",
    "{counter:2+,[ZA-Y]}", "{counter:5,base29,scrambled}", "{counter:6,reset=never}",
    "{counter:3+,reset=year}", "{counter:6,reset=quarter}", "{counter:6,reset=month}",
    "{counter:6,reset=week}", "{counter:6,reset=04-01}", "{d:3}{f:x=W|y=7}{counter:6,per=f+d}",
    "{g:text1-4}-{counter:1+,per=g}", "{g:text1-4}-{counter:6,scrambled=each,per=g}",
];

#[rustfmt::skip]
const CHECKS: &[&str] = &[
    "", "", "", "", "{check}", "{check}", "{check:luhn}", "{check:mod97}", "{check:rf}", "{check:ogm}",
    "{check:qrr}", "{check:731}", "{check:gs1}", "{check:mod11}",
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

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// An accepted format, and an instant at which its zone does something awkward.
pub fn random_format(rng: &mut Rng, most_tokens: usize) -> (Format, DateTime<Utc>) {
    loop {
        let mut tokens: Vec<_> =
            (0..rng.usize(..=most_tokens)).map(|_| pick(rng, TOKENS)).collect();
        tokens.insert(rng.usize(..=tokens.len()), pick(rng, IDS));
        match pick(rng, CHECKS) {
            "{check:rf}" => tokens.insert(0, "RF{check:rf}"),
            check => tokens.push(check),
        }
        let tick = ms(pick(rng, &[1, 2, 10, 40, 100, 125, 1000]));
        let layout = Layout::custom(tick, rng.u32(1..4), rng.u32(1..300), rng.u32(1..5000));
        let epoch = at("2025-01-01T00:00:00Z") - TimeDelta::seconds(rng.i64(0..100_000_000));
        let layout = layout.unwrap().with_epoch(epoch).unwrap();
        let layout = if rng.u8(..4) == 0 { layout.with_sequence_first() } else { layout };
        let (zone, change) = pick(rng, CHANGES);
        let mut builder = Format::builder(tokens.concat()).zone(zone).layout(layout);
        for (name, template) in [("fixed", "P{counter:2}{check}"), ("growing", "{counter:1+}.")] {
            if tokens.iter().any(|token| token.contains(name)) {
                builder = builder.parent(name, format(template));
            }
        }
        if let Ok(mut format) = builder.clone().build() {
            if rng.u8(..6) == 0 {
                let mask = (0..format.length()).map(|_| pick(rng, &["#", "#", "#", "+#", "# "]));
                format = builder.mask(String::from_iter(mask)).build().unwrap_or(format);
            }
            #[cfg(feature = "scramble")]
            let format = format.with_key(&crate::basics::key());
            return (format, at(change));
        }
    }
}

/// A value for each field that `format` has.
#[derive(Clone, Debug)]
pub struct Values(pub Vec<(&'static str, String)>);

impl Values {
    pub fn random(rng: &mut Rng, format: &Format) -> Self {
        let id = rng.u64(..).to_string();
        let all = [
            ("a", id.as_str()),
            ("b", &id),
            ("c", &id),
            ("d", pick(rng, &["0", "1", "10", "999"])),
            ("e", "o1"),
            ("f", pick(rng, &["x", "y"])),
            ("g", pick(rng, &["1", "11", "a1", "1a", "a110"])),
            ("h", pick(rng, &["ab", "1c1", "11"])),
            ("i", pick(rng, &["P013", "p 021"])),
            ("j", pick(rng, &["1", "11", "110"])),
        ];
        let used = all.iter().filter(|(name, _)| format.template().contains(&format!("{{{name}:")));
        Self(used.map(|&(name, value)| (name, value.to_owned())).collect())
    }

    pub fn fields(&self) -> Fields<'_> {
        self.0.iter().map(|(name, value)| (*name, value)).collect()
    }
}
