//! Budgets, the cap, the fallbacks, and pictures that depend on none of them.

use voxweir_mesh::{GreedyMesher, MeshChange, Quad, QuadMesh};
use voxweir_render::{Camera, Picture, RendererOptions, UploadChoice, View};
use voxweir_voxel::{BlockId, ChunkKey, Face, VoxelPos};

use crate::rig::{BACKGROUND, MIB, Rig, centre_of, flat_view, positions};
use crate::scenery::{
    GREEN, GREEN_GLASS, RED, block_shown_by, key, mesh, mesh_of, rubble, sheet, wall,
};

const QUADS_PER_MIB: usize = MIB as usize / size_of::<Quad>();

/// Rubble under water, with a coarse floor that ties in depth with a fine one, and a mesh that is
/// larger than the smallest staging ring.
fn landscape() -> Vec<(ChunkKey, QuadMesh)> {
    let keys = positions([3, 3]).map(|[x, z]| key(x as i32 - 1, 0, z as i32 - 3));
    let mut meshes: Vec<_> = keys
        .clone()
        .map(|key| (key, mesh(key, &rubble(key), GreedyMesher::new())))
        .collect();
    meshes.extend(keys.map(|key| {
        (
            key.offset([0, 1, 0]),
            mesh_of([sheet(Face::PosY, GREEN_GLASS)]),
        )
    }));
    meshes.push((
        ChunkKey::new(1, [0, 0, -3]),
        mesh_of([sheet(Face::PosZ, RED)]),
    ));
    meshes.push((
        key(0, 0, -6),
        mesh_of([Quad::new(
            VoxelPos::new(0, 0, 1),
            Face::PosZ,
            [32, 32],
            GREEN,
        )]),
    ));
    meshes.push((key(-1, 0, -4), wall(GREEN, QUADS_PER_MIB * 3 / 2)));
    meshes
}

/// The landscape's picture, when its meshes arrive in an order and at addresses that `shuffle` picks.
pub(crate) fn landscape_picture(
    shuffle: usize,
    adjust: impl FnOnce(&mut RendererOptions),
) -> Picture {
    let mut rig = Rig::new(adjust);
    let mut meshes = landscape();
    meshes.rotate_left(shuffle);
    if shuffle % 2 == 1 {
        meshes.reverse();
    }
    for (index, (key, mesh)) in meshes.iter().enumerate() {
        if index < shuffle {
            rig.set(*key, wall(RED, 1 + index * 100));
            rig.settle();
        }
        rig.set(*key, mesh.clone());
    }
    let picture = rig.picture(&View::new(Camera::new([20.0, 60.0, 30.0], 0.0, -25.0)));
    let stats = rig.stats();
    assert_eq!(
        stats.resident_quads,
        meshes
            .iter()
            .map(|(_, mesh)| mesh.quads().len() as u64)
            .sum()
    );
    assert_eq!(
        stats.resident_faces,
        meshes.iter().map(|(_, mesh)| mesh.area() as u64).sum()
    );
    assert_eq!(stats.uploaded_meshes as usize, meshes.len() + shuffle);
    rig.shutdown().unwrap();
    picture
}

#[test]
fn the_picture_does_not_depend_on_how_meshes_arrive_or_are_drawn() {
    let expected = landscape_picture(0, |_| {});
    let variations: [fn(&mut RendererOptions); 5] = [
        |options| options.upload = UploadChoice::Shared,
        |options| options.staging_bytes = MIB,
        |options| options.max_draws_per_indirect_call = 0,
        |options| options.max_draws_per_indirect_call = 1,
        |options| {
            (
                options.max_upload_bytes_per_frame,
                options.max_changes_per_frame,
            ) = (100_000, 0)
        },
    ];
    for (index, variation) in variations.into_iter().enumerate() {
        assert_eq!(
            landscape_picture(index + 1, variation),
            expected,
            "variation {index}"
        );
    }
}

