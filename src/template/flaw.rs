//! Why a text is not a number: cheap to make, and worded only if someone asks.

use super::text::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flaw {
    pub place: Place,
    pub why: Why,
}

/// Each message follows the quoted text at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Why {
    #[error("does not belong here")]
    Shape,
    #[error("does not match the rest of the number")]
    Check,
    #[error("is not {0}")]
    Not(Expected),
    #[error("contradicts the rest of the date")]
    DatesDiffer,
    #[error("contradicts the id, which was issued at another time")]
    DateAgainstId,
    #[error("contradicts the snowflake")]
    PartAgainstId,
    #[error("lies outside the format's life")]
    OutsideLife,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Expected {
    #[error("a month")]
    Month,
    #[error("a day of the calendar")]
    Day,
    #[error("a time of day")]
    Time,
    #[error("a time on the layout's tick")]
    Tick,
    #[error("a serial in this layout's range")]
    Serial,
    #[error("a worker of this layout")]
    Worker,
    #[error("a sequence of this layout")]
    Sequence,
    #[error("a count")]
    Count,
    #[error("a version 7 UUID")]
    Uuid,
    #[error("a value that this field can print")]
    FieldValue,
}

impl Why {
    #[inline]
    pub(super) fn at(self, place: Place) -> Flaw {
        Flaw { place, why: self }
    }
}

impl Expected {
    #[inline]
    pub(super) fn at(self, place: Place) -> Flaw {
        Why::Not(self).at(place)
    }
}
