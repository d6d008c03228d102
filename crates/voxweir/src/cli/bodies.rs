//! The arguments of the simulation.

use clap::{Args, value_parser};

use super::WorldOptions;
use crate::simulation::MAX_BODIES;

#[derive(Debug, Args)]
pub(crate) struct SimulateArguments {
    /// How many boxes to drop
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = body_count, allow_negative_numbers = true)]
    pub(crate) bodies: u32,
    /// How many steps to run, each a sixtieth of a second
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = step_count(), allow_negative_numbers = true)]
    pub(crate) steps: u32,
    /// Print the report as JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

pub(super) fn body_count(text: &str) -> Result<u32, String> {
    let count = text.parse().ok().filter(|&count| count <= MAX_BODIES);
    count.ok_or_else(|| format!("give a whole number from 0 to {MAX_BODIES}"))
}

pub(super) fn step_count() -> clap::builder::RangedI64ValueParser<u32> {
    value_parser!(u32).range(0..=10_000_000)
}
