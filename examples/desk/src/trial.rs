//! What a template would give.

use orderflake::{Catalog, Format, Layout, Limit};
use serde::Serialize;

use crate::card::Card;

#[derive(Serialize)]
pub struct Description {
    card: Card,
    facts: Vec<(&'static str, String)>,
    /// Each system's name, and why the numbers do not fit it.
    limits: Vec<(String, Option<String>)>,
}

pub fn describe(
    catalog: &Catalog,
    template: &str,
    zone: &str,
    workers: &str,
    per_second: &str,
) -> Description {
    let described = layout(workers, per_second).and_then(|layout| {
        let zone = if zone.trim().is_empty() { "UTC" } else { zone };
        let builder = Format::builder(template).zone(zone).layout(layout);
        let builder =
            catalog.iter().fold(builder, |b, (name, parent)| b.parent(name, parent.clone()));
        builder.build().and_then(|format| of(&format)).map_err(|e| Card::mistake(template, &e))
    });
    described.unwrap_or_else(|card| Description { card, facts: Vec::new(), limits: Vec::new() })
}

fn layout(workers: &str, per_second: &str) -> Result<Layout, Card> {
    match [workers, per_second].map(|count| count.replace([' ', ',', '_'], "")) {
        [workers, per_second] if workers.is_empty() && per_second.is_empty() => {
            Ok(Layout::classic())
        }
        [workers, per_second] => match (workers.parse(), per_second.parse()) {
            (Ok(workers), Ok(per_second)) => {
                Layout::sized(workers, per_second).map_err(|error| Card::mistake("", &error))
            }
            _ => Err(Card::refusal(
                "give whole numbers for both workers and ids a second, or leave both empty",
            )),
        },
    }
}

fn of(format: &Format) -> orderflake::Result<Description> {
    let mut card = Card::number(&format.parse_exact(&format.example())?);
    card.notes = format.warnings();

    let length = match (format.min_length(), format.length()) {
        (least, most) if least < most => format!("{least} to {most} characters"),
        (_, length) => format!("{length} characters"),
    };
    let capacity = match (format.layout(), format.describe_capacity()) {
        (Some(layout), _) => {
            format!("{} a second for each of {} workers", layout.per_second(), layout.workers())
        }
        (_, Some(counts)) => counts,
        _ => "unlimited".into(),
    };
    let expires = format.expires().map_or("never".into(), |time| time.to_string());
    let limits = Limit::presets().map(|limit| {
        (limit.name().to_owned(), format.check_fits(&limit).err().map(|error| error.to_string()))
    });
    Ok(Description {
        card,
        facts: vec![
            ("Length", length),
            ("Capacity", capacity),
            ("Expires", expires),
            ("Regex", format.regex()),
        ],
        limits: limits.collect(),
    })
}
