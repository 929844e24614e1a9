//! How a store reports that another server has taken over.

/// One unbroken run of a store's writes, as [`Store::timeline`](super::Store::timeline) reports it.
/// A failover or a restore starts another, and a restart does not.
///
/// A namespace keeps the latest token. If the next timeline cannot show that it has all the writes
/// of that one, new workers wait out a lease, and counts stop until [`resume`](crate::admin::resume).
///
/// ```
/// use orderflake::store::Timeline;
///
/// // A database that says which server this is, and nothing of how it came to be the primary.
/// fn timeline(server_id: &str, earlier: Option<&str>) -> Timeline {
///     Timeline::new(server_id, earlier == Some(server_id))
/// }
/// assert!(!timeline("b", Some("a")).has_earlier_writes());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timeline {
    token: String,
    has_earlier_writes: bool,
}

impl Timeline {
    /// `token` is at most 128 bytes with no spaces, and is the same on every connection.
    /// `has_earlier_writes` needs proof: if in doubt, it is `false`.
    pub fn new(token: impl Into<String>, has_earlier_writes: bool) -> Self {
        Self { token: token.into(), has_earlier_writes }
    }

    /// What tells this timeline from the others.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Whether it has every write that was acknowledged on the earlier timeline.
    pub fn has_earlier_writes(&self) -> bool {
        self.has_earlier_writes
    }
}
