//! Checks a template against a layout and zone, and lays it out.
//!
//! A template is accepted only if the id can be read back from the text. Distinct ids then give
//! distinct numbers.

use fastdivide::DividerU64;

use super::check::Check;
use super::date::{DatePart, Dates, Unit};
use super::digits::{Chars, Radix};
use super::field::Field;
use super::fields::MAX_FIELDS;
use super::id::{IdKind, IdSpec};
use super::plan::{IdToken, Piece, Plan, Role, Scheme};
use super::scramble::SMALLEST_DOMAIN;
use super::serial::Serial;
use super::syntax::{self, Source, Token};
use super::text::{MAX_NUMBER_BYTES, Place, Text};
use crate::calendar::Zone;
use crate::error::{Error, Result, plural};
use crate::snowflake::{Layout, Tick};

type Tokens<'a> = [(Token<'a>, Source<'a>)];

impl Plan {
    pub fn compile(template: &str, layout: Layout, zone: Zone) -> Result<Self> {
        let tokens = syntax::parse(template)?;
        check_arrangement(&tokens)?;
        let id =
            IdChoice::make(&tokens, Source { template, span: 0..template.len() }, &layout, zone)?;

        let mut plan = Plan {
            layout,
            by_ids_per_tick: DividerU64::divide_by(layout.ids_per_tick()),
            zone: id.zone,
            end: id.end,
            stencil: Text::EMPTY,
            pieces: Vec::new(),
            literals: Vec::new(),
            dates: Dates::default(),
            fields: Vec::new(),
            worker: None,
            sequence: None,
            id: id.token,
            check: None,
        };
        for (token, source) in &tokens {
            plan.append(token, id.width).map_err(|message| source.error(message))?;
        }
        let directives = plan.pieces.iter().filter_map(|piece| match piece.role {
            Role::Date(directive) => Some((directive, piece.place)),
            _ => None,
        });
        plan.dates = Dates::new(directives.collect());
        let literals = plan.pieces.iter().filter(|piece| matches!(piece.role, Role::Literal(_)));
        plan.literals = Place::runs(literals.map(|piece| piece.place));
        Ok(plan)
    }

    fn append(&mut self, token: &Token<'_>, id_width: usize) -> Result<(), String> {
        let decimal_width = |count: u32| Radix::Decimal.width_for(count.into());
        match token {
            Token::Literal(character) => self.append_literal(*character)?,
            Token::Date(parts) => {
                for part in parts {
                    match *part {
                        DatePart::Literal(character) => self.append_literal(character)?,
                        DatePart::Directive(d) => _ = self.reserve(Role::Date(d), d.width())?,
                    }
                }
            }
            Token::Id(_) => self.id.place = self.reserve(Role::Id, id_width)?,
            Token::Worker => {
                self.worker =
                    Some(self.reserve(Role::Worker, decimal_width(self.layout.workers()))?);
            }
            Token::Sequence => {
                let width = decimal_width(self.layout.sequences());
                self.sequence = Some(self.reserve(Role::Sequence, width)?);
            }
            Token::Field(name, spec) => {
                if self.fields.len() == MAX_FIELDS {
                    return Err(format!("a template has at most {MAX_FIELDS} fields; remove one"));
                }
                let place = self.reserve(Role::Field(self.fields.len()), spec.width())?;
                self.fields.push(Field { name: (*name).into(), spec: spec.clone(), place });
            }
            Token::Check(spec) => {
                let is_covered = |piece: &&Piece| match piece.role {
                    Role::Literal(character) => character.is_ascii_digit(),
                    _ => true,
                };
                let pieces = self.pieces.iter().filter(is_covered);
                let chars =
                    pieces.clone().fold(Chars::DIGITS, |all, p| all.union(self.chars(p.role)));
                let covered = Place::runs(pieces.map(|piece| piece.place));
                let algorithm = spec.algorithm(chars)?;
                let place = self.reserve(Role::Check, algorithm.width())?;
                self.check = Some(Check { algorithm, place, covered });
            }
        }
        Ok(())
    }

    fn append_literal(&mut self, character: char) -> Result<(), String> {
        self.push(Role::Literal(character), character.encode_utf8(&mut [0; 4])).map(drop)
    }

    fn reserve(&mut self, role: Role, width: usize) -> Result<Place, String> {
        self.push(role, &"0".repeat(width))
    }

    fn push(&mut self, role: Role, text: &str) -> Result<Place, String> {
        let place = self.stencil.push(text).ok_or_else(|| {
            format!("numbers would be over {MAX_NUMBER_BYTES} bytes long; shorten the template")
        })?;
        self.pieces.push(Piece { role, place });
        Ok(place)
    }
}

/// Only dates may repeat, and the check comes last.
fn check_arrangement(tokens: &Tokens<'_>) -> Result<()> {
    let tokens: Vec<_> = tokens.iter().filter(|(t, _)| !matches!(t, Token::Literal(_))).collect();
    for (index, (token, source)) in tokens.iter().enumerate() {
        for (earlier, earlier_source) in &tokens[..index] {
            let (this, that) = (source.text(), earlier_source.text());
            let message = match (earlier, token) {
                (Token::Check(_), _) => {
                    format!("`{that}` must be the last token; move it past `{this}`")
                }
                (Token::Id(_), Token::Id(_)) => {
                    format!("`{that}` already makes numbers unique; remove it or `{this}`")
                }
                (Token::Worker, Token::Worker) | (Token::Sequence, Token::Sequence) => {
                    format!("`{this}` appears twice; remove one")
                }
                (Token::Field(a, _), Token::Field(b, _)) if a == b => {
                    format!("field `{a}` appears twice; give the second another name")
                }
                _ => continue,
            };
            return Err(source.error(message));
        }
    }
    Ok(())
}

/// The token that makes numbers unique, and what follows from it.
struct IdChoice {
    token: IdToken,
    width: usize,
    zone: Zone,
    end: Tick,
}

impl IdChoice {
    fn make(tokens: &Tokens<'_>, whole: Source<'_>, layout: &Layout, zone: Zone) -> Result<Self> {
        let find = |wanted: fn(&Token<'_>) -> bool| tokens.iter().find(|(token, _)| wanted(token));
        let worker = find(|token| matches!(token, Token::Worker));
        let sequence = find(|token| matches!(token, Token::Sequence));
        let date_source = find(|token| matches!(token, Token::Date(_))).map_or(&whole, |(_, s)| s);
        let dates = outline_dates(tokens);
        let serial = Serial::new(layout, dates.finest(), worker.is_some(), sequence.is_some());

        let (spec, source) = match find(|token| matches!(token, Token::Id(_))) {
            Some((Token::Id(spec), source)) => (*spec, source),
            _ if serial.is_some_and(|serial| serial.range() == 1) => {
                (IdSpec::bare(IdKind::Serial), &whole)
            }
            _ => return Err(nothing_unique(tokens, &whole)),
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
