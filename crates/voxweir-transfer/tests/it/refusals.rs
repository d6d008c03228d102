//! Bad input gets an error that names the cause, and loses nothing.

use ash::vk;
use insta::assert_snapshot;
use voxweir_transfer::{
    BufferDestination, Busy, Image, ImageDestination, InvalidUpload, Lane, Megabuffer,
    MegabufferOptions, Queue, TexelBlock, TransferError, TransferOptions, UploadError,
};

use crate::rig::{NORMAL_RING, Rig, URGENT_RING, WAYS, Way, at, on_device, read, small};
use crate::texture::LAYOUT;

#[test]
fn invalid_options_are_named() {
    on_device(|gpu| {
        let refusal = |change: fn(&mut TransferOptions)| {
            let mut options = small();
            change(&mut options);
            Rig::on(gpu, gpu.transfer, &options).err().unwrap()
        };
        assert_snapshot!(refusal(|it| it.staging_bytes = 4095), @"invalid options: staging_bytes must be at least 4096");
        assert_snapshot!(refusal(|it| it.max_bytes_per_frame = 0), @"invalid options: max_bytes_per_frame and max_urgent_bytes_per_frame must be at least 256");
        assert_snapshot!(refusal(|it| it.max_backlog_uploads = 0), @"invalid options: max_backlog_uploads must be at least 1");
        assert_eq!(
            refusal(|it| it.staging_bytes = usize::MAX),
            TransferError::OutOfMemory
        );
        let same_family = Rig::on(gpu, Some(gpu.graphics), &small()).err().unwrap();
        assert_snapshot!(same_family, @"invalid options: the dedicated queue must not be of the graphics family");

        let rig = Rig::new(gpu, &small());
        let refusal = |change: fn(&mut MegabufferOptions)| {
            let mut options = MegabufferOptions::default();
            change(&mut options);
            // SAFETY: it is never used.
            unsafe { Megabuffer::new(&rig.transfer, options) }.unwrap_err()
        };
        assert_snapshot!(refusal(|it| it.alignment = 0), @"invalid options: alignment must be at least 1");
        assert_snapshot!(refusal(|it| it.max_bytes = 15), @"invalid options: page_bytes and max_bytes must be at least the alignment");
        assert_snapshot!(refusal(|it| it.page_bytes = 1 << 32), @"invalid options: page_bytes must be under 4 GiB");
    });
}

#[test]
fn invalid_destinations_are_refused_before_anything_is_staged() {
    on_device(|gpu| {
        let mut rig = Rig::new(gpu, &small());
        let extent = vk::Extent3D::default().width(10).height(8).depth(1);
        let image = |block| Image::new(vk::Image::null(), extent, block);
        let (rgba, bc7) = (
            image(TexelBlock::uncompressed(4)),
            image(TexelBlock::compressed(16, 4, 4)),
        );
        let mut refusal = |to: ImageDestination| {
            let errors = WAYS.map(|way| rig.try_upload(way, to.into(), &[0; 16], Lane::Normal));
            assert!(errors.iter().all(|error| *error == errors[0]));
            errors[0].clone().unwrap_err()
        };
        assert_snapshot!(refusal(rgba.replace(0, 0..2, LAYOUT)), @"the image region holds 640 bytes, but 16 were given");
        assert_snapshot!(refusal(rgba.replace(4, 0..4, LAYOUT)), @"the region lies outside its destination");
        assert_snapshot!(refusal(bc7.update(0, 0..1, [2, 0, 0], [4, 4, 1], LAYOUT)), @"the image region does not start and end on texel blocks");
        assert_snapshot!(refusal(bc7.replace(2, 0..1, vk::ImageLayout::UNDEFINED)), @"an image cannot be left in an undefined layout");
        for x in [7, u32::MAX] {
            let past_the_edge = rgba.update(0, 0..1, [x, 0, 0], [4, 1, 1], LAYOUT);
            assert_eq!(refusal(past_the_edge), InvalidUpload::OutOfBounds.into());
        }
        for (bytes, side) in [(0, 1), (5, 1), (16, 0)] {
            let to = image(TexelBlock::compressed(bytes, side, side)).replace(0, 0..1, LAYOUT);
            assert_eq!(refusal(to), InvalidUpload::TexelBlock.into());
        }
        let overflowing = BufferDestination::new(vk::Buffer::null(), u64::MAX).into();
        let refused = rig.try_upload(Way::Copy, overflowing, &[0], Lane::Normal);
        assert_eq!(refused, Err(InvalidUpload::OutOfBounds.into()));
        assert_snapshot!(
            rig.transfer.reserve(URGENT_RING + 1, Lane::Urgent).unwrap_err(),
            @"a slice of 4097 bytes can never fit; this lane lends at most 4096"
        );
        rig.flush();
        assert_eq!(rig.transfer.stats().batches, 0);
    });
}

