//! The layout of a tree in memory.
//!
//! An [`Entry`] is eight words: `min.x, min.y, min.z, child, -max.x, -max.y, -max.z, tag`. With the
//! maxima negated, a union is one vector `min`. No coordinate is ever `-0.0`, so that `min` gives
//! the same bits in any order. A [`Node`] is eight entries, transposed, so that a query tests them
//! all at once.

use bytemuck::{Pod, Zeroable};

use crate::simd::{LANES, Portable, SetBits, Simd, Vector, lesser};
use crate::{Aabb, Item};

/// The most children that a node has.
pub(crate) const WIDTH: usize = LANES;
/// The word that holds an item's id, or a node's index.
pub(crate) const CHILD: usize = 3;
/// The first of the three words that hold the negated maxima.
pub(crate) const UPPER: usize = 4;
pub(crate) const TAG: usize = 7;
/// The words that hold coordinates.
pub(crate) const FACES: [usize; 6] = [0, 1, 2, UPPER, UPPER + 1, UPPER + 2];

/// What an entry is. From the top bit down: item, worn, and then either an item's handle, or a
/// subtree's height (6 bits) and weight (24 bits). An empty slot's tag is zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tag(u32);

impl Tag {
    const ITEM: u32 = 1 << 31;
    pub(crate) const WORN: u32 = 1 << 30;
    const MAX_HEIGHT: u32 = 63;
    const MAX_WEIGHT: u32 = (1 << 24) - 1;

    #[inline(always)]
    pub(crate) const fn item(handle_index: u32) -> Self {
        Self(Self::ITEM | handle_index)
    }

    /// The tag of a node, from those of its slots.
    #[inline(always)]
    fn of_node(slots: &[f32; WIDTH]) -> Self {
        let (mut weight, mut height, mut any) = (0, 0, 0);
        for slot in slots {
            let tag = Self(slot.to_bits());
            weight += tag.weight();
            height = height.max(tag.height());
            any |= tag.0;
        }
        let height = Self::MAX_HEIGHT.min(height + 1);
        Self(any & Self::WORN | height << 24 | weight.min(Self::MAX_WEIGHT))
    }

    #[inline(always)]
    pub(crate) fn is_item(self) -> bool {
        self.0 & Self::ITEM != 0
    }

    /// Whether something here has changed since it was last built.
    #[inline(always)]
    pub(crate) fn is_worn(self) -> bool {
        self.0 & Self::WORN != 0
    }

    #[inline(always)]
    pub(crate) fn with_wear(self, worn: bool) -> Self {
        Self(self.0 & !Self::WORN | if worn { Self::WORN } else { 0 })
    }

    #[inline(always)]
    pub(crate) fn handle_index(self) -> u32 {
        self.0 & !(Self::ITEM | Self::WORN)
    }

    /// The most nodes between here and an item. It saturates above the deepest tree allowed.
    #[inline(always)]
    pub(crate) fn height(self) -> u32 {
        if self.is_item() {
            0
        } else {
            self.0 >> 24 & Self::MAX_HEIGHT
        }
    }

    /// How many items are here. It saturates, and only steers refinement.
    #[inline(always)]
    pub(crate) fn weight(self) -> u32 {
        if self.is_item() {
            1
        } else {
            self.0 & Self::MAX_WEIGHT
        }
    }
}

/// An item or a subtree, with its box.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Entry(pub(crate) [f32; LANES]);

impl Entry {
    /// Inside out, so that it changes no union and overlaps nothing.
    pub(crate) const EMPTY: Self = {
        let far = f32::INFINITY;
        Self([far, far, far, 0.0, far, far, far, 0.0])
    };

    #[inline(always)]
    pub(crate) fn from_item(item: &Item) -> Self {
        let Aabb { min, max } = item.bounds;
        // Both `-0.0 + 0.0` and `0.0 - 0.0` are `0.0`.
        let (x, y, z) = (min[0] + 0.0, min[1] + 0.0, min[2] + 0.0);
        Self([x, y, z, 0.0, 0.0 - max[0], 0.0 - max[1], 0.0 - max[2], 0.0])
            .labelled(item.id, Tag::item(0))
    }

    #[inline(always)]
    pub(crate) fn labelled(mut self, child: u32, tag: Tag) -> Self {
        self.0[CHILD] = f32::from_bits(child);
        self.0[TAG] = f32::from_bits(tag.0);
        self
    }

    #[inline(always)]
    pub(crate) fn with_wear(self, worn: bool) -> Self {
        self.labelled(self.child(), self.tag().with_wear(worn))
    }

    #[inline(always)]
    pub(crate) fn child(&self) -> u32 {
        self.0[CHILD].to_bits()
    }

    #[inline(always)]
    pub(crate) fn tag(&self) -> Tag {
        Tag(self.0[TAG].to_bits())
    }

    #[inline(always)]
    pub(crate) fn bounds(&self) -> Aabb {
        let [x, y, z, _, upper_x, upper_y, upper_z, _] = self.0;
        Aabb::new([x, y, z], [0.0 - upper_x, 0.0 - upper_y, 0.0 - upper_z])
    }

    pub(crate) fn to_item(self) -> Item {
        Item::new(self.child(), self.bounds())
    }

