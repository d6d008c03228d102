//! From PNG files to textures.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::LoadProblem;
use crate::baked::Layout;
use crate::{Picture, Texture};

/// The pictures that one description has named. Each is read once.
pub(super) struct Pictures {
    folder: PathBuf,
    read: HashMap<PathBuf, Texture>,
    layers: usize,
    side: usize,
}

impl Pictures {
    pub(super) fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            read: HashMap::new(),
            layers: 0,
            side: 1,
        }
    }

    /// A backslash separates folders on every system, so that a set made on Windows works elsewhere.
    pub(super) fn get(&mut self, name: &str) -> Result<Texture, LoadProblem> {
        let path = self.folder.join(name.trim().replace('\\', "/"));
        if let Some(texture) = self.read.get(&path) {
            return Ok(texture.clone());
        }
        let texture = match open(&path)
            .map_err(Box::from)
            .and_then(decode)
            .map_err(|error| error.to_string())
        {
            Ok(texture) => texture,
            Err(reason) => return Err(LoadProblem::Picture { path, reason }),
        };
        self.layers += texture.frames();
        self.side = self.side.max(texture.side().next_power_of_two());
        Layout::check(self.layers, self.side).map_err(LoadProblem::Limit)?;
        self.read.insert(path, texture.clone());
        Ok(texture)
    }
}

/// Opening a pipe would wait for ever.
fn open(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    File::open(path)
}

/// The size is checked before any pixel is decompressed.
fn decode(file: File) -> Result<Texture, Box<dyn Error>> {
    let picture = Picture::decode::<Box<dyn Error>>(BufReader::new(file), |width, height| {
        Texture::check(width, width.saturating_mul(height))
            .map_err(|error| format!("it is {width} by {height}, and {error}").into())
    })?;
    Ok(Texture::new(picture.width(), picture.pixels())?)
}
