//! A cut through the octree of chunk keys: fine near the viewers, and coarse far from them.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use voxweir_voxel::{BlockBox, BlockPos, ChunkKey, Face, FaceSet, Generator, MAX_LEVEL};

use crate::Viewer;
use crate::occupancy::Occupancy;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// How much further than it took to get a chunk a viewer must go to lose it, in blocks.
    pub(super) hysteresis: f64,
    pub(super) max_shown: usize,
}

impl Limits {
    pub(super) const NONE: Self = Self {
        hysteresis: 0.0,
        max_shown: usize::MAX,
    };
}

/// A chunk to draw. No two leaves of a cut overlap.
pub(super) struct Leaf {
    pub(super) key: ChunkKey,
    pub(super) seams: FaceSet,
    /// To the nearest viewer that sees it.
    pub(super) distance_squared: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Split,
    /// An index into the leaves.
    Leaf(usize),
}

#[derive(Default)]
pub(super) struct Cut {
    nodes: HashMap<ChunkKey, Node>,
    leaves: Vec<Leaf>,
}

impl Cut {
    /// The leaves that are new or have other seams, nearest first.
    pub(super) fn changed_since(&self, last: &Self) -> Vec<&Leaf> {
        let mut changed: Vec<_> = self
            .leaves
            .iter()
            .filter(|leaf| last.seams(leaf.key) != Some(leaf.seams))
            .collect();
        changed.sort_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared));
        changed
    }

    pub(super) fn missing_from(&self, next: &Self) -> impl Iterator<Item = ChunkKey> {
        self.leaves
            .iter()
            .map(|leaf| leaf.key)
            .filter(|&key| next.seams(key).is_none())
    }

    /// The seams of a key that is a leaf.
    pub(super) fn seams(&self, key: ChunkKey) -> Option<FaceSet> {
        match self.nodes.get(&key)? {
            Node::Split => None,
            Node::Leaf(index) => Some(self.leaves[*index].seams),
        }
    }

    /// Makes this the cut that follows `last`. Breaks as soon as it has too many leaves.
    pub(super) fn rebuild<G: Generator>(
        &mut self,
        last: &Self,
        viewers: &[Viewer],
        occupancy: &Occupancy<G>,
        limits: Limits,
    ) -> ControlFlow<()> {
        self.nodes.clear();
        self.leaves.clear();
        let mut roots: Vec<_> = viewers
            .iter()
            .flat_map(|viewer| ChunkKey::covering(reach(viewer, limits.hysteresis), MAX_LEVEL))
            .collect();
        roots.sort_unstable();
        roots.dedup();
        let mut walk = Walk {
            cut: self,
            last,
            occupancy,
            limits,
            viewers: viewers.to_vec(),
        };
        roots.into_iter().try_for_each(|root| walk.visit(root, 0))?;

        let level = self.leaves.first().map(|leaf| leaf.key.level());
        if self
            .leaves
            .iter()
            .any(|leaf| Some(leaf.key.level()) != level)
        {
            for index in 0..self.leaves.len() {
                let key = self.leaves[index].key;
                let is_seam = |face: &Face| self.is_at_another_level(key.neighbour(*face));
                self.leaves[index].seams = Face::ALL.into_iter().filter(is_seam).collect();
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether the space of `key` is drawn by finer chunks or by a coarser one.
    fn is_at_another_level(&self, key: ChunkKey) -> bool {
        match self.nodes.get(&key) {
            Some(node) => *node == Node::Split,
            None => matches!(
                key.ancestors().find_map(|key| self.nodes.get(&key)),
                Some(Node::Leaf(_))
            ),
        }
    }
}

/// A box that meets every chunk that the viewer can want or keep.
fn reach(viewer: &Viewer, hysteresis: f64) -> BlockBox {
    let radius = viewer.view_distance() + hysteresis + 1.0;
    let corner = |side: f64| {
        BlockPos::from(
            viewer
                .position()
                .map(|c| (c + side * radius).floor() as i32),
        )
    };
    BlockBox::new(corner(-1.0), corner(1.0))
}

struct Walk<'a, G> {
    cut: &'a mut Cut,
    last: &'a Cut,
    occupancy: &'a Occupancy<G>,
    limits: Limits,
    /// For each node on the path from the root, the viewers that can reach it. A node tests only
    /// its parent's, so viewers that are far apart do not slow each other down.
    viewers: Vec<Viewer>,
}

impl<G: Generator> Walk<'_, G> {
    fn visit(&mut self, key: ChunkKey, first_viewer: usize) -> ControlFlow<()> {
        let before = self.last.nodes.get(&key).copied();
        let margin_if = |kept: bool| if kept { self.limits.hysteresis } else { 0.0 };
        let view_margin = margin_if(before.is_some());
        let split_margin = margin_if(before == Some(Node::Split));
        let child_voxel_width = f64::from(key.voxel_width()) / 2.0;

        let end = self.viewers.len();
        let (mut nearest, mut splits) = (f64::INFINITY, false);
        for index in first_viewer..end {
            let viewer = self.viewers[index];
            let distance_squared = key.distance_squared(viewer.position());
            if distance_squared <= (viewer.view_distance() + view_margin).powi(2) {
                self.viewers.push(viewer);
                nearest = nearest.min(distance_squared);
                let detail = (viewer.detail_distance() + split_margin) * child_voxel_width;
                splits |=
                    distance_squared <= detail.min(viewer.view_distance() + split_margin).powi(2);
            }
        }

        if nearest.is_finite() && !self.occupancy.is_air(key) {
            if let Some(children) = key.children().filter(|_| splits) {
                self.cut.nodes.insert(key, Node::Split);
                children
                    .into_iter()
                    .try_for_each(|child| self.visit(child, end))?;
            } else if self.cut.leaves.len() == self.limits.max_shown {
                return ControlFlow::Break(());
            } else {
                self.cut
                    .nodes
                    .insert(key, Node::Leaf(self.cut.leaves.len()));
                self.cut.leaves.push(Leaf {
                    key,
                    seams: FaceSet::EMPTY,
                    distance_squared: nearest,
                });
            }
        }
        self.viewers.truncate(end);
        ControlFlow::Continue(())
    }
}
