//! What the app writes: results, logs and files.

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use voxweir_render::Picture;

/// Prints a line to standard error. Control characters, as in a file's name, are escaped.
pub(crate) fn log(line: fmt::Arguments<'_>) {
    let escape = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.into()
        }
    };
    let line: String = line.to_string().chars().map(escape).collect();
    // There is nowhere left to report that a log could not be written.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Prints a result to standard output. A reader that has gone away is not an error.
pub(crate) fn print(result: impl fmt::Display) -> Result<()> {
    match writeln!(io::stdout(), "{result}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// A file that appears only once it is whole, so a failure leaves what was there before.
pub(crate) struct OutputFile {
    path: PathBuf,
    draft: BufWriter<NamedTempFile>,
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
        let folder = target
            .parent()
            .filter(|folder| *folder != "")
            .unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new()
            .prefix(".voxweir-")
            .make_in(folder, |draft| File::create_new(draft))
            .map_err(|error| io::Error::from(error.kind()))
            .with_context(|| {
                format!("cannot write {name}; check that its folder exists and is writable")
            })?;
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
            .and_then(|draft| Ok(draft.persist(&self.path)?))
            .with_context(|| failure(&self.path))?;
        Ok(())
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
