//! Evidence that no id repeats, from inside the module: simulations of leases and counts, and a
//! model check of the atomics.

mod counts;
mod interleavings;
mod lone_caller;
mod network;
mod simulation;
