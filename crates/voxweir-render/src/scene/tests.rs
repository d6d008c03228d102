//! Culling with the tree, against looking at every chunk.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use proptest::prelude::*;
use voxweir_mesh::{Quad, QuadMesh};
use voxweir_voxel::{BlockPos, COORDINATE_LIMIT};

use super::index::REBASED_PER_FRAME;
use super::*;
use crate::testing::{mesh_of, seeded};
use crate::{Backdrop, Camera};

const SIZE: [u32; 2] = [160, 90];

#[derive(Default)]
struct Rig {
    scene: Scene,
    model: BTreeMap<ChunkKey, Drawable>,
    list: DrawList,
}

impl Rig {
    /// Adds the chunk. If it is there, a mesh of an even number of quads replaces it, and any other
    /// removes it.
    fn toggle(&mut self, key: ChunkKey, mesh: &QuadMesh) {
        let placement = Placement {
            page: key.octant() as u32 / 4,
            first_quad: 100,
        };
        let is_set = self.model.remove(&key).is_none() || mesh.quads().len().is_multiple_of(2);
        let drawable = is_set.then(|| Drawable {
            key,
            shape: Shape::of(mesh),
            placement,
        });
        self.model.extend(drawable.map(|drawable| (key, drawable)));
        self.scene.replace(key, drawable, None);
    }

    /// Runs a frame, and returns how many chunks it sees.
    fn cull_and_compare(&mut self, view: &View) -> usize {
        self.scene.cull(view, SIZE, &mut self.list);
        let (frustum, order) = (Frustum::new(view, SIZE), VisibilityOrder::new(&view.camera));
        let mut seen: Vec<_> = self
            .model
            .values()
            .filter(|drawable| frustum.sees(drawable.bounds()))
            .collect();
        seen.sort_by_key(|drawable| order.rank(Address::new(drawable.key, 0)));
        let mut expected = DrawList::default();
        expected.rebuild(&view.camera, seen.iter().copied());
        assert!(self.list == expected, "{view:?}");
        assert_eq!(self.scene.len(), self.model.len());
        seen.len()
    }
}

fn key_near(position: [f64; 3], level: u8, offset: [i32; 3]) -> ChunkKey {
    ChunkKey::containing(BlockPos::from(position.map(|c| c as i32)), level).offset(offset)
}

#[test]
fn a_rebase_is_spread_over_frames_and_culls_rightly_through_a_second_teleport() {
    let far = f64::from(COORDINATE_LIMIT) - 0.5;
    let (home, away) = ([far, -far, far], [-far, 3.0, 70_000.0]);
    let (mut rig, mesh) = (Rig::default(), mesh_of(3, 1));
    for index in 0..2000 {
        rig.toggle(
            key_near(
                [home, away][index as usize % 2],
                0,
                [index % 13 - 6, index / 13 % 13 - 6, index / 169 - 6],
            ),
            &mesh,
        );
    }
    rig.scene.tend_index([0; 3], usize::MAX);
    let mut frames_of_rebasing = 0;
    for frame in 0..20 {
        let (_, left_before) = rig.scene.index.progress();
        let camera = Camera::new(
            if frame < 3 { home } else { away },
            f64::from(frame) * 45.0,
            0.0,
        );
        assert!(rig.cull_and_compare(&View::new(camera)) > 50);
        let (_, left) = rig.scene.index.progress();
        assert!(
            left + REBASED_PER_FRAME as usize
                >= if left > left_before {
                    2000
                } else {
                    left_before
                }
        );
        frames_of_rebasing += usize::from(left > 0);
    }
    assert_eq!(frames_of_rebasing, 2 * (2000 / REBASED_PER_FRAME as usize));
    assert_eq!(
        rig.scene.index.progress(),
        (Camera::new(away, 0.0, 0.0).block(), 0)
    );

    let mut offered = 0;
    let view = View::new(Camera::new(away, -90.0, 0.0));
    rig.scene
        .index
        .visit(&Frustum::new(&view, SIZE), |_| offered += 1);
    assert!(
        offered <= rig.cull_and_compare(&view) + 10,
        "the tree itself culls"
    );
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
        let mut rig = Rig::default();
        let mut changes = changes.iter().cycle();
        for (view, frames) in stops {
            for _ in 0..frames {
                for &(level, offset, quads) in changes.by_ref().take(300) {
                    rig.toggle(key_near(view.camera.position, level, offset), &mesh_of(quads, 1));
                }
                rig.cull_and_compare(&view);
            }
        }
    }

    #[test]
    fn no_quad_that_can_be_seen_is_culled(view in views(), level in 0..3_u8) {
        let mesh = mesh_of(24, 1);
        let mut hidden_and_culled = 0;
        for index in 0..125 {
            let key = key_near(view.camera.position, level, [index % 5 - 2, index / 5 % 5 - 2, index / 25 - 2]);
            let mut rig = Rig::default();
            rig.toggle(key, &mesh);
            rig.cull_and_compare(&view);
            let quads_of = |draw: &DrawCommand| (draw.vertex_offset as usize / 4 - 100..).take(draw.index_count as usize / 6);
            let drawn: BTreeSet<usize> = rig.list.commands().iter().flat_map(quads_of).collect();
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
