//! A server and a client that have joined, and are then given any messages as if from each other.

#![no_main]

use std::time::{Duration, Instant};

use arbitrary::Arbitrary;
use voxweir_fuzz::with_peak_bytes;
use voxweir_net::voxel::{
    BaseWorld, Block, BlockBox, BlockId, BlockPos, BlockRegistry, EmptyGenerator,
};
use voxweir_net::world::{Budget, Edit, NoMesher, Threads, Viewer, World, WorldOptions};
use voxweir_net::{Client, ClientOptions, Connection, DefaultRules, Secret, Server, ServerOptions};

const MAX_HEAP_BYTES: u64 = 64 << 20;

#[derive(Arbitrary, Debug)]
enum Step<'a> {
    /// These two get a length that matches.
    ToServer(&'a [u8]),
    ToClient(&'a [u8]),
    /// The client's next bytes, or the server's, with one of them changed.
    DamageUp(u8, u8),
    DamageDown(u8, u8),
    /// Bytes from someone who has no secret.
    Stranger(&'a [u8]),
    Dig([i8; 3], u8),
    Copy([i8; 3]),
    Tick,
}

fn stepped<G: BaseWorld>(base: G) -> World<G, NoMesher> {
    let mut options = WorldOptions::default();
    options.threads = Threads::Stepped;
    World::new(base, NoMesher, BlockRegistry::new(), options).unwrap()
}

fn frame<G: BaseWorld>(world: &mut World<G, NoMesher>, viewers: &[Viewer]) {
    drop(world.update(viewers, Budget::UNLIMITED));
    let _ = (0..16).all(|_| world.step());
}

fn pass(from: &mut Connection, to: &mut Connection, now: Instant, damage: (u8, u8)) {
    let mut bytes = from.outbox.take().unwrap_or_default();
    if let Some(byte) = bytes.get_mut(usize::from(damage.0)) {
        *byte ^= damage.1;
    }
    let _ = to.inbox.receive(&bytes, now);
}

fn run(has_generator: bool, steps: &[Step<'_>]) {
    let (secret, mut now) = (Secret::from_bytes([7; 32]), Instant::now());
    let (mut truth, mut options) = (stepped(EmptyGenerator), ServerOptions::new(secret));
    (options.limits.edit_volume, options.limits.view_chunks) = (16, 64);
    let mut server = Server::new(&mut truth, options);
    let mut client = Client::new(ClientOptions::new(secret, "fuzzer"));
    let (near, far) = (&mut client.door().open(), &mut server.door().open());
    while client.join(now).unwrap().is_none() {
        pass(near, far, now, (0, 0));
        server.update(&mut truth, &mut DefaultRules, now);
        pass(far, near, now, (0, 0));
    }
    let mut world = stepped(client.base(has_generator.then_some(EmptyGenerator)));
    let stone = world
        .register_block(Block::opaque("stone", [9; 3]))
        .unwrap();
    let viewer = Viewer::new([0.0; 3], 8.0).unwrap().without_meshes();
    let framed = |body: &[u8]| [&(body.len() as u32).to_le_bytes(), body].concat();
    let place = |position: [i8; 3]| BlockPos::from(position.map(i32::from));
    for step in steps {
        let (mut up, mut down) = ((0, 0), (0, 0));
        match *step {
            Step::ToServer(body) => _ = far.inbox.receive(&framed(body), now),
            Step::ToClient(body) => _ = near.inbox.receive(&framed(body), now),
            Step::DamageUp(at, bits) => up = (at, bits),
            Step::DamageDown(at, bits) => down = (at, bits),
            Step::Stranger(bytes) => _ = server.door().open().inbox.receive(bytes, now),
            Step::Dig(centre, size) => {
                let block = if size < 128 { stone } else { BlockId::AIR };
                let _ = client.edit(
                    &mut world,
                    Edit::Sphere {
                        centre: place(centre),
                        radius: u32::from(size % 8),
                        block,
                    },
                );
            }
            Step::Copy(to) => {
                let blocks = BlockBox::new(place([-2; 3]), place([1; 3]));
                if let Ok(volume) = world.copy(blocks) {
                    let _ = client.edit(&mut world, Edit::paste(volume, place(to)));
                }
            }
            Step::Tick => now += Duration::from_millis(600),
        }
        let _ = client.update(&mut world, now);
        frame(&mut world, &[viewer]);
        pass(near, far, now, up);
        server.update(&mut truth, &mut DefaultRules, now);
        frame(&mut truth, &[]);
        pass(far, near, now, down);
        // A world reports a panic in one of its jobs as an error.
        assert!(truth.pop_error().is_none());
        assert!(server.players().count() <= 1);
    }
}

libfuzzer_sys::fuzz_target!(|input: (bool, Vec<Step<'_>>)| {
    let ((), peak) = with_peak_bytes(|| run(input.0, &input.1[..input.1.len().min(32)]));
    assert!(peak <= MAX_HEAP_BYTES, "it took {peak} bytes");
});
