//! A server and its clients, run a tick at a time on one thread.

use std::time::Instant;

use voxweir_net::voxel::{BaseWorld, Block, BlockBox, BlockId, BlockPos, Chunk, ChunkKey};
use voxweir_net::world::{Budget, Edit, NoMesher, Viewer, World};
use voxweir_net::*;

use crate::network::{Random, Stream, TICK, Weather};
use crate::worlds::{Disk, Referee, Slab, Truth, stepped, truth_on};

pub(crate) const SECRET: [u8; 32] = [7; 32];
pub(crate) const READ_ONLY_SECRET: [u8; 32] = [8; 32];

pub(crate) type Mirror = World<RemoteBase<Slab>, NoMesher>;

pub(crate) fn at(x: i32, y: i32, z: i32) -> BlockPos {
    BlockPos::new(x, y, z)
}

pub(crate) fn named(name: &str) -> ClientOptions {
    ClientOptions::new(Secret::from_bytes(SECRET), name)
}

/// The name of the block at a place, if the world knows it.
pub(crate) fn name_at<G: BaseWorld>(
    world: &World<G, NoMesher>,
    position: BlockPos,
) -> Option<&str> {
    Some(world.blocks().get(world.block(position)?)?.name())
}

pub(crate) fn kind<G: BaseWorld>(world: &mut World<G, NoMesher>, name: &str) -> BlockId {
    let known = world.blocks().find(name);
    known.unwrap_or_else(|| {
        world
            .register_block(Block::opaque(name, [name.len() as u8; 3]))
            .unwrap()
    })
}

fn frame<G: BaseWorld>(world: &mut World<G, NoMesher>, viewers: &[Viewer], steps: u32) {
    drop(world.update(viewers, Budget::UNLIMITED));
    let _ = (0..steps).all(|_| world.step());
}

pub(crate) struct Peer {
    pub(crate) client: Client,
    world: Option<Mirror>,
    has_generator: bool,
    /// Its connection, after any earlier ones that the server may still hear from.
    pub(crate) streams: Vec<Stream>,
    pub(crate) position: [f64; 3],
    pub(crate) view_distance: f64,
    pub(crate) events: Vec<ClientEvent>,
    pub(crate) failure: Option<ClientError>,
}

impl Peer {
    pub(crate) fn new(options: ClientOptions, has_generator: bool) -> Self {
        Self {
            client: Client::new(options),
            world: None,
            has_generator,
            streams: Vec::new(),
            position: [0.0; 3],
            view_distance: 40.0,
            events: Vec::new(),
            failure: None,
        }
    }

    pub(crate) fn has_joined(&self) -> bool {
        self.world.is_some()
    }

    pub(crate) fn world(&mut self) -> &mut Mirror {
        self.world.as_mut().unwrap()
    }

    pub(crate) fn sees(&self, position: BlockPos) -> Option<&str> {
        name_at(self.world.as_ref()?, position)
    }

    pub(crate) fn id(&self) -> PlayerId {
        self.client.greeting().unwrap().player
    }

    pub(crate) fn stream(&mut self) -> &mut Stream {
        self.streams.last_mut().unwrap()
    }

    pub(crate) fn edit(&mut self, edit: Edit) -> Result<u64, EditRefusal> {
        (self.client.edit(self.world.as_mut().unwrap(), edit)).map_err(|it| it.reason)
    }

    pub(crate) fn set(&mut self, position: BlockPos, name: &str) -> u64 {
        let block = kind(self.world(), name);
        self.edit(Edit::Set { position, block }).unwrap()
    }

    pub(crate) fn is_at_rest(&self) -> bool {
        let is_complete = self.world.as_ref().is_some_and(|it| it.stats().is_complete);
        self.failure.is_some() || is_complete && self.client.is_current() && self.client.is_saved()
    }

    fn update(&mut self, now: Instant, steps: u32) -> Result<(), ClientError> {
        if let Some(world) = &mut self.world {
            self.client
                .set_pose(Pose::new(self.position, 0.0, 0.0), self.view_distance);
            self.client.update(world, now)?;
            let viewer = Viewer::new(self.position, self.view_distance).unwrap();
            frame(world, &[viewer.without_meshes()], steps);
        } else if self.client.join(now)?.is_some() {
            let base = self.client.base(self.has_generator.then_some(Slab));
            self.world = Some(World::new(base, NoMesher, self.client.blocks(), stepped()).unwrap());
        }
        self.events
            .extend(std::iter::from_fn(|| self.client.pop_event()));
        Ok(())
    }
}

