//! Voxweir's app: flies over streamed voxel worlds, in a window or without one.

#![forbid(unsafe_code)]

mod cli;
mod commands;
mod distances;
mod flight;
mod output;
mod progress;
mod report;
mod source;
mod stream;
mod timing;

use std::process::ExitCode;

use crate::cli::Command;

fn main() -> ExitCode {
    let command = match cli::parse() {
        Ok(command) => command,
        Err(code) => return code,
    };
    let result = match command {
        Command::View(arguments) => commands::view::run(&arguments),
        Command::Render(arguments) => commands::render::run(&arguments),
        Command::Fly(arguments) => commands::fly::run(&arguments),
        Command::Export(arguments) => commands::export::run(&arguments),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::log(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
