//! The versions of the rules by which a file becomes blocks.

/// Which rules turn a file into blocks. Each version makes the same blocks of a file for good.
///
/// A program that keeps edits over a `.vox` file should keep the [`number`](Self::number) with
/// them, and use [`read_with`](crate::read_with), so that the ground never shifts under the edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// Voxels past their model's size are dropped. Release 0.1.0 read every file this way.
    Version1 = 1,
    /// Voxels past their model's size are kept.
    Version2 = 2,
    /// As version 2, with [materials](crate#materials): glass is translucent, and emitters give light.
    Version3 = 3,
}

impl Rules {
    /// The rules for a new world.
    pub const LATEST: Self = Self::Version3;

    /// The latest rules under which every voxel is an opaque block. [`read`](crate::read) follows them.
    pub const WITHOUT_MATERIALS: Self = Self::Version2;

    /// Whether glass and emitters become blocks of their own.
    pub fn has_materials(self) -> bool {
        self.number() >= Self::Version3.number()
    }

    /// The number to store.
    pub fn number(self) -> u32 {
        self as u32
    }

    /// The rules with this number, unless they are from a later release.
    pub fn from_number(number: u32) -> Option<Self> {
        match number {
            1 => Some(Self::Version1),
            2 => Some(Self::Version2),
            3 => Some(Self::Version3),
            _ => None,
        }
    }
}
