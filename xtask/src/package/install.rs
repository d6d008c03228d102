//! Installs the app from git, and tries an installed app.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo::cargo;
use crate::process::{CommandExt, announce};
use crate::workspace::{APP, Workspace};

/// Installs the app under `root`, from a repository whose one commit is the working tree.
pub(super) fn from_git(workspace: &Workspace, target_directory: &Path, root: &Path) -> Result<()> {
    // Cargo keeps a clone for each URL, so this one is always the same.
    let repository = target_directory.join("repository");
    if repository.exists() {
        fs::remove_dir_all(&repository)?;
    }
    let mut init = Command::new("git");
    init.args(["init", "--quiet", "--bare"]).arg(&repository);
    init.run()?;
    let git = |words: &str| {
        let mut git = Command::new("git");
        git.current_dir(&workspace.root);
        git.arg("--git-dir").arg(&repository);
        git.args("--work-tree . -c user.name=xtask -c user.email=".split(' '));
        git.args(words.split(' ')).run()
    };
    git("add --all")?;
    git("commit --quiet --no-verify --no-gpg-sign --message snapshot")?;

    forget_own_builds(target_directory)?;
    fs::create_dir_all(root)?;
    let mut install = cargo(root);
    install.args(["install", APP, "--git", &file_url(&repository)]);
    install.arg("--target-dir").arg(target_directory);
    install.arg("--root").arg(root).run()
}

/// Cargo never rebuilds a crate from git for a change to its source, even at another commit.
fn forget_own_builds(target_directory: &Path) -> Result<()> {
    let fingerprints = target_directory.join("release/.fingerprint");
    fs::create_dir_all(&fingerprints)?;
    for entry in fs::read_dir(fingerprints)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(APP) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

fn file_url(path: &Path) -> String {
    let escaped = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
        .replace('%', "%25")
        .replace('#', "%23")
        .replace('?', "%3f");
    format!("file:///{}", escaped.trim_start_matches('/'))
}

/// Has the app that is installed under `root` draw terrain there.
pub(super) fn render_with(root: &Path) -> Result<()> {
    let arguments = "render -o terrain.png --size 320x180 --view-distance 256 --json";
    let mut app = Command::new(root.join("bin").join(APP));
    let report = app.current_dir(root).args(arguments.split(' ')).read()?;
    let report: Value = serde_json::from_str(&report).context("`render` printed no JSON")?;
    let quads = report["quads"].as_u64().unwrap_or(0);
    let picture = fs::read(root.join("terrain.png")).context("`render` wrote no picture")?;
    ensure!(
        quads > 0 && picture.starts_with(b"\x89PNG"),
        "the installed app drew nothing"
    );
    announce(format_args!(
        "The installed app drew {quads} quads into a picture of {} bytes",
        picture.len()
    ));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_a_path_in_a_url() {
        assert_eq!(file_url(Path::new("/c#/1%?")), "file:///c%23/1%25%3f");
    }
}
