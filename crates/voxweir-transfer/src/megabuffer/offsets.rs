//! Sub-allocation within pages. Nothing here calls Vulkan.

#![forbid(unsafe_code)]

use std::fmt;

use offset_allocator::ext::min_allocator_size;
use offset_allocator::{Allocation, Allocator};

use crate::{MegabufferError, MegabufferOptions};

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
            page_units: options.page_bytes.min(options.cap_bytes) / options.alignment,
            cap_units: options.cap_bytes / options.alignment,
            pages: Vec::new(),
        }
    }

    pub(super) fn max_pages(&self) -> usize {
        usize::try_from(self.cap_units.div_ceil(self.page_units)).unwrap_or(usize::MAX)
    }

    pub(super) fn cap_bytes(&self) -> u64 {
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

    /// Earlier pages are tried first, which keeps the long free runs together in the later ones.
    pub(super) fn take(&mut self, request: Request) -> Option<Place> {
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
    pub(super) fn next_page_bytes(&self, request: Request) -> Result<u64, MegabufferError> {
        let taken = self.pages.len() as u64 * self.page_units;
        let units = self.page_units.min(self.cap_units.saturating_sub(taken));
        if units < u64::from(min_allocator_size(request.units)) {
            return Err(MegabufferError::Full {
                requested: request.size,
                cap_bytes: self.cap_bytes(),
            });
        }
        Ok(units * self.unit)
    }

    pub(super) fn add_page(&mut self, bytes: u64) {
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
