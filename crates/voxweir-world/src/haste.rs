//! How soon a chunk or a mesh is needed, and the request that says so.

use voxweir_scheduler::{Gaze, Kind, Request};
use voxweir_voxel::ChunkKey;

/// Early work shares the urgent queue, this far behind the edits.
const EARLY_PRIORITY_OFFSET: u8 = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Haste {
    #[default]
    Normal,
    /// It covers empty space, frees finer chunks or holds up a swap. Workers that cannot keep up
    /// then leave the view coarse, and not incomplete.
    Early,
    /// An edit waits for it.
    Urgent,
}

impl Haste {
    pub(crate) const ALL: [Self; 3] = [Self::Urgent, Self::Early, Self::Normal];

    /// A request that is ranked by the distance from a chunk to the nearest viewer.
    pub(crate) fn request(self, kind: Kind, key: ChunkKey) -> Request {
        let offset = EARLY_PRIORITY_OFFSET * u8::from(self == Self::Early);
        let [min, max] = corners(key);
        let request = Request::new(kind.with_priority(kind.priority() + offset)).within(min, max);
        if self == Self::Normal {
            request
        } else {
            request.urgent()
        }
    }
}

/// Where a viewer is, and which way it looks.
pub(crate) type Sight = ([f64; 3], Gaze);

/// Of a chunk's requests among others of their haste. The scheduler runs the lowest first.
pub(crate) fn rank(key: ChunkKey, sights: &[Sight]) -> f64 {
    let [min, max] = corners(key);
    let from = |&(eye, gaze): &Sight| key.distance_squared(eye) * gaze.weight(eye, min, max);
    sights.iter().map(from).fold(f64::INFINITY, f64::min)
}

fn corners(key: ChunkKey) -> [[f64; 3]; 2] {
    let min = key.origin().to_array().map(f64::from);
    [min, min.map(|c| c + f64::from(key.width()))]
}
