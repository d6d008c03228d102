//! Races the Bevy plugin against bevy_voxel_world, over one height field.
//!
//! Each flight is a process of its own, so that it starts cold and has its own peak of memory. The sides take turns.
//! The peer flies with several settings, and each row takes the best of those that kept up.

mod app;
mod field;
mod flight;
mod ours;
mod peer;

use std::process::{Command, Stdio};

use voxweir_compare::Suite;

use self::flight::Figures;

/// It is set for a process that is to make one flight, and names the side.
const SIDE: &str = "VOXWEIR_BEVY_SIDE";
const PEER: &str = "bevy_voxel_world";
const ROUNDS: usize = 3;

struct Round {
    empty: Figures,
    ours: Figures,
    theirs: Vec<Figures>,
}

fn main() {
    if let Ok(side) = std::env::var(SIDE) {
        let figures = match side.as_str() {
            "empty" => flight::fly(app::Empty),
            "ours" => flight::fly(ours::Ours),
            name => flight::fly(peer::Settings::named(name)),
        };
        return println!(
            "{}",
            figures.map_or(serde_json::Value::Null, Figures::to_json)
        );
    }

    let mut suite = Suite::from_arguments("bevy");

    let rounds: Vec<Round> = (0..ROUNDS).map(|_| round()).collect();
    let cases: [(&str, &str, fn(&Figures, &Figures) -> f64); 6] = [
        ("frame-p99", "ms", |it, _| it.main_p99_ms),
        ("frame-p99-over-empty-app", "ms", |it, empty| {
            it.main_p99_ms - empty.main_p99_ms
        }),
        ("frame-p99-both-worlds", "ms", |it, _| it.whole_p99_ms),
        ("full-view", "ms", |it, _| it.full_view_ms),
        ("full-view-all-round", "ms", |it, _| {
            it.all_round_ms.unwrap_or(f64::INFINITY)
        }),
        ("memory", "MiB", |it, empty| it.peak_mib - empty.peak_mib),
    ];
    for (case, unit, cost) in cases {
        let costs = |round: &Round| {
            let theirs = round
                .theirs
                .iter()
                .map(|it| cost(it, &round.empty))
                .reduce(f64::min);
            (
                cost(&round.ours, &round.empty),
                theirs.expect("the peer kept up with none of its settings"),
            )
        };
        let (ours, theirs) = median_by(rounds.iter().map(costs), |(ours, theirs)| theirs / ours);
        suite.row(case, PEER).exact(unit, ours, theirs);
    }
    suite.figure(
        "frame-p99-empty-app",
        "ms",
        median_by(rounds.iter().map(|it| it.empty.main_p99_ms), |&it| it),
    );
    suite.finish();
}

fn round() -> Round {
    let [empty, ours] = ["empty", "ours"]
        .map(|side| fly(side).unwrap_or_else(|| panic!("`{side}` did not keep up")));
    let theirs = peer::SETTINGS
        .iter()
        .filter_map(|it| fly(it.name))
        .collect();
    Round {
        empty,
        ours,
        theirs,
    }
}

fn fly(side: &str) -> Option<Figures> {
    let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
    let output = command
        .env(SIDE, side)
        .stderr(Stdio::inherit())
        .output()
        .expect("this program starts");
    assert!(output.status.success(), "the flight of `{side}` failed");
    let figures = Figures::from_json(&output.stdout);
    eprintln!("bevy {side}: {figures:.2?}");
    figures
}

fn median_by<T: Copy>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> f64) -> T {
    let mut items: Vec<T> = items.collect();
    items.sort_by(|a, b| key(a).total_cmp(&key(b)));
    items[items.len() / 2]
}
