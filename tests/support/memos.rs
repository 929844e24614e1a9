//! Texts to measure `find` on: seeded memos and prose, and public bank statements.

use std::collections::HashSet;
use std::path::Path;
use std::{env, fs};

use fastrand::Rng;
use orderflake::chrono::{DateTime, TimeDelta};
use orderflake::{Fields, Format, Found, Mention, OrderNumber};

pub const TEMPLATES: [&str; 10] = [
    "SO-{counter:6}{check}",
    "RF{check:rf}{counter:8}",
    "SO-{counter:5}",
    "S{counter:5+}",
    "INV/{date:%Y}/{counter:5+}",
    "SO-{counter:4+}",
    "#{counter:4+}",
    "{date:%y%m%d}{counter:9}{check}",
    "{counter:7}{check}",
    "{counter:6}",
];

/// Each `~` becomes a number of 1 to 4 digits, here and in memos.
const PROSE: &[&str] = &[
    "Potting soil ~ litres, and compost for the pool ~ EUR.",
    "It rained, so ~ of the guests stayed in; we also ~ times asked for the bill.",
    "So ~ loaves were sold in ~ shops, or so ~.",
    "Nights: ~, Guests: ~, Pos. ~, Tempo: ~, it's ~ now",
    "One espresso ~ ml, two rolls and soup, ~.50 in all.",
    "The gala ~ years ago raised ~,500.00 for the school.",
    "Our inventory ~ lists ~ items, as of 25.12.2026 or 2026-10-09.",
    "WE WAITED SO ~ PEOPLE LEFT, ALSO ~ DOGS",
    "encoding=\"ISO-~-1\" &#~; SO2 and RF ~ MHz",
];

const BEFORE: &[&str] = &[
    "",
    "Payment ",
    "Ref: ",
    "25.12.2026 rent ",
    "Customer ~, ",
    "订单",
    "?20SVWZ+",
    "<Ustrd>",
    "A;",
];
const AFTER: &[&str] =
    &["", " thanks", " ~.50 EUR", " 25.12.2026", ", Ann Lee", " of ~ May", ".", "?21Ann", ";~,00"];

const MARKUP: &[&str] = &[
    "</Ustrd><Ustrd>",
    "</a:Text>\n        <a:Text>",
    "<br />",
    "&nbsp;",
    "\n:86:",
    "\",\"",
    "\n/REMI/",
];
const PUNCTUATION: &[u8] = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \n";

/// Of 50,000 orders, one in 25 awaits payment.
pub struct Shop {
    pub format: Format,
    open: Vec<OrderNumber>,
    paid: Vec<OrderNumber>,
    known: HashSet<String>,
    rng: Rng,
}

/// Of the memos of each kind, how many had each outcome.
#[derive(Debug, Default)]
pub struct Totals {
    /// Whole, and found for certain with no known numbers.
    pub whole: usize,
    /// Likewise, where a quantity follows.
    pub before_quantity: usize,
    /// Damaged, with the right known number found or among the other readings.
    pub offered: usize,
    /// Damaged, and found for certain.
    pub matched: usize,
    /// Those with a certain find of another number, with known numbers or without.
    pub wrong: Vec<String>,
}

impl Shop {
    pub fn new(template: &str) -> Self {
        let (format, mut rng) = (Format::new(template).unwrap(), Rng::with_seed(1));
        let time = DateTime::UNIX_EPOCH + TimeDelta::days(20_800);
        let issued = (1..=50_000).map(|count| format.render_count(count, time, &Fields::new()));
        let (open, paid): (Vec<_>, _) = issued.map(Result::unwrap).partition(|_| rng.u8(..25) == 0);
        let known = open.iter().map(ToString::to_string).collect();
        Self { format, open, paid, known, rng }
    }

    /// Searches `count` texts of each kind: whole, damaged, cut, for a paid order, and prose.
    pub fn measure(&self, count: usize) -> Totals {
        let (rng, mut totals) = (&mut self.rng.clone(), Totals::default());
        for _ in 0..count {
            let [open, paid] =
                [&self.open, &self.paid].map(|all| rng.choice(all).unwrap().as_str());
            let is_sure = |found: &Found<'_>| found.is_certain() && found.parts().number() == open;
            let is_offered = |found: &Found<'_>| {
                found.parts().number() == open || found.other_readings().iter().any(|n| n == open)
            };
            let whole = memo(&typed(open, rng), rng);
            let counted = fill(&format!("{} ~ tickets", typed(open, rng)), rng);
            let damaged = self.damaged(open, rng);
            totals.whole += usize::from(self.format.find(&whole).any(|found| is_sure(&found)));
            totals.before_quantity += usize::from(self.format.find(&counted).any(|f| is_sure(&f)));
            totals.offered += usize::from(self.matches(&damaged).iter().any(is_offered));
            totals.matched += usize::from(self.matches(&damaged).iter().any(is_sure));

            for (meant, text) in [
                (open, whole),
                (open, counted),
                (open, damaged),
                (paid, self.damaged(paid, rng)),
                (paid, memo(&cut(paid, rng), rng)),
                ("", fill(rng.choice(PROSE).unwrap(), rng)),
            ] {
                let mut finds = self.format.find(&text).chain(self.matches(&text));
                if finds.any(|found| found.is_certain() && found.parts().number() != meant) {
                    totals.wrong.push(text.clone());
                }
            }
        }
        totals
    }

    fn matches(&self, text: &str) -> Vec<Found<'_>> {
        numbers_in(&self.format, &self.known, text)
    }

    /// A memo in which the number has one kind of damage.
    fn damaged(&self, number: &str, rng: &mut Rng) -> String {
        let last_group = number.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let at = rng.usize(last_group + 1..number.len());
        let (head, tail) = number.split_at(at);
        let has_check = self.format.template().contains("check");
        let typed = match rng.u8(..if has_check { 10 } else { 8 }) {
            0 => {
                format!("{}{}", &number[..last_group], number[last_group..].trim_start_matches('0'))
            }
            1 => return format!("rent{}march", number.replace(['-', '/'], "").to_lowercase()),
            2 => format!("{head}\r\n{tail}"),
            3 => format!("{head}?2{}{tail}", rng.u8(1..10)),
            4 => format!("{head}=\r\n{tail}"),
            5 => number.replace('-', "%2D").replace('/', "%2F"),
            6 => number.trim_start_matches(|c: char| !c.is_ascii_digit()).to_owned(),
            7 => cut(number, rng),
            8 => {
                format!("{head}{}{}", (tail.as_bytes()[0] - b'0' + rng.u8(1..10)) % 10, &tail[1..])
            }
            _ => format!("{}{}{}{}", &head[..at - 1], &tail[..1], &head[at - 1..], &tail[1..]),
        };
        memo(&typed, rng)
    }
}

