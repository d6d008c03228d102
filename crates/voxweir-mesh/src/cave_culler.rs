//! Finds the chunks that no line of sight reaches.

mod octant;
#[cfg(test)]
mod tests;

use std::fmt;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::{CHUNK_SIZE, ChunkKey};

use self::octant::{Octant, bits};
use crate::Passages;

/// How many chunks from the eye's the search goes, along each axis.
const REACH: usize = 20;
const SPAN: usize = REACH + 1;

/// An eye that leaves a chunk within this many looks is in a hurry: it would throw a search away almost at once.
const HURRIED_STAY: u8 = 4;

/// By distance from the eye's chunk along x and z, with a bit for each distance along y.
type Columns = [[u32; SPAN]; SPAN];

/// The passages of 4 by 4 by 4 chunks.
#[derive(Clone)]
struct Brick {
    /// A bit for each chunk that has any.
    present: u64,
    chunks: [Option<Passages>; 64],
}

/// A chunk's brick, and its place in that.
#[inline]
fn locate(chunk: [i64; 3]) -> ([i64; 3], usize) {
    let [x, y, z] = chunk.map(|c| c as usize % 4);
    (chunk.map(|c| c >> 2), x << 4 | z << 2 | y)
}

/// Finds the chunks that cannot be seen from a point, such as the closed caves beneath it.
///
/// Tell it the [`Passages`] of each mesh in the frame that starts to draw it. It then hides a chunk
/// only if every straight line from the eye meets the front of an opaque quad first, so leaving the
/// chunk out does not change the picture. That holds from inside a cave or inside rock, and
/// whichever chunks are missing or drawn at another level, provided that neighbouring meshes agree
/// on the voxels between them.
///
/// Only full-detail chunks hide or are hidden, up to 20 chunks from the eye's along each axis.
///
/// ```
/// use voxweir_mesh::{CaveCuller, GreedyMesher, Mesher, Neighbourhood, QuadMesh};
/// use voxweir_voxel::{Block, BlockRegistry, Chunk, ChunkKey};
///
/// let mut blocks = BlockRegistry::new();
/// let rock = Chunk::uniform(blocks.register(Block::opaque("stone", [128; 3]))?);
/// let (key, mut mesh) = (ChunkKey::new(0, [0, -1, 0]), QuadMesh::default());
/// let chunks = Neighbourhood::isolated(key, &rock);
/// GreedyMesher::new().mesh(&chunks, &blocks, &mut Default::default(), &mut mesh);
///
/// let mut culler = CaveCuller::new();
/// culler.set(key, mesh.passages().cloned());
/// let mut is_hidden = culler.hidden_from([16.0, 10.0, 16.0], 0.1);
/// assert!(!is_hidden(key));
/// assert!(is_hidden(ChunkKey::new(0, [0, -2, 0])));
/// # Ok::<(), voxweir_voxel::RegistryError>(())
/// ```
#[derive(Clone, Default)]
pub struct CaveCuller {
    bricks: HashMap<[i64; 3], Box<Brick>>,
    /// The eye's chunk.
    eye: [i64; 3],
    /// Bit `axis` of an octant's number is set if it lies towards negative coordinates.
    hidden: Box<[Columns; 8]>,
    /// For each octant, the chunks that may pass more lines of sight than when it was searched.
    opened: Box<[Columns; 8]>,
    /// A bit for each octant that has been searched from this eye.
    swept: u8,
    /// A bit for each of those in which a chunk has changed since.
    changed: u8,
    /// A bit for each of those in which a chunk has opened, and what it hid is still marked as hidden.
    spoiled: u8,
    /// The octant that last caught up with its changes.
    last_caught_up: u32,
    /// How many more looks from this chunk count as a short stay.
    stay_left: u8,
    /// Whether the eye's stay in its last chunk was short, and its stay in this one is so far.
    is_hurried: bool,
    /// A bit for each octant that the last table was asked for, and left out.
    put_off: u8,
}

/// The full-detail chunks that are hidden, from [`CaveCuller::table_from`].
///
/// Take a chunk's coordinates less those of the eye's chunk. Bit 0, 1 or 2 of its `octant` is set if that offset
/// is negative along x, y or z, and `x`, `y` and `z` are the offset's magnitudes. The chunk is hidden if they are all
/// below 21, its octant has a bit in `octants`, and word `(octant * 21 + x) * 21 + z` has bit `y`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HiddenChunks<'a> {
    /// A bit for each octant whose words hold.
    pub octants: u8,
    /// The table.
    pub words: &'a [u32],
}

