//! The checks that CI makes before the tests, quickest first.

use anyhow::Result;

use crate::cargo::{cargo, extended_flags};
use crate::process::{CommandExt, announce};
use crate::test::EVERYTHING;
use crate::workspace::Workspace;
use crate::{loom, rules};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub(crate) fn check_everything(workspace: &Workspace) -> Result<()> {
    announce("Formatting");
    workspace.cargo().args(["fmt", "--all", "--check"]).run()?;
    cargo(&workspace.compare_directory())
        .args(["fmt", "--check"])
        .run()?;

    rules::enforce(workspace)?;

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

    announce("Default features");
    workspace.cargo().args(["check", "--workspace"]).run()?;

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
        .run()
}
