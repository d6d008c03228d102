//! The search by columns, and what it keeps between calls, against a search of every chunk in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_voxel::{ChunkKey, Face, FaceSet};

use super::{CaveCuller, HURRIED_STAY, HiddenChunks, REACH};
use crate::Passages;
use crate::passages::{Layout, MAX_HOLLOWS, Sight};

type Chunks = BTreeMap<[i32; 3], Passages>;

/// Chunks lie this far from zero, so that some are out of reach along x.
const EXTENT: [i32; 3] = [23, 3, 2];

fn passages() -> impl Strategy<Value = Passages> {
    let windows = prop::array::uniform6(prop_oneof![Just(0), 0..4_u64]);
    (prop::collection::vec(windows, 0..3), 0..60_usize).prop_map(|(found, unwalled)| {
        let mut hollows = [[0; 6]; MAX_HOLLOWS];
        hollows[..found.len()].copy_from_slice(&found);
        Passages(Arc::new(Layout {
            hollow_count: found.len() as u8,
            unwalled: (Face::ALL.get(unwalled).copied().into_iter()).collect::<FaceSet>(),
            hollows,
            obstacles: [[0; 8]; 16],
        }))
    })
}

fn every_chunk() -> impl Iterator<Item = [i32; 3]> {
    let [xs, ys, zs] = EXTENT.map(|extent| move || -extent..=extent);
    xs().flat_map(move |x| ys().flat_map(move |y| zs().map(move |z| [x, y, z])))
}

fn search(chunks: &Chunks, eye: [i32; 3]) -> BTreeSet<[i32; 3]> {
    let mut hidden = BTreeSet::new();
    for octant in 0..8 {
        let signs = [0, 1, 2].map(|axis| 1 - 2 * (octant >> axis & 1));
        let onward = [0, 1, 2].map(|axis| Face::ALL[2 * axis + usize::from(signs[axis] > 0)]);
        let steps = |chunk: [i32; 3]| [0, 1, 2].map(|axis| (chunk[axis] - eye[axis]) * signs[axis]);
        let in_reach = |&chunk: &_| {
            steps(chunk)
                .iter()
                .all(|it| (0..=REACH as i32).contains(it))
        };
        let mut outwards: Vec<_> = every_chunk().filter(in_reach).collect();
        outwards.sort_by_key(|&chunk| steps(chunk));
        let mut leaving = BTreeMap::<_, [Sight; 3]>::new();
        for chunk in outwards {
            let entering = [0, 1, 2].map(|axis| {
                let mut before = chunk;
                before[axis] -= signs[axis];
                (leaving.get(&before)).map_or(Sight::default(), |sights| sights[axis])
            });
            if chunk != eye && entering.iter().all(|sight| sight.is_none()) {
                // A chunk in one of the eye's planes belongs to the octant on the positive side.
                if (0..3).all(|axis| signs[axis] > 0 || chunk[axis] < eye[axis]) {
                    hidden.insert(chunk);
                }
                continue;
            }
            let sights = match chunks.get(&chunk) {
                None => [Sight::ANYWHERE; 3],
                Some(passages) if chunk == eye => passages.leaving(onward, |_| true),
                Some(passages) => passages.carry(entering, onward),
            };
            leaving.insert(chunk, sights);
        }
    }
    hidden
}

fn ask(mut is_hidden: impl FnMut(ChunkKey) -> bool) -> BTreeSet<[i32; 3]> {
    (every_chunk().filter(|&chunk| is_hidden(ChunkKey::new(0, chunk)))).collect()
}

/// Reads a table as its documentation says to.
fn is_in_table(table: HiddenChunks<'_>, eye: [i32; 3], key: ChunkKey) -> bool {
    let offset = [0, 1, 2].map(|axis| key.coords()[axis] - eye[axis]);
    let octant: usize = (0..3)
        .map(|axis| usize::from(offset[axis] < 0) << axis)
        .sum();
    let [x, y, z] = offset.map(|c| c.unsigned_abs() as usize);
    x.max(y).max(z) < 21
        && table.octants >> octant & 1 == 1
        && table.words[(octant * 21 + x) * 21 + z] >> y & 1 == 1
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_hides_what_a_plain_search_does_and_no_more_while_it_is_behind(
        kinds in prop::collection::vec(passages(), 12),
        rounds in prop::collection::vec((prop::array::uniform3(-2..=2), any::<bool>(), 0..3_usize), 6),
        draws in prop::collection::vec(0..24_usize, 997),
    ) {
        let (mut culler, mut chunks) = (CaveCuller::new(), Chunks::new());
        let (mut draws, mut eye, mut total) = (draws.into_iter().cycle(), [0; 3], 0);
        for (round, (place, is_moved, manner)) in rounds.into_iter().enumerate() {
            for (chunk, draw) in every_chunk().zip(&mut draws) {
                // A round adds chunks, replaces a few, or changes them all.
                let is_changed = match manner {
                    _ if round == 0 => true,
                    0 => !chunks.contains_key(&chunk),
                    1 => draw < 2 && chunk[0].abs() > place[0],
                    _ => true,
                };
                if is_changed {
                    let new = kinds.get((draw * 2 / 3 + round) % 16).cloned();
                    let old = chunks.remove(&chunk);
                    chunks.extend(new.clone().map(|passages| (chunk, passages)));
                    prop_assert_eq!(culler.replace(ChunkKey::new(0, chunk), new), old);
                }
            }
            eye = if is_moved { place } else { eye };
            let (point, expected) = (eye.map(|c| f64::from(c) * 32.0 + 16.0), search(&chunks, eye));
            if round % 2 == 0 {
                for _ in 0..8 {
                    let table = culler.table_from(point, 0.1, u8::MAX, true);
                    let hidden = ask(|key| is_in_table(table, eye, key));
                    prop_assert!(hidden == expected || culler.is_behind() && hidden.is_subset(&expected));
                }
                prop_assert!(!culler.is_behind());
            }
            prop_assert_eq!(&ask(culler.hidden_from(point, 0.1)), &expected);
            total += expected.len();
        }
        prop_assume!(total > 0);
    }
}

#[test]
fn a_streaming_table_is_put_off_only_while_the_eye_hurries() {
    let mut culler = CaveCuller::new();
    let mut look = |chunk: i32, is_streaming| {
        let eye = [f64::from(chunk) * 32.0 + 16.0, 16.0, 16.0];
        let octants = culler.table_from(eye, 0.1, 0b1111, is_streaming).octants;
        (octants.count_ones(), culler.is_behind())
    };
    assert_eq!(look(1, true), (4, false));
    assert_eq!(look(2, true), (0, true));
    assert_eq!(look(2, false), (4, false));
    for _ in 1..HURRIED_STAY {
        assert_eq!(look(3, true), (0, true));
    }
    assert_eq!(look(3, true), (4, false));
    assert_eq!(look(4, true), (4, false));
}
