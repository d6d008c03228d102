//! Calling Cargo, and finding what it built.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::CommandExt;

const JSON_MESSAGES: &str = "--message-format=json-render-diagnostics";

/// The Cargo that started us, to be run in `directory`.
pub(crate) fn cargo(directory: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(directory);
    command
}

/// The value of a variable such as `RUSTFLAGS`, with `flags` after the user's own.
pub(crate) fn extended_flags(variable: &str, flags: &str) -> OsString {
    match std::env::var_os(variable) {
        Some(mut value) => {
            value.push(format!(" {flags}"));
            value
        }
        None => flags.into(),
    }
}

/// One compiled target.
#[derive(Debug)]
pub(crate) struct Artifact {
    pub(crate) name: String,
    pub(crate) kinds: Vec<String>,
    pub(crate) package_directory: PathBuf,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) executable: Option<PathBuf>,
    pub(crate) is_test: bool,
}

impl Artifact {
    pub(crate) fn is(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own == kind)
    }

    /// Starts the executable where `cargo test` would, without resolving features again.
    pub(crate) fn command(&self) -> Result<Command> {
        let executable = self.executable.as_ref();
        let mut command =
            Command::new(executable.with_context(|| format!("{} is no program", self.name))?);
        command.current_dir(&self.package_directory);
        command.env("CARGO_MANIFEST_DIR", &self.package_directory);
        Ok(command)
    }
}

/// Runs a Cargo command that compiles, and returns everything that it built or found fresh.
pub(crate) fn build(command: &mut Command) -> Result<Vec<Artifact>> {
    let messages = command.arg(JSON_MESSAGES).read()?;
    Ok(messages.lines().filter_map(parse_artifact).collect())
}

/// The same, but what the compiler says is shown only as part of a failure.
pub(crate) fn build_quietly(command: &mut Command) -> Result<Vec<Artifact>> {
    let messages = command.args(["--quiet", JSON_MESSAGES]).read_quietly()?;
    Ok(messages.lines().filter_map(parse_artifact).collect())
}

/// Runs a Cargo command that compiles the program `name`, and returns its path.
pub(crate) fn build_program(command: &mut Command, name: &str) -> Result<PathBuf> {
    let mut artifacts = build(command)?
        .into_iter()
        .filter(|artifact| artifact.name == name);
    artifacts
        .find_map(|artifact| artifact.executable)
        .context("Cargo built no program")
}

fn parse_artifact(message: &str) -> Option<Artifact> {
    let message: Value = serde_json::from_str(message).ok()?;
    (message["reason"] == "compiler-artifact").then_some(())?;
    Some(Artifact {
        name: message["target"]["name"].as_str()?.to_owned(),
        kinds: strings(&message["target"]["kind"]),
        package_directory: Path::new(message["manifest_path"].as_str()?)
            .parent()?
            .to_owned(),
        files: strings(&message["filenames"])
            .into_iter()
            .map(PathBuf::from)
            .collect(),
        executable: message["executable"].as_str().map(PathBuf::from),
        is_test: message["profile"]["test"] == true,
    })
}

/// The strings of a JSON array. Cargo leaves some empty arrays out.
pub(crate) fn strings(array: &Value) -> Vec<String> {
    array
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}
