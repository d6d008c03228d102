//! A store that is only numbers.

use std::collections::{BTreeMap, VecDeque};

use voxweir_mesh::{Quad, QuadMesh};

use crate::scene::{Memory, Page, Placement};
use crate::streaming::{Haste, MeshStore, Occupancy, Refusal};

pub(super) const QUAD: u64 = size_of::<Quad>() as u64;

struct Contents {
    /// The block of the mesh's quads, which the tests use as its version.
    version: u16,
    memory: Memory,
    bytes: u64,
    ready_at: u64,
}

#[derive(Default)]
pub(super) struct FakeStore {
    frame: u64,
    pub(super) room: Occupancy,
    pub(super) overflow_bytes: u64,
    /// Frames from an upload to its completion, in the normal and the urgent lane.
    pub(super) delays: [u64; 2],
    pub(super) uploads_per_frame: u64,
    uploads_left: [u64; 2],
    /// Device memory refuses this version whatever is free, as fragmentation would.
    pub(super) misfit: Option<u16>,
    /// By address, which is the upload's place in `uploaded`.
    live: BTreeMap<u32, Contents>,
    retiring: VecDeque<(u64, u64)>,
    pub(super) uploaded: Vec<u16>,
}

impl FakeStore {
    pub(super) fn begin_frame(&mut self) {
        self.frame += 1;
        self.uploads_left = [self.uploads_per_frame; 2];
        while let Some((_, bytes)) = self.retiring.pop_front_if(|(at, _)| *at <= self.frame) {
            self.room.retiring -= bytes;
        }
    }

    /// The version that a draw from this place would show.
    pub(super) fn read(&self, page: Page, address: u32) -> u16 {
        let contents = self.live.get(&address).expect("a freed mesh is drawn");
        assert!(self.is_ready(contents.ready_at), "it has not arrived");
        assert_eq!(page.memory(), contents.memory);
        contents.version
    }
}

impl MeshStore for FakeStore {
    type Range = u32;
    type Ticket = u64;

    fn upload(
        &mut self,
        mesh: &mut QuadMesh,
        memory: Memory,
        haste: Haste,
    ) -> Result<(u32, u64), Refusal> {
        let quads = mesh.quads();
        let (lane, version) = (usize::from(haste == Haste::Urgent), quads[0].block().get());
        let bytes = size_of_val(quads) as u64;
        if memory == Memory::Device && (bytes > self.room.free() || self.misfit == Some(version)) {
            return Err(Refusal::NoRoom);
        }
        self.uploads_left[lane] = (self.uploads_left[lane].checked_sub(1)).ok_or(Refusal::Busy)?;
        match memory {
            Memory::Device => self.room.used += bytes,
            Memory::Overflow => self.overflow_bytes += bytes,
        }
        let (address, ready_at) = (self.uploaded.len() as u32, self.frame + self.delays[lane]);
        self.uploaded.push(version);
        let contents = Contents {
            version,
            memory,
            bytes,
            ready_at,
        };
        self.live.insert(address, contents);
        Ok((address, ready_at))
    }

    fn is_ready(&self, ready_at: u64) -> bool {
        ready_at <= self.frame
    }

    fn placement(&self, address: &u32) -> Placement {
        Placement {
            page: Page::new(self.live[address].memory, 0),
            first_quad: *address,
        }
    }

    fn free(&mut self, address: u32) {
        let Contents { memory, bytes, .. } = self.live.remove(&address).unwrap();
        if memory == Memory::Overflow {
            self.overflow_bytes -= bytes;
            return;
        }
        self.room.used -= bytes;
        self.room.retiring += bytes;
        self.retiring.push_back((self.frame + 2, bytes));
    }

    fn occupancy(&self) -> Occupancy {
        self.room
    }
}
