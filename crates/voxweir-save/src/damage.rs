//! What is wrong with a record.

use std::fmt;

use voxweir_voxel::ChunkKey;

/// How a record is damaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Its bytes do not match their checksum.
    #[error("its checksum does not match")]
    Checksum,
    /// The key that it is filed under is not its own.
    #[error("it is filed under the wrong key")]
    Key,
    /// Its checksum matches, but it breaks a rule of the format.
    #[error("it does not decode to a chunk")]
    Malformed,
    /// It holds a block that the save has no name for.
    #[error("it holds a block that has no name")]
    UnknownBlock,
    /// The part of the file that held it is damaged.
    #[error("its part of the file cannot be read")]
    Unreadable,
}

/// A damaged record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Damage {
    pub(crate) row: i64,
    pub(crate) chunk: Option<ChunkKey>,
    pub(crate) fault: Fault,
}

impl Damage {
    /// Its `id` in the table `chunks`.
    pub fn row(&self) -> i64 {
        self.row
    }

    /// Whose record it is, unless both copies of its key are damaged.
    pub fn chunk(&self) -> Option<ChunkKey> {
        self.chunk
    }

    /// What is wrong.
    pub fn fault(&self) -> Fault {
        self.fault
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.chunk {
            Some(key) => write!(formatter, "the record of {key}"),
            None => write!(formatter, "record {}, of an unknown chunk,", self.row),
        }?;
        write!(formatter, " is damaged ({})", self.fault)
    }
}

/// A damaged row of the game's data for the whole world.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WorldDataDamage {
    pub(crate) row: i64,
    pub(crate) key: Option<String>,
    pub(crate) fault: Fault,
}

impl WorldDataDamage {
    /// Its `id` in the table `world_data`.
    pub fn row(&self) -> i64 {
        self.row
    }

    /// The key as it reads now, if it can be read. It may be what is damaged.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What is wrong.
    pub fn fault(&self) -> Fault {
        self.fault
    }
}

impl fmt::Display for WorldDataDamage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Some(key) => write!(formatter, "the world's data under {key:?}"),
            None => write!(formatter, "row {} of the world's data", self.row),
        }?;
        match self.fault {
            Fault::Malformed => write!(formatter, " is damaged (its size is out of range)"),
            fault => write!(formatter, " is damaged ({fault})"),
        }
    }
}
