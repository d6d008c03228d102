//! Random groups, caps and delays, with every frame checked against the model.

use proptest::prelude::*;

use super::rig::Rig;
use super::store::QUAD;
use crate::testing::seeded;

/// A group, its urgency, and the frames that run after it.
type Step = (Vec<(i32, usize)>, bool, usize);

fn scripts(most: usize) -> impl Strategy<Value = Vec<Step>> {
    let changes = prop::collection::btree_map(0..8, prop_oneof![Just(0), 1..40_usize], 1..4);
    prop::collection::vec(
        (changes.prop_map(Vec::from_iter), any::<bool>(), 0..3_usize),
        1..most,
    )
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_frame_shows_whole_groups_in_order(script in scripts(8), delays in [1..6_u64, 1..6], pace in 1..4_u64, max_changes in 2..13_usize, cap in prop_oneof![1 => Just(100_000), 3 => 40..200_u64]) {
        let mut rig = Rig::new(cap);
        (rig.store.delays, rig.store.uploads_per_frame) = (delays, pace);
        rig.max_changes = max_changes;
        let last = script.len() - 1;
        for (index, (changes, is_urgent, frames)) in script.into_iter().enumerate() {
            rig.enqueue(&changes, is_urgent);
            for _ in 0..if index == last { 100 } else { frames } {
                rig.frame();
                prop_assert!(rig.shows_whole_groups_in_order());
            }
        }
        prop_assert!(rig.screen == rig.model(|_| true) || cap < 200 && rig.is_at_cap());
        prop_assert!(rig.streamer.overflowed_meshes() == 0 || cap < 200);
        rig.assert_nothing_leaks();
    }

    #[test]
    fn under_a_cap_all_arrives_or_the_cap_is_reported(
        script in scripts(40),
        cap in 40..250_u64,
        misfit in 1..80_u16,
        pace in 1..4_u64,
    ) {
        let mut rig = Rig::new(cap);
        (rig.store.misfit, rig.store.uploads_per_frame) = (Some(misfit), pace);
        for (changes, is_urgent, frames) in script {
            rig.enqueue(&changes, is_urgent);
            for _ in 0..frames {
                rig.frame();
                prop_assert!(rig.store.overflow_bytes <= 3 * cap * QUAD);
            }
        }
        rig.frames(500);
        let wanted = rig.model(|_| true);
        let quads = |(x, &version): (&i32, &u16)| rig.history[usize::from(version) - 1].iter().find(|(y, _)| x == y).unwrap().1 as u64;
        let wanted_bytes = wanted.iter().map(quads).sum::<u64>() * QUAD;
        prop_assert_eq!(rig.streamer.totals().wanted_bytes, wanted_bytes);
        let fits = wanted_bytes <= rig.store.room.growth_limit();
        let is_done = rig.streamer.pending_groups() == 0;
        prop_assert_eq!(rig.is_at_cap(), !is_done);
        prop_assert!(is_done || !fits);
        prop_assert!(!is_done || rig.screen == wanted);
        prop_assert!(rig.store.overflow_bytes == 0 || rig.screen.values().any(|&version| version == misfit));
        rig.assert_nothing_leaks();
    }
}
