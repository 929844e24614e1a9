//! Several named formats, read as one.

mod find;
mod overlap;

use std::collections::HashMap;
use std::fmt;

#[cfg(feature = "generate")]
pub(crate) use self::overlap::valid_in_all;
use self::overlap::{Overlap, overlap};
use crate::error::{Clash, ClashKind, ErrorKind, Result, excerpt, is_control};
use crate::format::Format;
use crate::read::{Mode, Named, Parts, Several};
use crate::template::Index;

/// Parsing tries each format in turn.
const MAX_FORMATS: usize = 1000;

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
    /// Those formats and the ones that they replace, each once.
    readers: Vec<Reader>,
    newest_first: Vec<usize>,
    by_pattern: Index,
}

#[derive(Clone)]
struct Reader {
    /// The entry that gives it its name: its own, or else one that replaces it.
    entry: usize,
    format: Format,
}

impl Catalog {
    /// A catalog with no formats yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a format, with any that it replaces: up to 1,000 in all.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) if the name is blank or taken, or if this format and another
    /// could print the same text, and neither replaces the other. Its [`clash`](crate::Error::clash)
    /// shows such a text.
    pub fn with(mut self, name: impl Into<String>, format: Format) -> Result<Self> {
        let name = name.into();
        let refuse = |message: String| Err(ErrorKind::Config.error(message));
        if name.trim().is_empty() || name.contains(is_control) {
            return refuse(format!("`{}` cannot name a format; use plain text", excerpt(&name)));
        }
        if self.by_name.contains_key(&name) {
            return refuse(format!("two formats are named `{name}`; rename one"));
        }
        self.by_name.insert(name.clone(), self.formats.len());
        self.formats.push((name, format.clone()));
        for (age, format) in format.history().enumerate() {
            self.add_reader(format, age == 0)?;
        }
        Ok(self)
    }

    /// Gives [the key](Format::with_key) to every format that has a `scrambled` token.
    #[cfg(feature = "scramble")]
    #[must_use]
    pub fn with_key(mut self, key: &crate::token::ScrambleKey) -> Self {
        for Reader { entry, format } in &mut self.readers {
            // A replaced format keeps a key of its own.
            if format.plan().id.lacks_key() || format.has_settings_of(&self.formats[*entry].1) {
                *format = format.clone().with_key(key);
            }
        }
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
        Several(self.readers()).parse(text, Mode::AsTyped)
    }

    /// Reads a number only if it is exactly as one of the formats prints it.
    ///
    /// # Errors
    ///
    /// The error of the format that came nearest.
    pub fn parse_exact(&self, text: &str) -> Result<Parts<'_>> {
        Several(self.readers()).parse(text, Mode::AsPrinted)
    }

    /// Every format that reads numbers, with the newer of any two in one history first.
    fn readers(&self) -> impl Iterator<Item = Named<'_>> + Clone {
        let named = |&index: &usize| {
            let Reader { entry, format } = &self.readers[index];
            (Some(self.formats[*entry].0.as_str()), format)
        };
        self.newest_first.iter().map(named)
    }

    /// Adds one format of the history of the last entry.
    fn add_reader(&mut self, format: &Format, is_entry: bool) -> Result<()> {
        let entry = self.formats.len() - 1;
        let is_in_history = |entry: usize, format: &Format| {
            self.formats[entry].1.history().any(|known| known.has_settings_of(format))
        };
        let mut known = None;
        for index in self.by_pattern.alike(format.plan().stencil()) {
            let other = &self.readers[index];
            let is_same = other.format.has_settings_of(format);
            let is_second_name = is_entry && is_same && {
                let [ours, theirs] = [entry, other.entry].map(|entry| &self.formats[entry].1);
                theirs.has_settings_of(ours) && theirs.history().count() == ours.history().count()
            };
            if is_second_name
                || !(is_in_history(entry, &other.format) || is_in_history(other.entry, format))
            {
                self.check_apart(other, format)?;
            }
            known = known.or(is_same.then_some(index));
        }
        match known {
            Some(index) if is_entry && self.may_rename(index, format) => {
                self.readers[index] = Reader { entry, format: format.clone() }
            }
            Some(_) => {}
            None if self.readers.len() == MAX_FORMATS => {
                let message = format!("a catalog holds at most {MAX_FORMATS} formats; split it");
                return Err(ErrorKind::Config.error(message));
            }
            None => {
                let (depth, index) = (format.history().count(), self.readers.len());
                let is_newer =
                    |&other: &usize| self.readers[other].format.history().count() >= depth;
                self.newest_first.insert(self.newest_first.partition_point(is_newer), index);
                self.by_pattern.insert(format.plan().stencil(), index);
                self.readers.push(Reader { entry, format: format.clone() });
            }
        }
        Ok(())
    }

    /// A template that has come back goes by its latest name.
    fn may_rename(&self, reader: usize, entry: &Format) -> bool {
        let named_after = &self.formats[self.readers[reader].entry].1;
        !named_after.has_settings_of(entry)
            || named_after.history().count() < entry.history().count()
    }

    fn check_apart(&self, other: &Reader, format: &Format) -> Result<()> {
        let (like, example) = match overlap(&other.format, format) {
            Some(Overlap::Shown(text)) => ("", text),
            Some(Overlap::Possible(text)) => ("a text like ", text),
            None => return Ok(()),
        };
        let [other_name, name] =
            [other.entry, self.formats.len() - 1].map(|at| &self.formats[at].0);
        let error = ErrorKind::Config.error(format!(
            "formats `{other_name}` and `{name}` could both print {like}`{example}`; give one another \
             length or a literal prefix or, if they are one series, say that one `replaces` the other"
        ));
        let (template, other) = (format.template().into(), other.format.template().into());
        Err(error.about(Clash { kind: ClashKind::Text, template, other, example }))
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
