//! Races our crates against their peers.

mod page;
mod report;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use self::page::Page;
use self::report::Targets;
use crate::cargo::build_program;
use crate::process::{CommandExt, announce};
use crate::workspace::{Target, Workspace, select};

#[derive(Debug, PartialEq)]
pub(crate) struct CompareOptions {
    pub(crate) suite: Option<String>,
    pub(crate) data_directory: Option<PathBuf>,
    pub(crate) json: bool,
    pub(crate) update_docs: bool,
}

/// A miss is reported, but is no error: a ratio is never a test.
pub(crate) fn race_peers(workspace: &Workspace, options: &CompareOptions) -> Result<()> {
    if let Some(directory) = &options.data_directory {
        ensure!(
            directory.is_dir(),
            "--data: {} is not a directory",
            directory.display()
        );
    }
    let page = options.update_docs.then(|| Page::find(workspace));
    let page = page.transpose()?;
    let races = Workspace::at(&workspace.compare_directory())?;
    let targets = Targets::parse(&std::fs::read_to_string(races.root.join("targets.tsv"))?)?;
    let bevy = Workspace::at(&workspace.bevy_directory())?;
    let mut programs: Vec<(&Workspace, &Target)> = Vec::new();
    for home in [&races, &bevy] {
        let own = home
            .packages
            .iter()
            .flat_map(|package| package.targets_of_kind("bin"));
        programs.extend(own.map(|program| (home, program)));
    }
    let suites = targets.suites_and(programs.iter().map(|(_, program)| program.name.as_str()));

    let (mut rows, mut failed) = (Vec::new(), Vec::new());
    for suite in select(suites, options.suite.as_deref(), "suite", |suite| suite)? {
        if let Some((home, program)) = programs.iter().find(|(_, program)| program.name == suite) {
            match run_suite(home, program, options) {
                Ok(measured) => rows.extend(measured),
                Err(error) => {
                    eprintln!("{suite}: {error:#}");
                    failed.push(suite);
                }
            }
        }
        targets.add_unmeasured_rows(suite, &mut rows);
    }
    let tables = targets.tables(&rows);
    if options.json {
        rows.retain(report::has_peer);
        println!("{:#}", Value::Array(rows));
    } else {
        print!("{tables}");
    }
    ensure!(
        failed.is_empty(),
        "these suites failed: {}",
        failed.join(", ")
    );
    page.map_or(Ok(()), |page| page.fill(&tables))
}

fn run_suite(races: &Workspace, suite: &Target, options: &CompareOptions) -> Result<Vec<Value>> {
    announce(format_args!("Comparing {}", suite.name));
    let mut build = races.cargo();
    build.args(["build", "--release", "--bin", &suite.name]);
    build.args(["--features", &suite.required_features.join(",")]);
    let mut command = Command::new(build_program(&mut build, &suite.name)?);
    if let Some(directory) = &options.data_directory {
        command.arg("--data").arg(directory);
    }
    serde_json::from_str(&command.arg("--json").read()?).context("its output is not a JSON array")
}
