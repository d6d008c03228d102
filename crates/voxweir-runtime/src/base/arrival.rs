//! What a save keeps of a Minecraft world besides its chunks.

use voxweir_voxel::BlockPos;

use super::record::{Fields, unknown_version};
use crate::OpenError;

pub(super) const VERSION: u32 = 1;

/// Where a first view of a Minecraft world is taken from: above its spawn point, or else where its blocks are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrival {
    /// The block that the eye is in.
    pub eye: BlockPos,
    /// In degrees: 0 looks along -z, and 90 along +x.
    pub yaw: i16,
    /// In degrees above the level.
    pub pitch: i8,
    /// Whether the dimension is lit by its sky, as all but the nether and the end are.
    pub has_sky: bool,
}

impl Arrival {
    pub(super) fn encode(self) -> Vec<u8> {
        let eye = self.eye.to_array().map(i32::to_le_bytes);
        let rest = [self.pitch as u8, self.has_sky.into()];
        [eye.as_flattened(), &self.yaw.to_le_bytes(), &rest].concat()
    }

    pub(super) fn decode(version: u32, mut fields: Fields) -> Result<Self, OpenError> {
        if version != VERSION {
            return Err(unknown_version("imported world", version, VERSION));
        }
        let eye = [fields.take()?, fields.take()?, fields.take()?];
        let arrival = Self {
            eye: eye.map(i32::from_le_bytes).into(),
            yaw: i16::from_le_bytes(fields.take()?),
            pitch: i8::from_le_bytes(fields.take()?),
            has_sky: fields.take()? != [0],
        };
        let is_sound = fields.rest().is_empty()
            && arrival.eye.is_within_limit()
            && (-90..=90).contains(&arrival.pitch);
        is_sound.then_some(arrival).ok_or(OpenError::UnknownBase)
    }
}
