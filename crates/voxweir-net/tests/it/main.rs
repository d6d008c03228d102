//! Servers and clients that talk through a simulated network, and through QUIC on loopback.

mod editing;
mod joining;
mod limits;
mod network;
#[cfg(feature = "quic")]
mod quic;
mod rig;
mod streaming;
mod turmoil;
mod worlds;
