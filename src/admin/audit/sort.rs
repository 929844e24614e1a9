//! Sorts more keys than memory holds: sorted runs go to temporary files, which are then merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Seek, Write};
use std::ops::Range;

/// Keys are at most 65,535 bytes long.
#[derive(Debug)]
pub(super) struct Sorter {
    max_bytes: usize,
    bytes: Vec<u8>,
    keys: Vec<Range<u32>>,
    runs: Vec<File>,
}

impl Sorter {
    /// It keeps `max_bytes` of keys in memory, which must be well under 4 GiB.
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, bytes: Vec::new(), keys: Vec::new(), runs: Vec::new() }
    }

    /// Adds the key that is all these parts in a row.
    pub fn push(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        if self.bytes.len() + size_of_val(&self.keys[..]) >= self.max_bytes {
            let mut run = BufWriter::new(tempfile::tempfile()?);
            self.write_sorted(&mut run)?;
            let mut run = run.into_inner()?;
            run.rewind()?;
            self.runs.push(run);
            self.bytes.clear();
            self.keys.clear();
        }
        let start = self.bytes.len() as u32;
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        self.keys.push(start..self.bytes.len() as u32);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Sorted> {
        let mut last = Vec::with_capacity(self.bytes.len() + 2 * self.keys.len());
        self.write_sorted(&mut last)?;
        let files = self.runs.into_iter().map(|run| Box::new(BufReader::new(run)) as Run);
        let runs = files.chain([Box::new(Cursor::new(last)) as Run]).collect();
        let mut sorted = Sorted { runs, heads: BinaryHeap::new() };
        (0..sorted.runs.len()).try_for_each(|run| sorted.advance(run))?;
        Ok(sorted)
    }

    fn write_sorted(&mut self, run: &mut impl Write) -> io::Result<()> {
        let key = |range: &Range<u32>| &self.bytes[range.start as usize..range.end as usize];
        self.keys.sort_unstable_by(|a, b| key(a).cmp(key(b)));
        self.keys.iter().map(key).try_for_each(|key| {
            run.write_all(&(key.len() as u16).to_le_bytes())?;
            run.write_all(key)
        })
    }
}

type Run = Box<dyn BufRead + Send>;

pub(super) struct Sorted {
    runs: Vec<Run>,
    /// The next key of each run, with the run's index.
    heads: BinaryHeap<Reverse<(Vec<u8>, usize)>>,
}

impl Sorted {
    pub fn peek(&self) -> Option<&[u8]> {
        self.heads.peek().map(|Reverse((key, _))| &key[..])
    }

    pub fn pop(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(Reverse((key, run))) = self.heads.pop() else { return Ok(None) };
        self.advance(run).map(|()| Some(key))
    }

    fn advance(&mut self, index: usize) -> io::Result<()> {
        let run = &mut self.runs[index];
        if !run.fill_buf()?.is_empty() {
            let mut length = [0; 2];
            run.read_exact(&mut length)?;
            let mut key = vec![0; u16::from_le_bytes(length).into()];
            run.read_exact(&mut key)?;
            self.heads.push(Reverse((key, index)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_come_back_in_order_across_many_runs() {
        let (mut rng, mut sorter) = (fastrand::Rng::with_seed(1), Sorter::new(1000));
        let mut keys: Vec<_> = (0..5000).map(|_| vec![rng.u8(..); rng.usize(..5)]).collect();
        keys.iter().for_each(|key| sorter.push(&[key]).unwrap());
        assert!(sorter.runs.len() > 20 && sorter.bytes.len() < 1000);

        let mut sorted = sorter.finish().unwrap();
        keys.sort();
        assert_eq!(std::iter::from_fn(|| sorted.pop().unwrap()).collect::<Vec<_>>(), keys);
    }
}
