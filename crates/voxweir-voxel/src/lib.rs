//! The vocabulary of a voxel world.
