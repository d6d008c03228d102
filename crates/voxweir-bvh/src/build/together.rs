//! Splits the largest spans with every thread, a level of the tree at a time.
//!
//! Each chunk of a span is binned alone. Once the split is chosen, a chunk's own bins say how many
//! of its entries go left, so every chunk gets its own two stretches of the output. No thread claims
//! space from another, and the result is the one that a single thread would write.

use super::bins::{Bins, bin_count};
use super::divide::Span;
use super::group::MAX_GROUP;
use super::partition::{Median, Split, partition};
use crate::executor::map_jobs;
use crate::node::Entry;
use crate::simd::dispatch;
use crate::sync::grain;
use crate::{Executor, SimdPath};

const CHUNK: usize = grain(8192, 12);

/// A span's split, and how many entries of each of its chunks go left.
type Decision = (Split, Vec<usize>);

/// Splits until there are enough spans to keep the threads busy, and returns them in order.
pub(super) fn split<'a>(path: SimdPath, whole: Span<'a>, executor: &dyn Executor) -> Vec<Span<'a>> {
    let threads = executor.thread_count();
    let share = whole.entries.len() / threads.max(1).saturating_mul(4);
    let is_large =
        |span: &Span<'_>| threads > 1 && span.entries.len() > share.max(CHUNK).max(MAX_GROUP);
    let mut spans = vec![whole];
    while spans.iter().any(is_large) {
        let mut large: Vec<_> = spans.iter_mut().filter(|span| is_large(span)).collect();
        let decisions = decide(path, &large, executor);
        let mut centroids = scatter(path, &mut large, &decisions, executor).into_iter();
        let mut decisions = decisions.iter();
        for span in std::mem::take(&mut spans) {
            let Some((_, on_left)) = is_large(&span).then(|| decisions.next()).flatten() else {
                spans.push(span);
                continue;
            };
            let merged = (centroids.by_ref().take(on_left.len()))
                .fold([Entry::EMPTY; 2], |all, one| {
                    [all[0].union(&one[0]), all[1].union(&one[1])]
                });
            spans.extend(span.into_sides(on_left.iter().sum(), merged));
        }
    }
    spans
}

fn decide(path: SimdPath, spans: &[&mut Span<'_>], executor: &dyn Executor) -> Vec<Decision> {
    let jobs = spans.iter().flat_map(|span| {
        let bins = bin_count(span.entries.len());
        span.entries
            .chunks(CHUNK)
            .map(move |chunk| (chunk, span.grid(bins), bins))
    });
    let binned = map_jobs(executor, jobs, |(chunk, grid, count)| {
        let mut bins = Bins::default();
        if let Some(grid) = grid {
            dispatch!(path, simd => bins.fill(simd, chunk, &grid, count));
        }
        bins
    });

    let mut unread = &binned[..];
    let chosen: Vec<Option<Decision>> = (spans.iter())
        .map(|span| {
            let (len, count) = (span.entries.len(), bin_count(span.entries.len()));
            let chunks = unread.split_off(..len.div_ceil(CHUNK))?;
            let (grid, mut all) = (span.grid(count)?, Bins::default());
            chunks.iter().for_each(|bins| all.merge(bins));
            let boundary = dispatch!(path, simd => all.cheapest(simd, &grid, count, len))?;
            let on_left = chunks
                .iter()
                .map(|bins| bins.count_left(&boundary))
                .collect();
            Some((Split::Boundary(boundary), on_left))
        })
        .collect();

    let undecided = spans
        .iter()
        .zip(&chosen)
        .filter(|(_, decision)| decision.is_none());
    let mut halved = map_jobs(executor, undecided, |(span, _)| halve(span)).into_iter();
    chosen
        .into_iter()
        .filter_map(|decision| decision.or_else(|| halved.next()))
        .collect()
}

fn halve(span: &Span<'_>) -> Decision {
    let median = Median::of(span.entries, &span.centroids, &mut Vec::new());
    let count_left = |chunk: &[Entry]| chunk.iter().filter(|entry| median.is_left(entry)).count();
    (
        Split::Median(median),
        span.entries.chunks(CHUNK).map(count_left).collect(),
    )
}

/// Partitions every chunk, and returns the boxes around the centroids of each one's two sides.
fn scatter(
    path: SimdPath,
    spans: &mut [&mut Span<'_>],
    decisions: &[Decision],
    executor: &dyn Executor,
) -> Vec<[Entry; 2]> {
    let mut jobs = Vec::new();
    for (span, (split, on_left)) in spans.iter_mut().zip(decisions) {
        let (mut left, mut right) = span.spare.split_at_mut(on_left.iter().sum());
        for (chunk, &on_left) in span.entries.chunks(CHUNK).zip(on_left) {
            let sides = [
                left.split_off_mut(..on_left),
                right.split_off_mut(..chunk.len() - on_left),
            ];
            jobs.push((split, chunk, sides.map(Option::unwrap_or_default)));
        }
    }
    map_jobs(
        executor,
        jobs,
        |(split, chunk, sides)| dispatch!(path, simd => partition(simd, split, chunk, sides)),
    )
}
