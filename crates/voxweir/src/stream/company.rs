//! A stream's server, and the other players on it.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use voxweir_materials::Texture;
use voxweir_net::{Client, ClientEvent, PlayerId, Pose};
use voxweir_render::{Actor, Camera, Model, ModelId, Renderer};
use voxweir_runtime::Remote;
use voxweir_voxel::Face;

use crate::output;
use crate::source::{AppWorld, RECONNECTING_TIME};

/// A player's clothes, by its number.
const COLOURS: [[u8; 3]; 6] = [
    [230, 80, 70],
    [70, 140, 235],
    [245, 190, 50],
    [150, 90, 220],
    [60, 190, 150],
    [240, 130, 190],
];

/// Poses come twenty times a second. A figure closes all but a third of the gap to its last in this time, unless that is far off.
const EASING: Duration = Duration::from_millis(50);
const LONGEST_EASED_STEP: f64 = 64.0;

/// A figure nearer to the eye than this would fill the picture, as when two players start at one place.
const NEAREST_SHOWN: f64 = 1.0;

const MOST_NAMED: usize = 3;

pub(crate) struct Company {
    remote: Remote,
    head: ModelId,
    body: ModelId,
    /// Where each figure was drawn in the last frame, in order of player.
    shown: Vec<(PlayerId, [f64; 3])>,
    last_frame: Instant,
}

impl Company {
    pub(super) fn new(remote: Remote, renderer: &mut Renderer) -> Result<Self> {
        let is_eye = |at: usize| at / 8 == 3 && matches!(at % 8, 1 | 2 | 5 | 6);
        let face = Texture::new(
            8,
            (0..64)
                .map(|at| {
                    if is_eye(at) {
                        [30, 30, 40, 255]
                    } else {
                        [255; 4]
                    }
                })
                .collect::<Vec<_>>(),
        )?;
        let (whole, plain) = ([[0.0; 2], [1.0; 2]], [[0.1, 0.7], [0.9, 0.9]]);
        let head = Model::new(face.clone()).with_box([-0.25; 3], [0.25; 3], |side| {
            if side == Face::NegZ { whole } else { plain }
        });
        let body = (Model::new(face)
            .with_box([-0.35, -0.95, -0.14], [0.35, -0.27, 0.14], |_| plain))
        .with_box([-0.23, -1.62, -0.12], [-0.02, -0.95, 0.12], |_| plain)
        .with_box([0.02, -1.62, -0.12], [0.23, -0.95, 0.12], |_| plain);
        let (head, body) = (renderer.add_model(&head)?, renderer.add_model(&body)?);
        Ok(Self {
            remote,
            head,
            body,
            shown: Vec::new(),
            last_frame: Instant::now(),
        })
    }

    pub(crate) fn client(&self) -> &Client {
        &self.remote.client
    }

    pub(crate) fn client_mut(&mut self) -> &mut Client {
        &mut self.remote.client
    }

    /// Trades with the server, and places the others. Returns any news for the user, which has been logged.
    pub(super) fn follow(
        &mut self,
        world: &mut AppWorld,
        renderer: &mut Renderer,
        camera: Camera,
        detail_distance: f64,
    ) -> Result<Option<String>> {
        let pose = Pose::new(camera.position, camera.yaw, camera.pitch);
        self.remote.client.set_pose(pose, detail_distance);
        let news = self.trade(world)?;
        renderer.set_actors(self.figures(camera.position));
        Ok(news)
    }

    fn trade(&mut self, world: &mut AppWorld) -> Result<Option<String>> {
        let client = &mut self.remote.client;
        client.update(world, Instant::now())?;
        let words = |event| match event {
            ClientEvent::Disconnected => Some("lost the server; trying again".to_owned()),
            ClientEvent::Reconnected => Some("the server is back".to_owned()),
            ClientEvent::Refused(_, reason) => {
                Some(format!("the server refused an edit: {reason}"))
            }
            ClientEvent::CannotSave => Some("the server cannot save the edits".to_owned()),
            _ => None,
        };
        let news = std::iter::from_fn(|| client.pop_event()).filter_map(words);
        Ok(news
            .inspect(|line| output::log(format_args!("{line}")))
            .last())
    }

    fn figures(&mut self, eye: [f64; 3]) -> Vec<Actor> {
        let passed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let share = 1.0 - (-passed.div_duration_f64(EASING)).exp();
        let gap = |a: [f64; 3], b: [f64; 3]| (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2]);
        let (before, mut actors) = (std::mem::take(&mut self.shown), Vec::new());
        for (player, pose) in
            (self.remote.client.players()).filter_map(|(id, it)| Some((id, it.pose?)))
        {
            let (target, old) = (
                pose.position(),
                before.binary_search_by_key(&player, |it| it.0),
            );
            let old = old
                .ok()
                .map(|index| before[index].1)
                .filter(|&old| gap(old, target) < LONGEST_EASED_STEP);
            let position = old.map_or(target, |old| {
                [0, 1, 2].map(|axis| old[axis] + (target[axis] - old[axis]) * share)
            });
            self.shown.push((player, position));
            if gap(position, eye) >= NEAREST_SHOWN {
                let mut body = Actor::new(self.body, position).facing(pose.yaw(), 0.0);
                body.tint = COLOURS[player.get() as usize % COLOURS.len()];
                actors.extend([
                    body,
                    Actor::new(self.head, position).facing(pose.yaw(), pose.pitch()),
                ]);
            }
        }
        self.shown.sort_unstable_by_key(|it| it.0);
        actors
    }

    /// Blocks until the server has every edit in storage, for as long as that makes progress.
    pub(crate) fn keep_all(&mut self, world: &mut AppWorld) -> Result<()> {
        let (mut saved, mut since) = (self.client().saved_through(), Instant::now());
        while !self.client().is_saved() {
            self.remote.client.save();
            self.trade(world)
                .context("the server has not saved the last edits")?;
            if std::mem::replace(&mut saved, self.client().saved_through()) != saved {
                since = Instant::now();
            }
            ensure!(
                since.elapsed() < RECONNECTING_TIME,
                "the server has not saved the last edits"
            );
            thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    /// Whether the edits are kept, and who else is there.
    pub(crate) fn describe(&self) -> String {
        let client = self.client();
        let state = match (client.is_connected(), client.is_saved()) {
            (false, true) => return "no server".to_owned(),
            (false, false) => return "NOT SAVED: no server".to_owned(),
            _ if client.greeting().is_some_and(|it| !it.can_edit) => "read only",
            (true, true) => "all saved",
            (true, false) => "saving",
        };
        let mut others = Vec::from_iter(client.players());
        others.sort_unstable_by_key(|it| it.0);
        let names = Vec::from_iter(others.iter().take(MOST_NAMED).map(|it| &*it.1.name)).join(", ");
        match others.len() {
            0 => format!("{state}, alone"),
            1..=MOST_NAMED => format!("{state}, with {names}"),
            count => format!("{state}, with {names} and {} more", count - MOST_NAMED),
        }
    }
}
