//! `{counter}`: a count from 1, kept for each period and each value of some fields.

use super::allowed::AllowedCounts;
use super::slot::Slot;
use super::{IdContext, IdSpec};
use crate::time::Unit;
use crate::token::Reason;

/// A count that grows still fits a signed 64-bit column.
const LARGEST_GROWING: u64 = i64::MAX as u64;

#[derive(Clone, Debug)]
pub(crate) struct Counter {
    /// The indexes of the `per=` fields, in the template's order.
    pub per: Vec<usize>,
    pub reset: Unit,
    /// The greatest count that it prints and reads.
    pub largest: u64,
    /// The counts that it issues.
    pub allowed: AllowedCounts,
}

impl Counter {
    pub(super) fn new(spec: &IdSpec<'_>, context: &IdContext<'_>) -> Result<(Self, Slot), String> {
        let width = spec.width.ok_or(
            "a counter must state its width; write `{counter:6}`, or `{counter:1+}` for one that \
             grows",
        )?;
        let needed = spec.alphabet.width_of(LARGEST_GROWING);
        let slot = Slot::new(spec.alphabet, context.widths(spec, width, needed));
        let largest = slot.largest_in(*slot.widths.end());
        let largest = if spec.grows { largest.min(LARGEST_GROWING) } else { largest };
        let (per, reset) = (per(spec, context)?, reset(spec, context)?);
        Ok((Self { per, reset, largest, allowed: allowed(spec, largest)? }, slot))
    }

    /// Whether the count restarts as the printed date changes, and so needs a complete date.
    pub(super) fn resets_by_default(spec: &IdSpec<'_>, context: &IdContext<'_>) -> bool {
        spec.reset.or(context.directives.fiscal_year()).is_none()
    }

    #[inline]
    pub(super) fn read(&self, slot: &Slot, token: &[u8]) -> Result<u64, Reason> {
        let not_a_count = Reason::Not("a count");
        let count = slot.read(token, not_a_count)?;
        (1..=self.largest).contains(&count).then_some(count).ok_or(not_a_count)
    }
}

fn allowed(spec: &IdSpec<'_>, largest: u64) -> Result<AllowedCounts, String> {
    let (start, end) = (spec.start.unwrap_or(1), spec.end.unwrap_or(largest));
    if start.max(end) > largest {
        let option = if start > largest { format!("start={start}") } else { format!("end={end}") };
        return Err(format!(
            "`{option}` does not fit the counter, which stops at {largest}; widen it"
        ));
    }
    AllowedCounts::new(start, end, spec.step.unwrap_or(1))
        .ok_or_else(|| format!("`start={start}` is past `end={end}`; correct one of them"))
}

fn per(spec: &IdSpec<'_>, context: &IdContext<'_>) -> Result<Vec<usize>, String> {
    let mut indexes = Vec::new();
    for name in spec.per.into_iter().flat_map(|names| names.split('+')).map(str::trim) {
        let index = context.fields.iter().position(|field| *field == name).ok_or_else(|| {
            format!(
                "`per={name}` names no printed field, so the counts would collide; add one such as \
                 `{{{name}:3}}`, and join several with `+`"
            )
        })?;
        if indexes.contains(&index) {
            return Err(format!("`per=` names `{name}` twice; remove one"));
        }
        indexes.push(index);
    }
    indexes.sort_unstable();
    Ok(indexes)
}

fn reset(spec: &IdSpec<'_>, context: &IdContext<'_>) -> Result<Unit, String> {
    let directives = context.directives;
    let Some(unit) = spec.reset else {
        return Ok(directives.fiscal_year().unwrap_or(directives.finest().min(Unit::Day)));
    };
    if context.is_read_only || directives.tell(unit) {
        return Ok(unit);
    }
    let tells = match unit {
        Unit::YEAR => "{date:%Y}".into(),
        Unit::Year(_) => format!("{{fiscal:%Y,from={unit}}}"),
        Unit::Quarter => "{date:%Y%q}".into(),
        Unit::Month => "{date:%Y%m}".into(),
        Unit::Week => "{date:%G%V}".into(),
        _ => "{date}".into(),
    };
    Err(format!(
        "the printed dates do not tell which period of `reset={unit}` a number belongs to, so \
         numbers would repeat; print `{tells}`, or use `reset=never`"
    ))
}
