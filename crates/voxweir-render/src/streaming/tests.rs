//! The streamer against a store that is only numbers, and a model that applies groups in order.

use std::collections::{BTreeMap, VecDeque};

use proptest::prelude::*;
use voxweir_mesh::{MeshChange, Quad};

use super::*;
use crate::scene::Placement;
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

/// From 100 on, the numbers name the parents of chunks 0 and 1, 2 and 3, and so on.
fn key(number: i32) -> ChunkKey {
    ChunkKey::new((number / 100) as u8, [number % 100, 0, 0])
}

/// From a key's number to the version of its mesh.
type Screen = BTreeMap<i32, u16>;

struct Rig {
    streamer: Streamer<FakeStore>,
    max_changes: usize,
    store: FakeStore,
    screen: Screen,
    /// Each group so far, as keys and quads. Group `i` has version `i + 1`; no quads is a removal.
    history: Vec<Vec<(i32, usize)>>,
    urgencies: Vec<bool>,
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
            streamer: Streamer::with_capacity(0),
            max_changes: 4,
            store,
            screen: Screen::new(),
            history: Vec::new(),
            urgencies: Vec::new(),
        }
    }

    fn enqueue(&mut self, changes: &[(i32, usize)], is_urgent: bool) {
        self.history.push(changes.to_vec());
        self.urgencies.push(is_urgent);
        let change = |&(x, quads): &(i32, usize)| match (key(x), quads) {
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
        let show = |key: ChunkKey, drawable: Option<Drawable>, _| {
            let number = i32::from(key.level()) * 100 + key.coords()[0];
            self.screen.remove(&number);
            self.screen
                .extend(drawable.map(|drawable| (number, drawable.placement.first_quad as u16)));
        };
        self.streamer.stage(store, self.max_changes).unwrap();
        self.streamer.swap(store, self.max_changes, show);
    }

    fn frames(&mut self, count: usize) -> Vec<(i32, u16)> {
        (0..count).for_each(|_| self.frame());
        self.screen.clone().into_iter().collect()
    }

    fn is_at_cap(&self) -> bool {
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

    /// Whether the screen shows a set of whole groups that `SwapGroup`'s order allows. Once the cap
    /// has reordered any, only the order on each key is asked for.
    fn shows_whole_groups_in_order(&self) -> bool {
        let (groups, urgent) = (&self.history, &self.urgencies);
        let share = |a: usize, b: usize| {
            groups[a]
                .iter()
                .any(|(x, _)| groups[b].iter().any(|(y, _)| x == y))
        };
        let may_overtake = |a, b: usize| {
            !share(a, b) && (self.streamer.reorderings > 0 || urgent[b] && !urgent[a])
        };
        (0..1_u32 << groups.len()).any(|set| {
            let has = |index: usize| set >> index & 1 == 1;
            (0..groups.len()).all(|b| !has(b) || (0..b).all(|a| has(a) || may_overtake(a, b)))
                && self.model(has) == self.screen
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
        assert_eq!(self.frames(400), []);
        assert_eq!(self.store.room.free(), self.store.room.cap);
        let totals = self.streamer.totals();
        assert_eq!(
            self.streamer.pending_groups() + self.streamer.unstaged_bytes(),
            0
        );
        assert_eq!(
            totals.pending_meshes + totals.wanted_bytes + totals.settled_bytes,
            0
        );
        assert!(
            everything
                .iter()
                .all(|&(x, _)| !self.streamer.is_changing(key(x)))
        );
        assert!(!self.is_at_cap());
    }
}

#[test]
fn an_urgent_group_overtakes_only_ordinary_groups_elsewhere() {
    let mut rig = Rig::new(1000);
    rig.max_changes = 8;
    rig.enqueue(&[(0, 5), (101, 5)], false);
    rig.frame();
    rig.enqueue(&[(4, 5)], true);
    rig.enqueue(&[(2, 5)], true);
    rig.enqueue(&[(5, 5)], true);
    assert_eq!(rig.frames(2), [(4, 2)]);
    assert_eq!(rig.frames(1), [(0, 1), (2, 3), (4, 2), (5, 4), (101, 1)]);
}

#[test]
fn a_burst_is_staged_a_quarter_at_a_time_unless_an_edit_waits_for_it() {
    let staged_by_frame = |edited: i32| {
        let mut rig = Rig::new(1000);
        rig.enqueue(&(0..9).map(|x| (x, 5)).collect::<Vec<_>>(), false);
        rig.enqueue(&[(edited, 5)], true);
        [(); 4].map(|()| {
            rig.frame();
            let of_the_burst = rig.store.uploaded.iter().filter(|&&group| group == 1);
            of_the_burst.count()
        })
    };
    assert_eq!(staged_by_frame(50), [3, 5, 6, 7]);
    assert_eq!(staged_by_frame(0), [4, 8, 9, 9]);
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
    assert_eq!(rig.streamer.drain_spent_meshes().count(), 4);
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

#[test]
fn a_removal_behind_an_upload_that_has_no_room_still_makes_room_for_it() {
    for (quads, reorderings) in [(15, 0), (50, 1)] {
        let mut rig = Rig::new(100);
        rig.enqueue(&[(0, 80)], false);
        rig.frames(4);
        rig.enqueue(&[(1, quads)], false);
        assert_eq!((rig.frames(10), rig.is_at_cap()), (vec![(0, 1)], true));
        rig.enqueue(&[(0, 0)], false);
        assert!(!rig.is_at_cap());
        assert_eq!(rig.frames(10), [(1, 2)]);
        assert_eq!(rig.streamer.reorderings, reorderings);
    }
}

#[test]
fn at_the_cap_coarser_meshes_replace_finer_ones_with_no_hole_or_overlap() {
    let mut rig = Rig::new(800);
    (0..18).for_each(|x| rig.enqueue(&[(x, 50)], false));
    assert_eq!((rig.frames(20).len(), rig.is_at_cap()), (14, true));
    for parent in 0..6 {
        rig.enqueue(&[(2 * parent, 0), (2 * parent + 1, 0)], false);
        rig.enqueue(&[(100 + parent, 40)], false);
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
            (rig.streamer.pending_groups(), rig.streamer.unstaged_bytes()),
            (1, 500 * QUAD)
        );
        assert!(rig.streamer.lanes[ORDINARY].waiting[0].changes.len() < 5000);
    }
    rig.assert_nothing_leaks();
}

#[test]
fn old_meshes_stay_when_they_cannot_be_resident_with_the_new() {
    let mut rig = Rig::new(100);
    rig.enqueue(&[(0, 70)], false);
    rig.frames(4);
    rig.enqueue(&[(0, 0), (1, 75)], false);
    assert_eq!((rig.frames(10), rig.is_at_cap()), (vec![(0, 1)], true));
    rig.enqueue(&[(1, 25)], false);
    assert_eq!((rig.frames(10), rig.is_at_cap()), (vec![(1, 3)], false));
}

#[test]
fn a_group_that_fragmentation_stops_gives_its_room_back_and_rests() {
    let mut rig = Rig::new(1000);
    rig.store.misfit = Some(2);
    rig.enqueue(&[(0, 5), (1, 5000)], false);
    rig.enqueue(&[(1, 5)], false);
    assert_eq!((rig.frames(30), rig.is_at_cap()), (vec![], true));
    assert_eq!(
        (&rig.store.uploaded[..], rig.store.room.used),
        (&[1, 1][..], 0)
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
    fn every_frame_shows_whole_groups_in_order(script in scripts(8), delays in [1..6_u64, 1..6], pace in 1..4_u64, cap in prop_oneof![Just(100_000), 60..200_u64]) {
        let mut rig = Rig::new(cap);
        (rig.store.delays, rig.store.uploads_per_frame) = (delays, pace);
        let last = script.len() - 1;
        for (index, (changes, is_urgent, frames)) in script.into_iter().enumerate() {
            rig.enqueue(&changes, is_urgent);
            for _ in 0..if index == last { 60 } else { frames } {
                rig.frame();
                prop_assert!(rig.shows_whole_groups_in_order());
            }
        }
        prop_assert!(rig.screen == rig.model(|_| true) || cap < 200 && rig.is_at_cap());
        prop_assert!(rig.streamer.reorderings == 0 || cap < 200);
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
            rig.frames(frames);
        }
        rig.frames(300);
        let wanted = rig.model(|_| true);
        let quads = |(x, &version): (&i32, &u16)| rig.history[usize::from(version) - 1].iter().find(|(y, _)| x == y).unwrap().1 as u64;
        let wanted_bytes = wanted.iter().map(quads).sum::<u64>() * QUAD;
        prop_assert_eq!(rig.streamer.totals().wanted_bytes, wanted_bytes);
        let fits = wanted_bytes <= rig.store.room.growth_limit().min(rig.store.room.free())
            && !wanted.values().any(|&version| version == misfit);
        let is_done = rig.streamer.pending_groups() == 0;
        prop_assert_eq!(rig.is_at_cap(), !is_done);
        prop_assert!(is_done || !fits);
        prop_assert!(!is_done || rig.screen == wanted);
        rig.assert_nothing_leaks();
    }
}
