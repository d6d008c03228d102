//! The builder's tools: the brush, the palette, the selection and the clipboard.

mod aim;
mod brush;
mod clipboard;
mod orientation;
mod palette;
mod preview;
mod selection;
mod skin;

use std::borrow::Cow;

use voxweir_voxel::{Block, BlockBox, BlockId, BlockPos, Matter, RayHit, Turn};
use voxweir_world::Edit;

pub(super) use self::aim::Aim;
use self::brush::Brush;
use self::clipboard::{Clipping, Copying};
use self::orientation::oriented;
use self::palette::Palette;
use self::selection::Selection;
use self::skin::Skin;
use crate::bindings::{Action, Tool, name_of};
use crate::overlay::Swatches;
use crate::source::AppWorld;
use crate::stream::Stream;

/// Something to tell the user in place of doing what was asked.
pub(super) type Refusal = Cow<'static, str>;

pub(super) struct Builder {
    palette: Palette,
    brush: Brush,
    brush_skin: Skin,
    selection: Selection,
    copying: Option<Copying>,
    clipping: Option<Clipping>,
    /// Whether a click places the clipping, in place of the brush.
    is_pasting: bool,
}

/// What a click would place.
enum Placing<'a> {
    Brush {
        centre: BlockPos,
        block: &'a Block,
    },
    Copy {
        clipping: &'a Clipping,
        offset: [i32; 3],
    },
}

impl Builder {
    pub(super) fn new(stream: &Stream) -> Self {
        Self {
            palette: Palette::new(stream),
            brush: Brush::default(),
            brush_skin: Skin::default(),
            selection: Selection::Nothing,
            copying: None,
            clipping: None,
            is_pasting: false,
        }
    }

    /// `walker` is where nothing solid may be placed.
    pub(super) fn apply(
        &mut self,
        tool: Tool,
        stream: &mut Stream,
        aim: Aim,
        walker: Option<BlockBox>,
    ) -> Result<(), Refusal> {
        match tool {
            Tool::Dig => self.dig(stream, aim)?,
            Tool::Place => self.place(stream, aim, walker)?,
            Tool::Pick => {
                let hit = aim
                    .target(&stream.world)?
                    .ok_or("there is nothing there to pick")?;
                let block = stream.world.blocks().get(hit.block);
                self.palette.held = block.ok_or("that block is unknown")?.clone();
                self.is_pasting = false;
            }
            Tool::PreviousBlock => self.choose(self.palette.place() as isize - 1),
            Tool::NextBlock => self.choose(self.palette.place() as isize + 1),
            Tool::Palette => self.palette.is_open ^= true,
            Tool::SmallerBrush => self.change_brush(|brush| brush.grow(-1)),
            Tool::LargerBrush => self.change_brush(|brush| brush.grow(1)),
            Tool::BallOrCube => self.change_brush(|brush| brush.is_cube ^= true),
            Tool::Mark => {
                let hit = aim
                    .target(&stream.world)?
                    .ok_or("there is nothing there to mark")?;
                self.selection = self.selection.marked(hit.position);
            }
            Tool::RaiseTop => self.move_top(1)?,
            Tool::LowerTop => self.move_top(-1)?,
            Tool::Deselect => {
                self.selection = Selection::Nothing;
                self.set_copying(stream, None);
            }
            Tool::Fill => {
                let blocks = self.selected()?;
                let block = register(&mut stream.world, &self.palette.held)?;
                send(stream, Edit::Box { blocks, block })?;
            }
            Tool::Erase => erase(stream, self.selected()?)?,
            Tool::Copy | Tool::Cut => {
                let copying = Copying::start(stream, self.selected()?, tool == Tool::Cut)?;
                self.set_copying(stream, Some(copying));
            }
            Tool::Paste => {
                // A copy that is still being made will do.
                if self.copying.is_none() {
                    self.clipping()?;
                }
                self.is_pasting ^= true;
            }
            Tool::Turn => self.turn(stream, Turn::clockwise(1))?,
            Tool::Mirror => {
                // Left and right change places, as the camera sees them.
                let [x, _, z] = aim.direction.map(f64::abs);
                self.turn(
                    stream,
                    if x > z {
                        Turn::MIRROR_Z
                    } else {
                        Turn::MIRROR_X
                    },
                )?;
            }
            Tool::Undo => send(stream, Edit::Undo)?,
            Tool::Redo => send(stream, Edit::Redo)?,
        }
        Ok(())
    }

