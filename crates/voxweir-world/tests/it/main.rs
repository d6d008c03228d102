//! The world, checked against brute force and plain reference models.

mod archive;
mod areas;
mod base_worlds;
mod blocks;
mod buried;
mod coarse;
mod edits;
mod failures;
mod fixture;
mod gaps;
mod levels;
mod light;
mod lit_land;
mod lit_meshes;
mod mishaps;
mod plain_flood;
mod readers;
mod remeshing;
mod saving;
mod screen;
mod shapes;
mod stages;
mod streaming;
mod turmoil;
mod undo;
mod whole_edits;
