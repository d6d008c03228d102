//! Writes TIFF files byte by byte, since the `tiff` crate cannot write tiles or planes.

use crate::zlib::stored;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Unsigned = 1,
    Signed = 2,
    Float = 3,
}

pub(crate) const LZW: u32 = 5;
pub(crate) const DEFLATE: u32 = 8;
pub(crate) const PACK_BITS: u32 = 32_773;
pub(crate) const ZSTD: u32 = 50_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiff {
    pub(crate) size: [u32; 2],
    pub(crate) kind: Kind,
    pub(crate) bits: u32,
    /// A second or a fourth is alpha.
    pub(crate) bands: u32,
    pub(crate) is_planar: bool,
    pub(crate) is_big_endian: bool,
    /// Without one, it is in strips of three rows.
    pub(crate) tile: Option<[u32; 2]>,
    pub(crate) compression: u32,
    /// 1 for none, 2 for differences, 3 for differences of floating-point bytes.
    pub(crate) predictor: u32,
    pub(crate) no_data: Option<&'static str>,
    /// Tags to add or to replace, each with one number.
    pub(crate) overrides: &'static [(u16, u32)],
}

impl Tiff {
    fn ordered(self, number: u64, bytes: usize) -> Vec<u8> {
        let mut bytes = number.to_le_bytes()[..bytes].to_vec();
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    fn row(self, samples: &[f64], stride: usize) -> Vec<u8> {
        let width = self.bits as usize / 8;
        let word = |&sample: &f64| match (self.kind, self.bits) {
            (Kind::Float, 32) => (sample as f32).to_bits().into(),
            (Kind::Float, _) => sample.to_bits(),
            _ => sample as i64 as u64,
        };
        let mut words: Vec<u64> = samples.iter().map(word).collect();
        let mut word_bytes = width;
        if self.predictor == 3 {
            let planes = (0..width)
                .rev()
                .flat_map(|byte| words.iter().map(move |w| w >> (8 * byte)));
            (words, word_bytes) = (planes.collect(), 1);
        }
        if self.predictor > 1 {
            for index in (stride..words.len()).rev() {
                words[index] = words[index].wrapping_sub(words[index - stride]);
            }
        }
        words
            .iter()
            .flat_map(|&word| self.ordered(word, word_bytes))
            .collect()
    }

    fn compressed(self, bytes: Vec<u8>) -> Vec<u8> {
        match self.compression {
            LZW => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
                .encode(&bytes)
                .unwrap(),
            DEFLATE => stored(&bytes),
            PACK_BITS => bytes
                .chunks(128)
                .flat_map(|run| [&[run.len() as u8 - 1], run].concat())
                .collect(),
            // A frame of one raw block.
            ZSTD => [
                b"\x28\xb5\x2f\xfd\0\x38",
                &(bytes.len() << 3 | 1).to_le_bytes()[..3],
                &bytes,
            ]
            .concat(),
            _ => bytes,
        }
    }

    /// Each strip or tile. One that is all no-data is left out, as in a sparse file.
    fn pieces(self, sample: impl Fn(u32, u32) -> f64) -> Vec<Vec<u8>> {
        let [width, height] = self.size;
        let [across, down] = self.tile.unwrap_or([width, 3]);
        let stride = if self.is_planar { 1 } else { self.bands };
        let no_data: Option<f64> = self.no_data.and_then(|text| text.parse().ok());
        let mut pieces = Vec::new();
        for first_band in (0..self.bands).step_by(stride as usize) {
            for top in (0..height).step_by(down as usize) {
                for left in (0..width).step_by(across as usize) {
                    let bottom = if self.tile.is_some() {
                        top + down
                    } else {
                        height.min(top + down)
                    };
                    let row = |z: u32| -> Vec<f64> {
                        let at =
                            |n: u32| z.min(height - 1) * width + (left + n / stride).min(width - 1);
                        (0..across * stride)
                            .map(|n| sample(at(n), first_band + n % stride))
                            .collect()
                    };
                    let rows: Vec<_> = (top..bottom).map(row).collect();
                    let bytes = rows.iter().flat_map(|row| self.row(row, stride as usize));
                    let has_data = rows.iter().flatten().any(|&value| Some(value) != no_data);
                    pieces.push(if has_data {
                        self.compressed(bytes.collect())
                    } else {
                        Vec::new()
                    });
                }
            }
        }
        pieces
    }

    /// The file, from the sample at each pixel and band. Its directory comes first.
    pub(crate) fn file(self, sample: impl Fn(u32, u32) -> f64) -> Vec<u8> {
        const DIRECTORY_END: usize = 256;
        let (pieces, mut offsets, mut data) = (self.pieces(sample), Vec::new(), Vec::new());
        for piece in &pieces {
            offsets.push((DIRECTORY_END + data.len()) as u32);
            data.extend(piece);
        }
        let lengths = pieces.iter().map(|piece| piece.len() as u32).collect();
        let mut tags = std::collections::BTreeMap::from([
            (256, vec![self.size[0]]),
            (257, vec![self.size[1]]),
            (258, vec![self.bits]),
            (259, vec![self.compression]),
            (262, vec![if self.bands < 3 { 1 } else { 2 }]),
            (277, vec![self.bands]),
            (284, vec![1 + u32::from(self.is_planar)]),
            (317, vec![self.predictor]),
            (339, vec![self.kind as u32]),
        ]);
        match self.tile {
            Some([across, down]) => tags.extend([
                (322, vec![across]),
                (323, vec![down]),
                (324, offsets),
                (325, lengths),
            ]),
            None => tags.extend([(273, offsets), (278, vec![3]), (279, lengths)]),
        }
        tags.extend(self.bands.is_multiple_of(2).then(|| (338, vec![2])));
        tags.extend(
            self.overrides
                .iter()
                .map(|&(tag, number)| (tag, vec![number])),
        );

        let long = |&number: &u32| self.ordered(number.into(), 4);
        let numeric = tags.iter().map(|(&tag, numbers)| match numbers[..] {
            [short @ ..65_536] => (tag, 3, 1, self.ordered(short.into(), 2)),
            _ => (
                tag,
                4,
                numbers.len(),
                numbers.iter().flat_map(long).collect(),
            ),
        });
        let text = self
            .no_data
            .map(|text| (42_113, 2, text.len() + 1, format!("{text}\0").into_bytes()));
        let entries: Vec<(u16, u64, usize, Vec<u8>)> = numeric.chain(text).collect();
        let mut file = (if self.is_big_endian {
            b"MM\0*"
        } else {
            b"II*\0"
        })
        .to_vec();
        file.extend([long(&8), self.ordered(entries.len() as u64, 2)].concat());
        for (tag, kind, count, mut bytes) in entries {
            if bytes.len() > 4 {
                let offset = long(&((DIRECTORY_END + data.len()) as u32));
                data.extend(std::mem::replace(&mut bytes, offset));
            }
            bytes.resize(4, 0);
            let head = [(tag.into(), 2), (kind, 2), (count as u64, 4)];
            file.extend(
                head.into_iter()
                    .flat_map(|(number, bytes)| self.ordered(number, bytes)),
            );
            file.extend(bytes);
        }
        file.resize(DIRECTORY_END, 0);
        [file, data].concat()
    }
}
