//! The plugin, as an app uses it. The pictures need a Vulkan driver, and are left in `target/tmp`.

mod assets;
mod colliders;
mod edits;
mod examples;
mod fixture;
mod lighting;
mod origin;
mod pictures;
mod studio;