    /// Does a frame's work, and returns any news of a copy.
    pub(super) fn follow(&mut self, stream: &mut Stream) -> Option<Refusal> {
        self.palette.follow(stream);
        let copying = self.copying.as_ref()?;
        let (copied, blocks, is_cut) = (copying.poll(stream)?, copying.blocks, copying.is_cut);
        self.set_copying(stream, None);
        let clipping = match copied {
            Ok(clipping) => clipping,
            Err(refusal) => return Some(refusal),
        };
        let count = clipping.block_count();
        self.clipping = Some(clipping);
        if is_cut && let Err(refusal) = erase(stream, blocks) {
            return Some(refusal);
        }
        let (plural, key) = (
            if count == 1 { "" } else { "s" },
            name_of(Action::Build(Tool::Paste)),
        );
        Some(format!("copied {count} block{plural}; {key} takes the copy up").into())
    }

    pub(super) fn swatches(&self) -> Swatches<'_> {
        Swatches {
            blocks: &self.palette.choices,
            chosen: self.palette.place(),
            is_open: self.palette.is_open,
        }
    }

    /// Takes a block by its place in the palette, which wraps round.
    pub(super) fn choose(&mut self, place: isize) {
        self.palette.choose(place);
        self.is_pasting = false;
    }

    pub(super) fn is_palette_open(&self) -> bool {
        self.palette.is_open
    }

    pub(super) fn close_palette(&mut self) {
        self.palette.is_open = false;
    }

    pub(super) fn describe(&self) -> String {
        let mut text = match self.clipping_in_hand() {
            Some(clipping) => format!("a copy of {}", selection::describe(clipping.bounds([0; 3]))),
            None => format!("{}{}", self.palette.held.base_name(), self.brush),
        };
        match self.selection {
            _ if self.copying.is_some() => text += ", copying",
            Selection::Nothing => {}
            Selection::Begun(_) => text += ", one corner marked",
            Selection::Whole(blocks) => {
                text += &format!(", {} selected", selection::describe(blocks))
            }
        }
        text
    }

    fn dig(&self, stream: &mut Stream, aim: Aim) -> Result<(), Refusal> {
        let hit = aim
            .target(&stream.world)?
            .ok_or("there is nothing there to dig")?;
        send(stream, self.brush.edit(hit.position, BlockId::AIR))?;
        if let (Some(link), Some(block)) =
            (&mut stream.bodies, stream.world.blocks().get(hit.block))
        {
            let [red, green, blue, _] = block.colour();
            link.scatter(hit.position, self.brush.radius as u8, [red, green, blue]);
        }
        Ok(())
    }

    /// The click and its preview both come from here.
    fn placing<'a>(
        &'a self,
        stream: &'a Stream,
        aim: Aim,
        target: Option<RayHit>,
    ) -> Result<Placing<'a>, Refusal> {
        if let Some(clipping) = self.clipping_in_hand() {
            let offset = clipping.offset_at(aim.spot(target, clipping.radius())?);
            return Ok(Placing::Copy { clipping, offset });
        }
        let spot = aim.spot(target, self.brush.radius.into())?;
        Ok(Placing::Brush {
            centre: spot.position,
            block: oriented(
                &self.palette.held,
                &stream.offered,
                spot.against,
                aim.direction,
            ),
        })
    }

    fn place(
        &self,
        stream: &mut Stream,
        aim: Aim,
        walker: Option<BlockBox>,
    ) -> Result<(), Refusal> {
        if self.is_pasting && self.copying.is_some() {
            return Err("the copy is not made yet".into());
        }
        let mut occupied = walker.into_iter().flat_map(BlockBox::positions);
        let (edit, is_in_the_way) = match self.placing(stream, aim, aim.target(&stream.world)?)? {
            Placing::Brush { centre, block } => {
                let block = block.clone();
                let block = register(&mut stream.world, &block)?;
                let covers_walker = occupied.any(|at| self.brush.covers(centre, at));
                (
                    self.brush.edit(centre, block),
                    covers_walker && collides(&stream.world, block),
                )
            }
            Placing::Copy { clipping, offset } => {
                let block_at = |at: BlockPos| clipping.get(at.offset(offset.map(|c| -c)));
                (
                    clipping.edit(offset),
                    occupied.any(|at| collides(&stream.world, block_at(at))),
                )
            }
        };
        match is_in_the_way {
            true => Err("you are standing there".into()),
            false => send(stream, edit),
        }
    }

    fn change_brush(&mut self, change: impl FnOnce(&mut Brush)) {
        change(&mut self.brush);
        (self.brush_skin, self.is_pasting) = (self.brush.skin(), false);
    }

    fn selected(&self) -> Result<BlockBox, Refusal> {
        let key = name_of(Action::Build(Tool::Mark));
        (self.selection.blocks()).ok_or(format!("nothing is selected; {key} marks a corner").into())
    }

    fn move_top(&mut self, step: i32) -> Result<(), Refusal> {
        self.selection = Selection::Whole(selection::with_top_moved(self.selected()?, step));
        Ok(())
    }

    fn set_copying(&mut self, stream: &mut Stream, copying: Option<Copying>) {
        if let Some(earlier) = std::mem::replace(&mut self.copying, copying) {
            earlier.end(stream);
        }
    }

    fn clipping(&self) -> Result<&Clipping, Refusal> {
        let key = name_of(Action::Build(Tool::Copy));
        (self.clipping.as_ref())
            .ok_or(format!("nothing is copied; {key} copies the selection").into())
    }

    fn clipping_in_hand(&self) -> Option<&Clipping> {
        self.clipping.as_ref().filter(|_| self.is_pasting)
    }

    fn turn(&mut self, stream: &mut Stream, turn: Turn) -> Result<(), Refusal> {
        self.clipping = Some(self.clipping()?.turned(turn, stream)?);
        self.is_pasting = true;
        Ok(())
    }
}

