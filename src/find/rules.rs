//! What the text must show before a reading is certain. The fourth rule is in `overlaps`.

use std::iter;
use std::ops::Range;

use chrono::{Datelike, NaiveDate, NaiveDateTime};

use super::escape::{ESCAPE_BYTES, Escape};
use super::site::{MAX_GAP, Site, is_cased, is_digit};
use super::surroundings::is_in_figure;
use crate::format::Format;
use crate::template::Grouping;
use crate::template::Pattern;
use crate::text::normalize::{Keystroke, Separators, decode, fold, is_space};
use crate::text::{FILLER, Text};
use crate::token::{Piece, Role};

/// With this many digits, a figure is not an amount or a phone number.
pub(super) const MANY_DIGITS: usize = 12;

/// Any shorter figure is a year, a postcode or a price as often as it passes a check.
const CHECKED_LENGTH: usize = 6;

/// `SO2` and `A4` are words of their own.
const REPADDED_LENGTH: usize = 4;

/// The most digits that a marker such as `>21` can lend to the piece after it.
const MARKER_DIGITS: usize = 3;

/// A suffix is a word of at most this many letters, or has a digit.
const SUFFIX_LETTERS: usize = 2;

/// What may follow a number that has lost its zeros. After `*` or `%`, say, it is masked or a rate.
const CLOSERS: &str = ",;.!?)]<\"'|/";

/// What may stand directly before a number that starts with a digit.
const OPENERS: &str = "([{\"'“„«‘:;,./|+*#№：（，；。、";

/// Text that a format's characters fit, whether or not the number is valid.
pub(super) struct Stretch<'a> {
    pub site: &'a Site<'a>,
    pub format: &'a Format,
    pub keys: &'a [Keystroke],
    pub padded: &'a Text,
    pub grouping: Grouping,
}

