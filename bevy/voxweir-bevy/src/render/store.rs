//! One world's meshes, in one storage buffer.
//!
//! The device runs copies in order with the frames, so a range can be used again as soon as its mesh is replaced.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferDescriptor, BufferUsages, CommandEncoder};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use offset_allocator::{Allocation, Allocator};
use voxweir_runtime::mesh::{MeshData, QuadMesh, ShapeTable, SwapGroup};
use voxweir_runtime::voxel::ChunkKey;

use super::resident::{RECORD_BYTES, Resident, header_of, records_of};
use crate::outbox::Outbox;

const FIRST_BYTES: u64 = 1 << 20;
const FIRST_MESHES: usize = 4096;

pub(super) struct Store {
    /// It grows to hold the highest range that has been used.
    pub(super) buffer: Buffer,
    pub(super) residents: Vec<Resident>,
    indices: HashMap<ChunkKey, usize>,
    /// It spans `capacity` records.
    allocator: Allocator,
    capacity: u32,
    resident_records: u64,
    max_bytes: u64,
    largest_binding: u64,
    arrived: Vec<SwapGroup<QuadMesh>>,
    /// What the groups that do not show yet amount to. They show together, when that fits.
    waiting: HashMap<ChunkKey, Option<QuadMesh>>,
    /// What the meshes will take then.
    wanted_records: u64,
    spent: Vec<QuadMesh>,
}

impl Store {
    pub(super) fn new(device: &RenderDevice) -> Self {
        let limits = device.limits();
        Self {
            buffer: new_buffer(device, RECORD_BYTES),
            residents: Vec::new(),
            indices: default(),
            allocator: Allocator::with_max_allocs(1, 2),
            capacity: 0,
            resident_records: 0,
            max_bytes: 0,
            largest_binding: limits
                .max_buffer_size
                .min(limits.max_storage_buffer_binding_size)
                .min(u32::MAX.into()),
            arrived: Vec::new(),
            waiting: default(),
            wanted_records: 0,
            spent: Vec::new(),
        }
    }

    pub(super) fn exchange(&mut self, outbox: &mut Outbox, max_bytes: u64) {
        self.max_bytes = max_bytes.min(self.largest_binding);
        // While nothing is rendered, the groups stay in the outbox, which holds the world back.
        if self.arrived.is_empty() {
            self.arrived.append(&mut outbox.groups);
        }
        outbox.spent.append(&mut self.spent);
        outbox.memory.wanted_bytes = self.wanted_records * RECORD_BYTES;
        outbox.memory.max_bytes = Some(self.max_bytes);
        outbox.memory.is_at_cap = !self.waiting.is_empty();
        outbox.has_been_extracted = true;
    }

    /// Shows every group that has arrived, or none.
    pub(super) fn apply(
        &mut self,
        shapes: &ShapeTable,
        device: &RenderDevice,
        queue: &RenderQueue,
    ) {
        for change in self.arrived.drain(..).flatten() {
            let (key, mesh) = (
                change.key(),
                change.into_mesh().filter(|mesh| !mesh.is_empty()),
            );
            self.spent.extend(self.waiting.insert(key, mesh).flatten());
        }
        let replaced = self.waiting.keys().filter_map(|key| self.indices.get(key));
        let freed: u64 = replaced
            .map(|&index| u64::from(self.residents[index].records))
            .sum();
        let added: u64 = self
            .waiting
            .values()
            .flatten()
            .map(|mesh| u64::from(records_of(mesh)))
            .sum();
        self.wanted_records = self.resident_records - freed + added;

        // The allocator rounds a request up by as much as an eighth when it looks for room.
        let capacity = self.max_bytes / RECORD_BYTES;
        let fits = self.wanted_records + self.wanted_records.div_ceil(7) <= capacity;
        let is_resized = capacity != u64::from(self.capacity);
        if !fits || (self.waiting.is_empty() && !is_resized) {
            return;
        }

        let mut meshes = Vec::new();
        for (key, mesh) in std::mem::take(&mut self.waiting) {
            self.remove(key);
            meshes.extend(mesh.map(|mesh| (key, mesh)));
        }
        let mut encoder = device.create_command_encoder(&default());
        let places = (!is_resized)
            .then(|| self.allocate(&meshes))
            .flatten()
            .unwrap_or_else(|| {
                self.repack(capacity as u32, meshes.len(), device, &mut encoder);
                self.allocate(&meshes)
                    .expect("the meshes fit once they have no gaps")
            });
        self.upload(&meshes, &places, device, &mut encoder);
        queue.submit([encoder.finish()]);

        for ((key, mesh), place) in meshes.into_iter().zip(places) {
            self.indices.insert(key, self.residents.len());
            self.residents
                .push(Resident::new(key, &mesh, place, shapes));
            self.spent.push(mesh);
        }
        self.resident_records = self.wanted_records;
    }

