//! The room that each of the scene's meshes takes, from its upload until it is freed.
//!
//! A mesh for which device memory has no room is a *lodger*: it is uploaded to the overflow, in
//! host memory, and drawn from there. Once the meshes that its group replaced have been freed, it
//! is uploaded again, to device memory. Both copies draw the same picture.

use std::collections::{BTreeMap, VecDeque};

use voxweir_mesh::QuadMesh;
use voxweir_voxel::ChunkKey;

use super::group::Spent;
use super::store::{Haste, MeshStore, Refusal};
use crate::RenderError;
use crate::scene::{Drawable, Memory, MeshId, Scene};
use crate::tables::mapped;

pub(super) struct Residents<S: MeshStore> {
    /// By mesh.
    ranges: Vec<Option<S::Range>>,
    /// The meshes that have left the screen, and have yet to be freed.
    pub(super) replaced: VecDeque<MeshId>,
    /// The lodgers that have no room in device memory yet, with the quads to fill it from.
    homeless: BTreeMap<MeshId, QuadMesh>,
    homeless_bytes: u64,
    /// The lodgers that are on their way to device memory.
    moving: BTreeMap<MeshId, (S::Range, S::Ticket)>,
    /// How many meshes have been lodgers.
    pub(super) lodgers_so_far: u64,
}

impl<S: MeshStore> Residents<S> {
    pub(super) fn with_capacity(meshes: usize) -> Self {
        Self {
            ranges: mapped(meshes),
            replaced: VecDeque::new(),
            homeless: BTreeMap::new(),
            homeless_bytes: 0,
            moving: BTreeMap::new(),
            lodgers_so_far: 0,
        }
    }

    pub(super) fn homeless_bytes(&self) -> u64 {
        self.homeless_bytes
    }

    pub(super) fn is_moving(&self) -> bool {
        !self.moving.is_empty()
    }

    /// Starts a mesh's copy, and adds it to the scene. It is never refused for want of room.
    /// If the mesh is needed for longer, an empty one is left in its place.
    #[inline]
    pub(super) fn upload(
        &mut self,
        (key, mesh): (ChunkKey, &mut QuadMesh),
        haste: Haste,
        store: &mut S,
        scene: &mut Scene,
    ) -> Result<(MeshId, S::Ticket), Refusal> {
        let mut drawable = Drawable::new(key, mesh);
        let sorter = scene.sorter_for(key, mesh);
        let (range, ticket) = match store.upload(mesh, Memory::Device, haste) {
            Err(Refusal::NoRoom) => store.upload(mesh, Memory::Overflow, haste.max(Haste::Prompt)),
            other => other,
        }?;
        let placement = store.placement(&range);
        drawable.place(placement);
        let id = scene.add(drawable, mesh.take_passages());
        if let Some(sorter) = sorter {
            scene.add_sorter(id, sorter);
        }
        match self.ranges.get_mut(id.index()) {
            Some(slot) => *slot = Some(range),
            None => self.ranges.push(Some(range)),
        }
        if placement.page.memory() == Memory::Overflow {
            self.lodgers_so_far += 1;
            self.homeless_bytes += mesh.as_bytes_with_light().len() as u64;
            self.homeless.insert(id, std::mem::take(mesh));
        }
        Ok((id, ticket))
    }

    /// Frees up to `most` of the meshes that have left the screen.
    pub(super) fn free_replaced(
        &mut self,
        most: usize,
        store: &mut S,
        scene: &mut Scene,
        spent: &mut Spent,
    ) {
        let has_lodgers = self.is_moving() || !self.homeless.is_empty();
        let most = most.min(self.replaced.len());
        // These loops are short enough for their cache misses to overlap.
        let is_uploaded = |id: &&MeshId| self.ranges[id.index()].is_some();
        std::hint::black_box(self.replaced.range(..most).filter(is_uploaded).count());
        spent.keep_passages(
            self.replaced
                .range(..most)
                .filter_map(|&id| scene.remove(id)),
        );
        for id in self.replaced.drain(..most) {
            store.free(self.ranges[id.index()].take().expect("it was uploaded"));
            if !has_lodgers {
                continue;
            }
            if let Some(mesh) = self.homeless.remove(&id) {
                self.homeless_bytes -= mesh.as_bytes_with_light().len() as u64;
            }
            if let Some((range, _)) = self.moving.remove(&id) {
                store.free(range);
            }
        }
    }

    /// Draws lodgers from device memory once they are there, and starts up to `most` more on the way.
    pub(super) fn move_lodgers(
        &mut self,
        most: usize,
        store: &mut S,
        scene: &mut Scene,
        spent: &mut Spent,
    ) -> Result<(), RenderError> {
        let arrived: Vec<_> = (self.moving.extract_if(.., |_, it| store.is_ready(it.1))).collect();
        for (id, (range, _)) in arrived {
            scene.relocate(id, store.placement(&range));
            let lodging = self.ranges[id.index()].replace(range);
            store.free(lodging.expect("it was uploaded"));
        }
        let mut started = Vec::new();
        for (&id, mesh) in &mut self.homeless {
            match store.upload(mesh, Memory::Device, Haste::Prompt) {
                Ok(upload) => started.push((id, upload)),
                // The room is not in one piece, or has not been freed yet. A smaller mesh may fit.
                Err(Refusal::NoRoom) => {}
                Err(Refusal::Busy) => break,
                Err(Refusal::Failed(error)) => return Err(error),
            }
            if started.len() == most {
                break;
            }
        }
        for (id, upload) in started {
            let mesh = self.homeless.remove(&id).expect("it was just seen");
            self.homeless_bytes -= mesh.as_bytes_with_light().len() as u64;
            spent.keep(Some(mesh));
            self.moving.insert(id, upload);
        }
        Ok(())
    }
}
