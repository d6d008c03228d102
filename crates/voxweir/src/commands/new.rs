//! `voxweir new`: makes a save.

use std::io;

use anyhow::{Context, Result, ensure};
use voxweir_runtime::{Access, Base, SAVE_EXTENSION};

use crate::cli::NewArguments;
use crate::damage::DamageLog;
use crate::interrupt::Interrupt;
use crate::output::{self, has_extension};
use crate::{progress, source};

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
    source::check_is_local(&arguments.from, "new")?;
    let mut from = source::open(&arguments.world_options(), Access::Read)?;
    let damage = DamageLog::of(from.base());
    let save = match (from.take_save(), from.base()) {
        (Some(mut original), _) => original.compact_to(path),
        (None, Base::Minecraft(world)) => {
            // The draft grows for as long as the import runs, and a signal would leave it behind.
            let (interrupt, bar) = (
                Interrupt::catch()?,
                progress::bar("importing", "columns", 0),
            );
            world.import(path, from.blocks().clone(), |done, total| {
                bar.set_length(total);
                bar.set_position(done);
                match interrupt.has_come() {
                    true => Err(io::Error::other("interrupted; nothing was written")),
                    false => Ok(()),
                }
            })
        }
        (None, base) => base.create_save(path, from.blocks()),
    };
    save.and_then(|save| save.close())
        .with_context(|| format!("cannot make {name}"))?;
    damage.check_is_whole(&name)?;
    if arguments.json {
        output::print(serde_json::json!({ "save": name.to_string() }))
    } else {
        output::print(format_args!("made {name}"))
    }
}
