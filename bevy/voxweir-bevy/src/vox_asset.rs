//! MagicaVoxel files as assets.

use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AsyncReadExt, LoadContext};
use bevy::prelude::*;
use voxweir_runtime::mesh::GreedyMesher;
use voxweir_runtime::vox::{self, Rules, limits};
use voxweir_runtime::voxel::{BlockRegistry, Model, ModelGenerator};
use voxweir_runtime::world::{Edit, Threads, WorldOptions};

use crate::{AnyBase, InnerWorld, VoxelError, VoxelWorld, WorldFailed};

/// A `.vox` file's scene, with its glass and emitters. Show it with a [`VoxScene`], or [stamp](VoxelWorld::stamp) it.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct VoxAsset {
    model: Arc<Model>,
    blocks: BlockRegistry,
}

impl VoxAsset {
    /// Its blocks, with y up.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// What the model's block numbers stand for.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.blocks
    }

    fn world(&self) -> Result<VoxelWorld, VoxelError> {
        let base = AnyBase::new(ModelGenerator::new(self.model().clone()));
        let mut options = WorldOptions::default();
        options.threads = Threads::Workers(1);
        Ok(InnerWorld::new(base, GreedyMesher::new(), self.blocks.clone(), options)?.into())
    }
}

/// Makes its entity a [`VoxelWorld`] once the asset has loaded, and a new one, with no edits, whenever the asset changes.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility)]
pub struct VoxScene(pub Handle<VoxAsset>);

impl VoxelWorld {
    /// Copies an asset's blocks into the world as one edit, and registers their kinds. `offset` is added to their positions.
    ///
    /// # Errors
    /// As [`edit`](Self::edit), or if the registry is full.
    pub fn stamp(&mut self, asset: &VoxAsset, offset: IVec3) -> Result<(), VoxelError> {
        let kinds = asset
            .blocks
            .as_slice()
            .iter()
            .map(|kind| self.register_block(kind.clone()));
        let numbers = kinds.collect::<Result<Vec<_>, _>>()?;
        let renumbered = asset
            .model
            .iter()
            .map(|(at, block)| (at, numbers[usize::from(block.get())]));
        self.edit(Edit::Stamp {
            model: Arc::new(renumbered.collect()),
            offset: offset.into(),
        })
    }
}

#[derive(Default, TypePath)]
struct VoxLoader;

impl AssetLoader for VoxLoader {
    type Asset = VoxAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<VoxAsset> {
        let (mut bytes, mut blocks) = (Vec::new(), BlockRegistry::new());
        reader
            .take(limits::MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .await?;
        let model = Arc::new(vox::read_with(Rules::LATEST, &bytes, &mut blocks)?);
        Ok(VoxAsset { model, blocks })
    }

    fn extensions(&self) -> &[&str] {
        &["vox", "VOX"]
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_asset::<VoxAsset>()
        .init_asset_loader::<VoxLoader>()
        .add_systems(PreUpdate, start_scenes);
}

/// The model from which an entity's world was made.
#[derive(Component)]
struct Started(Arc<Model>);

fn start_scenes(
    scenes: Query<(Entity, &VoxScene, Option<&Started>)>,
    assets: Res<Assets<VoxAsset>>,
    mut failures: MessageWriter<WorldFailed>,
    mut commands: Commands,
) {
    for (entity, scene, started) in &scenes {
        let is_new = |asset: &&VoxAsset| started.is_none_or(|it| !Arc::ptr_eq(&it.0, &asset.model));
        if let Some(asset) = assets.get(&scene.0).filter(is_new) {
            commands
                .entity(entity)
                .try_insert(Started(asset.model.clone()));
            match asset.world() {
                Ok(world) => _ = commands.entity(entity).try_insert(world),
                Err(error) => _ = failures.write(WorldFailed::logged(entity, error)),
            }
        }
    }
}
