//! Checks the caller's items and turns them into entries.

use super::bins::centroid;
use crate::aabb::check_all;
use crate::executor::map_jobs;
use crate::memory::{Block, HUGE_PAGE};
use crate::node::Entry;
use crate::simd::{Simd, Vector, dispatch};
use crate::sync::grain;
use crate::{BvhError, Executor, Item, MAX_ITEMS, SimdPath};

/// What one pass over a chunk of items has found.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    valid: bool,
    ids_ascend: bool,
    previous_id: i64,
}

impl Survey {
    pub(super) const NONE: Self = Self {
        valid: true,
        ids_ascend: true,
        previous_id: -1,
    };

    #[inline(always)]
    pub(super) fn add(&mut self, item: &Item) {
        self.valid &= item.is_valid();
        self.ids_ascend &= self.previous_id < i64::from(item.id);
        self.previous_id = item.id.into();
    }
}

pub(crate) fn check_count<T>(items: &[T]) -> Result<(), BvhError> {
    if items.len() > MAX_ITEMS {
        return Err(BvhError::TooManyItems { count: items.len() });
    }
    Ok(())
}

/// Refuses bad items, given the survey of each `length` of them.
pub(super) fn check_surveys(
    items: &[Item],
    length: usize,
    surveys: &[Survey],
) -> Result<(), BvhError> {
    if !surveys.iter().all(|survey| survey.valid) {
        check_all(items.iter().copied())?;
    }
    let mut seams = (length..items.len()).step_by(length);
    let ids_ascend = surveys.iter().all(|survey| survey.ids_ascend)
        && seams.all(|seam| items[seam - 1].id < items[seam].id);
    if ids_ascend {
        Ok(())
    } else {
        check_unique(items)
    }
}

/// The items as entries, a spare buffer as long, and the box around their centroids.
pub(super) fn read(
    path: SimdPath,
    items: &[Item],
    executor: &dyn Executor,
) -> Result<([Block<Entry>; 2], Entry), BvhError> {
    check_count(items)?;
    let (mut entries, mut spare) = (Block::zeroed(items.len()), Block::zeroed(items.len()));
    // Threads that meet in a fresh huge page both clear it. So a job touches one of each buffer.
    let length = grain(HUGE_PAGE / size_of::<Entry>(), 24);
    let jobs = items
        .chunks(length)
        .zip(entries.chunks_mut(length))
        .zip(spare.chunks_mut(length));
    let surveys = map_jobs(executor, jobs, |((items, entries), spare)| {
        spare[0] = Entry::EMPTY;
        dispatch!(path, simd => convert(simd, items, entries))
    });
    let (surveys, centroids): (Vec<_>, Vec<_>) = surveys.into_iter().unzip();
    check_surveys(items, length, &surveys)?;
    let centroids = centroids
        .iter()
        .fold(Entry::EMPTY, |all, some| all.union(some));
    Ok(([entries, spare], centroids))
}

#[inline(always)]
fn convert<S: Simd>(simd: S, items: &[Item], entries: &mut [Entry]) -> (Survey, Entry) {
    let (mut survey, mut centroids) = (Survey::NONE, simd.load(&Entry::EMPTY.0));
    for (item, entry) in items.iter().zip(entries) {
        *entry = Entry::from_item(item);
        centroids = centroids.min(centroid(simd.load(&entry.0)));
        survey.add(item);
    }
    (survey, Entry(centroids.to_array()))
}

/// Refuses the lowest id that two items share.
pub(crate) fn check_unique(items: &[Item]) -> Result<(), BvhError> {
    let ids = items.iter().map(|item| item.id);
    let words = ids.clone().max().unwrap_or(0) as usize / 64 + 1;
    let duplicate = if words <= items.len() {
        let mut seen = vec![0_u64; words];
        let repeats = ids.filter(|id| {
            let (word, bit) = (&mut seen[*id as usize / 64], 1 << (id % 64));
            std::mem::replace(word, *word | bit) & bit != 0
        });
        repeats.min()
    } else {
        let mut sorted: Vec<u32> = ids.collect();
        sorted.sort_unstable();
        sorted
            .windows(2)
            .find(|pair| pair[0] == pair[1])
            .map(|pair| pair[0])
    };
    duplicate.map_or(Ok(()), |id| Err(BvhError::DuplicateId { id }))
}