impl CaveCuller {
    /// A culler that knows no chunks, and so hides none.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes the passages of the mesh that is now drawn for a chunk. `None` is for a chunk that is
    /// no longer drawn, or whose mesh has none.
    pub fn set(&mut self, key: ChunkKey, passages: Option<Passages>) {
        self.replace(key, passages);
    }

    /// As [`set`](Self::set), but returns the passages that the chunk had, so that they can be
    /// dropped later.
    pub fn replace(&mut self, key: ChunkKey, passages: Option<Passages>) -> Option<Passages> {
        if key.level() > 0 {
            return None;
        }
        let chunk = key.coords().map(i64::from);
        let (name, place) = locate(chunk);
        let mut entry = match self.bricks.entry(name) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(_) if passages.is_none() => return None,
            Entry::Vacant(entry) => entry.insert_entry(Box::new(Brick {
                present: 0,
                chunks: [const { None }; 64],
            })),
        };
        let brick = entry.get_mut();
        brick.present = brick.present & !(1 << place) | u64::from(passages.is_some()) << place;
        let old = std::mem::replace(&mut brick.chunks[place], passages);
        let touched = self.swept & octants_holding(chunk, self.eye);
        let is_changed = touched != 0
            && match (&old, &brick.chunks[place]) {
                (Some(old), Some(new)) => !passes_the_same_lines(old, new),
                (old, new) => old.is_some() || new.is_some(),
            };
        if brick.present == 0 {
            entry.remove();
        }
        if is_changed {
            self.changed |= touched;
        }
        // A chunk that had no passages passed every line, so it cannot pass more now.
        if is_changed && old.is_some() {
            self.spoiled |= touched;
            let [x, y, z] = [0, 1, 2].map(|axis| chunk[axis].abs_diff(self.eye[axis]) as usize);
            for octant in bits(touched.into()) {
                self.opened[octant][x][z] |= 1 << y;
            }
        }
        old
    }

    /// Gives a test of whether a chunk is hidden from an eye, in blocks. `clip_distance` is how far
    /// the corners of the near plane are from it: an eye that close to an opaque voxel may see
    /// through it, and then nothing is hidden.
    ///
    /// Each octant around the eye is searched when it is first asked about, and again only once a
    /// chunk in it has changed or the eye is in another chunk.
    pub fn hidden_from(
        &mut self,
        eye: [f64; 3],
        clip_distance: f64,
    ) -> impl FnMut(ChunkKey) -> bool + use<'_> {
        self.swept &= !std::mem::take(&mut self.changed);
        let is_usable = self.look_from(eye, clip_distance);
        move |key| is_usable && key.level() == 0 && self.is_hidden(key)
    }

    /// The answers of [`hidden_from`](Self::hidden_from) as a table, for a shader. It searches the octants
    /// that have a bit in `octants`. With `is_streaming` it is cheaper: of the octants in which chunks have changed, each call
    /// searches one again, and the others may hide less than they could. If the eye also moves to another chunk every few calls,
    /// such a call searches none, and the table leaves out the octants that are due.
    pub fn table_from(
        &mut self,
        eye: [f64; 3],
        clip_distance: f64,
        octants: u8,
        is_streaming: bool,
    ) -> HiddenChunks<'_> {
        if !is_streaming {
            self.swept &= !std::mem::take(&mut self.changed);
        }
        let octants = octants * u8::from(self.look_from(eye, clip_distance));
        if !(is_streaming && self.is_hurried) {
            bits(octants.into()).for_each(|octant| self.search(octant));
        }
        self.put_off = octants & !self.swept;
        HiddenChunks {
            octants: octants & self.swept,
            words: self.hidden.as_flattened().as_flattened(),
        }
    }

    /// Forgets what no longer holds from this eye. Returns whether anything can be hidden from there.
    fn look_from(&mut self, eye: [f64; 3], clip_distance: f64) -> bool {
        for octant in bits(std::mem::take(&mut self.spoiled).into()) {
            reveal_behind(
                &mut self.hidden[octant],
                std::mem::take(&mut self.opened[octant]),
            );
        }
        self.changed &= self.swept;
        if self.changed != 0 {
            let next = self.last_caught_up + 1;
            self.last_caught_up = (next + self.changed.rotate_right(next).trailing_zeros()) % 8;
            self.swept &= !(1 << self.last_caught_up);
        }
        let is_usable = eye.iter().all(|c| c.abs() < 1e12)
            && (0.0..=1.0).contains(&clip_distance)
            && self.is_clear_around(eye, clip_distance);
        let chunk = eye.map(|c| (c.floor() as i64).div_euclid(CHUNK_SIZE as i64));
        if is_usable && chunk != self.eye {
            (self.eye, self.swept) = (chunk, 0);
            self.is_hurried = std::mem::replace(&mut self.stay_left, HURRIED_STAY) > 0;
        }
        self.stay_left = self.stay_left.saturating_sub(1);
        self.is_hurried &= self.stay_left > 0;
        is_usable
    }

    /// Whether [`table_from`](Self::table_from) may have left out chunks that are hidden.
    pub fn is_behind(&self) -> bool {
        self.changed & self.swept | self.put_off & !self.swept != 0
    }

    fn is_clear_around(&self, eye: [f64; 3], distance: f64) -> bool {
        let [xs, ys, zs] =
            eye.map(|c| (c - distance).floor() as i64..=(c + distance).floor() as i64);
        let may_be_opaque = |block: [i64; 3]| {
            let (name, place) = locate(block.map(|c| c.div_euclid(CHUNK_SIZE as i64)));
            let voxel = block.map(|c| c.rem_euclid(CHUNK_SIZE as i64) as usize);
            let passages = (self.bricks.get(&name)).and_then(|brick| brick.chunks[place].as_ref());
            passages.is_some_and(|it| it.may_be_opaque(voxel))
        };
        !{ xs }.any(|x| {
            ys.clone()
                .any(|y| zs.clone().any(|z| may_be_opaque([x, y, z])))
        })
    }

    #[inline]
    fn search(&mut self, octant: usize) {
        if self.swept >> octant & 1 == 0 {
            self.hidden[octant] = Octant::gather(self, octant).sweep();
            self.swept |= 1 << octant;
            self.changed &= !(1 << octant);
        }
    }

    #[inline]
    fn is_hidden(&mut self, key: ChunkKey) -> bool {
        let offset = [0, 1, 2].map(|axis| i64::from(key.coords()[axis]) - self.eye[axis]);
        if offset.iter().any(|c| c.unsigned_abs() > REACH as u64) {
            return false;
        }
        let octant = (0..3)
            .map(|axis| usize::from(offset[axis] < 0) << axis)
            .sum();
        self.search(octant);
        let [x, y, z] = offset.map(|c| c.unsigned_abs() as usize);
        self.hidden[octant][x][z] >> y & 1 == 1
    }
}

