//! What runs on the network thread.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use quinn::rustls::AlertDescription;
use quinn::{
    ClientConfig, ConnectionError, Endpoint, Incoming, RecvStream, SendStream, TransportErrorCode,
};
use tokio::time::{sleep, timeout};

use crate::{ClientError, Connection, Door, Inbox, Outbox};

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(4);
const REDIAL_PAUSE: Duration = Duration::from_millis(250);

/// How often an inbox is called when nothing arrives, and how long the last bytes of a connection are given.
const POLL: Duration = Duration::from_secs(1);

/// Beyond the server's own limit on clients, for those that have yet to give a secret.
const MOST_CONNECTIONS: usize = 4096;

pub(super) async fn accept(endpoint: Endpoint, door: Door) {
    while let Some(incoming) = endpoint.accept().await {
        if endpoint.open_connections() >= MOST_CONNECTIONS {
            incoming.refuse();
        } else if !incoming.remote_address_validated() {
            // The sender must show that the address is its own before it costs anything.
            let _ = incoming.retry();
        } else {
            tokio::spawn(serve(incoming, door.clone()));
        }
    }
}

async fn serve(incoming: Incoming, door: Door) {
    let handshake = async { incoming.await?.accept_bi().await };
    if let Ok(Ok(streams)) = timeout(2 * HANDSHAKE_PATIENCE, handshake).await {
        pump(door.open(), streams).await;
    }
}

pub(super) async fn dial(endpoint: Endpoint, config: ClientConfig, server: SocketAddr, door: Door) {
    loop {
        match reach(&endpoint, config.clone(), server).await {
            Ok(streams) => pump(door.open(), streams).await,
            Err(error @ ClientError::Unreachable(_)) => door.report(error),
            Err(error) => return door.report(error),
        }
        sleep(REDIAL_PAUSE).await;
    }
}

async fn reach(
    endpoint: &Endpoint,
    config: ClientConfig,
    server: SocketAddr,
) -> Result<(SendStream, RecvStream), ClientError> {
    let connecting = endpoint.connect_with(config, server, "voxweir");
    let connecting = connecting.map_err(|error| ClientError::Unreachable(error.to_string()))?;
    let is_wrong_key =
        |code| code == TransportErrorCode::crypto(AlertDescription::AccessDenied.into());
    let cause = match timeout(HANDSHAKE_PATIENCE, async {
        connecting.await?.open_bi().await
    })
    .await
    {
        Ok(Ok(streams)) => return Ok(streams),
        Ok(Err(ConnectionError::TransportError(error))) if is_wrong_key(error.code) => {
            return Err(ClientError::WrongFingerprint);
        }
        Ok(Err(ConnectionError::TimedOut)) | Err(_) => {
            format!("nothing answers at {server}; check that it is running")
        }
        // The rest may quote the other side's words.
        Ok(Err(_)) => {
            format!("what answers at {server} refuses the connection, or is no Voxweir server")
        }
    };
    Err(ClientError::Unreachable(cause))
}

/// Moves bytes both ways until either way ends.
async fn pump(
    Connection {
        mut inbox,
        mut outbox,
    }: Connection,
    (send, receive): (SendStream, RecvStream),
) {
    tokio::select! {
        _ = read(receive, &mut inbox) => {}
        _ = write(send, &mut outbox) => {}
    }
}

async fn read(mut stream: RecvStream, inbox: &mut Inbox) -> Option<()> {
    loop {
        let chunk = match timeout(POLL, stream.read_chunk(usize::MAX, true)).await {
            Ok(chunk) => chunk.ok()??.bytes,
            Err(_) => Default::default(),
        };
        let mut outcome = inbox.receive(&chunk, Instant::now());
        while let Ok(Some(pause)) = outcome {
            sleep(pause).await;
            outcome = inbox.receive(&[], Instant::now());
        }
        if outcome.is_err() {
            sleep(POLL).await;
            return None;
        }
    }
}

async fn write(mut stream: SendStream, outbox: &mut Outbox) -> Option<()> {
    while let Some(bytes) = outbox.next().await {
        stream.write_chunk(bytes.into()).await.ok()?;
    }
    stream.finish().ok()?;
    // The last message may say why, so the other side is left to close the connection.
    sleep(POLL).await;
    None
}
