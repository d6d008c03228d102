//! `voxweir simulate`: bodies in fixed steps, with the same result however the threads run.

use anyhow::Result;

use crate::cli::SimulateArguments;
use crate::distances::DeviceDefaults;
use crate::editing::Editor;
use crate::simulation::{Scene, Simulator, Summary, run_in_lockstep};
use crate::source::{self, Access};
use crate::{memory, output};

pub(crate) fn run(arguments: &SimulateArguments) -> Result<()> {
    let mut opened = source::open(&arguments.world, Access::Read)?;
    let whole = opened.extent();
    let extent = opened.main_part(whole);
    let camera = (opened.source).starting_camera(extent, DeviceDefaults::GPU.size);
    let scene = Scene::new(arguments.bodies, extent, camera, &opened.blocks);
    let mut world = opened.into_world(memory::world_options(&arguments.world))?;
    let mut editor = Editor::new();
    let history_bytes = memory::body_history_bytes(&arguments.world);
    let (mut simulator, mut link) = Simulator::new(scene, history_bytes, &mut world, &editor);
    let ends = (&mut simulator, &mut link);
    run_in_lockstep(ends, &mut world, &mut editor, arguments.steps)?;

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
