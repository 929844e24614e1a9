//! Evidence that no id repeats, from inside the module: a simulation of the protocol, and a model
//! check of the atomics.

mod interleavings;
mod network;
mod simulation;
