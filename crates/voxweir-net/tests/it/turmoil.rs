//! Clients that build at random through loss, delay, partitions and restarts, against a list of their edits.
//!
//! Each edit also raises a tally of its own, from air to `once` and then to `twice`.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use voxweir_net::ClientEvent;
use voxweir_net::voxel::{BlockBox, BlockId, BlockPos, ChunkKey};
use voxweir_net::world::Edit;

use crate::network::{Random, Weather};
use crate::rig::{Peer, Rig, at, kind, name_at, named, runs};

const PAINTS: [&str; 5] = ["air", "stone", "red", "green", "blue"];

fn site() -> BlockBox {
    BlockBox::new(at(-32, -32, -32), at(31, 31, 31))
}

/// A client's life, and the edit's number in it.
type Serial = (i32, u64);

fn tally_of((life, number): Serial) -> BlockPos {
    at(
        number as i32 % 32,
        10 + life % 20,
        number as i32 / 32 - 16 * (life / 20),
    )
}

fn tally_in(edit: &Edit) -> BlockPos {
    match edit {
        Edit::Transaction(steps) => tally_in(&steps[0]),
        Edit::Replace { blocks, .. } => blocks.min(),
        other => panic!("{other:?} has no tally"),
    }
}

fn is_vetoed(tally: BlockPos) -> bool {
    tally.x % 7 == 3
}

#[derive(Clone, Copy)]
struct Stroke {
    corners: [[i32; 3]; 2],
    /// With one, only this is painted over, so that the order of edits matters all the more.
    over: Option<&'static str>,
    paint: &'static str,
}

impl Stroke {
    fn random(random: &mut Random) -> Self {
        let low = [random.within(20), random.within(4) - 4, random.within(20)];
        let most = if random.one_in(4) { 10 } else { 2 };
        let high = low.map(|it| it + random.below(most) as i32);
        let [over, paint] = [(); 2].map(|()| PAINTS[random.below(5) as usize]);
        Self {
            corners: [low, high],
            over: random.one_in(3).then_some(over),
            paint,
        }
    }

    fn edit(self, tally: BlockPos, peer: &mut Peer) -> Edit {
        let mut kind = |name| kind(peer.world(), name);
        let (blocks, block) = (
            BlockBox::new(self.corners[0].into(), self.corners[1].into()),
            kind(self.paint),
        );
        let pairs = [(BlockId::AIR, kind("once")), (kind("once"), kind("twice"))].into();
        Edit::transaction([
            Edit::Replace {
                blocks: BlockBox::new(tally, tally),
                pairs,
            },
            self.over.map_or(Edit::Box { blocks, block }, |old| {
                Edit::replace(blocks, kind(old), block)
            }),
        ])
    }

    fn paint(self, blocks: &mut HashMap<[i32; 3], &'static str>) {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| self.corners[0][axis]..=self.corners[1][axis]);
        for (x, y) in xs.flat_map(|x| ys.clone().map(move |y| (x, y))) {
            for z in zs.clone() {
                let block = blocks
                    .entry([x, y, z])
                    .or_insert(if y < 0 { "stone" } else { "air" });
                if self.over.is_none_or(|old| old == *block) {
                    *block = self.paint;
                }
            }
        }
    }
}

#[derive(Default)]
struct Life {
    number: i32,
    made: u64,
    saved: u64,
}

fn new_peer(life: i32) -> Peer {
    let mut options = named("builder");
    options.patience = Duration::from_secs(3);
    Peer::new(options, life % 2 == 0)
}

/// Returns each edit's stroke, and each life with how far its edits were acknowledged.
fn build(rig: &mut Rig, random: &mut Random) -> (BTreeMap<Serial, Stroke>, Vec<Life>) {
    let mut lives = Vec::from_iter((0..3).map(|number| Life {
        number,
        ..Life::default()
    }));
    let (mut strokes, mut ended) = (BTreeMap::new(), Vec::new());
    rig.peers.extend((0..3).map(new_peer));
    for _ in 0..700 {
        rig.steps = random.below(12);
        rig.tick();
        if random.one_in(200) && rig.peers.iter().all(Peer::has_joined) {
            rig.crash();
        }
        for (peer, life) in rig
            .peers
            .iter_mut()
            .zip(&mut lives)
            .filter(|it| it.0.has_joined())
        {
            assert_eq!(peer.failure, None);
            life.saved = peer.client.saved_through();
            let stream = random.below(peer.streams.len() as u32) as usize;
            match random.below(600) {
                0..100 => {
                    life.made += 1;
                    let (serial, stroke) = ((life.number, life.made), Stroke::random(random));
                    let edit = stroke.edit(tally_of(serial), peer);
                    assert_eq!(peer.edit(edit), Ok(life.made));
                    strokes.insert(serial, stroke);
                }
                100..110 => peer.client.save(),
                110..120 => {
                    peer.position = [random.within(90), 0, random.within(30)].map(f64::from)
                }
                120..124 => peer.stream().block(true),
                124..140 => peer.streams[stream].block(false),
                140..143 => peer.stream().client = None,
                143..146 => peer.stream().server = None,
                146 => {
                    let number = 3 + ended.len() as i32;
                    ended.push(std::mem::replace(
                        life,
                        Life {
                            number,
                            ..Life::default()
                        },
                    ));
                    let old = std::mem::replace(peer, new_peer(number));
                    // What it had sent is still on its way.
                    peer.streams = old.streams;
                    peer.streams.iter_mut().for_each(|it| it.client = None);
                }
                _ => {}
            }
        }
    }
    rig.steps = u32::MAX;
    for peer in &mut rig.peers {
        (peer.position, peer.view_distance) = ([0.0; 3], 60.0);
        peer.streams.iter_mut().for_each(|it| it.block(false));
    }
    rig.settle();
    for (peer, life) in rig.peers.iter().zip(&mut lives) {
        assert_eq!(peer.failure, None);
        let refused = peer.events.iter().filter_map(|event| match event {
            ClientEvent::Refused(number, _) => Some(*number),
            _ => None,
        });
        let vetoed = (1..=life.made).filter(|&number| is_vetoed(tally_of((life.number, number))));
        assert_eq!(Vec::from_iter(refused), Vec::from_iter(vetoed));
        life.saved = life.made;
    }
    ended.extend(lives);
    (strokes, ended)
}

