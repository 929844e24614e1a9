//! What a template's directives tell between them.

use std::collections::HashMap;

use super::directive::{Directive, Year};
use super::reading::CALENDAR_CYCLE;
use crate::time::{LocalTime, Period, Unit, UnixMs, midnight};

/// All the directives of a template, left to right.
#[derive(Clone, Debug)]
pub(crate) struct Directives(Vec<Directive>);

impl Directives {
    pub fn new(directives: Vec<Directive>) -> Result<Self, String> {
        let new = Self(directives);
        let has = |unit| new.iter().any(|directive| directive.unit() == unit);
        if let Some(year) = new.years().find(|year| year.unit == Unit::WeekYear && !has(Unit::Week))
        {
            return Err(format!(
                "`{}` is the week-based year, which without `%V` is wrong around New Year; write `{}`",
                Directive::Year(year),
                Directive::Year(Year { unit: Unit::YEAR, ..year }),
            ));
        }
        if has(Unit::Week) && !has(Unit::WeekYear) && new.years().next().is_some() {
            return Err("the week `%V` can belong to another year than `%Y` or `%y` around New \
                        Year; write the week's own year, `%G` or `%g`"
                .into());
        }
        if new.years().any(|year| year.is_fiscal && Some(year.unit) != new.fiscal_year()) {
            return Err("the fiscal years start on different days; give them one `from=`".into());
        }
        Ok(new)
    }

    pub fn iter(&self) -> impl Iterator<Item = Directive> {
        self.0.iter().copied()
    }

    pub(super) fn years(&self) -> impl Iterator<Item = Year> {
        self.iter().filter_map(Directive::year)
    }

    pub fn fiscal_year(&self) -> Option<Unit> {
        self.years().find(|year| year.is_fiscal).map(|year| year.unit)
    }

    /// `Forever` if there are no directives.
    pub fn finest(&self) -> Unit {
        self.iter().map(Directive::unit).max().unwrap_or(Unit::Forever)
    }

    /// The coarsest directive that the date lacks between the year and its finest unit.
    pub fn missing(&self) -> Option<Directive> {
        let lacking = |unit| Some(unit).filter(|&unit| !self.plainly_tell(unit));
        let enclosing = |&unit: &Unit| lacking(Directive::of(unit).within());
        let gaps = self.iter().flat_map(|d| std::iter::successors(lacking(d.within()), enclosing));
        gaps.min().map(Directive::of)
    }

    /// Whether the printed dates tell which period of `unit` a number belongs to.
    pub fn tell(&self, unit: Unit) -> bool {
        if self.plainly_tell(unit) {
            return true;
        }
        if self.years().next().is_none() {
            return false;
        }
        // Two days that print alike must be in one period.
        let mut periods = HashMap::new();
        let mut days =
            CALENDAR_CYCLE.start.iter_days().take_while(|day| CALENDAR_CYCLE.contains(day));
        days.all(|day| {
            let local = LocalTime::new(midnight(day), 0);
            let printed: Vec<_> =
                self.iter().filter_map(|d| Some(d.printed(&local?, UnixMs(0)))).collect();
            let period = Period::containing(unit, day);
            *periods.entry(printed).or_insert(period) == period
        })
    }

    fn plainly_tell(&self, unit: Unit) -> bool {
        self.spell_out(unit) || (unit < Unit::Day && self.spell_out(Unit::Day))
    }

    /// Whether a chain of directives leads from a year down to `unit`.
    fn spell_out(&self, unit: Unit) -> bool {
        let mut enclosing: Vec<_> =
            self.iter().filter(|d| d.unit() == unit).map(Directive::within).collect();
        enclosing.sort();
        enclosing.dedup();
        unit == Unit::Forever || enclosing.into_iter().any(|within| self.spell_out(within))
    }
}
