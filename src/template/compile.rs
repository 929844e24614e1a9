//! Checks a template against its layout, zone and mask, and lays it out.

use super::mask::Mask;
use super::plan::Plan;
use super::syntax::{self, Source, Tokens};
use super::uniqueness;
use crate::error::{ErrorKind, Result};
use crate::snowflake::Layout;
use crate::text::Place;
use crate::time::{UnixMs, Zone};
use crate::token::{
    Content, Dates, Directives, Field, IdContext, Parents, Piece, Role, Stencil, Token,
};

/// The longest name that a store must take.
const MAX_RECORD_NAME_BYTES: usize = 255;

/// Everything that a format is made from.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub template: String,
    pub zone: String,
    pub layout: Layout,
    pub mask: Option<String>,
    pub is_read_only: bool,
    pub parents: Parents,
}

impl Definition {
    pub fn compile(&self, zone: Zone) -> Result<Plan> {
        let tokens = syntax::parse(&self.template, &self.parents)?;
        check_arrangement(&tokens)?;
        let whole = Source { template: &self.template, span: 0..self.template.len() };
        let mut plan = self.lay_out(&tokens, &whole, zone, 0)?;

        if let Some(snowflakes) = plan.id.snowflakes() {
            let time = snowflakes.time_of(snowflakes.nearest_tick(UnixMs::YEAR_2050))?;
            plan.dates.local(time).map_err(|_| {
                whole.error(
                    "the date cannot print any year of this format's life, as `%y` holds only 2000 \
                     to 2099; write `%Y`, or check the epoch",
                )
            })?;
        }
        if record_name_bytes(&plan) > MAX_RECORD_NAME_BYTES {
            return Err(whole
                .error("the template is too long for a store's record names; remove some dates"));
        }
        if let Some(mask) = &self.mask {
            plan.mask = Some(Mask::new(mask, &plan.slots).map_err(|m| ErrorKind::Config.error(m))?);
            plan.is_plain = false;
        }
        Ok(plan)
    }

    fn lay_out(
        &self,
        tokens: &Tokens<'_>,
        whole: &Source<'_>,
        zone: Zone,
        shortened_by: usize,
    ) -> Result<Plan> {
        let date_error = |message| uniqueness::date_source(tokens, whole).error(message);
        let (mut directives, mut coordinates, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for (token, _) in tokens {
            match token {
                Token::Date(pattern) => directives.extend(pattern.directives()),
                Token::Coordinate(part) => coordinates.push(*part),
                Token::Field(name, _) => names.push(*name),
                _ => {}
            }
        }
        let directives = Directives::new(directives).map_err(date_error)?;
        let context = IdContext {
            layout: self.layout,
            directives: &directives,
            coordinates,
            fields: names,
            is_read_only: self.is_read_only,
            shortened_by,
        };
        let mut id = uniqueness::choose_id(tokens, whole, &context)?;
        let (years, dates_zone) = (id.years(zone), id.zone(zone).map_err(date_error)?);

        let mut slots = Stencil::EMPTY;
        let (mut date_places, mut fields, mut check) = (Vec::new(), Vec::new(), None);
        for (token, source) in tokens {
            let before = slots.pieces.len();
            match token {
                Token::Literal(c) => slots.push(Role::Literal, Content::Literal(*c)).map(drop),
                Token::Date(pattern) => {
                    pattern.lay_out(&years, &mut slots).map(|places| date_places.extend(places))
                }
                Token::Id(_) => id.lay_out(&mut slots),
                Token::Coordinate(part) => id.lay_out_coordinate(*part, &mut slots),
                Token::Field(name, spec) => {
                    Field::lay_out(name, spec, fields.len(), &mut slots).map(|new| fields.push(new))
                }
                Token::Check(spec) => spec
                    .lay_out(&id.slot.alphabet, &mut slots)
                    .map(|new| check = Some((new, source))),
            }
            .and_then(|()| {
                // Each directive of a date is a token of its own.
                let (pieces, is_date) = (&slots.pieces, matches!(token, Token::Date(_)));
                let length = if is_date { 1 } else { (pieces.len() - before).max(1) };
                (before..pieces.len()).step_by(length).try_for_each(|start| {
                    uniqueness::check_splits(&pieces[..start], &pieces[start..start + length])
                })
            })
            .map_err(|message| source.error(message))?;
        }

        if let Some((check, source)) = &mut check
            && let Err(unsuited) = check.cover(&slots)
        {
            // An id that grows stops at the longest payload that the check takes.
            return match (shortened_by, unsuited.excess) {
                (0, excess @ 1..) => self.lay_out(tokens, whole, zone, excess),
                _ => Err(source.error(unsuited.message)),
            };
        }
        id.find_tweak_fields(&fields);
        let literals = slots.pieces.iter().filter(|piece| matches!(piece.role, Role::Literal));
        Ok(Plan {
            literals: Place::runs(literals.map(|piece| piece.place)),
            dates: Dates::new(directives, date_places, dates_zone),
            fields,
            id,
            check: check.map(|(check, _)| check),
            mask: None,
            is_plain: !slots.varies(),
            slots,
        })
    }
}

/// No record of this template has a longer name. One spells its directives, and has a mark for
/// each other character of the shortest number.
fn record_name_bytes(plan: &Plan) -> usize {
    let bytes = |piece: &Piece| match (piece.literal(), piece.role) {
        (Some(literal), _) => literal.len_utf8(),
        (_, Role::Date(directive)) => directive.to_string().len(),
        _ => piece.min_length(),
    };
    let per = plan.id.counter().into_iter().flat_map(|counter| &counter.per);
    let fields: usize = per.map(|&index| plan.fields[index].place.width() + 1).sum();
    "template//0000-00-00/".len() + plan.slots.pieces.iter().map(bytes).sum::<usize>() + fields
}

/// Only dates may repeat, and most checks come last.
fn check_arrangement(tokens: &Tokens<'_>) -> Result<()> {
    let tokens: Vec<_> = tokens.iter().filter(|(t, _)| !matches!(t, Token::Literal(_))).collect();
    for (index, (token, source)) in tokens.iter().enumerate() {
        for (earlier, earlier_source) in &tokens[..index] {
            let (this, that) = (source.text(), earlier_source.text());
            let message = match (earlier, token) {
                (Token::Check(_), Token::Check(_)) => {
                    format!("a template has one check; remove `{that}` or `{this}`")
                }
                (Token::Check(check), _) if check.is_last_token() => {
                    format!("`{that}` must be the last token; move it past `{this}`")
                }
                (Token::Id(_), Token::Id(_)) => {
                    format!("`{that}` already makes numbers unique; remove it or `{this}`")
                }
                (Token::Coordinate(a), Token::Coordinate(b)) if a == b => {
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
