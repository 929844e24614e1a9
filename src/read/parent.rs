//! A format inside another's template.

use super::input::Mode;
use crate::error::Result;
use crate::format::Format;
use crate::text::Text;
use crate::token::{Parent, Reason, Stencil};

impl Parent for Format {
    fn stencil(&self) -> &Stencil {
        self.plan().stencil()
    }

    fn depth(&self) -> usize {
        self.plan().fields.iter().map(|field| field.spec.depth()).max().unwrap_or(0)
    }

    fn parse_padded(&self, typed: &str) -> Result<Text> {
        Ok(self.plan().to_padded(self.parse_own(typed, Mode::AsTyped)?.slots()))
    }

    fn read_padded(&self, padded: &[u8]) -> Result<(), Reason> {
        let padded = str::from_utf8(padded).ok().and_then(Text::new).ok_or(Reason::Unexpected)?;
        // The enclosing format has not always looked at these characters yet.
        self.fit_exactly(padded.without_filler().as_str()).ok_or(Reason::Unexpected)?;
        self.read_fitted(&padded).map(drop).map_err(|error| error.reason)
    }

    fn padded_example(&self) -> Text {
        self.plan().to_padded(&self.example_slots())
    }
}
