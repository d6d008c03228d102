//! Two peers play one game over a link that loses, delays and reorders packets, and end equal.
//!
//! Run it with `cargo run -p voxweir-rewind --example rollback_netcode`.
//!
//! Neither peer waits for the other's input. Each guesses it, and when the real one proves a guess
//! wrong, goes back and plays those frames again. Packets also carry the checksum of a frame whose
//! inputs are all known, so a desync would be noticed within a round trip.

mod game;
mod link;
mod peer;

use std::error::Error;

use link::{Link, Random};
use peer::Peer;

const FRAMES: usize = 600;

/// A player who holds each direction for a while.
fn script(seed: u64) -> Vec<game::Input> {
    let (mut random, mut held) = (Random(seed), 0);
    let press = |_| {
        if random.below(6) == 0 {
            held = random.below(3) as game::Input - 1;
        }
        held
    };
    (0..FRAMES).map(press).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let scripts = [script(1), script(2)];
    let mut peers = [Peer::new(0)?, Peer::new(1)?];
    let mut links = [Link::new(3), Link::new(4)];
    // A renderer would take these to its own thread.
    let mut screens = peers.each_ref().map(|peer| peer.units.subscribe());

    let mut tick = 0;
    while peers.iter().any(|peer| peer.confirmed() < FRAMES) {
        for (player, peer) in peers.iter_mut().enumerate() {
            for packet in links[player].receive(tick) {
                peer.receive(&packet);
            }
            let input = scripts[player].get(peer.frames_played()).copied();
            // Looking after every commit, the screen still never goes back in time.
            let screen = &mut screens[player];
            peer.update(input, || {
                let shown = screen.view().time();
                assert!(screen.pull_latest().ok().map(|pull| pull.time()) >= shown);
            })?;
            links[1 - player].send(tick, peer.packet()?);
        }
        tick += 1;
    }

    // The same game, with every input known in time.
    let mut offline = game::start()?;
    for (frame, (&first, &second)) in (1..).zip(scripts[0].iter().zip(&scripts[1])) {
        game::play(&mut offline, frame, [first, second])?;
    }
    for (player, peer) in peers.iter().enumerate() {
        println!(
            "peer {player}: lost {} packets, rolled back {} times, played {} frames again, and \
             matched {} checksums",
            links[player].lost, peer.rollbacks, peer.frames_replayed, peer.checksums_matched
        );
        assert!(peer.rollbacks > 0 && peer.checksums_matched > 0);
        assert!(peer.units.iter().eq(offline.iter()));
    }
    println!(
        "after {FRAMES} frames, both have the same {} units in the same order, with checksum {:016x}",
        offline.len(),
        offline.checksum((FRAMES as u64).into())?
    );
    Ok(())
}
