//! Culling with the tree, against looking at every chunk.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use proptest::prelude::*;
use voxweir_mesh::{Quad, QuadMesh};
use voxweir_voxel::{BlockId, BlockPos, BlockRegistry, Face, Ray, VoxelPos};

use super::frustum::Frustum;
use super::*;
use crate::testing::{mesh_of, seeded};
use crate::{Backdrop, Camera, View};

const SIZE: [u32; 2] = [160, 90];

struct Rig {
    scene: Scene,
    model: BTreeMap<ChunkKey, Drawable>,
}

impl Rig {
    fn new() -> Self {
        Self {
            scene: Scene::with_capacity(0),
            model: BTreeMap::new(),
        }
    }

    fn set(&mut self, key: ChunkKey, mesh: Option<&QuadMesh>) {
        let placement = Placement {
            page: Page::new(Memory::Device, key.octant() / 4),
            first_quad: 100,
        };
        let drawable = mesh.map(|mesh| {
            let mut drawable = Drawable::new(key, mesh);
            drawable.place(placement);
            drawable
        });
        self.model.remove(&key);
        self.model.extend(drawable.map(|drawable| (key, drawable)));
        let cell = self.scene.hold(key);
        let new = drawable.map(|drawable| self.scene.add(drawable, None));
        if let Some(old) = self.scene.show(key, cell, new) {
            self.scene.remove(old);
        }
    }

    /// Adds the chunk. If it is there, a mesh of an even number of quads replaces it, and any other
    /// removes it.
    fn toggle(&mut self, key: ChunkKey, mesh: &QuadMesh) {
        let is_set = !self.model.contains_key(&key) || mesh.quads().len().is_multiple_of(2);
        self.set(key, is_set.then_some(mesh));
    }

    /// Runs a frame, checks it against a test of every chunk, and returns the chunks in their order.
    fn cull_and_compare(&mut self, view: &View) -> Vec<ChunkKey> {
        self.scene.cull(view, SIZE, false);
        let mut drawn = Vec::new();
        self.scene.tint(Box::new(|key| {
            drawn.push(key);
            None
        }));
        let frustum = Frustum::new(view, SIZE);
        let is_seen = |drawable: &&Drawable| frustum.sees(drawable.bounds());
        let seen: Vec<_> = self
            .model
            .values()
            .filter(is_seen)
            .map(|it| it.key)
            .collect();
        let mut sorted = drawn.clone();
        sorted.sort_unstable();
        assert_eq!(sorted, seen, "{view:?}");
        assert_eq!(self.scene.meshes, self.model.len() as u64);
        drawn
    }
}

/// Its box is its whole chunk.
fn filling_mesh() -> QuadMesh {
    let corners = [(0, Face::NegX), (31, Face::PosX)];
    let quad = |(c, face)| Quad::new(VoxelPos::new(c, c, c), face, [1, 1], BlockId::new(1));
    QuadMesh::from_quads(corners.map(quad), &BlockRegistry::new())
}

fn key_near(position: [f64; 3], level: u8, offset: [i32; 3]) -> ChunkKey {
    ChunkKey::containing(BlockPos::from(position.map(|c| c as i32)), level).offset(offset)
}

/// The leaf that holds a block, in an octree whose nodes are split at random.
fn leaf(block: BlockPos, seed: i32) -> ChunkKey {
    let is_leaf = |key: &ChunkKey| {
        let [x, y, z] = key.coords();
        key.level() == 0 || (x ^ (y * 3) ^ (z * 7) ^ seed ^ i32::from(key.level())) % 3 == 0
    };
    let mut keys = (0..4).rev().map(|level| ChunkKey::containing(block, level));
    keys.find(is_leaf).unwrap()
}

#[test]
fn the_list_is_kept_only_while_the_scene_and_the_view_stay_the_same() {
    let (mut rig, key) = (Rig::new(), ChunkKey::new(0, [0, 0, -3]));
    let mut view = View::new(Camera::new([16.0; 3], 0.0, 0.0));
    let mut revision = 0;
    let mut is_rebuilt = |rig: &mut Rig, view: &View, size| {
        rig.scene.cull(view, size, false);
        std::mem::replace(&mut revision, rig.scene.list().revision) != revision
    };
    assert!(is_rebuilt(&mut rig, &view, SIZE));
    view.seconds += 1.0;
    assert!(!is_rebuilt(&mut rig, &view, SIZE));
    for mesh in [Some(&mesh_of(6, 1)), None] {
        rig.set(key, mesh);
        assert!(is_rebuilt(&mut rig, &view, SIZE));
    }
    let changes: [fn(&mut View); 5] = [
        |view| view.camera.position[1] += 0.1,
        |view| view.camera.yaw += 0.1,
        |view| view.camera.field_of_view += 0.1,
        |view| view.cull_caves = false,
        |view| {
            view.backdrop = Backdrop::Sky {
                fog_distance: Some(9.0),
            }
        },
    ];
    for change in changes {
        change(&mut view);
        assert!(is_rebuilt(&mut rig, &view, SIZE));
    }
    assert!(is_rebuilt(&mut rig, &view, [90, 90]));
}

