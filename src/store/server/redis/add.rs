//! The command that raises a count.

use super::scripts;
use crate::store::increment::Increment;

/// The arguments of [`scripts::ADD`].
pub(super) struct Add<'a> {
    pub hash: String,
    name: &'a str,
    version: [u8; 32],
    numbers: [[u8; 8]; 3],
}

impl<'a> Add<'a> {
    pub fn new(hash: String, name: &'a str, increment: &Increment) -> Self {
        let &Increment { amount, floor, limit, version } = increment;
        Self { hash, name, version: version.hex(), numbers: scripts::doubles(amount, floor, limit) }
    }

    /// The whole command, for a server that has the script in its cache.
    pub fn by_digest<'b>(&'b self, digest: &'b str) -> [&'b [u8]; 7] {
        let [name, version, numbers] = self.arguments();
        [b"EVALSHA", digest.as_bytes(), b"1", self.hash.as_bytes(), name, version, numbers]
    }

    pub fn arguments(&self) -> [&[u8]; 3] {
        [self.name.as_bytes(), &self.version, self.numbers.as_flattened()]
    }
}
