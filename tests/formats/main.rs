//! Formats, through the public API: no clock, thread or store is involved.

mod catalog;
mod error;
mod find;
mod format;
mod history;
mod manual;
mod properties;
mod public_data;
mod read;
mod serialize;
mod settings;
mod snowflake;
mod template;
mod token;
mod vectors;

#[path = "../support/basics.rs"]
mod basics;
#[path = "../support/memos.rs"]
mod memos;
#[path = "../support/random_formats.rs"]
mod random_formats;
