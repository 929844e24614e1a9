//! Any template is refused, or gives a format that describes itself and reads its own example.

#![no_main]

use std::time::Duration;

use orderflake::chrono::DateTime;
use orderflake::{Format, Layout, Limit};

const ZONES: [&str; 4] = ["UTC", "+05:45", "Pacific/Apia", "-23:59"];

libfuzzer_sys::fuzz_target!(|input: (u8, u8, u32, u32, i32, &str)| {
    let (tick_ms, zone, machines, sequences, epoch_day, template) = input;
    let epoch = DateTime::from_timestamp(i64::from(epoch_day) * 86_400, 0).unwrap_or_default();
    let layout = Layout::custom(Duration::from_millis(tick_ms.into()), 1, machines, sequences);
    let layout = layout.and_then(|layout| layout.with_epoch(epoch)).unwrap_or_default();
    let builder = Format::builder(template).zone(ZONES[usize::from(zone) % ZONES.len()]);
    match builder.layout(layout).build() {
        Ok(format) => {
            let example = format.example();
            assert!((format.min_length()..=format.length()).contains(&example.chars().count()));
            if example.snowflake().is_some() || format.layout().is_none() {
                assert_eq!(format.parse(&example.grouped()).unwrap().number(), &example);
                format.parse_exact(&example).unwrap().to_string();
            }
            let _ = (format.expires(), format.check_fits(&Limit::preset("excel").unwrap()));
        }
        Err(error) => assert!(!error.explain().is_empty()),
    }
});
