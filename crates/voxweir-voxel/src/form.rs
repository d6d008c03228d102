//! How a block is drawn, and what it does to the block beside it.

use crate::{Block, Face, Opacity, ShapeFace};

/// What a mesher needs to know of a block to choose how to draw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// Nothing is drawn.
    Empty,
    /// A cube that hides every face that touches it.
    OpaqueCube,
    /// A blended cube that hides only the faces of the same block.
    TranslucentCube,
    /// A blended cube whose surface is lowered.
    TranslucentFluid,
    /// A cube whose surface is lowered, and which hides only the same fluid.
    OpaqueFluid,
    /// A cube with holes, which hides nothing.
    CutOutCube,
    /// A cube with holes, which hides only the faces of the same block.
    CutOutShell,
    /// The faces of its [`Shape`](crate::Shape).
    Model,
}

impl Block {
    /// How it is drawn at full detail.
    #[inline]
    pub fn form(&self) -> Form {
        let is_fluid = self.shape().fluid_height().is_some();
        match self.opacity() {
            Opacity::Invisible => Form::Empty,
            Opacity::Translucent if is_fluid => Form::TranslucentFluid,
            Opacity::Opaque if is_fluid => Form::OpaqueFluid,
            _ if !self.shape().is_cube() => Form::Model,
            Opacity::Translucent => Form::TranslucentCube,
            Opacity::Opaque if self.has_inner_faces() => Form::CutOutCube,
            Opacity::Opaque if self.is_cut_out() => Form::CutOutShell,
            Opacity::Opaque => Form::OpaqueCube,
        }
    }

    /// How it is drawn at a coarse level, where a model is a cube or nothing, and a cut-out has no holes.
    pub fn coarse_form(&self) -> Form {
        match (self.form(), self.coarse_opacity()) {
            (form @ (Form::TranslucentFluid | Form::OpaqueFluid), _) => form,
            (_, Opacity::Invisible) => Form::Empty,
            (_, Opacity::Translucent) => Form::TranslucentCube,
            (_, Opacity::Opaque) => Form::OpaqueCube,
        }
    }

    /// Its opacity at a coarse level, where a shape that is not [a cube from
    /// afar](crate::Shape::is_cube_from_afar) is invisible unless it [shines afar](Self::shines_afar).
    #[inline]
    pub fn coarse_opacity(&self) -> Opacity {
        match self.shape().is_cube_from_afar() || self.shines_afar() {
            true => self.opacity(),
            false => Opacity::Invisible,
        }
    }

    /// Whether it is visible and gives light of 10 or more. At a coarse level such a block is a glowing cube
    /// whatever its shape, and stands for the blocks around it unless it is covered.
    #[inline]
    pub fn shines_afar(&self) -> bool {
        self.emission().iter().any(|&level| level >= 10) && self.opacity() != Opacity::Invisible
    }

    /// Whether it joins the neighbour on a side, as a fence joins a wall or another fence. Its shape
    /// must have a part that depends on that side. The neighbour must be visible, and have a full side
    /// toward it or such a part of its own.
    #[inline]
    pub fn joins(&self, side: Face, neighbour: &Self) -> bool {
        let other = neighbour.shape();
        self.shape().joining_sides().contains(side)
            && neighbour.opacity() != Opacity::Invisible
            && (other.full_sides().union(other.joining_sides())).contains(side.opposite())
    }

    /// Whether one of its faces is hidden by the neighbour on that face's
    /// [culling side](ShapeFace::culling_side).
    ///
    /// The neighbour must cover the face, to the nearest sixteenth of a block. It must also be opaque and
    /// without holes, or be a state of the same block and have no [inner faces](Self::has_inner_faces).
    /// Of two such cubes, one hides the other only if they are the same state.
    #[inline]
    pub fn is_face_hidden(&self, face: &ShapeFace, neighbour: &Self) -> bool {
        let is_alike = || match self.shape().is_cube() && neighbour.shape().is_cube() {
            true => self.name() == neighbour.name(),
            false => self.is_like(neighbour),
        };
        face.culling_side().is_some_and(|side| {
            let is_joined = neighbour.joins(side.opposite(), self);
            neighbour.opacity() != Opacity::Invisible
                && neighbour.shape().covers(side.opposite(), is_joined, face)
                && (neighbour.stops_sight() || !neighbour.has_inner_faces() && is_alike())
        })
    }

    /// Whether both are states of one fluid.
    #[inline]
    pub fn is_same_fluid(&self, other: &Self) -> bool {
        let is_fluid = |block: &Self| block.shape().fluid_height().is_some();
        is_fluid(self) && is_fluid(other) && self.is_like(other)
    }

    #[inline]
    fn is_like(&self, other: &Self) -> bool {
        self.opacity() == other.opacity() && self.base_name() == other.base_name()
    }
}
