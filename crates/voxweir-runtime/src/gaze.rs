//! What a renderer's camera sees, as a world takes it.

use voxweir_render::Camera;
use voxweir_world::Gaze;

/// The gaze of a camera whose picture has this size, for [`Viewer::with_gaze`](voxweir_world::Viewer::with_gaze).
pub fn gaze_of(camera: Camera, [width, height]: [u32; 2]) -> Gaze {
    let aspect = f64::from(width) / f64::from(height);
    Gaze::of_camera(camera.forward(), camera.field_of_view, aspect)
}
