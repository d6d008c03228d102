//! The command line.

mod bodies;
mod export;
mod heightmap;
mod minecraft;
mod saves;
mod serve;
mod values;
mod window;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use voxweir_render::Camera;
use voxweir_voxel::BlockPos;
use voxweir_world::Threads;

pub(crate) use self::bodies::SimulateArguments;
pub(crate) use self::export::{Column, ExportArguments};
pub(crate) use self::heightmap::HeightmapArguments;
pub(crate) use self::minecraft::{DimensionArgument, SceneryOptions};
pub(crate) use self::saves::{EditArguments, NewArguments, VerifyArguments};
pub(crate) use self::serve::ServeArguments;
pub(crate) use self::values::camera as parse_camera;
pub(crate) use self::window::OverlayMode;
use crate::flight::FlightPath;
use crate::output;
use crate::tint::Tint;

/// Your own user name would tell strangers something that you have not chosen to.
const DEFAULT_NAME: &str = "player";

/// Streams large voxel worlds to a Vulkan GPU.
#[derive(Debug, Parser)]
#[command(name = "voxweir", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Fly through a world in a window
    #[command(after_help = window::controls())]
    View(ViewArguments),
    /// Stream until the view is complete, and write one picture
    Render(RenderArguments),
    /// Run a scripted flight at 60 Hz without a window, and report on it
    Fly(FlyArguments),
    /// Write a world's blocks, other than air, to a file
    Export(ExportArguments),
    /// Make a save, in which edits are kept
    New(NewArguments),
    /// Apply a script of edits to a save, or to a server's world
    #[command(after_help = crate::script::SYNTAX)]
    Edit(EditArguments),
    /// Share a save with others, who join through an invite
    Serve(ServeArguments),
    /// Check every record of a save
    Verify(VerifyArguments),
    /// Drop boxes on a world in fixed steps, and print a hash of where they end
    Simulate(SimulateArguments),
}

#[derive(Debug, Args)]
pub(crate) struct ViewArguments {
    /// Let falling bodies break the blocks of a save, for good
    #[arg(long)]
    pub(crate) impacts: bool,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
    #[command(flatten)]
    pub(crate) graphics: GraphicsOptions,
}

#[derive(Debug, Args)]
pub(crate) struct RenderArguments {
    /// Where to write the picture
    #[arg(short, long, value_name = "OUT.png")]
    pub(crate) output: PathBuf,
    /// Show the bodies after this many steps, each a sixtieth of a second
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = bodies::step_count(), allow_negative_numbers = true)]
    pub(crate) steps: u32,
    #[command(flatten)]
    pub(crate) report: ReportOptions,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
    #[command(flatten)]
    pub(crate) graphics: GraphicsOptions,
}

#[derive(Debug, Args)]
pub(crate) struct FlyArguments {
    /// The route, from the starting camera
    #[arg(long, value_enum, ignore_case = true, default_value_t = FlightPath::Line)]
    pub(crate) path: FlightPath,
    /// How many frames to fly
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub(crate) frames: u32,
    /// Blocks a second
    #[arg(long, value_name = "BLOCKS", default_value_t = 60.0, value_parser = values::speed, allow_negative_numbers = true)]
    pub(crate) speed: f64,
    /// Do everything but rasterise
    #[arg(long)]
    pub(crate) no_draw: bool,
    /// Dig below the camera, and report the frames from each edit to its picture
    #[arg(long)]
    pub(crate) dig: bool,
    /// Keep the last frame as a picture
    #[arg(short, long, value_name = "OUT.png")]
    pub(crate) output: Option<PathBuf>,
    /// Plot each frame's times, missing chunks, queues, uploads and memory
    #[arg(long, value_name = "OUT.svg")]
    pub(crate) plot: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) report: ReportOptions,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
    #[command(flatten)]
    pub(crate) graphics: GraphicsOptions,
}

#[derive(Debug, Args)]
pub(crate) struct ReportOptions {
    /// Say whether this block's chunk is on screen in the last frame, and if not, why
    #[arg(long, value_name = "X,Y,Z", value_parser = values::block, allow_hyphen_values = true)]
    pub(crate) why: Option<BlockPos>,
    /// Print the report as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct WorldOptions {
    /// `terrain`, `empty`, a MagicaVoxel .vox file, a .png, .tif or .hgt heightmap, a Minecraft world's folder, .zip or .mca, a .voxweir save, or a server's .invite
    #[arg(default_value = "terrain")]
    pub(crate) world: PathBuf,
    /// Which terrain
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = values::seed, allow_negative_numbers = true)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) heightmap: HeightmapArguments,
    #[command(flatten)]
    pub(crate) dimension: DimensionArgument,
    /// A .vox file's glass and emitters are plain opaque blocks
    #[arg(long)]
    pub(crate) no_materials: bool,
    /// What others on a server see you as
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME)]
    pub(crate) name: String,
    /// Worker threads [default: the physical cores, less one or two]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    pub(crate) threads: Option<NonZeroUsize>,
    /// The most memory for chunks and edits; at the cap, work waits and far detail drops
    #[arg(long, value_name = "N", value_parser = values::ram_mib)]
    pub(crate) ram_mib: Option<u64>,
}

