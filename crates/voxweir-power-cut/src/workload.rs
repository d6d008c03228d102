//! Random edits to a small world, beside a plain array of its blocks after each.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use fastrand::Rng;
use voxweir_save::Save;
use voxweir_voxel::{Block, BlockBox, BlockId, BlockPos, BlockRegistry, ChunkKey, EmptyGenerator};
use voxweir_world::{Budget, Edit, NoMesher, SaveStatus, Threads, World, WorldOptions};

use crate::Recording;

/// Twelve chunks, so that one edit can be more than the world may keep unsaved.
const SIZE: [i32; 3] = [192, 6, 64];
const EDITS: usize = 12;

/// For each place, its block's shade of blue, or zero for air.
pub(crate) type Blocks = Vec<u8>;

fn place(index: usize) -> BlockPos {
    let index = index as i32;
    BlockPos::new(
        index % SIZE[0],
        index / SIZE[0] % SIZE[1],
        index / SIZE[0] / SIZE[1],
    )
}

pub(crate) fn all_air() -> Blocks {
    vec![0; SIZE.iter().product::<i32>() as usize]
}

pub(crate) fn blocks_of(save: &mut Save) -> Result<Blocks> {
    let mut blocks = all_air();
    let area = BlockBox::new(place(0), place(blocks.len() - 1));
    for key in ChunkKey::covering(area, 0) {
        for (voxel, block) in save.read_chunk(key)?.unwrap_or_default().non_air() {
            let BlockPos { x, y, z } = key.block_at(voxel);
            let shade = save.blocks().get(block).context("it has no name")?.colour()[2];
            blocks[(x + SIZE[0] * (y + SIZE[1] * z)) as usize] = shade;
        }
    }
    Ok(blocks)
}

/// Edits a save that is all air, and returns its blocks after each number of edits, from none.
pub(crate) fn run(
    path: &Path,
    save: Save,
    recording: &Recording,
    random: &mut Rng,
) -> Result<Vec<Blocks>> {
    let mut options = WorldOptions::default();
    (options.threads, options.autosave) = (Threads::Stepped, None);
    options.max_unsaved_chunks = [2, 5, 4096][random.usize(..3)];
    let mut world = World::with_storage(
        EmptyGenerator,
        NoMesher,
        BlockRegistry::new(),
        save,
        options,
    )?;
    let (mut states, mut undos, mut tickets) = (vec![all_air()], Vec::new(), Vec::new());
    let mut reader = None;
    while states.len() <= EDITS {
        let now = &states[states.len() - 1];
        match (random.u8(..12), undos.last()) {
            (0, Some(&before)) if world.edit(Edit::Undo).is_ok() => {
                undos.pop();
                states.push(Blocks::clone(&states[before]));
            }
            (0..3, _) => {
                let (edit, after) = any_edit(&mut world, now, random)?;
                if world.edit(edit).is_ok() {
                    undos.push(states.len() - 1);
                    states.push(after);
                }
            }
            (3, _) => tickets.push((world.save(), states.len() - 1)),
            // While it is open, the writer keeps old rows beside the new.
            (4, _) if reader.take().is_none() => reader = Save::open_read_only(path).ok(),
            _ => {}
        }
        for _ in 0..random.u8(..6) {
            drop(world.update(&[], Budget::UNLIMITED));
            tickets.retain(|&(ticket, edits)| {
                let is_saved = world.save_status(ticket) == SaveStatus::Saved;
                is_saved.then(|| recording.acknowledge(edits)).is_none()
            });
            (0..random.u8(..16)).all(|_| world.step());
        }
    }
    if world.shutdown().is_ok() {
        recording.acknowledge(EDITS);
    }
    Ok(states)
}

/// An edit, and the blocks after it. Each brings new kinds of block.
fn any_edit(
    world: &mut World<EmptyGenerator, NoMesher>,
    before: &Blocks,
    random: &mut Rng,
) -> Result<(Edit, Blocks)> {
    let mut block = |shade: u8| match shade {
        0 => Ok(BlockId::AIR),
        _ => world.register_block(Block::of_colour([0, 0, shade])),
    };
    let mut after = before.clone();
    if random.u8(..3) == 0 {
        // Speckles do not compress, so a record takes several pages.
        let (first, mut speckles) = (random.u8(1..200), Vec::new());
        let palette: Vec<_> = (first..first + 40)
            .map(&mut block)
            .collect::<Result<_, _>>()?;
        for index in (random.usize(..after.len())..after.len()).step_by(random.usize(1..4)) {
            let entry = random.u8(..40);
            after[index] = first + entry;
            speckles.push((place(index), palette[usize::from(entry)]));
        }
        let (model, offset) = (Arc::new(speckles.into_iter().collect()), [0; 3]);
        return Ok((Edit::Stamp { model, offset }, after));
    }
    let [a, b] = [(); 2].map(|()| place(random.usize(..after.len())));
    let (blocks, shade) = (
        BlockBox::new(a, b),
        random.u8(..) * u8::from(random.u8(..4) > 0),
    );
    let inside = (0..after.len()).filter(|&index| blocks.contains(place(index)));
    inside.for_each(|index| after[index] = shade);
    let block = block(shade)?;
    Ok((Edit::Box { blocks, block }, after))
}
