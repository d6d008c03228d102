//! A tree whose items come, go and move.

mod handles;
mod insert;
mod links;
mod refine;
mod remove;
#[cfg(feature = "serde")]
mod saved;
mod validate;

use std::fmt;
use std::ops::Deref;

pub use handles::Handle;

use crate::node::{Entry, Tag};
use crate::simd::{Portable, SetBits};
use crate::{Aabb, Bvh, BvhError, Executor, Item, MAX_ITEMS, SimdPath};
use handles::Handles;
use links::Place;

/// A [`Bvh`] that takes single changes. It dereferences to one for every query.
///
/// Each change shows in the next query, and takes time in proportion to the tree's depth. Changes
/// wear the tree, so call [`refine`](Self::refine) once a frame. The same calls in the same order
/// give the same tree and the same handles, on any machine.
///
/// ```
/// use voxweir_bvh::{Aabb, DynamicBvh, Plane};
///
/// let mut tree = DynamicBvh::new();
/// let near = tree.insert(7, Aabb::new([0.0; 3], [1.0; 3]))?;
/// let far = tree.insert(8, Aabb::new([50.0; 3], [51.0; 3]))?;
/// tree.insert(9, Aabb::new([20.0; 3], [21.0; 3]))?;
/// tree.update(far, Aabb::new([-5.0; 3], [-4.0; 3]))?;
/// tree.remove(near)?;
/// tree.refine(1000);
///
/// let mut visible = Vec::new();
/// tree.in_frustum(&[Plane::from([1.0, 0.0, 0.0, 0.0])], |id| visible.push(id));
/// assert_eq!(visible, [9]);
/// # Ok::<(), voxweir_bvh::BvhError>(())
/// ```
#[derive(Clone)]
pub struct DynamicBvh {
    tree: Bvh,
    /// Where each node's entry is. It means nothing for the root or a free node.
    parents: Vec<Place>,
    free_nodes: Vec<u32>,
    handles: Handles,
    /// How many treelets have been rebuilt, which decides where the next one is.
    refinements: u32,
}

impl DynamicBvh {
    /// A tree with no items. To start with many, convert a [`Bvh`] with `From`.
    pub fn new() -> Self {
        Bvh::default().into()
    }

    /// Makes room for about `additional` more items, so that inserting them copies no large array.
    pub fn reserve(&mut self, additional: usize) {
        let additional = additional.min(MAX_ITEMS - self.len());
        self.tree.nodes.grow_to(self.parents.len() + additional / 3);
        self.parents.reserve(additional / 3);
        self.handles.reserve(additional);
    }

    /// Adds an item.
    ///
    /// # Errors
    ///
    /// The box is NaN, infinite or inverted, the id is taken, or the tree is full. Nothing changes.
    pub fn insert(&mut self, id: u32, bounds: Aabb) -> Result<Handle, BvhError> {
        let entry = worn_entry(Item::new(id, bounds), 0)?;
        let handle = self.handles.issue(id)?;
        self.tree.len += 1;
        self.attach(entry.labelled(id, Tag::item(handle.index).with_wear(true)));
        Ok(handle)
    }

    /// Removes an item, and returns it.
    ///
    /// # Errors
    ///
    /// It has already been removed.
    pub fn remove(&mut self, handle: Handle) -> Result<Item, BvhError> {
        let place = self.handles.place(handle)?;
        let item = self.entry(place).to_item();
        self.detach(place);
        self.handles.retire(handle, item.id);
        self.tree.len -= 1;
        Ok(item)
    }

    /// Moves or resizes one item. When most items move, [`refit`](Self::refit) is quicker.
    ///
    /// # Errors
    ///
    /// The item has been removed, or the box is NaN, infinite or inverted. Nothing changes.
    pub fn update(&mut self, handle: Handle, bounds: Aabb) -> Result<(), BvhError> {
        let place = self.handles.place(handle)?;
        let old = self.entry(place);
        let new = worn_entry(Item::new(old.child(), bounds), handle.index)?;
        if old.bounds() == bounds {
            return Ok(());
        }
        let home = self
            .place_of(place.node())
            .map(|above| self.entry(above).bounds());
        if home.is_none_or(|home| home.overlaps(&bounds)) {
            self.put(place, &new);
            self.refresh_ancestors(place.node());
        } else {
            self.detach(place);
            self.attach(new);
        }
        Ok(())
    }

