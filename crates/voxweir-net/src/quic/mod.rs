//! An encrypted transport, on a thread of its own.
//!
//! A server has [`Keys`]. An [`Invite`] gives a client its address, the fingerprint of its key and a secret. A client talks
//! to no server but the one with that key, so no certificate authority is needed.
//!
//! ```no_run
//! use voxweir_net::quic::{Keys, Transport};
//! use voxweir_net::voxel::{BlockRegistry, EmptyGenerator};
//! use voxweir_net::world::{NoMesher, World, WorldOptions};
//! use voxweir_net::{Client, ClientOptions, Server};
//!
//! let keys = Keys::generate();
//! let mut world = World::new(EmptyGenerator, NoMesher, BlockRegistry::new(), WorldOptions::default())?;
//! let server = Server::new(&mut world, keys.server_options());
//! let listening = Transport::listen("127.0.0.1:0".parse()?, &keys, server.door())?;
//! let invite = keys.invite(listening.local_address().to_string());
//!
//! let client = Client::new(ClientOptions::new(invite.secret, "builder"));
//! let dialling = Transport::connect(&invite, client.door())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod invite;
mod keys;
mod pinning;
mod tasks;

use std::future::poll_fn;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use quinn::Endpoint;
use quinn::rustls::crypto::CryptoProvider;
use tokio::runtime::Builder;
use tokio::time::timeout;

pub use self::invite::{Invite, InviteError};
pub use self::keys::Keys;
use crate::Door;
use crate::pipe::Pipe;
use crate::sync::{Arc, thread};

/// How long the other side is given to hear that the connection has ended.
const FAREWELL: Duration = Duration::from_millis(200);

/// The thread that moves a server's or a client's bytes. Dropping it ends its connections, and waits a moment for that.
#[derive(Debug)]
pub struct Transport {
    local_address: SocketAddr,
    /// It carries nothing, and is closed to stop the thread.
    stop: Arc<Pipe>,
    thread: Option<thread::JoinHandle<()>>,
}

impl Transport {
    /// Accepts clients for a server's door. Port 0 picks a free one.
    ///
    /// # Errors
    /// If the address cannot be bound, or the keys are damaged.
    pub fn listen(address: SocketAddr, keys: &Keys, door: Door) -> io::Result<Self> {
        let config = keys.server_config()?;
        Self::start(
            || Endpoint::server(config, address),
            |endpoint| tasks::accept(endpoint, door),
        )
    }

    /// Connects a client's door to a server, and again whenever the connection ends. The client hears of any failure.
    ///
    /// # Errors
    /// If the invite's address cannot be looked up, or no socket can be made.
    pub fn connect(invite: &Invite, door: Door) -> io::Result<Self> {
        // A name often stands for both kinds of address, and a server listens on the older by default.
        let server = invite
            .address
            .to_socket_addrs()?
            .min_by_key(SocketAddr::is_ipv6);
        let server = server.ok_or(io::ErrorKind::AddrNotAvailable)?;
        let own = match server {
            _ if server.ip().is_loopback() => server.ip(),
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let config = pinning::client_config(invite.fingerprint)?;
        Self::start(
            || Endpoint::client((own, 0).into()),
            move |endpoint| tasks::dial(endpoint, config, server, door),
        )
    }

    fn start<F: Future<Output = ()>>(
        bind: impl FnOnce() -> io::Result<Endpoint>,
        run: impl FnOnce(Endpoint) -> F + Send + 'static,
    ) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let endpoint = {
            let _inside = runtime.enter();
            bind()?
        };
        let (local_address, stop) = (endpoint.local_addr()?, Arc::<Pipe>::default());
        let stopped = Arc::clone(&stop);
        let serve = move || {
            runtime.block_on(async {
                tokio::select! {
                    () = run(endpoint.clone()) => {}
                    _ = poll_fn(|context| stopped.poll_take(context.waker())) => {}
                }
                endpoint.close(0_u32.into(), &[]);
                let _ = timeout(FAREWELL, endpoint.wait_idle()).await;
            });
        };
        let thread = thread::Builder::new()
            .name("voxweir-net".into())
            .spawn(serve)?;
        Ok(Self {
            local_address,
            stop,
            thread: Some(thread),
        })
    }

    /// The address of its socket.
    pub fn local_address(&self) -> SocketAddr {
        self.local_address
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.stop.close();
        // A panic there has been printed, and has closed the connections.
        let _ = self.thread.take().map(thread::JoinHandle::join);
    }
}

/// The name that both sides give the protocol in the handshake, whatever its version.
const PROTOCOL_NAME: &[u8] = b"voxweir";

#[allow(deprecated, reason = "the other provider takes minutes to compile")]
fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(quinn::rustls::crypto::ring::default_provider())
}

/// One stream, with buffers that bound what a connection costs and how long a change can wait behind chunks.
fn transport_config(streams: u8) -> Arc<quinn::TransportConfig> {
    let mut config = quinn::TransportConfig::default();
    (config
        .max_concurrent_bidi_streams(streams.into())
        .max_concurrent_uni_streams(0_u8.into()))
    .datagram_receive_buffer_size(None)
    .stream_receive_window((1_u32 << 20).into())
    .send_window(512 << 10)
    .keep_alive_interval(Some(Duration::from_secs(1)))
    .max_idle_timeout(Some(quinn::VarInt::from_u32(5000).into()));
    Arc::new(config)
}
