//! The default hasher, wrapped so that its library's version is no part of this crate's API.

use std::fmt;
use std::hash::{BuildHasher, Hasher};

/// The hasher that a map uses unless it is given another: fast, and not proof against chosen keys.
#[derive(Clone, Debug, Default)]
pub struct DefaultHashBuilder(hashbrown::DefaultHashBuilder);

impl BuildHasher for DefaultHashBuilder {
    type Hasher = DefaultHasher;

    #[inline(always)]
    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher(self.0.build_hasher())
    }
}

/// What [`DefaultHashBuilder`] builds. Its hashes differ between maps, runs and versions.
#[derive(Clone)]
pub struct DefaultHasher(<hashbrown::DefaultHashBuilder as BuildHasher>::Hasher);

/// The signed writes come to these by default, and each is quicker than writing its bytes.
macro_rules! pass_on {
    ($($method:ident: $input:ty),+) => {$(
        #[inline(always)]
        fn $method(&mut self, input: $input) {
            self.0.$method(input);
        }
    )+};
}

impl Hasher for DefaultHasher {
    pass_on!(write: &[u8], write_u8: u8, write_u16: u16, write_u32: u32);
    pass_on!(write_u64: u64, write_u128: u128, write_usize: usize);

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

impl fmt::Debug for DefaultHasher {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("DefaultHasher(..)")
    }
}
