//! A region that is opened by itself. Its chunks say where they are, so all of them are read as it opens.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use hashbrown::HashMap;

use super::regions::{Lone, Regions, chunk_in, region_of, slot_of};
use super::survey::{DEEP_HEIGHTS, union};
use crate::chunk::Outline;
use crate::files::{Files, names};
use crate::inflate::Inflater;
use crate::limits::MAX_NBT_BYTES;
use crate::{Fault, OpenError, ReadError, RegionFile, StoredChunk};

/// More than a real region inflates to. The chunks that are left after this many bytes are placed by their slots.
const MOST_SURVEYED_BYTES: usize = 256 << 20;

pub(super) struct LoneSurvey {
    pub(super) regions: Regions,
    pub(super) heights: Range<i32>,
    /// The places that a second chunk has claimed.
    pub(super) contested: Vec<[i32; 2]>,
}

#[derive(Default)]
struct Surveyor {
    inflater: Inflater,
    spent_bytes: usize,
    /// Where each slot's chunk says that it is.
    claims: BTreeMap<usize, [i32; 2]>,
    heights: Option<Range<i32>>,
    other_data: usize,
}

impl Surveyor {
    fn has_time(&self) -> bool {
        self.spent_bytes < MOST_SURVEYED_BYTES
    }

    fn look_at(&mut self, slot: usize, stored: &StoredChunk) {
        let Ok(parts) = stored.parts() else { return };
        // How far a stream went before it failed is not known, but deflate gives at most 1,032 bytes for one.
        let mut spent = parts.1.len().saturating_mul(1032).min(MAX_NBT_BYTES);
        let found = self.inflater.with_inflated(parts, |bytes| {
            spent = bytes.len().max(parts.1.len());
            Outline::of(bytes).map(|outline| (outline.position(), outline.heights()))
        });
        self.spent_bytes += spent;
        self.other_data += usize::from(found == Err(Fault::NotBlocks));
        if let Ok((position, heights)) = found {
            self.claims
                .extend(position.map(|position| (slot, position)));
            self.heights = self.heights.take().into_iter().chain(heights).reduce(union);
        }
    }

    fn commonest_region(&self) -> Option<[i32; 2]> {
        let mut votes = BTreeMap::<_, usize>::new();
        for &chunk in self.claims.values() {
            *votes.entry(region_of(chunk)).or_default() += 1;
        }
        let winner = votes.into_iter().max_by_key(|&(_, votes)| votes);
        winner.map(|(region, _)| region)
    }
}

/// The region that the end of a name such as `copy of r.1.-2.mca` gives.
fn named_region(path: &Path) -> Option<[i32; 2]> {
    let name = path.file_name()?.to_str()?;
    names::region_at(&name[name.rfind("r.")?..])
}

pub(super) fn survey(path: &Path, file: File) -> Result<LoneSurvey, OpenError> {
    let is_named_region = (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("mca"));
    let (mut regions, _) = Regions::list(Files::on_disk(), super::open::folder_of(path))?;
    let version = regions.files.version(path);
    let mut file = RegionFile::new(file);
    let header = file.header().map_err(|error| match error {
        ReadError::Io(cause) => OpenError::io(path)(cause),
        ReadError::Damaged(fault) if is_named_region => OpenError::Region(fault),
        _ => OpenError::NotAWorld,
    })?;

    let (mut surveyor, mut externals) = (Surveyor::default(), Vec::new());
    for slot in header.iter().map(|chunk| chunk.slot) {
        match surveyor.has_time().then(|| file.read(slot)) {
            Some(Ok(Some(stored))) if stored.is_external() => externals.push((slot, stored)),
            Some(Ok(Some(stored))) => surveyor.look_at(slot, &stored),
            Some(Err(ReadError::Io(cause))) => return Err(OpenError::io(path)(cause)),
            _ => {}
        }
    }
    let home = (surveyor.commonest_region())
        .or_else(|| named_region(path))
        .or_else(|| {
            let (slot, _) = externals.first()?;
            let beside = regions.externals.values().flatten().copied();
            beside
                .filter(|&chunk| slot_of(chunk) == *slot)
                .min()
                .map(region_of)
        })
        .unwrap_or_default();
    for (slot, stored) in externals {
        if surveyor.has_time() {
            match regions.completed(stored, chunk_in(home, slot)) {
                Ok(stored) => surveyor.look_at(slot, &stored),
                Err(ReadError::Damaged(Fault::TooLarge)) => surveyor.spent_bytes += MAX_NBT_BYTES,
                Err(_) => {}
            }
        }
    }
    match surveyor.claims.is_empty() {
        true if surveyor.other_data > 0 => return Err(OpenError::Region(Fault::NotBlocks)),
        true if !is_named_region => return Err(OpenError::NotAWorld),
        _ => {}
    }

    // Of two chunks in one place, the one that is in that place's own slot wins.
    let place_of = |slot| (surveyor.claims.get(&slot).copied()).unwrap_or(chunk_in(home, slot));
    let mut places: Vec<_> = header
        .iter()
        .map(|it| (place_of(it.slot), it.slot))
        .collect();
    places.sort_by_key(|&(place, slot)| {
        (!surveyor.claims.contains_key(&slot), slot_of(place) != slot)
    });
    let (mut slots, mut contested) = (HashMap::new(), Vec::new());
    for (place, slot) in places {
        if *slots.entry(place).or_insert(slot) != slot {
            contested.push(place);
        }
    }
    let heights = match surveyor.heights.clone() {
        Some(heights) if surveyor.has_time() => heights,
        heights => heights.into_iter().fold(DEEP_HEIGHTS, union),
    };
    regions.stamp_from(home, || version);
    let path = path.into();
    regions.lone = Some(Lone { path, home, slots });
    Ok(LoneSurvey {
        regions,
        heights,
        contested,
    })
}
