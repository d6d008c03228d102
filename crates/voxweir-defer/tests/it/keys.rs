//! Ordering by key, against the standard library's stable sort.

use proptest::prelude::*;
use voxweir_defer::{Budget, ContextOptions, Stage};

use crate::{push_all, seeded};

/// Shares `numbers` among three workers, twice over so that the sort's buffers are reused.
fn check<K: Ord + Send + 'static>(numbers: &[u64], key: fn(u64) -> K) {
    let options = ContextOptions::automatic().with_order_key(move |it: &(u64, _)| key(it.0));
    let mut stage = Stage::new(3, options).unwrap();
    for numbers in [numbers, &numbers[numbers.len() / 3..]] {
        let share = numbers.len() / 3 + 1;
        let mut expected: Vec<(u64, usize)> = numbers.iter().copied().zip(0..).collect();
        for (worker, commands) in expected.chunks(share).enumerate() {
            push_all(&mut stage, worker, commands.iter().copied());
        }
        expected.sort_by_key(|command| key(command.0));
        let ties = expected.array_windows().filter(|[left, right]| {
            key(left.0) == key(right.0) && left.1 / share != right.1 / share
        });

        let mut applied = Vec::new();
        let report = stage.sync(Budget::UNLIMITED, |command, _| {
            applied.push(command);
            Ok(())
        });
        assert_eq!(report.ambiguous_ties, ties.count());
        assert_eq!(applied, expected);
    }
}

/// Dense, sparse, in clusters, spread over every magnitude, and already in order.
fn numbers() -> impl Strategy<Value = Vec<u64>> {
    let shapes: [fn(u64, u64) -> u64; 5] = [
        |random, _| random % 300,
        |random, _| random,
        |random, _| ((random % 3) << 62) | ((random % 5) << 30) | (random % 97),
        |random, _| random >> (random % 64),
        |_, index| index / 4,
    ];
    let randoms = prop::collection::vec(any::<u64>(), 0..700);
    (randoms, 0..shapes.len()).prop_map(move |(randoms, shape)| {
        let shaped = |(random, index)| shapes[shape](random, index);
        randoms.into_iter().zip(0..).map(shaped).collect()
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_kind_of_key_sorts_stably(numbers in numbers()) {
        check(&numbers, |number| number);
        check(&numbers, |number| number as i64);
        check(&numbers, |number| number as u32);
        check(&numbers, |number| number as i8);
        check(&numbers, |number| (number % 7, number / 7));
    }
}
