//! What `level.dat` says.

use voxweir_voxel::BlockPos;

use crate::inflate::{GZIP, Inflater, NONE, ZLIB};
use crate::nbt::{BYTE, COMPOUND, FLOAT, INT, INT_ARRAY, Nbt, STRING, text};
use crate::{Dimension, Fault, Flaw};

/// What a world's `level.dat` says about it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// The world's name, without the game's codes for colours and without control characters.
    pub name: Option<String>,
    /// The version of the game that last opened it, such as `1.20.5`. Its chunks may be older.
    pub game_version: Option<String>,
    /// The same as a `DataVersion`.
    pub data_version: Option<i32>,
    /// Where new players appear.
    pub spawn: Option<BlockPos>,
    /// The dimension in which they appear.
    pub spawn_dimension: Dimension,
    /// The way that they face, in degrees: 0 is south (+z), and 90 is west (−x).
    pub spawn_yaw: f32,
}

impl Level {
    /// Reads the bytes of a Java world's `level.dat`, compressed or not.
    ///
    /// # Errors
    /// If they are damaged, or past a [limit](crate::limits).
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let compression = match bytes.first() {
            Some(&COMPOUND) => NONE,
            Some(0x78) => ZLIB,
            _ => GZIP,
        };
        Inflater::default().with_inflated((compression, bytes), |bytes| {
            let mut level = None;
            Nbt::at_root(bytes)?.fields(|nbt, tag, name| match (tag, name) {
                (COMPOUND, b"Data") => Self::from_data(nbt).map(|it| level = Some(it)),
                _ => nbt.skip(tag),
            })?;
            Ok(level.ok_or(Flaw::NoLevelData)?)
        })
    }

    fn from_data(nbt: &mut Nbt<'_>) -> Result<Self, Fault> {
        let (mut level, mut old_spawn) = (Self::default(), [None; 3]);
        nbt.fields(|nbt, tag, name| {
            match (tag, name) {
                (STRING, b"LevelName") => level.name = Some(printable(nbt.string()?)),
                (BYTE..=INT, b"DataVersion") => level.data_version = Some(nbt.integer(tag)?),
                (BYTE..=INT, b"SpawnX") => old_spawn[0] = Some(nbt.integer(tag)?),
                (BYTE..=INT, b"SpawnY") => old_spawn[1] = Some(nbt.integer(tag)?),
                (BYTE..=INT, b"SpawnZ") => old_spawn[2] = Some(nbt.integer(tag)?),
                (FLOAT, b"SpawnAngle") => level.spawn_yaw = nbt.float()?,
                (COMPOUND, b"spawn") => {
                    nbt.fields(|nbt, tag, name| level.spawn_field(nbt, tag, name))?
                }
                (COMPOUND, b"Version") => nbt.fields(|nbt, tag, name| match (tag, name) {
                    (STRING, b"Name") => {
                        (nbt.string()).map(|it| level.game_version = Some(printable(it)))
                    }
                    _ => nbt.skip(tag),
                })?,
                _ => nbt.skip(tag)?,
            }
            Ok(())
        })?;
        if let [Some(x), Some(y), Some(z)] = old_spawn {
            level.spawn.get_or_insert(BlockPos::new(x, y, z));
        }
        level.spawn = level.spawn.filter(|spawn| spawn.is_within_limit());
        if !level.spawn_yaw.is_finite() {
            level.spawn_yaw = 0.0;
        }
        Ok(level)
    }

    /// A field of the compound that has held the spawn point since 1.21.9.
    fn spawn_field(&mut self, nbt: &mut Nbt<'_>, tag: u8, name: &[u8]) -> Result<(), Fault> {
        match (tag, name) {
            (INT_ARRAY, b"pos") => {
                let position = <[[u8; 4]; 3]>::try_from(nbt.array()?).ok();
                self.spawn = position.map(|it| it.map(i32::from_be_bytes).into());
            }
            (STRING, b"dimension") => {
                self.spawn_dimension = text(nbt.string()?).parse().unwrap_or_default();
            }
            (FLOAT, b"yaw") => self.spawn_yaw = nbt.float()?,
            _ => nbt.skip(tag)?,
        }
        Ok(())
    }
}

fn printable(bytes: &[u8]) -> String {
    let mut is_code = false;
    let mut name = text(bytes);
    name.retain(|letter| {
        let follows_mark = std::mem::replace(&mut is_code, letter == '§');
        !(follows_mark || is_code || letter.is_control())
    });
    name
}

/// Bedrock's starts with a version and the length of the rest, and is not compressed.
pub(crate) fn is_from_bedrock(bytes: &[u8]) -> bool {
    bytes.split_first_chunk::<8>().is_some_and(|(head, rest)| {
        let length = u32::from_le_bytes(head.as_chunks().0[1]) as usize;
        length == rest.len() && rest.first() == Some(&COMPOUND)
    })
}