fn views() -> impl Strategy<Value = View> {
    let coordinate = || {
        (
            prop::sample::select(&[0.0, 0.0, 40_000.0, -1.07e9, 1.07e9]),
            -50.0..50.0,
        )
            .prop_map(|(a, b)| a + b)
    };
    let fog = prop::option::of(50.0..2000.0);
    (
        [coordinate(), coordinate(), coordinate()],
        -180.0..180.0,
        -90.0..90.0,
        fog,
    )
        .prop_map(|(eye, yaw, pitch, fog_distance)| View {
            backdrop: Backdrop::Sky { fog_distance },
            ..View::new(Camera::new(eye, yaw, pitch))
        })
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_tree_agrees_with_brute_force_as_chunks_stream_and_the_eye_jumps(
        stops in prop::collection::vec((views(), 1..4_usize), 1..8),
        changes in prop::collection::vec((0..4_u8, prop::array::uniform3(-4..4), 1..8_usize), 700),
    ) {
        let mut rig = Rig::new();
        let mut changes = changes.iter().cycle();
        for (view, frames) in stops {
            for _ in 0..frames {
                for &(level, offset, quads) in changes.by_ref().take(300) {
                    rig.toggle(key_near(view.camera.position, level, offset), &mesh_of(quads, 1));
                }
                let drawn = rig.cull_and_compare(&view);
                let mut fresh = Rig::new();
                for key in drawn.iter().rev() {
                    fresh.set(*key, Some(&filling_mesh()));
                }
                prop_assert_eq!(fresh.cull_and_compare(&view), drawn);
            }
        }
        for key in rig.model.keys().copied().collect::<Vec<_>>() {
            rig.set(key, None);
        }
        prop_assert!(rig.scene.octree.roots.is_empty() && rig.scene.quads + rig.scene.faces == 0);
    }

    #[test]
    fn a_ray_meets_chunks_of_any_level_in_the_order_of_drawing(
        rays in prop::collection::vec((prop::array::uniform3(-300.0..300.0), 0.0..360.0, -90.0..90.0, 0..1000), 10),
    ) {
        for (eye, yaw, pitch, seed) in rays {
            let camera = Camera::new(eye, yaw, pitch);
            let mut met = Vec::new();
            let visit = |block| {
                met.push(leaf(block, seed));
                Some(BlockId::AIR)
            };
            Ray::new(eye, camera.forward()).unwrap().cast(800.0, visit, |_| false);
            met.dedup();
            let mut rig = Rig::new();
            met.iter().for_each(|&key| rig.set(key, Some(&filling_mesh())));
            prop_assert!(met.len() > 1);
            prop_assert_eq!(rig.cull_and_compare(&View::new(camera)), met);
        }
    }

    #[test]
    fn no_quad_that_can_be_seen_is_culled(view in views(), level in 0..3_u8) {
        let mesh = mesh_of(24, 1);
        let mut hidden_and_culled = 0;
        for index in 0..125 {
            let key = key_near(view.camera.position, level, [index % 5 - 2, index / 5 % 5 - 2, index / 25 - 2]);
            let mut rig = Rig::new();
            rig.toggle(key, &mesh);
            rig.cull_and_compare(&view);
            let quads_of = |draw: &DrawCommand| (draw.vertex_offset as usize / 4 - 100..).take(draw.index_count as usize / 6);
            let drawn: BTreeSet<usize> = rig.scene.list().commands().iter().flat_map(quads_of).collect();
            for (number, &quad) in mesh.quads().iter().enumerate() {
                prop_assert!(drawn.contains(&number) || !shows_a_corner(&view, key, quad));
            }
            hidden_and_culled += mesh.quads().len() - drawn.len();
        }
        prop_assert!(hidden_and_culled > 125 * 24 / 2);
    }
}

fn shows_a_corner(view: &View, key: ChunkKey, quad: Quad) -> bool {
    let camera = view.camera;
    quad.corners().into_iter().any(|corner| {
        let corner =
            DVec3::from(corner.map(f64::from)) + DVec3::from(key.coords().map(f64::from)) * 32.0;
        let offset = corner * f64::from(key.voxel_width()) - DVec3::from(camera.position);
        let along = |axis: [f64; 3]| offset.dot(axis.into());
        let [across, above] = camera
            .half_tangents(SIZE)
            .map(|tangent| tangent * along(camera.forward()));
        along(quad.face().normal().map(f64::from)) < 0.0
            && along(camera.right()).abs() < across
            && along(camera.up()).abs() < above
            && view
                .fog_distance()
                .is_none_or(|reach| offset.length() < reach)
    })
}
