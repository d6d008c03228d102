//! The blocks to choose from, and the one in hand.

use voxweir_voxel::Block;

use crate::looks;
use crate::stream::Stream;

pub(super) struct Palette {
    /// The world's own blocks, other than air, and then those that are offered.
    pub(super) choices: Vec<Block>,
    /// How many kinds the world had when they were listed.
    kinds_listed: usize,
    pub(super) held: Block,
    pub(super) is_open: bool,
}

impl Palette {
    /// Starts with stone.
    pub(super) fn new(stream: &Stream) -> Self {
        let blocks = stream.world.blocks();
        let own = blocks.find_state("stone").and_then(|id| blocks.get(id));
        let stone = own.or(stream.offered.block("stone"));
        let mut palette = Self {
            choices: Vec::new(),
            kinds_listed: 0,
            held: (stone.expect("a world has the built-in stone or its own")).clone(),
            is_open: false,
        };
        palette.follow(stream);
        palette
    }

    /// Takes in the kinds of block that the world has gained.
    pub(super) fn follow(&mut self, stream: &Stream) {
        let kinds = stream.world.blocks().as_slice();
        if std::mem::replace(&mut self.kinds_listed, kinds.len()) != kinds.len() {
            let own =
                (kinds[1..].iter()).filter(|it| stream.offered.states_of(it.name()).is_empty());
            let choices = own.chain(looks::default_states(&stream.offered));
            self.choices = choices.cloned().collect();
        }
    }

    /// The place among the choices of the block in hand, or of another state of it.
    pub(super) fn place(&self) -> usize {
        let find = |name: fn(&Block) -> &str| {
            (self.choices.iter()).position(|it| name(it) == name(&self.held))
        };
        (find(Block::name).or_else(|| find(Block::base_name))).unwrap_or(0)
    }

    pub(super) fn choose(&mut self, place: isize) {
        self.held = self.choices[place.rem_euclid(self.choices.len() as isize) as usize].clone();
    }
}
