//! The search for a good place to start.

use crate::lattice::Area;
use crate::material::Material;
use crate::survey::Survey;
use crate::tree;

/// Candidates lie within this many blocks of the origin along each axis.
const SEARCH_RADIUS: i64 = 2048;
const CANDIDATE_SPACING: usize = 128;

/// How far a view is judged, and how far the way ahead.
const SIGHT: i64 = 1280;
const FLIGHT: i64 = 5120;

/// What is further away than this counts for less: a short view distance loses it in fog.
const NEAR: f32 = 560.0;

/// The map has a height every 64 blocks.
const MAP_LEVEL: u8 = 5;

/// The camera's least height above the sea, and above the ground.
const ALTITUDE: f32 = 64.0;
const CLEARANCE: f32 = 38.0;

/// No ground or tree within this many blocks along either axis is as high as the camera.
const ELBOW_ROOM: i64 = 36;

/// Yaws are multiples of this many degrees, whose cosine and sine follow.
const TURN_DEGREES: f64 = 15.0;
const TURN: [f32; 2] = [0.965_925_8, 0.258_819_04];

/// Rays fan out a turn apart, from yaw 15 to yaw 165, and a view spans seven of them.
const RAYS: usize = 11;
const RAYS_IN_VIEW: usize = 7;

/// Where a camera is, and where it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// In blocks.
    pub position: [f64; 3],
    /// In degrees: 0 looks along −z, and 90 along +x.
    pub yaw: f64,
    /// In degrees, positive upward.
    pub pitch: f64,
}

/// How much of the picture each kind of scenery fills, as vertical angle summed over rays.
#[derive(Clone, Copy, Default)]
struct Scenery {
    water: f32,
    forest: f32,
    field: f32,
    rock: f32,
    snow: f32,
    /// The rays whose mountain is too near to fit in the picture.
    walls: f32,
}

impl Scenery {
    fn plus(self, other: &Self) -> Self {
        Self {
            water: self.water + other.water,
            forest: self.forest + other.forest,
            field: self.field + other.field,
            rock: self.rock + other.rock,
            snow: self.snow + other.snow,
            walls: self.walls + other.walls,
        }
    }

    /// Each kind counts up to a point, and they multiply, so that a mix beats a lot of one.
    fn beauty(self) -> f32 {
        let worth = |seen: f32, enough: f32| 0.15 + (seen / enough).min(1.0);
        let lowland = worth(self.water, 0.7) * worth(self.forest, 0.9) * worth(self.field, 0.4);
        lowland * worth(self.rock, 0.4) * worth(self.snow, 0.35) / (1.0 + 2.0 * self.walls)
    }
}

pub(crate) fn search(survey: impl Fn(Area, u8) -> Survey) -> Viewpoint {
    let area = Area {
        min: [-SEARCH_RADIUS, -SEARCH_RADIUS - SIGHT],
        max: [SEARCH_RADIUS + FLIGHT, SEARCH_RADIUS + SIGHT],
    };
    let map = survey(area.grown(1), MAP_LEVEL);
    let line = || (-SEARCH_RADIUS..=SEARCH_RADIUS).step_by(CANDIDATE_SPACING);
    let mut best = (f32::MIN, [0; 2], 0.0, 0);
    for site in line().flat_map(|z| line().map(move |x| [x, z])) {
        let eye = (map.ground(site).height + CLEARANCE).max(ALTITUDE);
        // From high up, little is near enough to be seen in full detail.
        let loftiness = (eye - ALTITUDE) / 60.0;
        let promise = flight_worth(&map, site, eye) / (1.0 + loftiness * loftiness);
        let mut direction = [0.0, -1.0];
        let rays = [(); RAYS].map(|()| {
            let ([x, z], [cos, sin]) = (direction, TURN);
            direction = [x * cos - z * sin, z * cos + x * sin];
            look(&map, site, eye, direction)
        });
        for (first, view) in rays.windows(RAYS_IN_VIEW).enumerate() {
            let beauty = view.iter().fold(Scenery::default(), Scenery::plus).beauty();
            let score = beauty * promise;
            if score > best.0 {
                best = (score, site, eye, 1 + first + RAYS_IN_VIEW / 2);
            }
        }
    }
    let (_, site, eye, ray) = best;
    // The map is coarse, so the clearance is checked against the true ground.
    let nearby = survey(Area::point(site).grown(ELBOW_ROOM), 0);
    let line = |axis: usize| (site[axis] - ELBOW_ROOM..=site[axis] + ELBOW_ROOM).step_by(4);
    let grounds = line(1)
        .flat_map(|z| line(0).map(move |x| [x, z]))
        .map(|point| nearby.ground(point));
    let height = grounds
        .map(|ground| ground.top(0) + tree::MAX_HEIGHT + 2)
        .fold(eye as i32, i32::max);
    Viewpoint {
        position: [site[0] as f64, f64::from(height), site[1] as f64],
        yaw: ray as f64 * TURN_DEGREES,
        pitch: -6.0,
    }
}

/// How good a level flight along +x is: long before it first brushes the treetops, and mostly
/// over land.
fn flight_worth(map: &Survey, [x, z]: [i64; 2], eye: f32) -> f32 {
    const STEP: usize = 64;
    let heights = (0..FLIGHT)
        .step_by(STEP)
        .map(|ahead| map.ground([x + ahead, z]).height);
    let (mut open, mut over_land) = (0.0, 0.0);
    for height in heights.take_while(|height| height + 24.0 < eye) {
        let share = STEP as f32 / FLIGHT as f32;
        open += share;
        over_land += if height > 0.0 { share } else { 0.0 };
    }
    0.01 + open * open * (0.3 + over_land).min(1.0)
}

/// What is visible along one compass direction.
fn look(map: &Survey, site: [i64; 2], eye: f32, direction: [f32; 2]) -> Scenery {
    let mut scenery = Scenery::default();
    // Slopes of the line of sight: the picture's lower edge, and the most that leaves some sky.
    let (mut horizon, skyline) = (-0.6, 0.36);
    let mut distance = 48.0;
    while distance < SIGHT as f32 {
        let ground =
            map.ground([0, 1].map(|axis| site[axis] + (direction[axis] * distance) as i64));
        let slope = (ground.height.max(0.0) - eye) / distance;
        if slope > skyline {
            return Scenery {
                walls: 1.0,
                ..scenery
            };
        } else if slope > horizon {
            *match ground.layers()[0] {
                _ if ground.height < 0.0 => &mut scenery.water,
                Material::Moss => &mut scenery.forest,
                Material::Snow => &mut scenery.snow,
                Material::Stone | Material::Slate => &mut scenery.rock,
                _ => &mut scenery.field,
            } += (slope - horizon) * if distance < NEAR { 1.0 } else { 0.4 };
            horizon = slope;
        }
        distance *= 1.15;
    }
    scenery
}
