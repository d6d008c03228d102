//! The megabuffer on a device. Its offset arithmetic has unit tests of its own.

use ash::vk;
use voxweir_transfer::{
    Busy, Lane, Megabuffer, MegabufferError, MegabufferOptions, MegabufferRange, Ticket,
};

use crate::rig::{
    Gate, NORMAL_RING, Rig, Way, either_queue_delayed, on_device, on_devices, pattern, small,
    start_reading,
};

/// A rig and a megabuffer, which is destroyed after the shutdown.
pub(crate) struct Meshes<'gpu> {
    pub(crate) rig: Rig<'gpu>,
    pub(crate) megabuffer: Megabuffer,
}

impl<'gpu> Meshes<'gpu> {
    pub(crate) fn new(rig: Rig<'gpu>, page_bytes: u64, max_bytes: u64) -> Self {
        let mut options = MegabufferOptions::default();
        (options.page_bytes, options.max_bytes) = (page_bytes, max_bytes);
        options.usage = vk::BufferUsageFlags::TRANSFER_SRC;
        // SAFETY: the rig has one transfer and one allocator, and tests read only ready ranges.
        let megabuffer = unsafe { Megabuffer::new(&rig.transfer, options) }.unwrap();
        Self { rig, megabuffer }
    }

    pub(crate) fn upload(
        &mut self,
        bytes: &[u8],
    ) -> Result<(MegabufferRange, Ticket), MegabufferError> {
        let allocator = &mut self.rig.gpu.allocator();
        (self.megabuffer).upload(&mut self.rig.transfer, allocator, bytes, Lane::Normal)
    }

    fn allocate(&mut self, size: u64, alignment: u64) -> Result<MegabufferRange, MegabufferError> {
        let allocator = &mut self.rig.gpu.allocator();
        (self.megabuffer).allocate(&self.rig.transfer, allocator, size, alignment)
    }

    pub(crate) fn free(&mut self, range: MegabufferRange) {
        self.megabuffer.free(&mut self.rig.transfer, range);
    }

    pub(crate) fn draw(&self, range: &MegabufferRange) -> impl FnOnce() -> Vec<u8> + use<'gpu> {
        start_reading(
            self.rig.gpu,
            range.buffer(),
            range.offset(),
            range.size() as usize,
        )
    }
}

impl Drop for Meshes<'_> {
    fn drop(&mut self) {
        let outcome = self.rig.shutdown();
        // SAFETY: the transfer has been shut down.
        unsafe { self.megabuffer.destroy(&mut self.rig.gpu.allocator()) };
        assert!(outcome.is_ok() || std::thread::panicking(), "{outcome:?}");
    }
}

#[test]
fn it_grows_by_pages_to_its_cap_and_recovers_when_the_app_draws_less() {
    on_device(|gpu| {
        let mut meshes = Meshes::new(Rig::new(gpu, &small()), 4096, 10_240);
        assert_eq!(
            (
                meshes.megabuffer.pages().len(),
                meshes.megabuffer.max_pages()
            ),
            (0, 3)
        );
        let upload = |seed| meshes.upload(&pattern(seed, 2048)).unwrap().0;
        let mut ranges: Vec<_> = (0..5).map(upload).collect();
        let sizes: Vec<_> = meshes.megabuffer.pages().map(|page| page.size()).collect();
        assert_eq!(sizes, [4096, 4096, 2048]);
        insta::assert_snapshot!(
            meshes.upload(&[0; 8]).unwrap_err(),
            @"the megabuffer is at its cap of 10240 bytes, with no room for 8 more"
        );
        insta::assert_snapshot!(
            meshes.upload(&[0; 4097]).unwrap_err(),
            @"4097 bytes can never fit a megabuffer whose largest range is 4096"
        );
        assert_eq!(meshes.upload(&[]).unwrap_err(), MegabufferError::Empty);

        meshes.free(ranges.pop().unwrap());
        meshes.rig.flush();
        ranges.push(meshes.upload(&pattern(4, 2048)).unwrap().0);
        meshes.rig.flush();
        for (seed, range) in ranges.iter().enumerate() {
            assert_eq!(range.page(), seed / 2);
            assert!(meshes.draw(range)() == pattern(seed, 2048));
        }
    });
}

#[test]
fn pages_can_be_made_ahead_up_to_the_cap_and_are_then_used() {
    on_device(|gpu| {
        let mut meshes = Meshes::new(Rig::new(gpu, &small()), 4096, 10_240);
        let allocated = [0, 1, 4096, 4097, u64::MAX].map(|bytes| {
            let Meshes { rig, megabuffer } = &mut meshes;
            (megabuffer.preallocate(&rig.transfer, &mut gpu.allocator(), bytes)).unwrap();
            megabuffer.stats().allocated_bytes
        });
        assert_eq!(allocated, [0, 4096, 4096, 8192, 10_240]);
        assert_eq!(meshes.megabuffer.stats().used_bytes, 0);

        let (range, _) = meshes.upload(&pattern(1, 2048)).unwrap();
        meshes.rig.flush();
        assert_eq!(range.page(), 0);
        assert!(meshes.draw(&range)() == pattern(1, 2048));
    });
}

