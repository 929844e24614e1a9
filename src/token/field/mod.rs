//! Fields: the ways to print a value that the caller supplies.
//!
//! To add a spec, write its file and list its parser in [`PARSERS`].

mod codes;
mod hash;
mod last;
mod modulo;
mod number;
mod parent;
mod text;
mod value;

use std::fmt::{Debug, Write as _};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use arrayvec::ArrayString;
use fastrand::Rng;

pub(super) use self::parent::parent_name;
pub(crate) use self::parent::{Parent, Parents};
pub(crate) use self::value::MAX_FIELDS;
use self::value::Value;
pub use self::value::{FieldValue, Fields};
use super::{Content, Role, Stencil};
use crate::error::{ErrorKind, Result};
use crate::text::{FILLER, Place, Text, Values};

/// `None` if the text is meant for another parser.
type Parsed = Option<Result<FieldSpec, String>>;

const PARSERS: [fn(&str, &Parents) -> Parsed; 7] = [
    codes::parse,
    parent::parse,
    last::parse,
    modulo::parse,
    hash::parse,
    number::parse,
    text::parse,
];

/// The most digits that always fit 64 bits.
const MAX_DIGITS: u64 = 19;

/// How a field's printed text relates to the value that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldKind {
    /// `last4`: only the value's last digits.
    Suffix,
    /// `mod32`: only the value's remainder.
    Remainder,
    /// `hash4`: only a hash of the value.
    Hash,
    /// `3`: the whole number.
    Number,
    /// `text2`, `text3-12` or `[A-Z]9`: the whole text, in upper case.
    Text,
    /// `web=W|app=A`: the code of a label.
    Code,
    /// `@orders`: a whole number of another format.
    Parent,
}

pub(crate) type FieldSpec = Arc<dyn Spec>;

/// One way to print a value. A slot is as wide as the longest text, and ends in filler if the text
/// is shorter.
pub(crate) trait Spec: Debug + Send + Sync + RefUnwindSafe {
    fn kind(&self) -> FieldKind;

    /// The literals and slots that it prints, left to right.
    fn contents(&self) -> Vec<Content>;

    /// `None` if the value cannot be printed. An integer comes as its digits.
    fn print(&self, value: &str, slot: &mut [u8]) -> Option<()>;

    /// A shortcut for `print`. `None` falls back on it.
    fn print_integer(&self, _value: u64, _slot: &mut [u8]) -> Option<()> {
        None
    }

    /// What to give in place of a value that `print` refused.
    fn wanted(&self, name: &str, value: &str) -> String;

    fn could_print(&self, slot: &[u8]) -> bool;

    /// Whether the slot holds a number with a wrong check digit of its own.
    fn fails_check(&self, _slot: &[u8]) -> bool {
        false
    }

    /// What the printed text means, for a person.
    fn describe(&self, name: &str, printed: &str) -> String {
        format!("{name} {}", self.label(printed).unwrap_or(printed))
    }

    fn label(&self, _printed: &str) -> Option<&str> {
        None
    }

    /// Fills the slot with a made-up value.
    fn print_example(&self, rng: &mut Rng, slot: &mut [u8]) {
        let [Content::Slot(widths)] = &self.contents()[..] else { return };
        slot.fill(FILLER);
        for column in 0..widths[0].width() {
            slot[column] = rng.choice(widths[0].next_bytes(&slot[..column])).unwrap_or(b'0');
        }
    }

    /// The format that it refers to, with its name.
    fn parent(&self) -> Option<(&str, &dyn Parent)> {
        None
    }

    /// How many formats deep its parents go.
    fn depth(&self) -> usize {
        0
    }
}

pub(super) fn parse(spec: &str, parents: &Parents) -> Result<FieldSpec, String> {
    let spec = spec.trim();
    PARSERS.iter().find_map(|parse| parse(spec, parents)).unwrap_or_else(|| {
        Err(format!(
            "`{spec}` is not a field spec; write one like `last4`, `mod32`, `hash4`, `3`, `text2`, \
             `text3-12`, `[A-Z]9`, `web=W|app=A` or `@orders`"
        ))
    })
}

/// Parses a spec that is `word` and a size from 1 to `most`.
fn parse_sized<S: Spec + 'static>(spec: &str, word: &str, most: u64, new: fn(u64) -> S) -> Parsed {
    let size = spec.strip_prefix(word).filter(|size| digits(size).is_some() || size.is_empty())?;
    Some(match size.parse() {
        Ok(size) if (1..=most).contains(&size) => Ok(Arc::new(new(size))),
        _ => Err(format!("`{spec}` needs a size from 1 to {most}, as in `{word}4`")),
    })
}

/// The value without spaces around it, if it is one or more digits.
fn digits(value: &str) -> Option<&[u8]> {
    let digits = value.trim().as_bytes();
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some(digits)
}

/// One slot for the numbers below `count`.
fn slot_below(count: u64, width: usize) -> Vec<Content> {
    vec![Content::Slot(vec![Values::below(count, width)])]
}

/// What `last` and `mod` take.
fn wanted_id(name: &str) -> String {
    format!("a whole number or a string of digits (for other ids, use `{{{name}:hash4}}`)")
}

/// "buyer id" for `buyer`.
fn id_phrase(name: &str) -> String {
    if name.ends_with("_id") || name == "id" { name.into() } else { format!("{name} id") }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub spec: FieldSpec,
    pub place: Place,
}

impl Field {
    pub fn lay_out(
        name: &str,
        spec: &FieldSpec,
        index: usize,
        stencil: &mut Stencil,
    ) -> Result<Self, String> {
        if index == MAX_FIELDS {
            return Err(format!("a template has at most {MAX_FIELDS} fields; remove one"));
        }
        let start = stencil.text.len();
        for content in spec.contents() {
            stencil.push(Role::Field(index), content)?;
        }
        let place = Place::new(start..stencil.text.len());
        Ok(Self { name: name.into(), spec: spec.clone(), place })
    }

    #[inline]
    pub fn print(&self, value: &FieldValue<'_>, text: &mut Text) -> Result<()> {
        let slot = text.slot(self.place);
        match value.0 {
            Value::Whole(number) if self.spec.print_integer(number, slot).is_some() => Ok(()),
            _ => self.print_as_text(&value.0, slot),
        }
    }

    #[inline]
    pub fn could_print(&self, text: &[u8]) -> bool {
        self.spec.could_print(&text[self.place.range()])
    }

    fn print_as_text(&self, value: &Value<'_>, slot: &mut [u8]) -> Result<()> {
        // Wide enough for any 64-bit integer.
        let mut digits = ArrayString::<20>::new();
        let text = match *value {
            Value::Text(text) => text,
            number => write!(digits, "{number}").map_or("", |()| digits.as_str()),
        };
        self.spec.print(text, slot).ok_or_else(|| {
            let (name, wanted) = (&self.name, self.spec.wanted(&self.name, text));
            ErrorKind::Field.error(format!("field `{name}` cannot print `{value}`; give {wanted}"))
        })
    }
}
