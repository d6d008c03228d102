//! A stack of fixed size that is not cleared first, which would cost a short query much of its time.

use std::mem::MaybeUninit;

use crate::MAX_DEPTH;
use crate::node::WIDTH;
use crate::simd::{LANES, Vector};

/// Enough for a depth-first walk of the deepest tree, and for a whole vector to be written on top.
pub(super) const WALK: usize = (WIDTH - 1) * MAX_DEPTH + LANES;

/// Room for a [`Stack`]. It is apart from the stack's length so that the length stays in a register.
pub(super) type Room<T, const CAPACITY: usize> = MaybeUninit<[T; CAPACITY]>;

/// Pushing past the capacity panics.
pub(super) struct Stack<'a, T, const CAPACITY: usize> {
    /// The first `len` are initialised.
    values: &'a mut [MaybeUninit<T>; CAPACITY],
    len: usize,
}

impl<'a, T: Copy, const CAPACITY: usize> Stack<'a, T, CAPACITY> {
    #[inline(always)]
    pub(super) fn new(room: &'a mut Room<T, CAPACITY>) -> Self {
        // SAFETY: both types have the layout of `[T; CAPACITY]`, and neither needs initialising.
        let values = unsafe { &mut *room.as_mut_ptr().cast() };
        Self { values, len: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: T) {
        self.values[self.len].write(value);
        self.len += 1;
    }

    /// Pushes the first `count` of `values`, without a branch on the count.
    #[inline(always)]
    pub(super) fn push_first(&mut self, values: [T; LANES], count: u32) {
        self.values[self.len..self.len + LANES].write_copy_of_slice(&values);
        self.len += (count as usize).min(LANES);
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<T> {
        let top = self.as_mut_slice().last().copied()?;
        self.len -= 1;
        Some(top)
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub(super) fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: `len` grows only over values that were just written, within the array.
        unsafe { self.values.get_unchecked_mut(..self.len).assume_init_mut() }
    }
}

impl<const CAPACITY: usize> Stack<'_, u32, CAPACITY> {
    /// Pushes the bits of the chosen lanes.
    #[inline(always)]
    pub(super) fn push_lanes(&mut self, vector: impl Vector, lanes: u32) {
        let packed = bytemuck::must_cast(vector.compress(lanes).to_array());
        self.push_first(packed, (lanes as u8).count_ones());
    }
}
