//! The arguments of `serve`.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::{WorldOptions, values};

#[derive(Debug, Args)]
pub(crate) struct ServeArguments {
    /// The save to share, made by `voxweir new`
    pub(crate) save: PathBuf,
    /// Where to write the invite; whoever has it can look and edit
    #[arg(long, value_name = "FILE")]
    pub(crate) invite: PathBuf,
    /// Also write an invite that lets its holder only look
    #[arg(long, value_name = "FILE")]
    pub(crate) read_only_invite: Option<PathBuf>,
    /// Where to listen, over UDP; port 0 is the last run's if that is free, or else any
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:0")]
    pub(crate) listen: SocketAddr,
    /// The address that the invites give, if others must use another than that
    #[arg(long, value_name = "HOST:PORT", value_parser = host_and_port)]
    pub(crate) address: Option<String>,
    /// The server's key and secrets; delete it to revoke every invite [default: in your data folder]
    #[arg(long, value_name = "FILE")]
    pub(crate) keys: Option<PathBuf>,
    /// Worker threads [default: the physical cores, less one or two]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// The most memory for edits; at the cap, work waits
    #[arg(long, value_name = "N", value_parser = values::ram_mib)]
    ram_mib: Option<u64>,
}

impl ServeArguments {
    pub(crate) fn world_options(&self) -> WorldOptions {
        WorldOptions::of(&self.save, self.threads, self.ram_mib)
    }
}

fn host_and_port(text: &str) -> Result<String, &'static str> {
    let parts = text
        .rsplit_once(':')
        .filter(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    parts
        .map(|_| text.to_owned())
        .ok_or("give a host and a port, such as example.org:4433")
}
