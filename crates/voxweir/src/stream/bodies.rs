//! A stream's end of the simulation.

use anyhow::{Result, ensure};

use super::Stream;
use crate::simulation::{Link, Scene, SimulationThread, Simulator, run_in_lockstep};

impl Stream {
    /// Drops bodies, which then run on a thread of their own. Call this once at most.
    pub(crate) fn start_simulation(&mut self, count: u32) -> Result<()> {
        let (simulator, link) = self.drop_bodies(count);
        self.simulation = Some(SimulationThread::start(simulator)?);
        self.bodies = Some(link);
        Ok(())
    }

    /// Drops bodies before the first frame, and leaves them where they are after so many steps.
    pub(crate) fn pose_bodies(&mut self, count: u32, steps: u32) -> Result<()> {
        ensure!(
            self.company.is_none(),
            "a picture of a server's world has no bodies; leave out --bodies"
        );
        let (mut simulator, mut link) = self.drop_bodies(count);
        let ends = (&mut simulator, &mut link);
        run_in_lockstep(ends, &mut self.world, &mut self.impacts, steps)?;
        self.bodies = Some(link);
        Ok(())
    }

    fn drop_bodies(&mut self, count: u32) -> (Simulator, Link) {
        let blocks = self.world.blocks();
        let scene = Scene::new(count, self.main_part, self.starting_camera, blocks);
        Simulator::new(
            scene,
            self.simulation_limits,
            &mut self.world,
            &self.impacts,
        )
    }
}
