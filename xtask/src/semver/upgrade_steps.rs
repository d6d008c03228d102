//! Matches the breaks that the checker reports with the upgrade steps in the changelog.

use std::collections::BTreeSet;

const HEADING: &str = "### Upgrading";

/// The checker's lines, one for each item that breaks.
pub(super) fn breaks(report: &str) -> Vec<&str> {
    let lists = report.split("Failed in:\n").skip(1);
    let items = lists.flat_map(|list| list.lines().take_while(|line| line.starts_with("  ")));
    items.map(str::trim).collect()
}

/// The names, between backticks, in the upgrade steps that `changelog` has and `earlier` lacks.
pub(super) fn names<'a>(changelog: &'a str, earlier: &str) -> BTreeSet<&'a str> {
    let sections = changelog.split(HEADING).skip(1);
    let lines = sections.flat_map(|it| it.lines().take_while(|line| !line.starts_with('#')));
    let new = lines.filter(|line| !earlier.lines().any(|old| old == *line));
    new.flat_map(|line| line.split('`').skip(1).step_by(2))
        .collect()
}

/// Whether a step names the item of a break, such as `World::flush` or `Budget`, by its own name.
pub(super) fn has_step(item: &str, names: &BTreeSet<&str>) -> bool {
    // What follows says where the item is, or was.
    let ends = [
        ", previously in",
        " in file ",
        " in /",
        " in .",
        " in crates",
    ];
    let end = ends.iter().filter_map(|end| item.find(end)).min();
    let is_in_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let paths = item[..end.unwrap_or(item.len())].split(|letter| !is_in_path(letter));
    let mut paths = paths.map(|path| path.trim_end_matches(':'));
    paths.any(|path| {
        let is_named = |name: &&str| path == *name || path.ends_with(&format!("::{name}"));
        names.iter().any(is_named)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_upgrade_step_that_names_the_item_allows_its_break() {
        let report = "--- failure inherent_method_missing ---\n\nFailed in:
  World::flush, previously in file /old/src/save.rs:9
  World::step, previously in file /old/src/update.rs:9
  World::wait, previously in file /old/src/update.rs:9

--- failure struct_missing ---\n\nFailed in:
  struct voxweir_world::Budget, previously in file /old/src/options.rs:9
  struct voxweir_world::Viewer, previously in file /old/src/Budget.rs:9\n";
        let earlier = "## 0.1\n### Upgrading\n- Drop `World::wait`.\n";
        let new = "## Unreleased\n### Upgrading\n- Replace `World::flush` and `Budget` in `World`.
### Added\n- `World::step` is quicker.\n";
        let changelog = format!("{new}{earlier}");
        let names = names(&changelog, earlier);
        let allowed = breaks(report).into_iter().map(|it| has_step(it, &names));
        assert_eq!(Vec::from_iter(allowed), [true, false, false, true, false]);
    }
}
