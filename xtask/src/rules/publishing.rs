//! A published crate comes with all that a stranger needs.

use crate::workspace::{APP, LICENCES, Package};

pub(super) fn check(package: &Package) -> Vec<String> {
    let keys = package.missing_metadata.iter().map(|&key| match key {
        "readme" => "a README.md".to_owned(),
        key => format!("`{key}` in its manifest"),
    });
    let licences = LICENCES
        .iter()
        .filter(|name| !package.directory.join(name).is_file())
        .map(|name| format!("a link to {name}"));
    let lacks_example = package.name != APP && package.targets_of_kind("example").next().is_none();
    keys.chain(licences)
        .chain(lacks_example.then(|| "an example".to_owned()))
        .map(|what| format!("{} is published, so it needs {what}", package.name))
        .collect()
}
