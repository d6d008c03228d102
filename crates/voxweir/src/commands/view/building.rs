//! Digging and placing: what the pointer aims at, and with which block.

use anyhow::Result;
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockId, BlockPos, BlockRegistry, Opacity, Ray, RayCast, RayHit};
use voxweir_world::Edit;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use crate::stream::Stream;

/// How far the pointer reaches, in blocks.
const REACH: f64 = 1024.0;

/// Where a block goes when the pointer is over nothing, so that an empty world can be started.
const MID_AIR: f64 = 8.0;

const MAX_RADIUS: u32 = 32;

const TOO_FAR: &str = "that is not loaded at full detail; fly closer";

/// Something to tell the user in place of doing what was asked.
pub(super) type Refusal = &'static str;

/// A line of sight from the camera.
#[derive(Clone, Copy)]
struct Aim {
    origin: [f64; 3],
    direction: [f64; 3],
}

pub(super) struct Builder {
    block: BlockId,
    radius: u32,
}

impl Builder {
    /// Offers the terrain's blocks beside the world's own, and starts with stone.
    pub(super) fn new(stream: &mut Stream) -> Result<Self> {
        let mut named = BlockRegistry::new();
        Terrain::new(0, &mut named)?;
        for block in named.as_slice() {
            // A world that has no room for one, or uses its name, keeps what it has.
            let _ = stream.world.register_block(block.clone());
        }
        let block = stream
            .world
            .blocks()
            .find("stone")
            .unwrap_or(BlockId::new(1));
        Ok(Self { block, radius: 0 })
    }

    pub(super) fn click(
        &mut self,
        stream: &mut Stream,
        button: MouseButton,
        origin: [f64; 3],
        direction: [f64; 3],
    ) -> Result<(), Refusal> {
        let aim = Aim { origin, direction };
        match button {
            MouseButton::Left => self.dig(stream, aim),
            MouseButton::Right => self.place(stream, aim),
            MouseButton::Middle => self.pick(stream, aim),
            _ => Ok(()),
        }
    }

    pub(super) fn press(&mut self, stream: &mut Stream, key: KeyCode) -> Result<(), Refusal> {
        match key {
            KeyCode::KeyZ => return send(stream, Edit::Undo),
            KeyCode::KeyY => return send(stream, Edit::Redo),
            KeyCode::KeyQ => self.cycle(stream, -1),
            KeyCode::KeyE => self.cycle(stream, 1),
            KeyCode::BracketLeft => self.grow(-1),
            KeyCode::BracketRight => self.grow(1),
            _ => {}
        }
        Ok(())
    }

    fn dig(&self, stream: &mut Stream, aim: Aim) -> Result<(), Refusal> {
        let hit = target(stream, aim)?.ok_or("there is nothing there to dig")?;
        send(
            stream,
            Edit::Sphere {
                centre: hit.position,
                radius: self.radius,
                block: BlockId::AIR,
            },
        )?;
        if let (Some(link), Some(block)) =
            (&mut stream.bodies, stream.world.blocks().get(hit.block))
        {
            let [red, green, blue, _] = block.colour();
            link.scatter(hit.position, self.radius as u8, [red, green, blue]);
        }
        Ok(())
    }

    fn place(&self, stream: &mut Stream, aim: Aim) -> Result<(), Refusal> {
        let centre: [i32; 3] = match target(stream, aim)? {
            Some(RayHit { position, face, .. }) => {
                let face = face.ok_or("the camera is inside a block")?;
                position.neighbour(face).into()
            }
            None => {
                let [x, y, z] = aim.direction;
                let along = (MID_AIR + f64::from(self.radius)) / x.hypot(y).hypot(z);
                std::array::from_fn(|axis| {
                    (aim.origin[axis] + aim.direction[axis] * along).floor() as i32
                })
            }
        };
        send(
            stream,
            Edit::Sphere {
                centre: BlockPos::from(centre),
                radius: self.radius,
                block: self.block,
            },
        )
    }

    /// Takes the block that the pointer is over.
    fn pick(&mut self, stream: &Stream, aim: Aim) -> Result<(), Refusal> {
        self.block = target(stream, aim)?
            .ok_or("there is nothing there to pick")?
            .block;
        Ok(())
    }

    /// Steps through the world's blocks, other than air.
    fn cycle(&mut self, stream: &Stream, step: i32) {
        let choices = stream.world.blocks().as_slice().len() as i32 - 1;
        self.block =
            BlockId::new(1 + (i32::from(self.block.get()) - 1 + step).rem_euclid(choices) as u16);
    }

    fn grow(&mut self, step: i32) {
        self.radius = self.radius.saturating_add_signed(step).min(MAX_RADIUS);
    }

    pub(super) fn describe(&self, stream: &Stream) -> String {
        let name = stream
            .world
            .blocks()
            .get(self.block)
            .map_or("", |block| block.name());
        if self.radius == 0 {
            name.to_owned()
        } else {
            format!("{name}, radius {}", self.radius)
        }
    }
}

fn send(stream: &mut Stream, edit: Edit) -> Result<(), Refusal> {
    stream
        .editor
        .push(0, edit)
        .map_err(|_| "too many edits are waiting; that one was not made")
}

/// The first opaque block in sight. The pointer reaches through water.
fn target(stream: &Stream, aim: Aim) -> Result<Option<RayHit>, Refusal> {
    let ray = Ray::new(aim.origin, aim.direction).ok_or("the camera is outside the world")?;
    let is_solid = |block| stream.world.blocks().opacity(block) == Opacity::Opaque;
    match stream.world.cast_ray(ray, REACH, is_solid) {
        RayCast::Hit(hit) => Ok(Some(hit)),
        RayCast::Miss => Ok(None),
        RayCast::Unknown(_) => Err(TOO_FAR),
    }
}
