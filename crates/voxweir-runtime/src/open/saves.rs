//! The worlds that are saves.

use std::path::Path;

use voxweir_mesh::Mesher;
use voxweir_save::Save;
use voxweir_world::{self as world, World, WorldOptions};

use super::{Access, Opened};
use crate::{Base, OpenError, SharedStorage, Source};

type WorldAndSave<M> = (World<Source, M>, Option<SharedStorage<Save>>);

impl Opened {
    /// Opens a save, whatever its name ends in. A damaged record does not stop it: see
    /// [`Save::unclaimed_records`], and [`World::pop_error`] for the others.
    ///
    /// # Errors
    /// If the save is missing or cannot be opened, or its base world is one that this program cannot make.
    pub fn from_save(path: impl AsRef<Path>, access: Access) -> Result<Self, OpenError> {
        let path = path.as_ref();
        if let Ok(false) = path.try_exists() {
            return Err(OpenError::NoSuchSave);
        }
        let save = match access {
            Access::Read => Save::open_read_only(path)?,
            Access::Write => Save::open(path)?,
        };
        let base = Base::decode(save.base_world()?)?;
        let opened = Self::with_blocks(base, save.blocks().clone())?;
        let opened = Self {
            save: Some((save, access)),
            ..opened
        };
        #[cfg(feature = "minecraft")]
        let opened = opened.restyled()?;
        Ok(opened)
    }

    /// Opens a save for writing, or makes one of `base` if nothing is at the path. A save that is
    /// there keeps the base world that it has.
    ///
    /// ```
    /// use voxweir_runtime::world::{NoMesher, WorldOptions};
    /// use voxweir_runtime::{Base, Opened};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("my.voxweir");
    /// let opened = Opened::from_save_or_new(&path, Base::Terrain { seed: 7 })?;
    /// let world = opened.into_world(NoMesher, WorldOptions::default())?;
    /// world.shutdown()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`from_save`](Self::from_save) and [`new`](Self::new), or if the save cannot be made.
    pub fn from_save_or_new(path: impl AsRef<Path>, base: Base) -> Result<Self, OpenError> {
        match Self::from_save(&path, Access::Write) {
            Err(OpenError::NoSuchSave) => {
                let mut opened = Self::new(base)?;
                let save = opened.base.create_save(&path, &opened.blocks)?;
                if opened.base.arrival().is_some() {
                    save.close()?;
                    return Self::from_save(path, Access::Write);
                }
                opened.save = Some((save, Access::Write));
                Ok(opened)
            }
            there => there,
        }
    }

    /// The edits, if the world is a save.
    pub fn save(&self) -> Option<&Save> {
        self.save.as_ref().map(|(save, _)| save)
    }

    /// Takes the save out, which leaves the base world with no edits.
    pub fn take_save(&mut self) -> Option<Save> {
        self.save.take().map(|(save, _)| save)
    }

    /// As [`into_world`](Self::into_world), with a handle to the save if the world writes to one.
    ///
    /// # Errors
    /// As [`World::with_storage`].
    pub fn into_world_and_save<M: Mesher>(
        mut self,
        mesher: M,
        options: WorldOptions,
    ) -> Result<WorldAndSave<M>, world::OpenError> {
        let written = self.save.take_if(|(_, access)| *access == Access::Write);
        Ok(match written.map(|(save, _)| SharedStorage::new(save)) {
            Some(save) => (
                self.start(|source| source, mesher, save.clone(), options)?,
                Some(save),
            ),
            None => (self.into_world(mesher, options)?, None),
        })
    }
}
