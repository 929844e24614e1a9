//! The rule that makes numbers unique.
//!
//! A template is accepted only if the id can be read back from the text. Distinct ids then give
//! distinct numbers.

use super::date::{DatePart, Dates, Unit};
use super::id::{IdKind, IdSpec};
use super::plan::{IdToken, Scheme};
use super::scramble::SMALLEST_DOMAIN;
use super::serial::Serial;
use super::syntax::{self, Source, Token, Tokens};
use super::text::Place;
use crate::calendar::Zone;
use crate::error::{Error, Result, plural};
use crate::snowflake::{Layout, Tick};

/// The token that makes numbers unique, and what follows from it.
pub(super) struct IdChoice {
    pub token: IdToken,
    pub width: usize,
    pub zone: Zone,
    pub end: Tick,
}

impl IdChoice {
    pub fn make(
        tokens: &Tokens<'_>,
        whole: &Source<'_>,
        layout: &Layout,
        zone: Zone,
    ) -> Result<Self> {
        let find = |wanted: fn(&Token<'_>) -> bool| tokens.iter().find(|(token, _)| wanted(token));
        let worker = find(|token| matches!(token, Token::Worker));
        let sequence = find(|token| matches!(token, Token::Sequence));
        let date_source = find(|token| matches!(token, Token::Date(_))).map_or(whole, |(_, s)| s);
        let dates = outline_dates(tokens);
        let serial = Serial::new(layout, dates.finest(), worker.is_some(), sequence.is_some());

        let (spec, source) = match find(|token| matches!(token, Token::Id(_))) {
            Some((Token::Id(spec), source)) => (*spec, source),
            _ if serial.is_some_and(|serial| serial.range() == 1) => {
                (IdSpec::bare(IdKind::Serial), whole)
            }
            _ => return Err(nothing_unique(tokens, whole)),
        };
        if let (IdKind::Serial | IdKind::Counter, Some(missing)) = (spec.kind, dates.missing()) {
            return Err(date_source.error(format!(
                "the date has no `{}`, so it comes round again and numbers would repeat; add it, \
                 or use `{{snowflake}}`",
                missing.spelling()
            )));
        }
        if let (IdKind::Counter | IdKind::Uuid, Some((_, part))) = (spec.kind, worker.or(sequence))
        {
            return Err(part.error(format!(
                "`{}` is part of a snowflake, and `{}` has none; remove it",
                part.text(),
                source.text()
            )));
        }

        let IdSpec { radix, scrambled, .. } = spec;
        let (mut zone, mut end) = (zone, layout.end());
        let (scheme, width) = match spec.kind {
            IdKind::Snowflake => {
                let width = spec.width.unwrap_or(radix.width_for(end.0 * layout.ids_per_tick()));
                let ticks = radix.capacity(width) / u128::from(layout.ids_per_tick());
                end = Tick(ticks.min(end.0.into()) as u64);
                if end.0 == 0 {
                    return Err(
                        source.error("this is too narrow for even one tick; remove the width")
                    );
                }
                (Scheme::Snowflake, width)
            }
            IdKind::Serial => {
                let serial = serial.ok_or_else(|| {
                    source.error(
                        "the serial would not fit 64 bits; print the day, or use `{snowflake}`",
                    )
                })?;
                if dates.finest() > Some(Unit::Day) {
                    zone = steady(zone).map_err(|message| date_source.error(message))?;
                }
                (Scheme::Serial(serial), serial_width(&spec, serial).map_err(|m| source.error(m))?)
            }
            IdKind::Counter => {
                let per = spec.per.map(|name| field_index(tokens, name, source)).transpose()?;
                let no_width =
                    || source.error("a counter must state its width, as in `{counter:6}`");
                (Scheme::Counter { per }, spec.width.ok_or_else(no_width)?)
            }
            IdKind::Uuid => (Scheme::Uuid, spec.width.unwrap_or_default()),
        };
        if scrambled && radix.capacity(width) < SMALLEST_DOMAIN {
            return Err(source.error(format!(
                "scrambling is safe only on {SMALLEST_DOMAIN} values or more; widen this to {}",
                plural(radix.width_for(SMALLEST_DOMAIN as u64), radix.unit())
            )));
        }
        let token = IdToken { scheme, place: Place::default(), radix, scrambled, scrambler: None };
        Ok(Self { token, width, zone, end })
    }
}

/// The directives without their places, which wait on the id's width.
fn outline_dates(tokens: &Tokens<'_>) -> Dates {
    let mut directives = Vec::new();
    for (token, _) in tokens {
        let Token::Date(parts) = token else { continue };
        for part in parts {
            if let DatePart::Directive(directive) = part {
                directives.push((*directive, Place::default()));
            }
        }
    }
    Dates::new(directives)
}

fn fields<'a>(tokens: &'a Tokens<'_>) -> impl Iterator<Item = (&'a str, &'a Source<'a>)> {
    tokens.iter().filter_map(|(token, source)| match token {
        Token::Field(name, _) => Some((*name, source)),
        _ => None,
    })
}

fn field_index(tokens: &Tokens<'_>, name: &str, counter: &Source<'_>) -> Result<usize> {
    fields(tokens).position(|(field, _)| field == name).ok_or_else(|| {
        counter.error(format!(
            "`per={name}` names no printed field, so the counts would collide; add one such as \
             `{{{name}:3}}`"
        ))
    })
}

fn nothing_unique(tokens: &Tokens<'_>, whole: &Source<'_>) -> Error {
    let problem = "nothing in the template makes numbers unique";
    for (name, source) in fields(tokens) {
        if let Some(token @ ("snowflake" | "serial" | "counter")) = syntax::token_like(name) {
            return source.error(format!("{problem}; did you mean `{{{token}}}`?"));
        }
    }
    whole.error(format!(
        "{problem}; add `{{serial}}`, `{{snowflake}}`, `{{counter:6}}` or `{{uuid}}`"
    ))
}

fn serial_width(spec: &IdSpec<'_>, serial: Serial) -> Result<usize, String> {
    let needed = spec.radix.width_for(serial.range());
    match spec.width {
        Some(width) if width < needed => Err(format!(
            "this layout needs {} for the serial, not {width}; widen it, print a finer date, or use \
             a layout with fewer workers or ids a second",
            plural(needed, spec.radix.unit())
        )),
        width => Ok(width.unwrap_or(needed)),
    }
}

/// A time of day that a serial relies on must never repeat, so it keeps to the reference offset.
fn steady(zone: Zone) -> Result<Zone, String> {
    if zone.leaves_reference_offset() {
        return Err(format!(
            "clocks in {zone} change, so a printed time of day could repeat; use a fixed offset \
             such as `{}`, a date without the time, or `{{snowflake}}`",
            zone.reference_offset()
        ));
    }
    Ok(zone.frozen())
}
