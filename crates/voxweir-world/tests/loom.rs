//! What the main thread shares with the streamer and the workers, under loom.
//!
//! A whole world has more threads than a model may, so these are the crate's own source files with
//! small parcels in them. A lost wake-up shows as a deadlock.

#![cfg(all(loom, feature = "loom"))]

#[path = "../src/audience.rs"]
mod audience;
#[path = "../src/exchange.rs"]
mod exchange;
#[path = "../src/shared_blocks.rs"]
mod shared_blocks;
#[path = "../src/sync.rs"]
#[expect(dead_code, unused_imports)]
mod sync;
#[path = "../src/turnstile.rs"]
mod turnstile;

use std::sync::Arc;
use std::task::Waker;

use loom::sync::Mutex;
use loom::thread;
use voxweir_voxel::{Block, BlockNames, BlockRegistry};

use self::audience::Audience;
use self::exchange::{Exchange, Next, Parcel};
use self::shared_blocks::SharedBlocks;
use self::turnstile::Turnstile;

impl Parcel for Vec<u8> {
    fn take_from(&mut self, later: &mut Self) {
        self.append(later);
    }

    /// Zero stands for a status that is not worth a wake-up.
    fn is_news(&self) -> bool {
        self.iter().any(|&item| item > 0)
    }
}

type Numbers = Exchange<Vec<u8>, Vec<u8>>;

fn explore(scenario: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(scenario);
}

/// A streamer that reports each order as it is, and whatever else `poll` finds.
fn start(
    mut poll: impl FnMut() -> Option<u8> + Send + 'static,
) -> (Arc<Numbers>, thread::JoinHandle<()>) {
    let exchange = Arc::new(Numbers::default());
    let served = Arc::clone(&exchange);
    let streamer = thread::spawn(move || {
        served.serve(|orders, reports| {
            reports.append(orders);
            reports.extend(poll());
            Next::Sleep(None)
        });
    });
    (exchange, streamer)
}

fn wait_for(exchange: &Numbers, reports: &mut Vec<u8>, count: usize) {
    while reports.len() < count {
        exchange.wait(reports, None);
    }
}

#[test]
fn orders_wake_the_streamer_and_its_reports_wake_the_main_thread_in_order() {
    explore(|| {
        let ((exchange, streamer), mut reports) = (start(|| None), Vec::new());
        exchange.trade(&mut vec![1], &mut reports);
        exchange.trade(&mut vec![0, 2], &mut reports);
        wait_for(&exchange, &mut reports, 3);
        assert_eq!(reports, [1, 0, 2]);
        exchange.close();
        streamer.join().unwrap();
    });
}

#[test]
fn a_closed_streamer_has_taken_every_order_and_left_every_report() {
    explore(|| {
        let ((exchange, streamer), mut reports) = (start(|| None), Vec::new());
        exchange.trade(&mut vec![1], &mut reports);
        exchange.trade(&mut vec![0], &mut reports);
        exchange.close();
        streamer.join().unwrap();
        exchange.trade(&mut Vec::new(), &mut reports);
        assert_eq!(reports, [1, 0]);
    });
}

/// Orders that let the other threads run while they are handed over, under the lock.
#[derive(Default)]
struct Slow;

impl Parcel for Slow {
    fn take_from(&mut self, _: &mut Self) {
        thread::yield_now();
    }

    fn is_news(&self) -> bool {
        false
    }
}

#[test]
fn reports_are_posted_while_the_main_thread_holds_the_lock() {
    explore(|| {
        let (exchange, mut reports) = (Arc::new(Exchange::<Slow, Vec<u8>>::default()), Vec::new());
        let served = Arc::clone(&exchange);
        let streamer = thread::spawn(move || served.post(&mut vec![1]));
        exchange.trade(&mut Slow, &mut reports);
        streamer.join().unwrap();
        exchange.trade(&mut Slow, &mut reports);
        assert_eq!(reports, [1]);
    });
}

#[test]
fn a_job_that_ends_at_any_moment_of_a_round_is_collected() {
    explore(|| {
        // As in the scheduler, a result is left under a lock of its own.
        let result = Arc::new(Mutex::new(None));
        let polled = Arc::clone(&result);
        let (exchange, streamer) = start(move || polled.lock().unwrap().take());
        let waker = Waker::from(Arc::clone(&exchange));
        let worker = thread::spawn(move || {
            *result.lock().unwrap() = Some(7);
            waker.wake();
        });
        let mut reports = Vec::new();
        wait_for(&exchange, &mut reports, 1);
        assert_eq!(reports, [7]);
        exchange.close();
        streamer.join().unwrap();
        worker.join().unwrap();
    });
}

