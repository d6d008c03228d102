//! Proves that the loom models can fail, by breaking the code under them in small ways.

mod mutants;
mod orderings;
mod scratch;
mod sections;
mod shapes;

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
    /// Those that the compiler refused.
    impossible: usize,
    survivors: Vec<String>,
}

/// A model, and how long it may run before it is stopped.
struct TimedModel {
    name: String,
    limit: Duration,
}

pub(crate) fn try_mutants(
    workspace: &Workspace,
    wanted: Option<&str>,
    only: Option<&str>,
) -> Result<()> {
    let Tally {
        caught,
        excused,
        impossible,
        survivors,
    } = tally_mutants(workspace, wanted, only.unwrap_or_default())?;
    if let Some(only) = only {
        let tried = caught + excused + impossible + survivors.len();
        ensure!(tried > 0, "--only: no change has `{only}` in its label");
    }
    println!(
        "{caught} caught, {excused} declared harmless, {impossible} refused by the compiler, {} survived",
        survivors.len()
    );
    for survivor in &survivors {
        println!("survived: {survivor}");
    }
    ensure!(
        survivors.is_empty(),
        "some changes pass every model; add a model that fails, or give the excuse above the line"
    );
    Ok(())
}

fn tally_mutants(workspace: &Workspace, wanted: Option<&str>, only: &str) -> Result<Tally> {
    let packages = modelled_packages(workspace, wanted)?;
    let scratch = Scratch::copy_of(workspace)?;
    let mut tally = Tally::default();
    for package in packages {
        mutate_package(&scratch, package, only, &mut tally)?;
    }
    Ok(tally)
}

fn mutate_package(
    scratch: &Scratch,
    package: &Package,
    only: &str,
    tally: &mut Tally,
) -> Result<()> {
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
            if !label.contains(only) {
                continue;
            }
            if mutant.is_excused(&file.text) {
                println!("{label}: declared harmless");
                tally.excused += 1;
                continue;
            }
            std::fs::write(&file.path, mutant.apply_to(&file.text))?;
            let built = scratch.build_models(package);
            std::fs::write(&file.path, &file.text)?;
            // Any other failure, such as a full disk or a mistake in the mutant's syntax, is an error.
            let is_refusal = |error: &anyhow::Error| error.to_string().contains("error[E");
            if mutant.kind.may_be_refused() && built.as_ref().is_err_and(is_refusal) {
                println!("{label}: refused by the compiler");
                tally.impossible += 1;
                continue;
            }
            built.with_context(|| format!("{label}: does not compile"))?;
            if let Some(model) = first_failure(&models, &mut timed_models)? {
                println!("{label}: caught, `{model}` fails");
                tally.caught += 1;
            } else {
                println!("{label}: SURVIVED");
                let excuse = mutant.kind.excuse();
                (tally.survivors).push(format!("{label} (`// {excuse} REASON`)"));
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

/// Runs the models until one fails or aborts, and returns its name.
///
/// That one moves to the front, since it is likely to catch the next mutant too. A model that runs
/// out of time proves nothing: loom fails a deadlock or an endless spin itself, and the machine may
/// only be busy.
fn first_failure(models: &Models, order: &mut [TimedModel]) -> Result<Option<String>> {
    for (index, TimedModel { name, limit }) in order.iter().enumerate() {
        let mut command = models.command()?;
        command.args(["--exact", name]).env("RUST_BACKTRACE", "0");
        match command.status_within(*limit)? {
            Some(status) if status.success() => {}
            Some(_) => {
                order[..=index].rotate_right(1);
                return Ok(Some(order[0].name.clone()));
            }
            None => println!("`{name}` was stopped after {} s", limit.as_secs()),
        }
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
        let tally = tally_mutants(&workspace, None, "");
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
            ["src/lib.rs:4: Acquire weakened to Relaxed (`// Harmless if weakened: REASON`)"]
        );
    }

    #[test]
    fn each_kind_of_broken_section_compiles_and_changes_what_the_code_does() {
        // A stand-in for a mutex, on which a rival adds one before each lock and wins each try.
        let library = "use std::cell::{RefCell, RefMut};
            #[derive(Default)] pub struct Mutex(RefCell<u8>);
            impl Mutex {
                fn try_lock(&self) -> Result<(), ()> { Err(()) }
                fn load(&self) -> u8 { self.0.replace_with(|it| *it + 1) }
                fn wait(&self) { self.load(); }
            }
            fn lock(mutex: &Mutex) -> RefMut<'_, u8> { mutex.load(); mutex.0.borrow_mut() }
            pub fn wait(m: &Mutex) -> u8 { while m.load() < 3 { m.wait() } m.load() }
            pub fn reset(m: &Mutex) -> usize { let mut g = lock(m); *g = 7; usize::from(*g) }
            pub fn swap(m: &Mutex) -> u8 { std::mem::replace(&mut *lock(m), 5); m.load() }
            pub fn check(m: &Mutex) -> u8 { let v = m.load(); if v > 0 { return 9; } v }
            pub fn borrow(m: &Mutex) -> u8 { let g = lock(m); let r = &*g; *g + *r }";
        let models = "#[test] fn all() {
            let results = [toy::wait, toy::swap, toy::check, toy::borrow].map(|f| f(&Default::default()));
            assert_eq!((results, toy::reset(&Default::default())), ([5, 5, 0, 2], 7));
        }";
        let tally = tally(library, models).unwrap();
        assert_eq!((tally.caught, tally.impossible), (6, 1));
        assert_eq!(
            tally.survivors,
            ["src/lib.rs:11: the lock is let go within `replace` (`// Harmless if cut: REASON`)"]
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
