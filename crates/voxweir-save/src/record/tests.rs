use super::*;

const KEY: ChunkKey = ChunkKey::new(3, [-1, 2, 1 << 20]);

/// Each width, with short records, and with no attachment, an empty one and a short one.
/// Every other one has game data.
fn samples() -> impl Iterator<Item = (Chunk, Vec<u8>)> {
    let attachments = [
        None,
        Attachment::new([]).ok(),
        Attachment::new([7; 40]).ok(),
    ];
    let chunks = [1, 2, 3, 11, 17, 300].into_iter().flat_map(move |kinds| {
        let chunk = Chunk::from_fn(|voxel| BlockId::new(voxel.index().min(kinds - 1) as u16));
        attachments
            .clone()
            .map(|it| chunk.clone().with_attachment(it))
    });
    chunks.enumerate().map(|(number, mut chunk)| {
        if number % 2 == 1 {
            chunk.set_chunk_data(vec![9; number % 4 - 1]).unwrap();
            for index in [0, number, CHUNK_VOLUME - 1] {
                let voxel = VoxelPos::from_index(index);
                chunk.set_block_data(voxel, index.to_string()).unwrap();
            }
        }
        let mut record = vec![1, 2, 3];
        encode(KEY, &chunk, &mut record);
        (chunk, record)
    })
}

fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

#[test]
fn a_record_is_its_chunk_under_its_own_key_and_blocks_only() {
    for (chunk, record) in samples() {
        let needed = usize::from(chunk.highest_block().get()) + 1;
        assert_eq!(decode(KEY, &record, needed), Ok(chunk));
        assert_eq!(decode(KEY, &record, needed - 1), Err(Fault::UnknownBlock));
        assert_eq!(
            decode(KEY.offset([0, 1, 0]), &record, needed),
            Err(Fault::Key)
        );
    }
}

#[test]
fn the_bytes_are_as_specified() {
    let mut record = Vec::new();
    encode(KEY, &Chunk::uniform(BlockId::new(0x0102)), &mut record);
    let expected = [
        3, 255, 255, 255, 255, 2, 0, 0, 0, 0, 0, 16, 0, 0, 1, 0, 2, 1,
    ];
    assert_eq!(record, sealed(&expected));

    let chunk = Chunk::AIR.with_attachment(Attachment::new([7, 8]).ok());
    encode(KEY, &chunk, &mut record);
    let body = [0x80, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 0x20, 7, 8];
    assert_eq!(record, sealed(&[&expected[..KEY_BYTES], &body].concat()));
}

#[test]
fn game_data_is_as_specified_and_is_refused_if_it_breaks_a_rule() {
    let decoded = |parts: &[&[u8]]| {
        let mut record = [&encode_key(KEY), &[0x40, 1, 0, 0, 0][..]].concat();
        append_section(&parts.concat(), &mut record);
        decode(KEY, &sealed(&record), 1)
    };
    let chunk = decoded(&[&[1, 0, 0, 0], b"c", &[33, 4, 2, 0], b"ab"]).unwrap();
    assert_eq!(chunk.chunk_data(), b"c");
    assert_eq!(chunk.block_data(VoxelPos::new(1, 1, 1)), b"ab");

    // Zeros compress as far as anything can.
    let (none, zeros) = (&[0; 4][..], vec![0; GameData::MAX_CHUNK_BYTES + 1]);
    assert!(decoded(&[&[0, 0, 16, 0], &zeros[1..]]).is_ok());
    assert!(decoded(&[none, &[0, 0, 0, 64], &zeros[..16_384]]).is_ok());
    for parts in [
        &[none][..],
        &[&[1, 0, 16, 0], &zeros],
        &[none, &[0, 0, 1, 64], &zeros[..16_385]],
        &[none, &[0, 128, 1, 0, 7]],
        &[none, &[5, 0, 1, 0, 7], &[6, 0, 0, 0]],
        &[none, &[5, 0, 1, 0, 7], &[5, 0, 1, 0, 7]],
        &[none, &[5, 0, 2, 0, 7]],
    ] {
        assert_eq!(decoded(parts), Err(Fault::Malformed));
    }
}

#[test]
fn an_attachment_is_refused_past_the_limit_or_if_its_length_is_wrong() {
    let most = Attachment::MAX_BYTES;
    for (claimed, held) in [(most, most), (most + 1, most + 1), (!0, 9), (8, 9), (10, 9)] {
        let block = lz4_flex::block::compress(&vec![1; held]);
        let lengths = [claimed, block.len()].map(|length| (length as u32).to_le_bytes());
        let parts = [
            &encode_key(KEY),
            &[0x80, 1, 0, 0, 0][..],
            lengths.as_flattened(),
            &block,
        ];
        let decoded = decode(KEY, &sealed(&parts.concat()), 1);
        let length = decoded.map(|chunk| chunk.attachment().map(<[u8]>::len));
        assert_eq!(
            length,
            if claimed == most {
                Ok(Some(most))
            } else {
                Err(Fault::Malformed)
            }
        );
    }
}

#[test]
fn every_prefix_is_refused_even_with_a_matching_checksum() {
    for (_, record) in samples() {
        for length in 0..record.len() {
            assert!(decode(KEY, &record[..length], 300).is_err());
            if length < record.len() - 4 {
                assert_eq!(
                    decode(KEY, &sealed(&record[..length]), 300),
                    Err(Fault::Malformed)
                );
            }
        }
    }
}

#[test]
fn every_changed_byte_is_noticed_and_cannot_make_an_unsound_chunk() {
    for (_, record) in samples() {
        for at in 0..record.len() {
            let mut changed = record.clone();
            changed[at] ^= 1 << (at % 8);
            assert_eq!(decode(KEY, &changed, 300), Err(Fault::Checksum));
            if let Ok(chunk) = decode(KEY, &sealed(&changed[..record.len() - 4]), 300) {
                assert!(VoxelPos::all().all(|voxel| chunk.get(voxel).get() < 300));
            }
        }
    }
}
