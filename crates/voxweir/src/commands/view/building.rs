//! Digging and placing: what the pointer aims at, and with which block.

use voxweir_materials::MaterialSet;
use voxweir_voxel::{Block, BlockId, BlockPos, Face, Opacity, Ray, RayCast, RayHit};
use voxweir_world::Edit;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use crate::looks;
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
    block: Block,
    radius: u32,
}

impl Builder {
    /// Starts with stone.
    pub(super) fn new(stream: &Stream) -> Self {
        let blocks = stream.world.blocks();
        let own = blocks.find_state("stone").and_then(|id| blocks.get(id));
        let stone = own.or(stream.offered.block("stone"));
        Self {
            block: stone
                .expect("a world has the built-in stone or its own")
                .clone(),
            radius: 0,
        }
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
        let hit = target(stream, aim)?;
        let against = hit.and_then(|hit| hit.face).unwrap_or(Face::PosY);
        let block = oriented(&self.block, &stream.offered, against, aim.direction);
        let block = match stream.world.blocks().find(block.name()) {
            Some(known) => known,
            None => (stream.world.register_block(block.clone()))
                .map_err(|_| "the world has no room for another kind of block")?,
        };
        let centre: [i32; 3] = match hit {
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
                block,
            },
        )
    }

    /// Takes the block that the pointer is over.
    fn pick(&mut self, stream: &Stream, aim: Aim) -> Result<(), Refusal> {
        let hit = target(stream, aim)?.ok_or("there is nothing there to pick")?;
        let block = stream.world.blocks().get(hit.block);
        self.block = block.ok_or("that block is unknown")?.clone();
        Ok(())
    }

    /// Steps through the world's own blocks, other than air, and then those that are offered.
    fn cycle(&mut self, stream: &Stream, step: isize) {
        let own = stream.world.blocks().as_slice()[1..].iter();
        let own = own.filter(|block| stream.offered.states_of(block.name()).is_empty());
        let choices: Vec<_> = own.chain(looks::default_states(&stream.offered)).collect();
        let find =
            |name: fn(&Block) -> &str| choices.iter().position(|it| name(it) == name(&self.block));
        let place = find(Block::name).or(find(Block::base_name)).unwrap_or(0);
        let next = (place as isize + step).rem_euclid(choices.len() as isize);
        self.block = choices[next as usize].clone();
    }

    fn grow(&mut self, step: i32) {
        self.radius = self.radius.saturating_add_signed(step).min(MAX_RADIUS);
    }

    pub(super) fn describe(&self) -> String {
        let name = self.block.base_name();
        if self.radius == 0 {
            name.to_owned()
        } else {
            format!("{name}, radius {}", self.radius)
        }
    }
}

/// The state in which a block goes against a face: a log stands on it, a torch leans from it, a slab or
/// stairs hang below it, and stairs rise away from the eye.
fn oriented<'a>(
    block: &'a Block,
    offered: &'a MaterialSet,
    against: Face,
    [x, _, z]: [f64; 3],
) -> &'a Block {
    const SIDES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];
    let ahead = match x.abs() > z.abs() {
        true => ["west", "east"][usize::from(x > 0.0)],
        false => ["north", "south"][usize::from(z > 0.0)],
    };
    let half = if against == Face::NegY {
        "top"
    } else {
        "bottom"
    };
    let states = [
        format!("axis={}", ["x", "y", "z"][against.axis()]),
        format!("type={half}"),
        format!("facing={ahead},half={half}"),
        format!("facing={}", SIDES[against.index()]),
        String::new(),
    ];
    let named = |pairs: &String| offered.block(&format!("{}[{pairs}]", block.base_name()));
    states.iter().find_map(named).unwrap_or(block)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_placed_to_suit_the_face_and_the_eye() {
        let set = MaterialSet::built_in();
        let placed =
            |name, face| oriented(set.block(name).unwrap(), &set, face, [0.8, -0.5, 0.3]).name();
        assert_eq!(placed("log", Face::NegZ), "log[axis=z]");
        assert_eq!(placed("torch", Face::NegX), "torch[facing=west]");
        assert_eq!(placed("torch[facing=west]", Face::PosY), "torch");
        assert_eq!(placed("stone_slab", Face::NegY), "stone_slab[type=top]");
        let stairs = "stone_stairs[facing=east,half=bottom,shape=straight]";
        assert_eq!(placed("stone_stairs", Face::NegX), stairs);
    }
}
