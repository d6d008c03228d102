//! The columns of an exported CSV file.

use clap::ValueEnum;
use voxweir_anvil::vanilla::untinted;
use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry};
use voxweir_world::light::Light;

use crate::cli::Column;

/// Writes rows. The cells that depend only on the block are made once for each kind.
pub(super) struct Rows {
    parts: Vec<Part>,
}

/// One or more cells, with the comma or the line ending after each.
enum Part {
    Coordinate { axis: usize, ending: u8 },
    Light { level: fn(Light) -> u8, ending: u8 },
    ByBlock(Vec<String>),
}

pub(super) fn header(columns: &[Column]) -> String {
    let values = columns.iter().filter_map(Column::to_possible_value);
    let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
    names.join(",") + "\n"
}

impl Rows {
    pub(super) fn new(columns: &[Column], blocks: &BlockRegistry, is_minecraft: bool) -> Self {
        let (mut parts, blocks) = (Vec::new(), blocks.as_slice());
        for (index, column) in columns.iter().enumerate() {
            let ending = if index + 1 == columns.len() {
                b'\n'
            } else {
                b','
            };
            let cell: fn(&Block) -> String = match column {
                Column::X | Column::Y | Column::Z => {
                    let axis = *column as usize - Column::X as usize;
                    parts.push(Part::Coordinate { axis, ending });
                    continue;
                }
                Column::Sky | Column::Light => {
                    let level = match column {
                        Column::Sky => Light::sky,
                        _ => Light::brightest_block,
                    };
                    parts.push(Part::Light { level, ending });
                    continue;
                }
                Column::R => |block| block.colour()[0].to_string(),
                Column::G => |block| block.colour()[1].to_string(),
                Column::B => |block| block.colour()[2].to_string(),
                Column::Block if is_minecraft => |block| as_text(&untinted(block.name())),
                Column::Block => |block| as_text(block.name()),
            };
            let cells = blocks
                .iter()
                .map(|block| format!("{}{}", cell(block), char::from(ending)));
            match parts.last_mut() {
                Some(Part::ByBlock(earlier)) => {
                    earlier
                        .iter_mut()
                        .zip(cells)
                        .for_each(|(all, cell)| *all += &cell);
                }
                _ => parts.push(Part::ByBlock(cells.collect())),
            }
        }
        Self { parts }
    }

    pub(super) fn write(
        &self,
        position: BlockPos,
        block: BlockId,
        light: Light,
        rows: &mut Vec<u8>,
    ) {
        for part in &self.parts {
            let (number, ending) = match *part {
                Part::Coordinate { axis, ending } => (position.to_array()[axis], ending),
                Part::Light { level, ending } => (level(light).into(), ending),
                Part::ByBlock(ref cells) => {
                    rows.extend_from_slice(cells[usize::from(block.get())].as_bytes());
                    continue;
                }
            };
            rows.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            rows.push(ending);
        }
    }
}

/// A cell as RFC 4180 has it, with an apostrophe before what a spreadsheet would run as a formula.
fn as_text(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    let text = format!("{}{name}", if is_formula { "'" } else { "" });
    // Spreadsheets in many languages also split at a semicolon or a tab.
    if text.is_empty() || text.contains([',', '"', '\r', '\n', ';', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text() {
        let names = [
            "stone",
            "#ff0000",
            "stairs[a=1,b=2]",
            "a \"b\"",
            "=1+1",
            " @x,y",
            "a;=1",
            "",
        ];
        insta::assert_snapshot!(names.map(as_text).join("|"), @r##"stone|#ff0000|"stairs[a=1,b=2]"|"a ""b"""|'=1+1|"' @x,y"|"a;=1"|"""##);
    }
}
