//! Several named formats, read as one.

mod find;
mod overlap;

use std::collections::HashMap;
use std::fmt;

#[cfg(feature = "generate")]
pub(crate) use self::overlap::valid_in_all;
use self::overlap::{Overlap, overlap};
use crate::error::{Clash, ClashKind, Error, ErrorKind, Result, excerpt, is_control};
use crate::format::{Format, OrderNumber};
use crate::read::{Input, Mode, Parts, amended_number, with_suggestions};
use crate::template::Index;

/// Parsing tries each format in turn.
const MAX_FORMATS: usize = 1000;

/// How many readings of an ambiguous text a message lists.
const MAX_LISTED: usize = 8;

/// Named formats that can never print the same text: orders, refunds, last year's.
///
/// It also loads from a [settings file](crate::guide::integration#settings-files), and saves as one.
///
/// ```
/// use orderflake::{Catalog, Format};
///
/// let catalog = Catalog::new()
///     .with("orders", Format::new("SO-{date:%Y}-{counter:5}")?)?
///     .with("refunds", Format::new("RF-{date:%Y}-{counter:5}")?)?;
/// assert_eq!(catalog.parse("rf 2026 00042")?.format_name(), Some("refunds"));
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Catalog {
    formats: Vec<(String, Format)>,
    by_name: HashMap<String, usize>,
    by_pattern: Index,
}

impl Catalog {
    /// A catalog with no formats yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a format, up to 1,000 of them.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) if the name is blank or taken, or if this format and another
    /// could print the same text. Its [`clash`](Error::clash) shows such a text.
    pub fn with(mut self, name: impl Into<String>, format: Format) -> Result<Self> {
        let name = name.into();
        let refuse = |message: String| Err(ErrorKind::Config.error(message));
        if name.trim().is_empty() || name.contains(is_control) {
            return refuse(format!("`{}` cannot name a format; use plain text", excerpt(&name)));
        }
        if self.formats.len() == MAX_FORMATS {
            return refuse(format!("a catalog holds at most {MAX_FORMATS} formats; split it"));
        }
        if self.by_name.contains_key(&name) {
            return refuse(format!("two formats are named `{name}`; rename one"));
        }
        for index in self.by_pattern.alike(format.plan().stencil()) {
            let (other_name, other) = &self.formats[index];
            let (like, example) = match overlap(other, &format) {
                Some(Overlap::Shown(text)) => ("", text),
                Some(Overlap::Possible(text)) => ("a text like ", text),
                None => continue,
            };
            let error = ErrorKind::Config.error(format!(
                "formats `{other_name}` and `{name}` could both print {like}`{example}`; give one \
                 another length or a literal prefix"
            ));
            let (template, other) = (format.template().into(), other.template().into());
            return Err(error.about(Clash { kind: ClashKind::Text, template, other, example }));
        }
        self.by_pattern.insert(format.plan().stencil(), self.formats.len());
        self.by_name.insert(name.clone(), self.formats.len());
        self.formats.push((name, format));
        Ok(self)
    }

    /// Gives [the key](Format::with_key) to every format that has a `scrambled` token.
    #[cfg(feature = "scramble")]
    #[must_use]
    pub fn with_key(self, key: &crate::token::ScrambleKey) -> Self {
        let keyed = self.formats.into_iter().map(|(name, format)| (name, format.with_key(key)));
        Self { formats: keyed.collect(), ..self }
    }

    /// The format of this name.
    pub fn get(&self, name: &str) -> Option<&Format> {
        self.by_name.get(name).map(|&index| &self.formats[index].1)
    }

    /// How many formats there are.
    pub fn len(&self) -> usize {
        self.formats.len()
    }

    /// Whether there is no format.
    pub fn is_empty(&self) -> bool {
        self.formats.is_empty()
    }

    /// Every format with its name, in the order added, or by name if they were deserialized.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Format)> + Clone {
        self.formats.iter().map(|(name, format)| (name.as_str(), format))
    }

    /// Reads a number [as typed](Format::parse) with the one format that claims it.
    /// [`Parts::format_name`] says which.
    ///
    /// # Errors
    ///
    /// [`Ambiguous`](ErrorKind::Ambiguous) if the text is not exactly as printed and could be
    /// two numbers; otherwise the error of the format that came nearest.
    pub fn parse(&self, text: &str) -> Result<Parts<'_>> {
        self.parse_with(text, Mode::AsTyped)
    }

    /// Reads a number only if it is exactly as one of the formats prints it.
    ///
    /// # Errors
    ///
    /// The error of the format that came nearest.
    pub fn parse_exact(&self, text: &str) -> Result<Parts<'_>> {
        self.parse_with(text, Mode::AsPrinted)
    }

    fn parse_with(&self, text: &str, mode: Mode) -> Result<Parts<'_>> {
        let exact = |text| {
            self.iter().find_map(|(name, format)| Some(format.read_exact(text)?.named(name)))
        };
        if let Some(parts) = exact(text) {
            return Ok(parts);
        }

        let input = Input::new(text, mode)?;
        let (mut valid, mut errors) = (Vec::new(), Vec::new());
        for (name, format) in self.iter() {
            match format.read_input(&input) {
                Ok(parts) => valid.push((name, parts.named(name))),
                Err(error) => errors.push((error, name, format)),
            }
        }
        // Letters that only look alike give way to the letters themselves.
        let is_in_script = |(_, parts): &(&str, Parts<'_>)| {
            let is_non_ascii_letter = |c: char| !c.is_ascii() && c.is_alphabetic();
            parts.number().contains(is_non_ascii_letter) == input.has_non_ascii_letter()
        };
        if valid.iter().any(is_in_script) {
            valid.retain(is_in_script);
        }

        let mut readings = Vec::new();
        for (name, parts) in &valid {
            let amended = |(name, format)| Some((name, amended_number(parts, &input, format)?));
            readings.extend(self.iter().filter_map(amended));
            readings.push((*name, parts.number().clone()));
        }
        for (error, name, _) in &errors {
            readings.extend(error.readings().iter().map(|number| (*name, number.clone())));
        }
        if readings.len() > 1 {
            // Spaces around a number cannot have turned it into another format's.
            return exact(text.trim()).ok_or_else(|| ambiguous(&readings).at(text, 0..text.len()));
        }
        if let Some((_, parts)) = valid.pop() {
            return Ok(parts);
        }

        let Some((nearest, name, format)) =
            errors.iter().min_by_key(|(error, _, format)| error.distance(format, &input))
        else {
            return Err(ErrorKind::NotThisFormat.error("the catalog is empty; add a format to it"));
        };
        let error = nearest
            .report(format, &input)
            .context(format_args!("no format reads this; the nearest is `{name}`"));
        let formats: Vec<_> = self.iter().map(|(_, format)| format.clone()).collect();
        Err(with_suggestions(error, formats, &input))
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

fn ambiguous(readings: &[(&str, OrderNumber)]) -> Error {
    let listed =
        readings.iter().take(MAX_LISTED).map(|(name, number)| format!("`{number}` of `{name}`"));
    let others = (readings.len() > MAX_LISTED).then(|| "others".to_owned());
    let listed: Vec<_> = listed.chain(others).collect();
    let numbers = readings.iter().map(|(_, number)| number.to_string()).collect();
    ErrorKind::Ambiguous
        .error(format!("this could be {}; give it exactly as printed", listed.join(" or ")))
        .suggesting(|| numbers)
}
