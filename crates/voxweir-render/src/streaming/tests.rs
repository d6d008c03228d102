//! The streamer against a store that is only numbers, and a model that applies groups in order.

use std::collections::{BTreeMap, VecDeque};

use proptest::prelude::*;
use voxweir_mesh::MeshChange;

use super::*;
use crate::testing::{mesh_of, seeded};

const QUAD: u64 = size_of::<Quad>() as u64;

struct FakeUpload {
    /// The block of the mesh's quads, which the tests use as its version.
    version: u16,
    bytes: u64,
    ready_at: u64,
}

#[derive(Default)]
struct FakeStore {
    frame: u64,
    room: Occupancy,
    /// Frames from an upload to its completion, in the normal and the urgent lane.
    delays: [u64; 2],
    uploads_per_frame: u64,
    uploads_left: [u64; 2],
    /// Refused for want of room whatever is free, as fragmentation would.
    misfit: Option<u16>,
    retiring: VecDeque<(u64, u64)>,
    uploaded: Vec<u16>,
}

impl MeshStore for FakeStore {
    type Upload = FakeUpload;

    fn upload(&mut self, quads: &[Quad], is_urgent: bool) -> Result<FakeUpload, Refusal> {
        let (lane, version, bytes) = (
            usize::from(is_urgent),
            quads[0].block().get(),
            size_of_val(quads) as u64,
        );
        if bytes > self.room.free() || self.misfit == Some(version) {
            return Err(Refusal::NoRoom);
        }
        self.uploads_left[lane] = self.uploads_left[lane]
            .checked_sub(1)
            .ok_or(Refusal::Busy)?;
        self.room.used += bytes;
        self.uploaded.push(version);
        Ok(FakeUpload {
            version,
            bytes,
            ready_at: self.frame + self.delays[lane],
        })
    }

    fn is_ready(&self, upload: &FakeUpload) -> bool {
        upload.ready_at <= self.frame
    }

    fn placement(&self, upload: &FakeUpload) -> Placement {
        assert!(self.is_ready(upload), "a mesh was shown before it arrived");
        Placement {
            page: 0,
            first_quad: upload.version.into(),
        }
    }

    fn free(&mut self, upload: FakeUpload) {
        self.room.used -= upload.bytes;
        self.room.retiring += upload.bytes;
        self.retiring.push_back((self.frame + 2, upload.bytes));
    }

    fn occupancy(&self) -> Occupancy {
        self.room
    }
}

/// From a key's x to the version of its mesh.
type Screen = BTreeMap<i32, u16>;

struct Rig {
    streamer: Streamer<FakeStore>,
    store: FakeStore,
    screen: Screen,
    /// Each group so far, as keys and quads. Group `i` has version `i + 1`; no quads is a removal.
    history: Vec<Vec<(i32, usize)>>,
}

impl Rig {
    fn new(cap_in_quads: u64) -> Self {
        let room = Occupancy {
            cap: cap_in_quads * QUAD,
            ..Occupancy::default()
        };
        let store = FakeStore {
            room,
            delays: [3, 1],
            uploads_per_frame: 100,
            ..FakeStore::default()
        };
        Self {
            streamer: Streamer::new(),
            store,
            screen: Screen::new(),
            history: Vec::new(),
        }
    }

    fn enqueue(&mut self, changes: &[(i32, usize)], is_urgent: bool) {
        self.history.push(changes.to_vec());
        let change = |&(x, quads): &(i32, usize)| match (ChunkKey::new(0, [x, 0, 0]), quads) {
            (key, 0) if x % 2 == 0 => MeshChange::Remove { key },
            (key, _) => MeshChange::Set {
                key,
                mesh: mesh_of(quads, self.history.len() as u16),
            },
        };
        self.streamer
            .enqueue(SwapGroup::new(changes.iter().map(change)).with_urgency(is_urgent));
    }

