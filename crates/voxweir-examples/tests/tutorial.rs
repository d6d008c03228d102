//! The tutorial is the `survival` example, which every run of the tests compiles and plays.
//!
//! After a change to the example, run this with `UPDATE_TUTORIAL=1` to copy its files into the page.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const TUTORIAL: &str = "../../docs/tutorial.md";
const EXAMPLE: &str = "examples/survival";

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn read(relative: &str) -> String {
    fs::read_to_string(path(relative))
        .unwrap()
        .replace('\r', "")
}

fn source(module: &str) -> String {
    read(&format!("{EXAMPLE}/{module}.rs"))
}

/// The module that a listing is of, if the text before it ends with its file's name.
fn module_after(prose: &str) -> Option<&str> {
    let last_line = prose.trim_end().lines().last()?;
    last_line.strip_prefix("`src/")?.strip_suffix(".rs`")
}

fn listed_modules(page: &str) -> Vec<&str> {
    page.split("```").filter_map(module_after).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

#[test]
fn each_listing_is_a_whole_file_or_a_part_of_main() {
    let page = read(TUTORIAL);
    let mut parts = Vec::from_iter(page.split("```").map(str::to_owned));
    for [prose, listing] in parts.as_chunks_mut().0 {
        match (module_after(prose), listing.strip_prefix("rust\n")) {
            (Some(module), _) => *listing = format!("rust\n{}", source(module)),
            (None, Some(code)) => assert!(source("main").contains(code), "{code}"),
            (None, None) => assert!(listing.starts_with("toml\n"), "{listing}"),
        }
    }
    let current = parts.join("```");
    if std::env::var_os("UPDATE_TUTORIAL").is_some() {
        return fs::write(path(TUTORIAL), current).unwrap();
    }
    assert!(
        page == current,
        "docs/tutorial.md differs from the example; run this test with UPDATE_TUTORIAL=1"
    );
}

#[test]
fn every_file_is_listed_after_those_that_it_uses() {
    let page = read(TUTORIAL);
    let modules = listed_modules(&page);
    let files = fs::read_dir(path(EXAMPLE)).unwrap();
    assert_eq!(
        BTreeSet::from_iter(modules.iter().map(|module| format!("{module}.rs"))),
        BTreeSet::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()))
    );
    for (step, module) in modules.iter().enumerate() {
        for import in source(module).split("use crate::").skip(1) {
            let mut names = words(import.split(';').next().unwrap());
            let later = names.find(|name| modules[step + 1..].contains(name));
            assert_eq!(later, None, "{module} uses a later step");
        }
    }
}

/// Each key of a manifest's table, with the rest of its line.
fn table<'a>(manifest: &'a str, name: &str) -> Vec<(&'a str, &'a str)> {
    let (_, rest) = manifest.split_once(&format!("[{name}]\n")).unwrap();
    let lines = rest.lines().take_while(|line| !line.starts_with('['));
    let entries = lines.filter_map(|line| line.split_once(" = "));
    (entries.map(|(key, value)| (key.trim_end_matches(".workspace"), value))).collect()
}

fn value<'a>(manifest: &'a str, name: &str, key: &str) -> &'a str {
    let mut entries = table(manifest, name).into_iter();
    entries.find(|entry| entry.0 == key).unwrap().1
}

/// The strings in a value, after a key if it has that.
fn strings<'a>(value: &'a str, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let rest = value.split_once(key).map_or(value, |(_, rest)| rest);
    rest.split('"').skip(1).step_by(2)
}

#[test]
fn the_dependencies_are_the_example_s_at_the_workspace_s_versions() {
    let [page, own, workspace] = [TUTORIAL, "Cargo.toml", "../../Cargo.toml"].map(read);
    let code = String::from_iter(listed_modules(&page).into_iter().map(source));
    let is_used = |name: &&str| code.contains(&format!("{}::", name.replace('-', "_")));
    let listed = table(&page, "dependencies");
    let available = table(&own, "dependencies").into_iter().map(|entry| entry.0);
    assert_eq!(
        BTreeSet::from_iter(listed.iter().map(|entry| entry.0)),
        BTreeSet::from_iter(available.filter(is_used))
    );
    for (name, requirement) in listed {
        let pinned = value(&workspace, "workspace.dependencies", name);
        let [shown, pinned] = [requirement, pinned].map(|it| strings(it, "version").next());
        assert_eq!(shown, pinned, "{name}");
    }

    let features = |manifest| {
        strings(
            value(manifest, "dependencies", "voxweir-runtime"),
            "features",
        )
    };
    let for_the_game = strings(value(&own, "features", "survival"), "[");
    let for_the_game = for_the_game.filter_map(|it| it.strip_prefix("voxweir-runtime/"));
    assert_eq!(
        BTreeSet::from_iter(features(&page)),
        BTreeSet::from_iter(features(&own).chain(for_the_game))
    );
    let rust = value(&workspace, "workspace.package", "rust-version").trim_matches('"');
    assert!(page.contains(&format!("You need Rust {rust},")));
}