    fn remove(&mut self, key: ChunkKey) {
        if let Some(index) = self.indices.remove(&key) {
            self.allocator.free(self.residents.swap_remove(index).place);
            if let Some(moved) = self.residents.get(index) {
                self.indices.insert(moved.key, index);
            }
        }
    }

    fn allocate(&mut self, meshes: &[(ChunkKey, QuadMesh)]) -> Option<Vec<Allocation>> {
        meshes
            .iter()
            .map(|(_, mesh)| self.allocator.allocate(records_of(mesh)))
            .collect()
    }

    /// Moves the meshes to a new buffer with no gaps, and makes an allocator with room for several times as many.
    fn repack(
        &mut self,
        capacity: u32,
        coming: usize,
        device: &RenderDevice,
        encoder: &mut CommandEncoder,
    ) {
        let nodes = (4 * (self.residents.len() + coming)).max(FIRST_MESHES);
        (self.allocator, self.capacity) =
            (Allocator::with_max_allocs(capacity, nodes as u32), capacity);
        let packed = new_buffer(device, self.size_for(self.wanted_records));
        for resident in &mut self.residents {
            let new = self
                .allocator
                .allocate(resident.records)
                .expect("the meshes fit once they have no gaps");
            let old = std::mem::replace(&mut resident.place, new);
            encoder.copy_buffer_to_buffer(
                &self.buffer,
                bytes(old.offset),
                &packed,
                bytes(new.offset),
                bytes(resident.records),
            );
        }
        self.buffer = packed;
    }

    fn size_for(&self, records: u64) -> u64 {
        (records * RECORD_BYTES)
            .next_power_of_two()
            .max(FIRST_BYTES)
            .min(bytes(self.capacity.max(1)))
    }

    fn upload(
        &mut self,
        meshes: &[(ChunkKey, QuadMesh)],
        places: &[Allocation],
        device: &RenderDevice,
        encoder: &mut CommandEncoder,
    ) {
        let ends = meshes
            .iter()
            .zip(places)
            .map(|((_, mesh), place)| place.offset + records_of(mesh));
        let Some(end) = ends.max() else { return };
        if bytes(end) > self.buffer.size() {
            let grown = new_buffer(device, self.size_for(end.into()));
            encoder.copy_buffer_to_buffer(&self.buffer, 0, &grown, 0, self.buffer.size());
            self.buffer = grown;
        }

        let staging = device.create_buffer(&BufferDescriptor {
            label: Some("voxweir staging"),
            size: meshes.iter().map(|(_, mesh)| bytes(records_of(mesh))).sum(),
            usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        let (mut mapped, mut at) = (staging.get_mapped_range_mut(..), 0);
        for ((key, mesh), place) in meshes.iter().zip(places) {
            encoder.copy_buffer_to_buffer(
                &staging,
                at as u64,
                &self.buffer,
                bytes(place.offset),
                bytes(records_of(mesh)),
            );
            for part in [
                bytemuck::bytes_of(&header_of(*key, mesh)),
                mesh.as_bytes_with_light(),
            ] {
                mapped.slice(at..at + part.len()).copy_from_slice(part);
                at += part.len();
            }
        }
        drop(mapped);
        staging.unmap();
    }
}

fn bytes(records: u32) -> u64 {
    u64::from(records) * RECORD_BYTES
}

fn new_buffer(device: &RenderDevice, size: u64) -> Buffer {
    device.create_buffer(&BufferDescriptor {
        label: Some("voxweir meshes"),
        size,
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
