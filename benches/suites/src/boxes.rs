//! Seeded boxes and rays for the BVH.

use voxweir_bvh::{Aabb, Item, Ray};

/// Numbers from 0 to 1, by xorshift.
fn fractions(seed: u64) -> impl FnMut() -> f32 {
    let mut state = seed.wrapping_mul(0x2545_f491_4f6c_dd1d) | 1;
    move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state >> 40) as f32 / 16_777_216.0
    }
}

/// The side of a cubic world that gives each of `count` boxes `room` units of its own.
fn world_side(count: usize, room: f32) -> f32 {
    (count as f32).cbrt() * room
}

fn boxes_with_room(count: usize, room: f32) -> Vec<Item> {
    let (mut fraction, side) = (fractions(1), world_side(count, room));
    let item = |id| {
        let min = [(); 3].map(|()| fraction() * side);
        Item::new(id, Aabb::new(min, min.map(|low| low + 0.5 + fraction())))
    };
    (0..count as u32).map(item).collect()
}

/// Boxes of about one unit, sparse enough that a ray passes many before it hits one.
pub fn scattered(count: usize) -> Vec<Item> {
    boxes_with_room(count, 5.0)
}

/// Rays from anywhere inside `bounds`, in any direction.
pub fn rays(bounds: Aabb, count: usize) -> Vec<Ray> {
    let mut fraction = fractions(2);
    let ray = |_| {
        let Aabb { min, max } = bounds;
        let origin = [0, 1, 2].map(|axis| min[axis] + fraction() * (max[axis] - min[axis]));
        let (height, turn) = (2.0 * fraction() - 1.0, std::f32::consts::TAU * fraction());
        let radius = (1.0 - height * height).sqrt();
        Ray::new(origin, [radius * turn.cos(), height, radius * turn.sin()])
    };
    (0..count).map(ray).collect()
}

/// Boxes that all fly through each other and bounce off the walls, with about one overlap each.
#[derive(Clone, Debug)]
pub struct Swarm {
    items: Vec<Item>,
    velocities: Vec<[f32; 3]>,
    side: f32,
}

impl Swarm {
    /// Each box moves up to a twentieth of its size a step, along each axis.
    pub fn new(count: usize) -> Self {
        let mut fraction = fractions(3);
        let velocity = |_| [(); 3].map(|()| (fraction() - 0.5) * 0.1);
        Self {
            items: boxes_with_room(count, 2.0),
            velocities: (0..count).map(velocity).collect(),
            side: world_side(count, 2.0),
        }
    }

    /// The boxes. An item's id is its index.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Moves every box.
    pub fn step(&mut self) {
        for (item, velocity) in self.items.iter_mut().zip(&mut self.velocities) {
            for (axis, speed) in velocity.iter_mut().enumerate() {
                if !(0.0..=self.side).contains(&(item.bounds.min[axis] + *speed)) {
                    *speed = -*speed;
                }
                item.bounds.min[axis] += *speed;
                item.bounds.max[axis] += *speed;
            }
        }
    }
}
