//! Tells the user of the damaged chunks in a Minecraft world.

use anyhow::{Result, bail};
use voxweir_anvil::AnvilWorld;
use voxweir_runtime::Base;

use crate::output;

/// A region that is cut short may have a thousand.
const MOST_NAMED: usize = 20;

/// It has nothing to tell of any other world.
pub(crate) struct DamageLog {
    world: Option<AnvilWorld>,
    named: usize,
}

impl DamageLog {
    pub(crate) fn of(base: &Base) -> Self {
        let world = match base {
            Base::Minecraft(world) => Some(world.anvil().clone()),
            _ => None,
        };
        Self { world, named: 0 }
    }

    /// The damaged chunks that have been met. A region whose header is damaged counts as one.
    pub(crate) fn count(&self) -> Option<u64> {
        self.world.as_ref().map(AnvilWorld::damage_count)
    }

    /// Names those that have been met since the last call.
    pub(crate) fn follow(&mut self) {
        let is_due = |world: &&AnvilWorld| {
            self.named < MOST_NAMED && world.damage_count() > self.named as u64
        };
        let met = (self.world.as_ref().filter(is_due)).map_or(Vec::new(), AnvilWorld::damage);
        for damage in met.iter().take(MOST_NAMED).skip(self.named) {
            output::log(format_args!("warning: {damage}"));
            self.named += 1;
        }
    }

    fn total(mut self) -> Option<String> {
        self.follow();
        match self.count()? {
            0 => None,
            1 => Some("1 damaged chunk".to_owned()),
            count => Some(format!("{count} damaged chunks")),
        }
    }

    /// For a run that only draws the world.
    pub(crate) fn warn_of_total(self) {
        if let Some(total) = self.total() {
            output::log(format_args!("warning: left out {total}"));
        }
    }

    /// For a run that has written the rest of the world to a file.
    pub(crate) fn check_is_whole(self, file: impl std::fmt::Display) -> Result<()> {
        match self.total() {
            Some(total) => bail!(
                "{file} lacks {total}, and holds the rest; restore the world from a backup to have them"
            ),
            None => Ok(()),
        }
    }
}
