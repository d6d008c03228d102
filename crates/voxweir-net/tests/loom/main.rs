//! Models of a transport's thread, and of a world's workers, against a client's and a server's own thread.

#![cfg(all(loom, feature = "loom"))]

#[path = "../../src/pipe.rs"]
mod pipe;
mod pipes;
#[expect(unused_imports, reason = "a pipe and a table need only the lock")]
#[path = "../../src/sync.rs"]
mod sync;
#[path = "../../src/client/table.rs"]
mod table;
mod tables;

use std::time::Instant;

use loom::thread;
use voxweir_net::voxel::*;
use voxweir_net::world::{Edit, NoMesher, Threads, World, WorldOptions};
use voxweir_net::*;

/// A world does not fit on the stack of a model's first thread.
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> thread::JoinHandle<T> {
    thread::Builder::new()
        .stack_size(1 << 17)
        .spawn(work)
        .unwrap()
}

fn model(preemptions: usize, scenario: fn()) {
    let mut model = loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(preemptions), 20_000);
    model.check(move || spawn(scenario).join().unwrap());
}

const SECRET: [u8; 32] = [7; 32];

fn stepped<G: BaseWorld>(base: G) -> World<G, NoMesher> {
    let mut options = WorldOptions::default();
    (options.threads, options.autosave) = (Threads::Stepped, None);
    World::new(base, NoMesher, BlockRegistry::new(), options).unwrap()
}

fn new_client() -> Client {
    Client::new(ClientOptions::new(Secret::from_bytes(SECRET), "builder"))
}

struct Pair {
    truth: World<EmptyGenerator, NoMesher>,
    server: Server,
    client: Client,
    near: Connection,
    now: Instant,
}

impl Pair {
    fn new() -> Self {
        let (mut truth, client) = (stepped(EmptyGenerator), new_client());
        let server = Server::new(&mut truth, ServerOptions::new(Secret::from_bytes(SECRET)));
        Self {
            truth,
            server,
            near: client.door().open(),
            client,
            now: Instant::now(),
        }
    }

    fn tick(&mut self) {
        self.server
            .update(&mut self.truth, &mut DefaultRules, self.now);
    }

    fn hello(&mut self) -> Vec<u8> {
        assert_eq!(self.client.join(self.now), Ok(None));
        self.near.outbox.take().unwrap()
    }

    fn join(&mut self) -> Connection {
        let mut far = self.server.door().open();
        far.inbox.receive(&self.hello(), self.now).unwrap();
        self.tick();
        self.near
            .inbox
            .receive(&far.outbox.take().unwrap(), self.now)
            .unwrap();
        assert!(self.client.join(self.now).unwrap().is_some());
        far
    }
}

#[test]
fn a_client_reads_the_last_words_of_a_connection_that_ends_at_any_moment() {
    model(2, || {
        let (mut client, now) = (new_client(), Instant::now());
        let door = client.door();
        let transport = spawn(move || {
            let turned_away = [
                &b"VXWN"[..],
                &PROTOCOL_VERSION.to_le_bytes(),
                &[2, 0, 0, 0, 0, 0],
            ]
            .concat();
            let _ = door.open().inbox.receive(&turned_away, now);
        });
        let mut join = || client.join(now).map(|it| it.is_some());
        assert!(matches!(join(), Ok(false)));
        assert!(matches!(join(), Ok(false) | Err(ClientError::WrongSecret)));
        transport.join().unwrap();
        assert_eq!(join().and_then(|_| join()), Err(ClientError::WrongSecret));
    });
}

#[test]
fn a_client_that_arrives_and_goes_during_a_tick_has_joined_and_left() {
    model(2, || {
        let mut pair = Pair::new();
        let (door, hello, now) = (pair.server.door(), pair.hello(), pair.now);
        let transport = spawn(move || assert_eq!(door.open().inbox.receive(&hello, now), Ok(None)));
        pair.tick();
        transport.join().unwrap();
        pair.tick();
        assert!(matches!(
            pair.server.pop_event(),
            Some(ServerEvent::Joined(..))
        ));
        assert!(matches!(
            pair.server.pop_event(),
            Some(ServerEvent::Left(..))
        ));
        assert_eq!(pair.server.players().count(), 0);
    });
}

struct Counter(usize);

impl Rules<EmptyGenerator, NoMesher> for Counter {
    fn check(
        &mut self,
        _: PlayerId,
        _: &Edit,
        _: &World<EmptyGenerator, NoMesher>,
    ) -> Result<(), String> {
        self.0 += 1;
        Err("no".into())
    }
}

#[test]
fn edits_that_arrive_during_a_tick_are_each_judged_once() {
    model(2, || {
        let mut pair = Pair::new();
        let (mut far, now) = (pair.join(), pair.now);
        let mut world = stepped(pair.client.base(Some(EmptyGenerator)));
        [Edit::Undo, Edit::Redo]
            .into_iter()
            .for_each(|edit| _ = pair.client.edit(&mut world, edit).unwrap());
        pair.client.update(&mut world, now).unwrap();
        let (edits, mut rules) = (pair.near.outbox.take().unwrap(), Counter(0));
        let transport = spawn(move || (far.inbox.receive(&edits, now), far));
        pair.server.update(&mut pair.truth, &mut rules, now);
        let (outcome, _far) = transport.join().unwrap();
        pair.server.update(&mut pair.truth, &mut rules, now);
        assert_eq!((outcome, rules.0), (Ok(None), 2));
    });
}

struct NoNames;

impl BlockNames for NoNames {
    fn id_of(&self, _: &Block) -> Result<BlockId, RegistryError> {
        unreachable!("air has no kinds of block")
    }
}

#[test]
fn a_chunk_that_the_streamer_takes_up_during_an_update_is_asked_for() {
    model(2, || {
        let mut pair = Pair::new();
        let (_far, key) = (pair.join(), ChunkKey::new(0, [0; 3]));
        let [base, own] = [(); 2].map(|()| pair.client.base(None::<EmptyGenerator>));
        let mut world = stepped(own);
        let streamer = spawn(move || {
            base.note_held(key, true);
            assert!(matches!(
                base.load_chunk(key, &None, &NoNames),
                Err(BaseError::NotYet)
            ));
        });
        pair.client.update(&mut world, pair.now).unwrap();
        streamer.join().unwrap();
        assert!(!pair.client.is_current());
        pair.client.update(&mut world, pair.now).unwrap();
        // One request, for one chunk.
        assert_eq!(
            pair.near.outbox.take().unwrap(),
            [6, 0, 0, 0, 2, 1, 0, 0, 0, 0]
        );
    });
}
