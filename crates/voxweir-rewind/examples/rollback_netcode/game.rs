//! The game: two herds graze on a ring, and whichever unit comes first gets the grass.
//!
//! So the outcome depends on the order of the map, which births and deaths keep changing.

use voxweir_rewind::{CommitError, Publisher, TimePoint};

const RING: i32 = 48;

/// Which way a player drives their herd: -1, 0 or 1.
pub(crate) type Input = i8;
pub(crate) type Units = Publisher<u64, Unit>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unit {
    player: usize,
    place: i32,
    energy: i32,
}

/// The game at frame zero.
pub(crate) fn start() -> Result<Units, CommitError> {
    let mut units = Units::new();
    units.extend((0..16).map(|id| (id, newborn(id as usize % 2, 3 * id as i32))));
    units.commit(TimePoint::ZERO)?;
    Ok(units)
}

fn newborn(player: usize, place: i32) -> Unit {
    Unit {
        player,
        place,
        energy: 20,
    }
}

/// Plays and commits one frame.
pub(crate) fn play(units: &mut Units, frame: u64, inputs: [Input; 2]) -> Result<(), CommitError> {
    let (mut grass, mut births) = ([true; RING as usize], Vec::new());
    for (_, unit) in units.iter_mut() {
        unit.place = (unit.place + i32::from(inputs[unit.player])).rem_euclid(RING);
        let has_eaten = std::mem::take(&mut grass[unit.place as usize]);
        unit.energy += if has_eaten { 1 } else { -4 };
        if unit.energy >= 40 {
            unit.energy = 20;
            births.push(newborn(unit.player, (unit.place + 7) % RING));
        }
    }
    units.retain(|_, unit| unit.energy > 0);
    units.extend((frame << 16..).zip(births));
    units.commit(TimePoint::new(frame))?;
    Ok(())
}
