//! Sets up, builds and runs the app.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::cargo::{build_program, cargo};
use crate::process::{CommandExt, announce};
use crate::setup::{self, Display, Need};
use crate::workspace::APP;

const PICTURE: &str = "voxweir.png";

pub(crate) fn run_app(arguments: Vec<OsString>) -> Result<ExitCode> {
    let display = setup::display();
    let takes_picture = arguments.is_empty() && display.is_none();
    let arguments = if arguments.is_empty() {
        default_arguments(display)
    } else {
        arguments
    };
    setup::ensure(&needs_of(&arguments, display))?;

    let mut build = cargo(Path::new("."));
    let app = build_program(build.args(["build", "--release", "--package", APP]), APP)?;
    if takes_picture {
        announce("There is no display, so this is a short flight without a window");
    }
    let code = Command::new(app).args(arguments).exit_code()?;
    if takes_picture && code == ExitCode::SUCCESS {
        announce(format_args!(
            "The last frame is in {}",
            std::path::absolute(PICTURE)?.display()
        ));
    }
    Ok(code)
}

fn default_arguments(display: Option<Display>) -> Vec<OsString> {
    let words: &[&str] = match display {
        Some(_) => &["view"],
        None => &["fly", "--frames", "120", "-o", PICTURE],
    };
    words.iter().map(OsString::from).collect()
}

/// Only the commands that draw need Vulkan, and only `view` needs a window.
fn needs_of(arguments: &[OsString], display: Option<Display>) -> Vec<Need> {
    let mentions = |words: &[&str]| words.iter().any(|&word| arguments.contains(&word.into()));
    let mut needs = Vec::new();
    if mentions(&["view", "render", "fly"]) && !mentions(&["help", "--help", "-h"]) {
        needs.extend(Need::VULKAN);
        if let Some(display) = display.filter(|_| mentions(&["view"])) {
            needs.extend(Need::for_window(display));
        }
    }
    needs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_a_window_or_else_a_picture() {
        assert_eq!(default_arguments(Some(Display::Wayland)), ["view"]);
        assert_eq!(
            default_arguments(None),
            ["fly", "--frames", "120", "-o", "voxweir.png"]
        );
    }

    #[test]
    fn each_command_asks_only_for_what_it_uses() {
        let needs = |line: &str| {
            let arguments: Vec<OsString> = line.split(' ').map(Into::into).collect();
            needs_of(&arguments, Some(Display::X11))
        };
        assert_eq!(needs("export terrain -o blocks.csv"), []);
        assert_eq!(needs("view --help"), []);
        assert_eq!(needs("--threads 2 render -o out.png"), Need::VULKAN);
        assert_eq!(
            needs("view"),
            [&Need::VULKAN, Need::for_window(Display::X11)].concat()
        );
    }
}
