//! Lists what the text at a site could mean.

use std::ops::ControlFlow;

use super::overlaps::{Rank, Reading};
use super::rules::{MANY_DIGITS, Stretch, follows_own_mark, starts_word};
use super::site::{Site, is_cased, is_digit, is_line_break};
use super::surroundings::is_in_figure;
use crate::format::Format;
use crate::read::Parts;
use crate::template::{Cell, Fit, Grouping, Holds, Leeway, Pattern, Start};
use crate::text::normalize::{Keystroke, Separators, characters, decode, fold};
use crate::text::{MAX_NUMBER_BYTES, Text};

/// How many places after a cut are tried. A marker may have digits of its own.
const MAX_RESUMPTIONS: usize = 8;

/// Anything shorter that lacks its zeros is a quantity.
const FEWEST_REPADDED: usize = 3;

/// People write a long number in groups of at most this size.
const MAX_GROUP: usize = 6;

/// Why a reading is only ever offered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    /// A slip is undone, or pieces on either side of something unknown are joined.
    Repair,
    /// Its prefix is missing or, in a list, all but its last group.
    Fragment,
}

/// One format's search of one site.
pub(super) struct Gatherer<'a, 'f> {
    pub site: &'a Site<'a>,
    pub name: Option<&'f str>,
    pub format: &'f Format,
    pub is_known: Option<&'a dyn Fn(&str) -> bool>,
    /// The format's latest whole number, if that is near.
    pub listed: Option<&'a Parts<'f>>,
    pub readings: &'a mut Vec<Reading<'f>>,
}

