//! Choices among what a system offers, as pure functions of its tables.

use ash::vk;

use crate::RenderError;
use crate::pass::is_srgb;

const DRAWS_AND_CULLS: vk::QueueFlags =
    vk::QueueFlags::from_raw(vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw());

/// What matters about a physical device.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) name: String,
    pub(super) kind: vk::PhysicalDeviceType,
    pub(super) api_version: u32,
    pub(super) families: Vec<vk::QueueFamilyProperties>,
    /// For each family, whether it can show a picture in the window. All can when there is none.
    pub(super) presents: Vec<bool>,
}

impl Candidate {
    fn graphics_family(&self) -> Result<u32, &'static str> {
        if self.api_version < vk::API_VERSION_1_3 {
            return Err("lacks Vulkan 1.3");
        }
        let mut drawing = (0..)
            .zip(&self.families)
            .filter(|(_, family)| family.queue_flags.contains(DRAWS_AND_CULLS))
            .map(|(index, _)| index)
            .peekable();
        drawing.peek().ok_or("cannot draw")?;
        drawing
            .find(|&index| self.presents[index as usize])
            .ok_or("cannot draw in this window")
    }

    fn rank(&self) -> usize {
        use vk::PhysicalDeviceType as Kind;
        let best_first = [
            Kind::DISCRETE_GPU,
            Kind::INTEGRATED_GPU,
            Kind::VIRTUAL_GPU,
            Kind::OTHER,
        ];
        best_first
            .iter()
            .position(|&kind| kind == self.kind)
            .unwrap_or(best_first.len())
    }
}

/// The index and the graphics family of each suitable device whose name contains `wanted`, best
/// first. There is at least one. Among equals, the loader's order holds.
pub(super) fn rank_devices(
    candidates: &[Candidate],
    wanted: Option<&str>,
) -> Result<Vec<(usize, u32)>, RenderError> {
    let part = wanted.unwrap_or_default().trim().to_lowercase();
    let (mut suitable, mut reasons) = (Vec::new(), Vec::new());
    for (index, candidate) in candidates.iter().enumerate() {
        if candidate.name.to_lowercase().contains(&part) {
            match candidate.graphics_family() {
                Ok(family) => suitable.push((index, family)),
                Err(reason) => reasons.push(format!("{} {reason}", candidate.name)),
            }
        }
    }
    suitable.sort_by_key(|&(index, _)| candidates[index].rank());
    if !suitable.is_empty() {
        Ok(suitable)
    } else if !reasons.is_empty() {
        Err(RenderError::NoSuitableDevice(reasons.join("; ")))
    } else if candidates.is_empty() {
        Err(RenderError::NoDriver)
    } else {
        Err(RenderError::NoSuchDevice {
            wanted: wanted.unwrap_or_default().to_owned(),
            found: candidates.iter().map(|it| it.name.clone()).collect(),
        })
    }
}

/// The shaders work in display space, so a format that stores it unchanged is best.
pub(super) fn choose_surface_format(
    offered: &[vk::SurfaceFormatKHR],
) -> Option<vk::SurfaceFormatKHR> {
    let is_plain =
        |format| [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&format);
    offered.iter().copied().min_by_key(|offer| {
        (
            offer.color_space != vk::ColorSpaceKHR::SRGB_NONLINEAR,
            !is_plain(offer.format),
            !is_srgb(offer.format),
        )
    })
}

/// Most window systems dictate the size. The others let the swapchain set the window's.
pub(super) fn choose_swapchain_size(
    surface: &vk::SurfaceCapabilitiesKHR,
    wanted: [u32; 2],
) -> [u32; 2] {
    let [current, least, most] = [
        surface.current_extent,
        surface.min_image_extent,
        surface.max_image_extent,
    ]
    .map(|extent| [extent.width, extent.height]);
    if current[0] == u32::MAX {
        [0, 1].map(|axis| wanted[axis].max(least[axis]).min(most[axis]))
    } else {
        current
    }
}

/// One more than the least, so that acquiring an image need not wait for the window system.
pub(super) fn choose_image_count(surface: &vk::SurfaceCapabilitiesKHR) -> u32 {
    let most = if surface.max_image_count == 0 {
        u32::MAX
    } else {
        surface.max_image_count
    };
    (surface.min_image_count + 1).min(most)
}

