//! A copy of the workspace in which to break things.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, Artifact, cargo};
use crate::loom::select_models;
use crate::workspace::{Package, Workspace};

pub(super) struct Scratch<'a> {
    workspace: &'a Workspace,
    root: PathBuf,
    /// Kept between runs. It is never the real tree's, where a mutant could pass for fresh.
    target_directory: PathBuf,
    /// Two runs in one copy would test each other's mutants.
    _lock: File,
}

impl<'a> Scratch<'a> {
    pub(super) fn copy_of(workspace: &'a Workspace) -> Result<Self> {
        let directory = workspace.target_directory.join("mutants");
        fs::create_dir_all(&directory)?;
        let directory = directory.canonicalize()?;
        let lock = File::create(directory.join("lock"))?;
        ensure!(
            lock.try_lock().is_ok(),
            "another `loom --mutate` is running in this workspace"
        );
        let root = directory.join("tree");
        if root.exists() {
            fs::remove_dir_all(&root)?;
        }
        copy_sources(&workspace.root, &root, &workspace.target_directory)
            .with_context(|| format!("cannot copy the workspace to {}", root.display()))?;
        Ok(Self {
            workspace,
            root,
            target_directory: directory.join("target"),
            _lock: lock,
        })
    }

    /// The copy of a path in the real workspace.
    pub(super) fn twin_of(&self, path: &Path) -> PathBuf {
        self.root.join(self.workspace.relative(path))
    }

    pub(super) fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub(super) fn build_models(&self, package: &Package) -> Result<Vec<Artifact>> {
        let mut command = cargo(&self.root);
        command.arg("build").env("CARGO_INCREMENTAL", "1");
        select_models(&mut command, &[package], &self.target_directory);
        cargo::build_quietly(&mut command)
    }
}

fn copy_sources(from: &Path, to: &Path, target_directory: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        if name == ".git" || name == "target" || path == target_directory {
            continue;
        }
        if entry.file_type()?.is_dir() {
            copy_sources(&path, &to.join(name), target_directory)?;
        } else if path.is_file() {
            // `fs::copy` keeps the timestamp on some systems, and Cargo would then take the last
            // run's mutant for fresh.
            fs::write(to.join(name), fs::read(path)?)?;
        }
    }
    Ok(())
}
