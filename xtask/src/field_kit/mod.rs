//! Packs the app, the Vulkan tests and a script, for a machine that has a GPU and no Rust.

mod system_files;
#[cfg(all(test, unix))]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, Artifact};
use crate::layers::{self, LAYER_PACKAGE};
use crate::process::{CommandExt, announce};
use crate::setup::{self, Need};
use crate::test::sync_validation_for;
use crate::workspace::{APP, LICENCES, Package, Workspace};

/// The archive's name, and that of the one folder in it.
const NAME: &str = "voxweir-field-kit";

const MOST_BYTES: u64 = 50_000_000;

const SCRIPT: &str = include_str!("run.sh");

const TESTED_PACKAGES: [&str; 2] = ["voxweir-transfer", "voxweir-render"];

pub(crate) fn pack(workspace: &Workspace) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "the field kit is for Linux, and is built there"
    );
    setup::ensure(&[Need::Loader, Need::ValidationLayer])?;
    let kit = workspace.target_directory.join(NAME);
    if kit.exists() {
        fs::remove_dir_all(&kit)?;
    }

    announce("Building the app");
    let mut build = workspace.cargo();
    build.args(["build", "--release", "--package", APP]);
    copy_stripped(&cargo::build_program(&mut build, APP)?, &kit.join(APP))?;

    // They keep their debug assertions, as under `cargo xtask test`.
    announce("Building the Vulkan tests");
    let mut build = workspace.cargo();
    build.args(["build", "--lib", "--tests"]);
    for package in TESTED_PACKAGES.into_iter().chain([LAYER_PACKAGE]) {
        build.args(["--package", package]);
    }
    let artifacts = cargo::build(&mut build)?;
    for name in TESTED_PACKAGES {
        let package = workspace.package(name);
        let package = package.with_context(|| format!("{name} is missing"))?;
        add_tests(workspace, package, &artifacts, &kit)?;
    }

    announce("Packing");
    let (library, manifest) = layers::split_queue_files(workspace, &artifacts)?;
    add_layer(&manifest, library, &kit.join("layers/split-queue"))?;
    system_files::add(&kit)?;
    for licence in LICENCES {
        copy(&workspace.root.join(licence), &kit.join(licence))?;
    }
    fs::write(kit.join("build.txt"), describe_build(workspace))?;
    write_program(&kit.join("run.sh"), SCRIPT)?;

    let (archive, bytes) = archive(&kit, MOST_BYTES)?;
    println!("{}", archive.display());
    announce(format_args!(
        "The kit takes {:.1} MB. Unpack it on the other machine, and run {NAME}/run.sh",
        bytes as f64 / 1e6
    ));
    Ok(())
}

/// Adds a package's test programs, its snapshots, and the checks that validation is to make of it.
fn add_tests(
    workspace: &Workspace,
    package: &Package,
    artifacts: &[Artifact],
    kit: &Path,
) -> Result<()> {
    let folder = kit.join("tests").join(package.short_name());
    for artifact in artifacts {
        if let Some(program) = &artifact.executable
            && artifact.is_test
            && artifact.package_directory == package.directory
            && artifact.name != "loom"
        {
            let name = if artifact.is("lib") {
                "unit"
            } else {
                &artifact.name
            };
            copy_stripped(program, &folder.join(name))?;
        }
    }
    ensure!(folder.exists(), "{} has no tests", package.name);
    let checks = sync_validation_for(package).checks().join(":");
    fs::write(folder.join("checks.txt"), checks)?;

    let snapshots = kit.join("snapshots");
    fs::create_dir_all(&snapshots)?;
    let mut find = Command::new("find");
    find.arg(&package.directory).args(["-name", "*.snap"]);
    for file in find.read()?.lines().map(Path::new) {
        copy(file, &snapshots.join(workspace.relative(file)))?;
    }
    Ok(())
}

/// Puts a layer's library beside a manifest that finds it there, wherever the folder is moved.
fn add_layer(manifest: &Path, library: &Path, folder: &Path) -> Result<()> {
    let name = library.file_name().context("a library has a name")?;
    copy_stripped(library, &folder.join(name))?;
    layers::write_manifest(manifest, &Path::new(".").join(name), folder)?;
    Ok(())
}

fn describe_build(workspace: &Workspace) -> String {
    let version = workspace.package(APP).map_or("", |app| &app.version);
    let mut git = Command::new("git");
    git.current_dir(&workspace.root);
    match git.args(["describe", "--always", "--dirty"]).read_quietly() {
        Ok(commit) => format!("{version}, commit {commit}"),
        Err(_) => format!("{version}\n"),
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}

/// Leaves out the debugging information, and keeps the names that a backtrace shows.
fn copy_stripped(from: &Path, to: &Path) -> Result<()> {
    copy(from, to)?;
    Command::new("strip").arg("--strip-debug").arg(to).run()
}

fn write_program(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text)?;
    Command::new("chmod").arg("755").arg(path).run()
}

/// Packs a folder into a file beside it, and returns that file and its size. One that is too large is removed.
fn archive(folder: &Path, most_bytes: u64) -> Result<(PathBuf, u64)> {
    let (parent, name) =
        (folder.parent().zip(folder.file_name())).context("a folder has a name")?;
    let archive = folder.with_extension("tar.gz");
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(&archive).arg("-C").arg(parent);
    tar.arg(name).run()?;
    let bytes = fs::metadata(&archive)?.len();
    if bytes >= most_bytes {
        fs::remove_file(&archive)?;
    }
    ensure!(
        bytes < most_bytes,
        "the kit takes {bytes} bytes, and must take under {most_bytes}; its files are in {}",
        folder.display()
    );
    Ok((archive, bytes))
}
