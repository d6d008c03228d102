//! Makes a number of seeded runs on every core. `cargo xtask power-cuts` starts it.

use std::num::NonZero;
use std::thread;

use anyhow::{Context, Result};
use voxweir_power_cut::{Syncs, Verdict, check};

fn main() -> Result<()> {
    let runs = std::env::args().nth(1).context("give the number of runs")?;
    let runs: u64 = runs.parse()?;
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    let run = |seed| check(seed, Syncs::Kept).with_context(|| format!("run {seed} failed"));
    let share = |first: usize| (first as u64..runs).step_by(threads).map(run).collect();
    let shares: Result<Vec<Vec<Verdict>>> = thread::scope(|scope| {
        let threads = Vec::from_iter((0..threads).map(|first| scope.spawn(move || share(first))));
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.map(|share| share.expect("a run panicked")).collect()
    });
    let verdicts = shares?.concat();
    let count = |counts: fn(&&Verdict) -> bool| verdicts.iter().filter(counts).count();
    println!(
        "{} power cuts each left a whole prefix of the edits: {} came in a commit, {} after an \
         acknowledgement, and {} on a failing disk",
        verdicts.len(),
        count(|verdict| verdict.was_mid_commit),
        count(|verdict| verdict.acknowledged > 0),
        count(|verdict| verdict.had_faults),
    );
    Ok(())
}
