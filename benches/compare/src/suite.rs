//! Collects and prints a suite's rows.

use std::path::PathBuf;
use std::process::exit;

use serde_json::{Value, json};

use crate::TimeUnit;
use crate::options::{Options, USAGE};
use crate::pairing::{Medians, Stopwatch, cpu_time, sample_in_pairs, timed, wall_time};

/// One binary's options and the rows that it has measured.
#[derive(Debug)]
pub struct Suite {
    name: String,
    options: Options,
    rows: Vec<Value>,
}

impl Suite {
    /// Reads the process's arguments, and exits on `--help` or a usage error.
    pub fn from_arguments(name: &str) -> Self {
        let options = Options::parse(std::env::args_os().skip(1)).unwrap_or_else(|error| {
            eprintln!("error: {error}; see --help");
            exit(2)
        });
        if options.help {
            println!("{}", USAGE.replace("SUITE", name));
            exit(0);
        }
        Self {
            name: name.to_owned(),
            options,
            rows: Vec::new(),
        }
    }

    /// Whether the command line selects `case`. Rows check this themselves; ask to skip a set-up.
    pub fn wants(&self, case: &str) -> bool {
        self.options.wants(case)
    }

    /// The path of a file under `--data`, if the option was given and the file is there.
    pub fn data_file(&self, relative_path: &str) -> Option<PathBuf> {
        let path = self.options.data_directory.as_ref()?.join(relative_path);
        path.is_file().then_some(path)
    }

    /// Starts a row, named as in `targets.tsv`.
    pub fn row<'a>(&'a mut self, case: &'a str, peer: &'a str) -> Row<'a> {
        Row {
            suite: self,
            case,
            peer,
            fewest_pairs: 5,
            stopwatch: wall_time,
        }
    }

    /// Records a figure of ours that has no peer and no target.
    pub fn figure(&mut self, case: &str, unit: &str, value: f64) {
        if self.wants(case) {
            eprintln!("{} {case}: {value:.3} {unit}", self.name);
            self.rows.push(json!({
                "suite": self.name, "case": case, "peer": null,
                "ours": value, "theirs": null, "unit": unit, "ratio": null,
            }));
        }
    }

    /// Prints the rows as JSON, if the command line asked for that.
    pub fn finish(self) {
        if self.options.json {
            println!("{}", Value::Array(self.rows));
        }
    }
}

/// One case against one peer, waiting to be measured.
#[derive(Debug)]
#[must_use = "a row is recorded by `time`, `measure`, `exact` or `missing`"]
pub struct Row<'a> {
    suite: &'a mut Suite,
    case: &'a str,
    peer: &'a str,
    fewest_pairs: usize,
    stopwatch: Stopwatch,
}

impl Row<'_> {
    /// Takes at least this many pairs, rather than five, however long they last.
    pub fn fewest_pairs(self, fewest_pairs: usize) -> Self {
        Self {
            fewest_pairs,
            ..self
        }
    }

    /// Makes [`time`](Self::time) count the process's CPU time, which other programs disturb less.
    /// It is for work that runs on one thread.
    pub fn in_cpu_time(self) -> Self {
        Self {
            stopwatch: cpu_time,
            ..self
        }
    }

    /// Times whole calls of each closure, the drop of its result included.
    pub fn time<A, B>(self, unit: TimeUnit, ours: impl FnMut() -> A, theirs: impl FnMut() -> B) {
        let (ours, theirs) = (
            timed(&unit, self.stopwatch, ours),
            timed(&unit, self.stopwatch, theirs),
        );
        self.measure(unit.name(), ours, theirs);
    }

    /// Compares closures that measure themselves, and return their cost in `unit`.
    pub fn measure(self, unit: &str, ours: impl FnMut() -> f64, theirs: impl FnMut() -> f64) {
        if self.suite.wants(self.case) {
            let budget = self.suite.options.time_per_row;
            let medians = sample_in_pairs(self.fewest_pairs, budget, ours, theirs);
            self.record(unit, Ok(medians));
        }
    }

    /// Records costs that do not vary from run to run.
    pub fn exact(self, unit: &str, ours: f64, theirs: f64) {
        self.record(
            unit,
            Ok(Medians {
                ours,
                theirs,
                ratio: theirs / ours,
            }),
        );
    }

    /// Records a null ratio, for want of the peer or of a file. `reason` says how to supply it.
    pub fn missing(self, unit: &str, reason: &str) {
        self.record(unit, Err(reason));
    }

    fn record(self, unit: &str, outcome: Result<Medians, &str>) {
        let Self {
            suite, case, peer, ..
        } = self;
        if !suite.wants(case) {
            return;
        }
        let label = format!("{} {case} against {peer}", suite.name);
        match outcome {
            Ok(Medians {
                ours,
                theirs,
                ratio,
            }) => {
                eprintln!("{label}: ratio {ratio:.3} (ours {ours:.3}, theirs {theirs:.3} {unit})");
            }
            Err(reason) => eprintln!("{label}: not measured: {reason}"),
        }
        let medians = outcome.ok();
        suite.rows.push(json!({
            "suite": suite.name,
            "case": case,
            "peer": peer,
            "ours": medians.map(|medians| medians.ours),
            "theirs": medians.map(|medians| medians.theirs),
            "unit": unit,
            "ratio": medians.map(|medians| medians.ratio),
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suite(arguments: &[&str]) -> Suite {
        Suite {
            name: "bvh".into(),
            options: Options::parse(arguments).unwrap(),
            rows: Vec::new(),
        }
    }

    #[test]
    fn rows_carry_the_documented_keys_and_null_for_what_is_missing() {
        let mut suite = suite(&[]);
        suite.row("sah", "embree").exact("cost", 2.0, 3.0);
        suite.row("rays", "embree").missing("ns", "no library");
        suite.figure("memory", "MiB", 4.0);
        let expected = json!([
            {"suite": "bvh", "case": "sah", "peer": "embree", "ours": 2.0, "theirs": 3.0, "unit": "cost", "ratio": 1.5},
            {"suite": "bvh", "case": "rays", "peer": "embree", "ours": null, "theirs": null, "unit": "ns", "ratio": null},
            {"suite": "bvh", "case": "memory", "peer": null, "ours": 4.0, "theirs": null, "unit": "MiB", "ratio": null},
        ]);
        assert_eq!(Value::Array(suite.rows), expected);
    }

    #[test]
    fn a_filtered_out_case_is_neither_run_nor_recorded() {
        let mut suite = suite(&["rays", "--seconds", "0"]);
        suite
            .row("build", "parry")
            .measure("ms", || unreachable!(), || unreachable!());
        suite
            .row("rays-boxes", "parry")
            .measure("ms", || 1.0, || 2.0);
        assert_eq!(suite.rows.len(), 1);
        assert_eq!(suite.rows[0]["ratio"], 2.0);
    }
}
