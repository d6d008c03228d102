//! Solid blocks as boxes, for any physics plugin.

use std::time::{Duration, Instant};

use bevy::math::DVec3;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use voxweir_runtime::voxel::{
    BlockBox, BlockPos, CHUNK_SIZE, ChunkKey, CollisionBox, Face, Surroundings,
};
use voxweir_runtime::world::{BlockChanges, Viewer, ViewerError};

use crate::viewer::is_only_too_far;
use crate::voxel_world::Identity;
use crate::{BlocksChanged, MessagesMissed, Placement, StaysPut, VoxelSystems, VoxelWorld};

/// How much of a frame a world may spend on chunks that have just come into range.
const TIME_A_FRAME: Duration = Duration::from_micros(500);

/// A chunk gets its collider this many blocks before it is in range, so that a moving body stays ready.
const LEAD: f64 = 8.0;

/// It keeps it until it is this many blocks out of range.
const SLACK: f64 = 24.0;

/// Keeps a [`VoxelCollider`] for every chunk within this many blocks of its entity, in every world, whether
/// or not a viewer is near. The default is 16, and the most is 256.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct ColliderRange(pub f32);

impl Default for ColliderRange {
    fn default() -> Self {
        Self(16.0)
    }
}

impl ColliderRange {
    /// It loads a little more than the range, since a fence's shape depends on the block beside it.
    pub(crate) fn viewer(self, position: [f64; 3]) -> Result<Viewer, ViewerError> {
        match self.0 {
            0.0..=256.0 => Ok(
                Viewer::new(position, f64::from(self.0) + LEAD + CHUNK_SIZE as f64)?
                    .without_meshes(),
            ),
            _ => Err(ViewerError::Distance(self.0.into())),
        }
    }
}

/// It is on an entity while all the colliders in its [`ColliderRange`] exist. Hold a body still without it, or the
/// body may fall through ground that is still loading.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct CollidersReady;

/// The solid blocks of one chunk. Its entity has no parent, and its [`Transform`] puts the boxes in the scene.
///
/// It changes in the frame that applies an edit, and its entity goes when it is out of range or has no boxes.
///
/// ```
/// # use bevy::prelude::*;
/// # use voxweir_bevy::prelude::*;
/// # #[derive(Component)] struct Compound(Vec<(Vec3, Cuboid)>);
/// fn give_to_physics(changed: Query<(Entity, &VoxelCollider), Changed<VoxelCollider>>, mut commands: Commands) {
///     for (entity, collider) in &changed {
///         commands.entity(entity).insert(Compound(collider.cuboids().collect()));
///     }
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, StaysPut)]
pub struct VoxelCollider {
    chunk: ChunkKey,
    boxes: Vec<CollisionBox>,
}

impl VoxelCollider {
    /// Which chunk it is.
    pub fn chunk(&self) -> ChunkKey {
        self.chunk
    }

    /// Each box's centre and size, in its entity's own space. Neighbouring blocks are merged.
    pub fn cuboids(&self) -> impl ExactSizeIterator<Item = (Vec3, Cuboid)> {
        self.boxes.iter().map(|it| {
            (
                it.centre().into(),
                Cuboid {
                    half_size: it.half_extents().into(),
                },
            )
        })
    }
}

/// The world that a [`VoxelCollider`] is part of.
#[derive(Component, Clone, Copy, Debug)]
#[relationship(relationship_target = Colliders)]
pub struct ColliderOf(pub Entity);

/// A world's [`VoxelCollider`]s, which are despawned with it.
#[derive(Component, Debug)]
#[relationship_target(relationship = ColliderOf, linked_spawn)]
pub struct Colliders(Vec<Entity>);

#[derive(Component, Default)]
struct Built {
    identity: Option<Identity>,
    /// The chunks whose boxes have been made, with their entities if they have any boxes.
    chunks: HashMap<ChunkKey, Option<Entity>>,
    /// Those of them that have changed since.
    stale: HashSet<ChunkKey>,
}

pub(crate) fn plugin(app: &mut App) {
    let systems = (forget_old_worlds, note_changes, build, mark_ready_bodies).chain();
    app.register_required_components::<VoxelWorld, Built>()
        .add_systems(PostUpdate, systems.in_set(VoxelSystems::Colliders));
}

/// A world can be removed, or replaced by another.
fn forget_old_worlds(mut worlds: Query<(Option<&VoxelWorld>, &mut Built)>, mut commands: Commands) {
    for (world, mut built) in &mut worlds {
        let identity = world.map(|it| &it.identity);
        if built.identity.as_ref() != identity {
            let old = std::mem::replace(
                &mut *built,
                Built {
                    identity: identity.cloned(),
                    ..default()
                },
            );
            for collider in old.chunks.into_values().flatten() {
                commands.entity(collider).try_despawn();
            }
        }
    }
}

fn note_changes(
    mut worlds: Query<(&VoxelWorld, &mut Built)>,
    mut changed: MessageReader<BlocksChanged>,
    mut missed: MessageReader<MessagesMissed>,
) {
    for BlocksChanged { world, changes } in changed.read() {
        if let Ok((world, mut built)) = worlds.get_mut(*world) {
            built.note(changes, world.blocks().has_models());
        }
    }
    for MessagesMissed { world } in missed.read() {
        if let Ok((_, mut built)) = worlds.get_mut(*world) {
            built.stale = built.chunks.keys().copied().collect();
        }
    }
}

