//! What an output may never replace.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use voxweir_runtime::SAVE_EXTENSION;

const SQLITE_SIGNATURE: &[u8] = b"SQLite format 3\0";

/// Checks that `target`, which is free of symbolic links, is nothing or is a file that can be lost.
pub(super) fn check_can_replace(target: &Path, input: &Path) -> Result<()> {
    let Ok(metadata) = target.metadata() else {
        return Ok(());
    };
    ensure!(!metadata.is_dir(), "it is a folder; give a file's name");
    ensure!(
        metadata.is_file(),
        "it is a device or a pipe; give a file's name"
    );
    // Comparing opens both, which would wait on an input that is a pipe.
    ensure!(
        !(input.is_file() && same_file::is_same_file(target, input).unwrap_or(false)),
        "it is the world itself; give another name"
    );
    let mut start = Vec::new();
    File::open(target)
        .and_then(|file| {
            file.take(SQLITE_SIGNATURE.len() as u64)
                .read_to_end(&mut start)
        })
        .context("the file that is there cannot be read, and might be a save")?;
    ensure!(
        start != SQLITE_SIGNATURE && !is_named_as_a_save(target),
        "it is a save, or part of one; give another name"
    );
    Ok(())
}

/// A damaged save may have lost its signature, and a save's journal never had it. They are
/// `NAME.voxweir`, or that and a suffix after a hyphen.
fn is_named_as_a_save(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let stem = extension.split('-').next().unwrap_or_default();
    stem.eq_ignore_ascii_case(SAVE_EXTENSION)
}
