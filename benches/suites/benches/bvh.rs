//! Building, changing and querying a BVH.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use voxweir_benches::boxes::{Swarm, rays, scattered};
use voxweir_bvh::{
    Aabb, Bvh, Candidate, DynamicBvh, Item, Plane, Ray, ScopedThreads, Serial, SimdPath, SweptBox,
};

/// Unoptimised, the suite only has to show that it runs.
const COUNT: usize = if cfg!(debug_assertions) {
    5_000
} else {
    100_000
};

fn cube(min: [f32; 3], side: f32) -> Aabb {
    Aabb::new(min, min.map(|low| low + side))
}

fn numbered(count: usize, bounds_of: impl Fn(u32) -> Aabb) -> Vec<Item> {
    (0..count as u32)
        .map(|id| Item::new(id, bounds_of(id)))
        .collect()
}

fn chunk(number: u32) -> Aabb {
    cube(
        [number / 1024, number % 8, number / 8 % 128].map(|cell| cell as f32 * 32.0),
        32.0,
    )
}

fn build(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("build");
    group.sample_size(10);
    let exponential = |id: u32| {
        let position = (f64::from(id) / (10 * COUNT) as f64 * 60.0).exp2() as f32;
        cube([position; 3], position / 4.0)
    };
    let scenes = [
        ("scattered", scattered(COUNT)),
        ("scattered", scattered(3 * COUNT)),
        ("scattered", scattered(10 * COUNT)),
        ("identical", numbered(10 * COUNT, |_| chunk(0))),
        ("lattice", numbered(10 * COUNT, chunk)),
        ("exponential", numbered(10 * COUNT, exponential)),
    ];
    for (name, items) in &scenes {
        group.throughput(Throughput::Elements(items.len() as u64));
        group.bench_function(BenchmarkId::new(*name, items.len()), |bencher| {
            bencher.iter(|| Bvh::build(items, &Serial));
        });
    }
    let items = &scenes[0].1;
    group.throughput(Throughput::Elements(items.len() as u64));
    group.bench_function("all threads", |bencher| {
        bencher.iter(|| Bvh::build(items, &ScopedThreads::available()));
    });
    for path in SimdPath::supported() {
        group.bench_function(path.name(), |bencher| {
            bencher.iter(|| Bvh::build_on(path, items, &Serial));
        });
    }
}

fn query(criterion: &mut Criterion) {
    let tree = Bvh::build(&scattered(COUNT), &Serial).unwrap();
    let rays = rays(tree.bounds().unwrap(), 10_000);
    let hit_box = |candidate: Candidate| Some(candidate.distance);
    let mut group = criterion.benchmark_group("query");
    let mut each_ray = |name: &str, query: &dyn Fn(Ray) -> Option<u32>| {
        let mut rays = rays.iter().cycle();
        group.bench_function(name, |bencher| {
            bencher.iter(|| query(*rays.next().unwrap()))
        });
    };
    each_ray("closest hit", &|ray| {
        Some(tree.closest_hit(ray, hit_box)?.id)
    });
    each_ray("any hit", &|ray| Some(tree.any_hit(ray, hit_box)?.id));
    each_ray("nearest", &|ray| {
        Some(tree.nearest(ray.origin, f32::INFINITY, hit_box)?.id)
    });
    each_ray("sweep", &|ray| {
        let swept = SweptBox {
            start: cube(ray.origin, 2.0),
            displacement: ray.direction,
        };
        Some(tree.sweep(swept, hit_box)?.id)
    });
    each_ray("box", &|ray| {
        let mut last = None;
        tree.overlapping(cube(ray.origin, 5.0), |id| last = Some(id));
        last
    });

    // From the middle of the world, with no far plane, this sees a sixth of it.
    let middle = tree.bounds().unwrap().max[0] / 2.0;
    let planes = [
        [1.0, 1.0, 0.0],
        [1.0, -1.0, 0.0],
        [1.0, 0.0, 1.0],
        [1.0, 0.0, -1.0],
    ]
    .map(|normal: [f32; 3]| Plane {
        normal,
        offset: -middle * normal.iter().sum::<f32>(),
    });
    let mut digest = 0;
    group.bench_function("frustum", |bencher| {
        bencher.iter(|| tree.in_frustum(black_box(&planes), |id| digest ^= id));
    });
    let swarm = Bvh::build(Swarm::new(COUNT).items(), &Serial).unwrap();
    group.bench_function("pairs", |bencher| {
        bencher.iter(|| swarm.overlapping_pairs(|first, second| digest ^= first + second));
    });
    group.bench_function("pairs of two trees", |bencher| {
        bencher
            .iter(|| swarm.overlapping_pairs_with(&tree, |first, second| digest ^= first + second));
    });
    black_box(digest);
}

fn change(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("change");
    let mut tree = DynamicBvh::from(Bvh::build(&numbered(COUNT, chunk), &Serial).unwrap());
    let mut oldest = 0;
    group.bench_function("stream 300 chunks and refine", |bencher| {
        bencher.iter(|| {
            for _ in 0..300 {
                tree.remove(tree.handle(oldest).unwrap()).unwrap();
                let newest = oldest + COUNT as u32;
                tree.insert(newest, chunk(newest)).unwrap();
                oldest += 1;
            }
            tree.refine(2400)
        });
    });
    let mut step = 32.0;
    group.bench_function("translate", |bencher| {
        bencher.iter(|| {
            step = -step;
            tree.translate([step, 0.0, step])
        });
    });

    let mut swarm = Swarm::new(COUNT);
    let mut tree = DynamicBvh::from(Bvh::build(swarm.items(), &Serial).unwrap());
    group.bench_function("move, refit and refine", |bencher| {
        bencher.iter(|| {
            swarm.step();
            tree.refit(|id| swarm.items()[id as usize].bounds).unwrap();
            tree.refine(COUNT / 4)
        });
    });
    group.bench_function("refit", |bencher| {
        bencher.iter(|| tree.refit(|id| swarm.items()[id as usize].bounds));
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    build(&mut criterion);
    query(&mut criterion);
    change(&mut criterion);
    criterion.final_summary();
}
