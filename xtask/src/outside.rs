//! A temporary folder outside the checkout, where Cargo sees none of its files or settings.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::CommandExt;
use crate::workspace::Workspace;

/// It is removed when dropped.
pub(crate) struct Outside(PathBuf);

impl Outside {
    pub(crate) fn new(workspace: &Workspace, purpose: &str) -> Result<Self> {
        let name = format!("voxweir-{purpose}-{}", std::process::id());
        let path = std::path::absolute(std::env::temp_dir().join(name))?;
        ensure!(
            !path.starts_with(&workspace.root),
            "the temporary folder is inside the checkout; set TMPDIR to one outside it"
        );
        fs::create_dir(&path).with_context(|| format!("cannot make {}", path.display()))?;
        Ok(Self(path))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// The files get the present time, or Cargo could take an earlier build of them for fresh.
    pub(crate) fn unpack(&self, archive: &Path) -> Result<()> {
        let mut tar = Command::new("tar");
        tar.current_dir(&self.0).arg("-xmf").arg(archive).run()
    }
}

impl Drop for Outside {
    fn drop(&mut self) {
        // One that is left behind does no harm.
        let _ = fs::remove_dir_all(&self.0);
    }
}
