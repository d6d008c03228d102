//! Interleaved sampling of two costs.

use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::TimeUnit;

/// A sample repeats a quick closure for this long, so that reading the clock does not count.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(2);

/// The median of each side's costs, and of their ratios pair by pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Medians {
    pub(crate) ours: f64,
    pub(crate) theirs: f64,
    pub(crate) ratio: f64,
}

/// Samples both sides in turn until there are `fewest_pairs` and `budget` is spent.
///
/// One pair before those warms the caches and the buffers, and is thrown away.
pub(crate) fn sample_in_pairs(
    fewest_pairs: usize,
    budget: Duration,
    mut ours: impl FnMut() -> f64,
    mut theirs: impl FnMut() -> f64,
) -> Medians {
    let start = Instant::now();
    ours();
    theirs();
    let mut pairs = Vec::new();
    while pairs.len() < fewest_pairs.max(1) || start.elapsed() < budget {
        pairs.push(if pairs.len() % 2 == 0 {
            (ours(), theirs())
        } else {
            let their_cost = theirs();
            (ours(), their_cost)
        });
    }
    Medians {
        ours: median(pairs.iter().map(|pair| pair.0)),
        theirs: median(pairs.iter().map(|pair| pair.1)),
        ratio: median(pairs.iter().map(|pair| pair.1 / pair.0)),
    }
}

/// Says how long some work takes.
pub(crate) type Stopwatch = fn(&mut dyn FnMut()) -> Duration;

pub(crate) fn wall_time(work: &mut dyn FnMut()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub(crate) fn cpu_time(work: &mut dyn FnMut()) -> Duration {
    let start = ProcessTime::now();
    work();
    start.elapsed()
}

/// Turns work into a closure that reports the cost of one call of it.
pub(crate) fn timed<T>(
    unit: &TimeUnit,
    stopwatch: Stopwatch,
    mut work: impl FnMut() -> T,
) -> impl FnMut() -> f64 {
    let mut calls = 1_u32;
    move || loop {
        let elapsed = stopwatch(&mut || {
            for _ in 0..calls {
                black_box(work());
            }
        });
        match calls.checked_mul(2) {
            Some(doubled) if elapsed < SHORTEST_SAMPLE => calls = doubled,
            _ => return unit.cost_of(elapsed) / f64::from(calls),
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn the_ratio_is_the_median_of_pairs_and_ignores_the_warm_up() {
        let mut ours = [1000.0, 1.0, 10.0, 4.0].into_iter();
        let mut theirs = [1.0, 3.0, 30.0, 40.0].into_iter();
        let medians = sample_in_pairs(
            3,
            Duration::ZERO,
            || ours.next().unwrap(),
            || theirs.next().unwrap(),
        );
        assert_eq!(
            medians,
            Medians {
                ours: 4.0,
                theirs: 30.0,
                ratio: 3.0
            }
        );
    }

    #[test]
    fn the_sides_take_turns_to_go_first() {
        let order = RefCell::new(String::new());
        let run = |side| {
            order.borrow_mut().push(side);
            1.0
        };
        sample_in_pairs(4, Duration::ZERO, || run('o'), || run('t'));
        assert_eq!(order.into_inner(), "otottootto");
    }
}
