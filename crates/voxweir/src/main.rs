//! Voxweir's app: flies over streamed voxel worlds, in a window or without one.

#![deny(unsafe_code)]

mod bindings;
mod cli;
mod commands;
mod damage;
mod digger;
mod distances;
mod flight;
mod framing;
mod interrupt;
mod looks;
mod memory;
mod output;
mod overlay;
mod painter;
mod plot;
mod profiling;
mod progress;
mod records;
mod report;
mod rescue;
mod script;
mod simulation;
mod source;
mod stream;
mod timing;
mod tint;
mod why;

use std::process::ExitCode;

use voxweir_save::SaveError;

use crate::cli::Command;

/// Makes a write past `ulimit -f` an error to report, where it would end the process. Threads
/// started after this inherit it.
fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        use nix::sys::signal::{SigSet, Signal};
        let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
    }
}

/// For the failures of a library, which knows no command to suggest.
fn way_out(error: &anyhow::Error) -> &'static str {
    match error.chain().find_map(|cause| cause.downcast_ref()) {
        Some(SaveError::DamagedRecord(_)) => "; `voxweir verify --repair` sets it aside",
        Some(SaveError::DamagedStructure(_)) => {
            "; `voxweir verify --repair` rescues what can be read"
        }
        _ => "",
    }
}

fn main() -> ExitCode {
    let command = match cli::parse() {
        Ok(command) => command,
        Err(code) => return code,
    };
    survive_file_size_limit();
    profiling::start();
    let result = match command {
        Command::View(arguments) => commands::view::run(&arguments),
        Command::Render(arguments) => commands::render::run(&arguments),
        Command::Fly(arguments) => commands::fly::run(&arguments),
        Command::New(arguments) => commands::new::run(&arguments),
        Command::Edit(arguments) => commands::edit::run(&arguments),
        Command::Serve(arguments) => commands::serve::run(&arguments),
        Command::Verify(arguments) => commands::verify::run(&arguments),
        Command::Simulate(arguments) => commands::simulate::run(&arguments),
        Command::Export(arguments) => commands::export::run(&arguments),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::log(format_args!("error: {error:#}{}", way_out(&error)));
            ExitCode::FAILURE
        }
    }
}
