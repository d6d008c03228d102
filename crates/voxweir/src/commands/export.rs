//! `voxweir export`: a world's blocks, as CSV.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use voxweir_scheduler::{Cancelled, Context, Kind, Options, Outcome, Request, Scheduler, Worker};
use voxweir_voxel::{BlockBox, BlockRegistry, ChunkKey, Generator};

use crate::cli::ExportArguments;
use crate::output::{self, OutputFile};
use crate::progress;
use crate::source::Source;

/// The limits on a box of terrain. The first is some 25 GB of CSV; the second bounds a thin box.
const MAX_BLOCKS: u128 = 1 << 30;
const MAX_CHUNKS: usize = 1 << 18;

const CHUNKS_A_JOB: usize = 4;

/// The most jobs whose rows are in memory. They are written in order, so the file is the same at
/// any thread count.
const WINDOW: usize = 32;

pub(crate) fn run(arguments: &ExportArguments) -> Result<()> {
    let mut file = OutputFile::create(&arguments.output, "csv")?;
    let (source, blocks) = Source::open(&arguments.world)?;
    let chunks = chunks_to_export(&source, arguments.within)?;
    let worker = RowWriter {
        source: Arc::new(source),
        row_endings: row_endings(&blocks),
        within: arguments.within.unwrap_or(BlockBox::LIMIT),
    };
    let mut scheduler = Scheduler::new(Options::new(arguments.world.threads()), || worker.clone())?;

    let bar = progress::bar("exporting", "chunks", chunks.len() as u64);
    let batches: Vec<_> = chunks.chunks(CHUNKS_A_JOB).collect();
    let (mut finished, mut submitted, mut count) = (HashMap::new(), 0, 0);
    file.write(b"x,y,z,r,g,b\n")?;
    for next in 0..batches.len() {
        while submitted < batches.len().min(next + WINDOW) {
            let job = Rows {
                number: submitted,
                chunks: batches[submitted].to_vec(),
                text: Vec::new(),
                count: 0,
            };
            scheduler
                .submit(Request::new(Kind::GENERATE), job)
                .ok()
                .context("the export's queue is full")?;
            submitted += 1;
        }
        scheduler.exchange();
        let rows = loop {
            if let Some(rows) = finished.remove(&next) {
                break rows;
            }
            match scheduler.pop_finished() {
                Some(done) if done.outcome == Outcome::Done => {
                    _ = finished.insert(done.job.number, done.job)
                }
                Some(failed) => bail!(
                    "cannot generate {}: {:?}",
                    failed.job.chunks[0],
                    failed.outcome
                ),
                None => _ = scheduler.wait(),
            }
        };
        file.write(&rows.text)?;
        count += rows.count;
        bar.inc(rows.chunks.len() as u64);
    }
    file.finish()?;
    drop(bar);
    if arguments.json {
        output::print(serde_json::json!({ "blocks": count }))
    } else {
        output::print(format_args!(
            "wrote {count} blocks to {}",
            arguments.output.display()
        ))
    }
}

fn chunks_to_export(source: &Source, within: Option<BlockBox>) -> Result<Vec<ChunkKey>> {
    if let Source::Model(generator) = source {
        let is_within = |key: &ChunkKey| {
            within.is_none_or(|within| within.intersection(key.bounds()).is_some())
        };
        return Ok(generator.model().chunk_keys().filter(is_within).collect());
    }
    let within = within.context("terrain has no bounds; give --box X0,Y0,Z0,X1,Y1,Z1")?;
    let blocks: u128 = within.size().map(u128::from).iter().product();
    ensure!(
        blocks <= MAX_BLOCKS,
        "the box holds {blocks} blocks and the limit is {MAX_BLOCKS}; export it in parts"
    );
    let mut chunks: Vec<_> = ChunkKey::covering(within, 0).take(MAX_CHUNKS + 1).collect();
    ensure!(
        chunks.len() <= MAX_CHUNKS,
        "the box touches more than {MAX_CHUNKS} chunks; export it in parts"
    );
    chunks.retain(|&key| !source.is_air(key));
    Ok(chunks)
}

/// For each block, its colour and the end of the line.
fn row_endings(blocks: &BlockRegistry) -> Arc<[String]> {
    blocks
        .as_slice()
        .iter()
        .map(|block| block.colour())
        .map(|[r, g, b, _]| format!("{r},{g},{b}\n"))
        .collect()
}

struct Rows {
    number: usize,
    chunks: Vec<ChunkKey>,
    text: Vec<u8>,
    count: u64,
}

#[derive(Clone)]
struct RowWriter {
    source: Arc<Source>,
    row_endings: Arc<[String]>,
    within: BlockBox,
}

impl Worker<Rows> for RowWriter {
    fn run(&mut self, rows: &mut Rows, _: &Context<'_>) -> Result<(), Cancelled> {
        let mut digits = itoa::Buffer::new();
        for keys in rows
            .chunks
            .chunk_by(|&a, &b| self.source.region_of(a) == self.source.region_of(b))
        {
            let region = self.source.generate_region(self.source.region_of(keys[0]));
            for &key in keys {
                let chunk = self.source.generate(key, &region);
                let blocks = chunk
                    .non_air()
                    .map(|(voxel, block)| (key.block_at(voxel), block));
                for (position, block) in
                    blocks.filter(|(position, _)| self.within.contains(*position))
                {
                    for coordinate in position.to_array() {
                        rows.text
                            .extend_from_slice(digits.format(coordinate).as_bytes());
                        rows.text.push(b',');
                    }
                    rows.text
                        .extend_from_slice(self.row_endings[usize::from(block.get())].as_bytes());
                    rows.count += 1;
                }
            }
        }
        Ok(())
    }
}
