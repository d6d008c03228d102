//! Which crate may depend on which.

use crate::workspace::{APP, PLUGIN, Package, Workspace, short_name};

#[derive(Clone, Copy)]
enum Allowance {
    /// Knows nothing of voxels: no sibling, and only the few small crates below.
    General,
    Siblings(&'static [&'static str]),
    /// Any published sibling, but one that needs Vulkan only behind a feature.
    WithoutGpu,
    AnyPublishedSibling,
}

/// Normal and build dependencies, by short name. Tests and examples may use any crate.
const TABLE: &[(&str, Allowance)] = &[
    ("ring", Allowance::General),
    ("scheduler", Allowance::General),
    ("chunks", Allowance::General),
    ("rewind", Allowance::General),
    ("defer", Allowance::General),
    ("bvh", Allowance::General),
    ("voxel", Allowance::Siblings(&[])),
    ("mesh", Allowance::Siblings(&["voxel"])),
    ("materials", Allowance::Siblings(&["voxel"])),
    ("light", Allowance::Siblings(&["voxel"])),
    ("terrain", Allowance::Siblings(&["voxel"])),
    ("vox", Allowance::Siblings(&["voxel"])),
    ("anvil", Allowance::Siblings(&["voxel"])),
    ("pack", Allowance::Siblings(&["voxel", "materials"])),
    ("save", Allowance::Siblings(&["voxel"])),
    (
        "world",
        Allowance::Siblings(&["voxel", "light", "mesh", "scheduler", "chunks", "rewind"]),
    ),
    (
        "net",
        Allowance::Siblings(&["voxel", "world", "rewind", "defer"]),
    ),
    ("transfer", Allowance::Siblings(&["ring"])),
    (
        "render",
        Allowance::Siblings(&["transfer", "mesh", "materials", "light", "voxel"]),
    ),
    ("runtime", Allowance::WithoutGpu),
    ("bevy", Allowance::Siblings(&["materials", "runtime"])),
    ("split-queue", Allowance::Siblings(&[])),
    ("vulkan-fixture", Allowance::Siblings(&[])),
    (
        "power-cut",
        Allowance::Siblings(&["voxel", "save", "world"]),
    ),
    ("examples", Allowance::AnyPublishedSibling),
    (APP, Allowance::AnyPublishedSibling),
];

/// All that a general crate may need. glam is not here, because its version would bind every user.
const SMALL: &[&str] = &[
    "bytemuck",
    "crossbeam-utils",
    "foldhash",
    "hashbrown",
    "indexmap",
    "libc",
    "num_cpus",
    "thiserror",
];

/// What a general crate may add behind a feature.
const OPTIONAL: &[&str] = &["loom", "rayon-core", "serde"];

const NOT_SMALL: &str =
    "a general crate takes only the small crates listed in xtask/src/rules/dependencies.rs";
const SEE_TABLE: &str = "see the table in xtask/src/rules/dependencies.rs";

pub(super) fn check(workspace: &Workspace) -> Vec<String> {
    let crates = workspace.root.join("crates");
    let mut violations = Vec::new();
    for package in workspace
        .packages
        .iter()
        .filter(|p| p.directory.starts_with(&crates) || p.name == PLUGIN)
    {
        let Package {
            name, dependencies, ..
        } = package;
        let Some(&(_, allowance)) = TABLE.iter().find(|row| row.0 == package.short_name()) else {
            violations.push(format!("{name} has no row yet: {SEE_TABLE}"));
            continue;
        };
        for dependency in dependencies {
            if let Some(reason) = objection(workspace, package, allowance, dependency) {
                violations.push(format!("{name} may not depend on {dependency}: {reason}"));
            }
        }
    }
    violations
}

fn objection(
    workspace: &Workspace,
    package: &Package,
    allowance: Allowance,
    name: &str,
) -> Option<&'static str> {
    let is_optional = package.optional_dependencies.iter().any(|own| own == name);
    let is_listed = SMALL.contains(&name) || is_optional && OPTIONAL.contains(&name);
    match (allowance, workspace.package(name)) {
        (Allowance::General, None) if !is_listed => Some(NOT_SMALL),
        (_, None) => None,
        (_, Some(sibling)) if !sibling.is_published => Some("it is not published"),
        (Allowance::Siblings(allowed), _) if allowed.contains(&short_name(name)) => None,
        (Allowance::WithoutGpu, Some(sibling))
            if !is_optional && workspace.reaches(sibling, "ash") =>
        {
            Some("it needs a GPU, so it must be optional")
        }
        (Allowance::WithoutGpu | Allowance::AnyPublishedSibling, _) => None,
        _ => Some(SEE_TABLE),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_table_s_edges_pass() {
        let package = |name: &str, dependencies: &[&str]| Package {
            name: name.to_owned(),
            directory: format!("root/crates/{name}").into(),
            is_published: name != "voxweir-vulkan-fixture",
            dependencies: dependencies.iter().map(|name| name.to_string()).collect(),
            ..Package::default()
        };
        let packages = vec![
            package("voxweir", &["voxweir-mesh", "voxweir-vulkan-fixture"]),
            package("voxweir-mesh", &["voxweir-voxel", "glam"]),
            package("voxweir-novel", &[]),
            Package {
                optional_dependencies: vec!["loom".to_owned()],
                ..package("voxweir-ring", &["thiserror", "loom", "serde"])
            },
            package("voxweir-render", &["voxweir-transfer"]),
            Package {
                optional_dependencies: vec!["voxweir-render".to_owned()],
                ..package(
                    "voxweir-runtime",
                    &["voxweir-mesh", "voxweir-render", "voxweir-transfer"],
                )
            },
            package("voxweir-transfer", &["ash"]),
            package("voxweir-voxel", &[]),
            package("voxweir-vox", &["voxweir-voxel", "voxweir-mesh"]),
            package("voxweir-vulkan-fixture", &["ash"]),
        ];
        let workspace = Workspace {
            root: "root".into(),
            target_directory: "out".into(),
            packages,
        };
        insta::assert_snapshot!(check(&workspace).join("\n"), @"
        voxweir may not depend on voxweir-vulkan-fixture: it is not published
        voxweir-novel has no row yet: see the table in xtask/src/rules/dependencies.rs
        voxweir-ring may not depend on serde: a general crate takes only the small crates listed in xtask/src/rules/dependencies.rs
        voxweir-runtime may not depend on voxweir-transfer: it needs a GPU, so it must be optional
        voxweir-vox may not depend on voxweir-mesh: see the table in xtask/src/rules/dependencies.rs
        ");
    }
}
