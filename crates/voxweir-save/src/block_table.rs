//! The table of blocks, which gives the numbers in records their names and their last looks.

use rusqlite::{Connection, params};
use voxweir_voxel::{Block, BlockId, BlockRegistry, LookDecoder, Opacity};

use crate::SaveError;
use crate::error::OrSaveError;
use crate::metadata::checked;
use crate::schema::Format;

struct Row {
    id: u16,
    name: String,
    colour: u32,
    opacity: u8,
    look: Vec<u8>,
}

impl Row {
    fn of(id: u16, block: &Block) -> Self {
        Self {
            id,
            name: block.name().into(),
            colour: u32::from_be_bytes(block.colour()),
            opacity: match block.opacity() {
                Opacity::Invisible => 0,
                Opacity::Translucent => 1,
                Opacity::Opaque => 2,
            },
            look: block.look_bytes(),
        }
    }

    fn checksum(&self) -> u32 {
        let fields = [
            &self.id.to_le_bytes()[..],
            &self.colour.to_be_bytes(),
            &[self.opacity],
            self.name.as_bytes(),
            &self.look,
        ];
        crc32fast::hash(&fields.concat())
    }

    fn to_block(&self, looks: &mut LookDecoder) -> Option<Block> {
        let opacities = [Opacity::Invisible, Opacity::Translucent, Opacity::Opaque];
        let opacity = *opacities.get(usize::from(self.opacity))?;
        looks.decode(
            Block::plain(&self.name, self.colour.to_be_bytes(), opacity),
            &self.look,
        )
    }
}

/// The blocks are only remembered, so that a program may give them other looks.
pub(crate) fn read(connection: &Connection, format: Format) -> Result<BlockRegistry, SaveError> {
    let query = match format {
        Format::One => "SELECT id, name, colour, opacity, x'', checksum FROM blocks ORDER BY id",
        Format::Two => "SELECT id, name, colour, opacity, look, checksum FROM blocks ORDER BY id",
    };
    checked("block names", || {
        let (mut blocks, mut looks) = (BlockRegistry::new(), LookDecoder::default());
        let mut statement = connection.prepare(query)?;
        for columns in statement.query_map([], |row| row.try_into())? {
            let (id, name, colour, opacity, look, checksum): (_, _, _, _, _, u32) = columns?;
            let mut row = Row {
                id,
                name,
                colour,
                opacity,
                look,
            };
            if row.checksum() != checksum {
                return Ok(None);
            }
            // Format 1 knew nothing of states, so two of its names may differ only in the order of keys.
            while format == Format::One
                && blocks.find(&row.name).is_some_and(|other| other.get() < id)
            {
                row.name += &format!("#{id}");
            }
            let block = row.to_block(&mut looks);
            if block.is_none_or(|block| blocks.remember(&block) != Ok(BlockId::new(id))) {
                return Ok(None);
            }
        }
        let total: u32 = connection.query_one("SELECT blocks FROM totals", [], |row| row.get(0))?;
        Ok((total as usize == blocks.as_slice().len()).then_some(blocks))
    })
}

/// Stores each block that is new, or looks other than it does in `stored`.
pub(crate) fn write(
    connection: &Connection,
    stored: &[Block],
    blocks: &[Block],
) -> Result<(), SaveError> {
    let mut insert = connection
        .prepare_cached("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)")
        .or_save_error()?;
    for (id, block) in (0..=u16::MAX).zip(blocks) {
        if stored.get(usize::from(id)) != Some(block) {
            let row = Row::of(id, block);
            let columns = params![
                id,
                row.name,
                row.colour,
                row.opacity,
                row.look,
                row.checksum()
            ];
            insert.execute(columns).or_save_error()?;
        }
    }
    if blocks.len() > stored.len() {
        let total = connection.execute("UPDATE totals SET blocks = ?", [blocks.len() as u32]);
        total.or_save_error()?;
    }
    Ok(())
}
