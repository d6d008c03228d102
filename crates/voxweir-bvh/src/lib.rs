//! A bounding volume hierarchy that builds in parallel and is always deterministic.
//!
//! Give it boxes with ids of your choosing, and it answers ray, box, frustum, swept-box, nearest and
//! overlapping-pair queries without allocating. [`Bvh`] is built once and can be refitted.
//! [`DynamicBvh`] also inserts, removes and moves single boxes, and mends itself within a budget.
//! [`FastBuilder`] makes a tree afresh every frame, [`InstanceTree`] places trees in a world, and
//! [`Bvh::closest_hits`] casts a camera's rays in packets. [`TriangleBvh`] holds a mesh's triangles itself.
//!
//! ```
//! use voxweir_bvh::{Aabb, Bvh, Item, Ray, ScopedThreads, Serial};
//!
//! let mut items: Vec<Item> = (0..100)
//!     .map(|id| {
//!         let x = id as f32 * 2.0;
//!         Item::new(id, Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]))
//!     })
//!     .collect();
//! let tree = Bvh::build(&items, &ScopedThreads::available())?;
//!
//! // The closure tests your own shape. Here the boxes are the shapes.
//! let ray = Ray::new([9.5, 0.5, 0.5], [1.0, 0.0, 0.0]);
//! let hit = tree.closest_hit(ray, |candidate| Some(candidate.distance)).unwrap();
//! assert_eq!((hit.id, hit.distance), (5, 0.5));
//!
//! // Neither the order of the input nor the number of threads changes the tree.
//! items.reverse();
//! assert_eq!(Bvh::build(&items, &Serial)?, tree);
//! # Ok::<(), voxweir_bvh::BvhError>(())
//! ```
//!
//! # Trade-offs
//!
//! - The same set of boxes gives the same bytes, and the same order of results, at any thread count,
//!   in any input order and on every [`SimdPath`]. There is no flag for it. Lockstep simulations,
//!   replays and content-addressed caches can rely on it.
//! - A [`Bvh`] knows only boxes, and each shape costs a call of your closure. A [`TriangleBvh`] tests
//!   eight triangles at once, but only against single rays, and is neither refitted nor saved. Unlike
//!   Embree's best quality, it never splits a long triangle.
//! - One layout serves ray casts and the broad phase. It is not compressed as `obvhs`'s is, nor meant
//!   for a GPU, and it has no shapes or contacts as `parry` does.
//! - Coordinates are `f32` and ids are `u32`. A tree holds up to [`MAX_ITEMS`] boxes.
//!
//! # How it works
//!
//! The build splits boxes in two by the surface area heuristic (SAH), with bins for large sets and
//! an exact sweep for small ones, then collapses that binary tree into nodes of eight children.
//! Every decision is a function of a *set* of boxes: bins hold only minima and counts, ties fall to
//! the id, zeros lose their sign on the way in, and no path fuses a multiply with an add. So threads
//! may share the binning and the partition of one node in any way, and the tree cannot tell.
//!
//! The fast build sorts the boxes by Morton code instead, and splits where the codes differ. Equal
//! codes are told apart by a finer grid and then by id, so it too is a function of the set.
//!
//! # Features
//!
//! - `rayon`: an [`Executor`] that runs on the current rayon pool.
//! - `serde`: saves and loads both trees. Loading checks everything that it reads.
//! - `loom`: with `--cfg loom`, shares work through loom's lock, for model checking.

#![deny(unsafe_code)]

mod aabb;
mod build;
mod dynamic;
mod error;
mod executor;
mod inspect;
mod instances;
mod memory;
mod node;
mod query;
mod refit;
#[cfg(feature = "serde")]
mod saved;
mod simd;
mod sync;
mod translate;
mod tree;
mod triangles;

pub use aabb::{Aabb, Item};
pub use build::FastBuilder;
pub use dynamic::{DynamicBvh, Handle};
pub use error::{BvhError, CorruptionError};
#[cfg(feature = "rayon")]
pub use executor::Rayon;
pub use executor::{Executor, ScopedThreads, Serial};
pub use instances::{Instance, InstanceCandidate, InstanceHit, InstanceTree, Transform};
pub use query::{
    Candidate, Flow, Hit, PacketCandidate, PacketHits, Plane, Ray, RayPacket, SweptBox, TriangleHit,
};
pub use simd::SimdPath;
pub use tree::{Bvh, MAX_DEPTH, MAX_ITEMS};
pub use triangles::TriangleBvh;