impl WorldOptions {
    /// For a command that has few of these.
    fn of(world: &Path, threads: Option<NonZeroUsize>, ram_mib: Option<u64>) -> Self {
        Self {
            world: world.to_owned(),
            seed: 0,
            heightmap: HeightmapArguments::default(),
            dimension: DimensionArgument::default(),
            no_materials: false,
            name: DEFAULT_NAME.to_owned(),
            threads,
            ram_mib,
        }
    }

    pub(crate) fn threads(&self) -> Threads {
        self.threads
            .map_or_else(Threads::default, |count| Threads::Workers(count.get()))
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Graphics")]
pub(crate) struct GraphicsOptions {
    /// The picture's size in pixels [default: to suit the device]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub(crate) size: Option<[u32; 2]>,
    /// Where to start, in blocks and degrees; yaw 0 looks along -z and 90 along +x
    #[arg(long, value_name = "X,Y,Z,YAW,PITCH", value_parser = values::camera, allow_hyphen_values = true)]
    pub(crate) camera: Option<Camera>,
    /// How far to see [default: to suit the device, or all of a bounded world]
    #[arg(long, value_name = "BLOCKS", value_parser = values::distance, allow_negative_numbers = true)]
    pub(crate) view_distance: Option<f64>,
    /// Everything nearer than this is at full detail [default: to suit the device, or all of a .vox file]
    #[arg(long, value_name = "BLOCKS", value_parser = values::distance, allow_negative_numbers = true)]
    pub(crate) detail_distance: Option<f64>,
    /// A flat colour behind the world, with no sky or fog
    #[arg(long, value_name = "RRGGBB", value_parser = crate::script::colour)]
    pub(crate) background: Option<[u8; 3]>,
    /// Your own blocks and textures: a TOML description, or a folder with a materials.toml
    #[arg(long, value_name = "SET.toml")]
    pub(crate) blocks: Option<PathBuf>,
    /// Draw every block in its flat colour
    #[arg(long)]
    pub(crate) no_textures: bool,
    /// The time of day; the sun rises at 6:00 and sets at 18:00
    #[arg(long, value_name = "HH:MM", default_value = "9:00", value_parser = values::time)]
    pub(crate) time: f64,
    /// Draw every face as under the open sky, with no light from blocks
    #[arg(long)]
    pub(crate) no_light: bool,
    /// No shadows from the sun or the moon
    #[arg(long)]
    pub(crate) no_shadows: bool,
    /// How bright a place is that no light reaches [default: 30, or 75 in a .vox file, the nether or the end]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(0..=100))]
    pub(crate) unlit_brightness: Option<u8>,
    /// What to write over the picture: a line of status, or also what streaming is doing [default: full in a window]
    #[arg(long, value_enum, ignore_case = true, value_name = "WHAT")]
    pub(crate) overlay: Option<OverlayMode>,
    /// Colour each chunk by its state in streaming, or by its level of detail
    #[arg(long, value_enum, ignore_case = true, value_name = "BY", default_value_t = Tint::None)]
    pub(crate) tint: Tint,
    /// Drop this many boxes on the world; one that lands hard removes a block
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = bodies::body_count, allow_negative_numbers = true)]
    pub(crate) bodies: u32,
    /// The Vulkan device whose name contains this [default: the best that works]
    #[arg(long, value_name = "NAME")]
    pub(crate) device: Option<String>,
    /// Which queue copies meshes to the device
    #[arg(long, value_enum, ignore_case = true, value_name = "QUEUE", default_value_t = Upload::Auto)]
    pub(crate) upload: Upload,
    /// The size of the staging ring
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u64).range(1..=2048))]
    pub(crate) staging_mib: u64,
    /// The most device memory for meshes; at the cap, far detail drops
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u64).range(1..=65_536))]
    pub(crate) gpu_mib: u64,
    /// Also draw the caves that cannot be seen; the picture is the same
    #[arg(long)]
    pub(crate) no_cave_culling: bool,
    /// Also draw the chunks that hills and walls hide; the picture is the same
    #[arg(long)]
    pub(crate) no_occlusion_culling: bool,
    /// Load Vulkan's validation layer, and fail if it reports anything
    #[arg(long)]
    pub(crate) validate: bool,
    #[command(flatten)]
    pub(crate) scenery: SceneryOptions,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Upload {
    Auto,
    Dedicated,
    Shared,
}

/// Reads the process's arguments. Help and mistakes are printed here, and give an exit code.
pub(crate) fn parse() -> Result<Command, ExitCode> {
    let error = match Cli::try_parse() {
        Ok(cli) => return Ok(cli.command),
        Err(error) => error,
    };
    if error.use_stderr() && error.kind() != ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        output::log(format_args!("{}", one_line(&error)));
    } else {
        // A closed pipe is no reason to fail.
        let _ = error.print();
    }
    Err(if error.use_stderr() {
        ExitCode::from(2)
    } else {
        ExitCode::SUCCESS
    })
}

/// Clap's message and its tips, without the usage paragraphs that follow them.
fn one_line(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let paragraphs = text
        .split("\n\n")
        .take_while(|paragraph| {
            !paragraph.starts_with("Usage:") && !paragraph.starts_with("For more")
        })
        .map(|paragraph| {
            paragraph
                .lines()
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(" ")
        });
    paragraphs
        .chain(["see --help".to_owned()])
        .collect::<Vec<_>>()
        .join("; ")
}
