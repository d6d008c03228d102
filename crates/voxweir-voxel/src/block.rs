//! Kinds of block.

use crate::state::{StateName, canonical};
use crate::{FaceSet, Form, Shape, Turn};

/// A block's number in a [`BlockRegistry`](crate::BlockRegistry).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct BlockId(u16);

impl BlockId {
    /// Empty space, which is number 0 in every registry.
    pub const AIR: Self = Self(0);

    /// The block with this number.
    #[inline]
    pub const fn new(number: u16) -> Self {
        Self(number)
    }

    /// The number.
    #[inline]
    pub const fn get(self) -> u16 {
        self.0
    }

    /// Whether this is [`AIR`](Self::AIR).
    #[inline]
    pub const fn is_air(self) -> bool {
        self.0 == 0
    }
}

/// How much a block's faces hide of what lies behind them.
///
/// It says nothing of the block's [`Shape`]: a stone slab is opaque. [`Block::is_opaque_cube`] tells
/// the blocks that hide all their neighbours' faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opacity {
    /// It has no faces and hides nothing, like air.
    Invisible,
    /// It has faces and is blended over what lies behind, like water.
    Translucent,
    /// It has faces that are not blended. As a cube without holes, it hides every face that touches it.
    Opaque,
}

/// What a kind of block is called, how it looks, and what it does to light.
///
/// Each *state* of a block, such as a log along x, is a block of its own, named `log[axis=x]`. Names
/// are kept in ASCII lower case, and the keys in brackets are sorted.
///
/// ```
/// use voxweir_voxel::{Block, Face, Half, Shape, StairsCorner};
///
/// let stairs = Block::opaque("Stairs[half=top, facing=east]", [160, 130, 80])
///     .with_shape(Shape::stairs(Face::PosX, Half::Top, StairsCorner::Straight));
/// assert_eq!(stairs.name(), "stairs[facing=east,half=top]");
/// assert_eq!((stairs.base_name(), stairs.state("half")), ("stairs", Some("top")));
///
/// let torch = Block::cut_out("torch", [255, 200, 90]).with_shape(Shape::torch()).with_emission([14, 12, 8]);
/// assert_eq!(torch.light_opacity(), 0);
/// ```
#[derive(Clone, Debug, Eq)]
pub struct Block {
    name: Box<str>,
    base_name_len: usize,
    shape: Shape,
    colour: [u8; 4],
    opacity: Opacity,
    is_cut_out: bool,
    has_inner_faces: bool,
    emission: [u8; 3],
    light_opacity: Option<u8>,
    held_fluid: Option<Box<str>>,
}

impl Block {
    /// An opaque cube of an sRGB colour.
    pub fn opaque(name: &str, [r, g, b]: [u8; 3]) -> Self {
        Self::new(name, [r, g, b, u8::MAX], Opacity::Opaque)
    }

    /// An opaque cube whose texture has holes, like leaves. It hides no face of a neighbour.
    pub fn cut_out(name: &str, colour: [u8; 3]) -> Self {
        Self {
            is_cut_out: true,
            has_inner_faces: true,
            ..Self::opaque(name, colour)
        }
    }

    /// A translucent cube of an sRGB colour and an alpha.
    pub fn translucent(name: &str, colour: [u8; 4]) -> Self {
        Self::new(name, colour, Opacity::Translucent)
    }

    /// A block that is not drawn.
    pub fn invisible(name: &str) -> Self {
        Self::new(name, [0; 4], Opacity::Invisible)
    }

    /// The opaque block that is named after its colour, as `#rrggbb`.
    pub fn of_colour([r, g, b]: [u8; 3]) -> Self {
        Self::opaque(&format!("#{r:02x}{g:02x}{b:02x}"), [r, g, b])
    }

    fn new(name: &str, colour: [u8; 4], opacity: Opacity) -> Self {
        let name = canonical(name);
        Self {
            base_name_len: StateName::parse(&name).base.len(),
            name: name.into(),
            shape: Shape::cube(),
            colour,
            opacity,
            is_cut_out: false,
            has_inner_faces: false,
            emission: [0; 3],
            light_opacity: None,
            held_fluid: None,
        }
    }

    /// The same block in another shape.
    #[must_use]
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// The same block with another's shape, colour, opacity and holes. It keeps its name, its emission,
    /// its fluid, and its light opacity if that was given.
    ///
    /// ```
    /// use voxweir_voxel::Block;
    ///
    /// let lamp = Block::opaque("lamp", [250, 220, 150]).with_emission([15; 3]);
    /// let caged = Block::cut_out("lamp", [90; 3]).with_emission([15; 3]);
    /// assert_eq!(lamp.looking_like(Block::cut_out("cage", [90; 3])), caged);
    /// ```
    #[must_use]
    pub fn looking_like(self, other: Self) -> Self {
        Self {
            shape: other.shape,
            colour: other.colour,
            opacity: other.opacity,
            is_cut_out: other.is_cut_out,
            has_inner_faces: other.has_inner_faces,
            ..self
        }
    }

    /// Makes a cut-out hide the faces of its own kind, as glass does.
    #[must_use]
    pub fn without_inner_faces(self) -> Self {
        Self {
            has_inner_faces: false,
            ..self
        }
    }

