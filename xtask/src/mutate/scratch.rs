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
        // Optimising across codegen units would compile most of a crate again for each small change.
        command.env("CARGO_PROFILE_DEV_LTO", "off");
        command.env("CARGO_PROFILE_DEV_DEBUG", "false");
        select_models(&mut command, &[package], &self.target_directory);
        cargo::build_quietly(&mut command)
    }
}

/// Makes `to` a copy of `from`. Files that are the same already keep their timestamps, so that Cargo
/// builds only what has changed since the last run.
fn copy_sources(from: &Path, to: &Path, target_directory: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(to)? {
        let entry = entry?;
        let (original, is_directory) = (from.join(entry.file_name()), entry.file_type()?.is_dir());
        if is_directory && !original.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if !is_directory && !original.is_file() {
            fs::remove_file(entry.path())?;
        }
    }
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        if name == ".git" || name == "target" || path == target_directory {
            continue;
        }
        let copy = to.join(name);
        if entry.file_type()?.is_dir() {
            copy_sources(&path, &copy, target_directory)?;
        } else if path.is_file() {
            // `fs::copy` keeps the timestamp on some systems, and Cargo would then take the last
            // run's mutant for fresh.
            let bytes = fs::read(path)?;
            if fs::read(&copy).ok().as_ref() != Some(&bytes) {
                fs::write(copy, bytes)?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::workspace::temporary_tree;

    #[test]
    fn a_second_copy_undoes_a_mutant_drops_what_has_gone_and_leaves_the_rest_untouched() {
        let from = temporary_tree(&[("src/same.rs", "same"), ("src/lib.rs", "whole")]);
        let to = temporary_tree(&[
            ("src/same.rs", "same"),
            ("src/lib.rs", "broken"),
            ("src/gone.rs", ""),
            ("old/lib.rs", ""),
        ]);
        let copy = |name: &str| to.path().join(name);
        let same = File::options().write(true).open(copy("src/same.rs"));
        same.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

        copy_sources(from.path(), to.path(), Path::new("target")).unwrap();
        assert_eq!(fs::read_to_string(copy("src/lib.rs")).unwrap(), "whole");
        assert!(!copy("src/gone.rs").exists() && !copy("old").exists());
        let modified = copy("src/same.rs").metadata().unwrap().modified();
        assert_eq!(modified.unwrap(), SystemTime::UNIX_EPOCH);
    }
}
