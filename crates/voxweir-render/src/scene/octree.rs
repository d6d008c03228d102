//! The octree of chunk keys, stored as bricks of 4 by 4 by 4 keys of one level.
//!
//! A brick is eight *octets*, and an octet is the eight children of one key. The keys beneath an
//! octet make up one brick of the next finer level. Neighbouring keys share a brick, so a group of
//! changes touches few cache lines, and the table that finds bricks stays small.

use hashbrown::HashMap;
use voxweir_voxel::ChunkKey;

use super::MeshId;
use crate::tables::mapped;

pub(super) const CELLS: usize = 64;

/// This brick is always empty, and stands for a missing child or parent.
pub(super) const NO_BRICK: u32 = 0;

/// A key's place in the octree. It stays the same while the key is held or has a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(u32);

impl Cell {
    /// `place` is eight times the octet, plus the key's octant.
    #[inline]
    pub(super) fn new(brick: u32, place: u32) -> Self {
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

/// One cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Brick {
    /// The level of its keys, and their coordinates divided by four.
    pub(super) name: ChunkKey,
    /// The brick beneath each octet.
    pub(super) children: [u32; 8],
    /// For each octet, a bit for each key that has a mesh.
    pub(super) shown: [u8; 8],
    /// Its holds, meshes and children. It goes when none is left.
    users: u32,
    /// A bit for each octet that has a mesh or a child.
    pub(super) occupied: u8,
}

impl Brick {
    const EMPTY: Self = Self {
        name: ChunkKey::new(0, [0; 3]),
        children: [NO_BRICK; 8],
        shown: [0; 8],
        users: 0,
        occupied: 0,
    };

    fn note_occupancy(&mut self, octet: usize) {
        let is_occupied = (self.shown[octet] != 0) | (self.children[octet] != NO_BRICK);
        self.occupied = self.occupied & !(1 << octet) | u8::from(is_occupied) << octet;
    }
}

pub(super) struct Octree {
    pub(super) bricks: Vec<Brick>,
    /// The bricks of the coarsest level.
    pub(super) roots: Vec<u32>,
    /// By cell.
    meshes: Vec<Option<MeshId>>,
    by_name: HashMap<ChunkKey, u32>,
    unused: Vec<u32>,
}

impl Octree {
    pub(super) fn with_capacity(bricks: usize) -> Self {
        let mut octree = Self {
            bricks: mapped(bricks),
            roots: Vec::new(),
            meshes: mapped(bricks * CELLS),
            by_name: HashMap::with_capacity(bricks),
            unused: Vec::new(),
        };
        octree.grow();
        octree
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
        let brick = &mut self.bricks[cell.brick()];
        let (octet, octant) = (cell.index() / 8 % 8, cell.index() % 8);
        let (had, has) = (brick.shown[octet] >> octant & 1, u8::from(mesh.is_some()));
        brick.shown[octet] ^= (had ^ has) << octant;
        brick.users = brick.users + u32::from(has) - u32::from(had);
        brick.note_occupancy(octet);
        std::mem::replace(&mut self.meshes[cell.index()], mesh)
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
        let brick = self.unused.pop().unwrap_or_else(|| self.grow());
        self.bricks[brick as usize].name = name;
        self.by_name.insert(name, brick);
        match name.parent() {
            Some(parent) => {
                let parent = self.hold_brick(parent);
                self.link(parent, name.octant(), brick);
            }
            None => self.roots.push(brick),
        }
        brick
    }

    fn grow(&mut self) -> u32 {
        self.bricks.push(Brick::EMPTY);
        self.meshes.extend([None; CELLS]);
        self.bricks.len() as u32 - 1
    }

    fn link(&mut self, parent: u32, octet: usize, child: u32) {
        let parent = &mut self.bricks[parent as usize];
        parent.children[octet] = child;
        parent.note_occupancy(octet);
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
        match name.parent() {
            Some(parent) => {
                let parent = self.by_name[&parent];
                self.link(parent, name.octant(), NO_BRICK);
                self.release_brick(parent as usize);
            }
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
