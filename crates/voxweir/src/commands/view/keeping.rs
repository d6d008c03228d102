//! Whether the window's edits are kept, and the key that makes a save of a world that is not one.

use std::path::PathBuf;

use voxweir_voxel::StorageError;
use voxweir_world::{Notice, StreamError};

use crate::output;
use crate::source::{BaseWorld, SAVE_EXTENSION};
use crate::stream::Stream;

enum Place {
    Memory,
    MovingTo(PathBuf),
    Save,
}

pub(super) struct Keeping {
    base: BaseWorld,
    place: Place,
    /// Why a write failed, until everything is saved again.
    failure: Option<String>,
}

impl Keeping {
    pub(super) fn new(base: BaseWorld, is_save: bool) -> Self {
        Self {
            base,
            place: if is_save { Place::Save } else { Place::Memory },
            failure: None,
        }
    }

    /// Saves now. A world that is not a save becomes one, in the working directory.
    pub(super) fn save(&mut self, stream: &mut Stream) {
        if let Place::Memory = self.place {
            let path = unused_name();
            let (base, blocks, target) = (
                self.base.clone(),
                stream.world.blocks().clone(),
                path.clone(),
            );
            if stream
                .world
                .move_storage(move || {
                    base.create_save(&target, &blocks)
                        .map_err(StorageError::new)
                })
                .is_ok()
            {
                self.place = Place::MovingTo(path);
            }
        }
        stream.world.save();
    }

    /// Returns news for the user, if there is any.
    pub(super) fn follow(&mut self, stream: &mut Stream, errors: &[StreamError]) -> Option<String> {
        let mut news = None;
        for error in errors {
            match error {
                StreamError::Write { cause, .. } => self.failure = Some(cause.clone()),
                StreamError::Move { .. } => {
                    (self.place, news) = (Place::Memory, Some(error.to_string()))
                }
                _ => news = Some(error.to_string()),
            }
        }
        if stream.world.pop_notice() == Some(Notice::StorageMoved)
            && let Place::MovingTo(path) = std::mem::replace(&mut self.place, Place::Save)
        {
            let line = format!("this world is now kept in {}", path.display());
            output::log(format_args!("{line}"));
            news = Some(line);
        }
        self.failure.take_if(|_| stream.is_saved());
        news
    }

    /// Flushes, and says what closing now would lose.
    pub(super) fn loss_on_closing(&mut self, stream: &mut Stream) -> Option<String> {
        if let Err(error) = stream.flush() {
            return Some(format!("{error:#}"));
        }
        // The flush has ended any move, and no frame has seen how.
        let errors: Vec<_> = std::iter::from_fn(|| stream.world.pop_error()).collect();
        self.follow(stream, &errors);
        let is_kept = matches!(self.place, Place::Save) || !stream.editor.has_edits();
        (!is_kept).then(|| "the edits are not kept until F5 makes a save".to_owned())
    }

    pub(super) fn describe(&self, stream: &Stream) -> String {
        match (&self.place, &self.failure) {
            (Place::Memory, _) => "edits are not kept: F5 makes a save".to_owned(),
            (_, Some(cause)) => format!("NOT SAVED: {cause}"),
            (Place::Save, None) if stream.is_saved() => "all saved".to_owned(),
            _ => "saving".to_owned(),
        }
    }
}

/// `world.voxweir`, or failing that `world-2.voxweir`, and so on.
fn unused_name() -> PathBuf {
    let numbered = (2..u32::MAX).map(|number| format!("world-{number}"));
    let mut names = ["world".to_owned()]
        .into_iter()
        .chain(numbered)
        .map(|name| PathBuf::from(name).with_extension(SAVE_EXTENSION));
    names
        .find(|name| name.symlink_metadata().is_err())
        .unwrap_or_default()
}
