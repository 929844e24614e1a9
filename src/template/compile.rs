//! Checks a template against a layout and zone, and lays it out.

use fastdivide::DividerU64;

use super::check::Check;
use super::date::{DatePart, Dates};
use super::digits::{Chars, Radix};
use super::field::Field;
use super::fields::MAX_FIELDS;
use super::plan::{Piece, Plan, Role};
use super::syntax::{self, Source, Token, Tokens};
use super::text::{MAX_NUMBER_BYTES, Place, Text};
use super::uniqueness::IdChoice;
use crate::calendar::Zone;
use crate::clock::UnixMs;
use crate::error::Result;
use crate::snowflake::{Layout, Tick};

impl Plan {
    pub fn compile(template: &str, layout: Layout, zone: Zone) -> Result<Self> {
        let tokens = syntax::parse(template)?;
        check_arrangement(&tokens)?;
        let whole = Source { template, span: 0..template.len() };
        let id = IdChoice::make(&tokens, &whole, &layout, zone)?;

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
        if plan.never_prints_a_date() {
            return Err(whole.error("`%y` holds 2000 to 2099, which this format's life misses; write `%Y`, or check the epoch"));
        }
        Ok(plan)
    }

    fn never_prints_a_date(&self) -> bool {
        let [first, last] = [0, self.end.0 - 1].map(|tick| self.layout.time_of(Tick(tick)));
        let nearest = UnixMs::YEAR_2050.clamp(first, last);
        self.uses_snowflakes() && self.print_date(nearest, &mut { self.stencil }).is_err()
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
