//! Where an export gets the chunks that are not simply the generator's.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use voxweir_save::Save;
use voxweir_voxel::{Chunk, ChunkKey};
use voxweir_world::{AreaId, Budget};

use crate::source::AppWorld;

/// How many coarse chunks are being made ahead of the one that is needed.
const CHUNKS_AHEAD: usize = 64;

pub(super) enum Edited {
    /// The world is not a save.
    Nowhere,
    Records(Box<Save>),
    /// A world makes a save's coarse levels, just as it does for a view.
    Coarse {
        world: Box<AppWorld>,
        areas: VecDeque<AreaId>,
    },
}

impl Edited {
    /// The first of the chunks that are left to export, or `None` if the generator makes it. Each call
    /// must come with one chunk fewer.
    pub(super) fn first_of(&mut self, left: &[ChunkKey]) -> Result<Option<Chunk>> {
        let (world, areas) = match self {
            Self::Nowhere => return Ok(None),
            Self::Records(save) => return Ok(save.read_chunk(left[0])?),
            Self::Coarse { world, areas } => (world, areas),
        };
        for key in left.iter().take(CHUNKS_AHEAD).skip(areas.len()) {
            areas.push_back(world.load_area_at_level(key.bounds(), key.level())?);
        }
        let area = areas.pop_front().expect("one was just asked for");
        loop {
            drop(world.update(&[], Budget::UNLIMITED));
            if let Some(error) = world.pop_error() {
                return Err(error.into());
            } else if world.is_area_ready(area) {
                let chunk = world.chunk(left[0]).cloned();
                world.release_area(area);
                return Ok(chunk);
            }
            world.wait(Duration::from_millis(50));
        }
    }
}