#[test]
fn more_draws_than_one_call_takes_are_all_drawn() {
    let mut rig = Rig::new(|options| {
        (
            options.max_draws_per_indirect_call,
            options.max_changes_per_frame,
        ) = (65_535, 4096)
    });
    // Seen from +x, +y and +z, each chunk needs three draws.
    let specks =
        mesh_of(Face::ALL.map(|face| Quad::new(VoxelPos::new(0, 0, 0), face, [1, 1], RED)));
    let keys = positions([148, 148]).map(|[x, y]| key(-1 - x as i32, -1 - y as i32, -400));
    rig.enqueue(
        keys.map(|key| MeshChange::Set {
            key,
            mesh: specks.clone(),
        })
        .collect(),
    );
    rig.set(ChunkKey::new(10, [-1, -1, -1]), wall(GREEN, 1));
    rig.settle();
    let report = rig
        .draw(&flat_view(Camera::new([2.0; 3], -10.0, -10.0)))
        .unwrap();
    assert_eq!(report.draws, 148 * 148 * 3 + 1);
    // The farthest chunk is the last draw.
    assert_eq!(
        block_shown_by(centre_of(&rig.read_picture().unwrap())),
        GREEN
    );
}

#[test]
fn meshes_are_drawn_from_several_pages_and_past_the_reach_of_the_indices() {
    let mut rig = Rig::new(|options| {
        (
            options.max_megabuffer_bytes,
            options.max_upload_bytes_per_frame,
        ) = (130 * MIB, 32 * MIB);
    });
    let speck = Quad::new(VoxelPos::new(0, 0, 0), Face::PosZ, [1, 1], RED);
    rig.set(
        key(-1, 0, 0),
        mesh_of(std::iter::repeat_n(speck, 20_000).chain([sheet(Face::PosZ, RED)])),
    );
    // Each page is half of the cap, and these leave less than 1 MiB of the first.
    let filler = wall(RED, QUADS_PER_MIB);
    (0..64).for_each(|x| rig.set(key(x, 0, 100), filler.clone()));
    rig.set(key(0, 0, 0), wall(GREEN, QUADS_PER_MIB));
    let picture = rig.picture(&flat_view(Camera::new([0.0, 16.0, 20.0], 0.0, 0.0)));
    let ends = [picture.pixels()[0], *picture.pixels().last().unwrap()];
    assert_eq!(ends.map(block_shown_by), [RED, GREEN]);
}

#[test]
fn a_frame_keeps_to_its_budget_and_asks_for_no_more_than_it_can_use() {
    let mut rig = Rig::new(|options| options.max_upload_bytes_per_frame = 16_000);
    let view = View::new(Camera::new([0.0; 3], 0.0, 0.0));
    let mut count = 0;
    while rig.upload_room() > 0 {
        rig.set(key(count, 0, 0), wall(RED, 1000));
        count += 1;
    }
    assert_eq!((count, rig.stats().pending_meshes), (4, 4));
    rig.frame_without_drawing(&view).unwrap();
    assert_eq!(
        (rig.stats().megabuffer_bytes, rig.upload_room()),
        (16_000, 16_000)
    );
    assert_eq!(rig.drain_spent_meshes().count(), 2);
    rig.settle();
    assert_eq!(
        (rig.stats().uploaded_bytes, rig.stats().pending_meshes),
        (32_000, 0)
    );
}

#[test]
fn meshes_that_the_packer_copies_all_come_back_and_it_can_stop_at_any_stage() {
    for frames in [1, 2, usize::MAX] {
        let mut rig = Rig::new(|_| {});
        (0..200).for_each(|x| rig.set(key(x, 0, 0), wall(RED, 8000)));
        let (mut spent, mut count) = (0, 0);
        rig.run_until(|rig| {
            spent += rig.drain_spent_meshes().count();
            count += 1;
            count > frames || rig.stats().pending_groups == 0
        });
        assert!(frames <= 2 || spent == 200 && rig.stats().unstaged_bytes == 0);
        rig.shutdown().unwrap();
    }
}