#[test]
fn a_range_is_reused_only_after_the_last_frame_that_drew_it() {
    on_device(|gpu| {
        let mut meshes = Meshes::new(Rig::new(gpu, &small()), 1024, 1024);
        let (range, _) = meshes.upload(&[1; 1024]).unwrap();
        meshes.rig.flush();

        let gate = Gate::close(gpu, gpu.graphics);
        let drawn = meshes.draw(&range);
        meshes.free(range);
        for _ in 0..3 {
            let refused = meshes.upload(&[2; 1024]);
            assert!(matches!(refused, Err(MegabufferError::Full { .. })));
            meshes.rig.frame();
        }
        assert_eq!(meshes.megabuffer.stats().retiring_bytes, 1024);
        drop(gate);
        meshes.rig.frame();
        let (range, ticket) = meshes.upload(&[2; 1024]).unwrap();
        meshes.rig.wait_for(ticket);
        assert_eq!(
            (drawn(), meshes.draw(&range)()),
            (vec![1; 1024], vec![2; 1024])
        );
    });
}

#[test]
fn a_range_freed_in_mid_upload_waits_for_the_copy_and_stops_the_rest() {
    let counts = on_device(|gpu| {
        let mut meshes = Meshes::new(Rig::new(gpu, &small()), 1 << 20, 1 << 20);
        let gate = Gate::close(gpu, meshes.rig.copy_queue());
        let (range, _) = meshes.upload(&vec![1; 1 << 20]).unwrap();
        meshes.rig.frame();
        meshes.free(range);
        for _ in 0..3 {
            meshes.rig.frame();
            if meshes.rig.transfer.is_dedicated() {
                // The frames finish, so only the copy keeps the range.
                gpu.run(gpu.graphics, |_| ());
            }
        }
        assert!(matches!(
            meshes.allocate(1, 1),
            Err(MegabufferError::Full { .. })
        ));
        drop(gate);
        meshes.rig.flush();
        assert_eq!(meshes.allocate(1 << 20, 1).unwrap().offset(), 0);
    });
    if let Some(counts) = counts {
        assert_eq!(counts.get("transfer_bytes"), NORMAL_RING as u64);
    }
}

#[test]
fn a_refused_upload_takes_no_range_and_an_aligned_one_is_filled_in_place() {
    on_device(|gpu| {
        let mut meshes = Meshes::new(Rig::new(gpu, &small()), 1 << 16, 1 << 16);
        let _ = meshes.upload(&[1; NORMAL_RING - 5]).unwrap();
        let before = meshes.megabuffer.stats();
        assert_eq!(meshes.upload(&[1; 64]).unwrap_err(), Busy::Ring.into());
        assert_eq!(meshes.megabuffer.stats(), before);

        let range = meshes.allocate(100, 1000).unwrap();
        assert_eq!(range.offset(), 14_000);
        let ticket = (meshes.rig).upload(Way::InPlace, (&range).into(), &[3; 100], Lane::Urgent);
        meshes.rig.wait_for(ticket);
        assert_eq!(meshes.draw(&range)(), [3; 100]);
    });
}

/// A renderer in small: frames are in flight while their meshes are replaced, in a tight space.
#[test]
fn every_frame_draws_whole_meshes_with_either_queue_delayed() {
    on_devices(&either_queue_delayed(), |gpu| {
        let mut meshes = Meshes::new(Rig::new(gpu, &small()), 32 << 10, 64 << 10);
        let mesh = |seed: usize| pattern(seed, 8 + seed * 7919 % 14_000);
        let (mut pending, mut frames) = (Vec::new(), std::collections::VecDeque::new());
        let (mut next, mut drawn) = (0, 0);
        while drawn < 60 {
            match meshes.upload(&mesh(next)) {
                Ok((range, _)) if next % 4 == 3 => meshes.free(range),
                Ok((range, ticket)) => pending.push((range, ticket, next)),
                Err(MegabufferError::Full { .. } | MegabufferError::Busy(_)) => {
                    std::thread::sleep(std::time::Duration::from_micros(300));
                }
                Err(error) => panic!("{error}"),
            }
            next += 1;
            let is_ready = |it: &mut (_, Ticket, _)| meshes.rig.transfer.is_ready(it.1);
            for (range, _, seed) in pending.extract_if(.., is_ready).collect::<Vec<_>>() {
                frames.push_back((meshes.draw(&range), seed));
                meshes.free(range);
                drawn += 1;
            }
            meshes.rig.frame();
            let finished = frames.len().saturating_sub(if drawn < 60 { 8 } else { 0 });
            for (picture, seed) in frames.drain(..finished) {
                assert!(picture() == mesh(seed), "mesh {seed}");
            }
        }
        pending.into_iter().for_each(|it| meshes.free(it.0));
        meshes.rig.flush();
        for _ in 0..2 {
            let _ = meshes.allocate(32 << 10, 1).unwrap();
        }
    });
}
