//! Runs the criterion suites.

use std::ffi::OsString;

use anyhow::{Context, Result};

use crate::process::CommandExt;
use crate::workspace::{Workspace, select};

const PACKAGE: &str = "voxweir-benches";

pub(crate) fn run_criterion(
    workspace: &Workspace,
    wanted: Option<&str>,
    criterion_arguments: &[OsString],
) -> Result<()> {
    let package = workspace
        .package(PACKAGE)
        .context("the benchmark package is missing")?;
    let suites = package.targets_of_kind("bench").collect();
    let mut command = workspace.cargo();
    command.args(["bench", "--package", PACKAGE]);
    for suite in select(suites, wanted, "suite", |suite| &suite.name)? {
        command.args([
            "--bench",
            &suite.name,
            "--features",
            &suite.required_features.join(","),
        ]);
    }
    command.arg("--").args(criterion_arguments).run()
}
