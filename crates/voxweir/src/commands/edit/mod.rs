//! `voxweir edit`: applies a script to a save.

mod input;
mod records;
mod resolver;
mod session;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use self::input::{Arrival, Input};
use self::session::Session;
use crate::cli::EditArguments;
use crate::script::Lines;
use crate::source::{self, Access};
use crate::{memory, output};

pub(crate) fn run(arguments: &EditArguments) -> Result<()> {
    let mut opened = source::open_save(&arguments.save, Access::Write)?;
    let (save, records) = records::share(opened.save.take().expect("it was opened as a save"));
    let options = memory::world_options(&arguments.world_options());
    let world = opened.into_world_on(save, options)?;
    let input = Input::open(&arguments.script)?;
    let mut session = Session::new(world, records, arguments, input.bar.clone());

    let ran = run_script(&input, &mut session);
    // Whatever stopped the script, the lines that ran are kept.
    let saved = session.finish(ran.is_ok());
    match (ran, saved) {
        (Err(Stop::SaveFailed(error)), _) | (Ok(()), Err(error)) => Err(error),
        (Err(Stop::Script(error)), Ok(())) => Err(error),
        (Err(Stop::Script(error)), Err(unsaved)) => bail!("{error:#}; also, {unsaved:#}"),
        (Ok(()), Ok(())) => Ok(()),
    }
}

/// Why a script did not reach its end.
enum Stop {
    Script(anyhow::Error),
    SaveFailed(anyhow::Error),
}

fn run_script(input: &Input, session: &mut Session) -> Result<(), Stop> {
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
        while !input.is_interrupted()
            && let Some(line) = lines.pop()
        {
            session.run_line(line.map_err(Into::into))?;
        }
        if input.is_interrupted() {
            return Err(interrupted(session));
        } else if matches!(arrival, Arrival::End) {
            return Ok(());
        }
        session.update()?;
    }
}
