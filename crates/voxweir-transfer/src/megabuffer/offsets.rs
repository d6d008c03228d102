//! Sub-allocation within pages. Nothing here calls Vulkan.

#![forbid(unsafe_code)]

use std::fmt;

use offset_allocator::ext::min_allocator_size;
use offset_allocator::{Allocation, Allocator};

use crate::{MegabufferError, MegabufferOptions, TransferError};

/// The most used and free runs in a page. They take 32 bytes each on the heap, from the start.
const MOST_RUNS_A_PAGE: u64 = 1 << 17;

/// Part of a page.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) page: usize,
    pub(super) offset: u64,
    /// The bytes taken from the page, padding included.
    pub(super) cost: u64,
    allocation: Allocation,
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "page {} at {}", self.page, self.offset)
    }
}

/// A request that some page could grant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    size: u64,
    units: u32,
    /// What the offset, in units, must be a multiple of.
    step: u64,
}

/// Counts in units of the options' alignment, so that every offset has that alignment for free.
pub(super) struct Offsets {
    unit: u64,
    page_units: u64,
    cap_units: u64,
    pages: Vec<Allocator>,
}

impl fmt::Debug for Offsets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} pages", self.pages.len(), self.max_pages())
    }
}

impl Offsets {
    pub(super) fn new(options: &MegabufferOptions) -> Self {
        Self {
            unit: options.alignment,
            page_units: options.page_bytes.min(options.max_bytes) / options.alignment,
            cap_units: options.max_bytes / options.alignment,
            pages: Vec::new(),
        }
    }

    pub(super) fn max_pages(&self) -> usize {
        usize::try_from(self.cap_units.div_ceil(self.page_units)).unwrap_or(usize::MAX)
    }

    pub(super) fn max_bytes(&self) -> u64 {
        self.cap_units * self.unit
    }

    /// The allocator files free runs under sizes with four significant bits, rounding down, so that
    /// is the most an empty page grants.
    fn largest_units(&self) -> u64 {
        let dropped = self.page_units.ilog2().saturating_sub(3);
        self.page_units >> dropped << dropped
    }

    pub(super) fn request(&self, size: u64, alignment: u64) -> Result<Request, MegabufferError> {
        if size == 0 {
            return Err(MegabufferError::Empty);
        }
        let step = match alignment {
            0 | 1 => 1,
            _ => alignment / greatest_common_divisor(alignment, self.unit),
        };
        let largest = self.largest_units().saturating_sub(step - 1) * self.unit;
        if size > largest {
            let requested = size;
            return Err(MegabufferError::TooLarge { requested, largest });
        }
        let units = (size.div_ceil(self.unit) + step - 1) as u32;
        Ok(Request { size, units, step })
    }

    /// Finds a place, calling `make_page` with a size if that takes a new page.
    pub(super) fn take_or_grow(
        &mut self,
        request: Request,
        mut make_page: impl FnMut(u64) -> Result<(), TransferError>,
    ) -> Result<Place, MegabufferError> {
        loop {
            if let Some(place) = self.take(request) {
                return Ok(place);
            }
            self.grow(request, &mut make_page)?;
        }
    }

    /// Adds a page that would grant `request`, if the cap allows one.
    pub(super) fn grow(
        &mut self,
        request: Request,
        make_page: impl FnOnce(u64) -> Result<(), TransferError>,
    ) -> Result<(), MegabufferError> {
        let bytes = self.next_page_bytes(request)?;
        make_page(bytes)?;
        self.add_page(bytes);
        Ok(())
    }

    /// Earlier pages are tried first, which keeps the long free runs together in the later ones.
    fn take(&mut self, request: Request) -> Option<Place> {
        self.pages.iter_mut().enumerate().find_map(|(page, runs)| {
            let allocation = runs.allocate(request.units)?;
            Some(Place {
                page,
                offset: u64::from(allocation.offset).next_multiple_of(request.step) * self.unit,
                cost: u64::from(request.units) * self.unit,
                allocation,
            })
        })
    }

    pub(super) fn give_back(&mut self, place: Place) {
        self.pages[place.page].free(place.allocation);
    }

    /// The size of the next page, if the cap allows one that would grant `request`.
    fn next_page_bytes(&self, request: Request) -> Result<u64, MegabufferError> {
        let taken = self.pages.len() as u64 * self.page_units;
        let units = self.page_units.min(self.cap_units.saturating_sub(taken));
        if units < u64::from(min_allocator_size(request.units)) {
            return Err(MegabufferError::Full {
                requested: request.size,
                max_bytes: self.max_bytes(),
            });
        }
        Ok(units * self.unit)
    }

