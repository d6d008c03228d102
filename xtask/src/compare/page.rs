//! The part of the performance page that a run fills.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::CommandExt;
use crate::workspace::Workspace;

const PATH: &str = "docs/performance.md";
const START: &str = "<!-- compare:start -->";
const END: &str = "<!-- compare:end -->";

pub(super) struct Page(PathBuf);

impl Page {
    /// Looks for the markers now, rather than after the minutes that a run takes.
    pub(super) fn find(workspace: &Workspace) -> Result<Self> {
        let page = Self(workspace.root.join(PATH));
        marked_part(&page.text()?)?;
        Ok(page)
    }

    pub(super) fn fill(&self, tables: &str) -> Result<()> {
        let text = filled(self.text()?, &format!("{}\n\n{tables}", machine()?))?;
        fs::write(&self.0, text).with_context(|| format!("cannot write {PATH}"))
    }

    fn text(&self) -> Result<String> {
        fs::read_to_string(&self.0).with_context(|| format!("cannot read {PATH}"))
    }
}

fn marked_part(text: &str) -> Result<Range<usize>> {
    let find = || {
        let start = text.find(START)? + START.len();
        Some(start..start + text[start..].find(END)?)
    };
    find().with_context(|| format!("{PATH} needs a line `{START}` and, after it, `{END}`"))
}

fn filled(mut text: String, part: &str) -> Result<String> {
    text.replace_range(marked_part(&text)?, &format!("\n\n{part}\n"));
    Ok(text)
}

/// Figures never stand without the hardware that they came from.
fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors.lines().find_map(|line| {
        let (_, model) = line.strip_prefix("model name")?.split_once(':')?;
        Some(model.trim())
    });
    let threads = std::thread::available_parallelism()?;
    let compiler = Command::new("rustc").arg("--version").read()?;
    Ok(format!(
        "One run, on {threads} hardware threads of {} ({ARCH}, {OS}), with Rust {}:",
        model.unwrap_or("an unnamed processor"),
        compiler.split(' ').nth(1).unwrap_or_default()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_lies_between_the_markers_is_replaced() {
        let page = |part| format!("# Speed\n{START}{part}{END}\nProse.\n");
        let once = filled(page("\nold\n"), "new\n").unwrap();
        assert_eq!(once, page("\n\nnew\n\n"));
        assert_eq!(filled(once.clone(), "new\n").unwrap(), once);
        assert!(filled(format!("{END}\n{START}\n"), "new\n").is_err());
    }
}
