//! The size at which the window opens.

use winit::dpi::{LogicalSize, PhysicalSize};

/// Leaves room for the title bar and the desktop's own panels.
const MOST_OF_THE_SCREEN: f64 = 0.9;

/// The default size, which is in logical pixels, made smaller if the screen is.
pub(super) fn fitted(
    default: [u32; 2],
    scale: f64,
    screen: Option<PhysicalSize<u32>>,
) -> LogicalSize<f64> {
    let [width, height] = default.map(f64::from);
    let screen = screen.filter(|screen| screen.width > 0 && screen.height > 0);
    let share = screen.map_or(1.0, |screen| {
        let screen = screen.to_logical::<f64>(scale);
        (MOST_OF_THE_SCREEN * (screen.width / width).min(screen.height / height)).min(1.0)
    });
    LogicalSize::new(width * share, height * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_size_follows_the_scale_and_fits_the_screen() {
        let pixels = |scale, screen: Option<[u32; 2]>| -> [u32; 2] {
            let size = fitted([1280, 720], scale, screen.map(Into::into));
            size.to_physical::<u32>(scale).into()
        };
        assert_eq!(pixels(1.0, Some([1920, 1080])), [1280, 720]);
        assert_eq!(pixels(2.0, Some([3840, 2160])), [2560, 1440]);
        assert_eq!(pixels(1.5, Some([1920, 1080])), [1728, 972]);
        assert_eq!(pixels(2.0, None), [2560, 1440]);
    }
}
