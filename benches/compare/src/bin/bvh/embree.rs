//! Embree on one thread.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::marker::PhantomData;
use std::path::PathBuf;
use std::ptr::{dangling_mut, null_mut};
use std::sync::Mutex;

use voxweir_bvh::{Aabb, Item, Ray};

use crate::embree_api::*;
use crate::sponza::Mesh;

pub(crate) struct Embree {
    api: Api,
    device: Object,
}

/// One geometry, whose data is borrowed for `'a`, and its tree.
pub(crate) struct Scene<'a> {
    embree: &'a Embree,
    scene: Object,
    geometry: Object,
    data: PhantomData<&'a [u8]>,
}

impl Embree {
    pub(crate) fn load() -> Result<Self, String> {
        let prefix = std::env::var_os("EMBREE_DIR")
            .ok_or("set EMBREE_DIR to where Embree 4 is installed")?;
        let name = format!("{DLL_PREFIX}embree4{DLL_SUFFIX}");
        let files = ["lib", "lib64", "bin", ""]
            .map(|folder| PathBuf::from(&prefix).join(folder).join(&name));
        let file = files
            .iter()
            .find(|file| file.exists())
            .ok_or(format!("EMBREE_DIR has no lib/{name}"))?;
        // SAFETY: the file is named as Embree 4 is, and the configuration is a C string.
        unsafe {
            let api = Api::load(file).map_err(|error| error.to_string())?;
            let device = (api.new_device)(c"threads=1,frequency_level=simd256".as_ptr());
            if device.is_null() {
                Err("Embree could not start".into())
            } else {
                Ok(Self { api, device })
            }
        }
    }

    pub(crate) fn boxes<'a>(&'a self, items: &'a [Item], quality: Quality) -> Scene<'a> {
        let api = &self.api;
        // SAFETY: the callbacks read `items`, which outlive the scene, at indices below the count.
        unsafe {
            let geometry = (api.new_geometry)(self.device, USER_GEOMETRY);
            (api.set_primitive_count)(geometry, items.len() as u32);
            (api.set_user_data)(geometry, items.as_ptr().cast());
            (api.set_bounds_function)(geometry, bound_box, null_mut());
            (api.set_intersect_function)(geometry, intersect_box);
            self.scene_of(geometry, quality)
        }
    }

    pub(crate) fn triangles<'a>(
        &'a self,
        Mesh { vertices, faces }: &'a Mesh,
        quality: Quality,
    ) -> Scene<'a> {
        let share = self.api.share_buffer;
        // SAFETY: both buffers outlive the scene, and the last vertex is only padding.
        unsafe {
            let geometry = (self.api.new_geometry)(self.device, TRIANGLE_GEOMETRY);
            share(
                geometry,
                VERTEX_BUFFER,
                0,
                THREE_FLOATS,
                vertices.as_ptr().cast(),
                0,
                12,
                vertices.len() - 1,
            );
            share(
                geometry,
                INDEX_BUFFER,
                0,
                THREE_INTEGERS,
                faces.as_ptr().cast(),
                0,
                12,
                faces.len(),
            );
            self.scene_of(geometry, quality)
        }
    }

    /// # Safety
    ///
    /// `geometry` must be complete, and its data must outlive the scene, which takes it over.
    unsafe fn scene_of(&self, geometry: Object, quality: Quality) -> Scene<'_> {
        // SAFETY: the device is live, and the caller vouches for the geometry.
        let scene = unsafe {
            let scene = (self.api.new_scene)(self.device);
            (self.api.set_scene_quality)(scene, quality);
            (self.api.set_geometry_quality)(geometry, quality);
            if quality == Quality::Low {
                (self.api.set_scene_flags)(scene, DYNAMIC_SCENE);
            }
            (self.api.attach_geometry)(scene, geometry);
            scene
        };
        let scene = Scene {
            embree: self,
            scene,
            geometry,
            data: PhantomData,
        };
        scene.rebuild();
        scene
    }

    /// Of a binary tree with one item a leaf: the area of every node and leaf, over the root's.
    pub(crate) fn binary_sah_cost(&self, items: &[Item]) -> f64 {
        let mut primitives: Vec<_> = items
            .iter()
            .map(|item| BuildPrimitive(to_embree(item)))
            .collect();
        let areas = Mutex::new(Vec::<f64>::new());
        // SAFETY: the arguments are laid out as `RTCBuildArguments`, and what they point to outlives
        // the build. Embree only hands the nodes back to the callbacks, which ignore them.
        unsafe {
            let bvh = (self.api.new_bvh)(self.device);
            (self.api.build_bvh)(&BuildArguments {
                byte_size: size_of::<BuildArguments>(),
                quality: Quality::Medium,
                flags: 0,
                max_branching: 2,
                max_depth: 1024,
                sah_block_size: 1,
                min_and_max_leaf_size: [1, 1],
                traversal_and_intersection_cost: [1.0, 1.0],
                bvh,
                primitives: primitives.as_mut_ptr(),
                count_and_capacity: [items.len(); 2],
                create_node,
                set_children,
                set_bounds: record_areas,
                create_leaf,
                split_and_progress: [null_mut(); 2],
                user_data: (&raw const areas).cast_mut().cast(),
            });
            (self.api.release_bvh)(bvh);
        }
        let areas = areas.into_inner().unwrap();
        assert_eq!(
            areas.len(),
            2 * items.len() - 2,
            "the tree should be binary, with one item a leaf"
        );
        let root = items
            .iter()
            .fold(items[0].bounds, |all, item| all.union(&item.bounds));
        1.0 + areas.iter().sum::<f64>() / half_area(root)
    }
}

