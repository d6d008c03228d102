//! The worlds that are on a server.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use voxweir_net::quic::{Invite, Transport};
use voxweir_net::{Client, ClientError, ClientOptions, ServerOptions};
use voxweir_voxel::BaseWorld;

use super::Opened;
use crate::{Base, OpenError, Source, sync};

const MAX_INVITE_BYTES: u64 = 64 << 10;
/// It is sent in place of a base that is a MagicaVoxel scene, and is no base's record.
const SCENE: &[u8] = b"scene";
const JOINING_PATIENCE: Duration = Duration::from_secs(20);

/// A connection to a server, from [`Opened::take_remote`]. Update its client before each of the world's updates.
#[derive(Debug)]
pub struct Remote {
    /// Edits go through this.
    pub client: Client,
    _transport: Transport,
}

impl Opened {
    /// Joins a server, and blocks until it has said what a world needs. Terrain is then made here, and any other base is sent.
    ///
    /// # Errors
    /// Within seconds, if the server is not there or turns the client away.
    pub fn join(invite: &Invite, options: ClientOptions) -> Result<Self, OpenError> {
        let mut client = Client::new(options);
        let transport = Transport::connect(invite, client.door());
        let transport = transport
            .map_err(|error| ClientError::Unreachable(format!("{}: {error}", invite.address)))?;
        let (mut listed, mut since) = (0, Instant::now());
        let greeting = loop {
            if let Some(greeting) = client.join(Instant::now())? {
                break greeting.clone();
            } else if client.edited_chunks().len() > listed {
                (listed, since) = (client.edited_chunks().len(), Instant::now());
            } else if since.elapsed() > JOINING_PATIENCE {
                return Err(ClientError::Unreachable(
                    "it answers, but does not send its world".into(),
                )
                .into());
            }
            sync::sleep(Duration::from_millis(1));
        };
        let is_scene = greeting.base == SCENE;
        let shared = Base::decode(greeting.base).ok().filter(is_shared);
        let mut opened = Self::with_blocks(shared.clone().unwrap_or(Base::Empty), client.blocks())?;
        let generator = Some(opened.source).filter(|_| shared.is_some());
        // The world also holds the neighbours of what is in view, and both sides of a change of level.
        let room = greeting.limits.view_chunks as usize / 3;
        if generator.is_none() || client.edited_chunks().len() > room {
            opened.most_chunks_in_view = room;
        }
        opened.is_scene = is_scene;
        opened.source = Source::Remote(Box::new(client.base(generator)));
        opened.remote = Some(Remote {
            client,
            _transport: transport,
        });
        Ok(opened)
    }

    pub(super) fn from_invite(path: &Path) -> Result<Self, OpenError> {
        let text = io::read_to_string(File::open(path)?.take(MAX_INVITE_BYTES))?;
        let invite = Invite::from_json(text.trim_start_matches('\u{feff}'))?;
        Self::join(&invite, ClientOptions::new(invite.secret, "player"))
    }

    /// The connection, if the world is on a server.
    pub fn remote(&self) -> Option<&Remote> {
        self.remote.as_ref()
    }

    /// Takes that out. Do so before the world starts, since that would drop it.
    pub fn take_remote(&mut self) -> Option<Remote> {
        self.remote.take()
    }

    /// Gives a server of this world what its clients need to know of the base.
    pub fn describe_to(&self, options: &mut ServerOptions) {
        options.base = match &self.base {
            base if is_shared(base) => base.encode(),
            _ if self.is_scene => SCENE.to_vec(),
            _ => Vec::new(),
        };
        (options.extent, options.top) = (self.source.extent(), self.source.known_top());
    }
}

/// Whether a few bytes make its generator. A file is not sent, and not taken from a server.
fn is_shared(base: &Base) -> bool {
    matches!(base, Base::Empty | Base::Terrain { .. } | Base::Imported(_))
}
