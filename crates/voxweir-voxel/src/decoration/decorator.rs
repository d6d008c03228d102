//! The trait that a second pass implements.

use super::Site;
use crate::{BlockBox, Extent};

/// A generator's second pass, which builds structures such as trees and houses on what the first
/// made. [`Decorated`](crate::Decorated) joins the two into one generator.
///
/// A *site* is the cube of one full-detail chunk. Each structure belongs to one site, and may place
/// blocks in the chunks around it, as far as the [`reach`](Self::reach).
///
/// Every method must be a pure function of its arguments, since a site is decorated again for each
/// region and level that it reaches. Draw random numbers from a hash of the site's position.
///
/// ```
/// use voxweir_voxel::{BlockBox, BlockId, Decorator, Reach, Site};
///
/// /// A stone with a wide cap, at the corner of each column of chunks.
/// struct Dolmens(BlockId);
///
/// impl Decorator for Dolmens {
///     fn reach(&self) -> Reach {
///         Reach::new(2, 4, 0)
///     }
///
///     fn decorate(&self, site: &mut Site<'_>) {
///         let corner = site.bounds().min();
///         if let Some((ground, _)) = site.surface(corner.x, corner.z) {
///             let cap = BlockBox::new(ground.offset([-2, 4, -2]), ground.offset([2, 4, 2]));
///             site.fill(BlockBox::new(ground, ground.offset([0, 3, 0])), self.0);
///             site.fill_air(cap, self.0);
///         }
///     }
/// }
/// ```
pub trait Decorator: Send + Sync + 'static {
    /// How far past its site a structure places blocks. It is asked once.
    fn reach(&self) -> Reach;

    /// Where every chunk is a site, for islands in the sky or dungeons in the rock. It is asked once.
    ///
    /// Elsewhere, a site builds nothing if the first pass's chunk is all air, or is
    /// [buried](crate::Generator::is_buried). That lets a world go on leaving out the sky and the
    /// rock, so keep this extent small. By default it is empty.
    fn forced_sites(&self) -> Extent {
        Extent::Empty
    }

    /// Builds the structures of one site.
    fn decorate(&self, site: &mut Site<'_>);
}

/// How many blocks past its site's cube a structure may extend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    sideways: u8,
    up: u8,
    down: u8,
}

impl Reach {
    /// A reach along x and z, upwards, and downwards. A smaller one makes less work.
    pub const fn new(sideways: u8, up: u8, down: u8) -> Self {
        Self { sideways, up, down }
    }

    /// The blocks that sites in a box can reach.
    pub(super) fn outward(self, sites: BlockBox) -> BlockBox {
        grown(
            sites,
            self.sideways.into(),
            self.up.into(),
            self.down.into(),
        )
    }

    /// The box that a site must overlap to reach any of these blocks.
    pub(super) fn inward(self, blocks: BlockBox) -> BlockBox {
        grown(
            blocks,
            self.sideways.into(),
            self.down.into(),
            self.up.into(),
        )
    }
}

pub(super) fn grown(blocks: BlockBox, sideways: i32, up: i32, down: i32) -> BlockBox {
    BlockBox::new(
        blocks.min().offset([-sideways, -down, -sideways]),
        blocks.max().offset([sideways, up, sideways]),
    )
}