impl Built {
    fn note(&mut self, changes: &BlockChanges, can_blocks_join: bool) {
        let key = changes.chunk();
        if self.chunks.contains_key(&key) {
            self.stale.insert(key);
        }
        for face in Face::ALL.into_iter().filter(|_| can_blocks_join) {
            let beside = key.neighbour(face);
            let touches = |position: BlockPos| beside.bounds().contains(position.neighbour(face));
            if self.chunks.contains_key(&beside) && changes.iter().any(|it| touches(it.position)) {
                self.stale.insert(beside);
            }
        }
    }
}

/// A body's range in one world.
#[derive(Clone, Copy)]
struct Ball {
    centre: DVec3,
    radius: f64,
}

impl Ball {
    fn new(
        range: &ColliderRange,
        body: &GlobalTransform,
        world: &Placement,
    ) -> Result<Self, ViewerError> {
        let centre = world.to_blocks(body.translation());
        range.viewer(centre.to_array())?;
        Ok(Self {
            centre,
            radius: range.0.into(),
        })
    }

    fn distance_to(self, chunk: ChunkKey) -> f64 {
        chunk.distance_squared(self.centre.to_array()).sqrt()
    }

    fn chunks(self) -> impl Iterator<Item = ChunkKey> {
        let [low, high] = [-self.radius, self.radius]
            .map(|it| BlockPos::containing((self.centre + it).to_array()));
        let around = ChunkKey::covering(BlockBox::new(low, high), 0);
        around.filter(move |&key| {
            key.origin().is_within_limit() && self.distance_to(key) <= self.radius
        })
    }
}

fn build(
    mut worlds: Query<(Entity, &VoxelWorld, Ref<Placement>, &mut Built)>,
    bodies: Query<(&ColliderRange, &GlobalTransform)>,
    mut colliders: Query<&mut VoxelCollider>,
    mut commands: Commands,
) {
    for (entity, world, placement, built) in &mut worlds {
        let Built { chunks, stale, .. } = built.into_inner();
        let balls: Vec<Ball> = bodies
            .iter()
            .filter_map(|(range, body)| Ball::new(range, body, &placement).ok())
            .collect();
        let transforms = |key: ChunkKey| {
            let transform =
                Transform::from_matrix(placement.scene_from(key.origin().to_array().into()));
            (transform, GlobalTransform::from(transform))
        };
        chunks.retain(|&key, collider| {
            let is_kept = balls
                .iter()
                .any(|ball| ball.distance_to(key) <= ball.radius + SLACK);
            match *collider {
                Some(collider) if !is_kept => commands.entity(collider).try_despawn(),
                Some(collider) if placement.is_changed() => {
                    _ = commands.entity(collider).try_insert(transforms(key))
                }
                _ => {}
            }
            is_kept
        });
        stale.retain(|key| chunks.contains_key(key));

        let in_range = balls.iter().flat_map(|&ball| {
            Ball {
                radius: ball.radius + LEAD,
                ..ball
            }
            .chunks()
            .map(move |key| (ball.distance_to(key) as u32, key))
        });
        let mut missing: Vec<_> = in_range
            .filter(|(_, key)| !chunks.contains_key(key))
            .collect();
        missing.sort_unstable();
        let urgent: Vec<_> = stale.iter().copied().collect();
        let deadline = Instant::now() + TIME_A_FRAME;
        let in_time = missing
            .iter()
            .enumerate()
            .take_while(|&(index, _)| index == 0 || Instant::now() < deadline);

        for key in urgent.into_iter().chain(in_time.map(|(_, &(_, key))| key)) {
            let is_due = stale.contains(&key) || !chunks.contains_key(&key);
            let Some(new) = is_due.then(|| collider_of(world, key)).flatten() else {
                continue;
            };
            stale.remove(&key);
            let slot = chunks.entry(key).or_default();
            match (
                slot.and_then(|it| colliders.get_mut(it).ok()),
                new.boxes.is_empty(),
            ) {
                (Some(mut old), false) => _ = old.set_if_neq(new),
                (None, false) => {
                    *slot = Some(
                        commands
                            .spawn((new, ColliderOf(entity), transforms(key)))
                            .id(),
                    )
                }
                (_, true) => slot
                    .take()
                    .into_iter()
                    .for_each(|it| commands.entity(it).try_despawn()),
            }
        }
    }
}

/// `None` until the chunk, and any block outside it that matters, is loaded.
fn collider_of(world: &VoxelWorld, chunk: ChunkKey) -> Option<VoxelCollider> {
    let surroundings = Surroundings::new(world.blocks(), |at| world.inner.block(at));
    let boxes = surroundings
        .collision_boxes(chunk, world.inner.chunk(chunk)?)
        .ok()?;
    Some(VoxelCollider { chunk, boxes })
}

fn mark_ready_bodies(
    worlds: Query<(&Placement, &Built), With<VoxelWorld>>,
    bodies: Query<(
        Entity,
        &ColliderRange,
        &GlobalTransform,
        Has<CollidersReady>,
    )>,
    mut commands: Commands,
) {
    for (entity, range, body, was_ready) in &bodies {
        let is_ready = !worlds.is_empty()
            && worlds.iter().all(
                |(placement, built)| match Ball::new(range, body, placement) {
                    Ok(ball) => ball.chunks().all(|key| built.chunks.contains_key(&key)),
                    Err(error) => is_only_too_far(&error),
                },
            );
        match (was_ready, is_ready) {
            (false, true) => _ = commands.entity(entity).try_insert(CollidersReady),
            (true, false) => _ = commands.entity(entity).try_remove::<CollidersReady>(),
            _ => {}
        }
    }
}
