//! The command line.

use std::ffi::OsString;
use std::num::NonZeroU32;

use lexopt::prelude::*;

use crate::compare::CompareOptions;
use crate::layers::SyncValidation;
use crate::{fuzz, power_cuts};

pub(crate) const HELP: &str = "\
Sets up, runs, tests and measures Voxweir.

Usage: cargo xtask COMMAND

  run [ARGS]          Build the app in release and run it with ARGS. With none, open a window
                      where there is a display, or else fly briefly and write voxweir.png
  test                Run every test, doctest, example and loom model, and each benchmark once.
                      Vulkan tests run under validation, with and without a second queue
  lint                Check formatting, clippy, the docs, the house rules and the features, in the
                      Bevy plugin too
      --peers         Run clippy on the races against the peers instead, which is slow
  bevy                Build the Bevy plugin, run its tests, and draw its examples with no window
  ci                  `lint`, then `test`
  rules               Check only the house rules
  features            Check only that each crate builds alone, with and without its features
  package             Package every published crate and build each from its package alone, then
                      install the app from the packages and from git, and render with it
  field-kit           Pack the app, the Vulkan tests and a script into one archive, for a Linux
                      machine that has a GPU and no Rust
  semver REV [CRATE]  Fail if a library breaks what was written from the documentation of a git
                      revision, unless CHANGELOG.md gives the upgrade step
  power-cuts          Cut the power under a save, in simulation, and check what is left
      --runs N        How many seeded runs to make [default: 10000]
  fuzz [TARGET]       Fuzz the parsers of files, edit scripts and network messages
      --seconds N     The time for each [default: 180]
  loom [CRATE]        Run the loom models
      --mutate        Break each ordering, wake-up, wait, lock and load in a scratch copy, one at
                      a time, and report every change that no model catches
      --only TEXT     With --mutate, try only the changes whose FILE:LINE: DESCRIPTION has TEXT
  bench [SUITE] [-- ARGS]
                      Run criterion over our own code, passing it ARGS
  compare [SUITE]     Race our crates against their peers. A ratio is their cost over ours
      --data DIR      Where to find input files, such as obj/sponza.obj
      --json          Print only the rows, as a JSON array
      --update-docs   Also write the whole run into docs/performance.md
  layered -- COMMAND  Run any command under validation and the split-queue layer, which the
                      SPLITQ_* variables configure
      --submit-time   Also look for races between submits

`run`, `test`, `bevy`, `package`, `field-kit` and `layered` install the Debian or Ubuntu packages that
they lack. They ask first, unless you are root or CI is set. On other systems they name what to install.
`semver` and `fuzz` build cargo-semver-checks and cargo-fuzz into target/tools, unless you have them.
";

#[derive(Debug, PartialEq)]
pub(crate) enum Task {
    Help,
    Run {
        arguments: Vec<OsString>,
    },
    Test,
    Bevy,
    Lint,
    LintPeers,
    Ci,
    Rules,
    Features,
    Package,
    FieldKit,
    Semver {
        revision: String,
        package: Option<String>,
    },
    PowerCuts {
        runs: u32,
    },
    Fuzz {
        target: Option<String>,
        seconds: u32,
    },
    Loom {
        package: Option<String>,
    },
    Mutate {
        package: Option<String>,
        only: Option<String>,
    },
    Bench {
        suite: Option<String>,
        criterion_arguments: Vec<OsString>,
    },
    Compare(CompareOptions),
    Layered {
        command: Vec<OsString>,
        sync_validation: SyncValidation,
    },
}

