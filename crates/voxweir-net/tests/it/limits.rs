//! What one client can cost a server.

use voxweir_net::voxel::{BlockBox, BlockId, Volume};
use voxweir_net::world::Edit;
use voxweir_net::{ClientEvent, EditRefusal};

use crate::network::{Random, TICK};
use crate::rig::{Rig, at, kind, named, runs};
use crate::worlds::STONE;

/// A chunk's worth of blocks that hardly compresses.
fn noise(seed: u64, kinds: &[BlockId]) -> Volume {
    let mut random = Random(seed);
    let blocks = (0..1 << 15).map(|_| kinds[random.below(kinds.len() as u32) as usize]);
    Volume::from_blocks([32; 3], blocks.collect()).unwrap()
}

#[test]
fn an_edit_past_a_limit_is_refused_by_the_client_and_by_the_server() {
    let mut rig = Rig::with_two(|options| {
        (options.limits.edit_volume, options.limits.message_bytes) = (64, 4096)
    });
    let row = |chunks: i32| Edit::Box {
        blocks: BlockBox::new(at(0, 0, 0), at(32 * chunks - 1, 0, 0)),
        block: STONE,
    };
    assert_eq!(rig.peers[0].edit(row(65)), Err(EditRefusal::TooLarge(64)));
    let paste = Edit::paste(noise(1, &[BlockId::AIR, STONE]), at(0, 0, 0));
    assert_eq!(rig.peers[0].edit(paste), Err(EditRefusal::TooLong(4096)));

    let number = rig.peers[0].edit(row(64)).unwrap();
    rig.options.limits.edit_volume = 63;
    rig.crash();
    rig.settle();
    let refusal = ClientEvent::Refused(number, EditRefusal::TooLarge(63).to_string());
    assert!(rig.peers[0].events.contains(&refusal));
    assert_eq!(rig.views(at(0, 0, 0))[0], Some("air"));
}

#[test]
fn a_client_over_a_rate_is_slowed_and_loses_nothing_and_delays_no_other() {
    let limits: [fn(&mut voxweir_net::Limits); 2] = [
        |limits| limits.edit_volume_a_second = 100,
        |limits| limits.upload_bytes_a_second = 10_000,
    ];
    for limit in limits {
        let mut rig = Rig::with_two(|options| limit(&mut options.limits));
        (0..400).for_each(|index| _ = rig.peers[0].set(at(index % 20, -1, index / 20), "brick"));
        rig.run(5);
        rig.peers[1].set(at(0, -2, 0), "gold");
        assert!(rig.until(|rig| rig.peers[0].sees(at(0, -2, 0)) == Some("gold")) <= 5);
        let time = TICK * rig.until(|rig| rig.peers[1].sees(at(19, -1, 19)) == Some("brick"));
        assert!((2..6).contains(&time.as_secs()), "{time:?}");
        assert_eq!(
            (rig.referee.allowed.len(), &rig.peers[0].events[..]),
            (401, &[][..])
        );
    }
}

#[test]
fn a_client_adds_only_so_many_kinds_of_block() {
    let mut rig = Rig::with_two(|options| options.limits.new_blocks = 2);
    for (x, name) in ["one", "bell\u{7}", "two", "three", "one"]
        .into_iter()
        .enumerate()
    {
        rig.peers[0].set(at(x as i32, -1, 0), name);
    }
    rig.settle();
    for (x, name) in ["one", "stone", "two", "stone", "one"]
        .into_iter()
        .enumerate()
    {
        assert_eq!(rig.views(at(x as i32, -1, 0)), [Some(name); 3]);
    }
}

#[test]
fn a_client_that_does_not_read_is_sent_a_bounded_amount_and_catches_up() {
    let mut rig = Rig::with_two(|_| {});
    rig.peers.remove(0);
    rig.peers[0].stream().down.is_blocked = true;
    let (before, corner) = (rig.server.bytes_sent(), at(0, -32, 0));
    let kinds =
        Vec::from_iter((0..200).map(|index| kind(&mut rig.truth, &format!("kind {index}"))));
    // This is longer than the server remembers changes for, and would take 3 MiB.
    for round in 0..100 {
        rig.truth
            .edit_unrecorded(Edit::paste(noise(round, &kinds), corner))
            .unwrap();
        rig.run(4);
    }
    assert!(rig.server.bytes_sent() - before < 512 << 10);
    rig.run(300);
    rig.peers[0].stream().down.is_blocked = false;
    rig.run(30);
    rig.settle();
    rig.load(BlockBox::new(corner, corner), 0);
    let key = voxweir_net::voxel::ChunkKey::containing(corner, 0);
    assert!(runs(rig.peers[0].world(), key) == runs(&rig.truth, key));
}

#[test]
fn a_message_that_is_too_long_or_makes_no_sense_ends_only_its_connection() {
    for bytes in [&u32::MAX.to_le_bytes()[..], &[1, 0, 0, 0, 99]] {
        let mut rig = Rig::with_two(|_| {});
        let (now, far) = (rig.now, rig.peers[1].stream().server.as_mut().unwrap());
        assert!(far.inbox.receive(bytes, now).is_err());
        rig.peers[0].set(at(0, -1, 0), "brick");
        rig.settle();
        assert_eq!(
            rig.peers[1].failure,
            Some(voxweir_net::ClientError::Misunderstood)
        );
        assert_eq!(rig.views(at(0, -1, 0))[..2], [Some("brick"); 2]);
    }
}

#[test]
fn a_client_on_a_very_slow_link_gets_its_whole_view() {
    let mut rig = Rig::new(|options| options.limits.download_bytes_a_second = 6000);
    let kinds = Vec::from_iter((0..200).map(|index| kind(&mut rig.truth, &index.to_string())));
    // Each takes longer to send than the server remembers changes for.
    let corners = [0, -32].map(|x| at(x, -32, 0));
    corners.into_iter().for_each(|corner| {
        rig.truth
            .edit(Edit::paste(noise(1, &kinds), corner))
            .unwrap()
    });
    let peer = rig.add(named("slow"), true);
    assert!(corners.iter().all(|&corner| peer.sees(corner).is_some()));
}

#[test]
fn thousands_of_refusals_behind_a_slow_edit_hold_up_nothing_for_good() {
    let mut rig = Rig::with_two(|_| {});
    rig.referee.vetoes = |edit| matches!(edit, Edit::Set { position, .. } if position.x == 2);
    rig.steps = 0;
    rig.peers[0].set(at(900, -1, 0), "brick");
    (0..3000).for_each(|_| _ = rig.peers[0].set(at(2, -1, 0), "brick"));
    rig.peers[0].set(at(3, -1, 0), "brick");
    rig.run(50);
    rig.peers[0].stream().server = None;
    rig.run(50);
    rig.steps = u32::MAX;
    rig.settle();
    assert_eq!(rig.views(at(3, -1, 0)), [Some("brick"); 3]);
}

#[test]
fn many_boxes_in_one_chunk_count_by_their_blocks() {
    let mut rig = Rig::with_two(|_| {});
    let cube = Edit::Box {
        blocks: BlockBox::new(at(0, 0, 0), at(30, 31, 31)),
        block: STONE,
    };
    assert_eq!(
        rig.peers[0].edit(Edit::transaction(vec![cube; 1000])),
        Err(EditRefusal::TooLarge(4096))
    );
}
