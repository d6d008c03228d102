//! The worlds that the command line can name, with errors that name its options.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use voxweir_mesh::GreedyMesher;
use voxweir_net::ClientOptions;
use voxweir_net::quic::Invite;
use voxweir_pack::Packs;
use voxweir_render::Camera;
use voxweir_runtime::{
    Access, Arrival, Base, OpenError, OpenOptions, Opened, SharedStorage, Source, WorldKind,
};
use voxweir_save::Save;
use voxweir_terrain::HeightmapError;
use voxweir_voxel::Extent;
use voxweir_world::World;

use crate::{cli, framing, output, script};

const MAX_INVITE_BYTES: u64 = 64 << 10;

/// Long enough for a server to be started again.
pub(crate) const RECONNECTING_TIME: Duration = Duration::from_secs(8);

pub(crate) type AppWorld = World<Source, GreedyMesher>;

/// An open save that its world and a command both hold. Its path may since have come to mean another file, or none.
pub(crate) type SharedSave = SharedStorage<Save>;

/// Opens a world to be drawn: a Minecraft world also gets its packs and its cache.
pub(crate) fn open_scenery(
    world: &cli::WorldOptions,
    scenery: &cli::SceneryOptions,
    access: Access,
) -> Result<Opened> {
    let mut opened = match (WorldKind::of(&world.world), access) {
        // A window waits for its server for as long as its user does.
        (Some(WorldKind::Invite), Access::Write) => {
            join(world, |options| options.reconnects_for = None)?
        }
        _ => open(world, access)?,
    };
    if !scenery.packs.is_empty() {
        ensure!(
            opened.base().arrival().is_some(),
            "--pack is for a Minecraft world, and `{}` is not one; give --blocks for textures of your own",
            world.world.display()
        );
        opened = opened.with_packs(Packs::open(&scenery.packs).context("cannot read a pack")?)?;
    }
    let folder = (scenery.cache_dir.clone()).or_else(|| Some(dirs::cache_dir()?.join("voxweir")));
    if let Some(folder) = folder.filter(|_| scenery.cache_mib > 0)
        && let Err(error) = opened.cache_in(&folder, scenery.cache_mib << 20)
    {
        output::log(format_args!(
            "warning: distant land will not be cached in {}: {error}; give another --cache-dir",
            folder.display()
        ));
    }
    Ok(opened)
}

pub(crate) fn open(arguments: &cli::WorldOptions, access: Access) -> Result<Opened> {
    let cli::WorldOptions {
        ref world,
        seed,
        ref heightmap,
        no_materials,
        ..
    } = *arguments;
    let (kind, name) = (WorldKind::of(world), world.display());
    let dimension = arguments.dimension.dimension.clone();
    ensure!(
        kind == Some(WorldKind::Minecraft) || dimension.is_none(),
        "--dimension is for a Minecraft world that is read in place, and `{name}` is not one; leave it out"
    );
    // Any other world would ignore them.
    ensure!(
        kind == Some(WorldKind::Heightmap) || !heightmap.are_given(),
        "--height, --scale, --terrain-rgb and --no-data are for a heightmap, and `{name}` is not one; leave them out"
    );
    if kind == Some(WorldKind::Invite) {
        return join(arguments, |_| {});
    } else if kind == Some(WorldKind::Save) {
        let opened = open_save(world, access)?;
        ensure!(
            !no_materials
                || !matches!(opened.base(), Base::Vox(file) if file.rules().has_materials()),
            "`{name}` was made with its scene's materials, and keeps them; give --no-materials to `voxweir new` instead"
        );
        return Ok(opened);
    }
    let mut options = OpenOptions::default();
    (options.heightmap, options.reading) = (heightmap.options(), heightmap.reading());
    (options.seed, options.no_materials) = (seed, no_materials);
    options.minecraft.dimension = dimension;
    let opened = voxweir_runtime::open(world, &options).map_err(|error| match error {
        OpenError::UnknownName => anyhow!(
            "`{name}` is not a world: give `terrain`, `empty`, a Minecraft world's folder, or a file that ends in .vox, .png, .tif, .hgt, .mca, .zip, .invite or .voxweir"
        ),
        _ => with_way_out(error).context(format!("cannot read {name}")),
    })?;
    // A save's voids were settled when it was made, so only here are they news.
    if let outliers @ 1.. = opened.outlier_count() {
        let pixels = if outliers == 1 { "pixel" } else { "pixels" };
        output::log(format_args!(
            "warning: left out {outliers} {pixels} so far from the rest as to flatten it; `--no-data none` keeps every pixel"
        ));
    }
    Ok(opened)
}

