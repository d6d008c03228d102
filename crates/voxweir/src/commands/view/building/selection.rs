//! A box of blocks, marked by two corners.

use voxweir_voxel::{BlockBox, BlockPos, COORDINATE_LIMIT};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Selection {
    #[default]
    Nothing,
    /// The first corner is marked. It counts as one block until the second is.
    Begun(BlockPos),
    Whole(BlockBox),
}

impl Selection {
    /// A third corner starts again.
    pub(super) fn marked(self, corner: BlockPos) -> Self {
        match self {
            Self::Begun(first) => Self::Whole(BlockBox::new(first, corner)),
            Self::Nothing | Self::Whole(_) => Self::Begun(corner),
        }
    }

    pub(super) fn blocks(self) -> Option<BlockBox> {
        match self {
            Self::Nothing => None,
            Self::Begun(corner) => Some(BlockBox::new(corner, corner)),
            Self::Whole(blocks) => Some(blocks),
        }
    }
}

/// With its top moved up or down. One layer always stays.
pub(super) fn with_top_moved(blocks: BlockBox, step: i32) -> BlockBox {
    let (bottom, mut top) = (blocks.min(), blocks.max());
    top.y = (top.y + step).clamp(bottom.y, COORDINATE_LIMIT);
    BlockBox::new(bottom, top)
}

pub(super) fn describe(blocks: BlockBox) -> String {
    blocks.size().map(|length| length.to_string()).join("x")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_marks_make_a_box_whose_top_cannot_pass_its_bottom() {
        let [first, second] = [BlockPos::new(5, 1, -2), BlockPos::new(3, 0, 1)];
        let whole = Selection::Nothing.marked(first).marked(second);
        let sized = |step| describe(with_top_moved(whole.blocks().unwrap(), step));
        assert_eq!(
            [0, 1, -1, -2].map(sized),
            ["3x2x4", "3x3x4", "3x1x4", "3x1x4"]
        );
        assert_eq!(whole.marked(second), Selection::Begun(second));
    }
}
