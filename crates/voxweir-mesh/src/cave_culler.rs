//! Finds the chunks that no line of sight reaches.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::ops::RangeInclusive;

use hashbrown::HashMap;
use voxweir_voxel::{CHUNK_SIZE, ChunkKey, Face};

use crate::Passages;
use crate::passages::Sight;

/// How many chunks from the eye's the search goes, along each axis.
const REACH: usize = 20;
const SPAN: usize = REACH + 1;

/// By distance from the eye's chunk along x and z, with a bit for each distance along y.
type Hidden = [[u32; SPAN]; SPAN];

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
    /// By x and z, in order of y.
    columns: HashMap<[i64; 2], Vec<(i64, Passages)>>,
    /// How many chunks have each coordinate, along each axis.
    census: [BTreeMap<i64, u32>; 3],
    /// The eye's chunk.
    eye: [i64; 3],
    /// Bit `axis` of an octant's number is set if it lies towards negative coordinates.
    octants: Box<[Hidden; 8]>,
    /// A bit for each octant that is up to date.
    swept: u8,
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
        let mut old = None;
        if key.level() > 0 {
            return None;
        }
        let chunk @ [x, y, z] = key.coords().map(i64::from);
        let column = self.columns.entry([x, z]).or_default();
        let growth = match (column.binary_search_by_key(&y, |it| it.0), passages) {
            (Ok(index), Some(passages)) => {
                old = Some(std::mem::replace(&mut column[index].1, passages));
                0
            }
            (Ok(index), None) => {
                old = Some(column.remove(index).1);
                -1
            }
            (Err(index), Some(passages)) => {
                column.insert(index, (y, passages));
                1
            }
            (Err(_), None) => 0,
        };
        if column.is_empty() {
            self.columns.remove(&[x, z]);
        }
        let mut touched = u8::MAX;
        for (axis, negative) in [0b1010_1010, 0b1100_1100, 0b1111_0000]
            .into_iter()
            .enumerate()
        {
            count(&mut self.census[axis], chunk[axis], growth);
            touched &= match chunk[axis] - self.eye[axis] {
                offset if offset.unsigned_abs() > REACH as u64 => 0,
                ..0 => negative,
                0 => u8::MAX,
                1.. => !negative,
            };
        }
        self.swept &= !touched;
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
        let is_usable = eye.iter().all(|c| c.abs() < 1e12)
            && (0.0..=1.0).contains(&clip_distance)
            && self.is_clear_around(eye, clip_distance);
        let chunk = eye.map(|c| (c.floor() as i64).div_euclid(CHUNK_SIZE as i64));
        if is_usable && chunk != self.eye {
            (self.eye, self.swept) = (chunk, 0);
        }
        move |key| is_usable && key.level() == 0 && self.is_hidden(key)
    }

    fn is_clear_around(&self, eye: [f64; 3], distance: f64) -> bool {
        let [xs, ys, zs] =
            eye.map(|c| (c - distance).floor() as i64..=(c + distance).floor() as i64);
        let may_be_opaque = |block: [i64; 3]| {
            let [x, y, z] = block.map(|c| c.div_euclid(CHUNK_SIZE as i64));
            let voxel = block.map(|c| c.rem_euclid(CHUNK_SIZE as i64) as usize);
            find(column(&self.columns, [x, z]), y).is_some_and(|it| it.may_be_opaque(voxel))
        };
        !{ xs }.any(|x| {
            ys.clone()
                .any(|y| zs.clone().any(|z| may_be_opaque([x, y, z])))
        })
    }

    fn is_hidden(&mut self, key: ChunkKey) -> bool {
        let offset = [0, 1, 2].map(|axis| i64::from(key.coords()[axis]) - self.eye[axis]);
        if offset.iter().any(|c| c.unsigned_abs() > REACH as u64) {
            return false;
        }
        let octant = (0..3)
            .map(|axis| usize::from(offset[axis] < 0) << axis)
            .sum();
        if self.swept >> octant & 1 == 0 {
            self.sweep(octant);
            self.swept |= 1 << octant;
        }
        let [x, y, z] = offset.map(|c| c.unsigned_abs() as usize);
        self.octants[octant][x][z] >> y & 1 == 1
    }

    /// A line of sight only ever moves away from the eye along each axis, so one pass outwards
    /// meets every chunk after all those that a line can enter it from.
    fn sweep(&mut self, octant: usize) {
        let signs = [0, 1, 2].map(|axis| if octant >> axis & 1 == 1 { -1 } else { 1 });
        let onward = [0, 1, 2].map(|axis| Face::ALL[2 * axis + usize::from(signs[axis] > 0)]);
        let [xs, ys, zs] = [0, 1, 2].map(|axis| self.distances(axis, signs[axis]));
        let at = |axis: usize, distance: usize| self.eye[axis] + signs[axis] * distance as i64;
        // Nothing enters the eye's own planes sideways, and nothing is in the way before the first chunk.
        let first = |distances: &RangeInclusive<usize>| match distances.start() {
            0 => Sight::default(),
            _ => Sight::ANYWHERE,
        };
        let hidden = &mut self.octants[octant];
        *hidden = Hidden::default();
        let mut along_x = [[first(&xs); SPAN]; SPAN];
        for x in xs {
            let mut along_z = [first(&zs); SPAN];
            for z in zs.clone() {
                let (column, mut along_y) =
                    (column(&self.columns, [at(0, x), at(2, z)]), first(&ys));
                for y in ys.clone() {
                    let entering = [along_x[z][y], along_y, along_z[y]];
                    let holds_eye = x + y + z == 0;
                    if !holds_eye && entering.iter().all(|sight| sight.is_none()) {
                        hidden[x][z] |= 1 << y;
                        continue;
                    }
                    [along_x[z][y], along_y, along_z[y]] = match find(column, at(1, y)) {
                        None => [Sight::ANYWHERE; 3],
                        Some(passages) if holds_eye => passages.leaving(onward, |_| true),
                        Some(passages) => passages.carry(entering, onward),
                    };
                }
            }
        }
    }

    /// The distances in one direction at which there are chunks, and one more, which they may hide.
    fn distances(&self, axis: usize, sign: i64) -> RangeInclusive<usize> {
        let census = &self.census[axis];
        let ends = [census.first_key_value(), census.last_key_value()]
            .map(|end| end.map_or(-2, |(c, _)| (c - self.eye[axis]) * sign));
        let (nearest, farthest) = (ends[0].min(ends[1]), ends[0].max(ends[1]) + 1);
        nearest.clamp(0, SPAN as i64) as usize..=farthest.clamp(0, REACH as i64) as usize
    }
}

type Column = [(i64, Passages)];

fn column(columns: &HashMap<[i64; 2], Vec<(i64, Passages)>>, at: [i64; 2]) -> &Column {
    columns.get(&at).map_or(&[], Vec::as_slice)
}

fn find(column: &Column, y: i64) -> Option<&Passages> {
    let index = column.binary_search_by_key(&y, |it| it.0).ok()?;
    Some(&column[index].1)
}

fn count(census: &mut BTreeMap<i64, u32>, coordinate: i64, growth: i32) {
    match census.entry(coordinate) {
        _ if growth == 0 => {}
        Entry::Vacant(entry) => _ = entry.insert(1),
        Entry::Occupied(entry) if *entry.get() == 1 && growth < 0 => _ = entry.remove(),
        Entry::Occupied(mut entry) => *entry.get_mut() = entry.get().wrapping_add_signed(growth),
    }
}

impl fmt::Debug for CaveCuller {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("CaveCuller").finish_non_exhaustive()
    }
}
