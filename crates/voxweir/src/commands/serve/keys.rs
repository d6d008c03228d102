//! The file that keeps a server's invites working from one run to the next. It is never in the save, or beside it by default.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use voxweir_net::quic::Keys;

use crate::cli::ServeArguments;
use crate::output;

const MAX_BYTES: u64 = 64 << 10;

/// It holds the keys, and then the last port.
pub(super) struct KeyFile {
    pub(super) path: PathBuf,
    pub(super) keys: Keys,
    pub(super) port: Option<u16>,
}

impl KeyFile {
    /// Reads it, or makes new keys if there is none.
    pub(super) fn open(arguments: &ServeArguments) -> Result<Self> {
        let path = arguments
            .keys
            .clone()
            .map_or_else(|| default_path(&arguments.save), Ok)?;
        let mut bytes = Vec::new();
        let (keys, port) = match File::open(&path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => (Keys::generate(), None),
            read => {
                read.with_context(|| format!("cannot read {}", path.display()))?;
                let parts = bytes.split_last_chunk().and_then(|(keys, &port)| {
                    Some((Keys::from_bytes(keys)?, Some(u16::from_le_bytes(port))))
                });
                parts.with_context(|| format!("{} does not hold a server's keys; give another --keys, or delete it and send new invites", path.display()))?
            }
        };
        Ok(Self { path, keys, port })
    }

    pub(super) fn store(&self, port: u16, save: &Path) -> Result<()> {
        match self.port == Some(port) {
            true => Ok(()),
            false => output::write_private(
                &self.path,
                &[&self.keys.to_bytes()[..], &port.to_le_bytes()].concat(),
                save,
            ),
        }
    }
}

/// Each save's path has its own.
fn default_path(save: &Path) -> Result<PathBuf> {
    let folder = dirs::data_local_dir()
        .context("there is no folder for the server's keys; give --keys")?
        .join("voxweir");
    fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make {}; give --keys", folder.display()))?;
    let save = save.canonicalize()?;
    let mut name = save.file_stem().unwrap_or_default().to_owned();
    name.push(format!(
        "-{:08x}.keys",
        crc32fast::hash(save.as_os_str().as_encoded_bytes())
    ));
    Ok(folder.join(name))
}