pub fn numbers_in<'f>(format: &'f Format, known: &HashSet<String>, text: &str) -> Vec<Found<'f>> {
    let finder = format.finder().known(|number| known.contains(number));
    let number = |mention| if let Mention::Number(found) = mention { Some(found) } else { None };
    finder.mentions(text).filter_map(number).collect()
}

fn fill(pattern: &str, rng: &mut Rng) -> String {
    let mut figure = || {
        let digits = rng.u32(1..=4);
        rng.u32(1..10_u32.pow(digits)).to_string()
    };
    pattern.chars().map(|c| if c == '~' { figure() } else { c.to_string() }).collect()
}

fn memo(number: &str, rng: &mut Rng) -> String {
    let [before, after] = [BEFORE, AFTER].map(|patterns| fill(rng.choice(patterns).unwrap(), rng));
    format!("{before}{number}{after}")
}

/// As printed, or as people type it.
fn typed(number: &str, rng: &mut Rng) -> String {
    match rng.u8(..4) {
        0 => number.to_lowercase(),
        1 => number.replace(['-', '/'], " "),
        2 => number.replace(['-', '/'], ""),
        _ => number.to_owned(),
    }
}

/// The number with markup, punctuation, or a marker such as `>21`, at any place inside it.
fn cut(number: &str, rng: &mut Rng) -> String {
    let cut = match rng.u8(..3) {
        0 => rng.choice(MARKUP).unwrap().to_string(),
        1 => (0..rng.u8(1..=4)).map(|_| char::from(*rng.choice(PUNCTUATION).unwrap())).collect(),
        _ => {
            format!("{}{}", rng.choice([">", "~", "?", "@@", "\n<", "^"]).unwrap(), rng.u8(10..70))
        }
    };
    let (head, tail) = number.split_at(rng.usize(1..number.len()));
    format!("{head}{cut}{tail}")
}

/// Each format in the manual's recipes, with 200 numbers of it that could be open.
pub fn recipes() -> Vec<(Format, HashSet<String>)> {
    let rows = include_str!("../../docs/recipes.md").lines();
    let rows = rows.filter(|line| line.starts_with("| ") && !line.starts_with("| from |"));
    let recipe = |row: &str| {
        let cells: Vec<_> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let ["", _, number, _, template, settings, ""] = cells[..] else { panic!("{row}") };
        let format: Format =
            toml::from_str(&format!("template = '{template}'\n{settings}")).unwrap();
        let parts = format.parse_exact(number).unwrap();
        let fields = parts.fields().fold(Fields::new(), |all, f| all.with(f.name(), f.printed()));
        let day = parts.days().map(|days| *days.start()).unwrap_or_default();
        let noon = format!("{day}T12:00:00Z").parse().unwrap();
        // A shop's first orders are the likeliest to equal some other figure.
        let first = if template.starts_with('#') { 1001 } else { 1 };
        let open = (first..first + 200).filter_map(|n| format.render_count(n, noon, &fields).ok());
        let open = open.map(String::from).chain([number.to_owned()]).collect();
        (format.clone(), open)
    };
    rows.map(recipe).collect()
}

/// The statements under `ORDERFLAKE_PUBLIC_DATA`, which pay none of anybody's orders here.
pub fn statements() -> Vec<String> {
    fn read_all(path: &Path) -> Vec<String> {
        if path.is_dir() {
            return fs::read_dir(path)
                .unwrap()
                .flat_map(|entry| read_all(&entry.unwrap().path()))
                .collect();
        }
        let is_licence = path.file_name().unwrap().to_string_lossy().starts_with("LICEN");
        Vec::from_iter(
            (!is_licence).then(|| String::from_utf8_lossy(&fs::read(path).unwrap()).into()),
        )
    }
    let folder = env::var("ORDERFLAKE_PUBLIC_DATA").expect("ORDERFLAKE_PUBLIC_DATA names a folder");
    read_all(&Path::new(&folder).join("statements"))
}

/// Whether the text has the number's very letters and digits there, and none joined to them.
pub fn really_spells(text: &str, found: &Found<'_>) -> bool {
    let (range, number) = (found.range(), found.parts().number());
    let characters = |text: &str| text.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (before, after) = (&text[..range.start], &text[range.end..]);
    characters(&text[range.clone()]) == characters(number)
        && (!number.starts_with('#') || before.ends_with('#'))
        && !before.ends_with(|c: char| c.is_alphanumeric() || "?%=-".contains(c))
        && !after.starts_with(char::is_alphanumeric)
        && !after
            .strip_prefix(['.', ',', '-', '/'])
            .is_some_and(|a| a.starts_with(char::is_numeric))
}
