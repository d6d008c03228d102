//! Parsers for the values of options. Each error says what was expected.

use std::num::NonZeroUsize;
use std::str::FromStr;

use voxweir_render::Camera;
use voxweir_voxel::{BlockBox, BlockPos, COORDINATE_LIMIT};
use voxweir_world::MAX_VIEW_DISTANCE;

const MAX_THREADS: usize = 256;
const MAX_SIDE: u32 = 16_384;
const MAX_SPEED: f64 = 1e6;

pub(super) fn number<T: FromStr>(text: &str) -> Option<T> {
    // Text pasted from a document often has a typographic minus.
    text.trim().replace('−', "-").parse().ok()
}

fn numbers<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators)
        .map(number)
        .collect::<Option<Vec<T>>>()?
        .try_into()
        .ok()
}

fn out_of_the_world() -> String {
    format!("coordinates run from -{COORDINATE_LIMIT} to {COORDINATE_LIMIT}")
}

pub(super) fn seed(text: &str) -> Result<u64, String> {
    let seed = number(text).or_else(|| number(text).map(i64::cast_unsigned));
    seed.ok_or_else(|| "expected a whole number that fits in 64 bits".to_owned())
}

pub(super) fn threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = number(text).filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or_else(|| format!("expected a whole number from 1 to {MAX_THREADS}"))
}

pub(super) fn ram_mib(text: &str) -> Result<u64, String> {
    let mib = number(text).filter(|mib| (16..=1 << 24).contains(mib));
    mib.ok_or_else(|| "expected a whole number of MiB, from 16 up".to_owned())
}

pub(super) fn speed(text: &str) -> Result<f64, String> {
    let speed = number(text).filter(|speed| (0.0..=MAX_SPEED).contains(speed));
    speed.ok_or_else(|| format!("expected 0 to {MAX_SPEED} blocks a second"))
}

pub(super) fn distance(text: &str) -> Result<f64, String> {
    let distance = number(text).filter(|distance| (0.0..=MAX_VIEW_DISTANCE).contains(distance));
    distance.ok_or_else(|| format!("expected 0 to {MAX_VIEW_DISTANCE} blocks"))
}

pub(super) fn size(text: &str) -> Result<[u32; 2], String> {
    numbers(text, &['x', 'X', '×'])
        .filter(|size| size.iter().all(|side| (1..=MAX_SIDE).contains(side)))
        .ok_or_else(|| format!("expected a size such as 1280x720, with sides from 1 to {MAX_SIDE}"))
}

/// In hours.
pub(super) fn time(text: &str) -> Result<f64, String> {
    let time = numbers::<u8, 2>(text, &[':']).filter(|&it| it[1] < 60 && it <= [24, 0]);
    let [hours, minutes] = time.ok_or("expected a time from 0:00 to 24:00, such as 18:30")?;
    Ok(f64::from(hours) + f64::from(minutes) / 60.0)
}

pub(crate) fn camera(text: &str) -> Result<Camera, String> {
    let [x, y, z, yaw, pitch] = numbers::<f64, 5>(text, &[','])
        .filter(|values| values.iter().all(|value| value.is_finite()))
        .ok_or("expected five numbers with commas between, such as 0,80,0,90,-15")?;
    if [x, y, z]
        .iter()
        .any(|c| c.floor().abs() > f64::from(COORDINATE_LIMIT))
    {
        return Err(out_of_the_world());
    }
    if pitch.abs() > 90.0 {
        return Err("the pitch runs from -90 (down) to 90 (up)".to_owned());
    }
    Ok(Camera::new([x, y, z], yaw, pitch))
}

fn coordinates<const N: usize>(text: &str, expected: &str) -> Result<[i32; N], String> {
    let values = numbers::<i128, N>(text, &[',']).ok_or(expected)?;
    if values
        .iter()
        .any(|c| c.unsigned_abs() > COORDINATE_LIMIT.unsigned_abs().into())
    {
        return Err(out_of_the_world());
    }
    Ok(values.map(|c| c as i32))
}

pub(super) fn block(text: &str) -> Result<BlockPos, String> {
    let expected = "expected three whole numbers with commas between, such as 100,20,-300";
    coordinates(text, expected).map(BlockPos::from)
}

pub(super) fn block_box(text: &str) -> Result<BlockBox, String> {
    let expected = "expected six whole numbers with commas between, such as 0,0,0,63,63,63";
    let [x0, y0, z0, x1, y1, z1] = coordinates(text, expected)?;
    Ok(BlockBox::new(
        BlockPos::new(x0, y0, z0),
        BlockPos::new(x1, y1, z1),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::colour;

    #[test]
    fn ordinary_variations_mean_the_same() {
        for text in ["640x360", "640X360", "640×360", " 640 x 360\r"] {
            assert_eq!(size(text), Ok([640, 360]));
        }
        for text in ["87ceeb", "#87CEEB"] {
            assert_eq!(colour(text), Ok([0x87, 0xce, 0xeb]));
        }
        assert_eq!(block_box("1, −2, +3, 0,0,0"), block_box("0,-2,0,1,0,3"));
        assert_eq!(seed("-1"), Ok(u64::MAX));
    }

    #[test]
    fn values_that_only_look_like_numbers_are_refused() {
        assert!(colour("+7ceeb").is_err());
        assert!(distance("NaN").is_err());
        assert!(camera("0,inf,0,0,0").is_err());
        assert!(block_box("0,0,0,1,1,1.5").is_err());
    }
}
