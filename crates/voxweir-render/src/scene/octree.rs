//! The octree of chunk keys, stored as bricks of 4 by 4 by 4 keys of one level.
//!
//! A brick is eight *octets*, and an octet is the eight children of one key. The keys beneath an
//! octet make up one brick of the next finer level. Neighbouring keys share a brick, so a group of
//! changes touches few cache lines, and the table that finds bricks stays small.

use hashbrown::HashMap;
use voxweir_voxel::ChunkKey;

use super::{MeshId, Tracked};
use crate::tables::mapped;

pub(super) const CELLS: usize = 64;

/// A key's place in the octree. It stays the same while the key is held or has a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(u32);

impl Cell {
    /// `place` is eight times the octet, plus the key's octant.
    #[inline]
    fn new(brick: u32, place: u32) -> Self {
        Self(brick * CELLS as u32 + place)
    }

    /// A small number, for tables beside the octree.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    fn brick(self) -> usize {
        self.index() / CELLS
    }
}

#[derive(Clone, Copy)]
pub(super) struct Brick {
    /// The level of its keys, and their coordinates divided by four.
    pub(super) name: ChunkKey,
    /// Its holds, meshes and children. It goes when none is left.
    users: u32,
}

pub(super) struct Octree {
    pub(super) bricks: Vec<Brick>,
    /// The bricks of the coarsest level.
    pub(super) roots: Vec<u32>,
    /// By brick: one more than the number of the octet above it, or zero for a root.
    pub(super) parents: Tracked<u32>,
    /// By cell.
    meshes: Vec<Option<MeshId>>,
    by_name: HashMap<ChunkKey, u32>,
    unused: Vec<u32>,
}

impl Octree {
    pub(super) fn with_capacity(bricks: usize) -> Self {
        Self {
            bricks: mapped(bricks),
            roots: Vec::new(),
            parents: Tracked::with_capacity(bricks),
            meshes: mapped(bricks * CELLS),
            by_name: HashMap::with_capacity(bricks),
            unused: Vec::new(),
        }
    }

    /// The number of cells, in use or not.
    pub(super) fn cells(&self) -> usize {
        self.meshes.len()
    }

    #[inline]
    pub(super) fn find(&self, key: ChunkKey) -> Option<Cell> {
        let (name, place) = locate(key);
        (self.by_name.get(&name)).map(|&brick| Cell::new(brick, place))
    }

    #[inline]
    pub(super) fn mesh(&self, cell: Cell) -> Option<MeshId> {
        self.meshes[cell.index()]
    }

    pub(super) fn meshes(&self) -> impl Iterator<Item = MeshId> {
        self.meshes.iter().flatten().copied()
    }

    /// Keeps a cell for the key until [`release`](Self::release).
    #[inline]
    pub(super) fn hold(&mut self, key: ChunkKey) -> Cell {
        let (name, place) = locate(key);
        Cell::new(self.hold_brick(name), place)
    }

    #[inline]
    pub(super) fn release(&mut self, cell: Cell) {
        self.release_brick(cell.brick());
    }

    /// Changes the mesh of a cell that is held, and returns the one that it had.
    #[inline]
    pub(super) fn replace(&mut self, cell: Cell, mesh: Option<MeshId>) -> Option<MeshId> {
        let old = std::mem::replace(&mut self.meshes[cell.index()], mesh);
        let users = &mut self.bricks[cell.brick()].users;
        *users = *users + u32::from(mesh.is_some()) - u32::from(old.is_some());
        old
    }

    #[inline]
    fn hold_brick(&mut self, name: ChunkKey) -> u32 {
        let brick = match self.by_name.get(&name) {
            Some(&brick) => brick,
            None => self.add_brick(name),
        };
        self.bricks[brick as usize].users += 1;
        brick
    }

    #[inline(never)]
    fn add_brick(&mut self, name: ChunkKey) -> u32 {
        let above =
            (name.parent()).map(|parent| self.hold_brick(parent) * 8 + name.octant() as u32);
        let brick = self.unused.pop().unwrap_or_else(|| {
            self.bricks.push(Brick { name, users: 0 });
            self.meshes.extend([None; CELLS]);
            self.bricks.len() as u32 - 1
        });
        self.bricks[brick as usize].name = name;
        self.by_name.insert(name, brick);
        self.parents
            .set(brick as usize, above.map_or(0, |octet| octet + 1));
        self.roots.extend(above.is_none().then_some(brick));
        brick
    }

    #[inline]
    fn release_brick(&mut self, brick: usize) {
        self.bricks[brick].users -= 1;
        if self.bricks[brick].users == 0 {
            self.remove_brick(brick);
        }
    }

    #[inline(never)]
    fn remove_brick(&mut self, brick: usize) {
        let name = self.bricks[brick].name;
        self.by_name.remove(&name);
        self.unused.push(brick as u32);
        match self.parents[brick].checked_sub(1) {
            Some(octet) => self.release_brick(octet as usize / 8),
            None => self.roots.retain(|&root| root as usize != brick),
        }
    }
}

/// The name of a key's brick, and its place in that.
#[inline]
fn locate(key: ChunkKey) -> (ChunkKey, u32) {
    let shifted = |bits: u32| ChunkKey::new(key.level(), key.coords().map(|c| c >> bits));
    (shifted(2), (shifted(1).octant() * 8 + key.octant()) as u32)
}
