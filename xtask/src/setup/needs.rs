//! What each job needs from the system.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Need {
    Loader,
    Driver,
    ValidationLayer,
    Library {
        file: &'static str,
        package: &'static str,
    },
    Program {
        name: &'static str,
        package: &'static str,
    },
}

/// The window system that the app would open its window on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Display {
    X11,
    Wayland,
    /// Part of the operating system, with nothing to install.
    Native,
}

const KEYBOARD: Need = Need::Library {
    file: "libxkbcommon.so.0",
    package: "libxkbcommon0",
};

const WAYLAND_CLIENT: Need = Need::Library {
    file: "libwayland-client.so.0",
    package: "libwayland-client0",
};

impl Need {
    pub(crate) const VULKAN: [Self; 2] = [Self::Loader, Self::Driver];
    pub(crate) const VALIDATED_VULKAN: [Self; 3] =
        [Self::Loader, Self::Driver, Self::ValidationLayer];

    /// The libraries that winit opens at run time.
    pub(crate) fn for_window(display: Display) -> &'static [Self] {
        match display {
            Display::X11 => &[
                KEYBOARD,
                Self::Library {
                    file: "libxkbcommon-x11.so.0",
                    package: "libxkbcommon-x11-0",
                },
                Self::Library {
                    file: "libX11.so.6",
                    package: "libx11-6",
                },
                Self::Library {
                    file: "libX11-xcb.so.1",
                    package: "libx11-xcb1",
                },
                Self::Library {
                    file: "libXcursor.so.1",
                    package: "libxcursor1",
                },
                Self::Library {
                    file: "libXi.so.6",
                    package: "libxi6",
                },
            ],
            Display::Wayland => &[KEYBOARD, WAYLAND_CLIENT],
            Display::Native => &[],
        }
    }

    pub(crate) fn for_tests() -> Vec<Self> {
        let mut needs = Self::VALIDATED_VULKAN.to_vec();
        if cfg!(target_os = "linux") {
            needs.extend(Self::for_window(Display::X11));
            needs.push(WAYLAND_CLIENT);
            needs.extend([
                Self::Program {
                    name: "Xvfb",
                    package: "xvfb",
                },
                Self::Program {
                    name: "xdotool",
                    package: "xdotool",
                },
                // A window can only be minimised under a window manager.
                Self::Program {
                    name: "openbox",
                    package: "openbox",
                },
                Self::Program {
                    name: "weston",
                    package: "weston",
                },
            ]);
        }
        needs
    }

    pub(crate) fn debian_package(self) -> &'static str {
        match self {
            Self::Loader => "libvulkan1",
            Self::Driver => "mesa-vulkan-drivers",
            Self::ValidationLayer => "vulkan-validationlayers",
            Self::Library { package, .. } | Self::Program { package, .. } => package,
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Loader => "the Vulkan loader",
            Self::Driver => "a Vulkan 1.3 driver",
            Self::ValidationLayer => "the Vulkan validation layers",
            Self::Library { file: name, .. } | Self::Program { name, .. } => name,
        })
    }
}

impl Display {
    /// Chooses as winit does on Linux, given the means to read a variable.
    pub(super) fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let is_set = |name| variable(name).is_some_and(|value| !value.is_empty());
        if is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET") {
            Some(Self::Wayland)
        } else {
            is_set("DISPLAY").then_some(Self::X11)
        }
    }
}

/// The needs to install now.
///
/// Without a loader no driver can be tried. If one has left its manifest, it gets its chance once
/// the loader is there, so that Mesa never lands on top of a vendor's working driver.
pub(super) fn missing(
    needs: &[Need],
    is_met: impl Fn(Need) -> bool,
    has_driver_manifest: bool,
) -> Vec<Need> {
    let mut missing: Vec<Need> = needs
        .iter()
        .copied()
        .filter(|&need| !is_met(need))
        .collect();
    if has_driver_manifest && missing.contains(&Need::Loader) {
        missing.retain(|&need| need != Need::Driver);
    }
    missing
}

pub(super) fn list(needs: &[Need]) -> String {
    needs
        .iter()
        .map(Need::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_machine_gets_the_loader_and_a_driver_at_once() {
        assert_eq!(missing(&Need::VULKAN, |_| false, false), Need::VULKAN);
    }

    #[test]
    fn a_vendor_driver_is_tried_before_mesa_is_installed() {
        assert_eq!(missing(&Need::VULKAN, |_| false, true), [Need::Loader]);
        assert_eq!(missing(&Need::VULKAN, |_| true, true), []);
        assert_eq!(
            missing(&Need::VULKAN, |need| need == Need::Loader, true),
            [Need::Driver]
        );
    }

    #[test]
    fn the_tests_add_only_what_is_absent() {
        let is_met = |need| need != Need::ValidationLayer;
        assert_eq!(
            missing(&Need::for_tests(), is_met, true),
            [Need::ValidationLayer]
        );
    }

    #[test]
    fn an_empty_variable_is_no_display_and_wayland_comes_first() {
        let display = |x11: &str, wayland: &str| {
            Display::from_variables(|name| match name {
                "DISPLAY" => Some(x11.to_owned()),
                "WAYLAND_DISPLAY" => Some(wayland.to_owned()),
                _ => None,
            })
        };
        assert_eq!(display("", ""), None);
        assert_eq!(display(":0", ""), Some(Display::X11));
        assert_eq!(display(":0", "wayland-0"), Some(Display::Wayland));
    }
}
