//! A picture's `.mcmeta`: how it is cut into frames, and when each shows.

use serde_json::Value;
use voxweir_materials::{Picture, Texture};

use crate::Problem;
use crate::json::{self, Object};

pub(crate) const MILLIS_PER_TICK: u64 = 50;
/// How many frames stand for one that fades into the next.
const FRAMES_PER_FADE: u64 = 4;

pub(crate) struct Animation {
    /// The width and height of a frame. Frames are numbered row by row.
    pub(crate) size: [usize; 2],
    /// Each step's frame and the tick at which it ends. There is at least one.
    steps: Vec<(usize, u64)>,
    fades: bool,
}

impl Animation {
    pub(crate) fn still(picture: &Picture) -> Self {
        Self {
            size: [picture.width(), picture.height()],
            steps: vec![(0, 1)],
            fades: false,
        }
    }

    pub(crate) fn of_first_square(picture: &Picture) -> Self {
        Self {
            size: [picture.width().min(picture.height()); 2],
            ..Self::still(picture)
        }
    }

    pub(crate) fn parse(file: &Object, picture: &Picture) -> Result<Self, Problem> {
        let Some(animation) = json::object(file, "animation")? else {
            return Ok(Self::still(picture));
        };
        let whole = [picture.width(), picture.height()];
        let length = |key| Ok::<_, Problem>(json::number(animation, key)?.map(|it| it as usize));
        let size = match (length("width")?, length("height")?) {
            (None, None) => Self::of_first_square(picture).size,
            (width, height) => [width.unwrap_or(whole[0]), height.unwrap_or(whole[1])],
        };
        let fitting = |axis: usize| whole[axis].checked_div(size[axis]).unwrap_or(0);
        let count = fitting(0) * fitting(1);
        if count == 0 {
            let message = format!("frames of {size:?} pixels do not fit a picture of {whole:?}");
            return Err(Problem::Content(message));
        }

        let ticks = |time: f32| (time as u64).clamp(1, 1 << 24);
        let usual = json::number(animation, "frametime")?.map_or(1, ticks);
        let step = |frame: &Value| {
            let index = json::as_number(frame.get("index").unwrap_or(frame))?;
            let time = frame.get("time").and_then(json::as_number);
            Some((index as i64, time.map_or(usual, ticks)))
        };
        let read = |list: &Value| list.as_array()?.iter().map(step).collect();
        let listed: Vec<_> =
            json::optional(animation, "frames", "a list of frames", read)?.unwrap_or_default();
        // The game skips a frame that the picture lacks.
        let there =
            |(index, time)| Some((usize::try_from(index).ok().filter(|&it| it < count)?, time));
        let mut steps: Vec<_> = listed.into_iter().filter_map(there).collect();
        if steps.is_empty() {
            steps.extend((0..count.min(1 << 12)).map(|index| (index, usual)));
        }
        let mut end = 0;
        for (_, time) in &mut steps {
            end += *time;
            *time = end;
        }
        let fades = json::flag(animation, "interpolate")?.unwrap_or(false);
        Ok(Self { size, steps, fades })
    }

    pub(crate) fn ticks(&self) -> u64 {
        self.steps[self.steps.len() - 1].1
    }

    /// How many frames of equal length it takes to show it well.
    pub(crate) fn even_frames(&self) -> usize {
        if self.steps.len() == 1 {
            return 1;
        }
        let divisor = |mut a: u64, &(_, mut b): &(usize, u64)| {
            while b > 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        let exact = self.ticks() / self.steps.iter().fold(0, divisor);
        let frames = exact * if self.fades { FRAMES_PER_FADE } else { 1 };
        frames.min(self.ticks()).min(Texture::MAX_FRAMES as u64) as usize
    }

    /// The frame that shows at a tick, the next one, and the next one's share.
    pub(crate) fn at(&self, tick: u64) -> (usize, usize, f32) {
        let tick = tick % self.ticks();
        let step = self.steps.partition_point(|&(_, end)| end <= tick);
        let start = step.checked_sub(1).map_or(0, |before| self.steps[before].1);
        let ((frame, end), (next, _)) =
            (self.steps[step], self.steps[(step + 1) % self.steps.len()]);
        let share = (tick - start) as f32 / (end - start) as f32;
        (frame, next, if self.fades { share } else { 0.0 })
    }
}
