//! The house rules: what the compiler cannot check about the architecture.

mod additive_features;
mod cycles;
mod dependencies;
mod global_state;
mod paths;
mod primitives;
mod publishing;

use anyhow::{Result, ensure};

use self::primitives::Leeway;
use crate::process::announce;
use crate::source::{SourceFile, read_module_tree};
use crate::workspace::{APP, Package, Workspace};

/// The app's files with an atomic flag of their own. A signal handler and Xlib's error handler are given no
/// state and may take no lock. Each flag is only ever set, and orders no other memory.
const APP_FLAGS: [&str; 2] = ["interrupt/mod.rs", "commands/view/connection.rs"];

/// A broken rule, within some file.
#[derive(Debug)]
struct Finding {
    line: usize,
    message: String,
}

pub(crate) fn enforce(workspace: &Workspace) -> Result<()> {
    announce("House rules");
    let violations = find_violations(workspace)?;
    for violation in &violations {
        eprintln!("{violation}");
    }
    ensure!(
        violations.is_empty(),
        "the house rules are broken in the places above"
    );
    Ok(())
}

/// A crate that shares state between threads must have loom models.
pub(crate) fn require_models(package: &Package) -> Result<()> {
    ensure!(
        package.shim().is_none() || package.has_loom_models(),
        "{} shares state through src/sync.rs but has no models; add them in tests/loom.rs",
        package.name
    );
    Ok(())
}

fn find_violations(workspace: &Workspace) -> Result<Vec<String>> {
    let mut violations = dependencies::check(workspace);
    violations.extend(workspace.published().flat_map(publishing::check));
    for package in workspace.libraries() {
        violations.extend(require_models(package).err().map(|error| error.to_string()));
        let shim = package.shim();
        let leeway = if shim.is_some() {
            Leeway::None
        } else {
            Leeway::SharedPointers
        };
        for file in read_module_tree(&package.library_root())? {
            let mut findings = global_state::check(&file.syntax);
            findings.extend(additive_features::check(&file.syntax));
            if shim.as_ref() != Some(&file.path) {
                findings.extend(primitives::check(&file.syntax, leeway));
            }
            violations.extend(locate(workspace, &file, findings));
        }
    }
    if let Some(app) = workspace.package(APP) {
        violations.extend(find_violations_in_app(workspace, app)?);
    }
    Ok(violations)
}

fn find_violations_in_app(workspace: &Workspace, app: &Package) -> Result<Vec<String>> {
    let source = app.directory.join("src");
    let files = read_module_tree(&source.join("main.rs"))?;
    let mut violations = cycles::check(&files);
    for file in &files {
        let has_flag = APP_FLAGS.iter().any(|name| file.path == source.join(name));
        let leeway = if has_flag {
            Leeway::Flag
        } else {
            Leeway::Threads
        };
        violations.extend(locate(
            workspace,
            file,
            primitives::check(&file.syntax, leeway),
        ));
    }
    Ok(violations)
}

fn locate(workspace: &Workspace, file: &SourceFile, findings: Vec<Finding>) -> Vec<String> {
    let path = workspace.relative(&file.path).display();
    let locate = |Finding { line, message }| format!("{path}:{line}: {message}");
    findings.into_iter().map(locate).collect()
}

