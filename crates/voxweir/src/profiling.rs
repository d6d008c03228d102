//! Hands every crate's `tracing` spans to Tracy, in a build with the `tracy` feature.

/// Listens for a profiler on this machine. Nothing is recorded until one connects.
pub(crate) fn start() {
    #[cfg(feature = "tracy")]
    {
        use tracing_subscriber::layer::SubscriberExt;

        let subscriber = tracing_subscriber::registry().with(tracing_tracy::TracyLayer::default());
        tracing::subscriber::set_global_default(subscriber).expect("there is no other subscriber");
    }
}

pub(crate) fn end_frame() {
    #[cfg(feature = "tracy")]
    if let Some(client) = tracy_client::Client::running() {
        client.frame_mark();
    }
}
