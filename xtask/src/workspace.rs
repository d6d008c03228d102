//! What Cargo knows about a workspace's packages.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::cargo::{cargo, strings};
use crate::process::CommandExt;

/// The app's package and binary. Every other crate's name is this, a dash and a short name.
pub(crate) const APP: &str = "voxweir";

/// The one published crate that is not a member of the workspace.
pub(crate) const PLUGIN: &str = "voxweir-bevy";

/// At the root, and linked from each published crate.
pub(crate) const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// What a registry's page needs of a package, by its key in the manifest.
const METADATA: [&str; 6] = [
    "description",
    "keywords",
    "categories",
    "license",
    "rust-version",
    "readme",
];

#[derive(Debug)]
pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) target_directory: PathBuf,
    pub(crate) packages: Vec<Package>,
}

#[derive(Debug, Default)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) directory: PathBuf,
    pub(crate) is_published: bool,
    /// The packages that it needs to build, optional ones included and dev-dependencies not.
    pub(crate) dependencies: Vec<String>,
    /// Those of them that only a feature brings in.
    pub(crate) optional_dependencies: Vec<String>,
    /// Packaging drops the others, which have a path and no version.
    pub(crate) packaged_dev_dependencies: Vec<String>,
    pub(crate) features: Vec<String>,
    pub(crate) missing_metadata: Vec<&'static str>,
    pub(crate) targets: Vec<Target>,
}

#[derive(Debug)]
pub(crate) struct Target {
    pub(crate) name: String,
    pub(crate) kinds: Vec<String>,
    pub(crate) required_features: Vec<String>,
}

impl Workspace {
    /// The workspace around the working directory.
    pub(crate) fn current() -> Result<Self> {
        Self::at(Path::new("."))
    }

    pub(crate) fn at(directory: &Path) -> Result<Self> {
        let json = cargo(directory)
            .args(["metadata", "--no-deps", "--format-version=1"])
            .read()?;
        Self::parse(&serde_json::from_str(&json)?).context("Cargo's metadata has an unknown shape")
    }

    fn parse(metadata: &Value) -> Option<Self> {
        let packages = metadata["packages"].as_array()?.iter().map(Package::parse);
        let mut packages = packages.collect::<Option<Vec<_>>>()?;
        packages.sort_by(|left, right| left.name.cmp(&right.name));
        Some(Self {
            root: metadata["workspace_root"].as_str()?.into(),
            target_directory: metadata["target_directory"].as_str()?.into(),
            packages,
        })
    }

    pub(crate) fn cargo(&self) -> std::process::Command {
        cargo(&self.root)
    }

    /// The package that races the peers, which is a workspace of its own.
    pub(crate) fn compare_directory(&self) -> PathBuf {
        self.root.join("benches").join("compare")
    }

    /// The package of fuzz targets, which is a workspace of its own.
    pub(crate) fn fuzz_directory(&self) -> PathBuf {
        self.root.join("fuzz")
    }

    /// The Bevy plugin and its race, which are a workspace of their own.
    pub(crate) fn bevy_directory(&self) -> PathBuf {
        self.root.join("bevy")
    }

    /// This workspace as if the Bevy plugin were a member, for what concerns every published crate.
    pub(crate) fn with_plugin(&self) -> Result<Self> {
        let mut all = Self::at(&self.root)?;
        // An earlier revision may have none.
        if self.bevy_directory().exists() {
            let beside = Self::at(&self.bevy_directory())?.packages;
            all.packages
                .extend(beside.into_iter().filter(|package| package.name == PLUGIN));
        }
        Ok(all)
    }

    pub(crate) fn package(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    pub(crate) fn published(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.is_published)
    }

    /// The crates that users build on: every published one but the app.
    pub(crate) fn libraries(&self) -> impl Iterator<Item = &Package> {
        self.published().filter(|package| package.name != APP)
    }

    /// Whether `package` needs `dependency`, directly or through other members.
    pub(crate) fn reaches(&self, package: &Package, dependency: &str) -> bool {
        package.dependencies.iter().any(|name| {
            name == dependency
                || self
                    .package(name)
                    .is_some_and(|member| self.reaches(member, dependency))
        })
    }

    /// `path` as a message shows it.
    pub(crate) fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}

