//! The looks and the cache of a Minecraft world.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;

use voxweir_anvil::{Scenery, vanilla};
use voxweir_pack::Packs;
use voxweir_save::{SaveError, ViewCache};

use super::Opened;
use crate::{Base, OpenError, Source};

impl Opened {
    /// Gives the blocks of a Minecraft world, in place or imported, the shapes that resource packs have for them.
    /// It starts an imported world's registry afresh, so call it before registering blocks. Any other world stays as it is.
    ///
    /// [`Packs::add_materials`] makes their textures, with the tints of [`vanilla::texture_tint`].
    ///
    /// # Errors
    /// None as a rule: the blocks are already in the registry.
    pub fn with_packs(mut self, packs: Packs) -> Result<Self, OpenError> {
        self.packs = Some(packs).filter(|_| self.base.arrival().is_some());
        self.restyled()
    }

    /// The packs that its blocks follow.
    pub fn packs(&self) -> Option<&Packs> {
        self.packs.as_ref()
    }

    /// A save has the looks that its blocks last had, which may be those of other packs.
    pub(super) fn restyled(mut self) -> Result<Self, OpenError> {
        match (&self.base, &self.save, self.packs.clone()) {
            (Base::Minecraft(world), _, Some(packs)) => {
                let scenery =
                    Scenery::restyled(world.anvil().clone(), move |block| packs.block(&block));
                self.source = Source::Minecraft(scenery);
            }
            (Base::Imported(_), save, packs) => {
                if let Some((save, _)) = save {
                    self.blocks = save.blocks().clone();
                }
                // With no packs, a name of another namespace may be a block of the program's own.
                let mark = if packs.is_some() { ":" } else { "minecraft:" };
                let names = self.blocks.as_slice().iter().map(|block| block.name());
                let mut looks =
                    Vec::from_iter(names.filter(|it| it.contains(mark)).map(vanilla::block));
                if let Some(packs) = packs {
                    looks = packs.blocks(&looks);
                }
                for look in looks {
                    self.blocks.register(look)?;
                }
            }
            _ => {}
        }
        Ok(self)
    }

    /// Has a Minecraft world that is read in place keep its coarse levels in a [`ViewCache`] in this folder, so that the next
    /// opening reads only the regions that have changed. Call it after [`with_packs`](Self::with_packs). Any other world needs none.
    ///
    /// # Errors
    /// If the cache cannot be opened. The world works without it.
    pub fn cache_in(&mut self, folder: impl AsRef<Path>, max_bytes: u64) -> Result<(), SaveError> {
        let Base::Minecraft(world) = &self.base else {
            return Ok(());
        };
        // A new release may give the same blocks other looks, and so other coarse chunks.
        let mut name = format!(
            "{} {}",
            env!("CARGO_PKG_VERSION"),
            world.anvil().dimension()
        )
        .into_bytes();
        name.extend(world.path.as_os_str().as_encoded_bytes());
        for pack in self.packs.iter().flat_map(Packs::paths) {
            name.extend(stamp_of(&pack.canonicalize()?)?.to_le_bytes());
        }
        self.cache = Some(ViewCache::open(folder, &name, max_bytes)?);
        Ok(())
    }
}

/// Changes with the name, the length or the date of a file, or of any file in a folder.
fn stamp_of(path: &Path) -> io::Result<u64> {
    let (file, hasher) = (
        path.symlink_metadata()?,
        BuildHasherDefault::<DefaultHasher>::default(),
    );
    let mut stamp = hasher.hash_one((path, file.len(), file.modified().ok()));
    if file.is_dir() {
        for entry in path.read_dir()? {
            stamp = stamp.wrapping_add(stamp_of(&entry?.path())?);
        }
    }
    Ok(stamp)
}
