//! Network threads feed a manually flushed context, while workers feed an automatic one.
//!
//! Run it with `cargo run -p voxweir-defer --example network_threads`.
//!
//! Each connection has a thread and an appender. When the game falls behind, the appender fills, its
//! thread stops reading, and TCP slows the client: nothing is dropped, and nothing piles up.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use voxweir_defer::{
    Appender, Budget, ContextId, ContextOptions, Flusher, HandBack, Inlet, Stage, Worker,
};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

const PLAYERS: usize = 3;
const WORKERS: usize = 2;
const MESSAGES: u64 = 2000;
const LARGEST_DEPOSIT: u64 = 100;

enum Command {
    Deposit { player: usize, coins: u64 },
    Tick,
}

#[derive(Default)]
struct Game {
    coins: [u64; PLAYERS],
    ticks: usize,
    refused: u64,
}

impl Flusher<Command> for Game {
    /// Drops what no honest client sends, and makes one deposit of each player's run.
    fn review(&mut self, _: ContextId, batch: &mut Vec<Command>) {
        let is_cheat = |command: &mut Command| matches!(*command, Command::Deposit { coins, .. } if coins > LARGEST_DEPOSIT);
        self.refused += batch.extract_if(.., is_cheat).count() as u64;
        batch.dedup_by(|next, kept| match (next, kept) {
            (
                Command::Deposit { player, coins },
                Command::Deposit {
                    player: payee,
                    coins: total,
                },
            ) if player == payee => {
                *total += *coins;
                true
            }
            _ => false,
        });
    }

    fn apply(
        &mut self,
        command: Command,
        _: &mut Worker<Command>,
    ) -> Result<(), HandBack<Command>> {
        match command {
            Command::Deposit { player, coins } => self.coins[player] += coins,
            Command::Tick => self.ticks += 1,
        }
        Ok(())
    }
}

/// Sends a line for each deposit: seven coins, but a million in every tenth.
fn client(server: SocketAddr) -> io::Result<()> {
    let lines = (0..MESSAGES).map(|number| if number % 10 == 0 { "1000000\n" } else { "7\n" });
    TcpStream::connect(server)?.write_all(lines.collect::<String>().as_bytes())
}

fn receive(stream: TcpStream, player: usize, mut appender: Appender<Command>) -> Outcome {
    for line in BufReader::new(stream).lines() {
        appender.append(Command::Deposit {
            player,
            coins: line?.parse()?,
        })?;
    }
    Ok(())
}

fn serve(listener: &TcpListener, inlet: &Inlet<Command>) -> Outcome {
    let mut connections = Vec::new();
    for player in 0..PLAYERS {
        let (stream, appender) = (listener.accept()?.0, inlet.appender());
        connections.push(thread::spawn(move || receive(stream, player, appender)));
    }
    connections
        .into_iter()
        .try_for_each(|thread| thread.join().expect("a connection panicked"))
}

fn main() -> Outcome {
    let mut stage = Stage::new(WORKERS, ContextOptions::automatic())?;
    let network = stage.add_context(ContextOptions::manual().with_appender_capacity(128))?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (address, inlet) = (listener.local_addr()?, stage.inlet(network));
    let server = thread::spawn(move || serve(&listener, &inlet));
    for _ in 0..PLAYERS {
        client(address)?;
    }

    let (mut game, mut frames, mut deposits) = (Game::default(), 0, 0);
    while !server.is_finished() || stage.pending(network) > 0 {
        // A frame has two sync points, and neither touches the network's commands.
        for _ in 0..2 {
            thread::scope(|scope| {
                for worker in stage.workers() {
                    scope.spawn(|| {
                        worker
                            .push(Command::Tick)
                            .expect("the queue was just merged")
                    });
                }
            });
            stage.sync_with(Budget::UNLIMITED, &mut game);
        }
        deposits += stage
            .flush_with(
                network,
                Budget::from_now(Duration::from_millis(1)),
                &mut game,
            )
            .applied;
        frames += 1;
    }
    server.join().map_err(|_| "the server panicked")??;

    assert_eq!(game.coins, [MESSAGES / 10 * 9 * 7; PLAYERS]);
    assert_eq!(game.refused, MESSAGES / 10 * PLAYERS as u64);
    assert_eq!(game.ticks, frames * 2 * WORKERS);
    println!(
        "in {frames} frames, {} messages were refused and the rest became {deposits} deposits",
        game.refused
    );
    Ok(())
}
