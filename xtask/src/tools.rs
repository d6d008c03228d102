//! Cargo's plug-ins, which are installed when they are first needed.

use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use anyhow::Result;

use crate::process::{CommandExt, announce};
use crate::workspace::Workspace;

/// `cargo NAME`: the user's own, or else a copy that is kept in the target directory.
pub(crate) fn cargo_plugin(workspace: &Workspace, name: &str) -> Result<Command> {
    let mut command = workspace.cargo();
    let mut probe = workspace.cargo();
    if probe.args([name, "--version"]).read_quietly().is_err() {
        let root = workspace.target_directory.join("tools");
        let program = root.join("bin").join(format!("cargo-{name}{EXE_SUFFIX}"));
        if !program.is_file() {
            announce(format_args!(
                "Installing cargo-{name} in {}",
                root.display()
            ));
            // Optimising it would take longer than it saves.
            command.args(["install", "--locked", "--debug", &format!("cargo-{name}")]);
            command.args(["--config", "profile.dev.debug=false"]);
            command.arg("--root").arg(&root).run()?;
        }
        command = Command::new(program);
        command.current_dir(&workspace.root);
    }
    command.arg(name);
    Ok(command)
}
