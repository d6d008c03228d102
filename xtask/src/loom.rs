//! Builds and runs the loom models.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, Artifact, extended_flags};
use crate::process::{CommandExt, announce};
use crate::rules;
use crate::workspace::{Package, Workspace, select, short_name};

/// These cut loom's search short, and let it pass all the same.
const SHORTCUTS: [&str; 2] = ["LOOM_MAX_DURATION", "LOOM_MAX_PERMUTATIONS"];

pub(crate) fn run_models(workspace: &Workspace, wanted: Option<&str>) -> Result<()> {
    let packages = modelled_packages(workspace, wanted)?;
    announce("Building the loom models");
    let mut command = workspace.cargo();
    command.arg("build");
    select_models(
        &mut command,
        &packages,
        &workspace.target_directory.join("loom"),
    );
    let artifacts = cargo::build(&mut command)?;
    let mut failed = Vec::new();
    for package in packages {
        announce(format_args!("Loom models of {}", package.name));
        let models = Models::among(&artifacts, package, &package.directory)?;
        models.names()?;
        if models.command()?.run().is_err() {
            failed.push(package.name.as_str());
        }
    }
    ensure!(
        failed.is_empty(),
        "loom models failed in {}",
        failed.join(", ")
    );
    Ok(())
}

/// The crates that have models, or the one of them called `wanted`.
pub(crate) fn modelled_packages<'a>(
    workspace: &'a Workspace,
    wanted: Option<&str>,
) -> Result<Vec<&'a Package>> {
    for package in workspace.libraries() {
        if wanted.is_none_or(|wanted| short_name(wanted) == package.short_name()) {
            rules::require_models(package)?;
        }
    }
    let packages: Vec<_> = workspace
        .packages
        .iter()
        .filter(|p| p.has_loom_models())
        .collect();
    ensure!(!packages.is_empty(), "no crate has loom models");
    select(packages, wanted, "crate with loom models", |package| {
        package.short_name()
    })
}

/// Points a Cargo command at the models of `packages`, with their shims switched to loom.
///
/// The flag changes every dependency's fingerprint, hence a target directory of its own.
pub(crate) fn select_models(command: &mut Command, packages: &[&Package], target_directory: &Path) {
    command.env("RUSTFLAGS", extended_flags("RUSTFLAGS", "--cfg loom"));
    command.arg("--target-dir").arg(target_directory).args([
        "--test",
        "loom",
        "--features",
        "loom",
    ]);
    for Package { name, .. } in packages {
        command.args(["--package", name]);
    }
}

/// The test program that holds one crate's models.
pub(crate) struct Models<'a> {
    package: &'a Package,
    artifact: &'a Artifact,
}

impl<'a> Models<'a> {
    /// Finds the program of `package`, which was built in `directory`.
    pub(crate) fn among(
        artifacts: &'a [Artifact],
        package: &'a Package,
        directory: &Path,
    ) -> Result<Self> {
        let artifact = artifacts
            .iter()
            .find(|artifact| artifact.is("test") && artifact.package_directory == directory)
            .with_context(|| format!("Cargo built no models for {}", package.name))?;
        Ok(Self { package, artifact })
    }

    pub(crate) fn command(&self) -> Result<Command> {
        let mut command = self.artifact.command()?;
        for variable in SHORTCUTS {
            command.env_remove(variable);
        }
        Ok(command)
    }

    /// The name of each model. Having none is an error, as a mistaken `cfg` would pass unseen.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let list = self.command()?.args(["--list", "--format=terse"]).read()?;
        let names = list.lines().filter_map(|line| line.strip_suffix(": test"));
        let names: Vec<String> = names.map(str::to_owned).collect();
        ensure!(
            !names.is_empty(),
            "the `loom` test of {} holds no model",
            self.package.name
        );
        Ok(names)
    }
}
