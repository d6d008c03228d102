//! The corners of stairs from before 1.13, which the game worked out from their neighbours and did not save.
//!
//! Stairs are the same cube from afar whatever their corner, so a stamp need not follow the regions beside its own.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::{Block, BlockPos, Face};

use super::Shared;
use crate::sync::Arc;
use crate::{Decoder, GameChunk, Indices, ReadError, SECTION_VOLUME, Section, vanilla};

/// Each is to the right of the one before.
const CLOCKWISE: [(&str, Face); 4] = [
    ("north", Face::NegZ),
    ("east", Face::PosX),
    ("south", Face::PosZ),
    ("west", Face::NegX),
];

#[derive(Clone, Copy, PartialEq)]
struct Stairs {
    /// The way up, as a place in [`CLOCKWISE`].
    facing: usize,
    is_upside_down: bool,
}

/// A block's index in its section, and its value for the key `shape`.
type Corner = (usize, &'static str);

impl Stairs {
    fn of(block: &Block) -> Option<Self> {
        let facing = (block.base_name().ends_with("_stairs")).then(|| block.state("facing"))??;
        Some(Self {
            facing: CLOCKWISE.iter().position(|(name, _)| *name == facing)?,
            is_upside_down: block.state("half") == Some("top"),
        })
    }

    /// Stairs that lie across these bend them, unless a row of their like goes on at the side that would change.
    /// `beside` gives the stairs in a direction of [`CLOCKWISE`].
    fn corner(
        self,
        mut beside: impl FnMut(usize) -> Result<Option<Self>, ReadError>,
    ) -> Result<Option<&'static str>, ReadError> {
        let [ahead, right, behind, left] = [0, 1, 2, 3].map(|turns| (self.facing + turns) % 4);
        for (place, facing, side, shape) in [
            (ahead, left, right, "outer_left"),
            (ahead, right, left, "outer_right"),
            (behind, left, left, "inner_left"),
            (behind, right, right, "inner_right"),
        ] {
            if beside(place)? == Some(Self { facing, ..self }) && beside(side)? != Some(self) {
                return Ok(Some(shape));
            }
        }
        Ok(None)
    }
}

/// The chunks whose stairs are being bent, and those around them, which are read only if stairs lead there.
struct Surroundings<'a> {
    world: &'a Shared,
    places: &'a [[i32; 2]],
    chunks: &'a [Option<GameChunk>],
    others: HashMap<[i32; 2], Option<GameChunk>>,
}

impl Surroundings<'_> {
    fn stairs_at(&mut self, at: BlockPos) -> Result<Option<Stairs>, ReadError> {
        let place = [at.x >> 4, at.z >> 4];
        let chunk = match self.places.iter().position(|&it| it == place) {
            Some(own) => &self.chunks[own],
            None => match self.others.entry(place) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(match self.world.read(place, Decoder::decode) {
                    // Whatever loads that chunk notes it.
                    Err(ReadError::Damaged(_)) => None,
                    other => other?,
                }),
            },
        };
        Ok(chunk.as_ref().and_then(|it| Stairs::of(it.block(at)?)))
    }

    fn corners(&mut self, [x, z]: [i32; 2], section: &Section) -> Result<Vec<Corner>, ReadError> {
        let palette = Vec::from_iter(section.palette().map(Stairs::of));
        let mut corners = Vec::new();
        if palette.iter().all(Option::is_none) {
            return Ok(corners);
        }
        let origin = BlockPos::new(16 * x, 16 * section.y(), 16 * z);
        for index in 0..SECTION_VOLUME {
            if let Some(stairs) = palette[section.indices().get(index)] {
                let at =
                    origin.offset([index % 16, index / 256, index / 16 % 16].map(|it| it as i32));
                let shape = stairs.corner(|way| self.stairs_at(at.neighbour(CLOCKWISE[way].1)))?;
                corners.extend(shape.map(|shape| (index, shape)));
            }
        }
        Ok(corners)
    }
}

impl Shared {
    /// Gives corners to the stairs of those chunks that are from before 1.13. Each chunk is at the same index as its place.
    pub(super) fn bend_stairs(
        &self,
        places: &[[i32; 2]],
        chunks: &mut [Option<GameChunk>],
    ) -> Result<(), ReadError> {
        let mut around = Surroundings {
            world: self,
            places,
            chunks,
            others: HashMap::new(),
        };
        let mut corners = Vec::new();
        for (&place, chunk) in places.iter().zip(&*chunks) {
            for section in chunk
                .iter()
                .filter(|it| it.is_numeric)
                .flat_map(|it| &it.sections)
            {
                corners.push(around.corners(place, section)?);
            }
        }
        let old = chunks.iter_mut().flatten().filter(|it| it.is_numeric);
        for (section, corners) in old.flat_map(|it| &mut it.sections).zip(corners) {
            if !corners.is_empty() {
                bend(section, &corners);
            }
        }
        Ok(())
    }
}

fn bend(section: &mut Section, corners: &[Corner]) {
    let mut indices = std::array::from_fn(|index| section.indices.get(index) as u16);
    let (palette, mut bent) = (&mut section.palette, HashMap::new());
    for &(index, shape) in corners {
        let straight = indices[index];
        indices[index] = *bent.entry((straight, shape)).or_insert_with(|| {
            let name = palette[usize::from(straight)].name();
            let name = name.replace("shape=straight", &format!("shape={shape}"));
            palette.push(Arc::new(vanilla::block(&name)));
            palette.len() as u16 - 1
        });
    }
    section.indices = Indices::from_wide(&indices, palette.len());
}
