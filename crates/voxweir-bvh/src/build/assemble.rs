//! A tree's shape without its boxes, and how to put the two together.

use crate::node::Entry;

/// One node, in a list that has children before their parents. It is a step of a stack machine:
/// push the next `entries_before` entries, then replace the top `children` with their parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) entries_before: u16,
    pub(crate) children: u8,
}

/// Runs `shapes` over `entries`, and returns the root: the only entry, if there are no shapes.
///
/// `make_node` takes a shape's position and its children, and returns the entry for their parent.
#[inline(always)]
pub(crate) fn assemble(
    shapes: &[Shape],
    mut entries: &[Entry],
    mut make_node: impl FnMut(usize, &[Entry]) -> Entry,
) -> Entry {
    let mut stack = Vec::with_capacity(64);
    for (position, shape) in shapes.iter().enumerate() {
        let (pushed, rest) = entries.split_at(shape.entries_before.into());
        entries = rest;
        let children = usize::from(shape.children);
        // Most nodes hold only items, which need not pass through the stack.
        let (kept, own) = pushed.split_at(pushed.len().saturating_sub(children));
        for entry in kept {
            stack.push(*entry);
        }
        let parent = if own.len() == children {
            make_node(position, own)
        } else {
            stack.extend_from_slice(own);
            let first = stack.len() - children;
            let parent = make_node(position, &stack[first..]);
            stack.truncate(first);
            parent
        };
        stack.push(parent);
    }
    stack.pop().unwrap_or_else(|| entries[0])
}
