//! Sorts blocks by how they are meshed.

use voxweir_voxel::{BlockId, BlockRegistry, Form};

use crate::Layer;

/// The form of each block, at the level that is being meshed.
#[derive(Clone, Copy)]
pub(super) struct Forms<'a> {
    table: &'a [Form],
    /// Whether any block may be a model.
    pub(super) has_models: bool,
}

impl<'a> Forms<'a> {
    pub(super) fn new(blocks: &'a BlockRegistry, level: u8) -> Self {
        Self {
            table: blocks.forms(level),
            has_models: level == 0 && blocks.has_models(),
        }
    }

    /// An unregistered block counts as an opaque cube, so that it shows.
    #[inline(always)]
    pub(super) fn of(self, block: BlockId) -> FormSet {
        let form = self.table.get(usize::from(block.get()));
        FormSet::only(form.copied().unwrap_or(Form::OpaqueCube))
    }

    #[inline(always)]
    pub(super) fn is(self, block: BlockId, forms: FormSet) -> bool {
        self.of(block).meets(forms)
    }

    #[inline(always)]
    pub(super) fn among(self, blocks: impl Iterator<Item = BlockId>) -> FormSet {
        blocks.fold(FormSet(0), |found, block| found.or(self.of(block)))
    }
}

/// A bit for each [`Form`].
#[derive(Clone, Copy)]
pub(super) struct FormSet(pub(super) u8);

impl FormSet {
    pub(super) const OPAQUE_CUBES: Self = Self::only(Form::OpaqueCube);
    pub(super) const MODELS: Self = Self::only(Form::Model);
    pub(super) const FLUIDS: Self =
        Self::only(Form::OpaqueFluid).or(Self::only(Form::TranslucentFluid));
    /// The forms that hide the same block, and no other.
    pub(super) const SELF_HIDING: Self = Pass::Shells.forms().or(Pass::Translucent.forms());
    /// The forms whose faces are merged.
    pub(super) const MERGED: Self = Self::SELF_HIDING
        .or(Self::OPAQUE_CUBES)
        .or(Pass::CutOuts.forms());

    #[inline(always)]
    const fn only(form: Form) -> Self {
        Self(1 << form as u8)
    }

    #[inline(always)]
    pub(super) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub(super) const fn others(self) -> Self {
        Self(!self.0)
    }

    #[inline(always)]
    pub(super) const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The voxels whose faces are found and merged together, because the same things hide them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    OpaqueCubes,
    CutOuts,
    /// Opaque fluids, and cut-outs without inner faces.
    Shells,
    Translucent,
}

impl Pass {
    pub(super) const ALL: [Self; 4] = [
        Self::OpaqueCubes,
        Self::CutOuts,
        Self::Shells,
        Self::Translucent,
    ];

    #[inline(always)]
    pub(super) const fn forms(self) -> FormSet {
        let [a, b] = match self {
            Self::OpaqueCubes => [Form::OpaqueCube; 2],
            Self::CutOuts => [Form::CutOutCube; 2],
            Self::Shells => [Form::CutOutShell, Form::OpaqueFluid],
            Self::Translucent => [Form::TranslucentCube, Form::TranslucentFluid],
        };
        FormSet::only(a).or(FormSet::only(b))
    }

    #[inline(always)]
    pub(super) fn hides_itself(self) -> bool {
        matches!(self, Self::Shells | Self::Translucent)
    }

    #[inline(always)]
    pub(super) fn layer(self) -> Layer {
        match self {
            Self::Translucent => Layer::Translucent,
            _ => Layer::Opaque,
        }
    }
}
