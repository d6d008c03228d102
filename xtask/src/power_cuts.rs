//! The long run of the simulated power cuts, of which the tests make only a sample.

use anyhow::Result;

use crate::process::{CommandExt, announce};
use crate::workspace::Workspace;

pub(crate) const DEFAULT_RUNS: u32 = 10_000;

pub(crate) fn simulate(workspace: &Workspace, runs: u32) -> Result<()> {
    announce(format_args!("Cutting the power {runs} times"));
    let mut command = workspace.cargo();
    command.args(["run", "--release", "--package", "voxweir-power-cut", "--"]);
    command.arg(runs.to_string()).run()
}
