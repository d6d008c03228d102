//! Makes Voxweir's chunks of 32³ blocks from the game's sections of 16³.

use std::ops::Range;
use std::ptr;

use hashbrown::HashMap;
use voxweir_voxel::{Attachment, Block, BlockId, CHUNK_VOLUME, Chunk, RegistryError};

use crate::chunk::is_air;
use crate::{Biomes, GameChunk, Indices, Section, biomes};

/// The game's chunks in one column, with x running faster than z.
pub(super) type Quarters = [Option<GameChunk>; 4];

/// A chunk's sections, with x running fastest, then z, then y.
type Eighths<'a> = [Option<&'a Section>; 8];

/// Gives the number of a block that is not air.
pub(super) type Numbering<'a> = &'a mut dyn FnMut(&Block) -> Result<BlockId, RegistryError>;

pub(super) struct Assembler<'a> {
    quarters: &'a Quarters,
    heights: Range<i32>,
    number: Numbering<'a>,
    /// Numbers belong to the world that asks, so they are kept no longer than this. Palettes share their
    /// blocks, so an address finds one.
    ids: HashMap<*const Block, BlockId>,
}

/// Where each row of 16 blocks of one eighth starts in the chunk.
fn row_starts(eighth: usize) -> impl Iterator<Item = usize> {
    let first = 16 * (eighth % 2 + 32 * (eighth / 2 % 2) + 1024 * (eighth / 4));
    (0..256).map(move |row| first + 32 * (row % 16) + 1024 * (row / 16))
}

fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter()
        .position(|known| *known == item)
        .unwrap_or_else(|| {
            list.push(item);
            list.len() - 1
        })
}

impl<'a> Assembler<'a> {
    pub(super) fn new(quarters: &'a Quarters, heights: Range<i32>, number: Numbering<'a>) -> Self {
        Self {
            quarters,
            heights,
            number,
            ids: HashMap::with_capacity(128),
        }
    }

    pub(super) fn chunk(&mut self, y: i32) -> Result<Chunk, RegistryError> {
        let sections: Eighths<'_> = std::array::from_fn(|eighth| {
            let y = 2 * y + eighth as i32 / 4;
            let chunk = self.quarters[eighth % 4].as_ref();
            chunk
                .filter(|_| self.heights.contains(&(y * 16)))?
                .section(y)
        });
        let mut palettes: [Vec<BlockId>; 8] = Default::default();
        for (palette, section) in palettes.iter_mut().zip(sections) {
            match section {
                Some(section) => {
                    *palette = section
                        .palette()
                        .map(|it| self.id_of(it))
                        .collect::<Result<_, _>>()?
                }
                None => palette.push(BlockId::AIR),
            }
        }
        let indices = sections.map(|section| section.map_or(&Indices::Uniform, Section::indices));
        let chunk = with_palette(&palettes, indices).unwrap_or_else(|| direct(&palettes, indices));
        Ok(chunk.with_attachment(self.biomes(y)))
    }

    fn id_of(&mut self, block: &Block) -> Result<BlockId, RegistryError> {
        if let Some(&id) = self.ids.get(&ptr::from_ref(block)) {
            return Ok(id);
        }
        let id = match is_air(block) {
            true => BlockId::AIR,
            false => (self.number)(block)?,
        };
        self.ids.insert(block, id);
        Ok(id)
    }

    fn biomes(&self, y: i32) -> Option<Attachment> {
        let (mut names, mut cells) = (Vec::new(), [0; Biomes::CELLS]);
        for eighth in 0..8 {
            let own = self.quarters[eighth % 4]
                .as_ref()
                .map(|chunk| &chunk.biomes);
            let own_cells = own.and_then(|own| own.near(2 * y + eighth as i32 / 4));
            let first = 4 * (eighth % 2 + 8 * (eighth / 2 % 2) + 64 * (eighth / 4));
            let mut last = None;
            for cell in 0..64 {
                let biome = own_cells.map(|cells| cells[cell]);
                let place = match last {
                    Some((known, place)) if known == biome => place,
                    _ => {
                        let name = own.zip(biome).and_then(|(own, biome)| own.name(biome));
                        place_in(&mut names, name.unwrap_or("")) as u16
                    }
                };
                last = Some((biome, place));
                cells[first + cell % 4 + 8 * (cell / 4 % 4) + 64 * (cell / 16)] = place;
            }
        }
        biomes::attachment(&names, &cells)
    }
}

/// `None` if the sections have more blocks between them than a chunk's palette holds.
fn with_palette(palettes: &[Vec<BlockId>; 8], sections: [&Indices; 8]) -> Option<Chunk> {
    let mut palette = Vec::new();
    let mut renumberings = [[0; 256]; 8];
    for (renumbering, own) in renumberings.iter_mut().zip(palettes) {
        for (entry, &block) in own.iter().enumerate() {
            *renumbering.get_mut(entry)? = u8::try_from(place_in(&mut palette, block)).ok()?;
        }
    }
    if let [only] = palette[..] {
        return Some(Chunk::uniform(only));
    }
    let mut indices = vec![0; CHUNK_VOLUME];
    for (eighth, (section, renumbering)) in sections.into_iter().zip(&renumberings).enumerate() {
        let mut put = |start: usize, row: [u8; 16]| indices[start..][..16].copy_from_slice(&row);
        let Indices::Narrow(own) = section else {
            row_starts(eighth).for_each(|start| put(start, [renumbering[0]; 16]));
            continue;
        };
        for (start, row) in row_starts(eighth).zip(own.as_chunks::<16>().0) {
            match *row == [row[0]; 16] {
                true => put(start, [renumbering[usize::from(row[0])]; 16]),
                false => put(start, row.map(|index| renumbering[usize::from(index)])),
            }
        }
    }
    match palette.len() {
        // These may be one block with entries to spare, which only a count of the indices shows.
        ..=4 => Some(Chunk::from_indices(&palette, indices[..].try_into().ok()?)),
        5..=16 => {
            let pairs = indices
                .as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_le_bytes(pair));
            Chunk::from_packed(palette, 4, pairs.map(|it| (it | it >> 4) as u8).collect())
        }
        _ => Chunk::from_packed(palette, 8, indices.into()),
    }
}

#[cold]
fn direct(palettes: &[Vec<BlockId>; 8], sections: [&Indices; 8]) -> Chunk {
    Chunk::from_fn(|voxel| {
        let [x, y, z] = voxel.to_array();
        let eighth = x / 16 + 2 * (z / 16) + 4 * (y / 16);
        palettes[eighth][sections[eighth].get(x % 16 + 16 * (z % 16) + 256 * (y % 16))]
    })
}