impl Task {
    pub(crate) fn parse(
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, lexopt::Error> {
        let mut arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
        if arguments.is_empty() {
            return Ok(Self::Help);
        }
        let command = arguments.remove(0).string()?;
        if command == "run" {
            // Everything belongs to the app, `--help` included. A leading `--` is Cargo's habit.
            if arguments.first().is_some_and(|first| first == "--") {
                arguments.remove(0);
            }
            return Ok(Self::Run { arguments });
        }
        let mut passed_on = Vec::new();
        if matches!(command.as_str(), "bench" | "layered")
            && let Some(dashes) = arguments.iter().position(|argument| argument == "--")
        {
            passed_on = arguments.drain(dashes..).skip(1).collect();
        }

        let (mut name, mut revision, mut data_directory) = (None, None, None);
        let mut only = None;
        let (mut mutate, mut peers, mut json, mut update_docs) = (false, false, false, false);
        let (mut seconds, mut runs) = (fuzz::DEFAULT_SECONDS, power_cuts::DEFAULT_RUNS);
        let mut sync_validation = SyncValidation::WithinCommandBuffers;
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match (command.as_str(), argument) {
                (_, Long("help") | Short('h')) => return Ok(Self::Help),
                ("loom", Long("mutate")) => mutate = true,
                ("loom", Long("only")) => only = Some(parser.value()?.string()?),
                ("lint", Long("peers")) => peers = true,
                ("fuzz", Long("seconds")) => seconds = parser.value()?.parse::<NonZeroU32>()?.get(),
                ("power-cuts", Long("runs")) => runs = parser.value()?.parse::<NonZeroU32>()?.get(),
                ("compare", Long("update-docs")) => update_docs = true,
                ("compare", Long("json")) => json = true,
                ("compare", Long("data")) => data_directory = Some(parser.value()?.into()),
                ("layered", Long("submit-time")) => sync_validation = SyncValidation::AcrossSubmits,
                ("semver", Value(value)) if revision.is_none() => revision = Some(value.string()?),
                ("loom" | "bench" | "compare" | "semver" | "fuzz", Value(value))
                    if name.is_none() =>
                {
                    name = Some(value.string()?);
                }
                (_, argument) => return Err(argument.unexpected()),
            }
        }
        Ok(match command.as_str() {
            "help" | "--help" | "-h" => Self::Help,
            "test" => Self::Test,
            "bevy" => Self::Bevy,
            "lint" if peers => Self::LintPeers,
            "lint" => Self::Lint,
            "ci" => Self::Ci,
            "rules" => Self::Rules,
            "features" => Self::Features,
            "package" => Self::Package,
            "field-kit" => Self::FieldKit,
            "semver" => Self::Semver {
                revision: revision.ok_or("`semver` needs a git revision to compare with")?,
                package: name,
            },
            "power-cuts" => Self::PowerCuts { runs },
            "fuzz" => Self::Fuzz {
                target: name,
                seconds,
            },
            "loom" if mutate => Self::Mutate {
                package: name,
                only,
            },
            "loom" if only.is_some() => return Err("--only needs --mutate".into()),
            "loom" => Self::Loom { package: name },
            "bench" => Self::Bench {
                suite: name,
                criterion_arguments: passed_on,
            },
            "compare" if update_docs && name.is_some() => {
                return Err("`--update-docs` writes a whole run, so it takes no SUITE".into());
            }
            "compare" => Self::Compare(CompareOptions {
                suite: name,
                data_directory,
                json,
                update_docs,
            }),
            "layered" if passed_on.is_empty() => {
                return Err("`layered` needs a command after `--`".into());
            }
            "layered" => Self::Layered {
                command: passed_on,
                sync_validation,
            },
            _ => return Err(format!("there is no command `{command}`").into()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Task, String> {
        Task::parse(line.split_whitespace()).map_err(|error| error.to_string())
    }

    fn words(line: &str) -> Vec<OsString> {
        line.split_whitespace().map(Into::into).collect()
    }

    #[test]
    fn run_hands_every_argument_to_the_app() {
        let expected = Ok(Task::Run {
            arguments: words("fly --help -- x"),
        });
        assert_eq!(parse("run fly --help -- x"), expected);
        assert_eq!(parse("run -- fly --help -- x"), expected);
    }

    #[test]
    fn options_come_in_any_order() {
        assert_eq!(
            parse("loom ring --mutate --only slice.rs"),
            Ok(Task::Mutate {
                package: Some("ring".into()),
                only: Some("slice.rs".into())
            })
        );
        assert_eq!(parse("loom"), Ok(Task::Loom { package: None }));
        let (suite, data_directory) = (Some("bvh".into()), Some("files".into()));
        let expected = Task::Compare(CompareOptions {
            suite,
            data_directory,
            json: true,
            update_docs: false,
        });
        assert_eq!(parse("compare --data files bvh --json"), Ok(expected));
        assert_eq!(parse("compare --help"), Ok(Task::Help));
    }

    #[test]
    fn what_follows_two_dashes_is_passed_on() {
        let expected = Task::Bench {
            suite: None,
            criterion_arguments: words("--quick"),
        };
        assert_eq!(parse("bench -- --quick"), Ok(expected));
        let sync_validation = SyncValidation::AcrossSubmits;
        let expected = Task::Layered {
            command: words("cargo test -- x"),
            sync_validation,
        };
        assert_eq!(
            parse("layered --submit-time -- cargo test -- x"),
            Ok(expected)
        );
    }

    #[test]
    fn usage_errors_name_the_cause() {
        let lines = [
            "tset",
            "test --json",
            "loom ring chunks",
            "loom --only slice.rs",
            "compare --data",
            "layered",
            "semver",
            "fuzz --seconds 0",
            "compare bvh --update-docs",
        ];
        insta::assert_snapshot!(lines.map(|line| parse(line).unwrap_err()).join("\n"), @r#"
        there is no command `tset`
        invalid option '--json'
        unexpected argument "chunks"
        --only needs --mutate
        missing argument for option '--data'
        `layered` needs a command after `--`
        `semver` needs a git revision to compare with
        cannot parse argument "0": number would be zero for non-zero type
        `--update-docs` writes a whole run, so it takes no SUITE
        "#);
    }
}