/// A bit for each octant around the eye's chunk whose search meets this chunk.
fn octants_holding(chunk: [i64; 3], eye: [i64; 3]) -> u8 {
    let side = |axis: usize, negative: u8| match chunk[axis] - eye[axis] {
        offset if offset.unsigned_abs() > REACH as u64 => 0,
        ..0 => negative,
        0 => u8::MAX,
        1.. => !negative,
    };
    side(0, 0b1010_1010) & side(1, 0b1100_1100) & side(2, 0b1111_0000)
}

/// Stops hiding the chunks that a line of sight could reach through those that have opened.
fn reveal_behind(hidden: &mut Columns, opened: Columns) {
    let mut along_x = [0; SPAN];
    for (hidden, opened) in hidden.iter_mut().zip(opened) {
        let mut behind = 0;
        for z in 0..SPAN {
            behind |= along_x[z] | opened[z] | opened[z].wrapping_neg();
            along_x[z] = behind;
            hidden[z] &= !behind;
        }
    }
}

/// Most edits leave all that a search reads as it was.
fn passes_the_same_lines(Passages(old): &Passages, Passages(new): &Passages) -> bool {
    let count = usize::from(old.hollow_count);
    (old.hollow_count, old.unwalled) == (new.hollow_count, new.unwalled)
        && old.hollows[..count] == new.hollows[..count]
}

impl fmt::Debug for CaveCuller {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("CaveCuller").finish_non_exhaustive()
    }
}
