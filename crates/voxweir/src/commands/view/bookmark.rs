//! The camera that a save remembers.
//!
//! It goes to the save beside an edit, at a save that the user asks for, and at the end. So looking
//! around writes nothing, and cannot be the reason for a failed save or a rescue.

use voxweir_render::Camera;
use voxweir_world::Edit;

use crate::cli;
use crate::stream::Stream;

/// The world's data under this key is the camera, as the text that `--camera` takes.
const KEY: &str = "voxweir/camera";

pub(super) struct Bookmark {
    /// Where the next `view` would start, if that is known. A default is not stored, so that it goes on following the world's extent.
    next_start: Option<Camera>,
    edits_seen: u64,
}

impl Bookmark {
    /// Moves the starting camera to the stored one, unless the user has given one.
    pub(super) fn open(stream: &mut Stream, given: Option<Camera>) -> Self {
        let stored = stream.world.world_data(KEY).and_then(decode);
        stream.starting_camera = given.or(stored).unwrap_or(stream.starting_camera);
        Self {
            next_start: stored.or(given.is_none().then_some(stream.starting_camera)),
            edits_seen: stream.editor.accepted(),
        }
    }

    /// Stores the camera if there has been an edit since the last call.
    pub(super) fn follow(&mut self, stream: &mut Stream, camera: Camera) {
        let edits = stream.editor.accepted();
        if std::mem::replace(&mut self.edits_seen, edits) != edits {
            self.store(stream, camera);
        }
    }

    /// A world that has no save, or no room for an edit just now, is left as it is.
    pub(super) fn store(&mut self, stream: &mut Stream, camera: Camera) {
        let edit = Edit::world_data(KEY, encode(camera));
        if stream.origin.has_save()
            && self.next_start != Some(camera)
            && stream.world.edit_unrecorded(edit).is_ok()
        {
            self.next_start = Some(camera);
        }
    }
}

fn encode(camera: Camera) -> String {
    let [x, y, z] = camera.position;
    format!("{x},{y},{z},{},{}", camera.yaw, camera.pitch)
}

fn decode(bytes: &[u8]) -> Option<Camera> {
    cli::parse_camera(str::from_utf8(bytes).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_camera_comes_back_exactly() {
        let camera = Camera::new([0.1 + 0.2, -1e9 - 0.7, 1e-300], 359.999, -90.0);
        assert_eq!(decode(encode(camera).as_bytes()), Some(camera));
    }

    #[test]
    fn bytes_that_are_no_usable_camera_are_ignored() {
        let texts = [
            "",
            "1,2,3,4",
            "NaN,2,3,4,5",
            "1,2,3,inf,5",
            "1e40,2,3,4,5",
            "1,2,3,4,91",
        ];
        for bytes in texts
            .map(str::as_bytes)
            .into_iter()
            .chain([&[0xff; 40][..]])
        {
            assert_eq!(decode(bytes), None, "{bytes:?}");
        }
    }
}
