use voxweir_render::Camera;
use voxweir_voxel::BlockPos;

use super::*;

const ORIGIN: [f64; 3] = [0.0; 3];

fn map(size: [i32; 3]) -> BlockBox {
    BlockBox::new(BlockPos::default(), size.map(|length| length - 1).into())
}

#[test]
fn what_the_user_leaves_out_suits_the_world_and_the_device() {
    let small = Extent::Bounded(map([10; 3]));
    let choose =
        |view, detail, extent| Distances::choose(view, detail, extent, DeviceDefaults::GPU);
    let sight = |view, detail, extent| choose(view, detail, extent).at(ORIGIN);
    assert_eq!(
        sight(None, None, Extent::Unbounded),
        Sight::new(8192.0, 384.0)
    );
    assert_eq!(
        sight(None, Some(9000.0), Extent::Unbounded),
        Sight::new(9000.0, 9000.0)
    );
    assert_eq!(choose(None, None, small).reach, Reach::Whole(map([10; 3])));
    assert_eq!(sight(Some(5000.0), None, small), Sight::new(5000.0, 5000.0));
    let vast = choose(None, None, Extent::Bounded(BlockBox::LIMIT));
    assert_eq!(vast.reach, Reach::Within(MAX_VIEW_DISTANCE));
    assert_eq!(vast.at(ORIGIN).detail_distance, MAX_VIEW_DISTANCE);
}

#[test]
fn the_detail_distance_follows_the_picture_s_height_until_the_user_chooses_one() {
    let usual = Distances::choose(None, None, Extent::Unbounded, DeviceDefaults::GPU);
    let detail = |distances: Distances, size| distances.at_size(size).at(ORIGIN).detail_distance;
    let sizes = [
        [64, 36],
        [5000, 720],
        [1920, 1080],
        [1920, 1085],
        [16_384; 2],
    ];
    assert_eq!(
        sizes.map(|size| detail(usual, size)),
        [384.0, 384.0, 576.0, 576.0, 1152.0]
    );
    assert_eq!(detail(usual.at_size([16_384; 2]), [1280, 720]), 384.0);

    let in_use = usual.at(ORIGIN);
    assert_eq!(
        detail(usual.with_view_scaled(in_use, 2.0), [1920, 1080]),
        576.0
    );
    assert_eq!(
        detail(usual.with_detail_scaled(in_use, 0.5), [1920, 1080]),
        192.0
    );
}

#[test]
fn a_landscape_is_all_in_view_and_is_finer_from_afar() {
    let bounds = map([30_000, 100, 40_000]);
    let choose =
        |view, detail| Distances::for_landscape(view, detail, bounds, DeviceDefaults::SOFTWARE);
    let (middle, afar) = ([15_000.0, 50.0, 20_000.0], [0.0, 90_000.0, 0.0]);
    assert_eq!(choose(None, None).at(middle), Sight::new(32_768.0, 126.0));
    assert_eq!(choose(None, None).at(afar), Sight::new(131_072.0, 384.0));
    assert_eq!(choose(None, Some(5.0)).at(afar), Sight::new(131_072.0, 5.0));
    assert_eq!(choose(Some(500.0), None).at(afar), Sight::new(500.0, 112.0));
}

#[test]
fn a_framed_landscape_has_no_coarse_voxel_over_two_pixels_wide() {
    let maps = [
        [647, 257, 647],
        [20_673, 1501, 20_673],
        [8193, 257, 600],
        [1 << 20, 9000, 1 << 20],
    ];
    for defaults in [DeviceDefaults::SOFTWARE, DeviceDefaults::GPU] {
        for size in [[640, 360], [1000, 1000], [1280, 720], [1920, 1080]] {
            for bounds in maps.map(map) {
                let camera = Camera::framing(bounds, size);
                let distances =
                    Distances::for_landscape(None, None, bounds, defaults).at_size(size);
                let detail = distances.at(camera.position).detail_distance;
                // Level 1 starts at the detail distance, and each later level looks as large at its start.
                let pixels_a_radian = f64::from(size[1]) / 2.0 / 30_f64.to_radians().tan();
                let widest = 2.0 / detail * pixels_a_radian;
                assert!(widest < 2.05, "{widest} pixels for {bounds:?} at {size:?}");
            }
        }
    }
}

#[test]
fn the_count_of_columns_is_near_a_count_of_each() {
    let bounds = map([3000, 100, 2000]);
    for camera in [
        [1500.0, 50.0, 1000.0],
        [-300.0, 600.0, 2500.0],
        [10.0, 300.0, 700.0],
    ] {
        let mut counted = 0.0;
        for [x, z] in (0..300 * 200).map(|n| [n % 300, n / 300].map(|c| f64::from(c * 10 + 5))) {
            let distance = (x - camera[0])
                .hypot(z - camera[2])
                .hypot(f64::max(camera[1] - 100.0, 0.0));
            let width = (distance / 200.0).log2().ceil().max(0.0).exp2();
            counted += 100.0 / (width * width);
        }
        let ratio = columns_in_view(bounds, camera, 200.0) / counted;
        assert!((0.8..1.25).contains(&ratio), "{ratio} from {camera:?}");
    }
}

#[test]
fn a_whole_world_is_rescaled_from_the_distances_that_reach_it() {
    let bounds = BlockBox::new(BlockPos::default(), BlockPos::new(299, 0, 399));
    let whole = Distances::choose(None, None, Extent::Bounded(bounds), DeviceDefaults::GPU);
    let corner = [0.0, 1.0, 0.0];
    let in_use = in_use(whole.at(corner), corner, Extent::Bounded(bounds));
    assert_eq!(in_use, Sight::new(501.0, 501.0));
    let coarser = whole.with_detail_scaled(in_use, 0.2);
    assert_eq!(coarser.at(corner), Sight::new(512.0, 100.0));
    let shorter = whole.with_view_scaled(in_use, 0.001);
    assert_eq!(shorter.at(corner), Sight::new(32.0, 32.0));
}