#[test]
fn the_cap_is_reported_and_everything_recovers() {
    let mut rig = Rig::new(|options| options.max_megabuffer_bytes = MIB);
    let view = flat_view(Camera::new([16.0, 16.0, 20.0], 0.0, 0.0));
    for (round, block) in (1..4).map(BlockId::new).enumerate() {
        (1..=20).for_each(|x| rig.set(key(x, 0, 0), wall(RED, QUADS_PER_MIB / 16)));
        rig.set(key(0, 0, 0), wall(block, QUADS_PER_MIB / 16));
        rig.run_until(|rig| rig.stats().is_at_cap && rig.stats().resident_meshes == 14);
        assert_eq!(centre_of(&rig.glimpse(&view)), BACKGROUND, "round {round}");

        // One coarse mesh takes the place of some that are resident and some that wait.
        let coarse = ChunkKey::new(4, [1, 0, 0]);
        let removals = (8..=20).map(|x| MeshChange::Remove { key: key(x, 0, 0) });
        rig.enqueue(
            removals
                .chain([MeshChange::Set {
                    key: coarse,
                    mesh: wall(RED, 1000),
                }])
                .collect(),
        );
        assert!(!rig.stats().is_at_cap);
        assert_eq!(block_shown_by(centre_of(&rig.picture(&view))), block);
        assert_eq!(rig.stats().resident_meshes, 9);

        rig.enqueue(
            (0..8)
                .map(|x| key(x, 0, 0))
                .chain([coarse])
                .map(|key| MeshChange::Remove { key })
                .collect(),
        );
        rig.run_until(|rig| rig.stats().megabuffer_bytes == 0);
    }
    assert!((MIB * 7 / 8..=MIB).contains(&rig.stats().peak_megabuffer_bytes));
}

/// Swaps two halves of a picture again and again, with meshes that each take 3/8 of the cap.
pub(crate) fn swap_more_than_fits_beside_itself() {
    let mut rig = Rig::new(|options| options.max_megabuffer_bytes = MIB);
    let view = flat_view(Camera::new([0.0, 16.0, 20.0], 0.0, 0.0));
    // Only the last quad of each is large, so that it is quick to draw.
    let speck = Quad::new(VoxelPos::new(0, 0, 0), Face::NegZ, [1, 1], RED);
    let specks = std::iter::repeat_n(speck, QUADS_PER_MIB * 3 / 8);
    let mut shown = Vec::new();
    for block in (1..=4).map(BlockId::new) {
        let set = |x| MeshChange::Set {
            key: key(x, 0, 0),
            mesh: mesh_of(specks.clone().chain([sheet(Face::PosZ, block)])),
        };
        rig.enqueue([-1, 0].map(set).into_iter().collect());
        rig.run_until(|rig| {
            let picture = rig.glimpse(&view);
            let colour = picture.pixels()[0];
            assert!(picture.pixels().iter().all(|&pixel| pixel == colour));
            if colour != BACKGROUND || !shown.is_empty() {
                shown.push(block_shown_by(colour).get());
            }
            let stats = rig.stats();
            assert!(!stats.is_at_cap && stats.peak_megabuffer_bytes <= MIB);
            // The third group finds the second still in the overflow.
            stats.pending_groups == 0 && (stats.overflow_bytes == 0 || block.get() == 2)
        });
    }
    shown.dedup();
    assert_eq!(shown, [1, 2, 3, 4]);
    assert!(rig.stats().overflowed_meshes >= 4);
    rig.shutdown().unwrap();
}

#[test]
fn a_swap_that_does_not_fit_beside_itself_shows_whole_within_the_cap() {
    swap_more_than_fits_beside_itself();
}

#[test]
fn uploads_go_on_at_zero_size_and_drawing_resumes_at_any_other() {
    let mut rig = Rig::new(|_| {});
    let view = flat_view(Camera::new([16.0, 16.0, 20.0], 0.0, 0.0));
    rig.resize([0, 64]).unwrap();
    rig.set(key(0, 0, 0), wall(RED, 1));
    rig.run_until(|rig| !rig.draw(&view).unwrap().is_drawn && rig.is_drawable(key(0, 0, 0)));
    for size in [[1, 1], [33, 71], [200, 3]] {
        rig.resize(size).unwrap();
        rig.draw(&view).unwrap();
        let picture = rig.glimpse(&view);
        assert_eq!(
            (picture.size(), block_shown_by(centre_of(&picture))),
            (size, RED)
        );
    }
}

#[test]
fn a_frame_that_only_counts_culls_as_a_drawn_one_does() {
    let mut rig = Rig::new(|_| {});
    rig.set(key(0, 0, 0), wall(RED, 10));
    rig.set(key(0, 0, 5), wall(RED, 10));
    rig.settle();
    let view = flat_view(Camera::new([16.0, 16.0, 20.0], 0.0, 0.0));
    for report in [rig.count(&view), rig.draw(&view)].map(Result::unwrap) {
        assert_eq!(
            (report.visible_chunks, report.visible_quads, report.draws),
            (1, 1, 1)
        );
    }
}