    fn frame(&mut self) {
        let store = &mut self.store;
        store.frame += 1;
        store.uploads_left = [store.uploads_per_frame; 2];
        while let Some((_, bytes)) = store.retiring.pop_front_if(|(at, _)| *at <= store.frame) {
            store.room.retiring -= bytes;
        }
        let show = |key: ChunkKey, drawable: Option<Drawable>| {
            self.screen.remove(&key.coords()[0]);
            self.screen.extend(
                drawable.map(|drawable| (key.coords()[0], drawable.placement.first_quad as u16)),
            );
        };
        self.streamer.advance(store, 4, show).unwrap();
    }

    fn frames(&mut self, count: usize) -> Vec<(i32, u16)> {
        (0..count).for_each(|_| self.frame());
        self.screen.clone().into_iter().collect()
    }

    fn at_cap(&self) -> bool {
        self.streamer.is_at_cap(self.store.room)
    }

    /// The screen after the chosen groups, applied in order.
    fn model(&self, is_applied: impl Fn(usize) -> bool) -> Screen {
        let mut screen = Screen::new();
        for (index, changes) in self
            .history
            .iter()
            .enumerate()
            .filter(|(index, _)| is_applied(*index))
        {
            for &(x, quads) in changes {
                screen.remove(&x);
                screen.extend((quads > 0).then_some((x, index as u16 + 1)));
            }
        }
        screen
    }

    /// Whether the screen shows a set of whole groups, in which none overtook another on a key.
    fn shows_whole_groups_in_order(&self) -> bool {
        let groups = &self.history;
        let share = |a: usize, b: usize| {
            groups[a]
                .iter()
                .any(|(x, _)| groups[b].iter().any(|(y, _)| x == y))
        };
        (0..1_u32 << groups.len()).any(|set| {
            let has = |index: usize| set >> index & 1 == 1;
            self.model(has) == self.screen
                && (0..groups.len()).all(|b| !has(b) || (0..b).all(|a| has(a) || !share(a, b)))
        })
    }

    fn assert_nothing_leaks(mut self) {
        let everything: Vec<_> = self
            .history
            .iter()
            .flatten()
            .map(|&(x, _)| (x, 0))
            .collect();
        self.enqueue(&everything, false);
        assert_eq!(self.frames(40), []);
        assert_eq!(self.store.room.free(), self.store.room.cap);
        assert_eq!(self.streamer.backlog(), Backlog::default());
        assert!(!self.at_cap());
    }
}

#[test]
fn an_urgent_group_overtakes_all_but_those_that_share_a_key() {
    let mut rig = Rig::new(1000);
    rig.enqueue(&[(0, 5), (1, 5)], false);
    rig.frame();
    rig.enqueue(&[(1, 5)], true);
    rig.enqueue(&[(2, 5)], true);
    assert_eq!(rig.frames(2), [(2, 3)]);
    assert_eq!(rig.frames(1), [(0, 1), (1, 2), (2, 3)]);
}

#[test]
fn a_mesh_that_is_replaced_while_it_waits_is_recycled_and_never_uploaded() {
    let mut rig = Rig::new(1000);
    rig.enqueue(&[(0, 5000), (1, 5000)], false);
    rig.enqueue(&[(0, 5)], false);
    rig.enqueue(&[(1, 0)], false);
    assert_eq!(rig.frames(4), [(0, 2)]);
    assert_eq!(rig.store.uploaded, [2]);
    assert_eq!(rig.streamer.drain_spent_meshes().count(), 4);
}

#[test]
fn replacing_a_mesh_in_every_frame_still_shows_progress() {
    let mut rig = Rig::new(1000);
    rig.store.uploads_per_frame = 1;
    for _ in 0..30 {
        rig.enqueue(&[(0, 5), (1, 5), (2, 5)], true);
        rig.frame();
    }
    assert!(rig.screen[&0] >= 24);
}

