//! `voxweir edit`: applies a script to a save, or to a server's world.

mod backlog;
mod clipboard;
mod input;
mod keeper;
mod minecraft;
mod resolver;
mod session;
mod to_save;
mod to_server;

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use voxweir_mesh::GreedyMesher;
use voxweir_runtime::{Access, Base, WorldKind};

use self::input::{Arrival, Input};
use self::keeper::{Keeper, Stop};
use self::resolver::Resolver;
use self::session::Session;
use self::to_save::ToSave;
use self::to_server::ToServer;
use crate::cli::EditArguments;
use crate::records::Records;
use crate::rescue::Origin;
use crate::script::Lines;
use crate::source;
use crate::{looks, memory, output};

pub(crate) fn run(arguments: &EditArguments) -> Result<()> {
    let options = arguments.world_options();
    let mut opened = match WorldKind::of(&arguments.save) {
        Some(WorldKind::Invite) => source::join(&options, |it| it.stops_at_refusal = true)?,
        _ => source::open_save(&arguments.save, Access::Write)?,
    };
    let offered = looks::for_world(opened.blocks_mut(), arguments.blocks.as_deref())?;
    let (base, remote) = (opened.base().clone(), opened.take_remote());
    let resolver = Resolver::new(
        offered,
        arguments.no_materials,
        matches!(base, Base::Imported(_)),
    );
    let (world, save) =
        opened.into_world_and_save(GreedyMesher::new(), memory::world_options(&options))?;
    let keeper: Box<dyn Keeper> = match remote {
        Some(remote) => Box::new(ToServer::new(remote)),
        None => {
            let records = Records::of(save.clone().expect("it was opened as a save"))?;
            Box::new(ToSave::new(
                Origin::new(base, save),
                records,
                arguments.save.display().to_string(),
            ))
        }
    };
    let mut input = Input::open(&arguments.script)?;
    let mut session = Session::new(world, keeper, resolver, arguments.json, input.bar.clone());
    let ran = run_script(&mut input, &mut session);
    // Whatever stopped the script, the lines that ran are kept.
    session.finish(ran)
}

fn run_script(input: &mut Input, session: &mut Session) -> Result<(), Stop> {
    let mut lines = Lines::default();
    let interrupted = |session: &Session| {
        let line = session.line();
        Stop::Script(anyhow!(
            "interrupted after line {line}; run the rest of the script to go on"
        ))
    };
    loop {
        let patience = Duration::from_millis(if session.is_applying() { 1 } else { 50 });
        let arrival = input
            .wait(patience)
            .context("cannot read the script")
            .map_err(Stop::Script)?;
        match &arrival {
            Arrival::Bytes(bytes) => lines.push(bytes),
            // Ctrl-C also stops whatever feeds a pipe, perhaps in the middle of a line.
            Arrival::End if !input.is_interrupted() => lines.end(),
            Arrival::End => {}
            Arrival::Nothing => {
                if let Some(failure) = session.take_new_failure() {
                    output::log(format_args!(
                        "warning: {failure}; the edits are still in memory, and will be tried again"
                    ));
                }
            }
        }
        while !input.is_interrupted() {
            if session.is_behind() {
                session.catch_up()?;
            } else if let Some(line) = lines.pop() {
                session.run_line(line.map_err(Into::into))?;
            } else {
                break;
            }
        }
        if input.is_interrupted() {
            return Err(interrupted(session));
        } else if matches!(arrival, Arrival::End) {
            return Ok(());
        }
        session.update()?;
    }
}
