//! A regular expression for a format's numbers, made from its pieces.

use super::Format;
use crate::text::{Chars, Values};
use crate::token::Piece;

/// A slot with no more texts is matched exactly: months, minutes and codes, but not ids.
const MAX_LISTED: usize = 64;

/// The only characters that every dialect allows after a backslash, and needs there.
const SPECIAL: &str = r"^$\.*+?()[]{}|";

enum Term {
    /// From the least to the most characters of a set.
    Run(Chars, usize, usize),
    /// In the expression's own syntax.
    Written(String),
}

impl Format {
    /// An anchored regular expression that matches every number as printed. It means the same in
    /// JavaScript, PostgreSQL, JSON Schema and the `regex` crate.
    ///
    /// It tests the shape alone: a wrong check digit or 30 February still matches. It also matches the
    /// numbers of the formats that this one replaces.
    ///
    /// ```
    /// let format = orderflake::Format::new("SO-{date:%Y%m}-{counter:4+}")?;
    /// assert_eq!(format.regex(), "^SO-[0-9]{4}(0[1-9]|1[0-2])-[0-9]{4,19}$");
    /// # Ok::<(), orderflake::Error>(())
    /// ```
    pub fn regex(&self) -> String {
        match &self.history().map(Self::own_expression).collect::<Vec<_>>()[..] {
            [only] => format!("^{only}$"),
            each => format!("^({})$", each.join("|")),
        }
    }

    fn own_expression(&self) -> String {
        let mut terms = Vec::new();
        for term in self.plan().stencil().pieces.iter().flat_map(terms_of) {
            match (terms.last_mut(), term) {
                (Some(Term::Run(set, least, most)), Term::Run(next, more_least, more_most))
                    if *set == next =>
                {
                    (*least, *most) = (*least + more_least, *most + more_most);
                }
                (_, term) => terms.push(term),
            }
        }
        terms.into_iter().map(Term::write).collect()
    }
}

impl Term {
    fn write(self) -> String {
        match self {
            Self::Written(text) => text,
            Self::Run(set, 1, 1) => class(set),
            Self::Run(set, least, most) if least == most => format!("{}{{{most}}}", class(set)),
            Self::Run(set, least, most) => format!("{}{{{least},{most}}}", class(set)),
        }
    }
}

fn terms_of(piece: &Piece) -> Vec<Term> {
    if let Some(literal) = piece.literal() {
        let escape = if SPECIAL.contains(literal) { r"\" } else { "" };
        return vec![Term::Written(format!("{escape}{literal}"))];
    }
    let columns = (0..piece.max_length()).map(|column| piece.chars_at(column));
    let texts: Option<Vec<_>> = piece.widths().iter().map(few_texts).collect();
    match texts.map(|by_width| by_width.concat()) {
        Some(texts) if piece.max_length() == 1 => vec![Term::Run(Chars::of(&texts.concat()), 1, 1)],
        Some(texts) if texts.len() <= MAX_LISTED => vec![Term::Written(one_of(&texts))],
        _ if piece.varies() => {
            let set = columns.fold(Chars::default(), Chars::union);
            vec![Term::Run(set, piece.min_length(), piece.max_length())]
        }
        _ => columns.map(|set| Term::Run(set, 1, 1)).collect(),
    }
}

/// The texts in order, unless there are too many to list.
fn few_texts(values: &Values) -> Option<Vec<Vec<u8>>> {
    (0..values.width()).try_fold(vec![Vec::new()], |prefixes, _| {
        let longer = prefixes.iter().flat_map(|prefix: &Vec<u8>| {
            values.next_bytes(prefix).into_iter().map(move |byte| [prefix, &[byte][..]].concat())
        });
        Some(longer.collect::<Vec<_>>()).filter(|longer| longer.len() <= MAX_LISTED)
    })
}

/// Texts that differ only in their last character share an alternative.
fn one_of(texts: &[Vec<u8>]) -> String {
    let texts: Vec<_> = texts.iter().filter_map(|text| text.split_last()).collect();
    let alternatives = texts.chunk_by(|(_, a), (_, b)| a == b).map(|alike| {
        let lasts: Vec<_> = alike.iter().map(|&(&last, _)| last).collect();
        format!("{}{}", String::from_utf8_lossy(alike[0].1), class(Chars::of(&lasts)))
    });
    format!("({})", alternatives.collect::<Vec<_>>().join("|"))
}

/// A slot holds only letters and digits, so nothing needs an escape.
fn class(set: Chars) -> String {
    let members: Vec<_> = set.iter().collect();
    let runs = members.chunk_by(|a, b| a + 1 == *b).map(|run| match *run {
        [first, _, .., last] => format!("{}-{}", char::from(first), char::from(last)),
        _ => run.iter().copied().map(char::from).collect(),
    });
    let inside: String = runs.collect();
    if members.len() == 1 { inside } else { format!("[{inside}]") }
}
