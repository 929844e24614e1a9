//! Formats, through the public API: no clock, thread or store is involved.

mod catalog;
mod checks;
mod diagram;
mod exact;
mod fields;
mod find;
mod layouts;
mod limits;
mod properties;
mod public_data;
#[cfg(feature = "scramble")]
mod scrambled;
mod settings;
mod templates;
mod typed;
mod vectors;

#[path = "../support/basics.rs"]
mod basics;
