//! Runs every test, from one build.
//!
//! Selecting packages would make Cargo resolve features anew and compile much again. So the whole
//! workspace is built once, and its programs are then started directly.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::cargo::{self, Artifact};
use crate::layers::{Layers, SyncValidation};
use crate::loom;
use crate::process::{CommandExt, announce};
use crate::setup::{self, Need};
use crate::workspace::{Package, Workspace};

/// The `loom` features do nothing without `--cfg loom`, so they can be on with the rest.
pub(crate) const EVERYTHING: [&str; 2] = ["--workspace", "--all-features"];

/// Tests that need the split-queue layer live in a module of this name.
const LAYERED_MODULE: &str = "layered::";

/// Of the app's integration tests, only these modules depend on how meshes are uploaded.
const APP_MODULES_THAT_UPLOAD: [&str; 4] = [LAYERED_MODULE, "flights::", "pictures::", "window::"];

/// These examples choose a transfer queue themselves, so both of their paths are run.
const EXAMPLES_WITH_THEIR_OWN_QUEUES: [&str; 1] = ["in_your_frame"];

/// These open a window unless they have no display. Where there always is one, they take `--script`.
const EXAMPLES_WITH_A_WINDOW: [&str; 1] = ["survival"];

pub(crate) fn run_everything(workspace: &Workspace) -> Result<()> {
    setup::ensure(&Need::for_tests())?;
    announce("Building every test, example and benchmark");
    let artifacts = cargo::build(
        workspace
            .cargo()
            .args(["build", "--all-targets"])
            .args(EVERYTHING),
    )?;
    let validation = Layers::validation()?;
    let split_queue = validation.clone().with_split_queue(workspace, &artifacts)?;
    let mut steps = Steps::default();

    for package in &workspace.packages {
        let sync_validation = sync_validation_for(package);
        let programs = artifacts.iter().filter(|artifact| {
            artifact.package_directory == package.directory && artifact.executable.is_some()
        });
        let mut programs: Vec<&Artifact> = programs.collect();
        programs.sort_by_key(|program| (&program.kinds, &program.name));
        for program in programs {
            let label = format!("{}, {} {}", package.name, program.kinds[0], program.name);
            let mut command = program.command()?;
            if program.is("bench") {
                steps.run(label, || command.arg("--test").run());
                continue;
            }
            command.envs(validation.environment(sync_validation)?);
            if program.is("example") {
                if cfg!(any(windows, target_os = "macos"))
                    && EXAMPLES_WITH_A_WINDOW.contains(&program.name.as_str())
                {
                    command.arg("--script");
                }
                steps.run(label.clone(), || run_example(workspace, command));
                if EXAMPLES_WITH_THEIR_OWN_QUEUES.contains(&program.name.as_str()) {
                    let mut command = program.command()?;
                    command.envs(split_queue.environment(sync_validation)?);
                    steps.run(format!("{label}, with two queues"), || {
                        run_example(workspace, command)
                    });
                }
            } else if program.is_test && program.name != "loom" {
                steps.run(label.clone(), || {
                    command.args(["-q", "--skip", LAYERED_MODULE]).run()
                });
                if workspace.reaches(package, "ash") {
                    let mut command = program.command()?;
                    command.envs(split_queue.environment(sync_validation)?);
                    if (package.name.as_str(), program.name.as_str()) == ("voxweir", "it") {
                        command.args(APP_MODULES_THAT_UPLOAD);
                    }
                    steps.run(format!("{label}, with two queues"), || {
                        command.arg("-q").run()
                    });
                }
            }
        }
    }

    let mut doctests = workspace.cargo();
    doctests
        .args(["test", "--doc", "--no-fail-fast", "--quiet"])
        .args(EVERYTHING);
    doctests.envs(validation.environment(SyncValidation::WithinCommandBuffers)?);
    steps.run("Doctests".to_owned(), || doctests.run());
    steps.run("Loom".to_owned(), || loom::run_models(workspace, None));
    steps.finish()
}

/// Only the crates that bind no storage buffer can take the stricter check.
pub(crate) fn sync_validation_for(package: &Package) -> SyncValidation {
    match package.short_name() {
        "transfer" | "split-queue" => SyncValidation::AcrossSubmits,
        _ => SyncValidation::WithinCommandBuffers,
    }
}

/// Runs an example with no display, where any file that it writes is out of the way.
fn run_example(workspace: &Workspace, mut command: Command) -> Result<()> {
    let directory = workspace.target_directory.join("example-output");
    if directory.exists() {
        std::fs::remove_dir_all(&directory)?;
    }
    std::fs::create_dir_all(&directory)?;
    for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        command.env_remove(variable);
    }
    let output = command.current_dir(directory).read()?;
    print!("{output}");
    // With no debug messenger, validation prints here and leaves the exit code alone.
    ensure!(
        !output.contains("Validation Error"),
        "validation reported errors"
    );
    Ok(())
}

/// Carries on past a failure, so that one run shows them all.
#[derive(Default)]
struct Steps {
    failed: Vec<String>,
}

impl Steps {
    fn run(&mut self, label: String, step: impl FnOnce() -> Result<()>) {
        announce(&label);
        let start = Instant::now();
        match step() {
            Ok(()) => eprintln!("    passed in {:.1} s", start.elapsed().as_secs_f64()),
            Err(error) => {
                eprintln!("    FAILED: {error:#}");
                self.failed.push(label);
            }
        }
    }

    fn finish(self) -> Result<()> {
        ensure!(
            self.failed.is_empty(),
            "these steps failed: {}",
            self.failed.join("; ")
        );
        announce("Every test passed");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn a_failed_step_fails_the_run_even_if_later_ones_pass() {
        let mut steps = Steps::default();
        steps.run("first".into(), || bail!("broken"));
        steps.run("second".into(), || Ok(()));
        steps.run("third".into(), || bail!("broken"));
        assert_eq!(
            steps.finish().unwrap_err().to_string(),
            "these steps failed: first; third"
        );
    }

    #[cfg(unix)]
    #[test]
    fn an_example_fails_on_a_validation_error_despite_its_exit_code() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().to_owned();
        let workspace = Workspace {
            target_directory: root.clone(),
            root,
            packages: Vec::new(),
        };
        let example = |output| {
            let mut command = Command::new("echo");
            command.arg(output);
            run_example(&workspace, command)
        };
        assert!(example("uploaded").is_ok());
        assert!(example("Validation Error: [ VUID ]").is_err());
    }
}
