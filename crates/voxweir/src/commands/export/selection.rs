//! Which chunks an export reads.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use voxweir_runtime::{Base, Opened, Source};
use voxweir_save::Save;
use voxweir_voxel::{BaseWorld, BlockBox, ChunkKey, Extent};

use crate::cli::ExportArguments;

/// The limits on a box that is read whole. The first is some 25 GB of CSV; the second bounds a thin box.
const MAX_VOXELS: u128 = 1 << 30;
const MAX_CHUNKS: usize = 1 << 18;

pub(super) fn chunks_to_export(
    opened: &Opened,
    arguments: &ExportArguments,
) -> Result<Vec<ChunkKey>> {
    let (source, save) = (opened.source().generator(), opened.save());
    let (within, level) = (arguments.within, arguments.level);
    if let Some(within) = within.filter(|_| arguments.air) {
        return chunks_in(within, level);
    }
    if let Base::Minecraft(world) = opened.base() {
        let (chunks, mut seen) = (
            world.chunks(within.unwrap_or(BlockBox::LIMIT), level),
            BTreeSet::new(),
        );
        return Ok(chunks
            .filter(|&key| level == 0 || seen.insert(key))
            .collect());
    }
    let at_level = |key: ChunkKey| ChunkKey::containing(key.origin(), level);
    let on_server = opened
        .remote()
        .into_iter()
        .flat_map(|it| it.client.edited_chunks());
    let edited = save
        .into_iter()
        .flat_map(Save::chunk_keys)
        .chain(on_server.copied());
    let mut filled: BTreeSet<_> = edited
        .filter(|key| key.level() == 0)
        .map(at_level)
        .collect();
    match (source, source.extent()) {
        (Source::Model(generator), _) => {
            filled.extend(generator.model().chunk_keys().map(at_level))
        }
        (_, Extent::Empty) => {}
        (_, Extent::Bounded(bounds)) => {
            if let Some(part) = bounds.intersection(within.unwrap_or(bounds)) {
                let chunks = chunks_in(part, level)?.into_iter();
                filled.extend(chunks.filter(|&key| !source.is_known_air(key)));
            }
        }
        // Terrain, or any other source that cannot list its chunks.
        _ => {
            let within = within.context("terrain has no bounds; give --box X0,Y0,Z0,X1,Y1,Z1")?;
            let mut chunks = chunks_in(within, level)?;
            chunks.retain(|&key| !source.is_known_air(key) || filled.contains(&key));
            return Ok(chunks);
        }
    }
    filled.retain(|key| within.is_none_or(|within| within.intersection(key.bounds()).is_some()));
    Ok(filled.into_iter().collect())
}

/// Every chunk that a box touches, if it is within the limits.
fn chunks_in(within: BlockBox, level: u8) -> Result<Vec<ChunkKey>> {
    let sides = within
        .size()
        .map(|side| u128::from(side).div_ceil(1 << level));
    let (voxels, unit): (u128, _) = (
        sides.iter().product(),
        if level == 0 { "blocks" } else { "voxels" },
    );
    ensure!(
        voxels <= MAX_VOXELS,
        "the box holds {voxels} {unit} and the limit is {MAX_VOXELS}; export it in parts, each with its own --box"
    );
    let chunks: Vec<_> = ChunkKey::covering(within, level)
        .take(MAX_CHUNKS + 1)
        .collect();
    ensure!(
        chunks.len() <= MAX_CHUNKS,
        "the box touches more than {MAX_CHUNKS} chunks; export it in parts, each with its own --box"
    );
    Ok(chunks)
}
