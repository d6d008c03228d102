//! `voxweir verify`: checks every record of a save, and sets damaged ones aside.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use voxweir_save::{Damage, VerifyReport, WorldDataDamage};

use crate::cli::VerifyArguments;
use crate::{output, source};

pub(crate) fn run(arguments: &VerifyArguments) -> Result<()> {
    let (path, name) = (&arguments.save, arguments.save.display());
    source::check_is_there(path)?;
    let (found, old_file) = if arguments.repair {
        let repair = voxweir_save::repair(path).with_context(|| format!("cannot repair {name}"))?;
        (repair.found, repair.old_file)
    } else {
        (
            voxweir_save::verify(path).with_context(|| format!("cannot verify {name}"))?,
            None,
        )
    };
    if arguments.json {
        output::print(as_json(&found, arguments.repair, old_file.as_deref()))?;
    } else {
        print_text(&found, arguments.repair, old_file.as_deref())?;
    }
    ensure!(
        arguments.repair || found.is_sound(),
        "{name} is damaged; `voxweir verify --repair` sets the damage aside and keeps the rest"
    );
    Ok(())
}

fn print_text(found: &VerifyReport, is_repaired: bool, old_file: Option<&Path>) -> Result<()> {
    let action = if is_repaired { "set aside: " } else { "" };
    for damage in &found.damaged {
        output::print(format_args!("{action}{damage}"))?;
    }
    for damage in &found.damaged_world_data {
        output::print(format_args!("{action}{damage}"))?;
    }
    if let Some(problem) = &found.structure {
        output::print(format_args!("the file's structure is damaged ({problem})"))?;
    }
    if let Some(old_file) = old_file {
        output::print(format_args!(
            "rebuilt the save; the old file is kept as {}",
            old_file.display()
        ))?;
    }
    let (sound, damaged) = (found.sound_world_data, found.damaged_world_data.len());
    if sound + damaged > 0 {
        output::print(format_args!("world data: {sound} sound, {damaged} damaged"))?;
    }
    output::print(format_args!(
        "records: {} sound, {} damaged, {} set aside earlier",
        found.sound,
        found.damaged.len(),
        found.set_aside
    ))
}

fn as_json(found: &VerifyReport, is_repaired: bool, old_file: Option<&Path>) -> serde_json::Value {
    let describe = |damage: &Damage| {
        json!({
            "row": damage.row(),
            "level": damage.chunk().map(|key| key.level()),
            "chunk": damage.chunk().map(|key| key.coords()),
            "fault": damage.fault().to_string(),
        })
    };
    let describe_data = |damage: &WorldDataDamage| json!({ "row": damage.row(), "key": damage.key(), "fault": damage.fault().to_string() });
    json!({
        "sound": found.sound,
        "damaged": found.damaged.iter().map(describe).collect::<Vec<_>>(),
        "sound_world_data": found.sound_world_data,
        "damaged_world_data": found.damaged_world_data.iter().map(describe_data).collect::<Vec<_>>(),
        "structure": found.structure,
        "set_aside_earlier": found.set_aside,
        "repaired": is_repaired && !found.is_sound(),
        "old_file": old_file.map(|path| path.display().to_string()),
    })
}
