//! Baked texels against plain means.

use proptest::prelude::*;
use voxweir_materials::{Material, MaterialError, MaterialSet, Materials, Texture};

fn baked(textures: impl IntoIterator<Item = Texture>) -> Result<Materials, MaterialError> {
    let mut set = MaterialSet::new();
    for (number, texture) in textures.into_iter().enumerate() {
        set.insert(&format!("{number:04}"), Material::new(texture));
    }
    set.bake()
}

fn reference_mean(pixels: &[[u8; 4]]) -> [f64; 4] {
    let decode = |byte: u8| match f64::from(byte) / 255.0 {
        low if low < 0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    };
    let encode = |light: f64| match light {
        low if low < 0.003_130_8 => 255.0 * 12.92 * low,
        high => 255.0 * (1.055 * high.powf(1.0 / 2.4) - 0.055),
    };
    let weight: f64 = pixels.iter().map(|it| f64::from(it[3])).sum();
    let channel = |c: usize| {
        let sum: f64 = pixels
            .iter()
            .map(|it| decode(it[c]) * f64::from(it[3]))
            .sum();
        encode(sum / weight)
    };
    [
        channel(0),
        channel(1),
        channel(2),
        weight / pixels.len() as f64,
    ]
}

fn is_near(texel: [u8; 4], mean: [f64; 4]) -> bool {
    (0..4).all(|c| (f64::from(texel[c]) - mean[c]).abs() <= 0.51)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_texel_is_the_mean_of_what_it_covers_in_linear_light(
        pixels in prop::collection::vec((any::<[u8; 3]>(), 1..255_u8), 2 * 64),
    ) {
        let pixels: Vec<_> = pixels.into_iter().map(|([r, g, b], a)| [r, g, b, a]).collect();
        let materials = baked([Texture::new(8, pixels.clone()).unwrap()]).unwrap();
        prop_assert_eq!((materials.layers(), materials.mip_levels()), (2, 4));
        prop_assert_eq!(materials.texels(0), &pixels[..]);
        for level in 1..4 {
            let side = 8 >> level;
            for (index, &texel) in materials.texels(level).iter().enumerate() {
                let place = |i: usize| ((i % 8) >> level, (i / 8) >> level);
                let covered = (0..128).filter(|&i| place(i) == (index % side, index / side));
                let covered: Vec<_> = covered.map(|i| pixels[i]).collect();
                prop_assert!(is_near(texel, reference_mean(&covered)));
            }
        }
        prop_assert!(is_near(materials.surfaces()[0].mean(), reference_mean(&pixels)));
    }

    #[test]
    fn a_cut_out_keeps_its_coverage_and_its_holes_take_its_colour(
        chances in prop::collection::vec(any::<u8>(), 32 * 32),
        density in 8..250_u8,
    ) {
        let pixel = |&chance: &u8| if chance < density { [40, 200, 90, 255] } else { [255, 0, 0, 0] };
        let pixels: Vec<_> = chances.iter().map(pixel).collect();
        let solid = |texels: &[[u8; 4]]| texels.iter().filter(|it| it[3] >= 128).count() as f64;
        let materials = baked([Texture::new(32, pixels.clone()).unwrap()]).unwrap();
        prop_assert!(materials.texels(0).iter().zip(&pixels).all(|(a, b)| a[3] == b[3]));
        for texels in (0..6).map(|level| materials.texels(level)) {
            prop_assert!((solid(texels) - solid(&pixels) * texels.len() as f64 / 1024.0).abs() <= 0.5);
            prop_assert!(texels.iter().all(|it| it[..3] == [40, 200, 90]));
        }
    }
}

#[test]
fn small_textures_are_enlarged_crisply_and_equal_ones_share_a_layer() {
    let [a, b] = [[9, 8, 7, 255], [200, 100, 0, 255]];
    let checker = || Texture::new(2, [a, b, b, a]).unwrap();
    let stripes = Texture::new(3, [[a, b, a]; 3].concat()).unwrap();
    let materials = baked([checker(), stripes.clone(), checker()]).unwrap();
    assert_eq!((materials.side(), materials.layers()), (4, 2));
    let enlarged = [[a, a, b, b], [a, a, b, b], [b, b, a, a], [b, b, a, a]];
    assert_eq!(materials.texels(0)[..16], enlarged.concat());
    assert_eq!(materials.texels(2)[1], stripes.mean());
}

#[test]
fn what_passes_a_limit_is_refused() {
    let new = |side, count| Texture::new(side, vec![[0; 4]; count]);
    assert_eq!(new(0, 0), Err(MaterialError::Side(0)));
    assert_eq!(new(513, 1), Err(MaterialError::Side(513)));
    assert_eq!(new(1, 257), Err(MaterialError::Frames(257)));
    for pixels in [0, 6] {
        assert_eq!(
            new(2, pixels),
            Err(MaterialError::NotSquare { side: 2, pixels })
        );
    }
    let films = |count| (0..count).map(|it| Texture::new(1, vec![[it; 4]; 256]).unwrap());
    assert_eq!(baked(films(8)).unwrap().layers(), 2048);
    assert_eq!(baked(films(9)).unwrap_err(), MaterialError::Layers(2304));
    let (layers, side) = (257, 512);
    let too_large = baked(films(1).chain(new(300, 300 * 300)));
    assert_eq!(
        too_large.unwrap_err(),
        MaterialError::Bytes { layers, side }
    );
}
