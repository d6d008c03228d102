//! The attachments that a view is drawn in.

use ash::vk::{self, Format};

/// What a view is drawn in: the attachments of your dynamic rendering, and a rectangle of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassTarget {
    /// The format of the one colour attachment. With `None` there is none, and only depth is drawn. Clear its
    /// alpha to 1 if that matters to you, since cut-outs and translucent faces leave it alone.
    pub colour_format: Option<Format>,
    /// The depth attachment's format. A long view needs `D32_SFLOAT` and reversed depth.
    pub depth_format: Format,
    /// The stencil attachment's format, if the rendering has one. The pass neither reads nor writes it.
    pub stencil_format: Option<Format>,
    /// The samples in each pixel: one by default.
    pub samples: vk::SampleCountFlags,
    /// The rectangle's top left corner, as for one side of a split screen.
    pub offset: [u16; 2],
    /// Its width and height.
    pub size: [u32; 2],
    /// Whether the colour attachment takes linear colours, rather than sRGB. By default it does if its format is
    /// sRGB or floating-point.
    pub is_linear: bool,
}

impl PassTarget {
    /// A colour attachment and a depth attachment.
    pub fn new(colour_format: Format, depth_format: Format, size: [u32; 2]) -> Self {
        Self {
            colour_format: Some(colour_format),
            is_linear: is_srgb(colour_format) || FLOATING_POINT.contains(&colour_format),
            ..Self::depth_only(depth_format, size)
        }
    }

    /// A depth attachment alone, as for a shadow map of your own.
    pub fn depth_only(depth_format: Format, size: [u32; 2]) -> Self {
        Self {
            colour_format: None,
            depth_format,
            stencil_format: None,
            samples: vk::SampleCountFlags::TYPE_1,
            offset: [0; 2],
            size,
            is_linear: false,
        }
    }

    /// Sets the [`samples`](Self::samples).
    #[must_use]
    pub fn with_samples(self, samples: vk::SampleCountFlags) -> Self {
        Self { samples, ..self }
    }

    /// Sets the [`offset`](Self::offset).
    #[must_use]
    pub fn with_offset(self, offset: [u16; 2]) -> Self {
        Self { offset, ..self }
    }

    pub(crate) fn is_antialiased(&self) -> bool {
        self.samples != vk::SampleCountFlags::TYPE_1
    }
}

const FLOATING_POINT: [Format; 4] = [
    Format::B10G11R11_UFLOAT_PACK32,
    Format::E5B9G9R9_UFLOAT_PACK32,
    Format::R16G16B16A16_SFLOAT,
    Format::R32G32B32A32_SFLOAT,
];

/// Whether the hardware encodes what is written in this format.
pub(crate) fn is_srgb(format: Format) -> bool {
    [
        Format::B8G8R8A8_SRGB,
        Format::R8G8B8A8_SRGB,
        Format::A8B8G8R8_SRGB_PACK32,
    ]
    .contains(&format)
}