impl Stretch<'_> {
    /// Rule 1.
    pub fn shows_it_is_ours(&self) -> bool {
        let (pattern, prefix) = (self.pattern(), self.pattern().prefix_length());
        if prefix > 0 {
            return starts_word(self.site)
                && !self.prefix_runs_into_letters()
                && (!self.could_be_word_and_figure() || self.is_distinctive(&self.keys[prefix..]));
        }
        let has_letters = pattern.has_letters() && !self.keys.iter().any(Keystroke::is_spaced);
        has_letters || follows_own_mark(self.site, self.format) || self.is_distinctive(self.keys)
    }

    /// Rule 2.
    pub fn ends_where_it_seems_to(&self) -> bool {
        // With no prefix, a phone number or a date in groups passes a check one time in ten.
        let is_split_safely = self.pattern().has_check() && !self.could_be_one_group();
        self.stands_alone()
            && (self.grouping != Grouping::Split || is_split_safely)
            && !self.could_go_on()
            && !self.could_start_earlier()
    }

    /// Rule 3, but for slips, cuts and missing prefixes, which are always guesses.
    pub fn guesses_nothing(&self) -> bool {
        // `?21` may instead be a cut before the digits 21, which only a fixed length rules out.
        let has_escape =
            || self.range().any(|at| Escape::at_start(&self.site.text[at..]).is_some());
        if self.grouping != Grouping::Repadded {
            return !(has_escape() && self.can_grow());
        }
        let mut after = self.site.after(self.range().end);
        let is_closed = after.next().is_none_or(|next| {
            let is_closer = CLOSERS.contains(next) && after.next() != Some('.');
            is_space(next) || next.is_alphabetic() || is_closer
        });
        self.pattern().prefix_length() >= 2
            && self.keys.len() >= REPADDED_LENGTH
            && !has_escape()
            && is_closed
            && self.site.resumptions(self.pattern(), self.range().end).next().is_none()
    }

    /// No letter or suffix is joined to it, and it is no part of another figure or of a marker.
    pub fn stands_alone(&self) -> bool {
        let is_joined =
            self.site.after(self.range().end).next().is_some_and(is_cased) || self.has_suffix();
        !is_joined && (self.is_labelled() || (self.is_opened() && !self.is_date_or_amount()))
    }

    /// Whether a space and digits follow that could be one more group.
    pub fn has_next_group(&self) -> bool {
        let end = self.range().end;
        matches!(self.site.text[end..], [b' ', b'0'..=b'9', ..])
            && !self.site.starts_figure(end + 1, b" ")
    }

    pub fn is_labelled(&self) -> bool {
        self.pattern().prefix_length() > 0 || follows_own_mark(self.site, self.format)
    }

    /// Whether a longer number starts with it. None starts with one that has leading zeros.
    pub fn can_grow(&self) -> bool {
        let pieces = self.format.plan().stencil().pieces.iter().rev();
        pieces.take_while(|piece| piece.literal().is_none()).filter(|p| p.varies()).any(|piece| {
            let printed = &self.padded.as_bytes()[piece.place.range()];
            let width = printed.iter().filter(|&&byte| byte != FILLER).count();
            let wider = piece.widths().iter().find(|values| values.width() > width);
            wider.is_some_and(|values| values.next_bytes(&[]).contains(&printed[0]))
        })
    }

    pub fn range(&self) -> Range<usize> {
        self.site.start..self.keys.last().map_or(self.site.start, |key| key.span.end)
    }

    pub fn typed(&self) -> &[u8] {
        &self.site.text[self.range()]
    }

    fn pattern(&self) -> &Pattern {
        self.format.as_typed()
    }

    /// Any figure fits a counter that grows, so there even many digits show nothing.
    fn is_distinctive(&self, keys: &[Keystroke]) -> bool {
        let digits = || keys.iter().filter(|key| key.character.is_ascii_digit()).count();
        if self.pattern().has_check() {
            return keys.len() >= CHECKED_LENGTH && digits() > 0;
        }
        let is_always_long =
            self.pattern().min_length() >= MANY_DIGITS || self.format.max_count().is_none();
        is_always_long && digits() >= MANY_DIGITS
    }

    /// As in `SOIL100`, for `SO-11100`.
    fn prefix_runs_into_letters(&self) -> bool {
        let prefix = self.pattern().prefix_length();
        let lacks_digits = || !self.keys.iter().any(|key| key.character.is_ascii_digit());
        self.keys.iter().zip(self.pattern().cells()).nth(prefix).is_some_and(|(key, cell)| {
            let is_letter = !key.is_separated() && key.character.is_alphabetic();
            is_letter && (cell.holds.is_digit() || lacks_digits())
        })
    }

    /// As in `so 1234`. Two or more capitals are no word, unless the words beside them have capitals
    /// too, or the figure has too few digits.
    fn could_be_word_and_figure(&self) -> bool {
        let (prefix, rest) = self.keys.split_at(self.pattern().prefix_length());
        let Some(printed) = self.pattern().cells().get(prefix.len()) else { return false };
        let is_marked = rest.first().is_some_and(|key| ":=+".contains(key.character));
        let [first, others @ ..] = &rest[usize::from(is_marked)..] else { return false };
        let is_dotted =
            first.separators == Separators::DOT && printed.separators != Separators::DOT;
        let is_apart = first.is_spaced() || is_dotted || (is_marked && printed.holds.is_digit());
        let has_groups =
            self.grouping == Grouping::AsPrinted && others.iter().any(Keystroke::is_separated);
        let is_plain = is_apart
            && matches!(first.character, '1'..='9')
            && others.iter().all(|key| key.character.is_ascii_digit())
            && !has_groups;
        let is_capitals =
            |word: String| word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
        let stands_out = || {
            prefix.len() >= 2
                && self.grouping != Grouping::Repadded
                && self.site.after(self.site.start).take(prefix.len()).all(|c| !c.is_lowercase())
                && !self.site.previous_word().is_some_and(is_capitals)
                && !self.site.next_word(self.range().end).is_some_and(is_capitals)
        };
        is_plain && !stands_out()
    }

    /// As in `-1`, `/A`, `-REFUND` or `%2DR1`, but not `.pdf` or another number of ours.
    fn has_suffix(&self) -> bool {
        let (text, end) = (self.site.text, self.range().end);
        let past_joiner = |&at: &usize| {
            let escape = Escape::at_start(&text[at..]).filter(|escape| escape.len <= ESCAPE_BYTES);
            let (next, len) = decode(&text[at..]);
            let is_wrapped = matches!(next, '\r' | '\n') && text[end] == b'-';
            let is_joiner = (fold(next).is_none() && !is_space(next)) || is_wrapped;
            Some(at + escape.map(|escape| escape.len).or(is_joiner.then_some(len))?)
        };
        let Some(at) = iter::successors(past_joiner(&end), past_joiner).take(MAX_GAP).last() else {
            return false;
        };
        self.site.has_run_out.update(|earlier| earlier || at == text.len());
        let word = self.site.after(at).take(MAX_GAP).take_while(|&c| is_cased(c) || is_digit(c));
        let is_capitals = text[end] == b'-' && word.clone().all(char::is_uppercase);
        let len = word.clone().count();
        len > 0
            && (len <= SUFFIX_LETTERS || is_capitals || word.clone().any(is_digit))
            && !self.site.starts_number(self.pattern(), at)
    }

    /// Whether what is before it can be no marker, prefix or whole part of a figure.
    fn is_opened(&self) -> bool {
        let mut before = self.site.before().skip(1);
        match self.site.previous() {
            None => true,
            Some('>') => before.find(|c| matches!(c, '<' | '>' | '\n')) == Some('<'),
            Some(',') if self.keys.len() >= MANY_DIGITS => true,
            Some('.' | ',' | '/') => !before.next().is_some_and(is_digit),
            Some(other) => {
                is_space(other)
                    || OPENERS.contains(other)
                    || (other.is_alphabetic() && !is_cased(other))
            }
        }
    }

    fn is_date_or_amount(&self) -> bool {
        let typed = str::from_utf8(self.typed()).unwrap_or_default();
        let date = match typed.len() {
            6 => NaiveDate::parse_from_str(typed, "%y%m%d").ok(),
            8 => NaiveDate::parse_from_str(typed, "%Y%m%d").ok(),
            14 => NaiveDateTime::parse_from_str(typed, "%Y%m%d%H%M%S").ok().map(|time| time.date()),
            _ => None,
        };
        let mut pieces = self.format.plan().stencil().pieces.iter();
        let has_own_date = pieces.any(|piece| matches!(piece.role, Role::Date(_)));
        (date.is_some_and(|date| (1900..2100).contains(&date.year())) && !has_own_date)
            || is_in_figure(self.site.text, self.site.start, self.site.start)
    }

    fn could_go_on(&self) -> bool {
        let end = self.range().end;
        // A marker may be a word too, but then it has only capitals, or ends as `Ref:` does.
        let is_prose = |word: String| {
            word.contains(|c: char| c.is_alphabetic() && !c.is_uppercase())
                && !word.ends_with([':', '+'])
        };
        let is_open = (self.grouping == Grouping::Split || self.can_grow())
            && !self.site.next_word(end).is_some_and(is_prose);
        let is_loose = |at| at != end + 1 || !self.site.starts_figure(at, b";,\t");
        (is_open && self.site.resumptions(self.pattern(), end).next().is_some_and(is_loose))
            || (self.could_be_one_group() && self.has_next_group())
    }

    /// Of a phone number or a card, say.
    fn could_be_one_group(&self) -> bool {
        !self.is_labelled() && self.keys.len() < MANY_DIGITS
    }

    fn could_start_earlier(&self) -> bool {
        let pattern = self.pattern();
        let Some(head) = self.site.earlier_digits().filter(|_| pattern.prefix_length() == 0) else {
            return false;
        };
        if self.is_labelled() {
            // The `#` may itself be part of a cut, unless a whole number is before it.
            let before_head =
                self.site.before().skip_while(|c| !c.is_ascii_digit()).nth(head.len());
            return before_head.is_some_and(is_mark) && head.len() < pattern.min_length();
        }
        let is_tail_after_marker = || {
            let tail = self.keys.iter().skip(head.len()).map(|key| key.character);
            let joined: String = head.chars().chain(tail).collect();
            let typed: String = self.keys.iter().map(|key| key.character).collect();
            head.len() <= MARKER_DIGITS
                && !self.site.previous().is_some_and(is_space)
                && joined != typed
                && self.format.parse(&joined).is_ok()
        };
        let follows_group =
            self.site.before().nth(1).is_some_and(is_digit) && self.site.previous() == Some(' ');
        self.grouping == Grouping::Split
            || pattern.varies()
            || (follows_group && self.could_be_one_group())
            || is_tail_after_marker()
    }
}

