//! Predictions, refusals, undo, and the game's data.

use voxweir_net::voxel::{BlockBox, BlockId, ChunkKey, ModelBuilder};
use voxweir_net::world::Edit;
use voxweir_net::{ClientEvent, EditRefusal, Secret, Server};

use crate::rig::{READ_ONLY_SECRET, Rig, at, kind, named, runs};
use crate::worlds::{Disk, truth_on};

#[test]
fn an_edit_shows_at_once_and_reaches_the_others_within_five_ticks() {
    let mut rig = Rig::with_two(|_| {});
    // The first of each pair is in a chunk that the server has yet to load.
    for (builder, x) in [(0, 1), (0, 2), (1, -1), (1, -2)] {
        rig.peers[builder].set(at(x, -1, 0), "brick");
        assert_eq!(rig.peers[builder].sees(at(x, -1, 0)), Some("brick"));
        let ticks = rig.until(|rig| {
            assert_eq!(rig.peers[builder].sees(at(x, -1, 0)), Some("brick"));
            rig.peers[1 - builder].sees(at(x, -1, 0)) == Some("brick")
        });
        assert!(ticks <= 5, "{ticks} at {x}");
    }
}

#[test]
fn a_vetoed_edit_is_rolled_back_and_those_around_it_stay() {
    for builder in 0..2 {
        let mut rig = Rig::with_two(|_| {});
        rig.referee.vetoes = |edit| matches!(edit, Edit::Set { position, .. } if position.x == 2);
        let numbers = [1, 2, 3].map(|x| rig.peers[builder].set(at(x, -1, 0), "brick"));
        assert_eq!(rig.peers[builder].sees(at(2, -1, 0)), Some("brick"));
        rig.settle();
        for (x, name) in [(1, "brick"), (2, "stone"), (3, "brick")] {
            assert_eq!(rig.views(at(x, -1, 0)), [Some(name); 3]);
        }
        assert_eq!(
            rig.peers[builder].events,
            [ClientEvent::Refused(numbers[1], "not\u{fffd} there".into())]
        );
    }
}

#[test]
fn a_script_stops_at_its_first_refusal() {
    let mut rig = Rig::new(|_| {});
    rig.referee.vetoes = |edit| matches!(edit, Edit::Set { position, .. } if position.x == 2);
    let mut options = named("script");
    options.stops_at_refusal = true;
    let script = rig.add(options, true);
    (1..5).for_each(|x| _ = script.set(at(x, -1, 0), "brick"));
    rig.settle();
    for (x, name) in [(1, "brick"), (2, "stone"), (3, "stone"), (4, "stone")] {
        assert_eq!(rig.views(at(x, -1, 0)), [Some(name); 2]);
    }
    assert_eq!(rig.peers[0].edit(Edit::Undo), Err(EditRefusal::Stopped));
}

#[test]
fn the_servers_order_wins_over_a_prediction() {
    let mut rig = Rig::with_two(|_| {});
    let spot = at(0, -1, 0);
    rig.peers[0].stream().block(true);
    let world = rig.peers[0].world();
    let edit = Edit::replace(
        BlockBox::new(spot, spot),
        kind(world, "stone"),
        kind(world, "gold"),
    );
    rig.peers[0].edit(edit).unwrap();
    rig.peers[1].set(spot, "brick");
    rig.run(20);
    assert_eq!(rig.views(spot), ["brick", "gold", "brick"].map(Some));
    rig.peers[0].stream().block(false);
    rig.settle();
    assert_eq!(rig.views(spot), [Some("brick"); 3]);
}

#[test]
fn each_client_undoes_only_its_own_edits() {
    let mut rig = Rig::with_two(|_| {});
    for builder in 0..2 {
        rig.peers[builder].set(at(builder as i32, -1, 0), "brick");
        rig.settle();
    }
    for (edit, first) in [
        (Edit::Undo, "stone"),
        (Edit::Undo, "stone"),
        (Edit::Redo, "brick"),
    ] {
        rig.peers[0].edit(edit).unwrap();
        // The history outlasts a connection.
        rig.peers[0].stream().server = None;
        rig.settle();
        assert_eq!(rig.views(at(0, -1, 0)), [Some(first); 3]);
        assert_eq!(rig.views(at(1, -1, 0)), [Some("brick"); 3]);
    }
    let refusals = rig.peers[0]
        .events
        .iter()
        .filter(|it| matches!(it, ClientEvent::Refused(3, _)));
    assert_eq!(refusals.count(), 1);
}

