//! Fuzzes the parsers, one after another.

use anyhow::{Context, Result};

use crate::process::{CommandExt, announce};
use crate::tools::cargo_plugin;
use crate::workspace::{Workspace, select};

pub(crate) const DEFAULT_SECONDS: u32 = 180;

/// A small `.vox` scene may expand to the limit of voxels, which takes a while under the fuzzer.
const SECONDS_PER_INPUT: u32 = 30;

pub(crate) fn run_targets(workspace: &Workspace, wanted: Option<&str>, seconds: u32) -> Result<()> {
    let fuzz = Workspace::at(&workspace.fuzz_directory())?;
    let packages = fuzz.packages.iter();
    let targets = packages.flat_map(|package| package.targets_of_kind("bin"));
    for target in select(targets.collect(), wanted, "target", |target| &target.name)? {
        let name = &target.name;
        let mut command = cargo_plugin(workspace, "fuzz")?;
        announce(format_args!("Fuzzing {name} for {seconds} s"));
        // The parsers are safe code, and without a sanitiser a stable compiler will do.
        command.args(["run", "--sanitizer", "none", name, "--"]);
        command.arg(format!("-max_total_time={seconds}"));
        command.arg(format!("-timeout={SECONDS_PER_INPUT}"));
        // Inputs grow sooner than they would by default, which suits a run of minutes.
        command.arg("-len_control=20");
        let dictionary = fuzz.root.join("dictionaries").join(format!("{name}.dict"));
        if dictionary.is_file() {
            command.arg(format!("-dict={}", dictionary.display()));
        }
        command.run().with_context(|| {
            format!("{name} failed; an input that it found is in fuzz/artifacts/{name}")
        })?;
    }
    announce("The fuzzer found nothing");
    Ok(())
}
