//! Random edits to a small world, beside its plain state after each.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use voxweir_save::Save;
use voxweir_voxel::{Block, BlockBox, BlockId, BlockRegistry, EmptyGenerator};
use voxweir_world::{Budget, Edit, NoMesher, SaveStatus, Threads, World, WorldOptions};

use crate::Recording;
use crate::state::{HOLDERS, ITEM_BYTES, State, all_items, holder, place};

const EDITS: usize = 12;

/// Edits a save that is all air, and returns its state after each number of edits, from none.
pub(crate) fn run(
    path: &Path,
    save: Save,
    recording: &Recording,
    random: &mut Rng,
) -> Result<Vec<State>> {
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
    let (mut states, mut undos, mut tickets) = (vec![State::empty()], Vec::new(), Vec::new());
    let mut reader = None;
    while states.len() <= EDITS {
        let now = &states[states.len() - 1];
        match (random.u8(..12), undos.last()) {
            (0, Some(&before)) if world.edit(Edit::Undo).is_ok() => {
                undos.pop();
                states.push(State::clone(&states[before]));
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

/// An edit, and the state after it. It changes blocks, or moves an item, or does both at once.
fn any_edit(
    world: &mut World<EmptyGenerator, NoMesher>,
    before: &State,
    random: &mut Rng,
) -> Result<(Edit, State)> {
    let mut after = before.clone();
    let edit = match random.u8(..4) {
        0 | 1 => change_blocks(world, &mut after.blocks, random)?,
        2 => move_item(&mut after.items, random),
        _ => Edit::transaction([
            move_item(&mut after.items, random),
            change_blocks(world, &mut after.blocks, random)?,
        ]),
    };
    Ok((edit, after))
}

/// The first time, it makes the items.
fn move_item(items: &mut [Vec<u8>; HOLDERS], random: &mut Rng) -> Edit {
    let full = Vec::from_iter((0..HOLDERS).filter(|&number| !items[number].is_empty()));
    let (from, to) = (random.choice(full), random.usize(..HOLDERS));
    let moved = from.map_or_else(all_items, |from| items[from].drain(..ITEM_BYTES).collect());
    items[to].extend(moved);
    Edit::transaction(from.into_iter().chain([to]).map(|number| Edit::Data {
        owner: holder(number),
        data: (&items[number]).into(),
    }))
}

/// Each such edit brings new kinds of block.
fn change_blocks(
    world: &mut World<EmptyGenerator, NoMesher>,
    after: &mut [u8],
    random: &mut Rng,
) -> Result<Edit> {
    let mut block = |shade: u8| match shade {
        0 => Ok(BlockId::AIR),
        _ => world.register_block(Block::of_colour([0, 0, shade])),
    };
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
        return Ok(Edit::Stamp { model, offset });
    }
    let [a, b] = [(); 2].map(|()| place(random.usize(..after.len())));
    let (blocks, shade) = (
        BlockBox::new(a, b),
        random.u8(..) * u8::from(random.u8(..4) > 0),
    );
    let inside = (0..after.len()).filter(|&index| blocks.contains(place(index)));
    inside.for_each(|index| after[index] = shade);
    let block = block(shade)?;
    Ok(Edit::Box { blocks, block })
}