fn check(seed: u64) {
    let mut rig = Rig::new(|options| options.patience = Duration::from_secs(4));
    let random = &mut Random(seed);
    rig.weather = Weather {
        delay: random.below(8),
        loss: random.below(15),
    };
    rig.referee.vetoes = |edit| is_vetoed(tally_in(edit));
    let (strokes, lives) = build(&mut rig, random);
    rig.weather = Weather::default();
    rig.run(100);
    rig.load(site(), 0);

    for key in ChunkKey::covering(site(), 0) {
        let truth = runs(&rig.truth, key).unwrap();
        for (index, peer) in rig.peers.iter_mut().enumerate() {
            assert!(
                runs(peer.world(), key).as_ref() == Some(&truth),
                "client {index} differs in {key:?}"
            );
        }
    }
    // What follows is about what a server that is killed now has kept.
    rig.peers.clear();
    rig.run(100);
    rig.crash();
    rig.load(site(), 0);
    for life in &lives {
        let mut has_lost_one = false;
        for number in 1..=life.made {
            let tally = tally_of((life.number, number));
            match (name_at(&rig.truth, tally).unwrap(), is_vetoed(tally)) {
                ("air", true) => {}
                ("air", false) if number > life.saved => has_lost_one = true,
                ("once", false) if !has_lost_one => {}
                other => panic!("edit {number} of life {} is {other:?}", life.number),
            }
        }
    }
    // An edit is judged again only if it did not last the first time.
    let order = rig
        .referee
        .allowed
        .iter()
        .enumerate()
        .map(|(turn, edit)| (tally_in(edit).to_array(), turn));
    let order: HashMap<_, _> = order.collect();
    let kept = strokes
        .iter()
        .map(|(&serial, &stroke)| (tally_of(serial), stroke));
    let kept = kept.filter(|it| name_at(&rig.truth, it.0) == Some("once"));
    let kept = BTreeMap::from_iter(kept.map(|(tally, stroke)| (order[&tally.to_array()], stroke)));
    assert!(kept.len() > 100);
    let mut expected = HashMap::new();
    kept.values().for_each(|stroke| stroke.paint(&mut expected));
    for (position, name) in expected {
        assert_eq!(
            name_at(&rig.truth, position.into()),
            Some(name),
            "at {position:?}"
        );
    }
}

#[test]
fn every_client_ends_equal_to_the_server_and_no_edit_is_lost_or_doubled() {
    for seed in 0..24 {
        println!("seed {seed}");
        check(seed);
    }
}

#[test]
fn coarse_levels_end_equal_to_the_servers() {
    for seed in 0..4 {
        let mut rig = Rig::with_two(|_| {});
        let (random, key) = (&mut Random(seed), ChunkKey::new(2, [0, -1, 0]));
        rig.weather = Weather { delay: 4, loss: 10 };
        for peer in &mut rig.peers {
            peer.world().load_area_at_level(key.bounds(), 2).unwrap();
        }
        for _ in 0..300 {
            rig.steps = random.below(12);
            rig.tick();
            let peer = &mut rig.peers[random.below(2) as usize];
            let centre = at(64 + random.within(50), -10, 64 + random.within(50));
            let block = kind(peer.world(), PAINTS[random.below(5) as usize]);
            match random.below(100) {
                0..10 => {
                    _ = peer
                        .edit(Edit::Sphere {
                            centre,
                            radius: 9,
                            block,
                        })
                        .unwrap()
                }
                10 => peer.stream().server = None,
                11 => rig.crash(),
                _ => {}
            }
        }
        rig.steps = u32::MAX;
        rig.settle();
        rig.run(200);
        rig.load(key.bounds(), 2);
        let truth = runs(&rig.truth, key).unwrap();
        assert!(truth.len() > 20);
        for (index, peer) in rig.peers.iter_mut().enumerate() {
            assert!(
                runs(peer.world(), key).as_ref() == Some(&truth),
                "seed {seed}, client {index}"
            );
        }
    }
}
