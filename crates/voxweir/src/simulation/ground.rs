//! Keeping the chunks around the bodies loaded, wherever the camera goes.

use std::collections::{BTreeMap, HashMap};

use voxweir_mesh::Mesher;
use voxweir_rewind::{Publisher, Subscriber, TimePoint, Update};
use voxweir_voxel::{BaseWorld, BlockBox, CHUNK_SIZE, ChunkKey};
use voxweir_world::{AreaId, World};

use super::physics::{BLOCK, Body};

/// How many blocks below a body are asked for, so that it seldom has to wait as it falls.
const LOOK_DOWN: i64 = 24;
/// A chunk is kept for this many steps after its last use, so that a bounce does not reload it.
const LINGER_STEPS: u64 = 120;

/// The simulator's end, which says what it needs.
pub(super) struct WantedGround {
    map: Publisher<ChunkKey, ()>,
    time: TimePoint,
    last_needed: BTreeMap<ChunkKey, TimePoint>,
}

/// The main thread's end, which has the world hold that.
pub(super) struct HeldGround {
    wanted: Subscriber<ChunkKey, ()>,
    areas: HashMap<ChunkKey, AreaId>,
}

impl WantedGround {
    pub(super) fn new() -> (Self, HeldGround) {
        let map = Publisher::new();
        let held = HeldGround {
            wanted: map.subscribe(),
            areas: HashMap::new(),
        };
        let wanted = Self {
            map,
            time: TimePoint::ZERO,
            last_needed: BTreeMap::new(),
        };
        (wanted, held)
    }

    /// Asks for every chunk that the bodies' next step can read.
    pub(super) fn follow(&mut self, bodies: &[Body]) {
        self.time = self.time.next();
        let mut last = None;
        for reach in bodies.iter().map(chunks_in_reach) {
            if last.replace(reach) == Some(reach) {
                continue;
            }
            let [min, max] = reach;
            for x in min[0]..max[0] + 1 {
                for y in min[1]..max[1] + 1 {
                    for z in min[2]..max[2] + 1 {
                        let key = ChunkKey::new(0, [x, y, z]);
                        if self.last_needed.insert(key, self.time).is_none() {
                            self.map.insert(key, ());
                        }
                    }
                }
            }
        }
        self.last_needed.retain(|key, needed| {
            let is_kept = self.time.get() - needed.get() <= LINGER_STEPS;
            if !is_kept {
                self.map.remove(key);
            }
            is_kept
        });
        self.map.commit(self.time).expect("time has moved on");
    }

    pub(super) fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.last_needed.keys().copied()
    }
}

/// The lowest and the highest chunk's coordinates. A body moves up to a block, and a fence there
/// depends on the next.
fn chunks_in_reach(body: &Body) -> [[i32; 3]; 2] {
    const STRIDE: i64 = BLOCK as i64;
    let chunk = |length: i64, blocks: i64| {
        (length + blocks * STRIDE).div_euclid(CHUNK_SIZE as i64 * STRIDE) as i32
    };
    let [min, max] = body.corners();
    [
        [
            chunk(min[0], -2),
            chunk(min[1], -LOOK_DOWN),
            chunk(min[2], -2),
        ],
        [chunk(max[0], 2), chunk(max[1], 2), chunk(max[2], 2)],
    ]
}

impl HeldGround {
    /// It costs nothing unless the wanted chunks have changed.
    pub(super) fn follow<G: BaseWorld, M: Mesher>(&mut self, world: &mut World<G, M>) {
        let pull = self.wanted.pull_latest().ok();
        let Some(pull) = pull.filter(|pull| pull.update() != Update::Deltas(&[])) else {
            return;
        };
        let wanted = pull.view();
        for (_, area) in self.areas.extract_if(|key, _| !wanted.contains_key(key)) {
            world.release_area(area);
        }
        for (&key, ()) in wanted.iter() {
            self.areas.entry(key).or_insert_with(|| {
                let area = world.load_area(BlockBox::new(key.origin(), key.origin()));
                area.expect("one chunk is not too large")
            });
        }
    }
}
