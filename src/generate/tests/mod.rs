//! Evidence that no id repeats, from inside the module: simulations of leases and counts, a
//! model check of the atomics, and the paths that only the crate's own stores take.

mod counts;
mod interleavings;
mod lone_caller;
mod network;
mod simulation;
