//! The app's parser of edit scripts, from bytes to commands.

#![no_main]

#[allow(dead_code, unused_imports, reason = "the app uses the rest")]
#[path = "../../crates/voxweir/src/script/mod.rs"]
mod script;

use std::io::Read;

use voxweir_fuzz::with_peak_bytes;
use voxweir_voxel::BlockPos;

use crate::script::{BlockName, Command, Lines, as_utf8};

const AXES: [char; 3] = ['x', 'y', 'z'];
const MAX_MESSAGE_CHARACTERS: usize = 200;

/// The lines, up to and including one that is refused, which is `None`.
fn lines_of(bytes: &[u8], piece_bytes: usize) -> Vec<Option<String>> {
    let (mut lines, mut all) = (Lines::default(), Vec::new());
    // The decoder too gets the bytes in two reads, split anywhere.
    let (early, late) = bytes.split_at(piece_bytes.min(bytes.len()));
    let mut utf8 = Vec::new();
    as_utf8(early.chain(late)).read_to_end(&mut utf8).unwrap();
    for piece in utf8.chunks(piece_bytes).map(Some).chain([None]) {
        match piece {
            Some(piece) => lines.push(piece),
            None => lines.end(),
        }
        while let Some(line) = lines.pop() {
            all.push(line.ok());
            if all.last() == Some(&None) {
                return all;
            }
        }
    }
    all
}

/// A line that means `command`, unless a word of it holds every kind of closing quote.
fn written(command: &Command<'_>) -> Option<String> {
    let word = |word: &str| {
        let quotes = [['"', '"'], ['\'', '\''], ['“', '”'], ['‘', '’']];
        let [open, close] = quotes.into_iter().find(|pair| !word.contains(pair[1]))?;
        Some(format!("{open}{word}{close}"))
    };
    let block = |block| match block {
        BlockName::Named(name) => word(name),
        BlockName::Colour([r, g, b]) => Some(format!("#{r:02x}{g:02x}{b:02x}")),
    };
    let at = |position: BlockPos| {
        assert!(position.is_within_limit());
        format!("{} {} {}", position.x, position.y, position.z)
    };
    Some(match *command {
        Command::Set(position, name) => format!("set {} {}", at(position), block(name)?),
        Command::Box(blocks, name) => {
            let (max, min) = (at(blocks.max()), at(blocks.min()));
            format!("box {max} {min} {}", block(name)?)
        }
        Command::Sphere(centre, radius, name) => {
            format!("sphere {} {radius} {}", at(centre), block(name)?)
        }
        Command::Stamp(path, offset) => {
            format!("stamp {} {}", word(path.to_str()?)?, at(offset.into()))
        }
        Command::Replace(blocks, [old, new]) => {
            let (max, min) = (at(blocks.max()), at(blocks.min()));
            format!("replace {max} {min} {} {}", block(old)?, block(new)?)
        }
        Command::Copy(blocks) => format!("copy {} {}", at(blocks.max()), at(blocks.min())),
        Command::Turn { quarters, axis } => format!("turn {} {}", 90 * quarters, AXES[axis]),
        Command::Mirror { axis } => format!("mirror {}", AXES[axis]),
        Command::Paste {
            at: corner,
            skips_air,
        } => {
            format!(
                "paste {} {}",
                at(corner),
                if skips_air { "no-air" } else { "" }
            )
        }
        Command::Undo => "undo".to_owned(),
        Command::Redo => "redo".to_owned(),
        Command::Flush => "flush".to_owned(),
    })
}

fn check_line(line: &str) {
    assert!(!line.contains(['\n', '\r']));
    match Command::parse(line) {
        Ok(None) => {}
        Ok(Some(command)) => {
            if let Some(line) = written(&command) {
                assert_eq!(Command::parse(&line).unwrap(), Some(command));
            }
        }
        Err(error) => {
            let message = format!("{error:#}");
            assert!(message.chars().count() <= MAX_MESSAGE_CHARACTERS);
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [piece_bytes, bytes @ ..] = input else {
        return;
    };
    // Now and then the script is made long enough to pass the limit on a line. That is slow, so a
    // checksum decides, which a change to such an input is unlikely to keep.
    let (bytes, piece_bytes) = match crc32fast::hash(input) % 1024 {
        0 => (bytes[..bytes.len().min(200)].repeat(200), 1000),
        _ => (bytes.to_vec(), usize::from(*piece_bytes) + 1),
    };
    let (lines, peak) = with_peak_bytes(|| lines_of(&bytes, piece_bytes));
    assert!(
        peak <= 10_000 + 64 * bytes.len() as u64,
        "it took {peak} bytes"
    );
    assert_eq!(lines, lines_of(&bytes, usize::MAX));
    lines.iter().flatten().for_each(|line| check_line(line));

    // The same text has the same lines in every encoding.
    let text = String::from_utf8_lossy(&bytes);
    let text = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
    let in_utf8 = lines_of(text.as_bytes(), piece_bytes);
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(lines_of(&utf16, piece_bytes), in_utf8);
    }
});