fn collides(world: &AppWorld, block: BlockId) -> bool {
    let has_colliders = |kind: &Block| !kind.shape().colliders().is_empty();
    Matter::of(world.blocks(), block) == Matter::Solid
        && world.blocks().get(block).is_none_or(has_colliders)
}

fn register(world: &mut AppWorld, block: &Block) -> Result<BlockId, Refusal> {
    match world.blocks().find(block.name()) {
        Some(known) => Ok(known),
        None => (world.register_block(block.clone()))
            .map_err(|_| "the world has no room for another kind of block".into()),
    }
}

fn erase(stream: &mut Stream, blocks: BlockBox) -> Result<(), Refusal> {
    let block = BlockId::AIR;
    send(stream, Edit::Box { blocks, block })
}

fn send(stream: &mut Stream, edit: Edit) -> Result<(), Refusal> {
    if let Some(company) = &mut stream.company {
        let sent = company.client_mut().edit(&mut stream.world, edit);
        return sent.map(drop).map_err(|refusal| refusal.to_string().into());
    } else if stream.origin.is_read_in_place() {
        return Err(
            "a Minecraft world is only read; `voxweir new --from` makes a save to build in".into(),
        );
    }
    (stream.editor.push(0, edit))
        .map_err(|_| "too many edits are waiting; that one was not made".into())
}
