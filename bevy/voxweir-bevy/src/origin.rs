//! Keeps the scene's origin near the camera, where `f32` is precise.

use bevy::light::Atmosphere;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use crate::streaming::WantsMeshes;
use crate::{VoxelSystems, VoxelViewer};

/// The origin moves in multiples of this, so that moving it rounds no nearby position.
const STEP: f64 = 64.0;

/// Where the scene's origin is.
///
/// A [`Transform`] is in *scene* space, and the *absolute* position is that plus the origin's. When the camera strays
/// from the origin along an axis, the origin moves to it along that axis, and every entity with no parent moves back by as much, unless it
/// [stays put](StaysPut). The camera is the [`OriginAnchor`], or else the first active one that is a [`VoxelViewer`].
/// Failing that, in an app that draws, it is the first viewer.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct FloatingOrigin {
    /// How far the camera may stray along an axis: 1,024 by default. Infinity keeps the origin still.
    pub max_distance: f32,
    position: DVec3,
}

impl Default for FloatingOrigin {
    fn default() -> Self {
        Self {
            max_distance: 1024.0,
            position: DVec3::ZERO,
        }
    }
}

impl FloatingOrigin {
    /// The absolute position of a point in the scene.
    pub fn to_absolute(&self, point: Vec3) -> DVec3 {
        self.position + point.as_dvec3()
    }

    /// Where an absolute position is in the scene.
    pub fn to_scene(&self, position: DVec3) -> Vec3 {
        (position - self.position).as_vec3()
    }
}

/// The origin has moved. Subtract `by` from any scene position that is kept outside a [`Transform`].
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct OriginMoved {
    /// How far it went.
    pub by: DVec3,
}

/// The entity that the [origin](FloatingOrigin) follows, in place of the camera.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct OriginAnchor;

/// Keeps an entity's [`Transform`] as it is when the [origin](FloatingOrigin) moves, as a 2D camera and its sprites need.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct StaysPut;

/// The absolute position of an entity with no parent, which stays exact however far away the [origin](FloatingOrigin) goes.
///
/// Insert a [new](Self::new) one to teleport the entity. After that, or if it is the default, it follows the entity's [`Transform`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct ExactPosition {
    position: DVec3,
    link: Link,
}

/// Which of an [`ExactPosition`] and its [`Transform`] is the truth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Link {
    #[default]
    TransformLeads,
    PositionLeads,
    /// The position leads until the translation is something else.
    Agreed(Vec3),
}

impl ExactPosition {
    /// Puts an entity here, whatever its translation is.
    pub fn new(position: DVec3) -> Self {
        Self {
            position,
            link: Link::PositionLeads,
        }
    }

    /// The position, as of the last [`VoxelSystems::MoveOrigin`].
    pub fn get(&self) -> DVec3 {
        self.position
    }

    fn place(&mut self, transform: &mut Transform, origin: &FloatingOrigin) {
        transform.translation = origin.to_scene(self.position);
        self.link = Link::Agreed(transform.translation);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let systems = (reconcile, follow_anchor, shift_scene).chain();
    app.init_resource::<FloatingOrigin>()
        .add_message::<OriginMoved>()
        .add_systems(PostUpdate, systems.in_set(VoxelSystems::MoveOrigin));
}

fn reconcile(
    mut roots: Query<(&mut ExactPosition, &mut Transform), Without<ChildOf>>,
    origin: Res<FloatingOrigin>,
) {
    for (mut exact, mut transform) in &mut roots {
        match exact.link {
            Link::Agreed(translation) if translation == transform.translation => {}
            Link::PositionLeads => exact.place(&mut transform, &origin),
            _ => {
                exact.position = origin.to_absolute(transform.translation);
                exact.link = Link::Agreed(transform.translation);
            }
        }
    }
}

fn follow_anchor(
    anchors: Query<Entity, With<OriginAnchor>>,
    viewers: Query<(Entity, Option<&Camera>), With<VoxelViewer>>,
    (parents, unmoved): (Query<&ChildOf>, Query<(), With<StaysPut>>),
    renderer: Option<Res<WantsMeshes>>,
    transforms: TransformHelper,
    mut origin: ResMut<FloatingOrigin>,
    mut moves: MessageWriter<OriginMoved>,
) {
    // The origin would never catch up with one that stays put.
    let can_move = |&entity: &Entity| !unmoved.contains(parents.root_ancestor(entity));
    // A server's viewers are its players, of whom none is special.
    let is_eye = |camera: Option<&Camera>| camera.map_or(renderer.is_some(), |it| it.is_active);
    let eyes = viewers
        .iter()
        .filter(|(entity, camera)| can_move(entity) && is_eye(*camera));
    let first_eye = eyes
        .min_by_key(|&(entity, camera)| (camera.map_or(isize::MAX, |it| it.order), entity.index()));
    let anchor = anchors
        .iter()
        .find(can_move)
        .or(first_eye.map(|(entity, _)| entity));
    let Some(Ok(anchor)) = anchor.map(|it| transforms.compute_global_transform(it)) else {
        return;
    };
    let from_origin = anchor.translation().as_dvec3();
    let has_strayed = from_origin
        .abs()
        .cmpgt(DVec3::splat(origin.max_distance.into()));
    let by = DVec3::select(
        has_strayed,
        (from_origin / STEP).round() * STEP,
        DVec3::ZERO,
    );
    if by.is_finite() && by != DVec3::ZERO {
        origin.position += by;
        moves.write(OriginMoved { by });
    }
}

fn shift_scene(
    mut roots: Query<(&mut Transform, Option<&mut ExactPosition>, Has<StaysPut>), Without<ChildOf>>,
    mut skies: Query<&mut GlobalTransform, (With<Atmosphere>, Without<Transform>)>,
    origin: Res<FloatingOrigin>,
    mut moves: MessageReader<OriginMoved>,
) {
    for OriginMoved { by } in moves.read() {
        // The default planet stays under the origin, with its ground at an absolute height of zero.
        for mut sky in &mut skies {
            *sky = GlobalTransform::from_xyz(0.0, -by.y as f32, 0.0) * *sky;
        }
        for (mut transform, exact, stays_put) in &mut roots {
            match (exact, stays_put) {
                (Some(mut exact), true) => exact.position += *by,
                (Some(mut exact), false) => exact.place(&mut transform, &origin),
                (None, true) => {}
                (None, false) => {
                    transform.translation = (transform.translation.as_dvec3() - *by).as_vec3()
                }
            }
        }
    }
}
