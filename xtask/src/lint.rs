//! The checks that CI makes before the tests, quickest first.

use anyhow::Result;

use crate::cargo::{cargo, extended_flags};
use crate::process::{CommandExt, announce};
use crate::test::EVERYTHING;
use crate::workspace::Workspace;
use crate::{bevy, features, loom, rules};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub(crate) fn check_everything(workspace: &Workspace) -> Result<()> {
    announce("Formatting");
    workspace.cargo().args(["fmt", "--all", "--check"]).run()?;
    for directory in [
        workspace.compare_directory(),
        workspace.fuzz_directory(),
        workspace.bevy_directory(),
    ] {
        cargo(&directory).args(["fmt", "--check"]).run()?;
    }

    rules::enforce(&workspace.with_plugin()?)?;

    announce("Clippy");
    let mut clippy = workspace.cargo();
    clippy
        .args(["clippy", "--all-targets"])
        .args(EVERYTHING)
        .args(DENY_WARNINGS)
        .run()?;

    announce("Clippy, with the shims switched to loom");
    let mut clippy = workspace.cargo();
    let packages = loom::modelled_packages(workspace, None)?;
    loom::select_models(
        clippy.arg("clippy"),
        &packages,
        &workspace.target_directory.join("loom"),
    );
    clippy.args(DENY_WARNINGS).run()?;

    // They compile private modules by path, so a change elsewhere can break them.
    announce("Clippy on the fuzz targets");
    let mut clippy = cargo(&workspace.fuzz_directory());
    clippy.args(["clippy", "--no-default-features"]);
    clippy.args(DENY_WARNINGS).run()?;

    features::check_each_crate(workspace)?;

    announce("Documentation");
    let mut rustdoc = workspace.cargo();
    rustdoc.env(
        "RUSTDOCFLAGS",
        extended_flags("RUSTDOCFLAGS", "--deny warnings"),
    );
    rustdoc.args(["doc", "--no-deps"]).args(EVERYTHING).run()?;

    announce("The comparison harness, without its peers");
    cargo(&workspace.compare_directory())
        .args(["test", "--lib", "--quiet"])
        .run()?;

    bevy::lint(workspace)
}

/// The peers take minutes to compile, so this is no part of the other checks.
pub(crate) fn check_races(workspace: &Workspace) -> Result<()> {
    announce("Clippy on the races against the peers");
    let mut clippy = cargo(&workspace.compare_directory());
    clippy.args(["clippy", "--all-targets", "--all-features"]);
    clippy.args(DENY_WARNINGS).run()
}
