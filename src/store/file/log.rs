//! The `records` file as an append-only log, where a key's last entry wins.
//!
//! A write appends, syncs, and then records the new length in the header. An invalid line after
//! that length is therefore an interrupted write, and an invalid line before it is corruption.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use super::folder::Folder;
use super::line::{Header, HeaderError, decode_entry, encode_entry};
use crate::error::{ErrorKind, Result};
use crate::store::record::{Key, Record, Version};
use crate::threads::report;

/// The file is compacted when superseded entries outnumber live ones by this many.
const COMPACTION_MARGIN: usize = 1000;

/// More unread bytes than this, a few milliseconds' work, are read without the lock.
const LARGE_BACKLOG: u64 = 256 * 1024;

const MAX_HEADER_BYTES: u64 = 256;

/// What this process has read so far, so that each call reads only what others have added.
#[derive(Default)]
pub(super) struct Index {
    generation: Option<Version>,
    length: u64,
    entries: usize,
    /// After a failed compaction, the number of entries at which to try again.
    retry_compaction_at: usize,
    records: BTreeMap<Key, Record>,
}

impl Index {
    fn add(&mut self, key: Key, record: Record, line_bytes: usize) {
        self.records.insert(key, record);
        self.length += line_bytes as u64;
        self.entries += 1;
    }
}

/// The header and the whole contents of a new file that holds only the live records.
pub(super) fn snapshot(index: &Index) -> Result<(Header, String)> {
    let entries: String =
        index.records.iter().map(|(key, record)| encode_entry(key, record)).collect();
    let mut header = Header { generation: Version::random()?, length: 0 };
    header.length = (header.encode().len() + entries.len()) as u64;
    Ok((header, header.encode() + &entries))
}

/// The open file. Every method but [`preload`](Self::preload) needs the folder's lock.
pub(super) struct Log<'a> {
    folder: &'a Folder,
    index: &'a mut Index,
    file: File,
    header: Header,
}

impl<'a> Log<'a> {
    pub fn open(folder: &'a Folder, index: &'a mut Index) -> Result<Self> {
        let file = folder.open_file("records")?;
        let mut line = Vec::new();
        BufReader::new((&file).take(MAX_HEADER_BYTES))
            .read_until(b'\n', &mut line)
            .map_err(|cause| folder.io_error(cause))?;
        let header = Header::decode(&line).map_err(|error| match error {
            HeaderError::Corrupt => folder.damaged("`records` has no valid header"),
            HeaderError::NewerFormat => ErrorKind::StoreDamaged.error(format!(
                "the state folder `{}` was written by a later orderflake; upgrade this program",
                folder.path().display()
            )),
        })?;

        if index.generation != Some(header.generation) {
            // The process that replaced the file may have crashed before it synced the rename.
            if folder.is_writable() {
                folder.sync().map_err(|cause| folder.io_error(cause))?;
            }
            index.generation = Some(header.generation);
            (index.length, index.entries, index.retry_compaction_at) = (line.len() as u64, 0, 0);
        }
        Ok(Self { folder, index, file, header })
    }

    pub fn has_large_backlog(&self) -> bool {
        self.header.length.saturating_sub(self.index.length) > LARGE_BACKLOG
    }

    /// Reads up to the header's length. That needs no lock, because those bytes never change.
    pub fn preload(&mut self) -> Result<()> {
        self.read_entries(self.header.length).map_err(|cause| self.folder.io_error(cause))
    }

    /// Reads to the end, and checks that every acknowledged write is still in the file.
    pub fn catch_up(&mut self) -> Result<()> {
        let io_error = |cause| self.folder.io_error(cause);
        let size = self.file.metadata().map_err(io_error)?.len();
        self.read_entries(size).map_err(io_error)?;
        if !(self.header.length..=size).contains(&self.index.length) {
            return Err(self.folder.damaged(format_args!(
                "`records` is corrupt or truncated at line {}",
                self.index.entries + 2
            )));
        }
        if self.index.length > self.header.length && self.folder.is_writable() {
            // A writer crashed between its append and its header update. Complete the write.
            self.commit(self.index.length).map_err(io_error)?;
        }
        Ok(())
    }

    /// Stops at the offset `end`, or before the first invalid line.
    fn read_entries(&mut self, end: u64) -> io::Result<()> {
        if self.index.entries == 0 {
            // Records of an earlier generation. Freeing many is slow, so `open` leaves them.
            self.index.records.clear();
        }
        self.file.seek(SeekFrom::Start(self.index.length))?;
        let mut reader = BufReader::new((&self.file).take(end.saturating_sub(self.index.length)));
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line)? > 0
            && let Some((key, record)) = decode_entry(&line)
        {
            self.index.add(key, record, line.len());
            line.clear();
        }
        Ok(())
    }

    pub fn records(&self) -> &BTreeMap<Key, Record> {
        &self.index.records
    }

    pub fn get(&self, key: &Key) -> Option<&Record> {
        self.index.records.get(key)
    }

    /// It may replace the file, so it consumes this handle.
    pub fn put(mut self, key: &Key, record: &Record) -> Result<()> {
        self.folder.check_writable()?;
        let line = encode_entry(key, record);
        let end = self.index.length;
        let written = self.write_at(end, &line).and_then(|()| self.commit(end + line.len() as u64));
        if let Err(cause) = written {
            // After a failed sync the page cache could show a line that the disk does not have.
            let _ = self.file.set_len(end);
            return Err(self.folder.io_error(cause));
        }
        self.index.add(key.clone(), record.clone(), line.len());

        let Index { entries, retry_compaction_at, ref records, .. } = *self.index;
        if entries > retry_compaction_at.max(2 * records.len() + COMPACTION_MARGIN)
            && let Err(error) = self.compact()
        {
            self.index.retry_compaction_at = 2 * entries;
            report!(warn, "cannot compact the records: {error}");
        }
        Ok(())
    }

    fn compact(&mut self) -> Result<()> {
        let (header, contents) = snapshot(self.index)?;
        self.folder.replace_records(&contents).map_err(|cause| self.folder.io_error(cause))?;
        let records = std::mem::take(&mut self.index.records);
        *self.index = Index {
            generation: Some(header.generation),
            length: header.length,
            entries: records.len(),
            retry_compaction_at: 0,
            records,
        };
        Ok(())
    }

    /// The header is not synced: a stale length only means that fewer bytes are verified.
    fn commit(&mut self, length: u64) -> io::Result<()> {
        self.file.sync_data()?;
        self.header.length = length;
        self.write_at(0, &self.header.encode())
    }

    fn write_at(&mut self, offset: u64, text: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(text.as_bytes())
    }
}
