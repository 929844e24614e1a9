//! The flags that describe a format, which most commands take.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use orderflake::chrono::{DateTime, Utc};

const SIZED: [&str; 2] = ["workers", "per_second"];
const SET_BY_CONFIG: [&str; 8] =
    ["zone", "epoch", "sized", "custom", "sequence_first", "mask", "read_only", "replaces"];
const CUSTOM: [&str; 4] = ["tick_ms", "datacenters", "machines", "sequences"];

#[derive(Args)]
#[command(next_help_heading = "Format")]
#[command(group(ArgGroup::new("source").required(true).args(["template", "config"])))]
#[command(group(ArgGroup::new("sized").multiple(true).args(SIZED).requires_all(SIZED)))]
#[command(group(
    ArgGroup::new("custom").multiple(true).args(CUSTOM).requires_all(CUSTOM).conflicts_with("sized")
))]
pub struct FormatArgs {
    /// The template, such as '{date}{buyer:last4}{snowflake}'
    #[arg(short, long, value_name = "T", allow_hyphen_values = true)]
    pub template: Option<String>,
    /// An IANA zone, or an offset such as +08:00 [default: UTC]
    #[arg(short, long, value_name = "Z", allow_hyphen_values = true)]
    pub zone: Option<String>,
    /// When the layout starts [default: 2025-01-01T00:00:00Z]
    #[arg(long, value_name = "RFC3339|UNIX_MS", value_parser = epoch, allow_negative_numbers = true)]
    pub epoch: Option<DateTime<Utc>>,
    /// A layout sized for this many processes [default: the classic snowflake]
    #[arg(long, value_name = "N")]
    pub workers: Option<u32>,
    /// Ids a second for each of those workers
    #[arg(long, value_name = "N")]
    pub per_second: Option<u32>,
    /// A custom layout's tick
    #[arg(long, value_name = "N")]
    pub tick_ms: Option<u64>,
    /// A custom layout's datacenters
    #[arg(long, value_name = "N")]
    pub datacenters: Option<u32>,
    /// A custom layout's machines in each datacenter
    #[arg(long, value_name = "N")]
    pub machines: Option<u32>,
    /// A custom layout's ids a tick for each machine
    #[arg(long, value_name = "N")]
    pub sequences: Option<u32>,
    /// Put the sequence above the worker, as Sonyflake does
    #[arg(long)]
    pub sequence_first: bool,
    /// Punctuation to print, with a # for each character, such as '+++###/####/#####+++'
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub mask: Option<String>,
    /// The numbers were issued by something else, so the template needs no id
    #[arg(long)]
    pub read_only: bool,
    /// A template that this one takes over from, in the same zone and layout; give several oldest first
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true)]
    pub replaces: Vec<String>,
    /// A TOML file of named formats, in place of the flags above
    #[arg(long, value_name = "FILE.toml", conflicts_with_all = SET_BY_CONFIG)]
    pub config: Option<PathBuf>,
    /// Which format of that file
    #[arg(long, value_name = "NAME", conflicts_with = "template")]
    pub format: Option<String>,
}

fn rfc_3339(text: &str) -> Result<DateTime<Utc>, &'static str> {
    text.trim().parse().map_err(|_| "write a time with its offset, such as 2025-01-01T00:00:00Z")
}

fn epoch(text: &str) -> Result<DateTime<Utc>, &'static str> {
    text.trim()
        .parse()
        .ok()
        .and_then(DateTime::from_timestamp_millis)
        .map_or_else(|| rfc_3339(text), Ok)
}
