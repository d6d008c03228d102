//! Running a simulator so that timing makes no difference.

use std::time::Duration;

use anyhow::Result;
use voxweir_mesh::Mesher;
use voxweir_voxel::BaseWorld;
use voxweir_world::{Budget, World};

use super::{Impacts, Link, Simulator};
use crate::progress;

/// Takes turns with the world, which must have no viewers. Each step waits for its chunks, and sees
/// exactly the impacts of the steps before it.
pub(crate) fn run_in_lockstep<G: BaseWorld, M: Mesher>(
    (simulator, link): (&mut Simulator, &mut Link),
    world: &mut World<G, M>,
    impacts: &mut Impacts,
    steps: u32,
) -> Result<()> {
    let bar = progress::bar("simulating", "steps", steps.into());
    for step in 0..=steps {
        loop {
            let is_flushed = impacts.flush(world, usize::MAX);
            let _no_meshes = world.update(&[], Budget::UNLIMITED);
            if let Some(error) = world.pop_error() {
                return Err(error.into());
            }
            link.commit(world);
            simulator.pull_terrain();
            if is_flushed && simulator.knows_its_ground() {
                break;
            }
            world.wait(Duration::from_millis(100));
        }
        // The last round only lets the world have the last step's impacts.
        if step < steps {
            simulator.tick();
            bar.inc(1);
        }
    }
    Ok(())
}