    /// The box around both. Its child and tag mean nothing.
    #[inline(always)]
    pub(crate) fn union(&self, other: &Self) -> Self {
        Self(
            Portable
                .load(&self.0)
                .min(Portable.load(&other.0))
                .to_array(),
        )
    }

    /// Twice the centre, along one axis.
    #[inline(always)]
    pub(crate) fn centroid(&self, axis: usize) -> f32 {
        self.0[axis] - self.0[UPPER + axis]
    }

    /// Half the surface area. No finite box overflows it.
    #[inline(always)]
    pub(crate) fn area(&self) -> f64 {
        let side = |axis: usize| -f64::from(self.0[UPPER + axis]) - f64::from(self.0[axis]);
        side(0) * side(1) + side(2) * (side(0) + side(1))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }
}

/// Half the surface area of eight boxes, given as a node's rows.
#[inline(always)]
pub(crate) fn areas<V: Vector>(rows: &[V; LANES]) -> V {
    // These are the sides negated, which the products undo.
    let (x, y, z) = (
        rows[0] + rows[UPPER],
        rows[1] + rows[UPPER + 1],
        rows[2] + rows[UPPER + 2],
    );
    x * y + z * (x + y)
}

/// Eight slots, any of which may be empty. Row `r` holds word `r` of each.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Node(pub(crate) [[f32; WIDTH]; LANES]);

impl Node {
    pub(crate) const EMPTY: Self = {
        let (far, zero) = ([f32::INFINITY; WIDTH], [0.0; WIDTH]);
        Self([far, far, far, zero, far, far, far, zero])
    };

    /// A node of up to eight entries, and the entry that stands for it once it is stored at `index`.
    #[inline(always)]
    pub(crate) fn pack<S: Simd>(simd: S, entries: &[Entry], index: u32) -> (Self, Entry) {
        let columns = load_padded(simd, entries);
        let mut node = Self::EMPTY;
        let mut bounds = columns[0];
        for (slot, row) in simd.transpose(columns).into_iter().enumerate() {
            node.0[slot] = row.to_array();
            bounds = bounds.min(columns[slot]);
        }
        let tag = Tag::of_node(&node.0[TAG]);
        (node, Entry(bounds.to_array()).labelled(index, tag))
    }

    /// The entry that stands for this node, which is stored at `index`.
    #[inline(always)]
    pub(crate) fn summary(&self, index: u32) -> Entry {
        let mut bounds = Entry::EMPTY;
        for face in FACES {
            let [a, b, c, d, e, f, g, h] = self.0[face];
            let halves = [lesser(a, e), lesser(b, f), lesser(c, g), lesser(d, h)];
            bounds.0[face] = lesser(lesser(halves[0], halves[2]), lesser(halves[1], halves[3]));
        }
        bounds.labelled(index, Tag::of_node(&self.0[TAG]))
    }

    #[inline(always)]
    pub(crate) fn entry(&self, slot: usize) -> Entry {
        let mut entry = Entry::EMPTY;
        for (word, row) in entry.0.iter_mut().zip(&self.0) {
            *word = row[slot];
        }
        entry
    }

    #[inline(always)]
    pub(crate) fn set_entry(&mut self, slot: usize, entry: &Entry) {
        for (word, row) in entry.0.iter().zip(&mut self.0) {
            row[slot] = *word;
        }
    }

    #[inline(always)]
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        SetBits(self.occupied(Portable)).map(|slot| self.entry(slot))
    }

    #[inline(always)]
    pub(crate) fn child(&self, slot: usize) -> u32 {
        self.0[CHILD][slot].to_bits()
    }

    #[inline(always)]
    pub(crate) fn row<S: Simd>(&self, simd: S, row: usize) -> S::Vector {
        simd.load(&self.0[row % LANES])
    }

    /// The slots that hold an item or a subtree.
    #[inline(always)]
    pub(crate) fn occupied<S: Simd>(&self, simd: S) -> u32 {
        self.row(simd, 0).less(simd.splat(f32::INFINITY))
    }

    /// The slots that hold an item.
    #[inline(always)]
    pub(crate) fn items<S: Simd>(&self, simd: S) -> u32 {
        self.row(simd, TAG).signs()
    }

    /// The slots that hold a subtree.
    #[inline(always)]
    pub(crate) fn subtrees<S: Simd>(&self, simd: S) -> u32 {
        self.occupied(simd) & !self.items(simd)
    }
}

/// In the bits of each lane, the number of a node's slot among all the slots of all nodes.
#[inline(always)]
pub(crate) fn places_of<S: Simd>(simd: S, node: u32) -> S::Vector {
    const SLOTS: [f32; WIDTH] = bytemuck::must_cast([0_u32, 1, 2, 3, 4, 5, 6, 7]);
    simd.load(&SLOTS).with_bits(!0, node * WIDTH as u32)
}

/// Up to eight entries as vectors, with empty ones after them.
#[inline(always)]
pub(crate) fn load_padded<S: Simd>(simd: S, entries: &[Entry]) -> [S::Vector; WIDTH] {
    let mut vectors = [simd.splat(0.0); WIDTH];
    for (slot, vector) in vectors.iter_mut().enumerate() {
        // The count is as good as random, so this selects an address rather than branch.
        let source =
            std::hint::select_unpredictable(slot < entries.len(), entries, &[Entry::EMPTY; WIDTH]);
        *vector = simd.load(&source[slot].0);
    }
    vectors
}
