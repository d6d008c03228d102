//! A world as it is drawn.

use std::fmt;

use hashbrown::HashMap;
use voxweir_voxel::{
    BaseError, BaseWorld, Block, BlockId, BlockNames, CHUNK_SIZE, Chunk, ChunkKey, RegistryError,
    VoxelPos,
};

use super::{AnvilWorld, Column};
use crate::Biomes;
use crate::shared::Pool;
use crate::sync::Arc;
use crate::vanilla::{self, Tint};

/// Looking through a row for each of more blocks than this takes longer than looking up each of its voxels.
const MOST_SOUGHT: usize = 8;

/// An [`AnvilWorld`] whose grass, leaves and water have the colours of their biomes. It is a [`BaseWorld`].
///
/// A tinted block is a [state of its own](vanilla::in_biome), so it keeps its colour at every level of detail
/// and in a save, with no help from a mesher. [`vanilla::untinted`] gives back the game's name.
#[derive(Clone)]
pub struct Scenery {
    world: AnvilWorld,
    looks: Arc<Looks>,
}

struct Looks {
    restyle: Box<dyn Fn(Block) -> Block + Send + Sync>,
    /// By name. A registry that is full stops them growing.
    known: Pool<HashMap<String, Look>>,
}

struct Look {
    block: Block,
    tint: Option<Tint>,
    /// The block's name in each colour that it has had.
    tinted_names: HashMap<[u8; 3], String>,
}

impl Scenery {
    /// With the [`vanilla`] looks.
    pub fn new(world: AnvilWorld) -> Self {
        Self::restyled(world, |block| block)
    }

    /// With each vanilla look passed through a function, such as a resource pack's. That must keep the name,
    /// and always give the same look. Each loading thread calls it once for each state.
    pub fn restyled(
        world: AnvilWorld,
        restyle: impl Fn(Block) -> Block + Send + Sync + 'static,
    ) -> Self {
        let (restyle, known) = (Box::new(restyle), Pool::new());
        Self {
            world,
            looks: Arc::new(Looks { restyle, known }),
        }
    }

    /// The world that it reads.
    pub fn world(&self) -> &AnvilWorld {
        &self.world
    }
}

/// Numbers and tints the blocks of one column.
struct Painter<'a> {
    looks: &'a Looks,
    known: &'a mut HashMap<String, Look>,
    names: &'a dyn BlockNames,
    /// The column's blocks that take a tint.
    tintable: HashMap<BlockId, (Tint, Box<str>)>,
    tinted: HashMap<(BlockId, [u8; 3]), BlockId>,
    /// Each biome's colours, by [`Tint`], where they are not those of plains.
    colours: HashMap<String, [Option<[u8; 3]>; 3]>,
}

impl Painter<'_> {
    fn number(&mut self, name: &str) -> Result<BlockId, RegistryError> {
        let look = self.known.entry_ref(name).or_insert_with(|| Look {
            block: (self.looks.restyle)(vanilla::block(name)),
            tint: vanilla::tint_of(name).filter(|_| vanilla::untinted(name) == name),
            tinted_names: HashMap::new(),
        });
        let (id, tint) = (self.names.id_of(&look.block)?, look.tint);
        if let Some(water) = look.block.held_fluid().map(str::to_owned) {
            self.number(&water)?;
        }
        self.tintable
            .extend(tint.map(|tint| (id, (tint, name.into()))));
        Ok(id)
    }

    fn in_biome(&mut self, block: BlockId, biome: Option<&str>) -> Result<BlockId, RegistryError> {
        let (Some((tint, name)), Some(biome)) = (self.tintable.get(&block), biome) else {
            return Ok(block);
        };
        let all = [Tint::Grass, Tint::Foliage, Tint::Water];
        let colours = (self.colours.entry_ref(biome))
            .or_insert_with(|| all.map(|tint| vanilla::tint_unless_plain(biome, tint)));
        let Some(colour) = colours[*tint as usize] else {
            return Ok(block);
        };
        if let Some(&id) = self.tinted.get(&(block, colour)) {
            return Ok(id);
        }
        let look = self.known.get_mut(&**name).expect("it has been numbered");
        let tinted = look.tinted_names.entry(colour);
        let name = tinted
            .or_insert_with(|| vanilla::with_tint(name, colour))
            .clone();
        let id = self.number(&name)?;
        self.tinted.insert((block, colour), id);
        Ok(id)
    }

    /// `None` if the chunk stays as it is.
    fn paint(&mut self, chunk: &Chunk) -> Result<Option<Chunk>, RegistryError> {
        let mut blocks = Vec::from_iter(self.tintable.keys().copied());
        blocks.retain(|&block| chunk.may_hold(block));
        let Some(biomes) = Biomes::of(chunk).filter(|_| !blocks.is_empty()) else {
            return Ok(None);
        };
        // For each block that changes, what it becomes in each of the chunk's biomes.
        let mut changes = HashMap::new();
        for block in blocks {
            let in_each = biomes
                .names()
                .iter()
                .map(|&biome| self.in_biome(block, biome));
            let in_each: Vec<_> = in_each.collect::<Result<_, _>>()?;
            changes.extend(
                in_each
                    .iter()
                    .any(|&id| id != block)
                    .then_some((block, in_each)),
            );
        }
        if changes.is_empty() {
            return Ok(None);
        } else if changes
            .values()
            .all(|ids| ids.iter().all(|&id| id == ids[0]))
        {
            return Ok(Some(
                chunk.map_blocks(|id| changes.get(&id).map_or(id, |ids| ids[0])),
            ));
        }
        Ok(Some(voxel_by_voxel(chunk, &biomes, &changes)))
    }
}