#[test]
fn a_full_backlog_hands_the_source_back() {
    on_device(|gpu| {
        let buffer = gpu.buffer(2000);
        let mut options = small();
        (options.max_backlog_bytes, options.max_backlog_uploads) = (1000, 2);
        let mut rig = Rig::new(gpu, &options);
        // An empty backlog takes any size; then the bytes are the limit, and then the count.
        for accepted in [&[2000][..], &[10, 10]] {
            for &len in accepted {
                (rig.try_upload(Way::Stream, at(&buffer, 0), &vec![1; len], Lane::Normal)).unwrap();
            }
            // SAFETY: the buffer outlives the rig.
            let refused = unsafe { rig.transfer.stream(at(&buffer, 0), [7], Lane::Normal) };
            let refused = refused.unwrap_err();
            assert_eq!(*refused.reason(), Busy::Backlog.into());
            assert_eq!(refused.into_inner(), [7]);
            // These would have to wait in the backlog too, since they overlap it.
            for way in [Way::Copy, Way::InPlace] {
                let refused = rig.try_upload(way, at(&buffer, 0), &[7], Lane::Normal);
                assert_eq!(refused, Err(Busy::Backlog.into()));
            }
            rig.flush();
        }
    });
}

#[test]
fn a_lent_slice_makes_flush_and_shutdown_fail_rather_than_hang_or_dangle() {
    on_device(|gpu| {
        let buffer = gpu.buffer(2 * NORMAL_RING);
        let mut options = small();
        options.max_backlog_uploads = 1;
        let mut rig = Rig::new(gpu, &options);
        let mut slice = rig.transfer.reserve(NORMAL_RING, Lane::Normal).unwrap();
        rig.upload(
            Way::Stream,
            at(&buffer, 0),
            &[1; 2 * NORMAL_RING],
            Lane::Normal,
        );
        let stuck = rig.transfer.flush(&mut rig.graphics).unwrap_err();
        assert_snapshot!(stuck, @"staging slices are still lent out (1); upload or drop them first");
        assert_eq!(rig.shutdown(), Err(stuck));

        // This has to land after the upload that it is holding up, in a backlog that is full.
        slice.fill_remaining(2);
        // SAFETY: the buffer outlives the rig, and is read only after the flush.
        unsafe { rig.transfer.upload_staged(at(&buffer, 1), slice.commit()) }.unwrap();
        rig.flush();
        assert_eq!(read(gpu, &buffer, 0, 3), [1, 2, 2]);

        rig.shutdown().unwrap();
        for way in WAYS {
            let late = rig.try_upload(way, at(&buffer, 0), &[1], Lane::Normal);
            assert_eq!(late, Err(UploadError::Device(TransferError::ShutDown)));
        }
        assert_eq!(
            rig.transfer.flush(&mut rig.graphics),
            Err(TransferError::ShutDown)
        );
    });
}

#[test]
fn another_transfers_slice_and_another_queue_are_refused() {
    on_device(|gpu| {
        let buffer = gpu.buffer(4);
        let (mut ours, mut theirs) = (Rig::new(gpu, &small()), Rig::new(gpu, &small()));
        let mut slice = theirs.transfer.reserve(4, Lane::Normal).unwrap();
        slice.fill_remaining(5);
        // SAFETY: the buffer outlives both rigs, and is read only after the flush.
        unsafe {
            let refused =
                (ours.transfer.upload_staged(at(&buffer, 0), slice.commit())).unwrap_err();
            assert_snapshot!(refused, @"the slice was not reserved from this transfer");
            (theirs
                .transfer
                .upload_staged(at(&buffer, 0), refused.into_inner()))
            .unwrap();
        }
        theirs.flush();
        assert_eq!(read(gpu, &buffer, 0, 4), [5; 4]);

        // SAFETY: nothing is submitted to it.
        let mut stranger = unsafe { Queue::new(vk::Queue::null(), gpu.graphics.family) };
        assert_eq!(
            ours.transfer.submit(&mut stranger),
            Err(TransferError::WrongQueue)
        );
    });
}
