//! From a client's packed edit to one that the world may take, or to the reason why not.

use voxweir_voxel::{BaseWorld, Block, BlockId, BlockPos, ChunkKey, DataOwner, LookDecoder};
use voxweir_world::mesh::Mesher;
use voxweir_world::{Edit, World};

use super::member::{Member, PREFIX};
use crate::player::as_plain_text;
use crate::wire::{Look, NumberedEdit};
use crate::{EditRefusal, Limits, PlayerId, Rules};

/// Clients leave half of the world's numbers to the game.
const MOST_BLOCKS: usize = 1 << 15;
const MAX_NAME_BYTES: usize = 255;
const MAX_LOOK_BYTES: usize = 8 << 10;

const NONSENSE: &str = "the edit makes no sense";

pub(super) struct Unpacked {
    pub(super) edit: Edit,
    pub(super) chunks: Vec<ChunkKey>,
    pub(super) volume: u32,
}

/// Checks the limits, and charges the client's rate whatever comes of the edit.
pub(super) fn unpack<G: BaseWorld, M: Mesher>(
    numbered: &NumberedEdit,
    member: &mut Member,
    world: &mut World<G, M>,
    limits: &Limits,
) -> Result<Unpacked, String> {
    let packed = &numbered.edit;
    let within_limit = |volume: u64| {
        let volume = u32::try_from(volume)
            .ok()
            .filter(|&it| it <= limits.edit_volume);
        volume.ok_or_else(|| EditRefusal::TooLarge(limits.edit_volume).to_string())
    };
    if member.follows_refusal(numbered) {
        return Err(EditRefusal::Stopped.to_string());
    }
    let estimate = within_limit(packed.volume())?;
    member.rate.spend(estimate as usize);
    let numbers = packed
        .kinds()
        .iter()
        .map(|look| number_of(look, member, world, limits));
    let edit = packed
        .unpack(&numbers.collect::<Result<Vec<_>, _>>()?)
        .ok_or(NONSENSE)?;
    let chunks = edit.chunks().map_err(|error| error.to_string())?;
    // A stamp's pieces may straddle more chunks than the estimate allows for.
    member
        .rate
        .spend(chunks.len().saturating_sub(estimate as usize));
    let volume = within_limit(chunks.len() as u64)?.max(estimate);
    Ok(Unpacked {
        edit,
        chunks,
        volume,
    })
}

/// Asks the game.
pub(super) fn judge<G: BaseWorld, M: Mesher>(
    edit: &Edit,
    player: PlayerId,
    world: &World<G, M>,
    rules: &mut impl Rules<G, M>,
) -> Result<(), String> {
    let may_write = &mut |owner: &DataOwner| {
        !matches!(owner, DataOwner::World(key) if key.starts_with(PREFIX))
            && rules.may_write(player, owner)
    };
    match writes_only(edit, may_write) {
        true => rules.check(player, edit, world),
        false => Err("the server does not let this player write that data".to_owned()),
    }
}

/// A name that the world has keeps the world's look.
fn number_of<G: BaseWorld, M: Mesher>(
    look: &Look,
    member: &mut Member,
    world: &mut World<G, M>,
    limits: &Limits,
) -> Result<BlockId, String> {
    if let Some(known) = world.blocks().find(&look.name) {
        return Ok(known);
    } else if member.new_blocks >= limits.new_blocks
        || world.blocks().as_slice().len() >= MOST_BLOCKS
    {
        return Err("the server takes no more new kinds of block".to_owned());
    }
    let is_text = |block: &Block| as_plain_text(block.name(), MAX_NAME_BYTES) == block.name();
    let is_small = look.name.len() <= MAX_NAME_BYTES && look.rest.len() <= MAX_LOOK_BYTES;
    let block = is_small
        .then(|| look.to_block(&mut LookDecoder::default()))
        .flatten();
    let block = block
        .filter(is_text)
        .ok_or("a new kind of block has a bad name, or too large a shape")?;
    member.new_blocks += 1;
    world
        .register_block(block)
        .map_err(|error| error.to_string())
}

/// The edit must be within the coordinate limit.
fn writes_only(edit: &Edit, is_allowed: &mut impl FnMut(&DataOwner) -> bool) -> bool {
    match edit {
        Edit::Data { owner, .. } => is_allowed(owner),
        Edit::Transaction(edits) => edits.iter().all(|edit| writes_only(edit, is_allowed)),
        Edit::Paste { volume, at, .. } => {
            let placed = |position: BlockPos| position.offset(at.to_array());
            let of_blocks = volume
                .blocks_with_data(volume.bounds())
                .map(|it| DataOwner::Block(placed(it.0)));
            let of_chunks = volume
                .chunks_with_data()
                .map(|it| DataOwner::Chunk(ChunkKey::containing(placed(it.0), 0)));
            of_blocks.chain(of_chunks).all(|owner| is_allowed(&owner))
        }
        _ => true,
    }
}