impl Package {
    fn parse(package: &Value) -> Option<Self> {
        let dependencies = |is_wanted: fn(&Value) -> bool| {
            let all = package["dependencies"].as_array()?.iter();
            all.filter(|dependency| is_wanted(dependency))
                .map(|dependency| Some(dependency["name"].as_str()?.to_owned()))
                .collect::<Option<_>>()
        };
        let is_missing = |key: &&str| {
            let value = &package[key.replace('-', "_")];
            value.is_null() || value.as_array().is_some_and(Vec::is_empty)
        };
        Some(Self {
            name: package["name"].as_str()?.to_owned(),
            version: package["version"].as_str()?.to_owned(),
            directory: Path::new(package["manifest_path"].as_str()?)
                .parent()?
                .to_owned(),
            is_published: package["publish"]
                .as_array()
                .is_none_or(|list| !list.is_empty()),
            dependencies: dependencies(|on| on["kind"] != "dev")?,
            optional_dependencies: dependencies(|on| on["optional"] == true)?,
            packaged_dev_dependencies: dependencies(|on| on["kind"] == "dev" && on["req"] != "*")?,
            features: package["features"].as_object()?.keys().cloned().collect(),
            missing_metadata: METADATA.into_iter().filter(is_missing).collect(),
            targets: package["targets"]
                .as_array()?
                .iter()
                .map(Target::parse)
                .collect::<Option<_>>()?,
        })
    }

    /// The name without the project's prefix: `ring` for `voxweir-ring`.
    pub(crate) fn short_name(&self) -> &str {
        short_name(&self.name)
    }

    pub(crate) fn targets_of_kind(&self, kind: &str) -> impl Iterator<Item = &Target> {
        self.targets
            .iter()
            .filter(move |target| target.kinds.iter().any(|own| own == kind))
    }

    pub(crate) fn library_root(&self) -> PathBuf {
        self.directory.join("src").join("lib.rs")
    }

    /// The module through which the crate reaches threads, locks and atomics, if it has one.
    pub(crate) fn shim(&self) -> Option<PathBuf> {
        Some(self.directory.join("src").join("sync.rs")).filter(|path| path.is_file())
    }

    pub(crate) fn has_loom_models(&self) -> bool {
        self.targets_of_kind("test")
            .any(|target| target.name == "loom")
    }
}

impl Target {
    fn parse(target: &Value) -> Option<Self> {
        Some(Self {
            name: target["name"].as_str()?.to_owned(),
            kinds: strings(&target["kind"]),
            required_features: strings(&target["required-features"]),
        })
    }
}

pub(crate) fn short_name(name: &str) -> &str {
    name.strip_prefix("voxweir-").unwrap_or(name)
}

/// The candidate called `wanted`, or all of them. `what` names their kind in the error.
pub(crate) fn select<T>(
    mut candidates: Vec<T>,
    wanted: Option<&str>,
    what: &str,
    name_of: impl Fn(&T) -> &str,
) -> Result<Vec<T>> {
    if let Some(wanted) = wanted {
        let names: Vec<&str> = candidates.iter().map(&name_of).collect();
        if !names.contains(&short_name(wanted)) {
            bail!(
                "there is no {what} called `{wanted}`; choose from: {}",
                names.join(", ")
            );
        }
        candidates.retain(|candidate| name_of(candidate) == short_name(wanted));
    }
    Ok(candidates)
}

/// Writes `files` into a temporary directory, as (path, contents).
#[cfg(test)]
pub(crate) fn temporary_tree(files: &[(&str, &str)]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (path, contents) in files {
        let path = directory.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    directory
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selection_takes_short_or_full_names_and_lists_the_choices() {
        let choose = |wanted| select(vec!["ring", "chunks"], wanted, "suite", |name| name);
        assert_eq!(choose(None).unwrap(), ["ring", "chunks"]);
        assert_eq!(choose(Some("ring")).unwrap(), ["ring"]);
        assert_eq!(choose(Some("voxweir-chunks")).unwrap(), ["chunks"]);
        assert_eq!(
            choose(Some("rung")).unwrap_err().to_string(),
            "there is no suite called `rung`; choose from: ring, chunks"
        );
    }
}
