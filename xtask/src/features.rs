//! Checks each published crate alone.
//!
//! Cargo unites the features of all the crates that it builds together, so a build of the whole
//! workspace hides a feature that one crate needs and only another turns on.

use anyhow::Result;

use crate::process::{CommandExt, announce};
use crate::workspace::Workspace;

pub(crate) fn check_each_crate(workspace: &Workspace) -> Result<()> {
    announce("Each crate alone, with and without its features");
    for package in workspace.published() {
        for features in selections(&package.features) {
            let mut check = workspace.cargo();
            check.args(["check", "--quiet", "--package", &package.name]);
            check.args(["--no-default-features", "--features", &features]);
            check.run()?;
        }
    }
    Ok(())
}

/// None, each by itself, and all.
fn selections(features: &[String]) -> Vec<String> {
    let mut selections = [&[String::new()], features, &[features.join(",")]].concat();
    selections.dedup();
    selections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_selection_is_checked_twice() {
        assert_eq!(selections(&[]), [""]);
        assert_eq!(selections(&["a".into()]), ["", "a"]);
        assert_eq!(selections(&["a".into(), "b".into()]), ["", "a", "b", "a,b"]);
    }
}
