//! The format or catalog that the flags describe.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use orderflake::{Catalog, Finder, Format, FormatBuilder, Layout, Parts};

use crate::failure::{Failure, Outcome};
use crate::flags::args::FormatArgs;

const MAX_CONFIG_BYTES: u64 = 1 << 20;

pub enum Formats {
    Unnamed(Format),
    Named(Catalog),
}

impl Formats {
    pub fn load(args: &FormatArgs) -> Outcome<Self> {
        let formats = match &args.config {
            Some(path) => Self::Named(select(read_config(path)?, args.format.as_deref())?),
            None => Self::Unnamed(from_flags(args).map_err(Failure::usage)?),
        };
        #[cfg(feature = "scramble")]
        let formats = formats.with_key_from_environment()?;
        Ok(formats)
    }

    #[cfg(feature = "scramble")]
    fn with_key_from_environment(self) -> Outcome<Self> {
        let is_needed = self.with_histories().any(Format::is_scrambled);
        let Some(hex) = key_text().filter(|_| is_needed) else { return Ok(self) };
        let key =
            hex.parse().map_err(|error| Failure::Usage(format!("ORDERFLAKE_KEY: {error}")))?;
        Ok(match self {
            Self::Unnamed(format) => Self::Unnamed(format.with_key(&key)),
            Self::Named(catalog) => Self::Named(catalog.with_key(&key)),
        })
    }

    pub fn each(&self) -> Vec<(Option<&str>, &Format)> {
        match self {
            Self::Unnamed(format) => vec![(None, format)],
            Self::Named(catalog) => catalog.iter().map(|(name, f)| (Some(name), f)).collect(),
        }
    }

    /// Every format, and those that it replaces.
    pub fn with_histories(&self) -> impl Iterator<Item = &Format> {
        self.each().into_iter().flat_map(|(_, format)| format.history())
    }

    pub fn has_history(&self) -> bool {
        self.each().iter().any(|(_, format)| format.replaced().is_some())
    }

    /// The format, for a command that takes only one. A file of one history has its newest.
    pub fn only(&self) -> Outcome<&Format> {
        let mut current = self.each();
        let templates =
            |format: &Format| format.history().map(|f| f.template().to_owned()).collect();
        let replaced: HashSet<Vec<_>> =
            self.with_histories().filter_map(Format::replaced).map(templates).collect();
        current.retain(|(_, format)| !replaced.contains(&templates(format)));
        match &current[..] {
            [(_, format)] => Ok(format),
            each => Err(Failure::Usage(format!(
                "choose a format with --format: {}",
                each.iter().filter_map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
            ))),
        }
    }

    /// The one format to print with.
    pub fn for_printing(&self) -> Outcome<&Format> {
        let format = self.only()?;
        if format.history().any(Format::is_scrambled) && key_text().is_none() {
            return Err(Failure::Usage(
                "a `scrambled` token needs its key; set ORDERFLAKE_KEY to 64 hex digits".into(),
            ));
        }
        Ok(format)
    }

    pub fn parse(&self, text: &str, exact: bool) -> orderflake::Result<Parts<'_>> {
        match (self, exact) {
            (Self::Unnamed(format), false) => format.parse(text),
            (Self::Unnamed(format), true) => format.parse_exact(text),
            (Self::Named(catalog), false) => catalog.parse(text),
            (Self::Named(catalog), true) => catalog.parse_exact(text),
        }
    }

    pub fn finder(&self) -> Finder<'_> {
        match self {
            Self::Unnamed(format) => format.finder(),
            Self::Named(catalog) => catalog.finder(),
        }
    }
}

fn key_text() -> Option<String> {
    let key = std::env::var_os("ORDERFLAKE_KEY").filter(|key| !key.is_empty())?;
    Some(key.to_string_lossy().into_owned())
}

fn from_flags(args: &FormatArgs) -> orderflake::Result<Format> {
    let custom = (args.tick_ms, args.datacenters, args.machines, args.sequences);
    let layout = match (args.workers.zip(args.per_second), custom) {
        (Some((workers, per_second)), _) => Layout::sized(workers, per_second)?,
        (_, (Some(tick_ms), Some(datacenters), Some(machines), Some(sequences))) => {
            Layout::custom(Duration::from_millis(tick_ms), datacenters, machines, sequences)?
        }
        _ => Layout::classic(),
    };
    let layout = if args.sequence_first { layout.with_sequence_first() } else { layout };
    let layout = args.epoch.map_or(Ok(layout), |epoch| layout.with_epoch(epoch))?;
    let builder = |template: &str, replaced: Option<Format>| {
        let builder =
            Format::builder(template).zone(args.zone.as_deref().unwrap_or("UTC")).layout(layout);
        let builder = replaced.into_iter().fold(builder, FormatBuilder::replaces);
        if args.read_only { builder.read_only() } else { builder }
    };
    let mut replaced = None;
    for template in &args.replaces {
        replaced = Some(builder(template, replaced).build()?);
    }
    let newest = builder(args.template.as_deref().unwrap_or_default(), replaced);
    args.mask.iter().fold(newest, FormatBuilder::mask).build()
}

fn read_config(path: &Path) -> Outcome<Catalog> {
    let refuse = |problem: String| Failure::Usage(format!("{path:?}: {problem}"));
    let text = File::open(path)
        .and_then(|file| io::read_to_string(file.take(MAX_CONFIG_BYTES + 1)))
        .map_err(|error| refuse(format!("{error}; give a TOML file saved as UTF-8")))?;
    if text.len() as u64 > MAX_CONFIG_BYTES {
        return Err(refuse(format!(
            "the file is over {MAX_CONFIG_BYTES} bytes; give a smaller one"
        )));
    }
    // The parser's own report quotes the line, which might be a key that does not belong there.
    let catalog: Catalog = toml::from_str(&text).map_err(|error| {
        let before =
            error.span().filter(|span| span.end > 0).and_then(|span| text.get(..span.start));
        let line = before.map(|before| format!("line {}: ", before.matches('\n').count() + 1));
        refuse(line.unwrap_or_default() + &error.message().replace(char::is_control, " "))
    })?;
    if catalog.is_empty() {
        return Err(refuse(
            "there is no format; add a [formats.NAME] table with a template".into(),
        ));
    }
    Ok(catalog)
}

fn select(catalog: Catalog, name: Option<&str>) -> Outcome<Catalog> {
    let Some(name) = name else { return Ok(catalog) };
    let format = catalog.get(name).ok_or_else(|| {
        let names: Vec<_> = catalog.iter().map(|(name, _)| name).collect();
        Failure::Usage(format!("there is no format {name:?}; choose one of {}", names.join(", ")))
    })?;
    Ok(Catalog::new().with(name, format.clone())?)
}