#[test]
fn a_removal_passes_an_upload_that_has_no_room_and_makes_room_for_it() {
    let mut rig = Rig::new(100);
    rig.enqueue(&[(0, 80)], false);
    rig.frames(4);
    rig.enqueue(&[(1, 50), (2, 10)], false);
    assert_eq!((rig.frames(10), rig.at_cap()), (vec![(0, 1)], true));
    rig.enqueue(&[(0, 0), (2, 0)], false);
    assert_eq!((rig.frames(2), rig.at_cap()), (vec![], false));
    assert_eq!(rig.frames(6), [(1, 2)]);
}

#[test]
fn at_the_cap_a_coarser_mesh_replaces_finer_ones_with_no_gap() {
    let mut rig = Rig::new(800);
    (0..16).for_each(|x| rig.enqueue(&[(x, 50)], false));
    assert_eq!((rig.frames(20).len(), rig.at_cap()), (14, true));
    rig.enqueue(&[(0, 0), (1, 0), (2, 0), (3, 0), (20, 60)], false);
    for _ in 0..20 {
        rig.frame();
        assert_ne!(rig.screen.contains_key(&0), rig.screen.contains_key(&20));
        assert!(!rig.at_cap());
    }
    assert_eq!(rig.screen, rig.model(|_| true));
}

#[test]
fn old_meshes_go_first_when_both_cannot_be_resident() {
    let mut rig = Rig::new(100);
    rig.enqueue(&[(0, 70)], false);
    rig.frames(4);
    rig.enqueue(&[(0, 0), (1, 75)], false);
    assert_eq!(rig.frames(10), [(1, 2)]);
}

#[test]
fn a_group_that_fragmentation_stops_gives_its_room_back_and_rests() {
    let mut rig = Rig::new(1000);
    rig.store.misfit = Some(2);
    rig.enqueue(&[(0, 5)], false);
    rig.enqueue(&[(0, 0), (1, 5)], false);
    rig.enqueue(&[(-1, 5), (0, 5)], false);
    assert_eq!((rig.frames(30), rig.at_cap()), (vec![], true));
    assert_eq!(
        (&rig.store.uploaded[..], rig.store.room.used),
        (&[3, 3][..], 0)
    );
    rig.assert_nothing_leaks();
}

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
    fn every_frame_shows_whole_groups_in_order(script in scripts(8), delays in [1..6_u64, 1..6], pace in 1..4_u64) {
        let mut rig = Rig::new(100_000);
        (rig.store.delays, rig.store.uploads_per_frame) = (delays, pace);
        let last = script.len() - 1;
        for (index, (changes, is_urgent, frames)) in script.into_iter().enumerate() {
            rig.enqueue(&changes, is_urgent);
            for _ in 0..if index == last { 30 } else { frames } {
                rig.frame();
                prop_assert!(rig.shows_whole_groups_in_order());
            }
        }
        prop_assert_eq!(&rig.screen, &rig.model(|_| true));
        rig.assert_nothing_leaks();
    }

    #[test]
    fn under_a_cap_all_that_fits_arrives_and_all_that_does_not_is_reported(
        script in scripts(40),
        cap in 40..250_u64,
        misfit in 1..80_u16,
        pace in 1..4_u64,
    ) {
        let mut rig = Rig::new(cap);
        (rig.store.misfit, rig.store.uploads_per_frame) = (Some(misfit), pace);
        for (changes, is_urgent, frames) in script {
            rig.enqueue(&changes, is_urgent);
            rig.frames(frames);
        }
        rig.frames(100);
        let wanted = rig.model(|_| true);
        let quads = |(x, &version): (&i32, &u16)| rig.history[usize::from(version) - 1].iter().find(|(y, _)| x == y).unwrap().1 as u64;
        let fits = wanted.iter().map(quads).sum::<u64>() * QUAD <= rig.store.room.growth_limit()
            && !wanted.values().any(|&version| version == misfit);
        let is_done = rig.streamer.backlog() == Backlog::default();
        prop_assert_eq!(rig.at_cap(), !is_done);
        prop_assert!(is_done || !fits);
        prop_assert!(!is_done || rig.screen == wanted);
        rig.assert_nothing_leaks();
    }
}
