//! Proves that the loom models can fail, by breaking the code under them in small ways.

mod mutants;
mod scratch;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use self::mutants::find_mutants;
use self::scratch::Scratch;
use crate::loom::{Models, modelled_packages};
use crate::process::{CommandExt, announce};
use crate::source::read_module_tree;
use crate::workspace::{Package, Workspace};

#[derive(Debug, Default)]
struct Tally {
    caught: usize,
    excused: usize,
    survivors: Vec<String>,
}

/// A model, and how long it may run before it counts as stuck.
struct TimedModel {
    name: String,
    limit: Duration,
}

pub(crate) fn try_mutants(workspace: &Workspace, wanted: Option<&str>) -> Result<()> {
    let Tally {
        caught,
        excused,
        survivors,
    } = tally_mutants(workspace, wanted)?;
    println!(
        "{caught} caught, {excused} declared harmless, {} survived",
        survivors.len()
    );
    for survivor in &survivors {
        println!("survived: {survivor}");
    }
    ensure!(
        survivors.is_empty(),
        "some changes pass every model; add a model that fails, or say `// {} REASON` above the line",
        mutants::EXCUSE
    );
    Ok(())
}

fn tally_mutants(workspace: &Workspace, wanted: Option<&str>) -> Result<Tally> {
    let packages = modelled_packages(workspace, wanted)?;
    let scratch = Scratch::copy_of(workspace)?;
    let mut tally = Tally::default();
    for package in packages {
        mutate_package(&scratch, package, &mut tally)?;
    }
    Ok(tally)
}

fn mutate_package(scratch: &Scratch, package: &Package, tally: &mut Tally) -> Result<()> {
    announce(format_args!(
        "Timing the unchanged models of {}",
        package.name
    ));
    let artifacts = scratch.build_models(package)?;
    let models = Models::among(&artifacts, package, &scratch.twin_of(&package.directory))?;
    let mut timed_models = time_models(&models)?;

    for file in read_module_tree(&scratch.twin_of(&package.library_root()))? {
        for mutant in find_mutants(&file) {
            let path = scratch.relative(&file.path).display();
            let label = format!("{path}:{}: {}", mutant.line, mutant.description);
            if mutant.is_excused {
                println!("{label}: declared harmless");
                tally.excused += 1;
                continue;
            }
            std::fs::write(&file.path, mutant.apply_to(&file.text))?;
            scratch
                .build_models(package)
                .with_context(|| format!("{label}: does not compile"))?;
            std::fs::write(&file.path, &file.text)?;
            if let Some(how) = first_failure(&models, &mut timed_models)? {
                println!("{label}: caught, {how}");
                tally.caught += 1;
            } else {
                println!("{label}: SURVIVED");
                tally.survivors.push(label);
            }
        }
    }
    Ok(())
}

/// Checks that each model passes as it is, and returns them quickest first.
fn time_models(models: &Models) -> Result<Vec<TimedModel>> {
    let mut timed_models = Vec::new();
    for name in models.names()? {
        let start = Instant::now();
        let output = models.command()?.args(["--exact", &name]).output()?;
        ensure!(
            output.status.success(),
            "`{name}` fails with no change; see `cargo xtask loom`"
        );
        // Generous, because a weaker ordering gives loom more executions to explore.
        let limit = start.elapsed() * 10 + Duration::from_secs(60);
        timed_models.push(TimedModel { name, limit });
    }
    timed_models.sort_by_key(|model| model.limit);
    Ok(timed_models)
}

/// Runs the models until one fails, aborts or hangs, and says which and how.
///
/// That one moves to the front, since it is likely to catch the next mutant too.
fn first_failure(models: &Models, order: &mut [TimedModel]) -> Result<Option<String>> {
    for (index, TimedModel { name, limit }) in order.iter().enumerate() {
        let mut command = models.command()?;
        command.args(["--exact", name]).env("RUST_BACKTRACE", "0");
        let how = match command.status_within(*limit)? {
            Some(status) if status.success() => continue,
            Some(_) => format!("`{name}` fails"),
            None => format!("`{name}` is still running after {} s", limit.as_secs()),
        };
        order[..=index].rotate_right(1);
        return Ok(Some(how));
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::temporary_tree;

    const MANIFEST: &str = "[package]\nname = 'toy'\nedition = '2024'\n[features]\nloom = []
        [lints.rust]\nunused = 'allow'\n[workspace]";

    // The "models" look at the orderings themselves, so that this needs nothing from a registry.
    const LIBRARY: &str = "use std::sync::atomic::Ordering;
        pub const CHECKED: Ordering = Ordering::Release;
        pub const FATAL: Ordering = Ordering::Acquire;
        pub const UNCHECKED: Ordering = Ordering::Acquire;
        // Harmless if weakened: nothing reads it.
        pub const EXCUSED: Ordering = Ordering::Acquire;";
    const MODELS: &str = "use std::sync::atomic::Ordering::*;
        #[test] fn fails() { assert_eq!(toy::CHECKED, Release); }
        #[test] fn aborts() { if toy::FATAL != Acquire { std::process::abort() } }";

    fn tally(library: &str, models: &str) -> Result<Tally> {
        let files = [
            ("Cargo.toml", MANIFEST),
            ("src/lib.rs", library),
            ("tests/loom.rs", models),
        ];
        let tree = temporary_tree(&files);
        let mut workspace = Workspace::at(tree.path())?;
        workspace.target_directory = workspace.root.join("target");
        let tally = tally_mutants(&workspace, None);
        assert_eq!(
            std::fs::read_to_string(tree.path().join("src/lib.rs"))?,
            library
        );
        tally
    }

    #[test]
    fn failures_and_aborts_are_caught_and_survivors_are_located() {
        let tally = tally(LIBRARY, MODELS).unwrap();
        assert_eq!((tally.caught, tally.excused), (2, 1));
        assert_eq!(
            tally.survivors,
            ["src/lib.rs:4: Acquire weakened to Relaxed"]
        );
    }

    #[test]
    fn models_that_prove_nothing_are_errors() {
        let error = tally("", "#[test] fn broken() { panic!() }").unwrap_err();
        assert_eq!(
            error.to_string(),
            "`broken` fails with no change; see `cargo xtask loom`"
        );
        let error = tally("", "").unwrap_err();
        assert_eq!(error.to_string(), "the `loom` test of toy holds no model");
    }

    #[test]
    fn a_mutant_that_does_not_compile_is_an_error_and_not_a_catch() {
        let library = "pub enum Ordering { Acquire } pub const A: Ordering = Ordering::Acquire;";
        let error = tally(library, "#[test] fn passes() {}").unwrap_err();
        assert_eq!(
            error.to_string(),
            "src/lib.rs:1: Acquire weakened to Relaxed: does not compile"
        );
        assert!(
            format!("{error:#}").contains("mismatched types"),
            "{error:#}"
        );
    }
}
