//! The tree that holds its own triangles.

use voxweir_bvh::{
    BvhError, Executor, FastBuilder, Ray, ScopedThreads, Serial, SimdPath, TriangleBvh, TriangleHit,
};

use crate::scenes::{self, Random};

struct Mesh(Vec<[f32; 3]>, Vec<[u32; 3]>);

impl Mesh {
    fn of_corners(corners: Vec<[f32; 3]>) -> Self {
        let faces = (0..corners.len() as u32 / 3).map(|id| [0, 1, 2].map(|it| 3 * id + it));
        Self(corners, faces.collect())
    }

    /// Small triangles, and now and then one that spans the world.
    fn soup(count: u32) -> Self {
        let mut random = Random(count.into());
        let corners = (0..count).flat_map(|id| {
            let (centre, size) = (random.point(20.0), if id % 50 == 0 { 30.0 } else { 3.0 });
            [(); 3].map(|()| add(centre, random.point(size)))
        });
        Self::of_corners(corners.collect())
    }

    /// A closed surface around `centre`: a cube, each of whose sides is cut into unequal cells.
    fn closed(centre: [f32; 3], size: f32, bumpiness: f32) -> Self {
        const CUTS: [f32; 7] = [-1.0, -0.999, -0.3, 0.1, 0.1001, 0.7, 1.0];
        let mut random = Random(9);
        let vertices = (0..343).map(|at| {
            let radius = size * (1.0 + bumpiness * random.unit());
            add(
                centre,
                [at % 7, at / 7 % 7, at / 49].map(|cut| CUTS[cut] * radius),
            )
        });
        let mut faces = Vec::new();
        for [out, u, v] in [[1, 7, 49], [7, 49, 1], [49, 1, 7]] {
            for cell in 0..72 {
                let at = cell / 36 * 6 * out + cell % 6 * u + cell / 6 % 6 * v;
                faces.extend([[at, at + u, at + u + v], [at, at + u + v, at + v]]);
            }
        }
        Self(vertices.collect(), faces)
    }

    fn trees(&self, path: SimdPath, executor: &dyn Executor) -> [TriangleBvh; 2] {
        let mut fast = TriangleBvh::default();
        fast.set_simd_path(path);
        (FastBuilder::new().rebuild_triangles(&mut fast, &self.0, &self.1, executor)).unwrap();
        [
            TriangleBvh::build_on(path, &self.0, &self.1, executor).unwrap(),
            fast,
        ]
    }

    fn corners(&self, id: usize) -> [[f32; 3]; 3] {
        self.1[id].map(|vertex| self.0[vertex as usize])
    }

