//! The ring through its public API.

mod heap;
mod model;
mod slices;
mod space;

use voxweir_ring::{Region, Ring};

/// Copies out a region that has not been reclaimed.
fn read(ring: &Ring, region: Region) -> Vec<u8> {
    // SAFETY: each test reads a region before it reclaims it, and the ring is borrowed meanwhile.
    unsafe { ring.reader().bytes(region).to_vec() }
}
