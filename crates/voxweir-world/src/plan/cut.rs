//! A cut through the octree of chunk keys: fine near the viewers, and coarse far from them.

use std::ops::ControlFlow;

use voxweir_voxel::{BaseWorld, BlockBox, BlockPos, ChunkKey, Face, FaceSet, MAX_LEVEL};

use crate::Viewer;
use crate::chunk_map::ChunkMap;
use crate::occupancy::Occupancy;

/// Buried chunks are left out only beyond this distance, so that a viewer in solid rock can dig.
const BURIED_DISTANCE: f64 = 48.0;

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

/// A chunk whose space the cut fills with finer ones.
#[derive(Clone, Copy)]
pub(super) struct Split {
    /// How many leaves are beneath it.
    pub(super) leaves: usize,
    pub(super) distance_squared: f64,
}

#[derive(Clone, Copy)]
enum Node {
    Split(Split),
    Leaf,
}

#[derive(Default)]
pub(super) struct Cut {
    nodes: ChunkMap<Node>,
    roots: Vec<ChunkKey>,
    /// Nearest first.
    leaves: Vec<Leaf>,
}

impl Cut {
    pub(super) fn roots(&self) -> &[ChunkKey] {
        &self.roots
    }

    pub(super) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    pub(super) fn missing_from(&self, other: &Self) -> impl Iterator<Item = ChunkKey> {
        let keys = self.leaves.iter().map(|leaf| leaf.key);
        keys.filter(|&key| !other.is_leaf(key))
    }

    pub(super) fn is_leaf(&self, key: ChunkKey) -> bool {
        matches!(self.nodes.get(key), Some(Node::Leaf))
    }

    pub(super) fn split(&self, key: ChunkKey) -> Option<Split> {
        match self.nodes.get(key)? {
            Node::Split(split) => Some(*split),
            Node::Leaf => None,
        }
    }

    /// Makes this the cut that follows `last`. Breaks as soon as it has too many leaves.
    pub(super) fn rebuild<G: BaseWorld>(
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
        roots.iter().try_for_each(|&root| walk.visit(root, 0))?;
        self.roots = roots;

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
        self.leaves
            .sort_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared));
        ControlFlow::Continue(())
    }

    /// Whether the space of `key` is drawn by finer chunks or by a coarser one.
    pub(super) fn is_at_another_level(&self, key: ChunkKey) -> bool {
        match self.nodes.get(key) {
            Some(node) => matches!(node, Node::Split(_)),
            None => matches!(
                key.ancestors().find_map(|key| self.nodes.get(key)),
                Some(Node::Leaf)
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

impl<G: BaseWorld> Walk<'_, G> {
    fn visit(&mut self, key: ChunkKey, first_viewer: usize) -> ControlFlow<()> {
        let before = self.last.nodes.get(key).copied();
        let margin_if = |kept: bool| if kept { self.limits.hysteresis } else { 0.0 };
        let view_margin = margin_if(before.is_some());
        let split_margin = margin_if(matches!(before, Some(Node::Split(_))));

        let end = self.viewers.len();
        let (mut nearest, mut splits, mut is_meshed) = (f64::INFINITY, false, true);
        for index in first_viewer..end {
            let viewer = self.viewers[index];
            let distance_squared = key.distance_squared(viewer.position());
            if distance_squared <= (viewer.view_distance() + view_margin).powi(2) {
                self.viewers.push(viewer);
                nearest = nearest.min(distance_squared);
                is_meshed &= viewer.is_meshed();
                splits |= distance_squared <= viewer.split_distance(key, split_margin).powi(2);
            }
        }

        let is_buried = || {
            is_meshed
                && nearest > (BURIED_DISTANCE + view_margin).powi(2)
                && self.occupancy.is_buried(key)
        };
        // A node of the last cut that was air would not have been in it, and edits only add.
        if nearest.is_finite() && !is_buried() && (before.is_some() || !self.occupancy.is_air(key))
        {
            let leaves_before = self.cut.leaves.len();
            if let Some(children) = key.children().filter(|_| splits) {
                children
                    .into_iter()
                    .try_for_each(|child| self.visit(child, end))?;
                let split = Split {
                    leaves: self.cut.leaves.len() - leaves_before,
                    distance_squared: nearest,
                };
                self.cut.nodes.insert(key, Node::Split(split));
            } else if leaves_before == self.limits.max_shown {
                return ControlFlow::Break(());
            } else {
                self.cut.nodes.insert(key, Node::Leaf);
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
