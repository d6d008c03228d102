//! A frame of each world.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use voxweir_runtime::world::Viewer;
use voxweir_runtime::{Frame, MemoryGovernor, Sight};

use crate::messages::Writers;
use crate::outbox::Outbox;
use crate::viewer::{gaze, is_only_too_far};
use crate::{
    ColliderRange, Placement, ViewCompleted, VoxelError, VoxelViewer, VoxelWorld, WorldFailed,
    WorldNotice,
};

/// How much of a frame a world may spend on waiting edits, and then again on its update.
const TIME_A_FRAME: Duration = Duration::from_millis(1);

/// It is there if the app has a renderer.
#[derive(Resource)]
pub(crate) struct WantsMeshes;

#[derive(Default)]
pub(crate) struct Streaming {
    pub(crate) outbox: Outbox,
    /// The last update's.
    pub(crate) viewers: Vec<Viewer>,
    /// The farthest that any of them sees.
    sight: Option<Sight>,
    pub(crate) is_complete: bool,
    governor: MemoryGovernor,
    /// Whether the last frame reported a fault that would otherwise be reported in every frame.
    has_standing_fault: bool,
}

pub(crate) fn update_worlds(
    mut worlds: Query<(Entity, &mut VoxelWorld, &Placement)>,
    eyes: Query<(Ref<VoxelViewer>, &GlobalTransform, Option<&Projection>)>,
    bodies: Query<(&ColliderRange, &GlobalTransform)>,
    wants_meshes: Option<Res<WantsMeshes>>,

    mut writers: Writers,
) {
    for (entity, mut world, placement) in &mut worlds {
        let world = world.bypass_change_detection();
        let streaming = &mut world.streaming;
        let place =
            |transform: &GlobalTransform| placement.to_blocks(transform.translation()).to_array();
        let (mut viewers, mut fault) = (Vec::new(), None);
        let mut add = |viewer| match viewer {
            Ok(viewer) => viewers.push(viewer),
            Err(error) if is_only_too_far(&error) => {}
            Err(error) => fault = Some(VoxelError::from(error)),
        };

        streaming.sight = None;
        for (eye, transform, projection) in eyes
            .iter()
            .filter(|(eye, ..)| eye.world.is_none_or(|it| it == entity))
        {
            if eye.is_changed() {
                streaming.governor.forget_failures();
            }
            let asked = Viewer::new(place(transform), eye.view_distance.into())
                .and_then(|viewer| viewer.with_detail_distance(eye.detail_distance.into()));
            let allowed = asked.and_then(|asked| match wants_meshes {
                Some(_) => streaming.fit(eye.sight()).viewer(asked.position()),
                None => Viewer::new(asked.position(), asked.detail_distance())
                    .map(Viewer::without_meshes),
            });
            add(allowed.map(|it| it.with_gaze(gaze(projection, transform, placement))));
        }
        for (range, transform) in &bodies {
            add(range.viewer(place(transform)));
        }

        let deadline = Instant::now() + TIME_A_FRAME;
        world.backlog.offer_until(&mut world.inner, deadline);
        while world.inner.step() && Instant::now() < deadline {}
        let frame = Frame::new(&viewers).with_time(TIME_A_FRAME);
        frame.run(&mut world.inner, &mut streaming.outbox, |_, _| ());
        streaming.viewers = viewers;

        if let Some(sight) = streaming.sight {
            match streaming
                .governor
                .follow(&world.inner.stats(), &streaming.outbox, sight)
            {
                Ok(Some(step)) => {
                    info!("voxel world {entity}: {}, to fit in GPU memory", step.loss)
                }
                Ok(None) => {}
                Err(error) => fault = Some(error.into()),
            }
        }
        if !std::mem::replace(&mut streaming.has_standing_fault, fault.is_some())
            && let Some(fault) = fault
        {
            writers.failure(entity, fault);
        }
        report(entity, world, &mut writers);
    }
}

impl Streaming {
    /// Cuts a viewer's sight to what fits in memory.
    fn fit(&mut self, asked: Sight) -> Sight {
        let allowed = asked.within(self.governor.limit());
        let farthest = self.sight.get_or_insert(allowed);
        farthest.view_distance = farthest.view_distance.max(allowed.view_distance);
        farthest.detail_distance = farthest.detail_distance.max(allowed.detail_distance);
        allowed
    }
}

fn report(entity: Entity, world: &mut VoxelWorld, writers: &mut Writers) {
    for event in world.inner.events(&mut world.events) {
        writers.event(entity, event);
    }
    while let Some(notice) = world.inner.pop_notice() {
        writers.notices.write(WorldNotice {
            world: entity,
            notice,
        });
    }
    while let Some(error) = world.inner.pop_error() {
        writers.failure(entity, error);
    }
    for refusal in world.backlog.refusals.drain(..) {
        writers.failure(entity, refusal);
    }
    let outbox = &world.streaming.outbox;
    let is_shown = outbox.groups.is_empty()
        && !outbox.memory.is_at_cap
        && world.streaming.governor.is_at_rest();
    let is_complete = is_shown && world.inner.stats().is_complete && world.waiting_edits() == 0;
    if !std::mem::replace(&mut world.streaming.is_complete, is_complete) && is_complete {
        writers.completed.write(ViewCompleted { world: entity });
    }
}

/// An app that could not save exits with an error.
pub(crate) fn flush_worlds(
    mut worlds: Query<(Entity, &mut VoxelWorld)>,
    mut failures: MessageWriter<WorldFailed>,
    mut commands: Commands,
) {
    for (entity, mut world) in &mut worlds {
        if let Err(error) = world.flush() {
            failures.write(WorldFailed::logged(entity, error));
            commands.write_message(AppExit::error());
        }
    }
}
