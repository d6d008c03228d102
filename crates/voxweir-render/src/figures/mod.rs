//! The things that move among the blocks: plain boxes and actors. It knows nothing of Vulkan.

mod actor;
mod boxes;
mod model;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec3, Mat3};
use voxweir_light::Light;

pub use self::actor::Actor;
pub use self::boxes::PlainBox;
pub use self::model::{Model, ModelId, ModelVertex};

/// The eye's place is rounded down to a multiple of 2 to this power, so that it seldom changes.
const ANCHOR_BITS: u32 = 20;

/// What the vertex shader knows of a box or an actor.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FigureInstance {
    /// The whole part of its position, wrapped to 32 bits.
    block: [i32; 3],
    light: u32,
    /// The rest of its position.
    pub(crate) offset: [f32; 3],
    pub(crate) colour: [u8; 4],
    /// Where its own three axes point.
    pub(crate) axes: [f32; 9],
}

struct Pose {
    position: DVec3,
    axes: Mat3,
    colour: [u8; 3],
    light: Light,
}

impl Pose {
    /// `None` if it is not finite, or so far from the anchor that wrapping could bring it near.
    fn instance(self, anchor: I64Vec3) -> Option<FigureInstance> {
        let farthest = f64::from(i32::MAX - (2 << ANCHOR_BITS));
        let is_near = (self.position - anchor.as_dvec3())
            .abs()
            .cmple(DVec3::splat(farthest));
        let (block, [red, green, blue]) = (self.position.floor(), self.colour);
        (is_near.all() && self.axes.is_finite()).then(|| FigureInstance {
            block: block.as_i64vec3().as_ivec3().into(),
            light: bytemuck::cast::<_, u16>(self.light).into(),
            offset: (self.position - block).as_vec3().into(),
            colour: [red, green, blue, u8::MAX],
            axes: self.axes.to_cols_array(),
        })
    }
}

#[derive(Default)]
pub(crate) struct Figures {
    boxes: List<PlainBox>,
    /// By model.
    actors: List<Actor>,
    /// What the rest was made for, unless the figures have changed since.
    anchor: Option<I64Vec3>,
    /// The boxes, and then the actors.
    pub(crate) instances: Vec<FigureInstance>,
    pub(crate) box_count: u32,
    /// The instances of each model that has any.
    pub(crate) casts: Vec<(ModelId, Range<u32>)>,
    /// While this stays the same, so do the instances.
    pub(crate) revision: u64,
}

impl Figures {
    pub(crate) fn set_boxes(&mut self, boxes: impl IntoIterator<Item = PlainBox>) {
        if self.boxes.replace(boxes, |_| {}) {
            self.invalidate();
        }
    }

    pub(crate) fn set_actors(&mut self, actors: impl IntoIterator<Item = Actor>) {
        if (self.actors).replace(actors, |new| new.sort_by_key(|actor| actor.model)) {
            self.invalidate();
        }
    }

    pub(crate) fn invalidate(&mut self) {
        self.anchor = None;
    }

    /// Brings the instances up to date, for an eye in this block.
    pub(crate) fn pose(&mut self, eye: I64Vec3) {
        let anchor = eye >> ANCHOR_BITS << ANCHOR_BITS;
        if self.anchor.replace(anchor) == Some(anchor) {
            return;
        }
        self.revision += 1;
        self.instances.clear();
        self.casts.clear();
        (self.instances).extend(
            self.boxes
                .items
                .iter()
                .filter_map(|it| it.pose()?.instance(anchor)),
        );
        self.box_count = self.instances.len() as u32;
        for cast in self.actors.items.chunk_by(|a, b| a.model == b.model) {
            let first = self.instances.len() as u32;
            (self.instances).extend(cast.iter().filter_map(|it| it.pose()?.instance(anchor)));
            self.casts
                .push((cast[0].model, first..self.instances.len() as u32));
        }
    }
}

/// A game sets its figures in every frame, and the shadows can be kept if they are the same.
struct List<T> {
    items: Vec<T>,
    earlier: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            earlier: Vec::new(),
        }
    }
}

impl<T: PartialEq> List<T> {
    /// Returns whether they differ from the old ones.
    fn replace(
        &mut self,
        new: impl IntoIterator<Item = T>,
        arrange: impl FnOnce(&mut [T]),
    ) -> bool {
        std::mem::swap(&mut self.items, &mut self.earlier);
        self.items.clear();
        self.items.extend(new);
        arrange(&mut self.items);
        self.items != self.earlier
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_the_same_actors_again_changes_nothing() {
        let mut figures = Figures::default();
        let mut revision_after = |height| {
            figures.set_actors([2, 1].map(|id| Actor::new(ModelId(id), [0.0, height, 0.0])));
            figures.pose(I64Vec3::ZERO);
            figures.revision
        };
        assert_eq!(
            [1.0, 1.0, 2.0, 2.0, 1.0].map(&mut revision_after),
            [1, 1, 2, 2, 3]
        );
    }
}