pub(crate) struct Rig {
    pub(crate) now: Instant,
    pub(crate) random: Random,
    pub(crate) weather: Weather,
    /// The most jobs that each world's threads do in a tick.
    pub(crate) steps: u32,
    pub(crate) options: ServerOptions,
    pub(crate) disk: Disk,
    pub(crate) truth: Truth,
    pub(crate) server: Server,
    pub(crate) referee: Referee,
    pub(crate) peers: Vec<Peer>,
}

impl Rig {
    pub(crate) fn new(change: impl FnOnce(&mut ServerOptions)) -> Self {
        let mut options = ServerOptions::new(Secret::from_bytes(SECRET));
        options.read_only_secret = Some(Secret::from_bytes(READ_ONLY_SECRET));
        change(&mut options);
        let disk = Disk::default();
        let mut truth = truth_on(&disk);
        Self {
            now: Instant::now(),
            random: Random(1),
            weather: Weather::default(),
            steps: u32::MAX,
            server: Server::new(&mut truth, options.clone()),
            options,
            disk,
            truth,
            referee: Referee::default(),
            peers: Vec::new(),
        }
    }

    /// Client 0 has the generator, and client 1 has not.
    pub(crate) fn with_two(change: impl FnOnce(&mut ServerOptions)) -> Self {
        let mut rig = Self::new(change);
        rig.peers = vec![
            Peer::new(named("first"), true),
            Peer::new(named("second"), false),
        ];
        rig.settle();
        rig
    }

    pub(crate) fn add(&mut self, options: ClientOptions, has_generator: bool) -> &mut Peer {
        self.peers.push(Peer::new(options, has_generator));
        self.settle();
        self.peers.last_mut().unwrap()
    }

    /// Kills the server, and starts another from what its disk held.
    pub(crate) fn crash(&mut self) {
        self.disk = self.disk.copy();
        self.truth = truth_on(&self.disk);
        self.server = Server::new(&mut self.truth, self.options.clone());
    }

    pub(crate) fn tick(&mut self) {
        self.now += TICK;
        let (now, weather) = (self.now, self.weather);
        for peer in self.peers.iter_mut().filter(|it| it.failure.is_none()) {
            peer.streams
                .retain(|it| it.client.is_some() || it.server.is_some());
            if peer.streams.last().is_none_or(|it| it.client.is_none()) {
                peer.streams.push(Stream::new(
                    peer.client.door().open(),
                    self.server.door().open(),
                ));
            }
            peer.failure = peer.update(now, self.steps).err();
            peer.streams
                .iter_mut()
                .for_each(|it| it.carry_up(weather, &mut self.random, now));
        }
        self.server.update(&mut self.truth, &mut self.referee, now);
        frame(&mut self.truth, &[], self.steps);
        for stream in self.peers.iter_mut().flat_map(|it| &mut it.streams) {
            stream.carry_down(weather, &mut self.random, now);
        }
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.tick());
    }

    /// Returns how many ticks that took.
    #[track_caller]
    pub(crate) fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) -> u32 {
        let mut is_over = |_: &u32| {
            self.tick();
            is_done(self)
        };
        (1..5000).find(&mut is_over).expect("it never happened")
    }

    /// Runs until no client has waited for anything for ten ticks.
    #[track_caller]
    pub(crate) fn settle(&mut self) {
        let mut calm = 0;
        self.until(|rig| {
            calm = if rig.peers.iter().all(Peer::is_at_rest) {
                calm + 1
            } else {
                0
            };
            calm >= 10
        });
    }

    /// Has the server's world load a box, and keep it.
    pub(crate) fn load(&mut self, blocks: BlockBox, level: u8) {
        let area = self.truth.load_area_at_level(blocks, level).unwrap();
        self.until(|rig| rig.truth.is_area_ready(area));
    }

    /// What the server and then each client has at a place.
    pub(crate) fn views(&mut self, position: BlockPos) -> Vec<Option<&str>> {
        self.load(BlockBox::new(position, position), 0);
        let clients = self.peers.iter().map(|peer| peer.sees(position));
        [name_at(&self.truth, position)]
            .into_iter()
            .chain(clients)
            .collect()
    }
}

/// A chunk's blocks, in terms that every world shares: runs of a name.
pub(crate) fn runs<G: BaseWorld>(
    world: &World<G, NoMesher>,
    key: ChunkKey,
) -> Option<Vec<(String, usize)>> {
    let chunk: &Chunk = world.chunk(key)?;
    let blocks = Vec::from_iter(
        (0..32 * 32 * 32).map(|index| chunk.get(voxel::VoxelPos::from_index(index))),
    );
    let run = |run: &[BlockId]| {
        (
            world.blocks().get(run[0]).unwrap().name().to_owned(),
            run.len(),
        )
    };
    Some(blocks.chunk_by(|a, b| a == b).map(run).collect())
}
