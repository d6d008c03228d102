//! Where a script's edits go.

use anyhow::Result;
use voxweir_voxel::BlockBox;
use voxweir_world::Edit;

use crate::source::AppWorld;

/// Why a script did not reach its end.
pub(super) enum Stop {
    Script(anyhow::Error),
    SaveFailed(anyhow::Error),
}

pub(super) fn bad_line(number: u64) -> impl Fn(anyhow::Error) -> Stop {
    move |cause| Stop::Script(cause.context(format!("line {number}")))
}

/// A save, or a server.
pub(super) trait Keeper {
    /// Returns once the edit has been taken.
    fn edit(&mut self, world: &mut AppWorld, edit: Edit, line: u64) -> Result<(), Stop>;

    /// Whether a box that the world knows has every edit so far.
    fn is_current(&self) -> bool;

    /// Checks that a box can be loaded.
    fn check(&mut self, blocks: BlockBox) -> Result<()>;

    /// Whether edits are on their way, so that it should be updated often.
    fn is_applying(&self, world: &AppWorld) -> bool;

    /// Whether there is so much to do that the next line should wait.
    fn is_behind(&mut self, world: &AppWorld) -> bool;

    fn update(&mut self, world: &mut AppWorld) -> Result<(), Stop>;

    /// Gives the edits a moment to get on.
    fn catch_up(&mut self, world: &mut AppWorld) -> Result<(), Stop>;

    /// Why the edits cannot be kept just now, once for each run of failures.
    fn take_new_failure(&mut self) -> Option<String>;

    /// Blocks until the lines up to this one are durable.
    fn save(&mut self, world: &mut AppWorld, line: u64) -> Result<(), Stop>;

    /// The last line that has taken effect, given the last that has run. A server may refuse a line after later ones have run.
    fn last_effective(&self, line: u64) -> u64;

    /// Does what it can for edits that could not be saved, and says what that was.
    fn give_up(&mut self, world: &mut AppWorld, line: u64, unsaved: anyhow::Error)
    -> anyhow::Error;
}
