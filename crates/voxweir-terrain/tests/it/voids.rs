//! Which pixels are voids, and the levels of the rest.

use voxweir_terrain::{HeightField, HeightmapError, NoData, ReadOptions};

use crate::heightmap::scattered;

/// The field of these numbers, in which NaN alone is a void.
pub(crate) fn exactly(size: [u32; 2], value: impl Fn(u32) -> f64) -> HeightField {
    let values = (0..size[0] * size[1]).map(value).collect();
    HeightField::from_elevations(size, values, NoData::None).unwrap()
}

pub(crate) fn choosing(no_data: NoData) -> ReadOptions {
    let mut options = ReadOptions::default();
    options.no_data = no_data;
    options
}

/// Which of `others` are outliers, when they are strewn among 1,000 pixels of `ground`.
fn outliers(ground: fn(u32) -> f64, others: &[f64]) -> Vec<f64> {
    let mut values: Vec<_> = (0..1000).map(ground).collect();
    let places = || (0..others.len()).map(|number| number * 37 % 1000);
    places()
        .zip(others)
        .for_each(|(place, &other)| values[place] = other);
    let field = HeightField::from_elevations([40, 25], values, NoData::Auto).unwrap();
    let count = field.outlier_count();
    let world = voxweir_terrain::Heightmap::new(field, Default::default(), &mut Default::default());
    let world = world.unwrap();
    let is_void = |place: usize| {
        world
            .top_block(place as i32 % 40, place as i32 / 40)
            .is_none()
    };
    let found = places().zip(others).filter(|&(place, _)| is_void(place));
    let found: Vec<_> = found.map(|(_, &other)| other).collect();
    assert_eq!(found.len(), count);
    found
}

fn hills(index: u32) -> f64 {
    f64::from(1000 + scattered(index) % 21 * 100)
}

/// Saves rest on these answers. If one must change, so must `ReadOptions::VERSION`.
#[test]
fn a_few_far_pixels_are_outliers() {
    for far in [
        &[65_535.0][..],
        &[9000.0, -5000.0],
        &[65_535.0; 20],
        &[32_768.0, 65_535.0, -9999.0, -32_768.0],
        &[-9999.0, f32::MIN.into(), f64::MIN, f64::MAX],
        &[21_000.0, 30_000.0, 44_000.0, 52_000.0, 60_000.0],
    ] {
        assert_eq!(outliers(hills, far), far);
    }
    assert_eq!(outliers(hills, &[0.0, 5000.0, 65_535.0]), [65_535.0]);
    assert_eq!(outliers(|_| 0.0, &[1.0, 9.0, 20.0, 65_535.0]), [65_535.0]);
}

#[test]
fn peaks_plateaus_towers_and_islands_are_ground() {
    let steep_island: Vec<_> = (1..=15).map(|step| f64::from(step) * 15.0).collect();
    for (ground, others) in [
        (hills as fn(u32) -> f64, &[8999.0][..]),
        (hills, &[-4999.0]),
        (hills, &[8000.0, 20_000.0, 60_000.0]),
        (hills, &[65_535.0; 21]),
        (|_| 7.0, &[65_535.0]),
        (|_| 0.0, &[10.0, 255.0]),
        (|index| f64::from(index % 2), &steep_island),
    ] {
        assert_eq!(outliers(ground, others), [0.0; 0]);
    }
}

#[test]
fn numbers_give_the_same_field_in_any_unit_that_keeps_them_exact() {
    let fractions = |index| hills(index) + 0.25;
    let expected = exactly([9, 7], fractions);
    assert_eq!(exactly([9, 7], |i| fractions(i) / 1024.0 - 50.0), expected);
    assert_eq!(
        exactly([9, 7], |i| (hills(i) - 2000.0) * 2f64.powi(1014)),
        expected
    );
    assert_eq!(exactly([9, 7], |i| hills(i) * 2f64.powi(20)), expected);
}

#[test]
fn a_field_with_no_ground_is_refused() {
    let values = vec![f64::NAN, f64::INFINITY, 3.0];
    let field = HeightField::from_elevations([3, 1], values, NoData::Value(3.0));
    assert_eq!(field, Err(HeightmapError::AllVoid));
}

#[test]
fn an_srtm_tile_is_big_endian_and_signed_and_has_a_tile_s_length() {
    let height = |index| match scattered(index) % 5 {
        0 => i16::MIN,
        _ => (scattered(index) % 3000) as i16 - 400,
    };
    let file: Vec<_> = (0..144).map(height).flat_map(i16::to_be_bytes).collect();
    let read = |file: &[u8], no_data| HeightField::read_hgt(file, choosing(no_data));
    let or_void = |height: i16| {
        if height == i16::MIN {
            f64::NAN
        } else {
            height.into()
        }
    };
    assert_eq!(
        read(&file, NoData::Auto),
        Ok(exactly([12; 2], |i| or_void(height(i))))
    );
    assert_eq!(
        read(&file, NoData::None),
        Ok(exactly([12; 2], |i| height(i).into()))
    );
    for length in [0, 1, 286, 287] {
        let refusal = read(&file[..length], NoData::Auto);
        assert_eq!(refusal, Err(HeightmapError::NotHgt(length)));
    }
    let narrow = read(&vec![0; 2 * 1801 * 3601], NoData::None);
    assert_eq!(narrow.unwrap().size(), [1801, 3601]);
}