#[cfg(test)]
mod tests {
    use vk::{PhysicalDeviceType as Kind, QueueFlags as Queue};

    use super::*;

    fn device(name: &str, kind: Kind, families: &[(Queue, bool)]) -> Candidate {
        let family = |&(queue_flags, _): &_| vk::QueueFamilyProperties {
            queue_flags,
            ..Default::default()
        };
        Candidate {
            name: name.into(),
            kind,
            api_version: vk::make_api_version(0, 1, 3, 230),
            families: families.iter().map(family).collect(),
            presents: families.iter().map(|family| family.1).collect(),
        }
    }

    #[test]
    fn the_devices_that_work_and_have_the_name_are_ranked() {
        let software = device("llvmpipe", Kind::CPU, &[(DRAWS_AND_CULLS, true)]);
        let integrated = device("Intel", Kind::INTEGRATED_GPU, &[(DRAWS_AND_CULLS, true)]);
        let discrete = device(
            "NVIDIA",
            Kind::DISCRETE_GPU,
            &[(Queue::TRANSFER, true), (DRAWS_AND_CULLS, true)],
        );
        let mut laptop = [software, integrated, discrete];
        assert_eq!(
            rank_devices(&laptop, None),
            Ok(vec![(2, 1), (1, 0), (0, 0)])
        );
        assert_eq!(rank_devices(&laptop, Some("iNT")), Ok(vec![(1, 0)]));
        insta::assert_snapshot!(rank_devices(&laptop, Some("AMD")).unwrap_err(), @"no Vulkan device has `AMD` in its name; choose from: llvmpipe; Intel; NVIDIA");
        laptop[2].presents[1] = false;
        assert_eq!(rank_devices(&laptop, None), Ok(vec![(1, 0), (0, 0)]));
        let refusal = RenderError::NoSuitableDevice("NVIDIA cannot draw in this window".into());
        assert_eq!(rank_devices(&laptop, Some("nvidia")), Err(refusal));
        laptop[1].api_version = vk::API_VERSION_1_2;
        assert_eq!(rank_devices(&laptop, None), Ok(vec![(0, 0)]));
        laptop[0].families[0].queue_flags = Queue::COMPUTE;
        insta::assert_snapshot!(rank_devices(&laptop, None).unwrap_err(), @"found no suitable Vulkan device (llvmpipe cannot draw; Intel lacks Vulkan 1.3; NVIDIA cannot draw in this window); update the driver, or install mesa-vulkan-drivers");
        assert_eq!(rank_devices(&[], None), Err(RenderError::NoDriver));
    }

    #[test]
    fn surface_formats_go_from_plain_to_srgb_to_anything() {
        let offer = |format, color_space| vk::SurfaceFormatKHR {
            format,
            color_space,
        };
        let mut offered = vec![
            offer(
                vk::Format::B8G8R8A8_UNORM,
                vk::ColorSpaceKHR::HDR10_ST2084_EXT,
            ),
            offer(
                vk::Format::R5G6B5_UNORM_PACK16,
                vk::ColorSpaceKHR::SRGB_NONLINEAR,
            ),
            offer(vk::Format::B8G8R8A8_SRGB, vk::ColorSpaceKHR::SRGB_NONLINEAR),
            offer(
                vk::Format::R8G8B8A8_UNORM,
                vk::ColorSpaceKHR::SRGB_NONLINEAR,
            ),
        ];
        while !offered.is_empty() {
            assert_eq!(choose_surface_format(&offered), offered.pop());
        }
        assert_eq!(choose_surface_format(&offered), None);
    }

    #[test]
    fn the_swapchain_keeps_within_the_surface_s_limits() {
        let extent = |width, height| vk::Extent2D { width, height };
        let mut surface = vk::SurfaceCapabilitiesKHR::default()
            .current_extent(extent(u32::MAX, u32::MAX))
            .min_image_extent(extent(16, 16))
            .max_image_extent(extent(4096, 4096))
            .min_image_count(3);
        assert_eq!(choose_swapchain_size(&surface, [5000, 1]), [4096, 16]);
        assert_eq!(choose_image_count(&surface), 4);
        (surface.current_extent, surface.max_image_count) = (extent(0, 0), 3);
        assert_eq!(choose_swapchain_size(&surface, [640, 480]), [0, 0]);
        assert_eq!(choose_image_count(&surface), 3);
    }
}
