//! Tools for the people who operate a store. The [runbook](crate::guide::operating) uses them.
//!
//! Every call here blocks. [`status`], [`export`] and [`reclaim`] need a store that can
//! [list its records](crate::Store::list), as all of this crate's can.

mod adopt;
mod audit;
mod export;
mod import;
mod issue_times;
mod listing;
mod reclaim;
mod resume;
mod status;

pub use adopt::{Adopted, Adoption};
pub use audit::{Audit, Finding};
pub use export::export;
pub use import::{Imported, import};
pub use reclaim::{Reclaimed, reclaim};
pub use resume::{abandon_unfinished, resume};
pub use status::{CountStatus, Status, WorkerStatus, status};