#[test]
fn every_kind_of_edit_does_through_a_client_what_it_does_on_the_server() {
    let site = BlockBox::new(at(-32, -32, -32), at(31, 31, 31));
    let edits = |[red, blue]: [BlockId; 2]| {
        let mut model = ModelBuilder::new();
        (-20..20)
            .for_each(|x| model.set(at(x, x.abs() % 3, 0), if x % 2 == 0 { red } else { blue }));
        let blocks = (0..24)
            .map(|index| [BlockId::AIR, red, blue][index % 3])
            .collect();
        let volume = voxweir_net::voxel::Volume::from_blocks([4, 3, 2], blocks).unwrap();
        [
            Edit::Sphere {
                centre: at(0, 0, 0),
                radius: 7,
                block: red,
            },
            Edit::Box {
                blocks: BlockBox::new(at(-9, -2, 1), at(9, 2, 2)),
                block: blue,
            },
            Edit::Stamp {
                model: model.build().into(),
                offset: [3, -1, -1],
            },
            Edit::paste(volume.clone(), at(-2, -2, -1)),
            Edit::Paste {
                volume: volume.into(),
                at: at(-2, 2, 3),
                skips_air: true,
            },
            Edit::Replace {
                blocks: BlockBox::new(at(0, -9, -9), at(9, 9, 9)),
                pairs: [(red, blue), (blue, red)].into(),
            },
        ]
    };
    let mut alone = Rig::new(|_| {});
    alone.load(site, 0);
    for edit in edits(["red", "blue"].map(|name| kind(&mut alone.truth, name))) {
        alone.truth.edit(edit).unwrap();
    }
    alone.run(5);
    let mut rig = Rig::with_two(|_| {});
    // The builder's numbers are not the server's.
    let [_, blue, red] = ["unused", "blue", "red"].map(|name| kind(rig.peers[0].world(), name));
    edits([red, blue])
        .into_iter()
        .for_each(|edit| _ = rig.peers[0].edit(edit).unwrap());
    let predicted =
        Vec::from_iter(ChunkKey::covering(site, 0).map(|key| runs(rig.peers[0].world(), key)));
    rig.settle();
    for (key, predicted) in ChunkKey::covering(site, 0).zip(predicted) {
        let expected = runs(&alone.truth, key);
        assert!(
            expected.is_some() && runs(rig.peers[1].world(), key) == expected,
            "{key:?}"
        );
        assert!(
            predicted == expected || predicted.is_none() && key.coords()[1] == 0,
            "{key:?}"
        );
    }
}

#[test]
fn a_read_only_client_looks_and_changes_nothing() {
    let mut rig = Rig::with_two(|_| {});
    rig.peers[0].set(at(0, -1, 0), "brick");
    let mut options = named("guest");
    options.secret = Secret::from_bytes(READ_ONLY_SECRET);
    let guest = rig.add(options, true);
    assert_eq!(guest.sees(at(0, -1, 0)), Some("brick"));
    assert_eq!(guest.edit(Edit::Undo), Err(EditRefusal::ReadOnly));

    // The server checks too: this edit was queued when its secret could still edit.
    rig.peers[1].set(at(1, -1, 0), "gold");
    rig.options.read_only_secret =
        Some(std::mem::replace(&mut rig.options.secret, Secret::random()));
    rig.crash();
    rig.peers.pop();
    rig.settle();
    assert_eq!(rig.views(at(1, -1, 0)), [Some("stone"); 3]);
    assert_eq!(rig.truth.blocks().find("gold"), None);
}

