//! `voxweir simulate`: bodies in fixed steps, with the same result however the threads run.

use anyhow::Result;
use voxweir_mesh::GreedyMesher;
use voxweir_runtime::Access;

use crate::cli::SimulateArguments;
use crate::distances::DeviceDefaults;
use crate::simulation::{Impacts, Scene, Simulator, Summary, run_in_lockstep};
use crate::source;
use crate::{memory, output};

pub(crate) fn run(arguments: &SimulateArguments) -> Result<()> {
    source::check_is_local(&arguments.world.world, "simulate")?;
    let mut opened = source::open(&arguments.world, Access::Read)?;
    let [_, extent] = source::extents(&mut opened);
    let camera = source::starting_camera(&opened, extent, DeviceDefaults::GPU.size);
    let scene = Scene::new(arguments.bodies, extent, camera, opened.blocks());
    let mut world =
        opened.into_world(GreedyMesher::new(), memory::world_options(&arguments.world))?;
    let mut impacts = Impacts::new();
    let limits = memory::simulation_limits(&arguments.world);
    let (mut simulator, mut link) = Simulator::new(scene, limits, &mut world, &impacts);
    let ends = (&mut simulator, &mut link);
    run_in_lockstep(ends, &mut world, &mut impacts, arguments.steps)?;

    let summary = simulator.summary();
    if arguments.json {
        return output::print(serde_json::to_string_pretty(&summary)?);
    }
    let Summary {
        steps,
        bodies,
        removed,
        resting,
        pairs,
        impacts,
        hash,
    } = summary;
    output::print(format_args!(
        "steps    {steps}\n\
         bodies   {bodies}, of which {resting} are at rest and {removed} fell out of the world\n\
         pairs    {pairs}\n\
         impacts  {impacts}\n\
         hash     {hash}"
    ))
}
