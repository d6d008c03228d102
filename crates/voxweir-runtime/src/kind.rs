//! Which kind of world a name stands for.

use std::path::Path;

use crate::base::Format;

/// How the name of a save ends, after the dot.
pub const SAVE_EXTENSION: &str = "voxweir";

/// What [`open`](crate::open) takes a name for. Case does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WorldKind {
    /// `empty`: nothing but air.
    Empty,
    /// `terrain`: an endless landscape, made from a seed.
    Terrain,
    /// A MagicaVoxel scene, which ends in `.vox`.
    Vox,
    /// A heightmap, which ends in `.png`, `.tif`, `.tiff` or `.hgt`.
    Heightmap,
    /// A Minecraft Java world: a folder, its `level.dat`, a `.zip` of it, or a `.mca` region.
    Minecraft,
    /// A save, which ends in `.voxweir`.
    Save,
    /// A world on a server, whose invite ends in `.invite`.
    Invite,
}

impl WorldKind {
    /// Goes by the name, whichever features are on and whether or not there is such a file. Only a folder has to exist.
    pub fn of(name: impl AsRef<Path>) -> Option<Self> {
        let name = name.as_ref();
        let is_called = |word| name.as_os_str().eq_ignore_ascii_case(word);
        let kinds = [
            (is_called("empty"), Self::Empty),
            (is_called("terrain"), Self::Terrain),
            (has_extension(name, "vox"), Self::Vox),
            (Format::of(name).is_some(), Self::Heightmap),
            (has_extension(name, SAVE_EXTENSION), Self::Save),
            (has_extension(name, "invite"), Self::Invite),
        ];
        let by_name = (kinds.into_iter()).find_map(|(matches, kind)| matches.then_some(kind));
        // A Minecraft world's folder may be called anything.
        match by_name {
            Some(Self::Empty | Self::Terrain) => by_name,
            Some(_) if !name.join("level.dat").exists() => by_name,
            _ => is_minecraft(name).then_some(Self::Minecraft),
        }
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// It includes the old and the Bedrock forms, for which the reader can say what they are.
fn is_minecraft(name: &Path) -> bool {
    let extensions = ["mca", "zip", "mcr", "mcworld"];
    extensions.iter().any(|it| has_extension(name, it))
        || ["level.dat", "level.dat_old"]
            .iter()
            .any(|it| name.ends_with(it))
        || name.is_dir()
}