    /// Replaces each item's box with `bounds_of(id)`, as [`Bvh::refit`] does.
    ///
    /// # Errors
    ///
    /// As for [`Bvh::refit`].
    pub fn refit(&mut self, bounds_of: impl FnMut(u32) -> Aabb) -> Result<(), BvhError> {
        self.tree.refit(bounds_of)
    }

    /// Moves every box by `offset`, as [`Bvh::translate`] does. This does not wear the tree.
    ///
    /// # Errors
    ///
    /// A box would become NaN or infinite. Then nothing moves.
    pub fn translate(&mut self, offset: [f32; 3]) -> Result<(), BvhError> {
        self.tree.translate(offset)
    }

    /// Replaces the tree with the one that [`Bvh::build`] makes of its items. Handles stay valid.
    ///
    /// This also gives back the nodes that removals have freed, which are otherwise kept for reuse.
    #[expect(
        clippy::missing_panics_doc,
        reason = "every item was checked on its way in"
    )]
    pub fn rebuild(&mut self, executor: &dyn Executor) {
        let items: Vec<Item> = self.items().collect();
        self.tree = Bvh::build_on(self.tree.path, &items, executor).expect("the items are valid");
        self.free_nodes.clear();
        self.adopt(|handles, id| handles.by_id[&id]);
    }

    /// The item that a handle names, unless it has been removed.
    pub fn get(&self, handle: Handle) -> Option<Item> {
        self.handles
            .place(handle)
            .ok()
            .map(|place| self.entry(place).to_item())
    }

    /// The handle of the item that has an id.
    pub fn handle(&self, id: u32) -> Option<Handle> {
        self.handles.of(id)
    }

    /// Chooses the instructions for later queries and changes. No result depends on it.
    pub fn set_simd_path(&mut self, path: SimdPath) {
        self.tree.set_simd_path(path);
    }

    /// Links up the nodes of a new tree, and gives each item the handle that `index_of` its id says.
    fn adopt(&mut self, mut index_of: impl FnMut(&mut Handles, u32) -> u32) {
        self.parents.resize(self.tree.nodes.len(), Place::NOWHERE);
        for index in 0..self.parents.len() as u32 {
            for slot in SetBits(self.node(index).occupied(Portable)) {
                let place = Place::new(index, slot);
                let mut entry = self.entry(place);
                if entry.tag().is_item() {
                    let tag = Tag::item(index_of(&mut self.handles, entry.child()));
                    entry = entry.labelled(entry.child(), tag.with_wear(entry.tag().is_worn()));
                }
                self.put(place, &entry);
            }
        }
    }
}

fn worn_entry(item: Item, handle_index: u32) -> Result<Entry, BvhError> {
    item.check()?;
    Ok(Entry::from_item(&item).labelled(item.id, Tag::item(handle_index).with_wear(true)))
}

impl From<Bvh> for DynamicBvh {
    /// Keeps the tree as it is. [`handle`](Self::handle) then finds each item's handle.
    fn from(tree: Bvh) -> Self {
        let is_free = |index: &u32| {
            *index != tree.root && tree.nodes[*index as usize].occupied(Portable) == 0
        };
        let free_nodes = (0..tree.nodes.len() as u32).rev().filter(is_free).collect();
        let mut handles = Handles::default();
        handles.reserve(tree.len());
        let mut dynamic = Self {
            tree,
            parents: Vec::new(),
            free_nodes,
            handles,
            refinements: 0,
        };
        dynamic.adopt(|handles, id| handles.issue(id).expect("a tree's ids are distinct").index);
        dynamic
    }
}

impl Default for DynamicBvh {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for DynamicBvh {
    type Target = Bvh;

    #[inline]
    fn deref(&self) -> &Bvh {
        &self.tree
    }
}

impl fmt::Debug for DynamicBvh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("DynamicBvh")
            .field(&self.tree)
            .finish()
    }
}