#[test]
fn the_game_chooses_who_sees_and_writes_its_data() {
    let mut rig = Rig::with_two(|_| {});
    let chest = at(0, -1, 0);
    rig.referee.trusted = Some(rig.peers[0].id());
    for (peer, text) in rig.peers.iter_mut().zip(["gems", "junk"]) {
        peer.edit(Edit::transaction([
            Edit::block_data(chest, text),
            Edit::world_data("score", text),
        ]))
        .unwrap();
    }
    rig.peers[0]
        .edit(Edit::world_data("voxweir-net/0", "forged"))
        .unwrap();
    rig.settle();
    assert_eq!(rig.truth.world_data("voxweir-net/0"), None);
    for trusted in [0, 1] {
        for (index, peer) in rig.peers.iter_mut().enumerate() {
            let expected = (index == trusted).then_some(&b"gems"[..]);
            assert_eq!(peer.client.world_data("score"), expected);
            assert_eq!(
                peer.world().block_data(chest).filter(|it| !it.is_empty()),
                expected
            );
            assert!(matches!(peer.events[..], [ClientEvent::Refused(..)]));
        }
        rig.referee.trusted = Some(rig.peers[1].id());
        rig.peers
            .iter()
            .for_each(|peer| rig.server.reconsider(peer.id()));
        rig.settle();
    }
}

#[test]
fn an_edit_is_not_called_saved_while_the_disk_is_full() {
    let mut rig = Rig::with_two(|_| {});
    rig.disk.0.lock().unwrap().is_full = true;
    let number = rig.peers[0].set(at(0, -1, 0), "brick");
    rig.run(300);
    assert_eq!(rig.peers[0].events, [ClientEvent::CannotSave]);
    assert_eq!(rig.peers[0].client.saved_through(), number - 1);
    rig.disk.0.lock().unwrap().is_full = false;
    rig.until(|rig| rig.peers[0].client.is_saved());
    rig.peers.clear();
    rig.crash();
    assert_eq!(rig.views(at(0, -1, 0)), [Some("brick")]);
}

#[test]
fn a_brush_that_paints_in_every_tick_is_seen_as_it_goes() {
    let mut rig = Rig::with_two(|_| {});
    let paints =
        Vec::from_iter((0..40).map(|index| kind(rig.peers[0].world(), &index.to_string())));
    // The world takes its time over an edit of so many chunks.
    let blocks = BlockBox::new(at(-1, -1, -1), at(64, -1, 64));
    for (tick, block) in paints.into_iter().enumerate() {
        rig.peers[0].edit(Edit::Box { blocks, block }).unwrap();
        rig.tick();
        let seen = rig.peers[1]
            .sees(at(0, -1, 0))
            .unwrap()
            .parse()
            .unwrap_or(0);
        assert!(tick <= seen + 6, "{seen} at {tick}");
    }
}

#[test]
fn a_shutdown_never_counts_an_edit_that_it_gives_up() {
    let mut rig = Rig::with_two(|_| {});
    rig.peers[0].set(at(900, -1, 0), "brick");
    rig.settle();
    rig.disk.0.lock().unwrap().is_unreadable = true;
    rig.peers[0].set(at(901, -1, 0), "gold");
    rig.run(20);
    drop(std::mem::replace(
        &mut rig.truth,
        truth_on(&Disk::default()),
    ));
    rig.disk.0.lock().unwrap().is_unreadable = false;
    rig.crash();
    rig.settle();
    assert_eq!(rig.views(at(901, -1, 0))[0], Some("gold"));
}

#[test]
fn a_second_server_of_the_same_world_keeps_histories_apart_and_saves_before_it_says_so() {
    let mut rig = Rig::with_two(|_| {});
    rig.disk.0.lock().unwrap().is_full = true;
    rig.peers[1].set(at(0, -1, 0), "brick");
    rig.run(10);
    rig.server = Server::new(&mut rig.truth, rig.options.clone());
    rig.peers[0].edit(Edit::Undo).unwrap();
    rig.run(100);
    assert!(rig.peers[1].client.is_connected() && !rig.peers[1].client.is_saved());
    assert_eq!(rig.views(at(0, -1, 0)), [Some("brick"); 3]);
    rig.peers[1].edit(Edit::Undo).unwrap();
    rig.run(10);
    assert_eq!(rig.views(at(0, -1, 0)), [Some("stone"); 3]);
}
