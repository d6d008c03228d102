//! Running a simulator in real time.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Simulator;
use super::input::{Input, Switch};
use super::physics::STEPS_A_SECOND;
use crate::timing::Pacer;

/// Steps at a fixed rate. When steps take too long the bodies slow down; nothing else does.
///
/// Dropping it stops the thread without waiting for it.
pub(crate) struct SimulationThread {
    input: Arc<Input>,
    handle: JoinHandle<()>,
}

impl SimulationThread {
    pub(crate) fn start(mut simulator: Simulator) -> Result<Self> {
        let input = Arc::clone(&simulator.input);
        let run = move || {
            let mut pacer = Pacer::new(Duration::from_secs(1) / STEPS_A_SECOND as u32);
            while !simulator.input.is_on(Switch::Stop) {
                pacer.wait();
                simulator.pull_terrain();
                simulator.tick();
            }
        };
        let handle = thread::Builder::new().name("simulation".into()).spawn(run);
        let handle = handle.context("cannot start the simulation's thread")?;
        Ok(Self { input, handle })
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            !self.handle.is_finished(),
            "the simulation has failed, as shown above; please report it"
        );
        Ok(())
    }
}

impl Drop for SimulationThread {
    fn drop(&mut self) {
        self.input.set(Switch::Stop, true);
    }
}
