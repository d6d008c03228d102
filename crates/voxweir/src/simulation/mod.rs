//! Bodies that fall on the terrain, run by a thread that shares the world without a lock.
//!
//! The [`Simulator`] runs the steps, and a [`Link`] is the main thread's end of it. Neither ever
//! waits for the other:
//!
//! | What | Written by | Carried by |
//! |---|---|---|
//! | Terrain | the main thread, once a frame | the world's rewindable map, at the frame clock's time point |
//! | Debris and the rewind key | the main thread | an atomic queue and an atomic map |
//! | Bodies' shapes and motions | the simulator, once a step | two rewindable maps with a clock of their own |
//! | The chunks to keep loaded | the simulator | a third map, which is never rewound |
//! | Impacts | the simulator | an edit queue, by step and body |

mod ground;
mod impacts;
mod input;
mod link;
mod lockstep;
mod physics;
mod scene;
mod simulator;
#[cfg(test)]
mod tests;
mod thread;
mod timeline;

pub(crate) use self::impacts::Impacts;
pub(crate) use self::link::Link;
pub(crate) use self::lockstep::run_in_lockstep;
pub(crate) use self::scene::Scene;
pub(crate) use self::simulator::{Limits, Simulator, Summary};
pub(crate) use self::thread::SimulationThread;

/// The most bodies at a time. Past it, `--bodies` is refused and digging leaves no debris.
pub(crate) const MAX_BODIES: u32 = 100_000;
