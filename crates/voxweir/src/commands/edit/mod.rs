//! `voxweir edit`: applies a script to a save.

mod backlog;
mod clipboard;
mod input;
mod minecraft;
mod records;
mod resolver;
mod session;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use voxweir_mesh::GreedyMesher;
use voxweir_runtime::Access;

use self::input::{Arrival, Input};
use self::records::Records;
use self::session::Session;
use crate::cli::EditArguments;
use crate::rescue::Origin;
use crate::script::Lines;
use crate::source;
use crate::{looks, memory, output};

pub(crate) fn run(arguments: &EditArguments) -> Result<()> {
    let mut opened = source::open_save(&arguments.save, Access::Write)?;
    let offered = looks::for_world(opened.blocks_mut(), arguments.blocks.as_deref())?;
    let base = opened.base().clone();
    let options = memory::world_options(&arguments.world_options());
    let (world, save) = opened.into_world_and_save(GreedyMesher::new(), options)?;
    let records = Records::of(save.clone().expect("it was opened as a save"))?;
    let origin = Origin::new(base, save);
    let mut input = Input::open(&arguments.script)?;
    let mut session = Session::new(
        world,
        origin,
        records,
        offered,
        arguments,
        input.bar.clone(),
    );

    let ran = run_script(&mut input, &mut session);
    // Whatever stopped the script, the lines that ran are kept.
    let saved = session.finish(ran.is_ok());
    match (ran, saved) {
        (Ok(()) | Err(Stop::SaveFailed(_)), Err(unsaved)) => Err(unsaved),
        (Err(Stop::Script(error) | Stop::SaveFailed(error)), Ok(())) => Err(error),
        (Err(Stop::Script(error)), Err(unsaved)) => bail!("{error:#}; also, {unsaved:#}"),
        (Ok(()), Ok(())) => Ok(()),
    }
}

/// Why a script did not reach its end.
enum Stop {
    Script(anyhow::Error),
    SaveFailed(anyhow::Error),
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
