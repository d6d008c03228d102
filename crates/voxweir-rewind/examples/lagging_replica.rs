//! A replica over TCP that lags, falls out of the history, lives through a rollback, and catches up.
//!
//! Run it with `cargo run -p voxweir-rewind --features serde --example lagging_replica`.
//!
//! The game commits frames and never looks at the network. A server thread owns a subscriber, and
//! answers each of the replica's requests with one pull, as a line of JSON.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;

use serde::{Deserialize, Serialize};
use voxweir_rewind::{Delta, HistoryOptions, Publisher, Subscriber, TimePoint, Update};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;
type Entity = u64;
type Position = [i64; 2];

#[derive(Serialize, Deserialize)]
enum Reply {
    Deltas(Vec<Delta<Entity, Position>>),
    Rewritten(Vec<Delta<Entity, Position>>),
    Snapshot(Vec<(Entity, Position)>),
    Refused(String),
}

fn send(mut stream: &TcpStream, message: &impl Serialize) -> Outcome {
    Ok(stream.write_all((serde_json::to_string(message)? + "\n").as_bytes())?)
}

fn serve(stream: &TcpStream, mut subscriber: Subscriber<Entity, Position>) -> Outcome {
    for request in BufReader::new(stream).lines() {
        let reply = match subscriber.pull(serde_json::from_str(&request?)?) {
            Ok(pull) => match pull.update() {
                Update::Deltas(deltas) => Reply::Deltas(deltas.to_vec()),
                Update::Rewritten { deltas, .. } => Reply::Rewritten(deltas.to_vec()),
                Update::Snapshot(_) => Reply::Snapshot(
                    pull.view()
                        .iter()
                        .map(|(&entity, &at)| (entity, at))
                        .collect(),
                ),
            },
            Err(error) => Reply::Refused(error.to_string()),
        };
        send(stream, &reply)?;
    }
    Ok(())
}

struct Replica {
    connection: BufReader<TcpStream>,
    entities: BTreeMap<Entity, Position>,
}

impl Replica {
    /// Asks for a frame, and says what kind of reply came.
    fn catch_up(&mut self, frame: u64) -> Outcome<&'static str> {
        send(self.connection.get_ref(), &TimePoint::new(frame))?;
        let mut line = String::new();
        self.connection.read_line(&mut line)?;
        let (kind, deltas) = match serde_json::from_str(&line)? {
            Reply::Deltas(deltas) => ("deltas", deltas),
            Reply::Rewritten(deltas) => ("rewrite", deltas),
            Reply::Snapshot(entities) => {
                self.entities = entities.into_iter().collect();
                ("snapshot", Vec::new())
            }
            Reply::Refused(reason) => {
                println!("frame {frame}: {reason}");
                return Ok("refusal");
            }
        };
        for delta in deltas {
            match delta {
                Delta::Inserted { key, new } | Delta::Updated { key, new, .. } => {
                    self.entities.insert(key, new)
                }
                Delta::Removed { key, .. } => self.entities.remove(&key),
            };
        }
        println!("frame {frame}: {kind}, {} bytes", line.len());
        Ok(kind)
    }
}

/// Plays up to frame `last`: in each, one entity spawns, one moves with the wind, and one expires.
fn play(
    game: &mut Publisher<Entity, Position>,
    last: u64,
    wind: i64,
) -> Outcome<BTreeMap<Entity, Position>> {
    for frame in game.time().map_or(0, |time| time.get() + 1)..=last {
        game.insert(frame + 500, [0, 0]);
        if let Some(position) = game.get_mut(&(frame + 250)) {
            position[0] += wind;
        }
        game.remove(&frame);
        game.commit(TimePoint::new(frame))?;
    }
    Ok(game.iter().map(|(&entity, &at)| (entity, at)).collect())
}

fn main() -> Outcome {
    let mut game = Publisher::with_options(HistoryOptions::new().with_max_commits(16));
    game.extend((0..500).map(|entity| (entity, [0, entity as i64])));
    let frame_3 = play(&mut game, 3, 1)?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let connection = BufReader::new(TcpStream::connect(listener.local_addr()?)?);
    let subscriber = game.subscribe();
    let server = thread::spawn(move || serve(&listener.accept()?.0, subscriber));
    let mut replica = Replica {
        connection,
        entities: BTreeMap::new(),
    };
    let mut expect = |frame, kind, entities: &BTreeMap<_, _>| -> Outcome {
        assert_eq!(replica.catch_up(frame)?, kind);
        assert_eq!(&replica.entities, entities);
        Ok(())
    };

    // It joins late. Then it trails the game, and gets each frame exactly as it was.
    expect(3, "snapshot", &frame_3)?;
    let frame_8 = play(&mut game, 8, 1)?;
    let frame_14 = play(&mut game, 14, 1)?;
    expect(8, "deltas", &frame_8)?;
    expect(14, "deltas", &frame_14)?;
    expect(15, "refusal", &frame_14)?;

    // It stalls for longer than the history lasts, while the game carries on.
    let frame_100 = play(&mut game, 100, 1)?;
    expect(15, "refusal", &frame_14)?;
    expect(100, "snapshot", &frame_100)?;

    // The game learns that the wind turned at frame 96, and plays from there again.
    game.checkout(TimePoint::new(95))?;
    let frame_101 = play(&mut game, 101, -1)?;
    expect(101, "rewrite", &frame_101)?;

    drop(replica);
    server.join().map_err(|_| "the server panicked")??;
    println!("the replica matched the game at every frame that it pulled");
    Ok(())
}
