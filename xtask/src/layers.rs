//! The environment that puts a program under the Vulkan validation and split-queue layers.

use std::env::consts::DLL_EXTENSION;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cargo::{self, Artifact};
use crate::process::CommandExt;
use crate::setup::{self, Need};
use crate::workspace::Workspace;

pub(crate) const LAYER_PACKAGE: &str = "voxweir-split-queue";
const LAYER_MANIFEST: &str = "VkLayer_split_queue.json";

/// How far validation looks for races.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SyncValidation {
    WithinCommandBuffers,
    /// Takes a whole bound storage buffer as read, so it raises false alarms in code that draws.
    AcrossSubmits,
}

impl SyncValidation {
    /// The entries of `VK_LAYER_ENABLES`.
    pub(crate) fn checks(self) -> Vec<&'static str> {
        let mut checks = vec!["VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"];
        if self == Self::AcrossSubmits {
            checks.push("VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT");
        }
        checks
    }
}

/// Layers by name and by the folder of their manifest, nearest to the application first.
#[derive(Clone, Debug)]
pub(crate) struct Layers(Vec<(String, PathBuf)>);

impl Layers {
    pub(crate) fn validation() -> Result<Self> {
        let directory = setup::validation_directory().context("validation is not installed")?;
        Ok(Self(vec![(
            "VK_LAYER_KHRONOS_validation".to_owned(),
            directory,
        )]))
    }

    /// Adds the split-queue layer, found among `artifacts`, and writes its manifest.
    ///
    /// It goes below validation, which then sees both queue families.
    pub(crate) fn with_split_queue(
        mut self,
        workspace: &Workspace,
        artifacts: &[Artifact],
    ) -> Result<Self> {
        let (library, template) = split_queue_files(workspace, artifacts)?;
        let directory = workspace.target_directory.join("split-queue");
        let name = write_manifest(&template, library, &directory)?;
        self.0.push((name, directory));
        Ok(self)
    }

    pub(crate) fn environment(
        &self,
        sync_validation: SyncValidation,
    ) -> Result<[(&'static str, OsString); 4]> {
        // Some loaders order the layers by name and some by path, so the two lists agree.
        Ok([
            (
                "VK_INSTANCE_LAYERS",
                std::env::join_paths(self.0.iter().map(|layer| &layer.0))?,
            ),
            (
                "VK_LAYER_PATH",
                std::env::join_paths(self.0.iter().map(|layer| &layer.1))?,
            ),
            (
                "VK_LAYER_ENABLES",
                std::env::join_paths(sync_validation.checks())?,
            ),
            // What newer validation layers read instead.
            ("VK_LAYER_VALIDATE_SYNC", "1".into()),
        ])
    }
}

/// The split-queue layer's library, found among `artifacts`, and the template of its manifest.
pub(crate) fn split_queue_files<'a>(
    workspace: &Workspace,
    artifacts: &'a [Artifact],
) -> Result<(&'a Path, PathBuf)> {
    let missing = || format!("{LAYER_PACKAGE} was not built");
    let package = workspace.package(LAYER_PACKAGE).with_context(missing)?;
    let library = artifacts
        .iter()
        .filter(|artifact| artifact.package_directory == package.directory)
        .flat_map(|artifact| &artifact.files)
        .find(|file| {
            file.extension()
                .is_some_and(|extension| extension == DLL_EXTENSION)
        })
        .with_context(missing)?;
    Ok((library, package.directory.join(LAYER_MANIFEST)))
}

/// Copies a layer's manifest into `directory`, with another path to its library. Returns the layer's name.
pub(crate) fn write_manifest(template: &Path, library: &Path, directory: &Path) -> Result<String> {
    let mut manifest: Value = serde_json::from_str(&std::fs::read_to_string(template)?)?;
    manifest["layer"]["library_path"] = library.to_string_lossy().into();
    let file_name = template.file_name().context("a manifest has a name")?;
    std::fs::create_dir_all(directory)?;
    std::fs::write(directory.join(file_name), format!("{manifest:#}"))?;
    let name = manifest["layer"]["name"].as_str();
    Ok(name.context("the layer's manifest has no name")?.to_owned())
}

/// Runs `command`, a program and its arguments, under both layers.
pub(crate) fn run_layered(
    workspace: &Workspace,
    command: &[OsString],
    sync_validation: SyncValidation,
) -> Result<ExitCode> {
    let (program, arguments) = command
        .split_first()
        .context("there is no command to run")?;
    setup::ensure(&Need::VALIDATED_VULKAN)?;
    let artifacts = cargo::build(
        workspace
            .cargo()
            .args(["build", "--package", LAYER_PACKAGE]),
    )?;
    let layers = Layers::validation()?.with_split_queue(workspace, &artifacts)?;
    Command::new(program)
        .args(arguments)
        .envs(layers.environment(sync_validation)?)
        .exit_code()
}
