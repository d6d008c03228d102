//! What a script has copied.

use std::sync::Arc;

use anyhow::{Context, Result};
use voxweir_voxel::{Turn, Volume};

use super::resolver::Resolver;
use crate::source::AppWorld;

#[derive(Default)]
pub(super) struct Clipboard(Option<Arc<Volume>>);

impl Clipboard {
    pub(super) fn hold(&mut self, volume: Volume) {
        self.0 = Some(Arc::new(volume));
    }

    pub(super) fn volume(&self) -> Result<Arc<Volume>> {
        let advice = "nothing has been copied; write `copy X0 Y0 Z0 X1 Y1 Z1` first";
        self.0.clone().context(advice)
    }

    pub(super) fn turn(
        &mut self,
        turn: Turn,
        resolver: &Resolver,
        world: &mut AppWorld,
    ) -> Result<()> {
        let volume = self.volume()?;
        self.hold(volume.turned_with(turn, |block| resolver.turned(block, turn, world))?);
        Ok(())
    }
}
