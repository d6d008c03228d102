//! From a file's bytes to its models, nodes, layers and palette.

use hashbrown::{HashMap, HashSet};

use crate::ReadError;
use crate::cursor::Cursor;
use crate::limits::{MAX_MODEL_SIZE, MAX_RECORDS, check_file_size};
use crate::material::Material;
use crate::node::{Content, Node};
use crate::palette::Palette;

/// `VOX ` and the version.
const SIGNATURE_BYTES: usize = 8;

/// A tag, the length of the chunk's content, and the length of its children.
const CHUNK_HEADER_BYTES: usize = 12;

/// One of the file's models, still in the file's bytes.
pub(crate) struct Grid<'a> {
    pub(crate) size: [i32; 3],
    /// Each is x, y, z and a colour index.
    pub(crate) voxels: &'a [[u8; 4]],
}

/// What a file holds. Nothing in it has been checked against anything else, because chunks come in
/// any order.
#[derive(Default)]
pub(crate) struct Document<'a> {
    pub(crate) version: i32,
    pub(crate) grids: Vec<Grid<'a>>,
    pub(crate) nodes: HashMap<i32, Node<'a>>,
    pub(crate) hidden_layers: HashSet<i32>,
    pub(crate) palette: Palette,
    latest_size: Option<[i32; 3]>,
    records: usize,
}

/// Where a chunk's parts end in the file.
struct Frame {
    tag: [u8; 4],
    content_end: usize,
    children_end: usize,
}

impl Frame {
    fn at(file: &[u8], offset: usize) -> Result<Self, ReadError> {
        let length = file.len() as u64;
        let content_start = (offset + CHUNK_HEADER_BYTES) as u64;
        let Some(&[tag, content, children]) = file
            .get(offset..)
            .and_then(|rest| rest.as_chunks().0.first_chunk())
        else {
            let needed = content_start;
            return Err(ReadError::Truncated { length, needed });
        };
        let content_end = content_start + u64::from(u32::from_le_bytes(content));
        let needed = content_end + u64::from(u32::from_le_bytes(children));
        if needed > length {
            return Err(ReadError::Truncated { length, needed });
        }
        Ok(Self {
            tag,
            content_end: content_end as usize,
            children_end: needed as usize,
        })
    }
}

impl<'a> Document<'a> {
    pub(crate) fn parse(file: &'a [u8]) -> Result<Self, ReadError> {
        check_file_size(file.len() as u64)?;
        let agrees = |skip, text: &[u8]| file.iter().skip(skip).zip(text).all(|(a, b)| a == b);
        if !agrees(0, b"VOX ") || !agrees(SIGNATURE_BYTES, b"MAIN") {
            return Err(ReadError::NotMagicaVoxel);
        }
        let main = Frame::at(file, SIGNATURE_BYTES)?;
        let mut document = Self {
            version: i32::from_le_bytes(file.as_chunks().0[1]),
            ..Self::default()
        };
        // Some writers understate the length of MAIN, so chunks after its end count too.
        let mut offset = main.content_end;
        while offset < main.children_end || offset + CHUNK_HEADER_BYTES <= file.len() {
            let frame = Frame::at(file, offset)?;
            let content = &file[offset + CHUNK_HEADER_BYTES..frame.content_end];
            document.add_chunk(frame.tag, offset, content)?;
            offset = frame.children_end;
        }
        Ok(document)
    }

    fn add_chunk(
        &mut self,
        tag: [u8; 4],
        offset: usize,
        content: &'a [u8],
    ) -> Result<(), ReadError> {
        let fields = &mut Cursor::new(tag, offset, content);
        match &tag {
            b"SIZE" => self.set_size(fields),
            b"XYZI" => self.add_grid(fields),
            b"nTRN" => self.add_node(fields, Content::parse_transform),
            b"nGRP" => self.add_node(fields, Content::parse_group),
            b"nSHP" => self.add_node(fields, Content::parse_shape),
            b"LAYR" => self.add_layer(fields),
            b"RGBA" => {
                let (entries, []) = content.as_chunks() else {
                    return Err(fields.damaged("it ends in the middle of a colour"));
                };
                self.palette.overwrite(entries);
                Ok(())
            }
            b"MATL" | b"MATT" => {
                let parse = if &tag == b"MATL" {
                    Material::parse
                } else {
                    Material::parse_early
                };
                // A damaged material moves no voxel, so it is no reason to refuse the file.
                if let (Ok(index), Ok(material)) = (fields.integer(), parse(fields)) {
                    self.palette.set_material(index, material);
                }
                Ok(())
            }
            b"TDCZ" => Err(ReadError::TeardownCompression),
            // IMAP is among these: it orders the editor's swatches, not the voxels' indices.
            _ => Ok(()),
        }
    }

    fn set_size(&mut self, fields: &mut Cursor<'a>) -> Result<(), ReadError> {
        let size = [fields.integer()?, fields.integer()?, fields.integer()?];
        if size.iter().any(|&side| side < 0) {
            return Err(fields.damaged("a size is negative"));
        } else if size.iter().any(|&side| side > MAX_MODEL_SIZE) {
            return Err(ReadError::ModelTooLarge { size });
        }
        self.latest_size = Some(size);
        Ok(())
    }

    fn add_grid(&mut self, fields: &mut Cursor<'a>) -> Result<(), ReadError> {
        let size = self
            .latest_size
            .ok_or_else(|| fields.damaged("no SIZE chunk comes before it"))?;
        let voxels = fields.list()?;
        self.grids.push(Grid { size, voxels });
        self.count_records(1)
    }

    fn add_node(
        &mut self,
        fields: &mut Cursor<'a>,
        parse: fn(&mut Cursor<'a>) -> Result<Content<'a>, ReadError>,
    ) -> Result<(), ReadError> {
        let (id, hidden) = (fields.integer()?, fields.is_hidden()?);
        let content = parse(fields).unwrap_or_else(Content::Damaged);
        if let Content::Group { members } = content {
            self.count_records(members.len())?;
        }
        self.nodes.insert(id, Node { hidden, content });
        self.count_records(1)
    }

    fn add_layer(&mut self, fields: &mut Cursor<'a>) -> Result<(), ReadError> {
        let id = fields.integer()?;
        if fields.is_hidden()? {
            self.hidden_layers.insert(id);
        } else {
            self.hidden_layers.remove(&id);
        }
        self.count_records(1)
    }

    fn count_records(&mut self, more: usize) -> Result<(), ReadError> {
        self.records += more;
        if self.records > MAX_RECORDS {
            return Err(ReadError::TooManyRecords);
        }
        Ok(())
    }
}
