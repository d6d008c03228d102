//! Seeded sets of boxes, and the ways to build a tree of them.

use proptest::test_runner::{Config, RngSeed};
use voxweir_bvh::{Aabb, Bvh, BvhError, Executor, FastBuilder, Item, SimdPath};

pub(crate) fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A linear congruential generator, which keeps pinned hashes apart from any library's version.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }

    pub(crate) fn unit(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    pub(crate) fn point(&mut self, side: f32) -> [f32; 3] {
        [(); 3].map(|()| (self.unit() - 0.5) * side)
    }

    /// A box of up to one unit a side, in a world of `side` units.
    pub(crate) fn small_box(&mut self, side: f32) -> Aabb {
        let min = self.point(side);
        Aabb::new(min, min.map(|low| low + self.unit()))
    }

    pub(crate) fn shuffle<T>(&mut self, values: &mut [T]) {
        for last in 1..values.len() {
            values.swap(last, self.below(last + 1));
        }
    }
}

pub(crate) fn cube(min: [f32; 3], side: f32) -> Aabb {
    Aabb::new(min, min.map(|low| low + side))
}

pub(crate) fn numbered(count: u32, mut bounds_of: impl FnMut(u32) -> Aabb) -> Vec<Item> {
    (0..count).map(|id| Item::new(id, bounds_of(id))).collect()
}

pub(crate) fn scattered(count: u32) -> Vec<Item> {
    let mut random = Random(1);
    numbered(count, |_| random.small_box(60.0))
}

pub(crate) fn identical(count: u32) -> Vec<Item> {
    numbered(count, |_| cube([1.0; 3], 1.0))
}

pub(crate) fn lattice(count: u32) -> Vec<Item> {
    numbered(count, |id| {
        cube(
            [id % 32, id / 32 % 32, id / 1024].map(|cell| cell as f32),
            1.0,
        )
    })
}

/// Positions and sizes from 2⁻¹²⁶ to 2¹²⁶, evenly spread in the exponent.
pub(crate) fn exponential(count: u32) -> Vec<Item> {
    numbered(count, |id| {
        let position = f32::from_bits((1 << 23) + id * ((252 << 23) / count));
        cube([position; 3], position / 4.0)
    })
}

/// Points on a line, whose every box has no area.
pub(crate) fn collinear(count: u32) -> Vec<Item> {
    numbered(count, |id| cube([(id / 3) as f32, 0.0, 0.0], 0.0))
}

/// Boxes with one centre, among others whose faces lie on zeros of either sign, under sparse ids.
pub(crate) fn tied(count: u32) -> Vec<Item> {
    let mut random = Random(2);
    let mut item = |id: u32| {
        let reach = [(); 3].map(|()| random.below(6) as f32);
        let zeros = [(); 3].map(|()| [0.0, -0.0][random.below(2)]);
        let corners = [
            (reach.map(|far| -far), reach),
            (zeros, reach),
            (reach.map(|far| -far), zeros),
        ];
        let (min, max) = corners[random.below(3)];
        Item::new(id.wrapping_mul(0x9e37_79b9), Aabb::new(min, max))
    };
    (0..count).map(&mut item).collect()
}

/// Coordinates so large that their sums and areas overflow.
pub(crate) fn vast(count: u32) -> Vec<Item> {
    let mut random = Random(3);
    numbered(count, |_| {
        let [first, second] = [(); 2].map(|()| cube(random.point(2.0).map(|x| x * f32::MAX), 0.0));
        first.union(&second)
    })
}

pub(crate) type Build = fn(SimdPath, &[Item], &dyn Executor) -> Result<Bvh, BvhError>;

pub(crate) const BUILDS: [Build; 2] = [Bvh::build_on, build_fast_on];

pub(crate) fn build_fast_on(
    path: SimdPath,
    items: &[Item],
    executor: &dyn Executor,
) -> Result<Bvh, BvhError> {
    let mut tree = Bvh::default();
    tree.set_simd_path(path);
    FastBuilder::new().rebuild(&mut tree, items, executor)?;
    Ok(tree)
}

pub(crate) type Scene = fn(u32) -> Vec<Item>;

pub(crate) const ALL: [(&str, Scene); 7] = [
    ("scattered", scattered),
    ("identical", identical),
    ("lattice", lattice),
    ("exponential", exponential),
    ("collinear", collinear),
    ("tied", tied),
    ("vast", vast),
];
