//! Who is let in, and what the players learn of each other.

use std::time::Duration;

use voxweir_net::{Client, ClientError, ClientEvent, PROTOCOL_VERSION, Secret, ServerEvent};

use crate::rig::{Peer, Rig, at, named};

#[test]
fn a_wrong_secret_is_told_so_and_nothing_else() {
    let mut rig = Rig::with_two(|_| {});
    rig.peers[0].set(at(0, -1, 0), "brick");
    let mut options = named("stranger");
    options.secret = Secret::from_bytes([9; 32]);
    assert!(!format!("{options:?}").contains('9'));
    let before = rig.server.players().count();
    let stranger = rig.add(options, false);
    assert_eq!(stranger.failure, Some(ClientError::WrongSecret));
    assert!(stranger.streams.iter().all(|it| it.down.carried < 16));
    assert_eq!(rig.server.players().count(), before);
}

#[test]
fn a_full_server_says_so() {
    let mut rig = Rig::with_two(|options| options.max_clients = 2);
    assert_eq!(
        rig.add(named("third"), true).failure,
        Some(ClientError::Full)
    );
}

#[test]
fn each_side_names_another_version_of_the_protocol() {
    let rig = Rig::new(|_| {});
    let preamble = |version: u16| [&b"VXWN"[..], &version.to_le_bytes()].concat();
    let mut far = rig.server.door().open();
    assert!(far.inbox.receive(&preamble(99), rig.now).is_err());
    assert_eq!(
        (far.outbox.take(), far.outbox.take()),
        (Some(preamble(PROTOCOL_VERSION)), None)
    );

    let mut client = Client::new(named("old"));
    let mut near = client.door().open();
    near.inbox.receive(&preamble(99), rig.now).unwrap();
    assert_eq!(client.join(rig.now), Ok(None));
    assert_eq!(client.join(rig.now), Err(ClientError::OtherVersion(99)));
}

#[test]
fn a_connection_that_never_says_hello_is_closed() {
    let rig = Rig::new(|_| {});
    let mut far = rig.server.door().open();
    assert_eq!(far.inbox.receive(b"VX", rig.now), Ok(None));
    assert!(
        far.inbox
            .receive(&[], rig.now + Duration::from_secs(6))
            .is_err()
    );
}

#[test]
fn a_server_that_comes_back_with_another_world_is_not_mixed_with_the_old() {
    let mut rig = Rig::with_two(|options| options.base = vec![1]);
    rig.peers[0].set(at(0, -1, 0), "brick");
    rig.options.base = vec![2];
    rig.crash();
    rig.settle();
    assert_eq!(rig.peers[0].failure, Some(ClientError::OtherWorld));
    assert_eq!(rig.views(at(0, -1, 0))[0], Some("stone"));
}

#[test]
fn players_see_each_other_come_move_and_go_and_names_stay_text() {
    let mut rig = Rig::with_two(|_| {});
    let third = rig.add(named("\u{1b}[2J\u{202e}é"), true);
    third.position = [5.5, 1.25, -3.0];
    let id = third.id();
    rig.run(10);
    let name = "\u{fffd}[2J\u{fffd}é";
    let (_, seen) = rig.peers[0].client.players().find(|it| it.0 == id).unwrap();
    assert_eq!(
        (&*seen.name, seen.pose.unwrap().position()),
        (name, [5.5, 1.25, -3.0])
    );
    rig.peers.pop();
    rig.run(10);
    let others = rig.peers[0].client.players().map(|it| &*it.1.name);
    assert_eq!(Vec::from_iter(others), ["second"]);
    let events = Vec::from_iter(std::iter::from_fn(|| rig.server.pop_event()));
    assert_eq!(
        events[2..],
        [
            ServerEvent::Joined(id, name.into()),
            ServerEvent::Left(id, name.into())
        ]
    );
}

#[test]
fn a_silent_client_is_dropped_and_can_come_back() {
    let mut rig = Rig::with_two(|options| options.patience = Duration::from_secs(2));
    rig.peers[1].stream().block(true);
    rig.peers[0].set(at(0, -1, 0), "brick");
    rig.until(|rig| rig.server.players().count() == 1);
    rig.peers[1].stream().block(false);
    rig.settle();
    assert_eq!(rig.views(at(0, -1, 0)), [Some("brick"); 3]);
    assert_eq!(
        rig.peers[1].events,
        [ClientEvent::Disconnected, ClientEvent::Reconnected]
    );
}

#[test]
fn a_client_whose_place_was_taken_waits_for_another() {
    let mut rig = Rig::with_two(|_| {});
    rig.peers
        .iter_mut()
        .for_each(|peer| _ = peer.set(at(peer.id().get() as i32, -1, 0), "brick"));
    rig.options.max_clients = 1;
    rig.crash();
    rig.run(100);
    rig.peers.retain(|peer| !peer.client.is_connected());
    rig.settle();
    assert_eq!(
        [1, 2].map(|x| rig.views(at(x, -1, 0)) == [Some("brick"); 2]),
        [true; 2]
    );
}

#[test]
fn a_server_that_stops_in_the_middle_of_its_greeting_is_given_up() {
    let (mut rig, mut client) = (Rig::new(|_| {}), Client::new(named("guest")));
    let (mut near, mut far) = (client.door().open(), rig.server.door().open());
    assert_eq!(client.join(rig.now), Ok(None));
    far.inbox
        .receive(&near.outbox.take().unwrap(), rig.now)
        .unwrap();
    rig.tick();
    near.inbox
        .receive(&far.outbox.take().unwrap()[..60], rig.now)
        .unwrap();
    drop(near);
    assert!(matches!(
        client.join(rig.now),
        Err(ClientError::Unreachable(_))
    ));
    assert!(client.greeting().is_some());
}

#[test]
fn a_builder_who_has_only_just_left_is_remembered_however_many_came_meanwhile() {
    let mut rig = Rig::with_two(|_| {});
    let before = rig.peers[0].id();
    rig.peers.pop();
    let visit = |rig: &mut Rig, count| {
        rig.peers
            .extend((0..count).map(|_| Peer::new(named("visitor"), true)));
        rig.tick();
        rig.peers.truncate(1);
        rig.tick();
    };
    (0..11).for_each(|_| visit(&mut rig, 100));
    rig.peers[0].stream().block(true);
    rig.peers[0].stream().server = None;
    (0..2).for_each(|_| visit(&mut rig, 1));
    rig.peers[0].stream().block(false);
    rig.settle();
    assert_eq!(rig.peers[0].id(), before);
}
