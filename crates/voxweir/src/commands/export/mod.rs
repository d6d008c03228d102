//! `voxweir export`: a world's blocks, as CSV or as a MagicaVoxel file.

mod blocks;

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};
use voxweir_save::{Save, SaveError};
use voxweir_scheduler::{Kind, Outcome, Request, Scheduler, SchedulerOptions};
use voxweir_voxel::{BlockBox, ChunkKey, Generator};

use self::blocks::{Lister, Listing};
use crate::cli::ExportArguments;
use crate::output::{self, OutputFile, has_extension};
use crate::progress;
use crate::source::{self, Access, Opened, Source};

/// The limits on a box of terrain or of a heightmap. The first is some 25 GB of CSV; the second bounds a thin box.
const MAX_BLOCKS: u128 = 1 << 30;
const MAX_CHUNKS: usize = 1 << 18;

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
    let (file, count) = if has_extension(path, "csv") {
        let mut file = OutputFile::create(path, "csv")?;
        file.write(b"x,y,z,r,g,b\n")?;
        let count = list_blocks(arguments, Format::Csv, |listing| file.write(&listing.rows))?;
        (file, count)
    } else if has_extension(path, "vox") {
        let mut file = OutputFile::create(path, "vox")?;
        let mut writer = voxweir_vox::Writer::new();
        let count = list_blocks(arguments, Format::Vox, |listing| {
            let added = listing
                .blocks
                .iter()
                .try_for_each(|&(position, colour)| writer.add(position, colour));
            added.or_else(|cause| {
                bail!("cannot write {name}: {cause}; export a smaller --box, or to .csv")
            })
        })?;
        file.write(&writer.finish())?;
        (file, count)
    } else {
        bail!("cannot write {name}: give a name that ends in .csv or .vox");
    };
    file.finish()?;
    if arguments.json {
        output::print(serde_json::json!({ "blocks": count }))
    } else {
        output::print(format_args!("wrote {count} blocks to {name}"))
    }
}

/// Hands every block to `take`, a few chunks at a time, and returns how many there were.
fn list_blocks(
    arguments: &ExportArguments,
    format: Format,
    mut take: impl FnMut(&Listing) -> Result<()>,
) -> Result<u64> {
    let Opened {
        source,
        blocks,
        mut save,
        ..
    } = source::open(&arguments.world, Access::Read)?;
    let failure = || format!("cannot export {}", arguments.world.world.display());
    if let Some(&damage) = save
        .as_ref()
        .and_then(|save| save.unclaimed_records().first())
    {
        return Err(SaveError::DamagedRecord(damage)).with_context(failure);
    }
    let chunks = chunks_to_export(&source, save.as_ref(), arguments.within)?;
    let worker = Lister::new(
        source,
        &blocks,
        arguments.within.unwrap_or(BlockBox::LIMIT),
        format,
    );
    let mut scheduler = Scheduler::new(SchedulerOptions::new(arguments.world.threads()), || {
        worker.clone()
    })?;

    let bar = progress::bar("exporting", "chunks", chunks.len() as u64);
    let batches: Vec<_> = chunks.chunks(CHUNKS_A_JOB).collect();
    let (mut finished, mut submitted, mut count) = (HashMap::new(), 0, 0);
    for next in 0..batches.len() {
        while submitted < batches.len().min(next + WINDOW) {
            let mut job = Listing {
                number: submitted,
                ..Listing::default()
            };
            for &key in batches[submitted] {
                let stored = save.as_mut().map_or(Ok(None), |save| save.read_chunk(key));
                job.chunks.push((key, stored.with_context(failure)?));
            }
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

fn chunks_to_export(
    source: &Source,
    save: Option<&Save>,
    within: Option<BlockBox>,
) -> Result<Vec<ChunkKey>> {
    let mut filled: BTreeSet<_> = save
        .into_iter()
        .flat_map(Save::chunk_keys)
        .filter(|key| key.level() == 0)
        .collect();
    match source {
        Source::Terrain(_) => {
            let within = within.context("terrain has no bounds; give --box X0,Y0,Z0,X1,Y1,Z1")?;
            let mut chunks = chunks_in(within)?;
            chunks.retain(|&key| !source.is_air(key) || filled.contains(&key));
            return Ok(chunks);
        }
        Source::Model(generator) => filled.extend(generator.model().chunk_keys()),
        Source::Heightmap(heightmap) => {
            let bounds = heightmap.bounds();
            if let Some(part) = bounds.intersection(within.unwrap_or(bounds)) {
                filled.extend(
                    chunks_in(part)?
                        .into_iter()
                        .filter(|&key| !source.is_air(key)),
                );
            }
        }
    }
    filled.retain(|key| within.is_none_or(|within| within.intersection(key.bounds()).is_some()));
    Ok(filled.into_iter().collect())
}

/// Every chunk that a box touches, if it is within the limits.
fn chunks_in(within: BlockBox) -> Result<Vec<ChunkKey>> {
    let blocks: u128 = within.size().map(u128::from).iter().product();
    ensure!(
        blocks <= MAX_BLOCKS,
        "the box holds {blocks} blocks and the limit is {MAX_BLOCKS}; export it in parts, each with its own --box"
    );
    let chunks: Vec<_> = ChunkKey::covering(within, 0).take(MAX_CHUNKS + 1).collect();
    ensure!(
        chunks.len() <= MAX_CHUNKS,
        "the box touches more than {MAX_CHUNKS} chunks; export it in parts, each with its own --box"
    );
    Ok(chunks)
}
