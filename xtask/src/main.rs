//! The project's own commands: `cargo xtask --help` lists them.
//!
//! Crates, loom models, examples and benchmark suites are discovered from Cargo's metadata, so
//! adding one needs no change here, apart from a new crate's row in the dependency table.

#![deny(unsafe_code)]

mod arguments;
mod bench;
mod bevy;
mod cargo;
mod compare;
mod features;
mod field_kit;
mod fuzz;
mod layers;
mod lint;
mod loom;
mod mutate;
mod outside;
mod package;
mod power_cuts;
mod process;
mod rules;
mod run;
mod semver;
mod setup;
mod source;
mod test;
mod tools;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;

use crate::arguments::Task;
use crate::workspace::Workspace;

fn main() -> ExitCode {
    let task = match Task::parse(std::env::args_os().skip(1)) {
        Ok(task) => task,
        Err(error) => {
            eprintln!("error: {error}; see `cargo xtask --help`");
            return ExitCode::from(2);
        }
    };
    perform(task).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn perform(task: Task) -> Result<ExitCode> {
    let workspace = Workspace::current;
    match task {
        Task::Help => print!("{}", arguments::HELP),
        Task::Run { arguments } => return run::run_app(arguments),
        Task::Layered {
            command,
            sync_validation,
        } => {
            return layers::run_layered(&workspace()?, &command, sync_validation);
        }
        Task::Test => test::run_everything(&workspace()?)?,
        Task::Bevy => bevy::test(&workspace()?)?,
        Task::Lint => lint::check_everything(&workspace()?)?,
        Task::LintPeers => lint::check_races(&workspace()?)?,
        Task::Ci => {
            let workspace = workspace()?;
            lint::check_everything(&workspace)?;
            test::run_everything(&workspace)?;
        }
        Task::Rules => rules::enforce(&workspace()?.with_plugin()?)?,
        Task::Features => features::check_each_crate(&workspace()?)?,
        Task::Package => package::try_packages(&workspace()?)?,
        Task::FieldKit => field_kit::pack(&workspace()?)?,
        Task::Semver { revision, package } => {
            semver::check_against(&workspace()?, &revision, package.as_deref())?;
        }
        Task::PowerCuts { runs } => power_cuts::simulate(&workspace()?, runs)?,
        Task::Fuzz { target, seconds } => {
            fuzz::run_targets(&workspace()?, target.as_deref(), seconds)?;
        }
        Task::Loom { package } => loom::run_models(&workspace()?, package.as_deref())?,
        Task::Mutate { package, only } => {
            mutate::try_mutants(&workspace()?, package.as_deref(), only.as_deref())?;
        }
        Task::Bench {
            suite,
            criterion_arguments,
        } => {
            bench::run_criterion(&workspace()?, suite.as_deref(), &criterion_arguments)?;
        }
        Task::Compare(options) => compare::race_peers(&workspace()?, &options)?,
    }
    Ok(ExitCode::SUCCESS)
}
