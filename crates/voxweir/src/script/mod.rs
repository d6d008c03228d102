//! Edit scripts, as people type them: bytes to lines, lines to words, and words to a command.

mod colour;
mod command;
mod lines;
mod words;

pub(crate) use self::colour::colour;
pub(crate) use self::command::{BlockName, Command, quoted};
pub(crate) use self::lines::{Lines, as_utf8};

pub(crate) const SYNTAX: &str = "\
A command a line; # starts a comment. BLOCK is `air`, a name such as `stone`, or #rrggbb.
  set X Y Z BLOCK
  box X0 Y0 Z0 X1 Y1 Z1 BLOCK
  sphere X Y Z R BLOCK
  stamp FILE.vox X Y Z     the file's voxels, moved by X, Y, Z; quote a path with spaces
  replace X0 Y0 Z0 X1 Y1 Z1 OLD NEW
  copy X0 Y0 Z0 X1 Y1 Z1   holds the box, with its air, for the next three
  turn DEGREES [AXIS]      clockwise as seen from above, or from +x or +z
  mirror AXIS              x, y or z
  paste X Y Z [no-air]     with its lowest corner at X, Y, Z
  undo, redo               one edit of this run
  flush                    prints \"saved LINE\" once every line so far is durable
The end of the script flushes, and so do Ctrl-C and a bad line, after which nothing runs.
A line holds at most 16,384 bytes, and an edit spans at most 68,921 chunks of 32 blocks a side.";
