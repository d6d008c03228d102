//! Learns where a dimension's blocks may be, in a time that hardly depends on its size.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::index::{ALL_COLUMNS, Columns, mark};
use super::regions::{Regions, chunk_in};
use crate::chunk::Outline;
use crate::inflate::Inflater;
use crate::{Dimension, Level, StoredChunk};

/// The nearest headers are read whatever the time, and the others until it is up. A region whose header is not
/// read may have chunks anywhere.
const FEWEST_HEADERS: usize = 32;
const MOST_HEADERS: usize = 4096;
const TIME_FOR_HEADERS: Duration = Duration::from_millis(200);

/// The regions whose chunks are asked for the dimension's heights, and those that are tried to find them.
const SAMPLED_REGIONS: usize = 2;
const MOST_TRIED_REGIONS: usize = 4;

/// The data version of 21w06a, the first snapshot whose overworld goes below zero.
const FIRST_DEEP: i32 = 2694;

pub(super) const DEEP_HEIGHTS: Range<i32> = -64..320;
const OLD_HEIGHTS: Range<i32> = 0..256;

pub(super) fn union(a: Range<i32>, b: Range<i32>) -> Range<i32> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Orders regions by how far their middles are from a block.
pub(super) fn remoteness(region: [i32; 2], from: [i32; 2]) -> (u64, [i32; 2]) {
    let gap = |axis: usize| u64::from((region[axis] * 512 + 256).abs_diff(from[axis]));
    (gap(0).pow(2) + gap(1).pow(2), region)
}

/// The columns of each region that may have blocks, with the nearest regions first.
pub(super) fn columns(
    regions: &Regions,
    mut listed: Vec<[i32; 2]>,
    centre: [i32; 2],
) -> Vec<([i32; 2], Columns)> {
    let (start, nearest) = (Instant::now(), listed.len().min(MOST_HEADERS));
    if nearest < listed.len() {
        listed.select_nth_unstable_by_key(nearest, |&at| remoteness(at, centre));
    }
    listed[..nearest].sort_unstable_by_key(|&at| remoteness(at, centre));
    let read = |at| {
        regions.stamp(at);
        let mut columns = Columns::default();
        for chunk in regions.files.header(&regions.path_of(at)).ok()? {
            mark(&mut columns, chunk_in(at, chunk.slot));
        }
        Some(columns)
    };
    let surveyed = |(rank, at)| {
        let is_read = rank < FEWEST_HEADERS || rank < nearest && start.elapsed() < TIME_FOR_HEADERS;
        // A header that cannot be read is reported by whatever loads the region.
        (
            at,
            is_read.then(|| read(at)).flatten().unwrap_or(ALL_COLUMNS),
        )
    };
    listed.into_iter().enumerate().map(surveyed).collect()
}

/// The game's own heights for the dimension, and those of some of its chunks, since a data pack can change them.
pub(super) fn heights(
    regions: &Regions,
    surveyed: &[([i32; 2], Columns)],
    dimension: &Dimension,
    level: &Level,
) -> Range<i32> {
    let usual = match dimension {
        Dimension::Overworld if level.data_version.is_none_or(|it| it >= FIRST_DEEP) => {
            DEEP_HEIGHTS
        }
        _ => OLD_HEIGHTS,
    };
    let mut inflater = Inflater::default();
    let mut heights_of = |stored: &StoredChunk| {
        inflater.with_inflated(stored.parts()?, |bytes| Ok(Outline::of(bytes)?.heights()))
    };
    let sample = |&(at, _): &([i32; 2], Columns)| {
        let mut region = regions.open(at).ok()?;
        let chunks = region.chunks().ok()?;
        let newest = chunks
            .iter()
            .max_by_key(|(_, it)| (it.saved_at, it.sectors))?;
        let largest = chunks
            .iter()
            .max_by_key(|(_, it)| (it.sectors, it.saved_at))?;
        let samples = [newest, largest].map(|&(chunk, _)| region.read(chunk, &mut heights_of));
        samples.into_iter().flatten().flatten().reduce(union)
    };
    let tried = surveyed
        .iter()
        .filter(|(_, columns)| *columns != Columns::default());
    let samples = tried.take(MOST_TRIED_REGIONS).filter_map(sample);
    samples.take(SAMPLED_REGIONS).fold(usual, union)
}