    fn add_page(&mut self, bytes: u64) {
        let units = bytes / self.unit;
        // The allocator keeps two runs in hand.
        let runs = (units + 2).min(MOST_RUNS_A_PAGE);
        (self.pages).push(Allocator::with_max_allocs(units as u32, runs as u32));
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, VecDeque};

    use super::*;

    fn offsets(page_bytes: u64, max_bytes: u64, alignment: u64) -> Offsets {
        Offsets::new(&MegabufferOptions {
            page_bytes,
            max_bytes,
            alignment,
            ..MegabufferOptions::default()
        })
    }

    fn allocate(
        offsets: &mut Offsets,
        size: u64,
        alignment: u64,
    ) -> Result<Place, MegabufferError> {
        let request = offsets.request(size, alignment)?;
        offsets.take_or_grow(request, |_| Ok(()))
    }

    /// Uniform in `0..1`.
    fn random(state: &mut u64) -> f64 {
        *state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (*state >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Sizes run from 64 bytes to 256 KiB, evenly on a log scale. A replaced mesh stays allocated
    /// for a while beside its successor, as it does while frames are in flight, on top of the 70%.
    #[test]
    fn a_million_replacements_at_70_percent_never_fail() {
        const PAGE: u64 = 16 << 20;
        let mut offsets = offsets(PAGE, 4 * PAGE, 8);
        let (mut live, mut retiring) = (Vec::<Place>::new(), VecDeque::new());
        let (mut state, mut live_bytes, mut replaced) = (3, 0, 0);
        while replaced < 1_000_000 {
            while live_bytes < 4 * PAGE * 7 / 10 {
                let size = 2_f64.powf(6.0 + 12.0 * random(&mut state)) as u64;
                let place = allocate(&mut offsets, size, 1).unwrap();
                live_bytes += place.cost;
                live.push(place);
            }
            let old = live.swap_remove((random(&mut state) * live.len() as f64) as usize);
            live_bytes -= old.cost;
            retiring.push_back(old);
            if retiring.len() > 100 {
                offsets.give_back(retiring.pop_front().unwrap());
            }
            replaced += 1;
        }
        (live.into_iter().chain(retiring)).for_each(|place| offsets.give_back(place));
        for page in 0..4 {
            assert_eq!(allocate(&mut offsets, PAGE, 1).unwrap().page, page);
        }
    }

    #[test]
    fn ranges_are_aligned_in_bounds_and_disjoint() {
        for unit in [1, 12, 256] {
            let (mut offsets, mut state) = (offsets(50_000, 120_000, unit), 3);
            let mut live = BTreeMap::<(usize, u64), (u64, Place)>::new();
            let mut refusals = 0;
            for alignment in [0, 1, 4, 20, 64, 1000].into_iter().cycle().take(5000) {
                let size = 1 + (random(&mut state) * 3000.0) as u64;
                let Ok(place) = allocate(&mut offsets, size, alignment) else {
                    refusals += 1;
                    let dropped = live.extract_if(.., |_, _| random(&mut state) < 0.3);
                    dropped.for_each(|(_, (_, place))| offsets.give_back(place));
                    continue;
                };
                let (page, start, end) = (place.page, place.offset, place.offset + size);
                assert!(start.is_multiple_of(unit) && start.is_multiple_of(alignment.max(1)));
                assert!(end <= [50_000, 50_000, 120_000 - 2 * (50_000 / unit * unit)][page]);
                let before = live.range((page, 0)..(page, end)).next_back();
                assert!(before.is_none_or(|(_, (other_end, _))| *other_end <= start));
                live.insert((page, start), (end, place));
            }
            assert!(refusals > 0);
        }
    }

    #[test]
    fn the_largest_size_that_an_error_names_is_granted() {
        for page in [1, 7, 16, 17, 1000, 123_456_789, u64::from(u32::MAX)] {
            let mut offsets = offsets(page, u64::MAX, 1);
            let refused = allocate(&mut offsets, u64::MAX, 1);
            let Err(MegabufferError::TooLarge { largest, .. }) = refused else {
                panic!("{refused:?}");
            };
            assert!(largest >= page / 9 * 8 && largest <= page);
            assert!(allocate(&mut offsets, 1, u64::MAX).is_err());
            assert_eq!(allocate(&mut offsets, largest, 1).unwrap().page, 0);
        }
    }

    #[test]
    fn a_page_fills_up_with_the_smallest_ranges() {
        for (page, ranges) in [(800, 100), (64 << 20, 131_070)] {
            let mut offsets = offsets(page, page, 8);
            let granted = std::iter::from_fn(|| allocate(&mut offsets, 8, 1).ok());
            assert_eq!(granted.count(), ranges);
        }
    }
}
