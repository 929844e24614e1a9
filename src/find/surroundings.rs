//! The digits, words and figures near a number.
//!
//! No list can name everything that cuts a number in two. So any short run of characters is taken
//! to be able to, unless it shows that it is something else.

use super::escape::{ESCAPE_BYTES, Escape, before_escape};
use super::site::{LOOK_BEHIND, Site, is_digit, is_line_break};
use crate::template::Pattern;
use crate::text::normalize::{Keystrokes, characters, fold};

/// The longest cut, in characters other than spaces. Two XML tags are about half of it.
const MAX_CUT: usize = 48;

/// Longer than any date or amount.
const FIGURE_BYTES: usize = 24;

/// In HTML and CSS, a `#` after one of these, or after a name that ends in `color`, starts a colour or an anchor.
const COLOUR_OR_LINK_NAMES: [&str; 9] =
    ["background", "border", "content", "fill", "gradient", "href", "outline", "shadow", "stroke"];

/// What may stand between such a name and its colour, besides sizes and other colours.
const STYLES: [&str; 5] = ["dashed", "dotted", "double", "inset", "solid"];

impl Site<'_> {
    /// The offsets after `end` at which a number that was cut there could go on, nearest first. The
    /// start of another number ends the search, and so does a date or an amount after a space.
    pub fn resumptions(&self, pattern: &Pattern, end: usize) -> impl Iterator<Item = usize> {
        let last = pattern.cells().iter().rfind(|cell| !cell.holds.is_literal_letter());
        let could_belong = move |typed| {
            is_digit(typed) || last.zip(fold(typed)).is_some_and(|(cell, c)| cell.holds.admits(c))
        };
        let ran_out = std::iter::from_fn(|| {
            self.has_run_out.set(true);
            None
        });
        (characters(self.text, end).chain(ran_out).take(LOOK_BEHIND))
            .filter(|(_, typed)| !typed.is_whitespace())
            .take(MAX_CUT)
            .take_while(move |&(at, _)| {
                !self.starts_number(pattern, at) && !self.starts_figure(at, b" ")
            })
            .filter(move |&(at, typed)| could_belong(typed) && !self.is_in_marker_of_word(at))
            .map(|(at, _)| at)
    }

    /// Whether a date or an amount starts at `at`, after one of `delimiters`.
    pub fn starts_figure(&self, at: usize, delimiters: &[u8]) -> bool {
        delimiters.contains(&self.text[at - 1])
            && self.text[at].is_ascii_digit()
            && is_in_figure(self.text, at - 1, at)
    }

    pub fn starts_number(&self, pattern: &Pattern, at: usize) -> bool {
        let (before, rest) = self.text.split_at(at);
        let is_in_word = before[at - 1].is_ascii_alphanumeric() && before_escape(before).is_none();
        let (length, max_gap, rest) = match (pattern.prefix_length(), rest) {
            _ if is_in_word => return false,
            (0, [b'#', digits @ ..]) => (pattern.min_length(), 0, digits),
            (prefix @ 1.., [b'A'..=b'Z' | b'a'..=b'z' | 0x80.., ..]) => (prefix + 1, 1, rest),
            _ => return false,
        };
        let keys = Keystrokes::new(rest, "", max_gap);
        let on_line = keys.take_while(|key| !rest[..key.span.start].iter().any(is_line_break));
        let fitting = pattern.cells().iter().zip(on_line).take(length);
        fitting.take_while(|(cell, key)| cell.holds.admits(key.character)).count() == length
    }

    /// As the digits of `?21Thanks` are.
    fn is_in_marker_of_word(&self, at: usize) -> bool {
        (at.saturating_sub(ESCAPE_BYTES - 1)..at).any(|start| {
            let marked = self.text.get(start..=start + ESCAPE_BYTES).unwrap_or_default();
            marked.last().is_some_and(u8::is_ascii_alphabetic)
                && Escape::at_start(marked).is_some_and(|escape| escape.len == ESCAPE_BYTES)
        })
    }

    /// The word that follows `end` on its line, with only spaces and a sentence's marks between.
    pub fn next_word(&self, end: usize) -> Option<String> {
        word_beyond_space(self.after(end))
    }

    /// Likewise before the site, with its characters in reverse.
    pub fn previous_word(&self) -> Option<String> {
        word_beyond_space(self.before())
    }

    /// As in `border: 1px solid #333333`, `--brand: #112233` and `https://a.example/b#1234`.
    pub fn is_in_colour_or_link(&self) -> bool {
        let before = &self.text[self.start.saturating_sub(LOOK_BEHIND)..self.start];
        let before = String::from_utf8_lossy(before).to_ascii_lowercase();
        let last_word = before.rsplit(|c: char| c.is_whitespace() || "<>\"".contains(c)).next();
        let is_link = |word: &str| ["://", "www.", "](#"].iter().any(|sign| word.contains(sign));

        let declaration = before.rsplit([';', '{', '}', '<', '>']).next().unwrap_or(&before);
        let is_value = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_digit())
                || word.chars().all(|c| c.is_ascii_hexdigit())
                || STYLES.contains(word)
        };
        let is_markup = |name: &str| {
            let variable = name.strip_prefix("--").or(name.strip_prefix('$'));
            variable.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
                || name
                    .split('-')
                    .any(|word| word.ends_with("color") || COLOUR_OR_LINK_NAMES.contains(&word))
        };
        let mut words = declaration.rsplit(|c: char| !c.is_alphanumeric() && !"-$".contains(c));
        last_word.is_some_and(is_link) || words.find(|word| !is_value(word)).is_some_and(is_markup)
    }

    /// The digits shortly before the site, if they could be the start of the same number.
    pub fn earlier_digits(&self) -> Option<&str> {
        let before = &self.text[..self.start];
        let before = before_escape(before).unwrap_or(before);
        let last = before.iter().rposition(u8::is_ascii_digit)?;
        let len = before[..=last].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let gap = before[last..].iter().filter(|byte| !byte.is_ascii_whitespace()).count();
        let are_loose =
            gap <= MAX_CUT && self.previous_word().is_none() && !is_in_figure(before, 0, last);
        str::from_utf8(&before[last + 1 - len..=last]).ok().filter(|_| are_loose)
    }
}

