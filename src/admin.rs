//! Tools for the people who operate a store. The [runbook](crate::guide::operating) uses them.
//!
//! Every call here blocks. [`status`], [`export`] and [`reclaim`] need a store that can
//! [list its records](crate::Store::list), as all of this crate's can.

pub use crate::audit::{Audit, Finding};
pub use crate::generate::{Adopted, Adoption};
pub use crate::namespace::{
    CountStatus, Imported, Reclaimed, Status, WorkerStatus, abandon_unfinished, export, import,
    reclaim, resume, status,
};
