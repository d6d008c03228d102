//! From placed models to blocks.

use hashbrown::HashSet;
use voxweir_voxel::{
    BlockId, BlockPos, BlockRegistry, COORDINATE_LIMIT, ChunkKey, Model, ModelBuilder,
};

use crate::limits::MAX_CHUNKS;
use crate::palette::Palette;
use crate::scene::Instance;
use crate::{ReadError, Rules};

/// Builds the model. Everything that can fail comes before the first voxel is stored.
pub(crate) fn flatten(
    instances: &[Instance<'_>],
    palette: &Palette,
    rules: Rules,
    blocks: &mut BlockRegistry,
) -> Result<Model, ReadError> {
    let used = survey(instances, rules)?;
    let mut extended = blocks.clone();
    let mut block_of = [BlockId::AIR; 256];
    for index in (1..=u8::MAX).filter(|&index| used[usize::from(index)]) {
        let block = palette.block(index, rules);
        block_of[usize::from(index)] = extended.register(block)?;
    }
    *blocks = extended;

    let mut builder = ModelBuilder::new();
    for instance in instances {
        for (cell, index) in placed_voxels(instance, rules) {
            builder.set(narrow(cell), block_of[usize::from(index)]);
        }
    }
    Ok(builder.build())
}

/// Checks where the voxels land, and finds which colour indices they use.
fn survey(instances: &[Instance<'_>], rules: Rules) -> Result<[bool; 256], ReadError> {
    let limit = -i64::from(COORDINATE_LIMIT)..=i64::from(COORDINATE_LIMIT);
    let mut used = [false; 256];
    let mut chunks = HashSet::new();
    // A model spans at most nine chunks a side, so no two of its chunks share a slot here, and
    // the set is asked once a chunk in whatever order the voxels come.
    let mut recent = vec![None; 16 * 16 * 16];
    for instance in instances {
        for (cell, index) in placed_voxels(instance, rules) {
            if !cell.iter().all(|coordinate| limit.contains(coordinate)) {
                return Err(ReadError::PastCoordinateLimit);
            }
            used[usize::from(index)] = true;
            let key = ChunkKey::containing(narrow(cell), 0);
            let [x, y, z] = key.coords().map(|c| c as usize % 16);
            let slot = &mut recent[x + 16 * (y + 16 * z)];
            if *slot != Some(key) {
                *slot = Some(key);
                if chunks.insert(key) && chunks.len() > MAX_CHUNKS {
                    return Err(ReadError::TooManyChunks);
                }
            }
        }
    }
    Ok(used)
}

/// Each voxel's cell in the world, and its colour index.
fn placed_voxels(instance: &Instance<'_>, rules: Rules) -> impl Iterator<Item = ([i64; 3], u8)> {
    let reach = match rules {
        Rules::Version1 => instance.grid.size.map(i64::from),
        Rules::Version2 | Rules::Version3 => [i64::MAX; 3],
    };
    let transform = instance.transform;
    let voxels = instance.grid.voxels.iter();
    voxels.filter_map(move |&[x, y, z, index]| {
        let cell = [x, y, z].map(i64::from);
        let kept = index != 0 && (0..3).all(|axis| cell[axis] < reach[axis]);
        kept.then(|| (transform.cell(cell), index))
    })
}

/// For a cell that is known to be within the coordinate limit.
fn narrow(cell: [i64; 3]) -> BlockPos {
    cell.map(|coordinate| coordinate as i32).into()
}