impl<'f> Gatherer<'_, 'f> {
    /// `keys` is only a buffer.
    pub fn gather(&mut self, keys: &mut Vec<Keystroke>) {
        let (site, pattern) = (self.site, self.format.as_typed());
        keys.clear();
        let mut has_run_out = false;
        if can_start(site, pattern) {
            has_run_out = site.read_keys(pattern, site.start, keys);
            has_run_out &= !self.add_from_start(keys);
        } else if self.is_known.is_some() && pattern.prefix_length() > 0 && starts_digits(site) {
            has_run_out = site.read_keys(pattern, site.start, keys);
            self.add_fragments(keys);
        }
        site.has_run_out.update(|earlier| earlier || has_run_out);
    }

    /// Returns whether nothing later in the text could change the readings.
    fn add_from_start(&mut self, keys: &mut Vec<Keystroke>) -> bool {
        let (site, pattern, first) = (self.site, self.format.as_typed(), self.readings.len());
        let prefix = pattern.prefix_length();
        let is_labelled =
            if prefix > 0 { starts_word(site) } else { follows_own_mark(site, self.format) };
        if prefix > 0 && !is_labelled && keys.get(prefix).is_some_and(Keystroke::is_spaced) {
            // It is the end of a word, as in `also 1234`.
            return true;
        }
        if self.add_fits(keys, 0, pattern.blank(), None) {
            return true;
        }
        if !self.readings[first..].iter().any(|reading| reading.rank.is_ours) {
            self.add_wrong_length(keys);
        }
        if self.is_known.is_some() && (is_labelled || (prefix == 0 && !pattern.varies())) {
            self.add_cuts(keys, is_labelled);
        }
        false
    }

    fn add_fragments(&mut self, keys: &[Keystroke]) {
        let pattern = self.format.as_typed();
        let prefix = pattern.prefix_length();
        self.add_fits(keys, prefix, pattern.blank(), Some(Guess::Fragment));
        let last_group = pattern.cells().iter().rposition(|cell| cell.starts_group);
        if let Some((listed, cell)) = self.listed.zip(last_group.filter(|&cell| cell > prefix)) {
            let base = listed.format().plan().to_padded(listed.slots());
            self.add_fits(keys, cell, base, Some(Guess::Fragment));
        }
    }

    fn add_cuts(&mut self, keys: &mut Vec<Keystroke>, is_labelled: bool) {
        let (site, pattern) = (self.site, self.format.as_typed());
        let cells = pattern.cells();
        let fits = |(index, key): &(usize, &Keystroke)| {
            cells.get(*index).is_some_and(|cell| cell.holds.takes_as_typed(key.character))
        };
        let head = keys.iter().enumerate().take_while(fits).count();
        let Some(end) = keys[..head].last().map(|key| key.span.end) else { return };
        if head < pattern.prefix_length() || head == cells.len() {
            return;
        }
        for at in site.resumptions(pattern, end).take(MAX_RESUMPTIONS) {
            let digits = || site.after(at).take(cells.len()).take_while(|&c| is_digit(c)).count();
            if is_labelled || head + digits() == cells.len() {
                keys.truncate(head);
                site.has_run_out.update(|has| site.read_keys(pattern, at, keys) || has);
                keys[head..].iter_mut().take(1).for_each(|key| key.separators = Separators::DASH);
                self.add_fits(keys, 0, pattern.blank(), Some(Guess::Repair));
            }
        }
    }

    /// Adds each way in which the first of `keys` fill `base`, from the cell `at` on. Returns whether
    /// one is a whole number that cannot grow.
    fn add_fits(
        &mut self,
        keys: &[Keystroke],
        at: usize,
        base: Text,
        guess: Option<Guess>,
    ) -> bool {
        let (site, format, pattern) = (self.site, self.format, self.format.as_typed());
        let mut is_settled = false;
        let accept = |cell: &_, key: &_| site.accept(cell, key);
        // A bare figure is padded only to a known number, or to see its groups another way.
        let is_bare = pattern.prefix_length() == 0 && !follows_own_mark(site, format);
        let may_repad = !is_bare
            || self.is_known.is_some()
            || (pattern.has_groups() && keys.len() >= pattern.min_length());
        let leeway = if may_repad { Leeway::Padding } else { Leeway::Mark };
        pattern.fit(Start { cell: at, padded: base, leeway }, keys, &accept, &mut |fit| {
            let Fit { padded, taken, grouping } = fit;
            let stretch = Stretch { site, format, keys: &keys[..taken], padded, grouping };
            let is_quantity = taken < FEWEST_REPADDED && grouping == Grouping::Repadded;
            if is_quantity || !can_end(&stretch, guess) {
                return ControlFlow::Continue(());
            }
            match format.read_valid(padded) {
                Ok(parts) if is_number(&parts, stretch.typed()) => {
                    let is_whole = guess.is_none() && grouping == Grouping::AsPrinted;
                    is_settled |= is_whole && !stretch.can_grow();
                    self.add(&stretch, parts, guess);
                }
                Err(_) if guess.is_none() && grouping != Grouping::Repadded => {
                    self.add_invalid(&stretch)
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        is_settled
    }

    fn add_invalid(&mut self, stretch: &Stretch<'_>) {
        let is_near_miss = looks_meant(stretch);
        if !is_near_miss && self.is_known.is_none() {
            return;
        }
        let error = self.format.read_fitted(stretch.padded).err();
        let has_failed_check = error.is_some_and(|error| error.reason.is_failed_check());
        let slips = if has_failed_check { self.format.slips(stretch.padded) } else { Vec::new() };
        if is_near_miss && (stretch.is_labelled() || !slips.is_empty()) {
            self.add_damage(stretch, stretch.range().end);
        }
        if let Some(is_known) = self.is_known {
            for parts in slips.into_iter().filter(|parts| is_known(parts.number())) {
                self.add(stretch, parts, Some(Guess::Repair));
            }
        }
    }

    /// A word that starts with the prefix and a digit, or a long figure with one digit more or less.
    fn add_wrong_length(&mut self, keys: &[Keystroke]) {
        let (site, format, pattern) = (self.site, self.format, self.format.as_typed());
        let (padded, prefix) = (&pattern.blank(), pattern.prefix_length());
        let stretch = |keys| {
            let is_split = <[Keystroke]>::iter(keys).any(Keystroke::is_spaced);
            let grouping = if is_split { Grouping::Split } else { Grouping::AsPrinted };
            Stretch { site, format, keys, padded, grouping }
        };
        if prefix > 0 {
            let fits = |(cell, key): (&Cell, _)| site.accept(cell, key).is_some();
            let Some(head) = keys.get(..=prefix).filter(|head| {
                pattern.cells().iter().zip(*head).all(fits)
                    && head[prefix].character.is_ascii_digit()
            }) else {
                return;
            };
            if !head[prefix].is_spaced() && stretch(head).shows_it_is_ours() {
                self.add_damage(&stretch(head), end_of_word(site, head[prefix].span.start));
            }
        } else if pattern.min_length() > MANY_DIGITS {
            let lengths = [pattern.min_length() - 1, pattern.max_length() + 1];
            for stretch in lengths.into_iter().filter_map(|len| keys.get(..len)).map(stretch) {
                let end = stretch.range().end;
                if !site.after(end).next().is_some_and(is_digit) && looks_meant(&stretch) {
                    self.add_damage(&stretch, end);
                }
            }
        }
    }

    fn add(&mut self, stretch: &Stretch<'_>, mut parts: Parts<'f>, guess: Option<Guess>) {
        let is_spelled = guess.is_none() && stretch.grouping != Grouping::Repadded;
        let is_offered = self.is_known.map_or(is_spelled, |is_known| is_known(parts.number()));
        let is_ours = guess != Some(Guess::Fragment) && stretch.shows_it_is_ours();
        if !is_offered && !is_ours && self.is_known.is_some() {
            return;
        }
        // Judging takes time, and may wait for the next line.
        let is_judged = is_offered && is_ours && guess.is_none();
        let ends_where_it_seems_to = is_judged && stretch.ends_where_it_seems_to();
        let guesses_nothing = is_judged && stretch.guesses_nothing();
        let rank = Rank {
            is_ours,
            is_offered,
            is_spelled,
            is_whole: is_spelled && stretch.grouping == Grouping::AsPrinted,
            length: stretch.keys.len(),
            is_exact: parts.number().as_bytes() == stretch.typed(),
        };
        parts.name = self.name;
        let typed =
            (is_ours && !is_offered).then(|| String::from_utf8_lossy(stretch.typed()).into());
        let (range, parts) = (stretch.range(), Some(parts));
        self.readings.push(Reading {
            range,
            parts,
            typed,
            rank,
            ends_where_it_seems_to,
            guesses_nothing,
            is_done: false,
        });
    }

    fn add_damage(&mut self, stretch: &Stretch<'_>, end: usize) {
        let range = self.site.start..end;
        let typed = String::from_utf8_lossy(&self.site.text[range.clone()]).into();
        let rank = Rank { is_ours: true, length: stretch.keys.len(), ..Rank::default() };
        self.readings.push(Reading { range, typed: Some(typed), rank, ..Reading::default() });
    }
}

fn can_start(site: &Site<'_>, pattern: &Pattern) -> bool {
    let (typed, cells) = (decode(&site.text[site.start..]).0, pattern.cells());
    let Some(first) = fold(typed).filter(|&first| cells[0].holds.takes_as_typed(first)) else {
        return false;
    };
    let Some(previous) = site.previous().and_then(fold) else { return true };
    // A first token of varying length could just as well have begun a character earlier.
    let continues_token =
        cells.get(1).is_some_and(|cell| cell.continues_varying && cell.holds.admits(previous));
    let is_in_word = typed.is_lowercase() && is_cased(previous);
    !(continues_token
        || (previous.is_ascii_digit() && first.is_ascii_digit())
        || (is_in_word && pattern.prefix_length() == 0))
}

fn starts_digits(site: &Site<'_>) -> bool {
    is_digit(decode(&site.text[site.start..]).0)
        && !site.previous().is_some_and(is_digit)
        && !is_in_figure(site.text, 0, site.start)
}

/// None is taken from a longer run of its own characters, and only a whole one from a figure. At
/// either end, an `O` or an `I` more likely belongs to a word than stands for a digit.
fn can_end(stretch: &Stretch<'_>, guess: Option<Guess>) -> bool {
    let (site, pattern) = (stretch.site, stretch.format.as_typed());
    let Some(key) = stretch.keys.last() else { return false };
    let next = site.after(key.span.end).next().and_then(fold).unwrap_or_default();
    if next.is_ascii_digit() && key.character.is_ascii_digit() {
        return false;
    }
    let Some(cell) = pattern.used_cells(stretch.padded).next_back() else { return false };
    // Where a prefix and a length settle the end, a word may follow with no space.
    let is_bounded =
        pattern.prefix_length() > 0 && !pattern.varies() && stretch.grouping != Grouping::Repadded;
    let takes_letters = matches!(cell.holds, Holds::Token(_)) && !cell.holds.is_digit();
    let runs_on =
        takes_letters && (next.is_ascii_digit() || (next.is_ascii_alphabetic() && !is_bounded));
    let is_whole = stretch.grouping == Grouping::AsPrinted && guess.is_none();
    !runs_on
        && cell.holds.takes_as_typed(key.character)
        && (is_whole || !is_in_figure(site.text, 0, key.span.start))
}

/// Ordinary words spell base32, so a match with no digit must be exactly as printed.
fn is_number(parts: &Parts<'_>, typed: &[u8]) -> bool {
    let typed = str::from_utf8(typed).unwrap_or_default();
    (typed.contains(is_digit) || parts.number().contains(typed))
        && !(typed.ends_with('0') && typed.contains('.') && parts.format().may_be_a_float(typed))
}

/// Whether text that is no valid number is worth reporting. Any run of digits can fail a check, so
/// one with no label must stand alone on its line, and be unbroken or in even groups.
fn looks_meant(stretch: &Stretch<'_>) -> bool {
    let is_in_even_groups = || {
        let mut groups = stretch.keys.chunk_by(|_, key| !key.is_separated()).map(<[_]>::len);
        let (first, last) = (groups.next().unwrap_or(0), groups.next_back().unwrap_or(0));
        stretch.keys.len() >= MANY_DIGITS
            && last <= first
            && first <= MAX_GROUP
            && groups.all(|len| len == first)
    };
    let is_bare_number = || {
        (stretch.grouping != Grouping::Split || (is_in_even_groups() && !stretch.has_next_group()))
            && !stretch.typed().iter().any(is_line_break)
            && stretch.stands_alone()
    };
    stretch.shows_it_is_ours() && (stretch.is_labelled() || is_bare_number())
}

/// A dash, dot or slash goes on with the word if a digit is soon after it.
fn end_of_word(site: &Site<'_>, from: usize) -> usize {
    let is_in_word = |&(at, typed): &(usize, char)| {
        let mut next_word =
            site.after(at).skip(1).take(MAX_GROUP).take_while(|c| c.is_alphanumeric());
        is_digit(typed)
            || typed.is_ascii_alphabetic()
            || ("-./".contains(typed) && next_word.any(is_digit))
    };
    let word = characters(site.text, from).take(MAX_NUMBER_BYTES).take_while(is_in_word);
    word.last().map_or(from, |(at, typed)| at + typed.len_utf8())
}
