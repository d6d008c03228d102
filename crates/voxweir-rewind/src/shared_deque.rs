//! A deque whose clones share their items, so that publishing a long one is cheap.

use std::collections::VecDeque;

use crate::sync::Arc;

/// A row of perfect binary trees, with the items at their leaves.
///
/// Pushing merges equal trees like a binary counter, and popping splits the tree at that end. So
/// the trees grow towards the middle and shrink again, and there are O(log n) of them to clone. An
/// item is dropped as soon as every clone has popped it.
pub(crate) struct SharedDeque<T> {
    /// Each tree, with its number of leaves.
    trees: VecDeque<(usize, Arc<Node<T>>)>,
    len: usize,
}

enum Node<T> {
    Leaf(T),
    Pair(Arc<Node<T>>, Arc<Node<T>>),
}

impl<T> SharedDeque<T> {
    pub(crate) fn new() -> Self {
        Self {
            trees: VecDeque::new(),
            len: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, mut index: usize) -> Option<&T> {
        for (leaves, tree) in &self.trees {
            if index < *leaves {
                return Some(tree.leaf(index, *leaves));
            }
            index -= leaves;
        }
        None
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len).filter_map(|index| self.get(index))
    }

    pub(crate) fn push_back(&mut self, item: T) {
        let (mut leaves, mut tree) = (1, Arc::new(Node::Leaf(item)));
        while let Some((_, left)) = self.trees.pop_back_if(|last| last.0 == leaves) {
            (leaves, tree) = (2 * leaves, Arc::new(Node::Pair(left, tree)));
        }
        self.trees.push_back((leaves, tree));
        self.len += 1;
    }

    pub(crate) fn drop_front(&mut self) {
        let Some((mut leaves, mut tree)) = self.trees.pop_front() else {
            return;
        };
        self.len -= 1;
        while let Node::Pair(left, right) = &*tree {
            leaves /= 2;
            self.trees.push_front((leaves, right.clone()));
            tree = left.clone();
        }
    }

    pub(crate) fn drop_back(&mut self) {
        let Some((mut leaves, mut tree)) = self.trees.pop_back() else {
            return;
        };
        self.len -= 1;
        while let Node::Pair(left, right) = &*tree {
            leaves /= 2;
            self.trees.push_back((leaves, left.clone()));
            tree = right.clone();
        }
    }
}

impl<T> Node<T> {
    fn leaf(&self, index: usize, mut leaves: usize) -> &T {
        let mut node = self;
        loop {
            leaves /= 2;
            match node {
                Self::Leaf(item) => return item,
                Self::Pair(left, right) => node = if index & leaves == 0 { left } else { right },
            }
        }
    }
}

impl<T> Clone for SharedDeque<T> {
    fn clone(&self) -> Self {
        Self {
            trees: self.trees.clone(),
            len: self.len,
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn it_matches_a_plain_deque_with_few_trees_and_leaves_its_clones_alone() {
        let (mut deque, mut model) = (SharedDeque::new(), VecDeque::new());
        let mut clones = Vec::new();
        let mut random = 1_u64;
        for step in 0..30_000_u32 {
            random = random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            // Spells of growth alternate with spells of shrinking.
            let push_share = if (step / 1500).is_multiple_of(2) {
                12
            } else {
                5
            };
            if random >> 60 < push_share {
                deque.push_back(step);
                model.push_back(step);
            } else if random >> 59 & 1 == 0 {
                deque.drop_front();
                model.pop_front();
            } else {
                deque.drop_back();
                model.pop_back();
            }
            assert_eq!(deque.len(), model.len());
            assert!(deque.trees.len() <= 2 * (model.len() + 1).ilog2() as usize + 2);
            if step.is_multiple_of(200) {
                clones.push((deque.clone(), model.clone()));
            }
        }
        for (deque, model) in clones {
            assert!(deque.iter().eq(&model));
            assert_eq!(deque.get(model.len()), None);
        }
    }
}
