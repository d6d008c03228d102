//! `voxweir export`: a world's blocks, as CSV or as a MagicaVoxel file.

mod blocks;
mod columns;
mod edited;
mod selection;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use voxweir_mesh::GreedyMesher;
use voxweir_runtime::{Access, Opened};
use voxweir_save::SaveError;
use voxweir_scheduler::{Kind, Outcome, Request, Scheduler, SchedulerOptions};
use voxweir_vox::Writer;
use voxweir_voxel::BaseWorld;

use self::blocks::{Legend, Lister, Listing};
use self::edited::Edited;
use self::selection::chunks_to_export;
use crate::cli::ExportArguments;
use crate::damage::DamageLog;
use crate::interrupt::Interrupt;
use crate::output::{self, OutputFile, has_extension};
use crate::source;
use crate::{memory, progress};

const CHUNKS_A_JOB: usize = 4;

/// The most jobs whose blocks are in memory. They are written in order, so the file is the same at
/// any thread count.
const WINDOW: usize = 32;

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Vox,
}

pub(crate) fn run(arguments: &ExportArguments) -> Result<()> {
    let (path, name) = (&arguments.output, arguments.output.display());
    let (format, extension) = if has_extension(path, "csv") {
        (Format::Csv, "csv")
    } else if has_extension(path, "vox") {
        (Format::Vox, "vox")
    } else {
        bail!("cannot write {name}: give a name that ends in .csv or .vox");
    };
    ensure!(
        matches!(format, Format::Csv) || !arguments.air && arguments.columns.is_none(),
        "--air and --columns are for a .csv file, and {name} is not one; leave them out"
    );
    ensure!(
        arguments.level == 0 || !arguments.needs_light(),
        "only full detail has light; leave out --level, or the columns sky and light"
    );
    let file = OutputFile::create(path, extension, &arguments.world.world)?;
    let opened = source::open(&arguments.world, Access::Read)?;
    let damage = DamageLog::of(opened.base());
    let count = match format {
        Format::Csv => write_csv(arguments, opened, file)?,
        Format::Vox => write_vox(arguments, opened, file)?,
    };
    damage.check_is_whole(&name)?;
    if arguments.json {
        output::print(serde_json::json!({ "blocks": count }))
    } else {
        output::print(format_args!("wrote {count} blocks to {name}"))
    }
}

fn write_csv(arguments: &ExportArguments, opened: Opened, mut file: OutputFile) -> Result<u64> {
    // The draft grows for as long as the export runs, and a signal would leave it behind.
    let interrupt = Interrupt::catch()?;
    file.write(columns::header(arguments.columns()).as_bytes())?;
    let count = list_blocks(arguments, opened, Format::Csv, |listing| {
        ensure!(!interrupt.has_come(), "interrupted; nothing was written");
        file.write(&listing.rows)
    })?;
    file.finish()?;
    Ok(count)
}

fn write_vox(arguments: &ExportArguments, opened: Opened, mut file: OutputFile) -> Result<u64> {
    let (name, mut writer) = (arguments.output.display(), Writer::new());
    let count = list_blocks(arguments, opened, Format::Vox, |listing| {
        let mut blocks = listing.blocks.iter();
        let added = blocks.try_for_each(|&(position, swatch)| writer.add_swatch(position, swatch));
        added.or_else(|cause| {
            bail!("cannot write {name}: {cause}; export a smaller --box, or to .csv")
        })
    })?;
    let out_of_range = writer.blocks_out_of_range();
    file.write(&writer.finish())?;
    file.finish()?;
    if out_of_range > 0 {
        let (least, greatest) = Writer::MAGICAVOXEL_RANGE.into_inner();
        output::log(format_args!(
            "warning: MagicaVoxel shows only {least} to {greatest} on each axis, which leaves out {out_of_range} of the {count} blocks; {name} holds them all"
        ));
    }
    Ok(count)
}

/// Hands every block to `take`, a few chunks at a time, and returns how many there were.
fn list_blocks(
    arguments: &ExportArguments,
    mut opened: Opened,
    format: Format,
    mut take: impl FnMut(&Listing) -> Result<()>,
) -> Result<u64> {
    let failure = || format!("cannot export {}", arguments.world.world.display());
    let save = opened.save();
    if let Some(&damage) = save.and_then(|save| save.unclaimed_records().first()) {
        return Err(SaveError::DamagedRecord(damage)).with_context(failure);
    }
    let chunks = chunks_to_export(&opened, arguments)?;
    let is_minecraft = opened.base().arrival().is_some();
    let mut legend = Arc::new(Legend::new(
        arguments.columns(),
        opened.blocks(),
        is_minecraft,
    ));
    let mut worker = Lister::new(arguments, format);
    let is_generated = opened.source().has_coarse_form() && opened.remote().is_none();
    let mut edited =
        if !is_generated || save.is_some() && arguments.level > 0 || arguments.needs_light() {
            Edited::World {
                needs_light: arguments.needs_light(),
                remote: opened.take_remote().map(Box::new),
                world: Box::new(
                    opened
                        .into_world(GreedyMesher::new(), memory::world_options(&arguments.world))?,
                ),
                areas: VecDeque::new(),
            }
        } else {
            let save = opened.take_save();
            worker.source = Some(Arc::new(opened.into_source()));
            save.map_or(Edited::Nowhere, |save| Edited::Records(Box::new(save)))
        };
    let mut scheduler = Scheduler::new(SchedulerOptions::new(arguments.world.threads()), || {
        worker.clone()
    })?;

    let bar = progress::bar("exporting", "chunks", chunks.len() as u64);
    let batches: Vec<_> = chunks.chunks(CHUNKS_A_JOB).collect();
    let (mut finished, mut submitted, mut count) = (HashMap::new(), 0, 0);
    for next in 0..batches.len() {
        while submitted < batches.len().min(next + WINDOW) {
            let mut batch = Vec::new();
            for (index, &key) in (submitted * CHUNKS_A_JOB..).zip(batches[submitted]) {
                batch.push((
                    key,
                    edited.first_of(&chunks[index..]).with_context(failure)?,
                ));
            }
            if let Some(blocks) = edited.blocks().filter(|it| !legend.covers(it)) {
                legend = Arc::new(Legend::new(arguments.columns(), blocks, is_minecraft));
            }
            let job = Listing::new(submitted, batch, Arc::clone(&legend));
            scheduler
                .submit(Request::new(Kind::GENERATE), job)
                .ok()
                .context("the export's queue is full")?;
            submitted += 1;
        }
        scheduler.exchange();
        let listing = loop {
            if let Some(listing) = finished.remove(&next) {
                break listing;
            }
            match scheduler.pop_finished() {
                Some(done) if done.outcome == Outcome::Done => {
                    _ = finished.insert(done.job.number, done.job)
                }
                Some(failed) => bail!(
                    "cannot generate {}: {:?}",
                    failed.job.chunks[0].0,
                    failed.outcome
                ),
                None => _ = scheduler.wait(),
            }
        };
        take(&listing)?;
        count += listing.count;
        bar.inc(listing.chunks.len() as u64);
    }
    Ok(count)
}
