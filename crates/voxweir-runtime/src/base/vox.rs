//! A MagicaVoxel file as a base world.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use voxweir_vox::Rules;
use voxweir_vox::limits::{MAX_FILE_BYTES, check_file_size};
use voxweir_voxel::{BlockRegistry, ModelGenerator};

use super::record::{Fields, unknown_version};
use crate::OpenError;
use crate::sync::Arc;

/// The bytes of a `.vox` file, with the version of the rules that turn them into blocks.
#[derive(Clone)]
pub struct VoxFile {
    rules: Rules,
    pub(super) bytes: Arc<Vec<u8>>,
}

impl VoxFile {
    /// Takes a whole file, to be read by the latest rules. It is checked when its world is opened.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            rules: Rules::LATEST,
            bytes: Arc::new(bytes),
        }
    }

    /// The same file, with every voxel an opaque block of its colour. A save of it records that.
    #[must_use]
    pub fn without_materials(mut self) -> Self {
        if self.rules.has_materials() {
            self.rules = Rules::WITHOUT_MATERIALS;
        }
        self
    }

    /// The rules by which it is read.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub(super) fn decode(version: u32, fields: Fields) -> Result<Self, OpenError> {
        let unknown = || unknown_version(".vox scene", version, Rules::LATEST.number());
        Ok(Self {
            rules: Rules::from_number(version).ok_or_else(unknown)?,
            bytes: Arc::new(fields.into_rest()),
        })
    }

    pub(super) fn generator(
        &self,
        blocks: &mut BlockRegistry,
    ) -> Result<ModelGenerator, OpenError> {
        let model = voxweir_vox::read_with(self.rules, &self.bytes, blocks)?;
        Ok(ModelGenerator::new(model))
    }
}

impl fmt::Debug for VoxFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("VoxFile"))
            .field("rules", &self.rules)
            .finish_non_exhaustive()
    }
}

/// Reads a `.vox` file into memory, but never much more of it than `voxweir-vox` accepts.
///
/// # Errors
/// If the file cannot be read, or is known to be too long.
pub fn read_vox_file(path: impl AsRef<Path>) -> Result<Vec<u8>, OpenError> {
    let file = File::open(path)?;
    check_file_size(file.metadata()?.len())?;
    // A pipe or a device has no length to check.
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
