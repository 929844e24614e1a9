//! The flags that several commands share, and the formats and stores that they describe.

pub mod args;
pub mod dry_run;
pub mod formats;
pub mod stores;
