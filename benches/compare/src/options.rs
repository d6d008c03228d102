//! The command line that every suite's binary shares.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use lexopt::prelude::*;

pub(crate) const USAGE: &str = "\
Usage: SUITE [CASE]... [--data DIR] [--seconds N] [--json]

  CASE          Run only the cases whose names contain this
  --data DIR    Where to find input files, such as obj/sponza.obj
  --seconds N   Time to spend on each row [default: 1.5]
  --json        Print the rows to standard output as a JSON array";

#[derive(Debug, PartialEq)]
pub(crate) struct Options {
    pub(crate) case_filters: Vec<String>,
    pub(crate) data_directory: Option<PathBuf>,
    pub(crate) time_per_row: Duration,
    pub(crate) json: bool,
    pub(crate) help: bool,
}

impl Options {
    pub(crate) fn parse(
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, lexopt::Error> {
        let mut options = Self {
            case_filters: Vec::new(),
            data_directory: None,
            time_per_row: Duration::from_millis(1500),
            json: false,
            help: false,
        };
        let mut parser = lexopt::Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            match argument {
                Long("data") => options.data_directory = Some(parser.value()?.into()),
                Long("seconds") => {
                    options.time_per_row = Duration::try_from_secs_f64(parser.value()?.parse()?)
                        .map_err(|error| format!("--seconds: {error}"))?;
                }
                Long("json") => options.json = true,
                Long("help") | Short('h') => options.help = true,
                Value(filter) => options.case_filters.push(filter.string()?),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(options)
    }

    pub(crate) fn wants(&self, case: &str) -> bool {
        let filters = &self.case_filters;
        filters.is_empty() || filters.iter().any(|filter| case.contains(filter))
    }
}
