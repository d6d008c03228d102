//! What the scheduler is told about a job.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU64;

use crate::class::Class;
use crate::ranking::Bounds;
use crate::{Kind, Lane};

/// When and where a job should run.
///
/// ```
/// use voxweir_scheduler::{Kind, Request};
///
/// let chunk = [4, 0, -1];
/// let read = Request::new(Kind::READ)
///     .within([128.0, 0.0, -32.0], [160.0, 32.0, 0.0])
///     .io_key(chunk)
///     .urgent();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Request {
    pub(crate) bounds: Bounds,
    pub(crate) class: Class,
    pub(crate) io_key: Option<NonZeroU64>,
}

impl Request {
    /// A request with no position, which counts as being right at a viewer.
    #[inline]
    pub const fn new(kind: Kind) -> Self {
        Self {
            bounds: Bounds::EVERYWHERE,
            class: Class::new(kind),
            io_key: None,
        }
    }

    /// Ranks it by the distance from `point` to the nearest viewer.
    #[inline]
    pub const fn at(self, point: [f64; 3]) -> Self {
        self.within(point, point)
    }

    /// Ranks it by the distance from a box to the nearest viewer, which is zero for a viewer inside.
    ///
    /// A box that holds no point, because it has a NaN or `min` exceeds `max`, ranks last.
    #[inline]
    pub const fn within(self, min: [f64; 3], max: [f64; 3]) -> Self {
        Self {
            bounds: Bounds { min, max },
            ..self
        }
    }

    /// Puts it ahead of every request in its lane that is not urgent, whatever their priorities.
    ///
    /// So that nothing starves, one ordinary request runs after every 64 urgent ones in a row.
    #[inline]
    pub const fn urgent(mut self) -> Self {
        self.class = self.class.made_urgent();
        self
    }

    /// Makes it run after every earlier [`Lane::Io`] request with an equal key of the same type.
    ///
    /// When its turn comes first, it pulls those requests forward. The other lanes have no such order,
    /// and ignore the key.
    pub fn io_key(mut self, key: impl Hash) -> Self {
        if self.class.lane() == Lane::Io {
            // Keys that collide are merely kept in order with each other.
            let mut hasher = DefaultHasher::new();
            key.hash(&mut hasher);
            self.class = self.class.with_key();
            self.io_key = Some(NonZeroU64::MIN | hasher.finish());
        }
        self
    }
}
