//! Turns a file's bytes into text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use clap::Args;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{STANDARD_INPUT, name_of};
use crate::failure::print_error;

#[derive(Args, Clone, Copy)]
pub struct EncodingArg {
    /// The input's encoding, such as windows-1251 or gbk [default: UTF-8, or a byte-order mark's]
    #[arg(long, value_name = "LABEL", value_parser = by_label)]
    encoding: Option<&'static Encoding>,
    /// The flag is for other input of the same command.
    #[arg(skip)]
    is_fixed: bool,
}

fn by_label(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("no encoding has this label; try windows-1252, windows-1251, gbk or shift_jis")
}

impl EncodingArg {
    pub const ONLY_UNICODE: Self = Self { encoding: None, is_fixed: true };

    /// The file as UTF-8. A byte-order mark outranks the flag.
    pub fn open(self, path: &Path) -> io::Result<Box<dyn Read>> {
        let file: Box<dyn Read> = if path.as_os_str() == STANDARD_INPUT {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        // Named, UTF-8 would have its bad bytes replaced before they could be noticed.
        let encoding = self.encoding.filter(|&encoding| encoding != UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        let reader = decoder.encoding(encoding).bom_override(true).utf8_passthru(true).build(file);
        let fix = if self.is_fixed {
            "save it as UTF-8"
        } else {
            "give --encoding, such as windows-1252"
        };
        let warning =
            format!("{} is not valid UTF-8, so numbers may be missed; {fix}", name_of(path));
        Ok(Box::new(WarnOnce { reader, unchecked: Vec::new(), warning: Some(warning) }))
    }
}

/// Passes every byte on, and warns at the first that is not UTF-8.
struct WarnOnce<R> {
    reader: R,
    /// The start of a character that the next read will end.
    unchecked: Vec<u8>,
    warning: Option<String>,
}

impl<R: Read> Read for WarnOnce<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        let Some(warning) = &self.warning else { return Ok(len) };
        self.unchecked.extend(&buffer[..len]);
        match str::from_utf8(&self.unchecked) {
            Ok(_) => self.unchecked.clear(),
            Err(error) if error.error_len().is_none() && len > 0 => {
                self.unchecked.drain(..error.valid_up_to());
            }
            Err(_) => {
                print_error("warning", warning);
                self.warning = None;
            }
        }
        Ok(len)
    }
}
