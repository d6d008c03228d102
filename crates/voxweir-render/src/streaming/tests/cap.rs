//! Groups that wait at the cap, or do not fit beside what they replace.

use voxweir_mesh::MeshChange;
use voxweir_voxel::ChunkKey;

use super::rig::Rig;
use super::store::QUAD;
use crate::streaming::ORDINARY;
use crate::testing::mesh_of;

#[test]
fn a_removal_behind_an_upload_that_has_no_room_still_makes_room_for_it() {
    for (quads, overflowed) in [(15, 0), (50, 1)] {
        let mut rig = Rig::new(100);
        rig.enqueue(&[(0, 80)], false);
        rig.frames(4);
        rig.enqueue(&[(1, quads)], false);
        assert_eq!((rig.frames(10), rig.is_at_cap()), (vec![(0, 1)], true));
        rig.enqueue(&[(0, 0)], false);
        assert!(!rig.is_at_cap());
        assert_eq!(rig.frames(10), [(1, 2)]);
        assert_eq!(rig.streamer.overflowed_meshes(), overflowed);
    }
}

#[test]
fn at_the_cap_coarser_meshes_replace_finer_ones_with_no_hole_or_overlap() {
    let mut rig = Rig::new(800);
    (0..18).for_each(|x| rig.enqueue(&[(x, 50)], false));
    assert_eq!((rig.frames(20).len(), rig.is_at_cap()), (14, true));
    for parent in 0..6 {
        let children = [(2 * parent, 0), (2 * parent + 1, 0)];
        rig.enqueue(&[children[0], children[1], (100 + parent, 40)], false);
    }
    for _ in 0..60 {
        rig.frame();
        let has = |number| rig.screen.contains_key(&number);
        assert!((0..12).all(|x| has(x) != has(100 + x / 2)) && !rig.is_at_cap());
    }
    assert_eq!(rig.screen, rig.model(|_| true));
}

#[test]
fn an_edit_elsewhere_shows_while_streaming_waits_for_room() {
    let mut rig = Rig::new(100);
    rig.enqueue(&[(0, 80)], false);
    rig.enqueue(&[(1, 50)], false);
    rig.frames(9);
    rig.enqueue(&[(2, 10)], true);
    assert_eq!(
        (rig.frames(2), rig.is_at_cap()),
        (vec![(0, 1), (2, 3)], true)
    );
}

#[test]
fn a_long_flight_at_the_cap_piles_nothing_up() {
    let mut rig = Rig::new(100);
    rig.enqueue(&[(0, 500)], false);
    for row in 1..12 {
        let keys = (0..1000).map(|x| ChunkKey::new(0, [x, row, 0]));
        let set = |key| MeshChange::Set {
            key,
            mesh: mesh_of(1, 1),
        };
        rig.streamer.enqueue(keys.clone().map(set).collect());
        rig.streamer
            .enqueue(keys.map(|key| MeshChange::Remove { key }).collect());
        rig.frame();
        assert_eq!(
            (
                rig.streamer.pending_groups(),
                rig.streamer.totals().unstaged_bytes
            ),
            (1, 500 * QUAD)
        );
        assert!(rig.streamer.lanes[ORDINARY].waiting[0].unstaged.len() < 5000);
    }
    rig.assert_nothing_leaks();
}

#[test]
fn a_swap_that_does_not_fit_beside_what_it_replaces_shows_whole_and_then_moves_in() {
    let mut rig = Rig::new(100);
    rig.enqueue(&[(0, 70)], false);
    rig.frames(4);
    rig.enqueue(&[(0, 0), (1, 25), (2, 50)], false);
    assert_eq!((rig.frames(3), rig.is_at_cap()), (vec![(0, 1)], false));
    assert_eq!(rig.frames(1), [(1, 2), (2, 2)]);
    assert_eq!(rig.store.overflow_bytes, 50 * QUAD);
    assert_eq!(rig.frames(5), [(1, 2), (2, 2)]);
    assert_eq!(
        (rig.store.overflow_bytes, rig.store.room.used),
        (0, 75 * QUAD)
    );
    rig.assert_nothing_leaks();
}

/// The first group stands for the walls that close a seam, which the second needs.
#[test]
fn a_group_that_frees_room_does_not_overtake_the_one_that_waits_for_it() {
    let mut rig = Rig::new(100);
    rig.enqueue(&[(0, 20), (2, 30), (3, 30)], false);
    rig.frames(4);
    rig.enqueue(&[(0, 40)], false);
    assert_eq!((rig.frames(9).len(), rig.is_at_cap()), (3, true));
    rig.enqueue(&[(2, 0), (3, 0), (101, 15)], false);
    for _ in 0..20 {
        rig.frame();
        assert!(rig.shows_whole_groups_in_order(), "{:?}", rig.screen);
    }
    assert_eq!(rig.frames(1), [(0, 2), (101, 3)]);
}

#[test]
fn a_mesh_that_fragmentation_keeps_out_is_drawn_from_the_overflow_and_holds_nothing_up() {
    let mut rig = Rig::new(1000);
    rig.store.misfit = Some(1);
    rig.enqueue(&[(0, 5)], false);
    rig.enqueue(&[(1, 5)], false);
    assert_eq!(
        (rig.frames(30), rig.is_at_cap()),
        (vec![(0, 1), (1, 2)], false)
    );
    assert_eq!(rig.store.uploaded, [1, 2]);
    rig.assert_nothing_leaks();
}

#[test]
fn a_mesh_that_no_page_can_hold_waits_until_it_is_replaced() {
    let mut rig = Rig::new(1000);
    rig.store.room.largest_mesh = 50 * QUAD;
    rig.enqueue(&[(0, 5), (1, 51)], false);
    assert_eq!((rig.frames(10), rig.is_at_cap()), (vec![], true));
    rig.enqueue(&[(1, 50)], false);
    assert_eq!(rig.frames(10), [(0, 1), (1, 2)]);
}
