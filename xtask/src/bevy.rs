//! The Bevy plugin, which has a workspace of its own.

use anyhow::Result;

use crate::cargo::{cargo, extended_flags};
use crate::process::{CommandExt, announce};
use crate::setup::{self, Need};
use crate::test::EVERYTHING;
use crate::workspace::Workspace;

pub(crate) fn lint(workspace: &Workspace) -> Result<()> {
    announce("Clippy and rustdoc on the Bevy plugin, its examples and its race");
    let directory = workspace.bevy_directory();
    let mut clippy = cargo(&directory);
    clippy.args(["clippy", "--all-targets"]).args(EVERYTHING);
    clippy.args(["--", "--deny", "warnings"]).run()?;
    let mut rustdoc = cargo(&directory);
    rustdoc.env(
        "RUSTDOCFLAGS",
        extended_flags("RUSTDOCFLAGS", "--deny warnings"),
    );
    rustdoc.args(["doc", "--no-deps"]).args(EVERYTHING).run()
}

/// It is a release build, which the race shares. Bevy takes minutes to compile a shader without optimisation.
pub(crate) fn test(workspace: &Workspace) -> Result<()> {
    setup::ensure(&Need::VULKAN)?;
    announce("Building and testing the Bevy plugin");
    let bevy = Workspace::at(&workspace.bevy_directory())?;
    let mut test = bevy.cargo();
    test.args(["test", "--release", "--no-fail-fast"])
        .args(EVERYTHING)
        .run()?;
    let pictures = bevy.target_directory.join("tmp");
    announce(format_args!(
        "Every test passed. The pictures, such as fly.png, are in {}",
        pictures.display()
    ));
    Ok(())
}
