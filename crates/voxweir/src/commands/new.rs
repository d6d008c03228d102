//! `voxweir new`: makes a save.

use anyhow::{Context, Result, ensure};
use voxweir_runtime::{Access, SAVE_EXTENSION};

use crate::cli::NewArguments;
use crate::output::{self, has_extension};
use crate::source;

pub(crate) fn run(arguments: &NewArguments) -> Result<()> {
    let (path, name) = (&arguments.save, arguments.save.display());
    ensure!(
        has_extension(path, SAVE_EXTENSION),
        "cannot make {name}: give a name that ends in .{SAVE_EXTENSION}"
    );
    let folder = path.parent().filter(|folder| *folder != "");
    ensure!(
        folder.is_none_or(|folder| folder.is_dir()),
        "cannot make {name}: its folder does not exist; make that first"
    );
    let mut from = source::open_named(
        &arguments.from,
        arguments.seed,
        &arguments.heightmap,
        arguments.no_materials,
        Access::Read,
    )?;
    let save = match from.take_save() {
        Some(mut original) => original.compact_to(path),
        None => from.base().create_save(path, from.blocks()),
    };
    save.and_then(|save| save.close())
        .with_context(|| format!("cannot make {name}"))?;
    if arguments.json {
        output::print(serde_json::json!({ "save": name.to_string() }))
    } else {
        output::print(format_args!("made {name}"))
    }
}