/// Joins the server of an invite. Unless `adjust` says otherwise, it gives up on a lost connection after a few seconds.
pub(crate) fn join(
    arguments: &cli::WorldOptions,
    adjust: impl FnOnce(&mut ClientOptions),
) -> Result<Opened> {
    let join = || {
        let file = File::open(&arguments.world)?.take(MAX_INVITE_BYTES);
        let invite = Invite::from_json(&io::read_to_string(script::as_utf8(file))?)?;
        let mut options = ClientOptions::new(invite.secret, &arguments.name);
        options.reconnects_for = Some(RECONNECTING_TIME);
        adjust(&mut options);
        anyhow::Ok(Opened::join(&invite, options)?)
    };
    join().with_context(|| format!("cannot join {}", arguments.world.display()))
}

/// For a command that needs a world of its own.
pub(crate) fn check_is_local(world: &Path, command: &str) -> Result<()> {
    ensure!(
        WorldKind::of(world) != Some(WorldKind::Invite),
        "`{command}` does not work through an invite; run it on the server's save"
    );
    Ok(())
}

pub(crate) fn open_save(path: &Path, access: Access) -> Result<Opened> {
    let opened = Opened::from_save(path, access).map_err(|error| cannot_open(path, error))?;
    for damage in opened.save().into_iter().flat_map(Save::unclaimed_records) {
        output::log(format_args!(
            "warning: {damage}, so some edits may be missing; run `voxweir verify`"
        ));
    }
    Ok(opened)
}

pub(crate) fn check_is_there(save: &Path) -> Result<()> {
    let is_there = save.try_exists().unwrap_or(true);
    ensure!(is_there, cannot_open(save, OpenError::NoSuchSave));
    Ok(())
}

fn cannot_open(save: &Path, error: OpenError) -> anyhow::Error {
    with_way_out(error).context(format!("cannot open {}", save.display()))
}

fn with_way_out(error: OpenError) -> anyhow::Error {
    match error {
        OpenError::NoSuchSave => anyhow!("{error}; `voxweir new` makes a save"),
        // `main` suggests a repair for some of these.
        OpenError::Save(error) => error.into(),
        OpenError::Heightmap(HeightmapError::Colour) => anyhow!(
            "it is a colour image; give --terrain-rgb if it is Terrain-RGB, or else convert it to grey"
        ),
        OpenError::Heightmap(HeightmapError::Scale { .. }) => anyhow!("{error}; lower --scale"),
        OpenError::Heightmap(HeightmapError::AllVoid) => {
            anyhow!("{error}; `--no-data none` keeps all that have a number")
        }
        OpenError::Heightmap(HeightmapError::SeparateMask) => {
            anyhow!("{error}; give --no-data with the value that they have, or `none`")
        }
        _ => error.into(),
    }
}

/// Where the blocks are, and that less any outlying edits. A Minecraft world is explored from within, as
/// terrain is, however small it is.
pub(crate) fn extents(opened: &mut Opened) -> [Extent; 2] {
    let whole = match opened.base().arrival() {
        Some(_) => Extent::Unbounded,
        None => opened.extent(),
    };
    [whole, opened.main_part(whole)]
}

/// Where to look from when the user does not say. `extent` includes the edits.
pub(crate) fn starting_camera(opened: &Opened, extent: Extent, size: [u32; 2]) -> Camera {
    if let Some(Arrival {
        eye, yaw, pitch, ..
    }) = opened.base().arrival()
    {
        return Camera::new(
            eye.to_array().map(|c| f64::from(c) + 0.5),
            yaw.into(),
            pitch.into(),
        );
    }
    match (opened.source().generator(), extent) {
        (Source::Terrain(terrain), _) => {
            let viewpoint = terrain.viewpoint();
            Camera::new(viewpoint.position, viewpoint.yaw, viewpoint.pitch)
        }
        (Source::Model(scene), Extent::Bounded(bounds)) => {
            framing::frame(scene.model(), bounds, size)
        }
        (_, Extent::Bounded(bounds)) => Camera::framing(bounds, size),
        _ => Camera::new([0.0; 3], 0.0, 0.0),
    }
}
