//! An outline as stored text: words of the form `label=value`. It can never change.

use std::ops::RangeInclusive;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{Kind, Outline, Segment};
use crate::namespace::value_of;
use crate::text::{Alphabet, Chars, MAX_NUMBER_BYTES};
use crate::time::Unit;
use crate::token::{Coordinate, DatePattern, Directive};

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b';');

const NAMED_ALPHABETS: [Alphabet; 3] = [Alphabet::DECIMAL, Alphabet::BASE29, Alphabet::BASE32];

impl Outline {
    pub fn encode(&self) -> String {
        let runs = self.segments.chunk_by(|a, b| {
            matches!((&a.kind, &b.kind), (Kind::Literal(_), Kind::Literal(_))) && a.per == b.per
        });
        let words = [
            ("id", Some(self.id.clone())),
            ("radix", Some(self.alphabet.radix().to_string())),
            (
                "alphabet",
                self.alphabet
                    .is_custom
                    .then(|| self.alphabet.characters().escape_ascii().to_string()),
            ),
            ("key", self.key.clone()),
            ("scrambled", self.scrambles_each.then(|| "each".into())),
            ("offset", self.offset.clone()),
            ("reset", Some(self.reset.to_string())),
            ("mask", self.mask.as_deref().map(escape)),
            ("inferred", self.is_inferred.then(|| "true".into())),
            ("parts", Some(runs.map(encode_run).collect::<Vec<_>>().join(";"))),
        ];
        words
            .into_iter()
            .filter_map(|(label, value)| Some(format!("{label}={}", value?)))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn decode(text: &str) -> Option<Self> {
        let get = |label| value_of(text, label);
        let mut segments = Vec::new();
        for run in get("parts")?.split(';') {
            let (per, run) = match run.split_at_checked(1)? {
                (index, rest) if index.as_bytes()[0].is_ascii_digit() => (index.parse().ok(), rest),
                _ => (None, run),
            };
            segments.extend(decode_run(run)?.into_iter().map(|kind| Segment { kind, per }));
        }
        Some(Self {
            segments,
            id: get("id")?.into(),
            alphabet: match get("alphabet") {
                Some(own) => Alphabet::parse(&format!("[{own}]")).ok()?,
                None => named_alphabet(get("radix")?)?,
            },
            key: get("key").map(String::from),
            scrambles_each: get("scrambled").is_some(),
            offset: get("offset").map(String::from),
            reset: Unit::parse(get("reset")?)?,
            mask: get("mask").map(unescape),
            is_inferred: get("inferred").is_some(),
        })
    }
}

pub(super) fn named_alphabet(radix: &str) -> Option<Alphabet> {
    NAMED_ALPHABETS.into_iter().find(|alphabet| radix.parse() == Ok(alphabet.radix()))
}

/// A digit for the `per=` field, if any; then a mark for the kind; then its details.
fn encode_run(run: &[Segment]) -> String {
    let per = run[0].per.map(|index| index.to_string()).unwrap_or_default();
    let listed = |chars: &Chars| chars.iter().map(char::from).collect::<String>();
    match &run[0].kind {
        Kind::Literal(_) => {
            format!("{per}'{}", escape(&run.iter().map(|s| s.kind.mark()).collect::<String>()))
        }
        Kind::Date(directive) => format!("{per}{}", date_token(*directive)),
        Kind::Field(chars, sizes) => {
            format!("{per}?{}:{}", widths(sizes), listed(chars))
        }
        Kind::Coordinate(Coordinate::Worker, width) => format!("@{width}"),
        Kind::Coordinate(Coordinate::Sequence, width) => format!("${width}"),
        Kind::Id(sizes) => format!("#{}", widths(sizes)),
        Kind::Check(name, chars, width) => format!("!{width}:{}:{name}", listed(chars)),
    }
}

fn decode_run(run: &str) -> Option<Vec<Kind>> {
    let (mark, rest) = run.split_at_checked(1)?;
    let (size, detail) = rest.split_once(':').unwrap_or((rest, ""));
    let sizes = || {
        let (least, most) = size.split_once('-').unwrap_or((size, size));
        let sizes = least.parse().ok()?..=most.parse().ok()?;
        (*sizes.start() >= 1 && !sizes.is_empty() && *sizes.end() <= MAX_NUMBER_BYTES)
            .then_some(sizes)
    };
    let date = |pattern: Result<DatePattern, _>| pattern.ok()?.directives().next().map(Kind::Date);
    Some(vec![match (mark, size) {
        ("'", _) => return Some(unescape(rest).chars().map(Kind::Literal).collect()),
        ("{", "date") => date(DatePattern::parse(detail.strip_suffix('}')?))?,
        ("{", "fiscal") => date(DatePattern::parse_fiscal(detail.strip_suffix('}')?))?,
        ("?", _) => Kind::Field(Chars::of(detail.as_bytes()), sizes()?),
        ("@", _) => Kind::Coordinate(Coordinate::Worker, *sizes()?.end()),
        ("$", _) => Kind::Coordinate(Coordinate::Sequence, *sizes()?.end()),
        ("#", _) => Kind::Id(sizes()?),
        ("!", _) => {
            let (chars, name) = detail.split_once(':')?;
            Kind::Check(name.into(), Chars::of(chars.as_bytes()), *sizes()?.end())
        }
        _ => return None,
    }])
}

pub(super) fn date_token(directive: Directive) -> String {
    match directive.year().filter(|year| year.is_fiscal).map(|year| year.unit) {
        Some(Unit::YEAR) => format!("{{fiscal:{directive},from=01-01}}"),
        Some(start) => format!("{{fiscal:{directive},from={start}}}"),
        None => format!("{{date:{directive}}}"),
    }
}

pub(super) fn widths(widths: &RangeInclusive<usize>) -> String {
    match widths.clone().into_inner() {
        (least, most) if least == most => most.to_string(),
        (least, most) => format!("{least}-{most}"),
    }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

fn unescape(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