/// The line of each finding that `check` makes in `text`.
#[cfg(test)]
fn lines_found(text: &str, check: impl Fn(&syn::File) -> Vec<Finding>) -> Vec<usize> {
    let file = crate::source::SourceFile::parse("lib.rs".into(), text.into()).unwrap();
    check(&file.syntax)
        .iter()
        .map(|finding| finding.line)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::temporary_tree;

    #[test]
    fn every_rule_can_fail_in_a_real_workspace() {
        let ring = "[package]\nname = 'voxweir-ring'\nversion = '0.1.0'\nedition = '2024'
            [dependencies]\nvectors = { package = 'glam', version = '*', optional = true }
            [build-dependencies]\nvoxweir-voxel.path = '../voxel'";
        let voxel = "[package]\nname = 'voxweir-voxel'\nversion = '0.1.0'\nedition = '2024'
            description = 'Voxels'\nkeywords = ['voxel']\ncategories = ['graphics']
            license = 'MIT'\nrust-version = '1.95'
            [dependencies]\nglam = '*'\n[dev-dependencies]\nvoxweir-ring.path = '../ring'";
        let app = "[package]\nname = 'voxweir'\nedition = '2024'\npublish = false";
        let layer = "[package]\nname = 'voxweir-split-queue'\nedition = '2024'\npublish = false";
        let tree = temporary_tree(&[
            (
                "Cargo.toml",
                "[workspace]\nresolver = '3'\nmembers = ['crates/*']",
            ),
            ("crates/ring/Cargo.toml", ring),
            ("crates/ring/src/lib.rs", "mod sync;\nuse std::sync::Arc;"),
            (
                "crates/ring/src/sync.rs",
                "pub use std::sync::Mutex;\nstatic mut COUNT: u8 = 0;",
            ),
            ("crates/voxel/Cargo.toml", voxel),
            (
                "crates/voxel/src/lib.rs",
                "use std::sync::{Arc, Mutex};\n#[cfg(not(feature = \"a\"))] fn f() {}",
            ),
            ("crates/voxel/README.md", ""),
            ("crates/voxel/LICENSE-APACHE", ""),
            ("crates/voxel/LICENSE-MIT", ""),
            ("crates/voxel/examples/use.rs", ""),
            ("crates/app/Cargo.toml", app),
            ("crates/app/src/main.rs", "mod cli; mod interrupt;"),
            (
                "crates/app/src/cli.rs",
                "use crate::interrupt::unix;\nuse std::sync::atomic::AtomicBool;",
            ),
            (
                "crates/app/src/interrupt/mod.rs",
                "mod unix; use std::sync::atomic::AtomicBool;",
            ),
            ("crates/app/src/interrupt/unix.rs", "use crate::cli;"),
            ("crates/layer/Cargo.toml", layer),
            (
                "crates/layer/src/lib.rs",
                "use std::thread; static mut COUNT: u8 = 0;",
            ),
        ]);
        let workspace = Workspace::at(tree.path()).unwrap();
        insta::assert_snapshot!(find_violations(&workspace).unwrap().join("\n"), @"
        voxweir-ring may not depend on glam: a general crate takes only the small crates listed in xtask/src/rules/dependencies.rs
        voxweir-ring may not depend on voxweir-voxel: see the table in xtask/src/rules/dependencies.rs
        voxweir-ring is published, so it needs `description` in its manifest
        voxweir-ring is published, so it needs `keywords` in its manifest
        voxweir-ring is published, so it needs `categories` in its manifest
        voxweir-ring is published, so it needs `license` in its manifest
        voxweir-ring is published, so it needs `rust-version` in its manifest
        voxweir-ring is published, so it needs a README.md
        voxweir-ring is published, so it needs a link to LICENSE-APACHE
        voxweir-ring is published, so it needs a link to LICENSE-MIT
        voxweir-ring is published, so it needs an example
        voxweir-ring shares state through src/sync.rs but has no models; add them in tests/loom.rs
        crates/ring/src/lib.rs:2: `std::sync::Arc` bypasses loom; reach it through src/sync.rs
        crates/ring/src/sync.rs:2: `COUNT` may hold global state; keep it in a value, or use a `const`
        crates/voxel/src/lib.rs:2: a feature takes this away; features may only add
        crates/voxel/src/lib.rs:1: `std::sync::Mutex` bypasses loom; reach it through src/sync.rs
        the app's modules form a cycle, cli -> interrupt -> cli; move what they share into one that uses neither
        crates/app/src/cli.rs:2: `std::sync::atomic::AtomicBool` bypasses loom; use a queue or a map of voxweir-rewind or voxweir-defer
        ");
        assert!(enforce(&workspace).is_err());
        let error = crate::loom::run_models(&workspace, None).unwrap_err();
        assert!(error.to_string().contains("has no models"));
    }
}
