//! Which quads each view draws.

use std::ops::Range;

use bevy::camera::primitives::Frustum;
use bevy::pbr::LightEntity;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{BufferUsages, RawBufferVec};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ExtractedView;
use voxweir_runtime::voxel::Face;

use super::Layer;
use super::extract::{RenderWorld, RenderWorlds};
use super::order::Depth;
use super::resident::Resident;

/// An instance draws up to this many quads of one chunk. So one plain draw serves any number of chunks, on any backend.
pub(super) const QUADS_A_BATCH: u32 = 32;

/// bindings.wgsl gives a batch's fields.
const COUNT_SHIFT: u32 = 26;
const IS_SORTED: u32 = 1 << 31;

/// An orthographic view is taken to have its eye this many blocks behind it.
const DISTANT: f32 = 1e8;

#[derive(Resource)]
pub(super) struct Lists {
    /// By the view's entity, and the layer's in the main world.
    pub(super) draws: HashMap<(Entity, Entity), Draw>,
    pub(super) batches: RawBufferVec<[u32; 2]>,
    /// Translucent records, in order for their views.
    pub(super) sorted: RawBufferVec<[u32; 2]>,
}

pub(super) struct Draw {
    pub(super) world: Entity,
    pub(super) batches: Range<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self {
            draws: default(),
            batches: RawBufferVec::new(BufferUsages::VERTEX),
            sorted: RawBufferVec::new(BufferUsages::STORAGE),
        }
    }
}

/// A view, in blocks from a world's anchor.
struct Sight {
    planes: [Vec4; 6],
    eye: Vec3,
}

/// A mesh in a view's frustum.
struct Seen<'a> {
    mesh: &'a Resident,
    depth: Depth,
    /// In the chunk's voxels.
    eye: Vec3,
}

impl Sight {
    fn new(view: &ExtractedView, frustum: &Frustum, is_camera: bool, world: &RenderWorld) -> Self {
        let scene_from_local = world.uniform.scene_from_local;
        let mut planes = frustum.half_spaces.map(|half| {
            let normal = Mat3::from_mat4(scene_from_local).transpose() * Vec3::from(half.normal());
            normal.extend(half.d() + half.normal().dot(scene_from_local.w_axis.truncate().into()))
        });
        let is_orthographic = view.clip_from_view.w_axis.w == 1.0;
        if is_camera && !is_orthographic {
            // The projection has no far plane.
            planes[5] = Vec4::W;
        }
        let local_from_scene = scene_from_local.inverse();
        let mut eye = local_from_scene.transform_point3(view.world_from_view.translation());
        if is_orthographic {
            eye += local_from_scene
                .transform_vector3(*view.world_from_view.back())
                .normalize_or_zero()
                * DISTANT;
        }
        Self { planes, eye }
    }

    fn see<'a>(&self, mesh: &'a Resident, world: &RenderWorld) -> Option<Seen<'a>> {
        let (origin, anchor) = (
            IVec3::from(mesh.key.origin().to_array()),
            world.uniform.anchor,
        );
        let (corner, width) = (
            origin.saturating_sub(anchor).as_vec3(),
            mesh.key.voxel_width() as f32,
        );
        let [low, high] = mesh.bounds.map(|it| it.as_vec3());
        let centre = corner + (low + high) * (0.5 * width);
        let half = ((high - low) * 0.5 + 0.125 + world.tables.overhang) * width;
        let is_outside = |plane: &Vec4| {
            plane.truncate().dot(centre) + plane.truncate().abs().dot(half) + plane.w < 0.0
        };
        (!self.planes.iter().any(is_outside)).then(|| Seen {
            mesh,
            depth: Depth::new(origin, anchor.saturating_add(self.eye.floor().as_ivec3())),
            eye: (self.eye - corner) / width,
        })
    }
}

impl Seen<'_> {
    /// The facings of which some quad may look at the eye.
    fn facings(&self) -> impl Iterator<Item = Face> {
        let [low, high] = self.mesh.bounds.map(|it| it.as_vec3());
        Face::ALL
            .into_iter()
            .filter(move |face| match face.is_positive() {
                true => self.eye[face.axis()] > low[face.axis()],
                false => self.eye[face.axis()] < high[face.axis()],
            })
    }
}

impl Lists {
    fn add_run(&mut self, mesh: &Resident, run: Range<u32>, flags: u32) {
        let batches = run.clone().step_by(QUADS_A_BATCH as usize).map(|first| {
            let count = (run.end - first).min(QUADS_A_BATCH);
            [
                mesh.place.offset,
                first | (count - 1) << COUNT_SHIFT | flags,
            ]
        });
        self.batches.extend(batches);
    }

    fn add_mesh(&mut self, layer: Layer, seen: &Seen) {
        let mesh = seen.mesh;
        match (layer, &mesh.sorter) {
            (Layer::Opaque, _) => seen
                .facings()
                .for_each(|face| self.add_run(mesh, mesh.plain(face), 0)),
            (Layer::CutOut, _) => {
                seen.facings()
                    .for_each(|face| self.add_run(mesh, mesh.cut_outs(face), 0));
                self.add_run(mesh, mesh.opaque_shapes(), 0);
            }
            (Layer::Translucent, None) => mesh
                .translucent()
                .into_iter()
                .for_each(|run| self.add_run(mesh, run, 0)),
            (Layer::Translucent, Some(sorter)) => {
                let first = self.sorted.len() as u32;
                sorter.sort(seen.eye.into(), self.sorted.values_mut());
                self.add_run(mesh, first..self.sorted.len() as u32, IS_SORTED);
            }
        }
    }
}

pub(super) fn list_quads(
    views: Query<
        (Entity, &ExtractedView, &Frustum, Has<Camera3d>),
        Or<(With<Camera3d>, With<LightEntity>)>,
    >,
    worlds: Res<RenderWorlds>,
    mut lists: ResMut<Lists>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    lists.draws.clear();
    lists.batches.clear();
    lists.sorted.clear();
    // A binding cannot be empty.
    lists.sorted.push([0; 2]);

    let mut seen = Vec::new();
    for (&entity, world) in worlds.0.iter().filter(|(_, world)| world.is_visible) {
        for (view_entity, view, frustum, is_camera) in &views {
            let sight = Sight::new(view, frustum, is_camera, world);
            seen.clear();
            seen.extend(
                world
                    .store
                    .residents
                    .iter()
                    .filter_map(|mesh| sight.see(mesh, world)),
            );
            if is_camera {
                seen.sort_unstable_by_key(|it| it.depth);
            }
            for layer in Layer::ALL {
                let first = lists.batches.len() as u32;
                match layer {
                    Layer::Translucent if !is_camera => {}
                    Layer::Translucent => {
                        seen.iter().rev().for_each(|it| lists.add_mesh(layer, it))
                    }
                    _ => seen.iter().for_each(|it| lists.add_mesh(layer, it)),
                }
                let batches = first..lists.batches.len() as u32;
                if let Some(stand_in) = world.layers[layer as usize].filter(|_| !batches.is_empty())
                {
                    lists.draws.insert(
                        (view_entity, stand_in),
                        Draw {
                            world: entity,
                            batches,
                        },
                    );
                }
            }
        }
    }

    let Lists {
        batches, sorted, ..
    } = &mut *lists;
    for list in [batches, sorted] {
        list.reserve(list.len().next_power_of_two(), &device);
        list.write_buffer(&device, &queue);
    }
}
