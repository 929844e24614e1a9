//! Reading one number with several formats: those of a catalog, or of one format's history.

use super::ambiguity::amended_number;
use super::input::{Input, Mode};
use super::parts::Parts;
use super::suggest::with_suggestions;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Format, OrderNumber};

/// How many readings of an ambiguous text a message lists.
const MAX_LISTED: usize = 8;

/// A format, with its name in a catalog.
pub(crate) type Named<'f> = (Option<&'f str>, &'f Format);

impl Format {
    /// Its history, which has no names outside a catalog.
    pub(crate) fn readers(&self) -> impl Iterator<Item = Named<'_>> + Clone {
        self.history().map(|format| (None, format))
    }
}

/// Formats, of which one comes before any that it replaces. Only those can read the same text.
#[derive(Clone, Copy)]
pub(crate) struct Several<I>(pub I);

impl<'f, I: Iterator<Item = Named<'f>> + Clone> Several<I> {
    pub fn parse(&self, text: &str, mode: Mode) -> Result<Parts<'f>> {
        if let Some(parts) = self.read_exact(text)? {
            return Ok(parts);
        }
        let input = Input::new(text, mode)?;
        let (mut valid, mut errors) = (Vec::<Parts<'f>>::new(), Vec::new());
        for (name, format) in self.0.clone() {
            match format.read_input(&input) {
                Ok(parts) if valid.iter().any(|newer| newer.is_same_number(&parts)) => {}
                Ok(parts) => valid.push(parts.named(name)),
                Err(error) => errors.push((error, (name, format))),
            }
        }
        // Letters that only look alike give way to the letters themselves.
        let is_in_script = |parts: &Parts<'_>| {
            let is_non_ascii_letter = |c: char| !c.is_ascii() && c.is_alphabetic();
            parts.number().contains(is_non_ascii_letter) == input.has_non_ascii_letter()
        };
        if valid.iter().any(is_in_script) {
            valid.retain(is_in_script);
        }

        let mut readings = Vec::new();
        for parts in &valid {
            let amended = |named: Named<'f>| Some((named, amended_number(parts, &input, named.1)?));
            readings.extend(self.0.clone().filter_map(amended));
            readings.push(reading(parts));
        }
        for (error, named) in &errors {
            readings.extend(error.readings().iter().map(|number| (*named, number.clone())));
        }
        if readings.len() > 1 {
            // Spaces around a number cannot have turned it into another format's.
            return self.read_exact(text.trim())?.ok_or_else(|| {
                ambiguous(&readings, "give it exactly as printed").at(text, 0..text.len())
            });
        }
        if let Some(parts) = valid.pop() {
            return Ok(parts);
        }

        let Some((nearest, named)) =
            errors.iter().min_by_key(|(error, (_, format))| error.distance(format, &input))
        else {
            return Err(ErrorKind::NotThisFormat.error("the catalog is empty; add a format to it"));
        };
        let error = nearest
            .report(named.1, &input)
            .context(format_args!("no format reads this; the nearest is `{}`", label(*named)));
        let formats: Vec<_> = self.0.clone().map(|(_, format)| format.clone()).collect();
        Err(with_suggestions(error, formats, &input))
    }

    pub fn read_exact(&self, text: &str) -> Result<Option<Parts<'f>>> {
        agreed(
            self.0.clone().filter_map(|(name, format)| Some(format.read_exact(text)?.named(name))),
        )
    }
}

/// The first of some formats' readings of one text, if they all mean the same.
pub(super) fn agreed<'f>(
    mut readings: impl Iterator<Item = Parts<'f>>,
) -> Result<Option<Parts<'f>>> {
    let Some(newest) = readings.next() else { return Ok(None) };
    match readings.find(|older| !older.is_same_number(&newest)) {
        Some(older) => {
            Err(ambiguous(&[reading(&newest), reading(&older)], "read it with one of them alone"))
        }
        None => Ok(Some(newest)),
    }
}

fn reading<'f>(parts: &Parts<'f>) -> (Named<'f>, OrderNumber) {
    ((parts.format_name(), parts.format()), parts.number().clone())
}

fn label((name, format): Named<'_>) -> &str {
    name.unwrap_or(format.template())
}

fn ambiguous(readings: &[(Named<'_>, OrderNumber)], fix: &str) -> Error {
    let listed = readings.iter().take(MAX_LISTED);
    let listed = listed.map(|(named, number)| format!("`{number}` of `{}`", label(*named)));
    let others = (readings.len() > MAX_LISTED).then(|| "others".to_owned());
    let listed: Vec<_> = listed.chain(others).collect();
    let numbers = readings.iter().map(|(_, number)| number.to_string()).collect();
    ErrorKind::Ambiguous
        .error(format!("this could be {}; {fix}", listed.join(" or ")))
        .suggesting(|| numbers)
}
