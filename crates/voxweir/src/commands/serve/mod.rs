//! `voxweir serve`: shares a save.

mod keys;

use std::collections::HashSet;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use voxweir_mesh::GreedyMesher;
use voxweir_net::quic::Transport;
use voxweir_net::{PlayerId, Rules, Server, ServerEvent};
use voxweir_runtime::{Access, Source, WorldKind};
use voxweir_world::{Budget, Edit};

use self::keys::KeyFile;
use crate::cli::ServeArguments;
use crate::interrupt::Interrupt;
use crate::records::Records;
use crate::rescue::Origin;
use crate::source::{self, AppWorld};
use crate::timing::Pacer;
use crate::{memory, output};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);
const WORLD_TIME: Duration = Duration::from_millis(3);

/// Each failure is logged once, up to this many.
const MOST_WARNINGS: usize = 1000;

/// An edit to a damaged record would hold up the saving of everyone's.
impl Rules<Source, GreedyMesher> for Records {
    fn check(&mut self, _: PlayerId, edit: &Edit, _: &AppWorld) -> Result<(), String> {
        Records::check(self, edit).map_err(|error| format!("{error:#}"))
    }
}

pub(crate) fn run(arguments: &ServeArguments) -> Result<()> {
    let name = arguments.save.display();
    ensure!(
        WorldKind::of(&arguments.save).is_none_or(|kind| kind == WorldKind::Save),
        "only a save can be served, and `{name}` is not one; `voxweir new SAVE --from WORLD` makes one"
    );
    let opened = source::open_save(&arguments.save, Access::Write)?;
    let key_file = KeyFile::open(arguments)?;
    let mut options = key_file.keys.server_options();
    opened.describe_to(&mut options);
    let base = opened.base().clone();
    let (mut world, save) = opened.into_world_and_save(
        GreedyMesher::new(),
        memory::world_options(&arguments.world_options()),
    )?;
    let mut records = Records::of(save.clone().expect("it was opened as a save"))?;
    records.read_all();
    let mut server = Server::new(&mut world, options);

    let interrupt = Interrupt::catch()?;
    let transport = listen(arguments.listen, &key_file, &server)?;
    write_invites(arguments, &key_file, transport.local_address())?;
    output::print(format_args!(
        "serving {name} on {}; the invite is {}",
        transport.local_address(),
        arguments.invite.display()
    ))?;

    let (mut pacer, mut warnings) = (Pacer::new(TICK), HashSet::new());
    while !interrupt.has_come() {
        pacer.wait();
        server.update(&mut world, &mut records, Instant::now());
        drop(world.update(&[], Budget::new(WORLD_TIME, 0)));
        log_news(&mut server, &mut world, &mut warnings);
    }
    drop((server, transport, records));
    if let Err(error) = world.flush() {
        let unsaved = anyhow!(error).context(format!("the last edits are not all saved in {name}"));
        return Err(match Origin::new(base, save).rescue(&mut world) {
            Ok(new) => anyhow!("{unsaved:#}; they are kept in {new}"),
            Err(failure) => anyhow!("{unsaved:#}; also, {failure:#}"),
        });
    }
    Ok(world.shutdown()?)
}

/// Invites hold the port, so the last one is tried first.
fn listen(address: SocketAddr, key_file: &KeyFile, server: &Server) -> Result<Transport> {
    let bind = |address| Transport::listen(address, &key_file.keys, server.door());
    if let Some(port) = key_file.port.filter(|_| address.port() == 0) {
        match bind(SocketAddr::new(address.ip(), port)) {
            Ok(transport) => return Ok(transport),
            Err(error) => output::log(format_args!(
                "warning: cannot use port {port} again, so earlier invites will not work: {error}"
            )),
        }
    }
    bind(address).with_context(|| format!("cannot listen on {address}"))
}

fn write_invites(
    arguments: &ServeArguments,
    key_file: &KeyFile,
    mut local: SocketAddr,
) -> Result<()> {
    let files = [
        Some(&arguments.invite),
        arguments.read_only_invite.as_ref(),
        Some(&key_file.path),
    ]
    .into_iter()
    .flatten();
    let places = files
        .clone()
        .map(|file| file.canonicalize().or_else(|_| path::absolute(file)));
    ensure!(
        places.collect::<Result<HashSet<_>, _>>()?.len() == files.count(),
        "the invites and the keys each need a file of their own"
    );
    if local.ip().is_unspecified() {
        local.set_ip(if local.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
        if arguments.address.is_none() {
            output::log(format_args!(
                "warning: the invite gives {local}, which works only on this machine; give --address for others"
            ));
        }
    }
    key_file.store(local.port(), &arguments.save)?;
    let (address, keys) = (
        arguments
            .address
            .clone()
            .unwrap_or_else(|| local.to_string()),
        &key_file.keys,
    );
    if let Some(file) = &arguments.read_only_invite {
        output::write_private(
            file,
            keys.read_only_invite(address.clone()).to_json().as_bytes(),
            &arguments.save,
        )?;
    }
    output::write_private(
        &arguments.invite,
        keys.invite(address).to_json().as_bytes(),
        &arguments.save,
    )
}

fn log_news(server: &mut Server, world: &mut AppWorld, warnings: &mut HashSet<String>) {
    while let Some(event) = server.pop_event() {
        match event {
            ServerEvent::Joined(player, name) => {
                output::log(format_args!("player {player}, {name:?}, has joined"))
            }
            ServerEvent::Left(player, name) => {
                output::log(format_args!("player {player}, {name:?}, has left"))
            }
            _ => {}
        }
    }
    while let Some(error) = world.pop_error() {
        if warnings.len() < MOST_WARNINGS && warnings.insert(error.to_string()) {
            output::log(format_args!("warning: {error}"));
        }
    }
}
