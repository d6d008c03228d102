//! This machine's Vulkan loader and validation layer, for one that has only a driver.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{add_layer, copy};
use crate::process::CommandExt;
use crate::setup::{self, Need};

const LOADER: &str = "libvulkan.so.1";

pub(super) fn add(kit: &Path) -> Result<()> {
    let folder = kit.join("loader");
    copy(&find_library(LOADER)?, &folder.join(LOADER))?;
    add_notice(Need::Loader, &folder)?;

    let installed = setup::validation_directory().context("validation is not installed")?;
    let manifest = installed.join("VkLayer_khronos_validation.json");
    let layer: Value = serde_json::from_str(&fs::read_to_string(&manifest)?)?;
    let library = layer["layer"]["library_path"].as_str();
    let library = match library.context("the validation layer's manifest names no library")? {
        path if path.contains('/') => installed.join(path),
        name => find_library(name)?,
    };
    let folder = kit.join("layers/validation");
    add_layer(&manifest, &library, &folder)?;
    add_notice(Need::ValidationLayer, &folder)
}

/// Adds the copyright notice of a library that came from a Debian package.
fn add_notice(need: Need, folder: &Path) -> Result<()> {
    let notice = Path::new("/usr/share/doc")
        .join(need.debian_package())
        .join("copyright");
    match notice.is_file() {
        true => copy(&notice, &folder.join("copyright")),
        false => Ok(()),
    }
}

/// Where the dynamic linker would find a library.
fn find_library(name: &str) -> Result<PathBuf> {
    let chosen = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let mut chosen = env::split_paths(&chosen).map(|folder| folder.join(name));
    if let Some(path) = chosen.find(|path| path.is_file()) {
        return Ok(path);
    }
    let cache = Command::new("/sbin/ldconfig").arg("-p").read()?;
    cached_library(&cache, name)
        .with_context(|| format!("cannot find {name}; add its folder to LD_LIBRARY_PATH"))
}

/// The path of a library in the output of `ldconfig -p`, which lists the machine's own architecture first.
pub(super) fn cached_library(cache: &str, name: &str) -> Option<PathBuf> {
    let mut entries = cache.lines().filter_map(|line| line.split_once(" => "));
    let is_wanted = |(key, _): &(&str, &str)| key.split_whitespace().next() == Some(name);
    entries.find(is_wanted).map(|(_, path)| path.into())
}
