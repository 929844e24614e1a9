//! Layouts, formats and catalogs in settings files.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Not;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::catalog::Catalog;
use crate::error::{ErrorKind, Result, excerpt};
use crate::format::Format;
use crate::snowflake::Layout;
use crate::template::parent_names;

const SETTINGS_VERSION: u32 = 1;

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct LayoutSettings {
    epoch: Option<Epoch>,
    #[serde(skip_serializing)]
    workers: Option<u32>,
    #[serde(skip_serializing)]
    per_second: Option<u32>,
    tick_ms: Option<u64>,
    datacenters: Option<u32>,
    machines: Option<u32>,
    sequences: Option<u32>,
    #[serde(default, skip_serializing_if = "Not::not")]
    sequence_first: bool,
}

impl LayoutSettings {
    fn build(self) -> Result<Layout> {
        let sized = (self.workers, self.per_second);
        let custom = (self.tick_ms, self.datacenters, self.machines, self.sequences);
        let layout = match (sized, custom) {
            ((None, None), (None, None, None, None)) => Layout::classic(),
            ((Some(workers), Some(rate)), (None, None, None, None)) => {
                Layout::sized(workers, rate)?
            }
            ((None, None), (Some(tick), Some(datacenters), Some(machines), Some(sequences))) => {
                Layout::custom(Duration::from_millis(tick), datacenters, machines, sequences)?
            }
            _ => {
                return Err(ErrorKind::Config.error(
                    "give a layout either `workers` and `per_second`, or `tick_ms`, `datacenters`, \
                     `machines` and `sequences`",
                ));
            }
        };
        let layout = if self.sequence_first { layout.with_sequence_first() } else { layout };
        self.epoch.map_or(Ok(layout), |Epoch(epoch)| layout.with_epoch(epoch))
    }
}

impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        LayoutSettings::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

/// Every count is spelled out, so the result does not depend on any default.
impl Serialize for Layout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let settings = LayoutSettings {
            epoch: Some(Epoch(self.epoch())),
            tick_ms: Some(self.tick_ms()),
            datacenters: Some(self.datacenters()),
            machines: Some(self.machines()),
            sequences: Some(self.sequences()),
            sequence_first: self.is_sequence_first(),
            ..LayoutSettings::default()
        };
        settings.serialize(serializer)
    }
}

#[derive(Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
struct FormatSettings {
    template: String,
    zone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<Layout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mask: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    read_only: bool,
    /// The parents that are not formats of the catalog.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parents: BTreeMap<String, FormatSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replaces: Option<Replaced>,
}

#[derive(PartialEq, Serialize)]
#[serde(untagged)]
enum Replaced {
    /// Another format of the catalog.
    Named(String),
    Spelled(Box<FormatSettings>),
}

/// A derived one would hide what is wrong with a table.
impl<'de> Deserialize<'de> for Replaced {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ReplacedVisitor)
    }
}

struct ReplacedVisitor;

impl<'de> de::Visitor<'de> for ReplacedVisitor {
    type Value = Replaced;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of another format, or a table with a `template`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Replaced, E> {
        Ok(Replaced::Named(name.into()))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Replaced, A::Error> {
        Box::deserialize(de::value::MapAccessDeserializer::new(map)).map(Replaced::Spelled)
    }
}

impl FormatSettings {
    fn of(format: &Format) -> Self {
        let layout = *format.plan().id.layout();
        let parents = format.fields().filter_map(|field| field.parent());
        Self {
            template: format.template().into(),
            zone: Some(format.zone().into()),
            // A `{worker}` with no snowflake still takes its width from the layout.
            layout: format.layout().or((layout != Layout::classic()).then_some(layout)),
            mask: format.mask().map(String::from),
            read_only: format.is_read_only(),
            parents: parents.map(|(name, parent)| (name.into(), Self::of(parent))).collect(),
            replaces: format
                .replaced()
                .map(|earlier| Replaced::Spelled(Box::new(Self::of(earlier)))),
        }
    }

    /// The formats of the catalog that must be built before this one.
    fn dependencies(&self) -> Vec<&str> {
        let replaced = match &self.replaces {
            Some(Replaced::Named(name)) => vec![name.as_str()],
            Some(Replaced::Spelled(earlier)) => earlier.dependencies(),
            None => Vec::new(),
        };
        self.parents_from_catalog().chain(replaced).collect()
    }

    fn parents_from_catalog(&self) -> impl Iterator<Item = &str> {
        parent_names(&self.template).into_iter().filter(|name| !self.parents.contains_key(*name))
    }

