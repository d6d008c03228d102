//! Textured meshes of triangles.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use voxweir_materials::Texture;
use voxweir_voxel::Face;

use crate::RenderError;

/// The most triangles in a model, and the most vertices.
const MOST_PARTS: usize = 1 << 20;

/// Names a model that has been added to a renderer or a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(pub(crate) u64);

/// A corner of a model's triangles.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ModelVertex {
    /// In blocks from the model's origin.
    pub position: [f32; 3],
    /// It points out of the side from which the triangles wind anticlockwise.
    pub normal: [f32; 3],
    /// From 0 at the texture's top left to 1 at its bottom right. The texture repeats.
    pub uv: [f32; 2],
}

/// A mesh of triangles with one texture, which an [`Actor`](crate::Actor) places in the world.
///
/// Triangles show from both sides. A texel whose alpha is below a half is a hole, and of an animated texture
/// only the first frame shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) texture: Texture,
    pub(crate) vertices: Vec<ModelVertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Model {
    /// A model with no triangles yet.
    pub fn new(texture: Texture) -> Self {
        Self {
            texture,
            vertices: Vec::new(),
            triangles: Vec::new(),
        }
    }

    /// Adds triangles, each of which is three indices into these vertices.
    #[must_use]
    pub fn with_triangles(mut self, vertices: &[ModelVertex], triangles: &[[u32; 3]]) -> Self {
        let first = self.vertices.len() as u32;
        // An index past these vertices must stay wrong when more are added.
        let moved = |index: u32| match (index as usize) < vertices.len() {
            true => first.saturating_add(index),
            false => u32::MAX,
        };
        self.vertices.extend(vertices);
        self.triangles
            .extend(triangles.iter().map(|triangle| triangle.map(moved)));
        self
    }

    /// Adds a box between two corners. `patch` gives each face's part of the texture, as the uv of its top left and
    /// of its bottom right, seen from outside. On the top face, −z is up.
    #[must_use]
    pub fn with_box(
        self,
        low: [f32; 3],
        high: [f32; 3],
        mut patch: impl FnMut(Face) -> [[f32; 2]; 2],
    ) -> Self {
        let (low, high) = (Vec3::from(low), Vec3::from(high));
        Face::ALL.into_iter().fold(self, |model, face| {
            let normal = Vec3::from(face.normal().map(|c| c as f32));
            let down = if face.axis() == 1 {
                Vec3::Z * normal.y
            } else {
                -Vec3::Y
            };
            let [first, last] = patch(face).map(Vec2::from);
            let corners = [Vec2::ZERO, Vec2::Y, Vec2::X, Vec2::ONE].map(|side| {
                let signs = normal
                    + normal.cross(down) * (2.0 * side.x - 1.0)
                    + down * (2.0 * side.y - 1.0);
                ModelVertex {
                    position: Vec3::select(signs.cmpgt(Vec3::ZERO), high.max(low), low.min(high))
                        .into(),
                    normal: normal.into(),
                    uv: (first + (last - first) * side).into(),
                }
            });
            model.with_triangles(&corners, &[[0, 1, 2], [2, 1, 3]])
        })
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        let problem = if self.vertices.len().max(self.triangles.len()) > MOST_PARTS {
            "it has more than 1,048,576 vertices or triangles"
        } else if self.triangles.as_flattened().contains(&u32::MAX) {
            "a triangle has an index past its vertices"
        } else if !(bytemuck::cast_slice::<_, f32>(&self.vertices).iter()).all(|it| it.is_finite())
        {
            "a vertex has a number that is not finite"
        } else if self.vertices.iter().any(|it| it.normal == [0.0; 3]) {
            "a vertex has a normal of no length"
        } else {
            return Ok(());
        };
        Err(RenderError::InvalidModel(problem))
    }
}
