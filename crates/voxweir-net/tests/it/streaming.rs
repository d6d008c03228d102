//! Which chunks a client is sent, and when.

use voxweir_net::voxel::{BlockBox, BlockId, ChunkKey};
use voxweir_net::world::Edit;

use crate::rig::{Peer, Rig, at, kind, named, runs};

#[test]
fn ground_that_has_not_been_sent_is_unknown_and_never_air() {
    let mut rig = Rig::with_two(|_| {});
    let far = at(500, -1, 0);
    rig.truth.set_block(far, BlockId::AIR).unwrap();
    rig.run(20);
    for peer in &mut rig.peers {
        peer.stream().block(true);
        peer.position = [500.0, 0.0, 0.0];
    }
    rig.run(50);
    // The client with the generator makes the chunk beside it, which no edit has reached.
    assert_eq!(rig.views(far), [Some("air"), None, None]);
    assert_eq!(
        rig.views(at(500, -1, -1)),
        [Some("stone"), Some("stone"), None]
    );
    rig.peers
        .iter_mut()
        .for_each(|peer| peer.stream().block(false));
    rig.settle();
    assert_eq!(rig.views(far), [Some("air"); 3]);
}

#[test]
fn with_the_generator_unedited_ground_costs_nothing_and_far_edits_show() {
    let mut rig = Rig::new(|_| {});
    let (gold, tower) = (
        kind(&mut rig.truth, "gold"),
        BlockBox::new(at(3000, 0, 0), at(3063, 63, 63)),
    );
    rig.truth
        .edit(Edit::Box {
            blocks: tower,
            block: gold,
        })
        .unwrap();
    rig.run(20);
    let peer = rig.add(named("flier"), true);
    peer.view_distance = 300.0;
    let key = ChunkKey::containing(tower.min(), 4);
    peer.world()
        .load_area_at_level(BlockBox::new(at(-4000, -1, -4000), at(4000, 0, 4000)), 4)
        .unwrap();
    rig.settle();
    assert!(
        runs(rig.peers[0].world(), key)
            .unwrap()
            .iter()
            .any(|run| run.0 == "gold")
    );
    assert!(rig.peers[0].world().stats().resident > 500);
    assert!(
        rig.server.bytes_sent() < 4000,
        "{}",
        rig.server.bytes_sent()
    );
}

#[test]
fn chunks_come_nearest_first_within_the_budget() {
    const BYTES_A_SECOND: u32 = 4000;
    let mut rig = Rig::new(|options| options.limits.download_bytes_a_second = BYTES_A_SECOND);
    let mut peer = Peer::new(named("walker"), false);
    (peer.position, peer.view_distance) = ([1000.0, 0.0, 0.0], 200.0);
    rig.peers.push(peer);
    let (start, mut arrivals) = (rig.now, [None; 3]);
    rig.until(|rig| {
        let allowed = f64::from(BYTES_A_SECOND) * ((rig.now - start).as_secs_f64() + 0.3);
        assert!((rig.server.bytes_sent() as f64) < allowed);
        for (arrival, x) in arrivals.iter_mut().zip([1000, 890, 1180]) {
            *arrival = arrival.or(rig.peers[0].sees(at(x, -1, 0)).map(|_| rig.now));
        }
        arrivals.iter().all(Option::is_some)
    });
    assert!(arrivals[0] < arrivals[1] && arrivals[1] < arrivals[2]);
}

#[test]
fn a_change_to_a_block_takes_a_few_bytes_and_only_for_those_who_hold_its_chunk() {
    let mut rig = Rig::with_two(|_| {});
    let gold = kind(&mut rig.truth, "gold");
    rig.truth.set_block(at(0, -1, 0), gold).unwrap();
    rig.peers[0].position = [900.0, 0.0, 0.0];
    rig.run(10);
    rig.settle();
    let carried = |rig: &mut Rig| [0, 1].map(|index| rig.peers[index].stream().down.carried);
    let before = carried(&mut rig);
    for x in 1..21 {
        rig.truth.set_block(at(x, -1, 0), gold).unwrap();
        rig.run(1);
    }
    rig.run(5);
    let after = carried(&mut rig);
    assert_eq!(rig.peers[1].sees(at(20, -1, 0)), Some("gold"));
    assert!(
        after[0] - before[0] < 10 && after[1] - before[1] < 20 * 16,
        "{before:?} to {after:?}"
    );
}

#[test]
fn a_server_holds_nothing_for_clients_that_have_gone() {
    let mut rig = Rig::with_two(|_| {});
    rig.peers[1].view_distance = 200.0;
    rig.until(|rig| rig.truth.stats().resident > 0);
    rig.peers.clear();
    rig.run(20);
    assert_eq!(
        (rig.server.players().count(), rig.truth.stats().resident),
        (0, 0)
    );
}
