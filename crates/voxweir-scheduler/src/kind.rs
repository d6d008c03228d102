//! Kinds of request, and a ready-made set for streaming a world.

use crate::Lane;

/// A lane, a priority, and what happens at shutdown. Define your own, or use the constants.
///
/// ```
/// use voxweir_scheduler::{Kind, Lane};
///
/// const DECODE_TEXTURE: Kind = Kind::new(Lane::Pool, 30);
/// const SAVE_THUMBNAIL: Kind = Kind::new(Lane::Io, 80).finish_at_shutdown();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    lane: Lane,
    priority: u8,
    finishes_at_shutdown: bool,
}

impl Kind {
    /// [`StandardRequest::GenerateRegion`]: the pool, at priority 20.
    pub const GENERATE_REGION: Self = Self::standard(Lane::Pool, StandardRequest::GenerateRegion);
    /// [`StandardRequest::Generate`]: the pool, at priority 25.
    pub const GENERATE: Self = Self::standard(Lane::Pool, StandardRequest::Generate);
    /// [`StandardRequest::Mesh`]: the pool, at priority 25.
    pub const MESH: Self = Self::standard(Lane::Pool, StandardRequest::Mesh);
    /// [`StandardRequest::Read`]: the IO thread, at priority 25.
    pub const READ: Self = Self::standard(Lane::Io, StandardRequest::Read);
    /// [`StandardRequest::Write`]: the IO thread, at priority 50, finished at shutdown.
    pub const WRITE: Self = Self::standard(Lane::Io, StandardRequest::Write).finish_at_shutdown();

    /// A kind that is cancelled at shutdown. A lower `priority` runs sooner.
    pub const fn new(lane: Lane, priority: u8) -> Self {
        Self {
            lane,
            priority,
            finishes_at_shutdown: false,
        }
    }

    const fn standard(lane: Lane, request: StandardRequest) -> Self {
        Self::new(lane, request.default_priority())
    }

    /// The same kind at another priority.
    #[must_use]
    pub const fn with_priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    /// The same kind, but shutting down runs it instead of cancelling it.
    #[must_use]
    pub const fn finish_at_shutdown(self) -> Self {
        Self {
            finishes_at_shutdown: true,
            ..self
        }
    }

    /// Which threads run it.
    pub const fn lane(self) -> Lane {
        self.lane
    }

    /// Its priority. A lower number runs sooner.
    pub const fn priority(self) -> u8 {
        self.priority
    }

    /// Whether shutting down runs it.
    pub const fn finishes_at_shutdown(self) -> bool {
        self.finishes_at_shutdown
    }
}

/// The twelve requests that stream a world.
///
/// Five carry a job, and are made by submitting it with their [`kind`](Self::kind). The other seven
/// are methods of the scheduler. The process thread carries those out itself, in the order of their
/// priorities, and none takes any capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StandardRequest {
    /// Viewers have moved: [`Scheduler::set_viewers`](crate::Scheduler::set_viewers).
    UpdatePos,
    /// Computes what a group of chunks share: [`Kind::GENERATE_REGION`].
    GenerateRegion,
    /// [`Scheduler::cancel`](crate::Scheduler::cancel) of a `GenerateRegion`.
    CancelGenerateRegion,
    /// Fills a chunk: [`Kind::GENERATE`].
    Generate,
    /// [`Scheduler::cancel`](crate::Scheduler::cancel) of a `Generate`.
    CancelGenerate,
    /// Loads a chunk from storage: [`Kind::READ`].
    Read,
    /// [`Scheduler::cancel`](crate::Scheduler::cancel) of a `Read`.
    CancelRead,
    /// Stores a chunk: [`Kind::WRITE`].
    Write,
    /// [`Scheduler::cancel`](crate::Scheduler::cancel) of a `Write`, which a newer one replaces.
    CancelWrite,
    /// Builds a chunk's mesh: [`Kind::MESH`].
    Mesh,
    /// [`Scheduler::cancel`](crate::Scheduler::cancel) of a `Mesh`.
    CancelMesh,
    /// Recycles a spent mesh buffer: [`Scheduler::return_buffer`](crate::Scheduler::return_buffer).
    MeshReturn,
}

impl StandardRequest {
    /// All twelve.
    pub const ALL: [Self; 12] = [
        Self::UpdatePos,
        Self::GenerateRegion,
        Self::CancelGenerateRegion,
        Self::Generate,
        Self::CancelGenerate,
        Self::Read,
        Self::CancelRead,
        Self::Write,
        Self::CancelWrite,
        Self::Mesh,
        Self::CancelMesh,
        Self::MeshReturn,
    ];

    /// Its priority. A lower number is handled sooner.
    pub const fn default_priority(self) -> u8 {
        match self {
            Self::CancelGenerateRegion
            | Self::CancelGenerate
            | Self::CancelRead
            | Self::CancelWrite
            | Self::CancelMesh
            | Self::MeshReturn => 10,
            Self::UpdatePos => 15,
            Self::GenerateRegion => 20,
            Self::Generate | Self::Read | Self::Mesh => 25,
            Self::Write => 50,
        }
    }

    /// The kind to submit its job with, or `None` if the process thread carries it out.
    pub const fn kind(self) -> Option<Kind> {
        match self {
            Self::GenerateRegion => Some(Kind::GENERATE_REGION),
            Self::Generate => Some(Kind::GENERATE),
            Self::Read => Some(Kind::READ),
            Self::Write => Some(Kind::WRITE),
            Self::Mesh => Some(Kind::MESH),
            _ => None,
        }
    }
}
