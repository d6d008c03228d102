//! Files that appear only once they are whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;
use voxweir_render::Picture;

use super::guard::check_can_replace;
use super::has_extension;

/// Written to a hidden draft beside its target, which it then replaces in one step. A failure
/// removes the draft, and leaves what was there before.
pub(crate) struct OutputFile {
    path: PathBuf,
    input: PathBuf,
    /// Made at the first write, so that a command that is stopped before then leaves nothing.
    draft: Option<BufWriter<NamedTempFile>>,
}

impl OutputFile {
    /// It never replaces `input` or a save, by whatever link. Call this before the work, so that a
    /// bad path costs the user no wait.
    pub(crate) fn create(path: &Path, extension: &str, input: &Path) -> Result<Self> {
        let name = path.display();
        ensure!(
            has_extension(path, extension),
            "cannot write {name}: give a name that ends in .{extension}"
        );
        Ok(Self {
            path: writable_target(path, input)?,
            input: input.to_owned(),
            draft: None,
        })
    }

    fn take_draft(&mut self) -> Result<BufWriter<NamedTempFile>> {
        if let Some(draft) = self.draft.take() {
            return Ok(draft);
        }
        // The builder's own files can be read by their owner alone.
        let draft = tempfile::Builder::new()
            .prefix(".voxweir-")
            .make_in(folder_of(&self.path), |name| File::create_new(name));
        Ok(BufWriter::new(draft.with_context(|| failure(&self.path))?))
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let draft = self.take_draft()?;
        let written = self.draft.insert(draft).write_all(bytes);
        written.with_context(|| failure(&self.path))
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        let draft = self.take_draft()?.into_inner();
        let put_in_place = || {
            let draft = draft.map_err(io::IntoInnerError::into_error)?;
            // The work may have been long, and the name may mean something else by now.
            check_can_replace(&self.path, &self.input)?;
            draft.persist(&self.path).map_err(io::Error::from)?;
            anyhow::Ok(())
        };
        put_in_place().with_context(|| failure(&self.path))
    }

    pub(crate) fn finish_as_png(mut self, picture: &Picture) -> Result<()> {
        let [width, height] = picture.size();
        let rgb: Vec<u8> = picture
            .pixels()
            .iter()
            .flat_map(|&[r, g, b, _]| [r, g, b])
            .collect();
        let draft = self.take_draft()?;
        let mut encoder = png::Encoder::new(self.draft.insert(draft), width, height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(&rgb)?;
            writer.finish()
        });
        written.with_context(|| failure(&self.path))?;
        self.finish()
    }
}

/// Replaces a file in one step with one that only its owner can read. It never replaces `input` or a save.
pub(crate) fn write_private(path: &Path, bytes: &[u8], input: &Path) -> Result<()> {
    let target = writable_target(path, input)?;
    let write = || {
        let mut draft = tempfile::Builder::new()
            .prefix(".voxweir-")
            .tempfile_in(folder_of(&target))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&target).map_err(|failure| failure.error)?;
        anyhow::Ok(())
    };
    write().with_context(|| failure(path))
}

fn writable_target(path: &Path, input: &Path) -> Result<PathBuf> {
    let name = path.display();
    // Through a link, the file to replace is the one that it points to.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    check_can_replace(&target, input).with_context(|| failure(path))?;
    let folder = folder_of(&target);
    // The error's own text would name a temporary file.
    match tempfile::tempfile_in(folder).map_err(|error| error.kind()) {
        Ok(_) => Ok(target),
        Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => bail!(
            "cannot write {name}: there is no folder {}; make it, or give another name",
            folder.display()
        ),
        Err(kind) => bail!("cannot write {name}: {kind}; choose a folder that is writable"),
    }
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|folder| *folder != "");
    parent.unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_is_replaced_only_when_it_is_whole_and_is_still_no_save() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        let started = || {
            let mut file = OutputFile::create(&path, "csv", Path::new("terrain")).unwrap();
            file.write(&[b'x'; 20_000]).unwrap();
            file
        };
        fs::write(&path, "before").unwrap();
        drop(started());
        assert_eq!(fs::read(&path).unwrap(), b"before");
        started().finish().unwrap();
        assert_eq!(fs::read(&path).unwrap(), [b'x'; 20_000]);

        let file = started();
        fs::write(&path, "SQLite format 3\0").unwrap();
        assert!(file.finish().is_err());
        assert_eq!(fs::read(&path).unwrap(), b"SQLite format 3\0");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
