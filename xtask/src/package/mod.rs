//! Tries the crates as a registry would serve them, and the app as `cargo install` would.

mod install;
mod unpacked;

use anyhow::{Context, Result};

use self::unpacked::Unpacked;
use crate::outside::Outside;
use crate::process::{CommandExt, announce};
use crate::setup::{self, Need};
use crate::workspace::{APP, Workspace};

pub(crate) fn try_packages(workspace: &Workspace) -> Result<()> {
    setup::ensure(&Need::VULKAN)?;
    let workspace = &workspace.with_plugin()?;
    let app = workspace.package(APP).context("the app is missing")?;
    let target_directory = workspace.target_directory.join("packaged");
    let unpacked = Unpacked::every_crate(workspace, &target_directory)?;
    unpacked.build_each()?;

    let installed = Outside::new(workspace, "installed")?;
    let [from_packages, from_git] = ["packages", "git"].map(|name| installed.path().join(name));
    announce("Installing the app from the packages");
    let mut cargo = unpacked.cargo(app, "install");
    cargo.args(["--path", ".", "--root"]).arg(&from_packages);
    cargo.run()?;
    // The program must need none of its sources.
    drop(unpacked);
    install::render_with(&from_packages)?;

    announce("Installing the app from a git URL");
    install::from_git(workspace, &target_directory, &from_git)?;
    install::render_with(&from_git)?;

    announce(format_args!(
        "Every package builds, and the app installs. The packages are in {}",
        target_directory.join("package").display()
    ));
    Ok(())
}
