//! Measures a server with a crowd of flying, digging clients on loopback.
//!
//!     crowd [CLIENTS] [SECONDS]
//!
//! The server is this process. The clients are a second one, in which each has its own world and its own connection. Each flies
//! a circle of its own over terrain, and digs twice a second. The first also places blocks, which the second watches for.

use std::collections::VecDeque;
use std::error::Error;
use std::f64::consts::TAU;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use cpu_time::ThreadTime;
use voxweir_net::quic::{Invite, Keys, Transport};
use voxweir_net::voxel::{BaseWorld, Block, BlockId, BlockPos, BlockRegistry};
use voxweir_net::world::{Budget, Edit, NoMesher, Threads, Viewer, World, WorldOptions};
use voxweir_net::{Client, ClientOptions, DefaultRules, Pose, RemoteBase, Server};
use voxweir_terrain::Terrain;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const VIEW_DISTANCE: f64 = 48.0;
const BLOCKS_A_SECOND: f64 = 10.0;
const CIRCLE_RADIUS: f64 = 40.0;

/// The circles' centres are this far apart, in rows of ten, so each client's view crosses its neighbours' digs.
const SPACING: f64 = 48.0;

const FRAMES_A_DIG: usize = 30;
const MOST_JOINING_TIME: Duration = Duration::from_secs(60);

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1));
    let number =
        |index: usize, default: usize| arguments.get(index).map_or(Ok(default), |it| it.parse());
    let (clients, seconds) = (number(0, 3)?.clamp(2, 256), number(1, 1)?.clamp(1, 600));
    match arguments.get(2) {
        None => serve(clients, seconds),
        Some(_) => fly(clients, seconds),
    }
}

fn serve(clients: usize, seconds: usize) -> Result {
    let (keys, mut blocks) = (Keys::generate(), BlockRegistry::new());
    let mut world = World::new(
        Terrain::new(0, &mut blocks)?,
        NoMesher,
        blocks,
        WorldOptions::default(),
    )?;
    let mut server = Server::new(&mut world, keys.server_options());
    let transport = Transport::listen(([127, 0, 0, 1], 0).into(), &keys, server.door())?;
    let mut crowd = Command::new(env::current_exe()?);
    let mut crowd = crowd
        .args([&clients.to_string(), &seconds.to_string(), "clients"])
        .stdin(Stdio::piped())
        .spawn()?;
    let invite = keys.invite(transport.local_address().to_string()).to_json();
    crowd
        .stdin
        .take()
        .ok_or("no pipe")?
        .write_all(invite.as_bytes())?;

    let (mut due, mut on_clock, mut on_core, mut span) =
        (Instant::now(), Vec::new(), Vec::new(), None);
    let status = loop {
        let (start, start_on_core) = (await_frame(&mut due), ThreadTime::now());
        server.update(&mut world, &mut DefaultRules, start);
        drop(world.update(&[], Budget::default()));
        if server.players().filter(|it| it.1.pose.is_some()).count() == clients {
            on_clock.push(start.elapsed());
            on_core.push(start_on_core.elapsed());
            let mark = (start, server.bytes_sent());
            span.get_or_insert([mark; 2])[1] = mark;
        }
        if let Some(status) = crowd.try_wait()? {
            break status;
        }
    };
    let [(first, bytes_before), (last, bytes)] = span
        .filter(|_| status.success())
        .ok_or("the clients failed")?;
    let rate = (bytes - bytes_before) as f64 / (last - first).as_secs_f64() / clients as f64;
    println!(
        "tick: {}; on its own core: {}",
        spread(on_clock),
        spread(on_core)
    );
    println!("sent to each of {clients} clients: {rate:.0} bytes a second");
    // Only Linux has this file.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter_map(|line| line.strip_prefix("VmHWM:"))
        .for_each(|it| println!("the server's peak memory: {}", it.trim()));
    Ok(())
}

struct Flier {
    client: Client,
    _transport: Transport,
    world: World<RemoteBase<Terrain>, NoMesher>,
}

impl Flier {
    fn join(invite: &Invite, deadline: Instant) -> Result<Self> {
        let mut client = Client::new(ClientOptions::new(invite.secret, "flier"));
        let _transport = Transport::connect(invite, client.door())?;
        while client.join(Instant::now())?.is_none() {
            (Instant::now() < deadline)
                .then_some(())
                .ok_or("joining takes too long")?;
            thread::sleep(Duration::from_millis(1));
        }
        let (mut blocks, mut options) = (client.blocks(), WorldOptions::default());
        options.threads = Threads::Stepped;
        let world = World::new(
            client.base(Some(Terrain::new(0, &mut blocks)?)),
            NoMesher,
            blocks,
            options,
        )?;
        Ok(Self {
            client,
            _transport,
            world,
        })
    }

