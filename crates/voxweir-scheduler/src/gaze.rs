//! Which way a viewer looks.

/// Turning by less than eight degrees, whose cosine this is, changes too few ranks to be worth a sort.
const COSINE_OF_A_TURN: f64 = 0.99;

/// A cone that a viewer sees. A request outside it ranks as if it were four times as far away, so the
/// picture fills first, and what is close behind the viewer is still there when it turns.
///
/// A box counts as inside if it is within its own diagonal of the cone, since a job in sight often
/// waits for those beside it. One that is not finite always counts.
///
/// ```
/// use voxweir_scheduler::{Context, Gaze, Kind, Request, Scheduler, SchedulerOptions, Threads};
///
/// let options = SchedulerOptions::new(Threads::Stepped);
/// let mut scheduler = Scheduler::new(options, || |_: &mut &str, _: &Context| Ok(()))?;
/// scheduler.set_viewers_with_gazes([([0.0; 3], Gaze::cone([1.0, 0.0, 0.0], 90.0))]);
/// scheduler.submit(Request::new(Kind::MESH).at([-50.0, 0.0, 0.0]), "behind")?;
/// scheduler.submit(Request::new(Kind::MESH).at([100.0, 0.0, 0.0]), "ahead")?;
///
/// scheduler.wait();
/// assert_eq!(scheduler.pop_finished().unwrap().job, "ahead");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaze(Option<Cone>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Cone {
    /// A unit vector.
    axis: [f64; 3],
    /// Of the angle from the axis to the side.
    sine: f64,
    cosine: f64,
}

impl Gaze {
    /// Prefers no direction. It is the default.
    pub const ALL_ROUND: Self = Self(None);

    /// A cone that is `degrees` wide from side to side. `direction` may have any length.
    ///
    /// It is [all round](Self::ALL_ROUND) if the direction is zero or not finite, or the width is
    /// not between 0 and 360.
    pub fn cone(direction: [f64; 3], degrees: f64) -> Self {
        let [x, y, z] = direction;
        let length = x.hypot(y).hypot(z);
        let (sine, cosine) = (degrees / 2.0).to_radians().sin_cos();
        let is_cone = length.is_normal() && (0.0..360.0).contains(&degrees);
        Self(is_cone.then(|| Cone {
            axis: direction.map(|step| step / length),
            sine,
            cosine,
        }))
    }

    /// The cone through the corners of a perspective camera's picture, which spans `degrees` from
    /// bottom to top, and is `aspect` times as wide as it is high.
    pub fn of_camera(direction: [f64; 3], degrees: f64, aspect: f64) -> Self {
        let to_corner = (degrees / 2.0).to_radians().tan() * aspect.hypot(1.0);
        Self::cone(direction, 2.0 * to_corner.atan().to_degrees())
    }

    /// Whether the two are within about eight degrees, in direction and in the angle to their sides.
    /// A scheduler ranks again only for a gaze that is not close to the one that it last ranked by.
    pub fn is_close_to(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Some(own), Some(other)) => {
                dot(own.axis, other.axis) >= COSINE_OF_A_TURN
                    && own.cosine * other.cosine + own.sine * other.sine >= COSINE_OF_A_TURN
            }
            (own, other) => own == other,
        }
    }

    /// What a scheduler multiplies a box's squared distance from `eye` by, to rank it: 1 in the cone, and 16 outside.
    #[inline]
    pub fn weight(&self, eye: [f64; 3], min: [f64; 3], max: [f64; 3]) -> f64 {
        let Some(Cone { axis, sine, cosine }) = self.0 else {
            return 1.0;
        };
        let centre = [0, 1, 2].map(|at| (min[at] + max[at]) / 2.0 - eye[at]);
        let diagonal = [0, 1, 2].map(|at| max[at] - min[at]);
        let along = dot(centre, axis);
        let across = (dot(centre, centre) - along * along).max(0.0).sqrt();
        // Behind a narrow cone, its nearest point is its tip.
        let gap = if along * cosine + across * sine < 0.0 && cosine > 0.0 {
            dot(centre, centre).sqrt()
        } else {
            across * cosine - along * sine
        };
        let is_outside = gap > 1.5 * dot(diagonal, diagonal).sqrt();
        if is_outside { 16.0 } else { 1.0 }
    }
}

#[inline]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
