mod allocation;
#[cfg(feature = "tokio")]
mod asynchronous;
mod batches;
mod counter;
mod health;
mod peeking;
mod periods;
mod ranges;
mod set_next;
mod settings;
mod shared_writes;
#[cfg(feature = "tokio")]
mod skipping;
mod snowflake;
mod tenants;
#[cfg(feature = "uuid")]
mod uuid;
