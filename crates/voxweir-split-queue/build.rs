//! Keeps the layer mapped once it is loaded.
//!
//! The loader unloads a layer with its last instance, but Rust's standard library may have left
//! destructors on the application's threads that point into it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