    /// Fills the rest of its voxel with the fluid of this name, as water fills a flooded stair or surrounds kelp.
    /// The fluid is drawn and swum in as if the voxel held nothing else. It must be in the same registry,
    /// and a visible cube has no room for it.
    ///
    /// ```
    /// use voxweir_voxel::{Block, BlockRegistry, Shape};
    ///
    /// let mut blocks = BlockRegistry::new();
    /// let water = Block::translucent("water", [60, 110, 220, 170]).with_shape(Shape::fluid(14));
    /// let water = blocks.register(water)?;
    /// let kelp = Block::cut_out("kelp", [60, 130, 50]).with_shape(Shape::cross()).holding("water");
    /// let kelp = blocks.register(kelp)?;
    /// assert_eq!(blocks.held_fluid(kelp), Some(water));
    /// # Ok::<(), voxweir_voxel::RegistryError>(())
    /// ```
    #[must_use]
    pub fn holding(mut self, fluid: &str) -> Self {
        self.held_fluid = Some(canonical(fluid).into());
        self
    }

    /// Makes it give red, green and blue light.
    ///
    /// # Panics
    /// If a level is above 15.
    #[must_use]
    pub fn with_emission(self, emission: [u8; 3]) -> Self {
        assert!(
            emission.iter().all(|&level| level <= 15),
            "emission runs from 0 to 15"
        );
        Self { emission, ..self }
    }

    /// Sets how many levels light loses as it enters the block.
    ///
    /// # Panics
    /// If that is above 15.
    #[must_use]
    pub fn with_light_opacity(mut self, levels: u8) -> Self {
        assert!(levels <= 15, "light opacity runs from 0 to 15");
        self.light_opacity = Some(levels);
        self
    }

    /// The state that this one becomes, with its shape turned too. See
    /// [`BlockRegistry::turned`](crate::BlockRegistry::turned) for the keys that change.
    #[must_use]
    pub fn turned(&self, turn: Turn) -> Self {
        Self {
            name: StateName::parse(&self.name).turned(turn).into(),
            shape: self.shape.turned(turn),
            ..self.clone()
        }
    }

    /// The name, which identifies the block from one run to the next.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without its brackets, which all the states of a block share.
    #[inline]
    pub fn base_name(&self) -> &str {
        &self.name[..self.base_name_len]
    }

    /// The keys and values in the name's brackets, sorted by key.
    pub fn states(&self) -> impl Iterator<Item = (&str, &str)> {
        let list = self.name[self.base_name_len..].trim_matches(['[', ']']);
        list.split(',').filter_map(|pair| pair.split_once('='))
    }

    /// The value of one key in the name's brackets.
    pub fn state(&self, key: &str) -> Option<&str> {
        let found = self.states().find(|(own, _)| own.eq_ignore_ascii_case(key));
        found.map(|(_, value)| value)
    }

    /// Red, green and blue in sRGB, then alpha.
    pub fn colour(&self) -> [u8; 4] {
        self.colour
    }

    /// How much its faces hide.
    #[inline]
    pub fn opacity(&self) -> Opacity {
        self.opacity
    }

    /// Its faces and colliders.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The name of the fluid that it [holds](Self::holding), if it has room for one.
    #[inline]
    pub fn held_fluid(&self) -> Option<&str> {
        let has_room = || !self.shape.is_cube() || self.opacity == Opacity::Invisible;
        self.held_fluid.as_deref().filter(|_| has_room())
    }

    /// Whether it is a [cut-out](Self::cut_out).
    #[inline]
    pub fn is_cut_out(&self) -> bool {
        self.is_cut_out
    }

    /// Whether two of it, side by side, both show the faces between them. Only a cut-out does.
    #[inline]
    pub fn has_inner_faces(&self) -> bool {
        self.has_inner_faces
    }

    /// Whether it is an opaque cube without holes, which hides every face that touches it.
    #[inline]
    pub fn is_opaque_cube(&self) -> bool {
        self.stops_sight() && self.shape.is_cube()
    }

    #[inline]
    pub(crate) fn stops_sight(&self) -> bool {
        self.opacity == Opacity::Opaque && !self.is_cut_out
    }

    /// The red, green and blue light that it gives, each from 0 to 15.
    #[inline]
    pub fn emission(&self) -> [u8; 3] {
        self.emission
    }

    /// How many levels light loses as it enters, from 0 to 15. By default that is 15 for an opaque
    /// cube, 1 for a translucent cube, a fluid or a block that holds one, and 0 for all else.
    #[inline]
    pub fn light_opacity(&self) -> u8 {
        self.light_opacity.unwrap_or_else(|| match self.form() {
            Form::OpaqueCube => 15,
            Form::TranslucentCube | Form::TranslucentFluid | Form::OpaqueFluid => 1,
            _ => self.held_fluid().is_some().into(),
        })
    }

    /// The full, opaque sides, through which no light passes either way.
    #[inline]
    pub fn light_stopping_sides(&self) -> FaceSet {
        match self.stops_sight() {
            true => self.shape.full_sides(),
            false => FaceSet::EMPTY,
        }
    }
}

/// A light opacity that was given equals the same one by default.
impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        let look = |it: &Self| (it.colour, it.opacity, it.is_cut_out, it.has_inner_faces);
        let light = |it: &Self| (it.emission, it.light_opacity());
        (&self.name, &self.shape, look(self), light(self))
            == (&other.name, &other.shape, look(other), light(other))
            && self.held_fluid() == other.held_fluid()
    }
}