/// A small letter before a capital starts a word too, and so may digits before two letters.
pub(super) fn starts_word(site: &Site<'_>) -> bool {
    let mut typed = site.after(site.start);
    let (first, second) = (typed.next().unwrap_or_default(), typed.next().unwrap_or_default());
    let joined_letters =
        || site.before().skip(1).take(MAX_GAP).take_while(|&c| is_cased(c)).count();
    site.previous().is_none_or(|previous| match previous {
        // As in `MACY'S` and `U.S.`, and in a credit note's `CN-INV`.
        '\'' | '’' | '.' | '/' | '-' if !second.is_alphabetic() => joined_letters() == 0,
        '-' => !(1..=SUFFIX_LETTERS).contains(&joined_letters()),
        _ if is_digit(previous) => second.is_alphabetic(),
        _ if previous.is_lowercase() => !first.is_lowercase(),
        _ => !(is_cased(previous) && is_cased(first)),
    })
}

/// Whether the format starts with `#` or `№`, and one is typed before the site as a number's mark.
pub(super) fn follows_own_mark(site: &Site<'_>, format: &Format) -> bool {
    let first = format.plan().stencil().pieces.first().and_then(Piece::literal);
    first.is_some_and(is_mark) && {
        let mut before = site.before().peekable();
        let is_spaced = before.next_if_eq(&' ').is_some();
        let (mark, earlier) = (before.next(), before.next().unwrap_or('\n'));
        let (is_entity, is_heading) = (earlier == '&', is_spaced && earlier == '\n');
        mark.is_some_and(is_mark)
            && !(is_entity || is_heading || is_digit(earlier) || site.is_in_colour_or_link())
    }
}

fn is_mark(typed: char) -> bool {
    matches!(fold(typed), Some('#' | '№'))
}
