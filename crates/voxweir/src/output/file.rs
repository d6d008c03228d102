//! Files that appear only once they are whole.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempPath;
use voxweir_render::Picture;

use super::has_extension;

/// A failure leaves what was there before. The draft has no name until it is whole, so a process
/// that is killed leaves nothing either.
pub(crate) struct OutputFile {
    path: PathBuf,
    draft: BufWriter<File>,
}

impl OutputFile {
    /// A picture of a world. A heightmap is a PNG file too, and must not be replaced by it.
    pub(crate) fn create_picture(path: &Path, world: &Path) -> Result<Self> {
        let (target, world) = (path.canonicalize().ok(), world.canonicalize().ok());
        ensure!(
            target.is_none() || target != world,
            "cannot write {}: it is the world itself; give another name",
            path.display()
        );
        Self::create(path, "png")
    }

    /// Call this before the work, so that a bad path costs the user no wait.
    pub(crate) fn create(path: &Path, extension: &str) -> Result<Self> {
        let name = path.display();
        ensure!(
            has_extension(path, extension),
            "cannot write {name}: give a name that ends in .{extension}"
        );
        ensure!(
            !path.is_dir(),
            "cannot write {name}: it is a folder; give a file's name"
        );
        // Through a link, the file to replace is the one that it points to.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = folder_of(&target);
        // The error's own text would name a temporary file.
        let draft = match tempfile::tempfile_in(folder).map_err(|error| error.kind()) {
            Ok(draft) => draft,
            Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => bail!(
                "cannot write {name}: there is no folder {}; make it, or give another name",
                folder.display()
            ),
            Err(kind) => bail!("cannot write {name}: {kind}; choose a folder that is writable"),
        };
        Ok(Self {
            path: target,
            draft: BufWriter::new(draft),
        })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft
            .write_all(bytes)
            .with_context(|| failure(&self.path))
    }

    pub(crate) fn finish(self) -> Result<()> {
        let draft = self
            .draft
            .into_inner()
            .map_err(io::IntoInnerError::into_error);
        draft
            .and_then(|draft| put_in_place(&draft, &self.path))
            .with_context(|| failure(&self.path))
    }

    pub(crate) fn finish_as_png(mut self, picture: &Picture) -> Result<()> {
        let [width, height] = picture.size();
        let rgb: Vec<u8> = picture
            .pixels()
            .iter()
            .flat_map(|&[r, g, b, _]| [r, g, b])
            .collect();
        let mut encoder = png::Encoder::new(&mut self.draft, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(&rgb)?;
            writer.finish()
        });
        written.with_context(|| failure(&self.path))?;
        self.finish()
    }
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|folder| *folder != "");
    parent.unwrap_or(Path::new("."))
}

/// Only a rename replaces a file in one step, so the draft first takes a name beside it.
fn put_in_place(draft: &File, path: &Path) -> io::Result<()> {
    let mut names = tempfile::Builder::new();
    names.prefix(".voxweir-");
    let named = match names.make_in(folder_of(path), |name| link(draft, name)) {
        Ok(linked) => linked.into_temp_path(),
        Err(_) => copy(draft, &names, folder_of(path))?,
    };
    Ok(named.persist(path)?)
}

#[cfg(target_os = "linux")]
fn link(draft: &File, name: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use nix::fcntl::{AT_FDCWD, AtFlags};

    let source = format!("/proc/self/fd/{}", draft.as_raw_fd());
    let follow = AtFlags::AT_SYMLINK_FOLLOW;
    Ok(nix::unistd::linkat(
        AT_FDCWD, &*source, AT_FDCWD, name, follow,
    )?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// For a system that cannot give a name to a file that has none.
fn copy(mut draft: &File, names: &tempfile::Builder, folder: &Path) -> io::Result<TempPath> {
    let mut copy = names.make_in(folder, |name| File::create_new(name))?;
    draft.rewind()?;
    io::copy(&mut draft, copy.as_file_mut())?;
    Ok(copy.into_temp_path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_has_no_name_and_can_be_linked_or_copied() {
        let folder = tempfile::tempdir().unwrap();
        let mut file = OutputFile::create(&folder.path().join("out.csv"), "csv").unwrap();
        file.write(b"whole").unwrap();
        file.draft.flush().unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);

        let names = tempfile::Builder::new();
        let copied = copy(file.draft.get_ref(), &names, folder.path()).unwrap();
        assert_eq!(std::fs::read(copied).unwrap(), b"whole");
        file.finish().unwrap();
        let out = std::fs::read(folder.path().join("out.csv")).unwrap();
        assert_eq!(out, b"whole");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
