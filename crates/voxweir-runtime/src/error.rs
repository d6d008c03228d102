//! What can go wrong.

use std::io;

use voxweir_terrain::HeightmapError;
use voxweir_voxel::RegistryError;
use voxweir_world::{Edit, EditError};

use crate::Cap;

/// Why a world could not be opened. Each message is whole, but for the world's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The name is of no [kind](crate::WorldKind) of world.
    #[error(
        "it is not a world: give `terrain`, `empty`, a Minecraft world's folder, or a file that ends in .vox, .png, .tif, .hgt, .mca, .zip, .invite or .voxweir"
    )]
    UnknownName,
    /// The file needs this feature of the crate, which is off.
    #[error(
        "this program cannot read such a file; build it with the `{0}` feature of voxweir-runtime"
    )]
    FeatureOff(&'static str),
    /// There is nothing at the path of a save.
    #[error("there is no such file")]
    NoSuchSave,
    /// The file of a scene or a heightmap cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A heightmap's file is longer than this many bytes.
    #[error("it is over the limit of {} MiB; crop it or scale it down", .0 >> 20)]
    FileTooLarge(u64),
    /// A heightmap is damaged, or does not suit its options.
    #[error(transparent)]
    Heightmap(#[from] HeightmapError),
    /// A MagicaVoxel file is damaged or too large.
    #[cfg(feature = "vox")]
    #[error(transparent)]
    Vox(#[from] voxweir_vox::ReadError),
    /// A Minecraft world cannot be opened.
    #[cfg(feature = "minecraft")]
    #[error(transparent)]
    Minecraft(#[from] voxweir_anvil::OpenError),
    /// An invite is damaged.
    #[cfg(feature = "net")]
    #[error(transparent)]
    Invite(#[from] voxweir_net::quic::InviteError),
    /// A server cannot be reached, or turns the program away.
    #[cfg(feature = "net")]
    #[error(transparent)]
    Server(#[from] voxweir_net::ClientError),
    /// A save cannot be opened or made.
    #[cfg(feature = "save")]
    #[error(transparent)]
    Save(#[from] voxweir_save::SaveError),
    /// The registry has no room for the base world's blocks, or has others under their names.
    #[error(transparent)]
    Blocks(#[from] RegistryError),
    /// A save's base world was recorded by a later version, or by a program with its own generator.
    #[error("its base world is of a kind that this version does not know; use a newer Voxweir")]
    UnknownBase,
    /// A save's base world is of a known kind, in a version whose blocks this one cannot make.
    #[error(
        "its {kind} is of version {version}, and this program makes version {latest}; use the Voxweir that made it"
    )]
    #[non_exhaustive]
    UnknownVersion {
        /// The kind, in words.
        kind: &'static str,
        /// The version that the save records.
        version: u32,
        /// The version that new worlds of that kind take.
        latest: u32,
    },
}

/// An [`EditQueue`](crate::EditQueue) did not take an edit, which is handed back.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the queue of edits is full, or has been dropped")]
#[non_exhaustive]
pub struct QueueFullError {
    /// The edit.
    pub edit: Edit,
}

/// A queued edit that the world will never accept. It has been dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct RejectedEditError {
    /// The number that the edit was queued with.
    pub tag: u64,
    /// Why the world refused it.
    pub reason: EditError,
}

/// The view has been reduced to nothing, and meshes still wait for room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the chunks at the camera do not fit in memory")]
#[non_exhaustive]
pub struct OutOfMemoryError {
    /// The cap to raise.
    pub cap: Cap,
}

/// Why a [`Screen`](crate::Screen), or the window around it, could not go on.
#[cfg(feature = "render")]
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScreenError {
    /// There is nowhere to open a window.
    #[error("there is no display: {0}")]
    NoDisplay(Box<dyn std::error::Error + Send + Sync>),
    /// The system refused a window.
    #[error("cannot open a window: {0}")]
    Window(Box<dyn std::error::Error + Send + Sync>),
    /// The renderer failed.
    #[error(transparent)]
    Render(#[from] voxweir_render::RenderError),
    /// The materials could not be baked.
    #[error(transparent)]
    Materials(#[from] voxweir_render::materials::MaterialError),
    /// The scene's camera or distances are invalid.
    #[error(transparent)]
    Viewer(#[from] voxweir_world::ViewerError),
    /// The world could not load or save something.
    #[error(transparent)]
    World(#[from] voxweir_world::StreamError),
}
