//! Where an export gets the chunks that are not simply the generator's, and their light.

use std::collections::VecDeque;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use voxweir_runtime::Remote;
use voxweir_save::Save;
use voxweir_voxel::{BlockRegistry, ChunkKey};
use voxweir_world::light::ChunkLight;
use voxweir_world::{AreaId, Budget};

use super::blocks::Contents;
use crate::source::AppWorld;

/// How many chunks a world is making ahead of the one that is needed.
const CHUNKS_AHEAD: usize = 64;

pub(super) enum Edited {
    /// The world is not a save.
    Nowhere,
    Records(Box<Save>),
    /// A world makes a save's coarse levels, just as it does for a view, any world's light, and the chunks of a Minecraft world or a server.
    World {
        needs_light: bool,
        remote: Option<Box<Remote>>,
        world: Box<AppWorld>,
        areas: VecDeque<AreaId>,
    },
}

impl Edited {
    /// The blocks of the chunks so far, if those can bring new ones.
    pub(super) fn blocks(&self) -> Option<&BlockRegistry> {
        match self {
            Self::World { world, .. } => Some(world.blocks()),
            Self::Nowhere | Self::Records(_) => None,
        }
    }

    /// The first of the chunks that are left to export. Each call must come with one chunk fewer.
    pub(super) fn first_of(&mut self, left: &[ChunkKey]) -> Result<Contents> {
        let mut contents = Contents::default();
        let (needs_light, remote, world, areas) = match self {
            Self::Nowhere => return Ok(contents),
            Self::Records(save) => {
                contents.chunk = save.read_chunk(left[0])?;
                return Ok(contents);
            }
            Self::World {
                needs_light,
                remote,
                world,
                areas,
            } => (*needs_light, remote, world, areas),
        };
        let is_remote = remote.is_some();
        let mut follow_server = |world: &mut AppWorld| {
            (remote.iter_mut()).try_for_each(|it| it.client.update(world, Instant::now()))
        };
        // This tells the world which of the air has been built in.
        follow_server(world)?;
        for key in left.iter().take(CHUNKS_AHEAD).skip(areas.len()) {
            areas.push_back(world.load_area_at_level(key.bounds(), key.level())?);
            if needs_light {
                // Asking starts to load the chunks around it.
                world.light(key.origin());
            }
        }
        let area = areas.pop_front().expect("one was just asked for");
        loop {
            drop(world.update(&[], Budget::UNLIMITED));
            if let Some(error) = world.pop_error() {
                return Err(error.into());
            }
            let light = match needs_light {
                true => world.chunk_light(left[0].origin()).cloned(),
                false => Some(ChunkLight::default()),
            };
            if let Some(light) = light.filter(|_| world.is_area_ready(area)) {
                (contents.chunk, contents.light) = (world.chunk(left[0]).cloned(), light);
                world.release_area(area);
                return Ok(contents);
            }
            match is_remote {
                true => thread::sleep(Duration::from_millis(1)),
                false => world.wait(Duration::from_millis(50)),
            }
            follow_server(world)?;
        }
    }
}
