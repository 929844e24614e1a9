//! The table `orderflake_records`, as each database spells it.

/// The statements for the table that was found.
#[derive(Debug)]
pub struct Table {
    /// As statements spell it.
    pub(super) name: String,
    /// Takes the namespace and name. Returns the version and the value.
    pub(super) read: String,
    /// Like `read`, and locks the row until the transaction ends.
    pub(super) lock: String,
    /// Takes the namespace, name, version and value.
    pub(super) insert: String,
    /// Takes the same, then the old version.
    pub(super) update: String,
    /// Takes the namespace and the start of the names. Returns the name, version and value.
    pub(super) list: String,
    /// Returns each namespace.
    pub(super) namespaces: String,
    /// For `Dialect::timeline`.
    pub(super) timeline: String,
}
