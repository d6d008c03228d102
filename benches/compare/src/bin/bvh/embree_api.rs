//! The part of Embree 4's C interface that the races use, loaded at run time.

use std::ffi::{c_char, c_void};

pub(crate) type Object = *mut c_void;

pub(crate) const TRIANGLE_GEOMETRY: u32 = 0;
pub(crate) const USER_GEOMETRY: u32 = 120;
pub(crate) const INDEX_BUFFER: u32 = 0;
pub(crate) const VERTEX_BUFFER: u32 = 1;
pub(crate) const THREE_INTEGERS: u32 = 0x5003;
pub(crate) const THREE_FLOATS: u32 = 0x9003;
pub(crate) const DYNAMIC_SCENE: u32 = 1;
pub(crate) const COHERENT: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub(crate) enum Quality {
    Low = 0,
    Medium = 1,
}

/// Both `RTCBounds` and `RTCBuildPrimitive`, which keeps its ids in the padding.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct Bounds {
    pub(crate) lower: [f32; 3],
    pub(crate) geometry: u32,
    pub(crate) upper: [f32; 3],
    pub(crate) primitive: u32,
}

#[repr(C, align(32))]
pub(crate) struct BuildPrimitive(pub(crate) Bounds);

#[derive(Default)]
#[repr(C, align(16))]
pub(crate) struct RayHit {
    pub(crate) origin: [f32; 3],
    pub(crate) near: f32,
    pub(crate) direction: [f32; 3],
    pub(crate) time: f32,
    pub(crate) far: f32,
    pub(crate) mask: u32,
    pub(crate) id_and_flags: [u32; 2],
    pub(crate) normal_and_uv: [f32; 5],
    pub(crate) primitive: u32,
    pub(crate) geometry: u32,
    pub(crate) instances: [u32; 5],
}

/// `RTCRayHit8` or `RTCRayHit16`, and after it the mask of its valid rays.
#[repr(C, align(64))]
pub(crate) struct RayHits<const N: usize> {
    pub(crate) rays: Rays<N>,
    pub(crate) normal_and_uv: [[f32; N]; 5],
    pub(crate) primitive: [u32; N],
    pub(crate) geometry: [u32; N],
    pub(crate) instances: [[u32; N]; 2],
    pub(crate) valid: [i32; N],
}

/// `RTCRay8` or `RTCRay16`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Rays<const N: usize> {
    pub(crate) origin: [[f32; N]; 3],
    pub(crate) near: [f32; N],
    pub(crate) direction: [[f32; N]; 3],
    pub(crate) time: [f32; N],
    pub(crate) far: [f32; N],
    pub(crate) mask: [u32; N],
    pub(crate) id_and_flags: [[u32; N]; 2],
}

/// `RTCIntersectArguments`.
#[repr(C)]
pub(crate) struct QueryArguments {
    pub(crate) flags: u32,
    pub(crate) features: u32,
    pub(crate) context_and_callbacks: [Object; 3],
    pub(crate) min_width: f32,
}

#[repr(C)]
pub(crate) struct BoundsArguments {
    pub(crate) user_data: Object,
    pub(crate) primitive: u32,
    time_step: u32,
    pub(crate) bounds: *mut Bounds,
}

/// The first fields of `RTCIntersectFunctionNArguments`.
#[repr(C)]
pub(crate) struct IntersectArguments {
    valid: *mut i32,
    pub(crate) user_data: Object,
    pub(crate) primitive: u32,
    context: Object,
    pub(crate) ray_hit: *mut RayHit,
}

#[repr(C)]
pub(crate) struct BuildArguments {
    pub(crate) byte_size: usize,
    pub(crate) quality: Quality,
    pub(crate) flags: u32,
    pub(crate) max_branching: u32,
    pub(crate) max_depth: u32,
    pub(crate) sah_block_size: u32,
    pub(crate) min_and_max_leaf_size: [u32; 2],
    pub(crate) traversal_and_intersection_cost: [f32; 2],
    pub(crate) bvh: Object,
    pub(crate) primitives: *mut BuildPrimitive,
    pub(crate) count_and_capacity: [usize; 2],
    pub(crate) create_node: extern "C" fn(Object, u32, Object) -> Object,
    pub(crate) set_children: extern "C" fn(Object, *mut Object, u32, Object),
    pub(crate) set_bounds: unsafe extern "C" fn(Object, *const *const Bounds, u32, Object),
    pub(crate) create_leaf: extern "C" fn(Object, *const BuildPrimitive, usize, Object) -> Object,
    pub(crate) split_and_progress: [Object; 2],
    pub(crate) user_data: Object,
}

macro_rules! functions {
    ($($field:ident = $symbol:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(crate) struct Api {
            $(pub(crate) $field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Api {
            /// The library stays loaded until the process ends.
            ///
            /// # Safety
            ///
            /// `file` must be Embree 4.
            pub(crate) unsafe fn load(file: &std::path::Path) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those of Embree 4's headers, and nothing unloads it.
                unsafe {
                    let library = Box::leak(Box::new(libloading::Library::new(file)?));
                    Ok(Self { $($field: *library.get(stringify!($symbol).as_bytes())?,)* })
                }
            }
        }
    };
}

functions! {
    new_device = rtcNewDevice(*const c_char) -> Object;
    device_error = rtcGetDeviceError(Object) -> u32;
    new_scene = rtcNewScene(Object) -> Object;
    set_scene_flags = rtcSetSceneFlags(Object, u32);
    set_scene_quality = rtcSetSceneBuildQuality(Object, Quality);
    commit_scene = rtcCommitScene(Object);
    release_scene = rtcReleaseScene(Object);
    new_geometry = rtcNewGeometry(Object, u32) -> Object;
    attach_geometry = rtcAttachGeometry(Object, Object) -> u32;
    set_geometry_quality = rtcSetGeometryBuildQuality(Object, Quality);
    commit_geometry = rtcCommitGeometry(Object);
    release_geometry = rtcReleaseGeometry(Object);
    share_buffer = rtcSetSharedGeometryBuffer(Object, u32, u32, u32, *const c_void, usize, usize, usize);
    set_user_data = rtcSetGeometryUserData(Object, *const c_void);
    set_primitive_count = rtcSetGeometryUserPrimitiveCount(Object, u32);
    set_bounds_function = rtcSetGeometryBoundsFunction(Object, unsafe extern "C" fn(&BoundsArguments), Object);
    set_intersect_function = rtcSetGeometryIntersectFunction(Object, unsafe extern "C" fn(&IntersectArguments));
    intersect = rtcIntersect1(Object, *mut RayHit, Object);
    intersect_8 = rtcIntersect8(*const i32, Object, Object, *const QueryArguments);
    intersect_16 = rtcIntersect16(*const i32, Object, Object, *const QueryArguments);
    new_bvh = rtcNewBVH(Object) -> Object;
    build_bvh = rtcBuildBVH(*const BuildArguments) -> Object;
    release_bvh = rtcReleaseBVH(Object);
}
