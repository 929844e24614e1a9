//! Evidence that no id repeats, from inside the module: simulations of leases and counts, and a
//! model check of the atomics.

mod counts;
mod interleavings;
mod network;
mod simulation;
