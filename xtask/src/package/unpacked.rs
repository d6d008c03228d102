//! The published crates, packaged and then unpacked outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo::cargo;
use crate::outside::Outside;
use crate::process::{CommandExt, announce};
use crate::workspace::{LICENCES, PLUGIN, Package, Workspace};

pub(super) struct Unpacked<'a> {
    workspace: &'a Workspace,
    folder: Outside,
    /// Kept between runs, for the dependencies from the registry.
    target_directory: &'a Path,
}

impl<'a> Unpacked<'a> {
    /// Changes that are not committed go in too.
    pub(super) fn every_crate(
        workspace: &'a Workspace,
        target_directory: &'a Path,
    ) -> Result<Self> {
        announce("Packaging");
        let [mut members, mut plugin] = [workspace.cargo(), cargo(&workspace.bevy_directory())];
        for command in [&mut members, &mut plugin] {
            command.args(["package", "--no-verify", "--allow-dirty", "--target-dir"]);
            command.arg(target_directory);
        }
        for package in workspace.published().filter(|it| it.name != PLUGIN) {
            members.args(["--package", &package.name]);
        }
        members.run()?;
        // A lock file would need this version of its siblings to be in the registry.
        plugin
            .args(["--exclude-lockfile", "--package", PLUGIN])
            .run()?;

        let unpacked = Self {
            workspace,
            folder: Outside::new(workspace, "packages")?,
            target_directory,
        };
        for package in workspace.published() {
            let archive = format!("package/{}-{}.crate", package.name, package.version);
            unpacked.folder.unpack(&target_directory.join(archive))?;
            unpacked.check_licences(package)?;
        }
        Ok(unpacked)
    }

    /// A checkout without symbolic links has a file that holds a path in the place of each.
    fn check_licences(&self, package: &Package) -> Result<()> {
        for name in LICENCES {
            let text = fs::read(self.workspace.root.join(name))?;
            ensure!(
                fs::read(self.directory_of(package).join(name)).is_ok_and(|own| own == text),
                "the package of {} lacks the text of {name}; link to it, in a checkout with `core.symlinks`",
                package.name
            );
        }
        Ok(())
    }

    pub(super) fn build_each(&self) -> Result<()> {
        for package in self.workspace.published() {
            let name = &package.name;
            announce(format_args!("Building {name} from its package"));
            // Linking Bevy twice would take longer than all the rest.
            let build = if name == PLUGIN { "check" } else { "build" };
            self.cargo(package, build)
                .run()
                .with_context(|| format!("{name} does not build from its package"))?;
            self.cargo(package, build)
                .args(["--all-targets", "--all-features"])
                .run()
                .with_context(|| {
                    format!(
                        "a feature, test or example of {name} does not build from its package; \
                         `exclude` tests that need the checkout"
                    )
                })?;
        }
        Ok(())
    }

    /// Cargo in a package's folder, where its siblings' packages stand in for the registry's.
    pub(super) fn cargo(&self, package: &Package, subcommand: &str) -> Command {
        let mut command = cargo(&self.directory_of(package));
        command.args([subcommand, "--config", "profile.dev.debug=false"]);
        command.arg("--target-dir").arg(self.target_directory);
        for sibling in self.workspace.published() {
            if self.is_needed_by(package, sibling) {
                // A JSON string is a TOML string too.
                let path = Value::from(self.directory_of(sibling).to_string_lossy());
                let patch = format!("patch.crates-io.{}.path={path}", sibling.name);
                command.args(["--config", &patch]);
            }
        }
        command
    }

    fn is_needed_by(&self, package: &Package, sibling: &Package) -> bool {
        let leads_there = |from: &Package| self.workspace.reaches(from, &sibling.name);
        let for_tests = package.packaged_dev_dependencies.iter();
        leads_there(package)
            || for_tests
                .filter_map(|name| self.workspace.package(name))
                .any(|other| other.name == sibling.name || leads_there(other))
    }

    fn directory_of(&self, package: &Package) -> PathBuf {
        let name = format!("{}-{}", package.name, package.version);
        self.folder.path().join(name)
    }
}