    /// Solves for each triangle in turn by Cramer's rule, in double precision.
    fn closest_hit(&self, ray: Ray) -> Option<(u32, f64, [f64; 3])> {
        let volume = |a: [f64; 3], b: [f64; 3], c: [f64; 3]| -> f64 {
            let term = |i: usize, j: usize, k: usize| a[i] * (b[j] * c[k] - b[k] * c[j]);
            term(0, 1, 2) + term(1, 2, 0) + term(2, 0, 1)
        };
        let hits = (0..self.1.len()).filter_map(|id| {
            let [a, b, c] = self.corners(id);
            let from_a = |to: [f32; 3]| [0, 1, 2].map(|i| f64::from(to[i]) - f64::from(a[i]));
            let (b, c, start) = (from_a(b), from_a(c), from_a(ray.origin));
            let back = ray.direction.map(|step| -f64::from(step));
            let [t, u, v] = [
                volume(start, b, c),
                volume(back, start, c),
                volume(back, b, start),
            ]
            .map(|part| part / volume(back, b, c));
            let is_hit = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
            (is_hit && t >= 0.0 && t <= ray.max_distance.into()).then_some((
                id as u32,
                t,
                [1.0 - u - v, u, v],
            ))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

fn add(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| a[axis] + b[axis])
}

#[test]
fn hits_are_those_of_testing_every_triangle() {
    let (mut random, mut hit_count) = (Random(7), 0);
    for count in [0, 1, 2, 8, 9, 70, 5000] {
        let mesh = Mesh::soup(count);
        let trees = mesh.trees(SimdPath::best(), &Serial);
        for number in 0..300 {
            let mut ray = Ray::new(random.point(24.0), random.point(3.0));
            match number % 5 {
                0 => ray.max_distance = random.unit() * 4.0,
                1 => ray.direction[number % 3] = 0.0,
                _ => {}
            }
            let expected = mesh.closest_hit(ray);
            hit_count += usize::from(expected.is_some());
            for tree in &trees {
                let hit = tree.closest_hit(ray);
                assert_eq!(hit.map(|it| it.id), expected.map(|it| it.0));
                assert_eq!(tree.any_hit(ray).is_some(), hit.is_some());
                if let (Some(hit), Some((_, distance, weights))) = (hit, expected) {
                    let is_near = |ours: f32, right: f64| (f64::from(ours) - right).abs() < 1e-3;
                    assert!(is_near(hit.distance, distance));
                    assert!((0..3).all(|it| is_near(hit.barycentric[it], weights[it])));
                }
            }
        }
    }
    assert!(hit_count > 300);
}

#[test]
fn no_ray_leaves_a_closed_mesh_through_an_edge_or_a_corner() {
    let mut random = Random(8);
    for (centre, size) in [(0.0, 1.0), (1000.3, 7.0), (0.0, 1e-25), (-3e30, 1e30)] {
        for bumpiness in [0.0, 0.3] {
            let mesh = Mesh::closed([centre; 3], size, bumpiness);
            let [sah, fast] = mesh.trees(SimdPath::best(), &Serial);
            for number in 0..20_000 {
                let [a, b, _] = mesh.corners(random.below(mesh.1.len()));
                let share = [0.0, 0.5, random.unit()][number % 3];
                let origin = add([centre; 3], random.point(size * [0.0, 1.99][number % 2]));
                let direction = [0, 1, 2].map(|i| a[i] + (b[i] - a[i]) * share - origin[i]);
                let ray = Ray::new(origin, direction);
                assert!(sah.closest_hit(ray).is_some(), "{ray:?}");
                assert_eq!(sah.closest_hit(ray), fast.closest_hit(ray), "{ray:?}");
            }
        }
    }
}

#[test]
fn neither_threads_nor_instructions_nor_reused_memory_change_a_tree_or_a_hit() {
    let (mut builder, mut reused) = (FastBuilder::new(), TriangleBvh::default());
    let awkward = scenes::ALL.map(|(_, scene)| {
        let corners = scene(4200).into_iter().flat_map(|item| {
            let (min, max) = (item.bounds.min, item.bounds.max);
            [min, max, [min[0], max[1], min[2]]]
        });
        Mesh::of_corners(corners.collect())
    });
    for mesh in [Mesh::soup(20_000), Mesh::soup(0), Mesh::soup(1)]
        .iter()
        .chain(&awkward)
    {
        let hits = |tree: &TriangleBvh| -> Vec<Option<TriangleHit>> {
            let mut random = Random(6);
            let ray = |_| tree.closest_hit(Ray::new(random.point(20.0), random.point(1.0)));
            (0..50).map(ray).collect()
        };
        let expected = mesh.trees(SimdPath::PORTABLE, &Serial);
        let expected_hits = hits(&expected[0]);
        for path in SimdPath::supported() {
            let trees = mesh.trees(path, &ScopedThreads::new(3));
            assert_eq!(trees, expected);
            assert!(trees.iter().all(|tree| hits(tree) == expected_hits));
        }
        (builder.rebuild_triangles(&mut reused, &mesh.0, &mesh.1, &Serial)).unwrap();
        assert_eq!((&reused, reused.len()), (&expected[1], mesh.1.len()));
    }
}

#[test]
fn ties_go_to_the_lowest_id_and_flat_triangles_and_bad_rays_hit_nothing() {
    let vertices = [
        [0.0, 0.0, 0.0],
        [2.0, 0.0, 0.0],
        [0.0, 2.0, 0.0],
        [1.0, 1.0, 0.0],
    ];
    let mut faces = vec![[3, 3, 3], [1, 3, 2]];
    faces.extend([[2, 1, 0], [0, 1, 2]].repeat(20));
    let tree = TriangleBvh::build_fast(&vertices, &faces, &Serial).unwrap();
    let cast = |origin, direction, limit| {
        let hit = tree.closest_hit(Ray::new(origin, direction).with_max_distance(limit));
        hit.map(|hit| (hit.id, hit.distance.to_bits()))
    };
    let (above, down) = ([1.0, 1.0, 4.0], [0.0, 0.0, -2.0]);
    assert_eq!(cast(above, down, 2.0), Some((2, 2_f32.to_bits())));
    assert_eq!(cast([0.5, 0.5, 0.0], down, 0.0), Some((2, 0)));
    assert_eq!(cast([-1.0, 0.5, 0.0], [1.0, 0.0, 0.0], 9.0), None);
    for limit in [1.999, -1.0, f32::NAN] {
        assert_eq!(cast(above, down, limit), None);
    }
    for bad in [0.0, f32::NAN, f32::NEG_INFINITY] {
        assert_eq!(cast(above, [0.0, 0.0, bad], 9.0), None);
        assert_eq!(cast([-9.0, 0.5, bad], down, 9.0), None);
    }
}

#[test]
fn a_bad_face_is_refused_by_its_id_and_the_tree_stays_as_it_was() {
    let (mesh, mut builder) = (Mesh::soup(40), FastBuilder::new());
    let [_, mut tree] = mesh.trees(SimdPath::best(), &Serial);
    let before = tree.clone();
    let mut refuse = |vertices: &[[f32; 3]]| {
        let error = builder.rebuild_triangles(&mut tree, vertices, &mesh.1, &Serial);
        let other = TriangleBvh::build(vertices, &mesh.1, &Serial).unwrap_err();
        assert_eq!(error.unwrap_err().to_string(), other.to_string());
        assert_eq!(tree, before);
        other
    };
    assert_eq!(
        refuse(&mesh.0[..116]).to_string(),
        "face 38 names vertex 116, but the mesh has 116 vertices, counted from zero"
    );
    assert!(matches!(refuse(&[]), BvhError::MissingVertex { id: 0, .. }));
    for coordinate in 0..9 {
        let with = |value| {
            let mut vertices = mesh.0.clone();
            vertices.as_flattened_mut()[7 * 9 + coordinate] = value;
            vertices
        };
        assert!(matches!(
            refuse(&with(f32::NAN)),
            BvhError::NotANumber { id: 7, .. }
        ));
        assert!(matches!(
            refuse(&with(f32::INFINITY)),
            BvhError::Infinite { id: 7, .. }
        ));
    }

    // A vertex that no face names is not looked at.
    let mut vertices = mesh.0.clone();
    vertices.extend([[f32::NAN; 3]; 3]);
    assert_eq!(
        TriangleBvh::build_fast(&vertices, &mesh.1, &Serial),
        Ok(before)
    );
}
