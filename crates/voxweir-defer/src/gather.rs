//! Moves commands into a given order, each of them once.
//!
//! In safe code that takes swaps, or a buffer of `Option`s. Either is the largest cost of an
//! ordered flush in the benchmarks, at about twice that of this.

/// Buffers, kept from one batch to the next.
pub(crate) struct Gather<C> {
    /// Empty between calls.
    spare: Vec<C>,
    is_moved: Vec<bool>,
}

impl<C> Gather<C> {
    pub(crate) fn new() -> Self {
        Self {
            spare: Vec::new(),
            is_moved: Vec::new(),
        }
    }

    /// Puts the command at `order[place]` in each `place`.
    ///
    /// # Panics
    ///
    /// If `order` does not have each position once. Commands may then be leaked.
    pub(crate) fn arrange(&mut self, commands: &mut Vec<C>, order: &[u32]) {
        assert_eq!(order.len(), commands.len());
        self.is_moved.clear();
        self.is_moved.resize(order.len(), false);
        self.spare.reserve(order.len());
        // SAFETY: a length of zero is always valid. The commands now belong to the loop below.
        unsafe { commands.set_len(0) };
        let (first, is_moved) = (commands.as_ptr(), self.is_moved.as_mut_slice());
        self.spare.extend(order.iter().map(move |&position| {
            assert!(!std::mem::replace(&mut is_moved[position as usize], true));
            // SAFETY: `is_moved` is as long as `commands` was, so there is a command at this
            // position, and its flag was down, so it has not been read before.
            unsafe { first.add(position as usize).read() }
        }));
        std::mem::swap(commands, &mut self.spare);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::rc::Rc;

    use super::*;

    #[test]
    fn no_order_drops_a_command_twice() {
        for (order, left_alive) in [([2, 0, 1], 0), ([1, 1, 0], 2), ([0, 1, 3], 1)] {
            let alive = Rc::new(());
            let mut commands: Vec<_> = (0..3).map(|number| (number, alive.clone())).collect();
            let arrange = AssertUnwindSafe(|| Gather::new().arrange(&mut commands, &order));
            if catch_unwind(arrange).is_ok() {
                assert!(commands.drain(..).map(|command| command.0).eq(order));
            }
            drop(commands);
            assert_eq!(Rc::strong_count(&alive) - 1, left_alive);
        }
    }
}