#[test]
fn a_visitor_sees_the_streamer_between_two_rounds() {
    explore(|| {
        let state = Arc::new(Turnstile::new([0, 0]));
        let served = Arc::clone(&state);
        let streamer = thread::spawn(move || {
            for _ in 0..2 {
                let mut halves = served.enter();
                halves[0] += 1;
                thread::yield_now();
                halves[1] += 1;
            }
        });
        let [first, second] = *state.enter();
        assert_eq!(first, second);
        streamer.join().unwrap();
        assert_eq!(*state.enter(), [2, 2]);
    });
}

#[test]
fn commits_stop_only_once_every_reader_has_gone_and_a_new_reader_keeps_them_going() {
    explore(|| {
        let (mut audience, finished) = (Audience::new(7), Arc::new(Mutex::new(0)));
        let readers = [(); 2].map(|()| {
            let (member, finished) = (audience.add(), Arc::clone(&finished));
            thread::spawn(move || *finished.lock().unwrap() += *member)
        });
        thread::yield_now();
        if audience.is_empty() {
            assert_eq!(*finished.lock().unwrap(), 14);
        }
        let late = audience.add();
        for reader in readers {
            assert!(!audience.is_empty());
            reader.join().unwrap();
        }
        assert!(!audience.is_empty() && audience.has(&late));
        drop(late);
        assert!(audience.is_empty());
    });
}

#[test]
fn the_game_and_the_base_world_agree_on_numbers_and_the_games_look_wins() {
    explore(|| {
        let blocks = Arc::new(SharedBlocks::new(BlockRegistry::new()));
        let named = Arc::clone(&blocks);
        let worker = thread::spawn(move || {
            let ids =
                ["ore", "moss"].map(|name| named.id_of(&Block::opaque(name, [1; 3])).unwrap());
            assert!(named.current().get(ids[1]).is_some());
            ids
        });
        let (mut copy, games_ore) = (blocks.current(), Block::opaque("ore", [2; 3]));
        let lamp = (blocks.register(Block::opaque("lamp", [2; 3]), &mut copy)).unwrap();
        let ore = blocks.register(games_ore.clone(), &mut copy).unwrap();
        assert_eq!(copy.get(ore), Some(&games_ore));

        let [bases_ore, moss] = worker.join().unwrap();
        let all = blocks.current();
        assert_eq!((bases_ore, all.get(ore)), (ore, Some(&games_ore)));
        assert_eq!(
            [all.find("lamp"), all.find("moss")],
            [Some(lamp), Some(moss)]
        );
    });
}

#[test]
fn a_game_on_another_thread_copies_and_registers_while_the_base_world_names_a_block() {
    explore(|| {
        let blocks = Arc::new(SharedBlocks::new(BlockRegistry::new()));
        let (copied, registered) = (Arc::clone(&blocks), Arc::clone(&blocks));
        let copier = thread::spawn(move || copied.current().as_slice().len());
        let game = thread::spawn(move || {
            let lamp = Block::opaque("lamp", [2; 3]);
            registered.register(lamp, &mut Arc::default()).unwrap()
        });
        let ore = blocks.id_of(&Block::opaque("ore", [1; 3])).unwrap();
        assert!(blocks.current().get(ore).is_some());
        assert!((1..=3).contains(&copier.join().unwrap()));
        assert_ne!(game.join().unwrap(), ore);
    });
}

#[test]
fn a_guess_at_a_block_never_replaces_the_base_worlds_look() {
    explore(|| {
        let blocks = Arc::new(SharedBlocks::new(BlockRegistry::new()));
        let (guessed, named) = (Arc::clone(&blocks), Arc::clone(&blocks));
        let [guess, look] = [1, 2].map(|shade| Block::opaque("ore", [shade; 3]));
        let guesser = thread::spawn(move || guessed.find_or_remember(&guess).unwrap());
        let expected = look.clone();
        let base = thread::spawn(move || named.id_of(&look).unwrap());
        let id = guesser.join().unwrap();
        assert_eq!(base.join().unwrap(), id);
        assert_eq!(blocks.current().get(id), Some(&expected));
    });
}
