//! A number's parts through serde.

use std::collections::BTreeMap;

use chrono::SecondsFormat;
use serde::{Serialize, Serializer};

use super::Parts;
use crate::snowflake::Snowflake;

#[derive(Serialize)]
#[serde(rename = "Parts")]
struct Record<'a> {
    number: &'a str,
    format: Option<&'a str>,
    template: &'a str,
    date: Option<String>,
    days: Option<Days>,
    time: Option<String>,
    unix_ms: Option<i64>,
    snowflake: Option<Snowflake>,
    worker: Option<u32>,
    datacenter: Option<u32>,
    machine: Option<u32>,
    sequence: Option<u32>,
    counter: Option<u64>,
    uuid: Option<String>,
    fields: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    may_be_rounded: bool,
}

#[derive(Serialize)]
struct Days {
    first: String,
    last: String,
}

/// With the keys of [`orderflake parse --json`](crate::guide::command_line#json).
///
/// ```
/// let format = orderflake::Format::new("SO-{date}-{counter:3}")?;
/// let json = serde_json::to_value(format.parse("so 20261225 042")?)?;
/// assert_eq!((&json["date"], &json["counter"]), (&"2026-12-25".into(), &42.into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl Serialize for Parts<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = self.time();
        let record = Record {
            number: self.number(),
            format: self.format_name(),
            template: self.format().template(),
            date: self.date().map(|date| date.to_string()),
            days: self
                .days()
                .map(|days| Days { first: days.start().to_string(), last: days.end().to_string() }),
            time: time.map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, false)),
            unix_ms: time.map(|time| time.timestamp_millis()),
            snowflake: self.snowflake(),
            worker: self.worker(),
            datacenter: self.datacenter(),
            machine: self.machine(),
            sequence: self.sequence(),
            counter: self.counter(),
            #[cfg(feature = "uuid")]
            uuid: self.uuid().map(|uuid| uuid.to_string()),
            #[cfg(not(feature = "uuid"))]
            uuid: None,
            fields: self.fields().map(|f| (f.name(), f.label().unwrap_or(f.printed()))).collect(),
            may_be_rounded: self.may_be_rounded(),
        };
        record.serialize(serializer)
    }
}
