//! The ways through a chunk that a line of sight can take.

use std::fmt;
use std::sync::Arc;

use voxweir_voxel::{Face, FaceSet};

use crate::QuadMesh;

/// The most hollows that a chunk tells apart. Any further ones count as part of the last.
pub(crate) const MAX_HOLLOWS: usize = 8;

/// A bit for each square of 4 by 4 voxels on one side of a chunk, at `u / 4 + 8 * (v / 4)`.
pub(crate) type Windows = u64;

/// Which parts of a chunk's sides are joined by voxels that are not opaque cubes. A
/// [`CaveCuller`](crate::CaveCuller) reads it. It takes under 1 KiB, and clones share that.
#[derive(Clone, PartialEq, Eq)]
pub struct Passages(pub(crate) Arc<Layout>);

/// The order of the fields keeps what a search reads in one or two cache lines.
#[derive(PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Layout {
    pub(crate) hollow_count: u8,
    /// The sides on which some opaque voxel has no quad, because the next one hides it, or a
    /// model with a full side lies.
    pub(crate) unwalled: FaceSet,
    /// For each connected hollow, where it meets each side.
    pub(crate) hollows: [[Windows; 6]; MAX_HOLLOWS],
    /// Whether each cube of 2³ voxels has an opaque one or such a model:
    /// bit `x & !1 | z / 2 % 2` of `[y / 2][z / 4]`.
    pub(crate) obstacles: [[u32; 8]; 16],
}

/// The lines of sight that cross a side of a chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sight {
    windows: Windows,
    /// Whether they may be inside opaque voxels, as when they come from a chunk that is not drawn.
    may_be_buried: bool,
}

impl Sight {
    pub(crate) const ANYWHERE: Self = Self {
        windows: Windows::MAX,
        may_be_buried: true,
    };

    pub(crate) fn is_none(self) -> bool {
        self.windows == 0
    }
}

impl Passages {
    /// Follows lines of sight that enter by the faces opposite to `onward`, one along each axis,
    /// and leave by those faces.
    pub(crate) fn carry(&self, entering: [Sight; 3], onward: [Face; 3]) -> [Sight; 3] {
        let entries = [0, 1, 2].map(|axis| (entering[axis], onward[axis].opposite()));
        // Quads are not seen from behind, so from within the solid every hollow shows.
        let is_buried =
            |&(sight, face): &(Sight, Face)| sight.may_be_buried && self.0.unwalled.contains(face);
        if entries.iter().any(is_buried) {
            return [Sight::ANYWHERE; 3];
        }
        self.leaving(onward, |hollow| {
            (entries.iter()).any(|(sight, face)| sight.windows & hollow[face.index()] != 0)
        })
    }

    /// The lines of sight that leave the chosen hollows.
    pub(crate) fn leaving(
        &self,
        onward: [Face; 3],
        is_chosen: impl Fn(&[Windows; 6]) -> bool,
    ) -> [Sight; 3] {
        let mut leaving = [Sight::default(); 3];
        let hollows = &self.0.hollows[..self.0.hollow_count.into()];
        for hollow in hollows.iter().filter(|hollow| is_chosen(hollow)) {
            for (sight, face) in leaving.iter_mut().zip(onward) {
                sight.windows |= hollow[face.index()];
            }
        }
        leaving
    }

    /// It is also true of some voxels that touch an opaque one.
    pub(crate) fn may_be_opaque(&self, [x, y, z]: [usize; 3]) -> bool {
        self.0.obstacles[y / 2][z / 4] >> ((x & !1) | (z / 2 % 2)) & 1 == 1
    }
}

/// Workers allocate passages, so cloning or dropping them costs a renderer's thread a cache miss and the
/// worker's allocator. With these two it does neither.
impl QuadMesh {
    /// Takes the [passages](Self::passages) out of the mesh.
    #[inline]
    pub fn take_passages(&mut self) -> Option<Passages> {
        self.passages.take()
    }

    /// Empties a mesh that is to be recycled, keeping its buffer, and has it carry any mesh's passages.
    /// The thread that fills it again frees them.
    #[inline]
    pub fn empty_and_carry(&mut self, passages: Option<Passages>) {
        self.clear();
        self.passages = passages;
    }
}

impl fmt::Debug for Passages {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Passages")
            .field("hollows", &self.0.hollow_count)
            .finish_non_exhaustive()
    }
}
