//! Checks that a program written from an earlier revision's documentation still builds.
//!
//! Items hidden from the documentation are free to change. A break of any other must have its upgrade
//! step in the changelog.

mod upgrade_steps;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::outside::Outside;
use crate::process::{CommandExt, announce};
use crate::tools::cargo_plugin;
use crate::workspace::{PLUGIN, Package, Workspace, select};

pub(crate) fn check_against(
    workspace: &Workspace,
    revision: &str,
    wanted: Option<&str>,
) -> Result<()> {
    let folder = Outside::new(workspace, "baseline")?;
    export(workspace, revision, &folder)?;
    let workspace = &workspace.with_plugin()?;
    let baseline = Workspace::at(folder.path())
        .and_then(|it| it.with_plugin())
        .with_context(|| format!("`{revision}` holds no Cargo workspace"))?;
    // A crate that is newer than the revision has nothing to keep.
    let libraries = select(baseline.libraries().collect(), wanted, "crate", |package| {
        package.short_name()
    })?;
    require_all(workspace, &libraries)?;

    announce(format_args!("Checking the public API against {revision}"));
    let (plugin, members): (Vec<_>, _) = libraries.into_iter().partition(|it| it.name == PLUGIN);
    let mut breaks = Vec::new();
    for (packages, now, before) in [
        (members, workspace.root.clone(), baseline.root.clone()),
        (
            plugin,
            workspace.bevy_directory(),
            baseline.bevy_directory(),
        ),
    ] {
        if !packages.is_empty() {
            breaks.extend(find_breaks(workspace, &packages, &now, &before)?);
        }
    }
    let [changelog, earlier] = [&workspace.root, folder.path()]
        .map(|root| fs::read_to_string(root.join("CHANGELOG.md")).unwrap_or_default());
    let names = upgrade_steps::names(&changelog, &earlier);
    breaks.retain(|item| !upgrade_steps::has_step(item, &names));
    ensure!(
        breaks.is_empty(),
        "these break what was written for `{revision}`, and no step under \"Upgrading\" in CHANGELOG.md names them:\n{}",
        breaks.join("\n")
    );
    Ok(())
}

/// `now` and `before` are the roots of the packages' workspace in the two revisions.
fn find_breaks(
    workspace: &Workspace,
    packages: &[&Package],
    now: &Path,
    before: &Path,
) -> Result<Vec<String>> {
    let mut command = cargo_plugin(workspace, "semver-checks")?;
    // Whatever the version numbers say, an addition passes and a break fails.
    command.args(["--release-type", "minor", "--all-features"]);
    command.current_dir(now).arg("--baseline-root").arg(before);
    for package in packages {
        command.args(["--package", &package.name]);
    }
    // Otherwise it compiles the dependencies afresh for each side of each crate.
    let shared = workspace.target_directory.join("semver-dependencies");
    command.env("CARGO_BUILD_BUILD_DIR", shared);
    command.args(["--color", "never"]).stderr(Stdio::inherit());
    let output = command.output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    print!("{report}");

    let breaks = upgrade_steps::breaks(&report);
    ensure!(
        output.status.success() || !breaks.is_empty(),
        "the public API could not be checked; see above"
    );
    Ok(breaks.into_iter().map(str::to_owned).collect())
}

fn export(workspace: &Workspace, revision: &str, folder: &Outside) -> Result<()> {
    let archive = folder.path().join("revision.tar");
    let mut git = Command::new("git");
    git.current_dir(&workspace.root);
    git.args(["archive", "--output"]).arg(&archive);
    git.args(["--end-of-options", revision])
        .read_quietly()
        .with_context(|| format!("cannot read `{revision}`; name a commit, a tag or a branch"))?;
    folder.unpack(&archive)
}

/// The checker looks only at the crates that it is given, so it would overlook one that is gone.
fn require_all(workspace: &Workspace, earlier: &[&Package]) -> Result<()> {
    ensure!(!earlier.is_empty(), "that revision has no library");
    for Package { name, .. } in earlier {
        ensure!(
            workspace.libraries().any(|library| library.name == *name),
            "{name} is no longer published, which breaks its users"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_that_is_gone_or_unpublished_is_a_break() {
        let package = |name: &str, is_published| Package {
            name: name.to_owned(),
            is_published,
            ..Package::default()
        };
        let workspace = Workspace {
            root: "root".into(),
            target_directory: "out".into(),
            packages: vec![package("kept", true), package("hidden", false)],
        };
        let check = |name| require_all(&workspace, &[&package(name, true)]);
        assert!(check("kept").is_ok());
        assert!(check("hidden").is_err());
        assert_eq!(
            check("gone").unwrap_err().to_string(),
            "gone is no longer published, which breaks its users"
        );
    }
}
