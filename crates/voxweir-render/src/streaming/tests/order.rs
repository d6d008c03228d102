//! The order and the pace of groups that have room.

use super::rig::Rig;

#[test]
fn an_urgent_group_overtakes_only_ordinary_groups_elsewhere() {
    let mut rig = Rig::new(1000);
    rig.enqueue(&[(0, 5), (101, 5)], false);
    rig.frame();
    rig.enqueue(&[(4, 5)], true);
    rig.enqueue(&[(2, 5)], true);
    rig.enqueue(&[(5, 5)], true);
    assert_eq!(rig.frames(2), [(4, 2)]);
    assert_eq!(rig.frames(1), [(0, 1), (2, 3), (4, 2), (5, 4), (101, 1)]);
}

#[test]
fn a_burst_is_spread_over_frames_unless_an_edit_waits_for_it() {
    let staged_by_frame = |edited: i32| {
        let mut rig = Rig::new(1000);
        rig.enqueue(&(0..47).map(|x| (x, 5)).collect::<Vec<_>>(), false);
        rig.enqueue(&[(edited, 5)], true);
        [(); 4].map(|()| {
            rig.frame();
            let of_the_burst = rig.store.uploaded.iter().filter(|&&group| group == 1);
            of_the_burst.count()
        })
    };
    assert_eq!(staged_by_frame(50), [6, 12, 18, 24]);
    assert_eq!(staged_by_frame(0), [16, 32, 47, 47]);
}

#[test]
fn a_removal_waits_for_the_upload_before_it() {
    let mut rig = Rig::new(1000);
    rig.enqueue(&[(0, 5)], false);
    rig.frames(4);
    rig.enqueue(&[(1, 5)], false);
    rig.enqueue(&[(0, 0)], false);
    assert_eq!(rig.frames(3), [(0, 1)]);
    assert_eq!(rig.frames(1), [(1, 2)]);
}

#[test]
fn a_mesh_that_is_replaced_while_it_waits_for_room_is_recycled_and_never_uploaded() {
    let mut rig = Rig::new(1000);
    rig.enqueue(&[(0, 5000), (1, 5000)], false);
    rig.enqueue(&[(0, 5)], false);
    rig.enqueue(&[(1, 0)], false);
    assert_eq!(rig.frames(5), [(0, 2)]);
    assert_eq!(rig.store.uploaded, [2]);
    assert_eq!(rig.streamer.spent.drain().count(), 4);
}

#[test]
fn replacing_a_mesh_in_every_frame_still_shows_progress() {
    let mut rig = Rig::new(1000);
    rig.store.uploads_per_frame = 3;
    for _ in 0..30 {
        rig.enqueue(&[(0, 5), (1, 5), (2, 5)], true);
        rig.frame();
    }
    assert!(rig.screen[&0] >= 24);
}