impl Scene<'_> {
    /// Builds the tree again, in the same scene, so that Embree can reuse its memory.
    pub(crate) fn rebuild(&self) {
        let Embree { api, device } = self.embree;
        // SAFETY: all three objects are live.
        let error = unsafe {
            (api.commit_geometry)(self.geometry);
            (api.commit_scene)(self.scene);
            (api.device_error)(*device)
        };
        assert_eq!(error, 0, "Embree failed");
    }

    #[inline]
    pub(crate) fn cast(&self, ray: &Ray) -> Option<f32> {
        let Ray {
            origin,
            direction,
            max_distance: far,
        } = *ray;
        let mut cast = RayHit {
            origin,
            direction,
            far,
            mask: !0,
            geometry: !0,
            ..RayHit::default()
        };
        // SAFETY: the scene is committed, and `cast` is laid out as `RTCRayHit`.
        unsafe { (self.embree.api.intersect)(self.scene, &mut cast, null_mut()) };
        (cast.geometry != !0).then_some(cast.far)
    }

    /// Casts 8 or 16 rays without an end, and leaves `far` infinite for those that miss.
    #[inline]
    pub(crate) fn cast_packet<const N: usize>(&self, cast: &mut RayHits<N>, flags: u32) {
        let intersect = match N {
            8 => self.embree.api.intersect_8,
            16 => self.embree.api.intersect_16,
            _ => unreachable!("Embree has no such packet"),
        };
        let arguments = QueryArguments {
            flags,
            features: !0,
            context_and_callbacks: [null_mut(); 3],
            min_width: 0.0,
        };
        (cast.geometry, cast.valid) = ([!0; N], [-1; N]);
        let cast = std::ptr::from_mut(cast);
        // SAFETY: the scene is committed, and `cast` is laid out and aligned as a packet of `N`.
        unsafe {
            intersect(
                (&raw const (*cast).valid).cast(),
                self.scene,
                cast.cast(),
                &arguments,
            )
        };
    }
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        // SAFETY: this holds one reference to each.
        unsafe {
            (self.embree.api.release_geometry)(self.geometry);
            (self.embree.api.release_scene)(self.scene);
        }
    }
}

fn to_embree(item: &Item) -> Bounds {
    Bounds {
        lower: item.bounds.min,
        geometry: 0,
        upper: item.bounds.max,
        primitive: item.id,
    }
}

fn half_area(Aabb { min, max }: Aabb) -> f64 {
    let [x, y, z] = [0, 1, 2].map(|axis| f64::from(max[axis]) - f64::from(min[axis]));
    x * y + y * z + z * x
}

unsafe extern "C" fn bound_box(arguments: &BoundsArguments) {
    let items = arguments.user_data.cast::<Item>();
    // SAFETY: the user data is the items, and Embree gives one's index and a place for its box.
    unsafe {
        arguments
            .bounds
            .write(to_embree(&*items.add(arguments.primitive as usize)))
    };
}

/// Embree does not say where the ray entered a leaf's box, so this has to work it out again.
unsafe extern "C" fn intersect_box(arguments: &IntersectArguments) {
    let items = arguments.user_data.cast::<Item>();
    // SAFETY: the user data is the items, and `rtcIntersect1` passes one item's index and one ray.
    let (item, cast) = unsafe {
        (
            &*items.add(arguments.primitive as usize),
            &mut *arguments.ray_hit,
        )
    };
    let (mut entry, mut exit) = (0.0_f32, cast.far);
    for axis in 0..3 {
        let faces = [item.bounds.min[axis], item.bounds.max[axis]];
        let [low, high] = faces.map(|face| (face - cast.origin[axis]) / cast.direction[axis]);
        (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
    }
    if entry <= exit {
        (cast.far, cast.primitive, cast.geometry) = (entry, arguments.primitive, 0);
    }
}

extern "C" fn create_node(_: Object, _: u32, _: Object) -> Object {
    dangling_mut()
}

extern "C" fn create_leaf(_: Object, _: *const BuildPrimitive, _: usize, _: Object) -> Object {
    dangling_mut()
}

extern "C" fn set_children(_: Object, _: *mut Object, _: u32, _: Object) {}

unsafe extern "C" fn record_areas(
    _: Object,
    children: *const *const Bounds,
    count: u32,
    areas: Object,
) {
    for child in 0..count as usize {
        // SAFETY: Embree passes `count` boxes, and the user data is the list of areas.
        let (bounds, areas) = unsafe { (**children.add(child), &*areas.cast::<Mutex<Vec<f64>>>()) };
        areas
            .lock()
            .unwrap()
            .push(half_area(Aabb::new(bounds.lower, bounds.upper)));
    }
}
