//! The worlds that the command line can name, with errors that name its options.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use voxweir_mesh::GreedyMesher;
use voxweir_pack::Packs;
use voxweir_render::Camera;
use voxweir_runtime::{
    Access, Arrival, Base, OpenError, OpenOptions, Opened, SharedStorage, Source, WorldKind,
};
use voxweir_save::Save;
use voxweir_terrain::HeightmapError;
use voxweir_voxel::Extent;
use voxweir_world::World;

use crate::{cli, framing, output};

pub(crate) type AppWorld = World<Source, GreedyMesher>;

/// An open save that its world and a command both hold. Its path may since have come to mean another file, or none.
pub(crate) type SharedSave = SharedStorage<Save>;

/// Opens a world to be drawn: a Minecraft world also gets its packs and its cache.
pub(crate) fn open_scenery(
    world: &cli::WorldOptions,
    scenery: &cli::SceneryOptions,
    access: Access,
) -> Result<Opened> {
    let mut opened = open(world, access)?;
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
    if kind == Some(WorldKind::Save) {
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
            "`{name}` is not a world: give `terrain`, `empty`, a Minecraft world's folder, or a file that ends in .vox, .png, .tif, .hgt, .mca, .zip or .voxweir"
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
    match (opened.source(), extent) {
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
