//! One line's command.

use std::num::IntErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use voxweir_voxel::{BlockBox, BlockPos, COORDINATE_LIMIT};

use super::colour::colour;
use super::words::Words;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BlockName<'a> {
    Named(&'a str),
    Colour([u8; 3]),
}

#[derive(Debug, PartialEq)]
pub(crate) enum Command<'a> {
    Set(BlockPos, BlockName<'a>),
    Box(BlockBox, BlockName<'a>),
    Sphere(BlockPos, u32, BlockName<'a>),
    Stamp(&'a Path, [i32; 3]),
    /// The old block, and the new.
    Replace(BlockBox, [BlockName<'a>; 2]),
    Copy(BlockBox),
    /// The axes x, y and z are 0, 1 and 2.
    Turn {
        quarters: i32,
        axis: usize,
    },
    Mirror {
        axis: usize,
    },
    Paste {
        at: BlockPos,
        skips_air: bool,
    },
    Undo,
    Redo,
    Flush,
}

type Parser = for<'a> fn(&mut Words<'a>) -> Result<Command<'a>>;

/// Each command's name, what follows it, and its parser.
const COMMANDS: [(&str, &str, Parser); 12] = [
    ("set", " X Y Z BLOCK", |words| {
        Ok(Command::Set(position(words)?, block(words)?))
    }),
    ("box", " X0 Y0 Z0 X1 Y1 Z1 BLOCK", |words| {
        Ok(Command::Box(corners(words)?, block(words)?))
    }),
    ("sphere", " X Y Z R BLOCK", |words| {
        let centre = position(words)?;
        let radius = integer(words)?
            .try_into()
            .ok()
            .context("the radius is negative")?;
        Ok(Command::Sphere(centre, radius, block(words)?))
    }),
    (
        "stamp",
        " FILE.vox X Y Z` or `stamp \"MY FILE.vox\" X Y Z",
        |words| {
            Ok(Command::Stamp(
                Path::new(word(words)?),
                position(words)?.to_array(),
            ))
        },
    ),
    ("replace", " X0 Y0 Z0 X1 Y1 Z1 OLD NEW", |words| {
        Ok(Command::Replace(
            corners(words)?,
            [block(words)?, block(words)?],
        ))
    }),
    ("copy", " X0 Y0 Z0 X1 Y1 Z1", |words| {
        Ok(Command::Copy(corners(words)?))
    }),
    ("turn", " DEGREES` or `turn DEGREES AXIS", |words| {
        let quarters = quarters(word(words)?)?;
        let axis = words.pop_optional()?.map_or(Ok(1), axis)?;
        Ok(Command::Turn { quarters, axis })
    }),
    ("mirror", " AXIS", |words| {
        let axis = axis(word(words)?)?;
        Ok(Command::Mirror { axis })
    }),
    ("paste", " X Y Z` or `paste X Y Z no-air", |words| {
        let at = position(words)?;
        let option = words.pop_optional()?;
        if let Some(word) = option {
            let letters = word.replace(['-', '_', '–', '‑', ' '], "");
            ensure!(
                letters.eq_ignore_ascii_case("noair"),
                "{} is not an option",
                quoted(word)
            );
        }
        let skips_air = option.is_some();
        Ok(Command::Paste { at, skips_air })
    }),
    ("undo", "", |_| Ok(Command::Undo)),
    ("redo", "", |_| Ok(Command::Redo)),
    ("flush", "", |_| Ok(Command::Flush)),
];

impl<'a> Command<'a> {
    /// `None` for a blank line or a comment.
    pub(crate) fn parse(line: &'a str) -> Result<Option<Self>> {
        let mut words = Words::new(line);
        let Some(first) = words.pop()?.filter(|word| !word.starts_with('#')) else {
            return Ok(None);
        };
        let Some((name, usage, parse)) = COMMANDS
            .iter()
            .find(|(name, ..)| first.eq_ignore_ascii_case(name))
        else {
            bail!(
                "{} is not a command; use set, box, sphere, stamp, replace, copy, turn, mirror, paste, undo, redo or flush",
                quoted(first)
            );
        };
        let command = parse(&mut words).and_then(|command| {
            // A second colour is more likely a slip than a comment.
            match words
                .pop()?
                .filter(|word| !word.starts_with('#') || colour(word).is_ok())
            {
                Some(extra) => bail!("{} is one word too many", quoted(extra)),
                None => Ok(Some(command)),
            }
        });
        command.map_err(|cause| anyhow!("{cause}; write `{name}{usage}`"))
    }
}

/// A word for a message, cut short if it is long.
pub(crate) fn quoted(word: &str) -> String {
    match word.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", &word[..end]),
        None => format!("`{word}`"),
    }
}

fn word<'a>(words: &mut Words<'a>) -> Result<&'a str> {
    words.pop()?.context("the line ends too soon")
}

fn integer(words: &mut Words<'_>) -> Result<i32> {
    whole_number(word(words)?)
}

fn whole_number(word: &str) -> Result<i32> {
    let word = word.trim();
    // Text pasted from a document often has a typographic minus.
    let number = match word.strip_prefix(['−', '–']) {
        Some(digits) => format!("-{digits}").parse::<i32>(),
        None => word.parse(),
    };
    match number.as_ref().map_err(|error| error.kind()) {
        Ok(&number) if number.unsigned_abs() <= COORDINATE_LIMIT.unsigned_abs() => Ok(number),
        Ok(_) | Err(IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => {
            bail!("{} is past the limit of ±{COORDINATE_LIMIT}", quoted(word))
        }
        Err(_) => bail!("{} is not a whole number", quoted(word)),
    }
}

fn position(words: &mut Words<'_>) -> Result<BlockPos> {
    Ok(BlockPos::new(
        integer(words)?,
        integer(words)?,
        integer(words)?,
    ))
}

fn corners(words: &mut Words<'_>) -> Result<BlockBox> {
    Ok(BlockBox::new(position(words)?, position(words)?))
}

/// From 0 to 3.
fn quarters(word: &str) -> Result<i32> {
    let degrees = whole_number(word.trim().trim_end_matches(['°', 'º']))?;
    ensure!(
        degrees % 90 == 0,
        "{} is not a multiple of 90",
        quoted(word)
    );
    Ok((degrees / 90).rem_euclid(4))
}

fn axis(word: &str) -> Result<usize> {
    let is_named = |name: &&str| word.trim().eq_ignore_ascii_case(name);
    let found = ["x", "y", "z"].iter().position(is_named);
    found.with_context(|| format!("{} is not an axis, which is x, y or z", quoted(word)))
}

fn block<'a>(words: &mut Words<'a>) -> Result<BlockName<'a>> {
    let word = word(words)?.trim();
    if word.starts_with('#') {
        let colour = colour(word)
            .map_err(|_| anyhow!("{} is not a colour of the form #rrggbb", quoted(word)));
        return colour.map(BlockName::Colour);
    }
    ensure!(
        word.parse::<i64>().is_err(),
        "{} is a number where the block should be",
        quoted(word)
    );
    ensure!(
        !word.contains('[') || word.contains(']'),
        "{} has a bracket that is not closed",
        quoted(word)
    );
    Ok(BlockName::Named(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_variations_mean_the_same() {
        let expected = Command::Set(BlockPos::new(1, -2, 3), BlockName::Colour([0xab, 0, 1]));
        for line in [
            "set 1 -2 3 #ab0001",
            "\u{feff}  SET\t1,\t-2 , +3,#AB0001,,",
            "Set;01;−2;3;\"#ab0001\"",
            "\"set\",\"1\",\"-2\",\"3\",\"#ab0001\"",
            "set\u{a0}1 -2 3 #ab0001  # it's \"here",
        ] {
            assert_eq!(
                Command::parse(line).unwrap().as_ref(),
                Some(&expected),
                "{line}"
            );
        }
        for line in [
            "",
            " \t",
            ",,,",
            "#",
            "  # it's",
            "#ff0000",
            "\u{feff}# x",
            "\"# a, b\",,",
        ] {
            assert_eq!(Command::parse(line).unwrap(), None, "{line}");
        }
    }

    #[test]
    fn a_comma_inside_brackets_belongs_to_the_name() {
        for (line, name) in [
            (
                "set,1,2,3,stairs[facing=east,half=top],,",
                "stairs[facing=east,half=top]",
            ),
            (
                "set 1 2 3 stairs[ facing=east, half=top ] # [a, b]",
                "stairs[ facing=east, half=top ]",
            ),
            (
                "set;1;2;3;\"stairs[facing=east,half=top]\"",
                "stairs[facing=east,half=top]",
            ),
            ("set 1 2 3 log[axis=x] # a]", "log[axis=x]"),
        ] {
            let expected = Command::Set(BlockPos::new(1, 2, 3), BlockName::Named(name));
            assert_eq!(Command::parse(line).unwrap(), Some(expected));
        }
        let error = Command::parse("set 1 2 3 stairs[facing=east,half=top # ]").unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with("`stairs[facing=east` has a bracket that is not closed")
        );
        let stamp = Command::Stamp(Path::new("a[1.vox"), [1, 2, 3]);
        assert_eq!(
            Command::parse("stamp a[1.vox 1 2 3 # ]").unwrap(),
            Some(stamp)
        );
    }

    #[test]
    fn a_last_word_that_may_be_left_out_is_told_from_a_comment() {
        let turn = |quarters, axis| Command::Turn { quarters, axis };
        let at = BlockPos::new(1, 2, 3);
        let paste = |skips_air| Command::Paste { at, skips_air };
        for (line, expected) in [
            ("turn 90", turn(1, 1)),
            ("TURN,−90°,,", turn(3, 1)),
            ("turn +540 # x", turn(2, 1)),
            ("turn;270;\"Z\"", turn(3, 2)),
            ("Mirror X # y", Command::Mirror { axis: 0 }),
            ("paste 1 2 3 # no-air", paste(false)),
            ("paste 1 2 3 No_Air # here", paste(true)),
            ("paste,1,2,3,--no-air,", paste(true)),
        ] {
            assert_eq!(Command::parse(line).unwrap(), Some(expected), "{line}");
        }
    }

    #[test]
    fn a_quoted_path_is_taken_as_it_is() {
        let path = r"C:\My Models\a, b #2.VOX";
        for [open, close] in [['"', '"'], ['\'', '\''], ['“', '”']] {
            let line = format!("stamp {open}{path}{close}, 1 2 3");
            assert_eq!(
                Command::parse(&line).unwrap(),
                Some(Command::Stamp(Path::new(path), [1, 2, 3]))
            );
        }
    }
}
