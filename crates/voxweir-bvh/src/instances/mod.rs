//! A tree of trees, each placed in the world by a transform.

mod query;
mod transform;

use std::ops::Deref;

use crate::build::check_count;
use crate::{Aabb, Bvh, BvhError, Executor, Item};
pub use query::{InstanceCandidate, InstanceHit};
use transform::Placement;
pub use transform::Transform;

/// One appearance of a tree in the world.
#[derive(Clone, Copy, Debug)]
pub struct Instance<T> {
    /// Any number that no other instance has.
    pub id: u32,
    /// A `&Bvh`, an `Arc<Bvh>` or the like, so that many instances can share one tree.
    pub tree: T,
    /// From the tree's space to the world's.
    pub transform: Transform,
}

impl<T> Instance<T> {
    /// Places a tree.
    pub const fn new(id: u32, tree: T, transform: Transform) -> Self {
        Self {
            id,
            tree,
            transform,
        }
    }
}

/// A tree over instances of other trees. A query is taken into each instance's own space, so moving
/// an instance never touches its items.
///
/// Like a [`Bvh`], it depends on the set of instances alone, and its queries do not allocate.
///
/// ```
/// use voxweir_bvh::{Aabb, Bvh, Instance, InstanceTree, Item, Ray, Serial, Transform};
///
/// let barrel = Bvh::build(&[Item::new(0, Aabb::new([0.0; 3], [1.0; 3]))], &Serial)?;
/// let row = (0..10).map(|id| {
///     Instance::new(id, &barrel, Transform::from_translation([3.0 * id as f32, 0.0, 0.0]))
/// });
/// let mut cellar = InstanceTree::build(row, &Serial)?;
///
/// let ray = Ray::new([6.5, 0.5, -4.0], [0.0, 0.0, 1.0]);
/// let hit = cellar.closest_hit(ray, |reached| Some(reached.distance)).unwrap();
/// assert_eq!((hit.instance, hit.id, hit.distance), (2, 0, 4.0));
///
/// cellar.refit(|_, transform| transform.translation[0] += 3.0)?;
/// assert_eq!(cellar.closest_hit(ray, |reached| Some(reached.distance)).unwrap().instance, 1);
/// # Ok::<(), voxweir_bvh::BvhError>(())
/// ```
#[derive(Clone, Debug)]
pub struct InstanceTree<T> {
    /// Its items' ids are indices into `instances`. An instance of an empty tree has no item.
    top: Bvh,
    /// In order of id, so that a lower index is a lower id.
    instances: Vec<Placed<T>>,
}

#[derive(Clone, Debug)]
struct Placed<T> {
    id: u32,
    tree: T,
    placement: Placement,
    /// The tree's bounds in its own space, unless it is empty.
    bounds: Option<Aabb>,
}

impl<T> Placed<T> {
    fn bounds_in_world(&self) -> Option<Aabb> {
        Some(self.placement.bounds_in_world(self.bounds?))
    }
}

/// Checks an instance's transform, and the box that it makes of its tree's.
fn place(id: u32, transform: Transform, bounds: Option<Aabb>) -> Result<Placement, BvhError> {
    let fits = |placement: &Placement| {
        bounds.is_none_or(|bounds| Item::new(id, placement.bounds_in_world(bounds)).is_valid())
    };
    let placement = Placement::new(transform).filter(fits);
    placement.ok_or(BvhError::BadTransform { id })
}

impl<T: Deref<Target = Bvh>> InstanceTree<T> {
    /// Builds the tree over the instances. Their own trees are used as they are.
    ///
    /// # Errors
    ///
    /// Two instances share an id, there are more than [`MAX_ITEMS`](crate::MAX_ITEMS), or a
    /// transform is not finite, flattens space, or takes its tree beyond the range of `f32`.
    pub fn build(
        instances: impl IntoIterator<Item = Instance<T>>,
        executor: &dyn Executor,
    ) -> Result<Self, BvhError> {
        let mut instances = Vec::from_iter(instances);
        check_count(&instances)?;
        instances.sort_unstable_by_key(|instance| instance.id);
        if let Some([first, _]) = instances.array_windows().find(|[a, b]| a.id == b.id) {
            return Err(BvhError::DuplicateId { id: first.id });
        }
        let placed = instances.into_iter().map(|instance| {
            let bounds = instance.tree.bounds();
            Ok(Placed {
                id: instance.id,
                placement: place(instance.id, instance.transform, bounds)?,
                tree: instance.tree,
                bounds,
            })
        });
        let instances = placed.collect::<Result<Vec<_>, BvhError>>()?;
        let item =
            |(index, placed): (u32, &Placed<T>)| Some(Item::new(index, placed.bounds_in_world()?));
        let items: Vec<Item> = (0..).zip(&instances).filter_map(item).collect();
        let top = Bvh::build(&items, executor)?;
        Ok(Self { top, instances })
    }

    /// Lets `update` change each instance's transform, in order of id, and keeps the tree's shape.
    ///
    /// As with [`Bvh::refit`], queries slow down as instances leave their old neighbours.
    ///
    /// # Errors
    ///
    /// A transform is one that [`build`](Self::build) refuses. Such instances stay where they were,
    /// the others move, and the error names the lowest refused id.
    ///
    /// # Panics
    ///
    /// If `update` does. Queries may then miss items, until a later refit succeeds.
    pub fn refit(&mut self, mut update: impl FnMut(u32, &mut Transform)) -> Result<(), BvhError> {
        let mut outcome = Ok(());
        for placed in &mut self.instances {
            let mut transform = placed.placement.transform;
            update(placed.id, &mut transform);
            let placement = place(placed.id, transform, placed.bounds);
            outcome = outcome.and(placement.map(|placement| placed.placement = placement));
        }
        self.top.refit(|index| {
            let bounds = self.instances[index as usize].bounds_in_world();
            bounds.expect("an instance of an empty tree has no item")
        })?;
        outcome
    }

    /// The instance with an id.
    pub fn get(&self, id: u32) -> Option<Instance<&T>> {
        let index = self.instances.binary_search_by_key(&id, |placed| placed.id);
        let placed = &self.instances[index.ok()?];
        Some(Instance::new(id, &placed.tree, placed.placement.transform))
    }

    /// How many instances there are.
    pub fn len(&self) -> usize {
        self.instances.len()
    }

    /// Whether there are no instances.
    pub fn is_empty(&self) -> bool {
        self.instances.is_empty()
    }

    /// A box around every item of every instance, if there are any.
    pub fn bounds(&self) -> Option<Aabb> {
        self.top.bounds()
    }
}
