//! A staging ring over any mapped memory and any rising completion counter.
//!
//! Put bytes in the ring, tell a device where they are, and get the space back once the device's
//! counter shows that it has read them. The counter can be a frame number behind a fence, a
//! timeline semaphore's value, or a count of finished writes to a disk. The crate knows no
//! graphics API.
//!
//! # Trade-offs
//!
//! - The ring never grows and never waits. When it is full it says so at once, and tells
//!   [full now](ReserveError::Full) from [never fits](ReserveError::NeverFits). A staging belt,
//!   such as wgpu's, allocates another buffer instead: simpler to use, but without a bound.
//! - Unlike a byte queue such as `rtrb` or `bbqueue`, it lends out many slices at a time. They go
//!   to any threads, and are committed or dropped in any order.
//! - Space returns in the order it was taken, so one slice that is held for long holds up
//!   everything behind it. Data with a long or unknown life wants a general allocator.
//!
//! # Mechanism
//!
//! One owner takes space at the head, with plain arithmetic. A request that would cross the end of
//! the memory starts again at offset 0, and the padding returns with it. An empty ring also starts
//! again at 0, so it grants its whole capacity.
//!
//! [`Ring::push`] copies bytes in on the spot, and uses no atomics. [`Ring::reserve`] lends out a
//! [`Slice`] to be filled in place; [`Slice::commit`] gives up access to the bytes, and the owner
//! passes the result to [`Ring::submit`]. Either way the owner names the counter value at which
//! the device will be done, and [`Ring::reclaim`] frees what the counter has passed. Threads share
//! one flag for each slice, which says that it was dropped. Once warm, nothing allocates.
//! On x86-64, long copies into a large ring use streaming stores. Mapped memory may be
//! write-combined, so on x86 and 64-bit Arm a slice of it ends with a store fence.
//!
//! # Example
//!
//! ```
//! use voxweir_ring::{ReserveError, Ring};
//!
//! // Over a mapped GPU buffer, this would be `Ring::from_raw_parts`.
//! let mut ring = Ring::with_capacity(1024);
//! let frame = 1;
//!
//! let header = ring.push(b"header", 4, frame)?;
//!
//! let mut slice = ring.reserve(1000, 16)?;
//! let worker = std::thread::spawn(move || {
//!     slice.fill_remaining(0).fill_with(|| 7);
//!     slice.commit()
//! });
//! let body = ring.submit(worker.join().unwrap(), frame);
//!
//! // These go into the device's copy commands.
//! assert_eq!((header.range(), body.range()), (0..6, 16..1016));
//!
//! assert_eq!(ring.push(&[0; 64], 4, frame), Err(ReserveError::Full));
//! ring.reclaim(frame); // The frame's fence has signalled.
//! assert!(ring.reserve(1024, 16).is_ok());
//! # Ok::<(), ReserveError>(())
//! ```
//!
//! # Features
//!
//! - `loom`: with `--cfg loom`, runs on loom's primitives, for model-checking code that uses this.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod copy;
mod cursor;
mod error;
#[allow(unsafe_code)]
mod memory;
#[allow(unsafe_code)]
mod ring;
#[allow(unsafe_code)]
mod slice;
mod sync;

pub use cursor::Region;
pub use error::{OverflowError, ReserveError};
pub use memory::Reader;
pub use ring::{DEFAULT_CAPACITY, Ring};
pub use slice::{Committed, Slice};
