//! The layer, seen from an application. Run these with
//! `cargo xtask layered --submit-time -- cargo test -p voxweir-split-queue`.

mod layered;
