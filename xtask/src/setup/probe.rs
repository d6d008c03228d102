//! Looks at what this machine has.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use super::needs::{Display, Need};
use super::shared_libraries;
use crate::process::CommandExt;

pub(super) fn is_met(need: Need) -> bool {
    match need {
        Need::Loader => shared_libraries::has_vulkan_loader(),
        Need::Driver => shared_libraries::has_vulkan_1_3_device(),
        Need::ValidationLayer => validation_directory().is_some(),
        Need::Library { file, .. } => shared_libraries::can_open(file),
        Need::Program { name, .. } => has_program(name),
    }
}

pub(crate) fn display() -> Option<Display> {
    if cfg!(any(windows, target_os = "macos")) {
        return Some(Display::Native);
    }
    Display::from_variables(|name| env::var(name).ok())
}

/// The folder that holds the validation layer's manifest.
pub(crate) fn validation_directory() -> Option<PathBuf> {
    let chosen = ["VK_LAYER_PATH", "VK_ADD_LAYER_PATH"]
        .into_iter()
        .flat_map(paths_in);
    let windows_sdk = paths_in("VULKAN_SDK")
        .into_iter()
        .map(|sdk| sdk.join("Bin"));
    chosen
        .chain(windows_sdk)
        .chain(manifest_directories("explicit_layer.d"))
        .find(|directory| directory.join("VkLayer_khronos_validation.json").is_file())
}

pub(super) fn has_driver_manifest() -> bool {
    let mut listings = manifest_directories("icd.d").filter_map(|folder| folder.read_dir().ok());
    listings.any(|mut entries| entries.next().is_some())
}

pub(super) fn has_program(name: &str) -> bool {
    paths_in("PATH")
        .iter()
        .any(|directory| directory.join(name).is_file())
}

pub(super) fn is_root() -> bool {
    Command::new("id")
        .arg("-u")
        .read()
        .is_ok_and(|user| user.trim() == "0")
}

/// Where the loader looks for manifests of one kind.
fn manifest_directories(kind: &str) -> impl Iterator<Item = PathBuf> {
    let home = env::home_dir().map(|home| home.join(".local/share"));
    let configured = ["XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS"].map(paths_in);
    let standard = [
        "/etc",
        "/usr/local/share",
        "/usr/share",
        "/opt/homebrew/share",
    ]
    .map(PathBuf::from);
    let bases = home
        .into_iter()
        .chain(configured.into_iter().flatten())
        .chain(standard);
    bases.map(move |base| base.join("vulkan").join(kind))
}

fn paths_in(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable)
        .map(|paths| env::split_paths(&paths).collect())
        .unwrap_or_default()
}
