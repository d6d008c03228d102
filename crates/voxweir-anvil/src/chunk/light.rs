//! The light that the game worked out and saved.

use std::fmt;

use voxweir_voxel::BlockPos;

use super::numeric::nibble;
use super::outline::{Outline, SectionOutline};
use super::section::{SECTION_VOLUME, index_in_section};

type Nibbles = [u8; SECTION_VOLUME / 2];

/// The light that the game saved with one chunk, from 0 to 15.
///
/// Each method takes a block's position in the world, and uses only the low four bits of its x and z.
#[derive(Clone)]
pub struct StoredLight {
    is_trusted: bool,
    pub(crate) is_under_sky: bool,
    /// The sections that have each kind, in order of height.
    sky: Vec<(i32, Nibbles)>,
    block: Vec<(i32, Nibbles)>,
}

impl StoredLight {
    pub(super) fn of(outline: &Outline<'_>) -> Self {
        let stored = |kind: for<'a> fn(&SectionOutline<'a>) -> &'a [u8]| {
            let sections = outline.sections.iter();
            (sections.filter_map(|it| Some((it.y, kind(it).try_into().ok()?)))).collect()
        };
        Self {
            is_trusted: outline.is_light_on == Some(true),
            is_under_sky: true,
            sky: stored(|section| section.sky_light),
            block: stored(|section| section.block_light),
        }
    }

    /// Whether the game marked it as complete. It does so from 1.14 on, and some servers never do.
    pub fn is_trusted(&self) -> bool {
        self.is_trusted
    }

    /// Whether any section has sky light saved. None has in the nether.
    pub fn has_sky_light(&self) -> bool {
        !self.sky.is_empty()
    }

    /// Sky light. A section with none saved repeats the lowest layer of the nearest above it that has some.
    /// Above them all it is 15, or 0 in a world's nether and end.
    pub fn sky(&self, BlockPos { x, y, z }: BlockPos) -> u8 {
        let at = self.sky.partition_point(|section| section.0 < y >> 4);
        match self.sky.get(at) {
            Some((own, light)) if *own == y >> 4 => nibble(light, index_in_section([x, y, z])),
            Some((_, above)) => nibble(above, index_in_section([x, 0, z])),
            None if self.is_under_sky => 15,
            None => 0,
        }
    }

    /// Block light, which is 0 where none is saved.
    pub fn block(&self, at: BlockPos) -> u8 {
        let section = self.block.binary_search_by_key(&(at.y >> 4), |it| it.0);
        section.map_or(0, |section| {
            nibble(&self.block[section].1, index_in_section(at.to_array()))
        })
    }
}

impl fmt::Debug for StoredLight {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("StoredLight"))
            .field("is_trusted", &self.is_trusted)
            .finish_non_exhaustive()
    }
}
