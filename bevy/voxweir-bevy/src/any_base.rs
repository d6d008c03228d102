//! One type for every base world.

use std::any::Any;

use voxweir_runtime::voxel::{BaseError, BaseWorld, Block, BlockNames, Chunk, ChunkKey};

type AnyRegion = Box<dyn Any + Send + Sync>;

/// Any generator or other [`BaseWorld`], so that one query finds every [`VoxelWorld`](crate::VoxelWorld).
pub struct AnyBase(Box<dyn BaseWorld<Region = AnyRegion>>);

impl AnyBase {
    /// Hides the type of a base world.
    pub fn new(base: impl BaseWorld) -> Self {
        Self(Box::new(BoxedRegions(base)))
    }
}

struct BoxedRegions<B>(B);

/// The methods that take no region, passed on to field 0.
macro_rules! pass_on {
    () => {
        pass_on! {
            has_coarse_form() -> bool;
            loading_threads() -> usize;
            known_top() -> i32;
            is_known_air(key: ChunkKey) -> bool;
            is_known_buried(key: ChunkKey) -> bool;
            region_key(key: ChunkKey) -> ChunkKey;
            note_held(key: ChunkKey, is_held: bool) -> ();
            block_named(name: &str) -> Option<Block>;
            stamp(key: ChunkKey) -> u64;
        }
    };
    ($($method:ident($($argument:ident: $kind:ty),*) -> $result:ty;)+) => {$(
        fn $method(&self, $($argument: $kind),*) -> $result {
            self.0.$method($($argument),*)
        }
    )+};
}

impl BaseWorld for AnyBase {
    type Region = AnyRegion;

    pass_on!();

    fn load_region(&self, key: ChunkKey, names: &dyn BlockNames) -> Result<AnyRegion, BaseError> {
        self.0.load_region(key, names)
    }

    fn region_memory(&self, region: &AnyRegion) -> usize {
        self.0.region_memory(region)
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        region: &AnyRegion,
        names: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        self.0.load_chunk(key, region, names)
    }
}

impl<B: BaseWorld> BaseWorld for BoxedRegions<B> {
    type Region = AnyRegion;

    pass_on!();

    fn load_region(&self, key: ChunkKey, names: &dyn BlockNames) -> Result<AnyRegion, BaseError> {
        Ok(Box::new(self.0.load_region(key, names)?))
    }

    fn region_memory(&self, region: &AnyRegion) -> usize {
        self.0.region_memory(unboxed(region))
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        region: &AnyRegion,
        names: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        self.0.load_chunk(key, unboxed(region), names)
    }
}

fn unboxed<R: 'static>(region: &AnyRegion) -> &R {
    region
        .downcast_ref()
        .expect("a base is given only its own regions")
}