fn word_beyond_space(text: impl Iterator<Item = char> + Clone) -> Option<String> {
    let is_between = |typed: &char| " \t,.;:!?-–".contains(*typed);
    let text = text.take(MAX_CUT);
    let is_spaced = text.clone().take_while(is_between).any(char::is_whitespace);
    let word: String = text.skip_while(is_between).take_while(|c| !c.is_whitespace()).collect();
    let first = word.chars().next()?;
    (first.is_alphabetic() && (is_spaced || !first.is_ascii()) && !word.contains(is_digit))
        .then_some(word)
}

/// Whether the digit at `at` is in an amount or a date that starts at `floor` or later.
pub(super) fn is_in_figure(text: &[u8], floor: usize, at: usize) -> bool {
    let is_part = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'/' | b'-');
    let start = at - text[floor..at].iter().rev().take(FIGURE_BYTES).take_while(is_part).count();
    let end = at + text[at..].iter().take(FIGURE_BYTES).take_while(is_part).count();
    if text[start..end].iter().all(u8::is_ascii_digit) {
        return false;
    }
    let run = str::from_utf8(&text[start..end]).unwrap_or_default();
    let is_mark = |character: char| !character.is_ascii_digit();
    let figure = run.trim_matches(is_mark);
    let Some((whole, last)) = figure.rsplit_once(is_mark) else { return false };
    let mark = char::from(figure.as_bytes()[whole.len()]);
    let mut groups = whole.split(is_mark).map(str::len);

    let is_amount = matches!(mark, '.' | ',')
        && last.len() == 2
        && !whole.contains([mark, '/', '-'])
        && groups.clone().skip(1).all(|len| len == 3);
    let lengths = (groups.next(), groups.next(), groups.next(), last.len());
    let is_date = mark != ','
        && whole.contains(mark)
        && matches!(
            lengths,
            (Some(1 | 2), Some(1 | 2), None, 2 | 4) | (Some(4), Some(1 | 2), None, 1 | 2)
        );
    // In `,5,12` the commas end cells, and in `SO-26-12-42` a prefix starts a number.
    let lead = &run[..run.len() - run.trim_start_matches(is_mark).len()];
    (is_amount || is_date) && !lead.contains(|leading| figure.contains(leading))
}
