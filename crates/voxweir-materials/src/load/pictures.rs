//! From PNG files to textures.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use png::{Decoder, DecodingError, Transformations};

use super::LoadProblem;
use crate::Texture;
use crate::baked::Layout;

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
            .map_err(|error| error.to_string())
            .and_then(decode)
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
fn decode(file: File) -> Result<Texture, String> {
    let mut file = BufReader::new(file);
    if !(file.fill_buf().map_err(|error| error.to_string())?).starts_with(b"\x89PNG") {
        return Err("it is not a PNG file; convert it to one".into());
    }
    let mut decoder = Decoder::new(file);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    let (width, height) = decoder.read_header_info().map_err(explain)?.size();
    let (side, count) = (
        width as usize,
        (width as usize).saturating_mul(height as usize),
    );
    Texture::check(side, count)
        .map_err(|error| format!("it is {width} by {height}, and {error}"))?;

    let mut reader = decoder.read_info().map_err(explain)?;
    let mut bytes = vec![0; count * reader.output_color_type().0.samples()];
    reader.next_frame(&mut bytes).map_err(explain)?;
    let pixels = bytes.chunks(bytes.len() / count).map(|pixel| match *pixel {
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
    });
    Texture::new(side, pixels.collect::<Vec<_>>()).map_err(|error| error.to_string())
}

fn explain(error: DecodingError) -> String {
    match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            "the file is cut short".into()
        }
        DecodingError::IoError(error) => error.to_string(),
        _ => format!("the file is damaged ({error})"),
    }
}