/// `changes` has what a block becomes in each of the biomes.
fn voxel_by_voxel(
    chunk: &Chunk,
    biomes: &Biomes<'_>,
    changes: &HashMap<BlockId, Vec<BlockId>>,
) -> Chunk {
    let number = |block: &BlockId| usize::from(block.get());
    let mut by_number = vec![None; changes.keys().map(number).max().unwrap_or(0) + 1];
    for (block, ids) in changes {
        by_number[number(block)] = Some(&ids[..]);
    }
    let mut voxels = chunk.to_blocks();
    let rows = voxels.as_chunks_mut::<CHUNK_SIZE>().0.iter_mut();
    for (index, row) in rows.enumerate() {
        // Few rows have a tinted block, and with no branch this looks at a whole row at once.
        let is_in_row = |&sought: &BlockId| row.iter().fold(false, |is, &it| is | (it == sought));
        if changes.len() <= MOST_SOUGHT && !changes.keys().any(is_in_row) {
            continue;
        }
        for (x, block) in row.iter_mut().enumerate() {
            if let Some(Some(ids)) = by_number.get(number(block)) {
                *block =
                    ids[biomes.index_at(VoxelPos::new(x, index / CHUNK_SIZE, index % CHUNK_SIZE))];
            }
        }
    }
    Chunk::from_blocks(voxels.first_chunk().expect("there is one for each voxel"))
        .with_attachment(chunk.attached().cloned())
}

impl BaseWorld for Scenery {
    type Region = Column;

    fn loading_threads(&self) -> usize {
        self.world.loading_threads()
    }

    fn known_top(&self) -> i32 {
        self.world.known_top()
    }

    fn is_known_air(&self, key: ChunkKey) -> bool {
        self.world.is_known_air(key)
    }

    fn load_region(&self, region: ChunkKey, names: &dyn BlockNames) -> Result<Column, BaseError> {
        self.looks.known.with(|known| {
            let mut painter = Painter {
                looks: &self.looks,
                known,
                names,
                tintable: HashMap::new(),
                tinted: HashMap::new(),
                colours: HashMap::new(),
            };
            let mut column =
                (self.world).column(region, &mut |block| painter.number(block.name()))?;
            for chunk in &mut column.chunks {
                if let Some(painted) = painter.paint(chunk)? {
                    *chunk = painted;
                }
            }
            Ok(column)
        })
    }

    fn region_memory(&self, column: &Column) -> usize {
        self.world.region_memory(column)
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        column: &Column,
        names: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        self.world.load_chunk(key, column, names)
    }

    fn block_named(&self, name: &str) -> Option<Block> {
        self.world.block_named(name).map(&self.looks.restyle)
    }

    /// It differs from the plain world's, whose coarse chunks have no tints.
    fn stamp(&self, key: ChunkKey) -> u64 {
        !self.world.stamp(key)
    }
}

impl fmt::Debug for Scenery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Scenery").field(&self.world).finish()
    }
}