    fn frame(&mut self, position: [f64; 3]) -> Result {
        self.client
            .set_pose(Pose::new(position, 0.0, 0.0), VIEW_DISTANCE);
        self.client.update(&mut self.world, Instant::now())?;
        let viewer = Viewer::new(position, VIEW_DISTANCE)?.without_meshes();
        drop(self.world.update(&[viewer], Budget::default()));
        self.world.step();
        Ok(())
    }
}

/// Where a client is in a frame, a few blocks above the ground. The first two fly together.
fn place(terrain: &Terrain, client: usize, frame: usize) -> BlockPos {
    let circle = client.max(1);
    let angle = circle as f64 * TAU / 7.0
        + FRAME.as_secs_f64() * frame as f64 * BLOCKS_A_SECOND / CIRCLE_RADIUS;
    let along = |cell: usize, share: f64| (cell as f64 * SPACING + share * CIRCLE_RADIUS) as i32;
    let (x, z) = (
        along(circle % 10, angle.cos()),
        along(circle / 10, angle.sin()),
    );
    BlockPos::new(x, terrain.surface_height(x, z) + 4, z)
}

fn fly(clients: usize, seconds: usize) -> Result {
    let (invite, deadline) = (
        Invite::from_json(&io::read_to_string(io::stdin())?)?,
        Instant::now() + MOST_JOINING_TIME,
    );
    let mut fliers = (0..clients)
        .map(|_| Flier::join(&invite, deadline))
        .collect::<Result<Vec<_>>>()?;
    let terrain = Terrain::new(0, &mut BlockRegistry::new())?;
    let marker = fliers[0]
        .world
        .register_block(Block::opaque("marker", [255, 0, 0]))?;
    let (mut due, mut placed, mut delays) = (Instant::now(), VecDeque::new(), Vec::new());
    let (start, mut frame) = (due, 0);
    while delays.is_empty() && Instant::now() < deadline
        || start.elapsed().as_secs() < seconds as u64
    {
        await_frame(&mut due);
        for (index, flier) in fliers.iter_mut().enumerate() {
            let position = place(&terrain, index, frame);
            if (frame + index) % FRAMES_A_DIG == 0 {
                let dig = Edit::Sphere {
                    centre: position.offset([0, -4, 0]),
                    radius: 2,
                    block: BlockId::AIR,
                };
                flier.client.edit(&mut flier.world, dig)?;
            } else if index == 0 && frame % 7 == 0 && flier.world.block(position).is_some() {
                let position = position.offset([0, 6, 0]);
                flier.client.edit(
                    &mut flier.world,
                    Edit::Set {
                        position,
                        block: marker,
                    },
                )?;
                placed.push_back((position, Instant::now()));
            }
            flier.frame(position.to_array().map(f64::from))?;
            while index == 1
                && let Some((_, then)) = placed.pop_front_if(|it| is_marked(&flier.world, it.0))
            {
                delays.push(then.elapsed());
            }
        }
        frame += 1;
    }
    delays.first().ok_or("no block reached the second client")?;
    println!(
        "the clients ran {:.0} frames a second",
        frame as f64 / start.elapsed().as_secs_f64()
    );
    println!(
        "a block reaches another client: {}; {} still on their way",
        spread(delays),
        placed.len()
    );
    // Each waits a moment to say goodbye.
    thread::scope(|scope| {
        fliers
            .into_iter()
            .map(|it| it._transport)
            .for_each(|it| _ = scope.spawn(|| drop(it)))
    });
    Ok(())
}

fn is_marked(world: &World<impl BaseWorld, NoMesher>, position: BlockPos) -> bool {
    world
        .block(position)
        .is_some_and(|block| world.blocks().find("marker") == Some(block))
}

fn await_frame(due: &mut Instant) -> Instant {
    thread::sleep(due.saturating_duration_since(Instant::now()));
    let now = Instant::now();
    *due = (*due + FRAME).max(now);
    now
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let [median, p99] = [50, 99].map(|share| times[times.len() * share / 100].as_secs_f64() * 1e3);
    format!("p50 {median:.2} ms, p99 {p99:.2} ms")
}
