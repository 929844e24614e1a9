//! Why two templates cannot be used together.

/// Two templates that a namespace or a catalog cannot both have. Made by
/// [`Error::clash`](super::Error::clash).
///
/// ```
/// use orderflake::{ClashKind, Format, MemoryStore, OrderGenerator};
///
/// let store = MemoryStore::new();
/// let start = |template| OrderGenerator::builder(Format::new(template)?).store(store.clone()).build();
/// start("{shop:2}-{counter:4}")?;
///
/// let error = start("{shop:2}-{counter:4,per=shop}").unwrap_err();
/// let clash = error.clash().unwrap();
/// assert_eq!((clash.kind(), clash.other()), (ClashKind::Per, "{a:2}-{counter:4}"));
/// # Ok::<(), orderflake::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    pub(crate) kind: ClashKind,
    pub(crate) template: String,
    pub(crate) other: String,
    pub(crate) example: String,
}

/// How two templates that can print one text differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClashKind {
    /// In none of the ways below: the text is made of other parts in each.
    Text,
    /// They write the id in different alphabets.
    Alphabet,
    /// They scramble the id differently: with another key, or with none.
    Scrambling,
    /// Their zones have different reference offsets.
    Zone,
    /// They keep their counts for different `per=` fields.
    Per,
    /// They restart their counts at different times.
    Reset,
}

impl Clash {
    /// How they differ.
    pub fn kind(&self) -> ClashKind {
        self.kind
    }

    /// The template that was refused.
    pub fn template(&self) -> &str {
        &self.template
    }

    /// The template that came first. A store keeps no field's name, so one from a namespace has the
    /// fields `a`, `b` and so on.
    pub fn other(&self) -> &str {
        &self.other
    }

    /// A text that both could print, perhaps apart from case, separators and the check.
    pub fn example(&self) -> &str {
        &self.example
    }
}
