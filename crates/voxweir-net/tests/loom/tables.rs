//! The table that a client shares with its world's threads.

use std::sync::Arc;

use loom::thread;
use voxweir_net::voxel::ChunkKey;

use crate::table::Table;

const KEYS: [ChunkKey; 3] = [
    ChunkKey::new(0, [0, 0, 0]),
    ChunkKey::new(0, [9, 0, 0]),
    ChunkKey::new(0, [0, 0, 9]),
];
const PLAIN: ChunkKey = KEYS[0];
const EDITED: ChunkKey = KEYS[1];
const FAILED: ChunkKey = KEYS[2];

/// Makes a call, and describes what it returned.
type Call = fn(&Table) -> String;

fn said<T: std::fmt::Debug>(call: impl FnOnce() -> T) -> String {
    format!("{:?}", call())
}

const CLIENT_CALLS: [Call; 8] = [
    |table| said(|| table.has_uses()),
    |table| said(|| table.take_uses()),
    |table| said(|| table.is_edited(EDITED)),
    |table| {
        let mut keys = vec![PLAIN, EDITED];
        table.note_edited(&mut keys);
        said(|| keys)
    },
    |table| said(|| table.note_predicted(PLAIN)),
    |table| said(|| table.note_failed(PLAIN)),
    |table| said(|| table.note_sent(FAILED)),
    |table| said(|| table.forget(FAILED)),
];

const WORLD_CALLS: [Call; 3] = [
    |table| said(|| table.source(PLAIN)),
    |table| said(|| table.source(FAILED)),
    |table| said(|| table.note_held(PLAIN, true)),
];

fn prepared() -> Table {
    let table = Table::default();
    table.note_edited(&mut vec![EDITED]);
    table.note_failed(FAILED);
    table.note_held(EDITED, true);
    table
}

fn contents(table: &Table) -> String {
    said(|| (KEYS.map(|key| table.source(key)), table.take_uses()))
}

/// Both calls' answers, and what they leave.
fn in_turn(calls: [Call; 2], order: [usize; 2]) -> ([String; 2], String) {
    let (table, mut answers) = (prepared(), [String::new(), String::new()]);
    for at in order {
        answers[at] = calls[at](&table);
    }
    (answers, contents(&table))
}

#[test]
fn a_call_of_the_client_against_one_of_the_world_is_as_if_they_took_turns() {
    let pairs = CLIENT_CALLS
        .iter()
        .flat_map(|&it| WORLD_CALLS.map(|other| [it, other]));
    // Loom lets only the later thread find the lock held, so each takes that place in turn.
    for calls in pairs.flat_map(|[client, world]| [[client, world], [world, client]]) {
        loom::model(move || {
            let allowed = [[0, 1], [1, 0]].map(|order| in_turn(calls, order));
            let table = Arc::new(prepared());
            let threads = calls.map(|call| {
                let table = table.clone();
                thread::spawn(move || call(&table))
            });
            let outcome = (threads.map(|it| it.join().unwrap()), contents(&table));
            assert!(
                allowed.contains(&outcome),
                "{outcome:?} is not in {allowed:?}"
            );
        });
    }
}
