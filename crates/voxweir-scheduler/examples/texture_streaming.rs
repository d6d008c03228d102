//! Streams textures along a road: each is read on the IO thread and decoded in the pool, nearest to
//! the camera first, and those that the camera leaves behind are cancelled.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::Duration;

use voxweir_scheduler::{
    Cancelled, Context, Kind, Lane, Outcome, Request, Scheduler, SchedulerOptions,
};

const DECODE: Kind = Kind::new(Lane::Pool, 30);

struct Texture {
    position: u32,
    file: Option<Vec<u8>>,
    texels: Vec<u8>,
}

fn read(texture: &mut Texture, _: &Context<Vec<u8>>) -> Result<(), Cancelled> {
    texture.file = Some(texture.position.to_le_bytes().to_vec());
    Ok(())
}

fn decode(texture: &mut Texture, context: &Context<Vec<u8>>) -> Result<(), Cancelled> {
    texture.texels = context.take_buffer().unwrap_or_default();
    texture.texels.clear();
    for byte in texture.file.take().unwrap_or_default() {
        context.stop_if_cancelled()?;
        texture.texels.extend([byte; 1024]);
        sleep(Duration::from_millis(1));
    }
    Ok(())
}

fn request(kind: Kind, position: u32) -> Request {
    Request::new(kind).at([position.into(), 0.0, 0.0])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scheduler = Scheduler::with_io(SchedulerOptions::default(), || decode, read)?;
    let mut in_flight = BTreeMap::new();
    for position in 0..1000 {
        let texture = Texture {
            position,
            file: None,
            texels: Vec::new(),
        };
        in_flight.insert(
            position,
            scheduler.submit(request(Kind::READ, position), texture)?,
        );
    }

    for camera in (0..1000_u32).step_by(50) {
        scheduler.set_viewers([[camera.into(), 0.0, 0.0]]);
        for (_, &id) in in_flight.range(..camera.saturating_sub(100)) {
            scheduler.cancel(id);
        }
        scheduler.exchange();

        let (mut arrived, mut cancelled) = (Vec::new(), 0);
        while let Some(finished) = scheduler.pop_finished() {
            let position = finished.job.position;
            in_flight.remove(&position);
            match finished.outcome {
                Outcome::Done if finished.job.file.is_some() => {
                    in_flight.insert(
                        position,
                        scheduler.submit(request(DECODE, position), finished.job)?,
                    );
                }
                Outcome::Done => {
                    assert_eq!(finished.job.texels.len(), 4 * 1024);
                    arrived.push(position);
                    scheduler.return_buffer(finished.job.texels);
                }
                Outcome::Cancelled => cancelled += 1,
                Outcome::Failed(message) => return Err(message.into()),
            }
        }
        println!("camera at {camera}: {arrived:?} arrived, {cancelled} cancelled");
        sleep(Duration::from_millis(16));
    }
    let left = scheduler.shutdown().len();
    assert_eq!(left, in_flight.len(), "every job comes back");
    println!("{left} were left at shutdown");
    Ok(())
}
