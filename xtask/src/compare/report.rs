//! Sets measured rows beside the ratios to reach.

use anyhow::{Context, Result};
use serde_json::{Value, json};

/// The contents of `targets.tsv`.
#[derive(Debug)]
pub(super) struct Targets(Vec<TargetRatio>);

#[derive(Debug)]
struct TargetRatio {
    suite: String,
    case: String,
    peer: String,
    ratio: f64,
}

impl TargetRatio {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split('\t').map(str::to_owned);
        let (suite, case, peer) = (fields.next()?, fields.next()?, fields.next()?);
        Some(Self {
            suite,
            case,
            peer,
            ratio: fields.next()?.parse().ok()?,
        })
    }

    fn applies_to(&self, row: &Value) -> bool {
        row["suite"] == self.suite && row["case"] == self.case && row["peer"] == self.peer
    }
}

impl Targets {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let targets = text.lines().zip(1..).skip(1).map(|(line, number)| {
            TargetRatio::parse(line).with_context(|| {
                format!("targets.tsv:{number}: expected a suite, a case, a peer and a ratio")
            })
        });
        Ok(Self(targets.collect::<Result<_>>()?))
    }

    /// Each suite that has a target, in order, then those of `others` that have none.
    pub(super) fn suites_and<'a>(&'a self, others: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let mut suites = Vec::new();
        for suite in self
            .0
            .iter()
            .map(|target| target.suite.as_str())
            .chain(others)
        {
            if !suites.contains(&suite) {
                suites.push(suite);
            }
        }
        suites
    }

    /// Gives a null row to each target of `suite` that `rows` leaves out, so that none goes unseen.
    pub(super) fn add_unmeasured_rows(&self, suite: &str, rows: &mut Vec<Value>) {
        for target in self.0.iter().filter(|target| target.suite == suite) {
            if !rows.iter().any(|row| target.applies_to(row)) {
                rows.push(json!({
                    "suite": suite, "case": target.case, "peer": target.peer,
                    "ours": null, "theirs": null, "unit": null, "ratio": null,
                }));
            }
        }
    }

    /// The races, and then the figures that have no peer, if there are any.
    pub(super) fn tables(&self, rows: &[Value]) -> String {
        let (races, figures): (Vec<_>, Vec<_>) = rows.iter().partition(|row| has_peer(row));
        let header = [
            "Suite", "Case", "Peer", "Ours", "Theirs", "Unit", "Ratio", "Target", "Result",
        ];
        let races = table(header, races.iter().map(|row| self.cells(row)));
        if figures.is_empty() {
            return races;
        }
        let figures = figures.iter().map(|row| {
            let [suite, case, _, ours, _, unit, ..] = self.cells(row);
            [suite, case, ours, unit]
        });
        races + "\n" + &table(["Suite", "Figure", "Value", "Unit"], figures)
    }

    fn cells(&self, row: &Value) -> [String; 9] {
        let text = |key: &str| row[key].as_str().unwrap_or_default().to_owned();
        let number = |key: &str| row[key].as_f64().map(three_figures).unwrap_or_default();
        let target = self
            .0
            .iter()
            .find(|target| target.applies_to(row))
            .map(|target| target.ratio);
        let result = match (row["ratio"].as_f64(), target) {
            (None, _) => "not measured",
            (Some(ratio), Some(target)) if ratio < target => "MISS",
            (Some(_), Some(_)) => "met",
            (Some(_), None) => "",
        };
        [
            text("suite"),
            text("case"),
            text("peer"),
            number("ours"),
            number("theirs"),
            text("unit"),
            number("ratio"),
            target.map(|ratio| ratio.to_string()).unwrap_or_default(),
            result.to_owned(),
        ]
    }
}

pub(super) fn has_peer(row: &Value) -> bool {
    !row["peer"].is_null()
}

/// An aligned Markdown table, fit for a terminal and for the manual.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut lines = vec![header.map(str::to_owned)];
    lines.extend(rows);
    let widths: [usize; N] = std::array::from_fn(|column| {
        let lengths = lines.iter().map(|cells| cells[column].chars().count());
        lengths.max().unwrap_or(0)
    });
    lines.insert(1, widths.map(|width| "-".repeat(width)));
    let format_line = |cells: &[String; N]| {
        let padded = cells
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("| {cell:width$} "));
        padded.collect::<String>() + "|\n"
    };
    lines.iter().map(format_line).collect()
}

fn three_figures(number: f64) -> String {
    if number == 0.0 {
        return "0".to_owned();
    }
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{number:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_marks_misses_and_rows_that_were_left_out() {
        let text =
            "header\nmesh\thills\ta\t1.5\nmesh\thills\tb\t4\nmesh\tcaves\ta\t1\nbvh\tx\ty\t1";
        let targets = Targets::parse(text).unwrap();
        let row = |peer, ours: f64, theirs: f64| {
            json!({"suite": "mesh", "case": "hills", "peer": peer, "unit": "ns",
                   "ours": ours, "theirs": theirs, "ratio": theirs / ours})
        };
        let mut rows = vec![
            row("a", 0.5, 0.75),
            row("b", 10.0, 39.0),
            row("c", 617.2, 1234.4),
            json!({"suite": "mesh", "case": "size", "peer": null, "unit": "KiB", "ours": 12.34}),
        ];
        targets.add_unmeasured_rows("mesh", &mut rows);
        insta::assert_snapshot!(targets.tables(&rows), @"
        | Suite | Case  | Peer | Ours  | Theirs | Unit | Ratio | Target | Result       |
        | ----- | ----- | ---- | ----- | ------ | ---- | ----- | ------ | ------------ |
        | mesh  | hills | a    | 0.500 | 0.750  | ns   | 1.50  | 1.5    | met          |
        | mesh  | hills | b    | 10.0  | 39.0   | ns   | 3.90  | 4      | MISS         |
        | mesh  | hills | c    | 617   | 1234   | ns   | 2.00  |        |              |
        | mesh  | caves | a    |       |        |      |       | 1      | not measured |

        | Suite | Figure | Value | Unit |
        | ----- | ------ | ----- | ---- |
        | mesh  | size   | 12.3  | KiB  |
        ");
        assert_eq!(
            targets.suites_and(["bvh", "new"].into_iter()),
            ["mesh", "bvh", "new"]
        );
    }

    #[test]
    fn the_project_s_targets_parse_and_a_bad_line_is_named() {
        Targets::parse(include_str!("../../../benches/compare/targets.tsv")).unwrap();
        let error = Targets::parse("header\nmesh\thills\tpeer\tfast").unwrap_err();
        assert_eq!(
            error.to_string(),
            "targets.tsv:2: expected a suite, a case, a peer and a ratio"
        );
    }
}
