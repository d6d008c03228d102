//! Redstone and rails.

use voxweir_voxel::{Face, Turn};

use super::furniture::tub;
use super::joining::wire;
use super::sketch::{Sketch, column, north_to, rectangle};
use crate::vanilla::state::State;

pub(super) fn button(state: &State) -> Sketch {
    let front = 14 + i8::from(state.is("powered"));
    Sketch::mounted(state).drawn(&[[5, 6, front, 11, 10, 16]])
}

pub(super) fn plate() -> Sketch {
    Sketch::new().drawn(&[column(1, 0, 1)])
}

/// For a track that is given as it runs north, climbs to the north, or bends from south to east.
/// Also gives how far it climbs in each sixteenth.
pub(super) fn track(state: &State) -> (Sketch, f32) {
    let shape = state.get("shape");
    let quarters = match shape {
        "east_west" | "ascending_east" | "south_west" => 1,
        "ascending_south" | "north_west" => 2,
        "ascending_west" | "north_east" => 3,
        _ => 0,
    };
    let slope = u8::from(shape.starts_with("ascending")).into();
    (Sketch::new().turned(Turn::clockwise(quarters)), slope)
}

pub(super) fn rail(state: &State) -> Sketch {
    let (track, slope) = track(state);
    if let "south_east" | "south_west" | "north_west" | "north_east" = state.get("shape") {
        return track
            .level(1.0, [[2, 16], [4, 16], [7, 7], [5, 5]])
            .level(1.0, [[5, 5], [7, 7], [16, 4], [16, 2]])
            .level(1.0, [[12, 16], [14, 16], [16, 14], [16, 12]])
            .level(0.5, [[3, 5], [14, 16], [16, 14], [5, 3]]);
    }
    let strip = |y: f32| {
        move |track: Sketch, edges| {
            let corners = rectangle(edges).map(|corner| corner.map(f32::from));
            track.sheet(corners.map(|[x, z]| [x, y + slope * (16.0 - z), z]))
        }
    };
    let rails = [2, 12].map(|x| [x, 0, x + 2, 16]);
    let sleepers = [1, 5, 9, 13].map(|z| [1, z, 15, z + 2]);
    (sleepers.into_iter()).fold(rails.into_iter().fold(track, strip(1.0)), strip(0.5))
}

pub(super) fn of_one(state: &State) -> Option<Sketch> {
    let sketch = Sketch::facing(state);
    let stud = |x, z| [x, 2, z, x + 2, 7, z + 2];
    Some(match state.id() {
        "comparator" => {
            (sketch.solid(&[column(0, 0, 2)])).drawn(&[stud(4, 3), stud(10, 3), stud(7, 12)])
        }
        "repeater" => (sketch.solid(&[column(0, 0, 2)]))
            .drawn(&[stud(7, 12), stud(7, 10 - 2 * state.number("delay", 1, 4))]),
        "daylight_detector" => sketch.solid(&[column(0, 0, 6)]),
        "hopper" => {
            let funnel = tub(Sketch::new(), 10, 11, 11).solid(&[column(4, 4, 10)]);
            match state.side("facing").filter(|side| side.axis() != 1) {
                Some(side) => funnel.turned(north_to(side)).solid(&[[6, 4, 0, 10, 8, 4]]),
                None => funnel.solid(&[column(6, 0, 4)]),
            }
        }
        "lever" => {
            let y = if state.is("powered") { 5 } else { 9 };
            Sketch::mounted(state).drawn(&[[5, 4, 13, 11, 12, 16], [7, y, 6, 9, y + 2, 13]])
        }
        "piston" | "sticky_piston" if state.is("extended") => {
            sketch.solid(&[[0, 0, 4, 16, 16, 16]])
        }
        "piston_head" => (sketch.solid(&[[0, 0, 0, 16, 16, 4]]))
            .sides([6, 6, 4, 10, 10, 20], &Face::ALL[..4])
            .colliding(&[[6, 6, 4, 10, 10, 16]]),
        "redstone_wire" => wire(state, 4, 0.25),
        "tripwire" => wire(state, 1, 1.5),
        "tripwire_hook" => sketch.drawn(&[[6, 1, 14, 10, 9, 16], [7, 5, 9, 9, 7, 14]]),
        _ => return None,
    })
}