    fn build(&self, built: &BTreeMap<&str, Format>) -> Result<Format> {
        let mut builder = Format::builder(&self.template).layout(self.layout.unwrap_or_default());
        if let Some(zone) = &self.zone {
            builder = builder.zone(zone);
        }
        if let Some(mask) = &self.mask {
            builder = builder.mask(mask);
        }
        if self.read_only {
            builder = builder.read_only();
        }
        let mut names: Vec<_> = self.parents_from_catalog().collect();
        if names.iter().any(|name| !built.contains_key(name)) {
            // The error can then suggest the name that was meant.
            names = built.keys().copied().collect();
        }
        builder = names.into_iter().fold(builder, |b, name| b.parent(name, built[name].clone()));
        for (name, settings) in &self.parents {
            let parent = settings.build(&BTreeMap::new());
            builder = builder
                .parent(name, parent.map_err(|e| e.context(format_args!("parent `{name}`")))?);
        }
        match &self.replaces {
            Some(Replaced::Named(name)) => {
                let earlier = built.get(name.as_str()).ok_or_else(|| {
                    ErrorKind::Config.error(format!(
                        "it replaces `{}`, but no format has that name; add one, or write \
                         `replaces = {{ template = \"...\" }}`",
                        excerpt(name)
                    ))
                });
                builder = builder.replaces(earlier?.clone());
            }
            Some(Replaced::Spelled(earlier)) => {
                builder =
                    builder.replaces(earlier.build(built).map_err(|e| e.context("`replaces`"))?);
            }
            None => {}
        }
        builder.build()
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        FormatSettings::deserialize(deserializer)?
            .build(&BTreeMap::new())
            .map_err(de::Error::custom)
    }
}

/// Whether two formats have the same settings. Keys are not compared.
pub(crate) fn are_alike(a: &Format, b: &Format) -> bool {
    FormatSettings::of(a) == FormatSettings::of(b)
}

/// With its parents and its history, and never with its key.
impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        FormatSettings::of(self).serialize(serializer)
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct CatalogSettings {
    version: Option<u32>,
    formats: BTreeMap<String, FormatSettings>,
}

impl CatalogSettings {
    fn build(self) -> Result<Catalog> {
        if let Some(version) = self.version.filter(|&version| version != SETTINGS_VERSION) {
            return Err(ErrorKind::Config.error(format!(
                "these settings are version {version}, and this release reads version \
                 {SETTINGS_VERSION}; upgrade orderflake"
            )));
        }
        // Each round builds the formats whose parents and histories are ready.
        let mut built = BTreeMap::new();
        let mut waiting: Vec<_> = self.formats.iter().collect();
        while let Some(&(first, _)) = waiting.first() {
            let is_ready = |name| built.contains_key(name) || !self.formats.contains_key(name);
            let ready: Vec<_> = waiting
                .extract_if(.., |(_, settings)| settings.dependencies().into_iter().all(is_ready))
                .collect();
            if ready.is_empty() {
                return Err(ErrorKind::Config.error(format!(
                    "format `{first}` refers to itself, or to formats that refer to each other; \
                     remove one `@` or `replaces`"
                )));
            }
            for (name, settings) in ready {
                let format = settings.build(&built);
                built.insert(
                    &**name,
                    format.map_err(|e| e.context(format_args!("format `{name}`")))?,
                );
            }
        }
        built
            .into_iter()
            .try_fold(Catalog::new(), |catalog, (name, format)| catalog.with(name, format))
    }
}

impl<'de> Deserialize<'de> for Catalog {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        CatalogSettings::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

impl Serialize for Catalog {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let formats = self.iter().map(|(name, format)| {
            let mut settings = FormatSettings::of(format);
            // The catalog may lack a parent, or have another format under its name.
            settings.parents.retain(|name, parent| {
                self.get(name).is_none_or(|listed| FormatSettings::of(listed) != *parent)
            });
            let is_replaced = |(_, listed): &(&str, &Format)| {
                format.replaced().is_some_and(|earlier| {
                    earlier.has_settings_of(listed) && are_alike(earlier, listed)
                })
            };
            if let Some((earlier, _)) = self.iter().find(is_replaced) {
                settings.replaces = Some(Replaced::Named(earlier.into()));
            }
            (name.to_owned(), settings)
        });
        CatalogSettings { version: Some(SETTINGS_VERSION), formats: formats.collect() }
            .serialize(serializer)
    }
}

struct Epoch(DateTime<Utc>);

impl Serialize for Epoch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl<'de> Deserialize<'de> for Epoch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EpochVisitor)
    }
}

struct EpochVisitor;

impl<'de> de::Visitor<'de> for EpochVisitor {
    type Value = Epoch;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an RFC 3339 time such as 2025-01-01T00:00:00Z, or Unix milliseconds")
    }

    fn visit_i64<E: de::Error>(self, unix_ms: i64) -> Result<Epoch, E> {
        let time = DateTime::from_timestamp_millis(unix_ms);
        time.map(Epoch).ok_or_else(|| E::invalid_value(de::Unexpected::Signed(unix_ms), &self))
    }

    fn visit_u64<E: de::Error>(self, unix_ms: u64) -> Result<Epoch, E> {
        self.visit_i64(unix_ms.try_into().unwrap_or(i64::MAX))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Epoch, E> {
        match (text.parse(), text.parse()) {
            (Ok(unix_ms), _) => self.visit_i64(unix_ms),
            (_, Ok(time)) => Ok(Epoch(time)),
            _ => Err(E::invalid_value(de::Unexpected::Str(&excerpt(text)), &self)),
        }
    }

    /// TOML hands over an unquoted time as a map with one string in it.
    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Epoch, A::Error> {
        let text = map.next_entry::<String, String>()?.unwrap_or_default().1;
        self.visit_str(&text)
    }
}
