//! The command line. Every command and flag here must keep working in later releases.

mod examples;
mod setting_range;
mod values;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use glam::{U64Vec2, Vec2};
pub use setting_range::{MAX_RUNS, SettingRange};
use talweg_document::{ImportOptions, templates};
use talweg_fields::WindowExtent;
use talweg_graph::Backend;
use talweg_scene::Setting;
use talweg_scene::components::{Encoding, GameEngine, HeightUnit, Heightmap, RawType};
use talweg_session::Options;
use talweg_shader::Library;
use values::{Times, choices, duration, height_range, length, lengths, seconds, sides, times};

/// A terrain sandbox: edit WGSL, see eroded land. With no command, opens the editor.
#[derive(Parser)]
#[command(name = "talweg", version, args_conflicts_with_subcommands = true, after_help = examples::PROGRAM)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub editor: Editor,
}

impl Cli {
    /// Parses the program's arguments, or exits. clap takes a mistyped command for a scene and then blames the word
    /// after it, so that error is reworded.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            let mut program = Self::command();
            let first = std::env::args_os().nth(1).unwrap_or_default();
            let first = first.to_string_lossy();
            // Help is printed here because clap exits with success even if it cannot write the text.
            if !error.use_stderr() {
                if let Err(cause) = error.print() {
                    crate::process::exit_without_output(&cause);
                }
                std::process::exit(0);
            } else if error.kind() != ErrorKind::ArgumentConflict || program.find_subcommand(&*first).is_some() {
                error.exit();
            }
            let hint = talweg_core::suggestion(&first, program.get_subcommands().map(clap::Command::get_name));
            let message = if first.starts_with('-') {
                "a command comes first, and its flags after it".to_owned()
            } else {
                format!("`{first}` is not a command{hint}")
            };
            program.error(ErrorKind::InvalidSubcommand, message).exit()
        })
    }

    /// Exits with a usage error in clap's style, for a mistake that clap cannot detect.
    pub fn misuse(kind: ErrorKind, message: &str) -> ! {
        Self::command().error(kind, message).exit()
    }

    pub fn completions(shell: Shell) -> String {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "talweg", &mut script);
        talweg_core::text::decode(&script)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a scene from a template or a heightmap
    #[command(after_help = examples::NEW)]
    New(New),
    /// Look for faults in scenes and shaders; needs no GPU
    #[command(after_help = examples::CHECK)]
    Check(Check),
    /// Draw a scene to a PNG, a numbered sequence of them, or an animation
    #[command(after_help = examples::RENDER)]
    Render(Render),
    /// Write a scene's heights, another of its maps, a mesh, or a folder for a game engine
    #[command(after_help = examples::EXPORT)]
    Export(Export),
    /// Run a scene's water, systems, and live solvers and agents for a time, and write a map or a table of the result
    #[command(after_help = examples::SIMULATE)]
    Simulate(Simulate),
    /// Run a scene over ranges of settings and seeds, and write the counts and sums of all runs as one table
    #[command(after_help = examples::SWEEP)]
    Sweep(Sweep),
    /// Print a link that holds a whole scene, or write it as one file
    #[command(after_help = examples::SHARE)]
    Share(Share),
    /// Rewrite a scene in the newest format version, with the same land
    #[command(after_help = examples::UPGRADE)]
    Upgrade(Upgrade),
    /// Give a heightmap's size, cell size, height range and voids
    #[command(after_help = examples::INFO)]
    Info(Info),
    /// List the graphics adapters, the one that is used by default first
    #[command(after_help = examples::ADAPTERS)]
    Adapters {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Time the graphics card, and check each of its kernels against the CPU's; takes about a minute
    #[command(after_help = examples::BENCH)]
    Bench {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        adapter: Adapter,
    },
    /// Serve shaders and scenes to your own editor, by the Language Server Protocol; needs no GPU
    #[command(after_help = examples::LSP)]
    Lsp {
        /// Some clients pass this to every server. It is the only way that this one talks
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

impl Command {
    pub fn wants_json(&self) -> bool {
        match self {
            Self::New(New { json, .. })
            | Self::Check(Check { json, .. })
            | Self::Info(Info { json, .. })
            | Self::Upgrade(Upgrade { json, .. })
            | Self::Sweep(Sweep { json, .. })
            | Self::Adapters { json }
            | Self::Bench { json, .. } => *json,
            Self::Render(Render { batch, .. })
            | Self::Export(Export { batch, .. })
            | Self::Simulate(Simulate { batch, .. }) => batch.json,
            Self::Share(_) | Self::Lsp { .. } | Self::Completions { .. } => false,
        }
    }
}

#[derive(Args)]
pub struct Editor {
    /// A .ron file, a folder that holds scene.ron, a link or a .talweg file [default: a showcase]
    pub scene: Option<PathBuf>,
    #[command(flatten)]
    pub build: BuildOptions,
}

#[derive(Args)]
pub struct New {
    /// The folder to write into. Nothing in it is overwritten
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[arg(long, value_name = "NAME", default_value = "blank", ignore_case = true, value_parser = PossibleValuesParser::new(templates::names()))]
    pub template: String,
    /// Take the land from this file, which is copied into DIR; or the whole scene from a link or a .talweg file
    #[arg(long, value_name = "HEIGHTMAP", id = "heightmap")]
    pub from: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub scale: Scale,
}

#[derive(Args)]
pub struct Share {
    /// A .ron file, or a folder that holds scene.ron
    pub scene: PathBuf,
    /// Write this .talweg file in place of a link
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Override a shader parameter or a field in what is shared
    #[arg(long = "set", value_name = "ENTITY.NAME=VALUE")]
    pub settings: Vec<Setting>,
}

#[derive(Args)]
pub struct Upgrade {
    /// A .ron file, or a folder that holds scene.ron
    pub scene: PathBuf,
    /// Say what would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Info {
    /// A GeoTIFF, .asc, .bil, .flt, DTED, .hgt, .zip, PNG, EXR, .r16, .raw or .r32 file, or a folder of survey tiles
    #[arg(value_name = "FILE", id = "heightmap")]
    pub file: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub scale: Scale,
}

#[derive(Args)]
#[group(requires = "heightmap")]
#[command(next_help_heading = "What a heightmap does not say itself")]
pub struct Scale {
    /// Metres from its first sample to its last
    #[arg(long, value_name = "M|WxH", value_parser = lengths)]
    size: Option<Vec2>,
    /// Metres between samples
    #[arg(long, value_name = "M|WxH", value_parser = lengths, conflicts_with = "size")]
    cell_size: Option<Vec2>,
    /// The heights of black and white, in metres
    #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true, value_parser = height_range)]
    height_range: Option<(f32, f32)>,
    /// What its heights are in [default: what it says, or else metres]
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    #[arg(value_parser = choices(&HeightUnit::ALL[1..], HeightUnit::name, HeightUnit::other_names))]
    height_unit: Option<HeightUnit>,
    /// How its colours stand for heights
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(&Encoding::NAMES[1..]).try_map(|name| name.parse::<Encoding>()))]
    encoding: Option<Encoding>,
    /// Round off the terraces of 8-bit or other whole values
    #[arg(long)]
    smooth: bool,
    /// Samples each way in a raw file [default: square]
    #[arg(long, value_name = "WxH", value_parser = sides)]
    raw_size: Option<[u64; 2]>,
    /// The kind of number in a raw file [default: u16, or f32 for .r32]
    #[arg(long, value_name = "TYPE", ignore_case = true)]
    #[arg(value_parser = choices(&RawType::ALL[1..], RawType::name, RawType::other_names))]
    raw_type: Option<RawType>,
    /// A raw file has its high bytes first
    #[arg(long)]
    big_endian: bool,
}

impl Scale {
    pub fn options(&self) -> ImportOptions {
        let settings = Heightmap {
            encoding: self.encoding.unwrap_or(Encoding::Auto),
            height_unit: self.height_unit.unwrap_or(HeightUnit::Auto),
            raw_type: self.raw_type.unwrap_or(RawType::Auto),
            smooth: self.smooth,
            raw_size: U64Vec2::from(self.raw_size.unwrap_or_default()).try_into().unwrap_or(glam::UVec2::MAX),
            big_endian: self.big_endian,
            ..Heightmap::default()
        };
        ImportOptions { settings, size_meters: self.size, cell_meters: self.cell_size, range_meters: self.height_range }
    }
}

#[derive(Args)]
pub struct Check {
    /// Scenes, shaders, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Override a shader parameter or a field for this run
    #[arg(long = "set", value_name = "ENTITY.NAME=VALUE")]
    pub settings: Vec<Setting>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub batch: Batch,
    /// The .png to write, or an .exr with linear light, depth and normals; for a sequence, a .gif or .apng makes one file of it
    #[arg(short, long, value_name = "PATH")]
    pub output: PathBuf,
    /// Pixels across and down
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = sides)]
    pub size: [u64; 2],
    /// Frame this part of the terrain, and build it on a finer grid: the x and z of its middle, and its side, in metres
    #[arg(long, value_name = "X,Z,SIDE", allow_hyphen_values = true, value_parser = values::window)]
    pub window: Option<WindowExtent>,
    /// The window's samples each way
    #[arg(long, value_name = "N", default_value = "1025", requires = "window", value_parser = clap::value_parser!(u32).range(2..=2049))]
    pub resolution: u32,
    /// Seconds; or FROM..TO for a sequence, which stops one frame short of TO
    #[arg(long, value_name = "S", default_value = "0", allow_hyphen_values = true, value_parser = times)]
    pub time: Times,
    /// What to show: one of these, or the name of a mask
    #[arg(long, value_name = "NAME", default_value = "lit", value_parser = values::ViewName)]
    pub view: String,
    /// Write a sequence in which the camera circles its target once
    #[arg(long)]
    pub turntable: bool,
    /// Pictures in a sequence [default: 30 a second, or 120 for a turntable at one time]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    pub frames: Option<u32>,
}

pub const MAX_FRAMES: u32 = 100_000;

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub batch: Batch,
    /// The file to write, whose extension chooses the format; or a folder, for an engine or of tiles [default: the scene's `export`]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Write a folder in this engine's sizes, axes and encodings; or for `web`, a page that shows the scene
    #[arg(long = "for", value_name = "ENGINE", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(GameEngine::NAMES[1..].iter().chain(&["web"])).map(Destination::named))]
    pub destination: Option<Destination>,
    /// Only this part of the terrain, on a finer grid: the x and z of its middle, and its side, in metres
    #[arg(long, value_name = "X,Z,SIDE", allow_hyphen_values = true, value_parser = values::window, conflicts_with_all = ["tile", "slurm"])]
    pub window: Option<WindowExtent>,
    /// Samples each way [default: the scene's, or 1025 for a window]
    #[arg(long, value_name = "N|WxH", value_parser = sides)]
    pub resolution: Option<[u64; 2]>,
    /// height (the default), albedo, normal, normal-dx, splat, splat2, scatter, rivers, roads, or any field or mask, such as flow,
    /// slope, wear, water or snow. With --for, each one is added to the folder
    #[arg(long = "map", value_name = "NAME")]
    pub maps: Vec<String>,
    /// Cut the land into N by N tiles
    #[arg(long, value_name = "N", value_parser = values::tile_count)]
    pub tiles: Option<u32>,
    /// Build only this tile, counted from 0,0 in the north-west
    #[arg(long, value_name = "X,Y", value_parser = values::tile, conflicts_with_all = ["slurm", "watch"])]
    pub tile: Option<[usize; 2]>,
    /// Build the tiles as jobs on a Slurm cluster, and wait for them
    #[arg(long, conflicts_with = "watch")]
    pub slurm: bool,
    /// Cores for each of those jobs [default: 8, or as many as the cluster gives]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u32).range(1..))]
    pub cpus_per_task: Option<u32>,
    /// What one of those jobs is to do, besides building a tile
    #[arg(long, hide = true)]
    pub slurm_job: Option<SlurmJob>,
    /// Metres that a mesh may stray from the grid [default: a thousandth of the relief]
    #[arg(long, value_name = "M", value_parser = length)]
    pub mesh_error: Option<f32>,
    /// Seconds
    #[arg(long, value_name = "S", default_value = "0", allow_hyphen_values = true, value_parser = seconds)]
    pub time: f32,
}

#[derive(Clone, Copy)]
pub enum Destination {
    Engine(GameEngine),
    Web,
}

impl Destination {
    fn named(name: String) -> Self {
        name.parse().map_or(Self::Web, Self::Engine)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SlurmJob {
    Coarse,
    Measure,
    Gather,
}

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    pub batch: Batch,
    /// How long to run, to the nearest tick
    #[arg(long, value_name = "S", value_parser = duration)]
    pub seconds: f32,
    /// A file to write at the end, whose extension chooses the format
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// What it holds: height (the default), water (its depth), or any other map that `export` writes
    #[arg(long, value_name = "NAME", requires = "output")]
    pub map: Option<String>,
    /// A CSV file to write, with the time, each count and each sum
    #[arg(long, value_name = "PATH", value_parser = values::table_path)]
    pub series: Option<PathBuf>,
    /// Seconds between its rows
    #[arg(long, value_name = "S", default_value = "1", requires = "series", value_parser = values::interval)]
    pub every: f64,
}

#[derive(Args)]
pub struct Sweep {
    /// A .ron file, or a folder that holds scene.ron
    pub scene: PathBuf,
    /// How long each run is, to the nearest tick
    #[arg(long, value_name = "S", value_parser = duration)]
    pub seconds: f32,
    /// The CSV file to write
    #[arg(short, long, value_name = "PATH", value_parser = values::table_path)]
    pub output: PathBuf,
    /// A setting and its values: a list such as 1,2,5, or FROM..TO:N for N even steps. Every combination is run
    #[arg(long = "vary", value_name = "ENTITY.NAME=VALUES")]
    pub ranges: Vec<SettingRange>,
    /// Run each combination N times, with 0 to N - 1 added to the seeds of all solvers, agents and systems
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    pub seeds: u32,
    /// Write a row every so many seconds of each run [default: only at its end]
    #[arg(long, value_name = "S", value_parser = values::interval)]
    pub every: Option<f64>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub build: BuildOptions,
}

/// What the commands that write a file share.
#[derive(Args)]
pub struct Batch {
    /// A .ron file, or a folder that holds scene.ron
    pub scene: PathBuf,
    /// Write again after every good save
    #[arg(long)]
    pub watch: bool,
    /// Print one JSON object for each build
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub build: BuildOptions,
}

/// What everything that builds land shares.
#[derive(Args)]
pub struct BuildOptions {
    /// Override a shader parameter or a field for this run
    #[arg(long = "set", value_name = "ENTITY.NAME=VALUE")]
    pub settings: Vec<Setting>,
    /// `auto` and `cpu` give exact land, and `gpu` a draft
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    backend: BackendName,
    #[command(flatten)]
    adapter: Adapter,
    /// Leave out every erosion pass
    #[arg(long)]
    no_erosion: bool,
    /// Look at files a few times a second, for file systems that send no events
    #[arg(long)]
    poll: bool,
    /// Take no more memory than this, such as 4G. An export then builds its tiles one at a time
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    pub memory: Option<usize>,
    /// Neither use nor add to the finished land that is kept on disk
    #[arg(long)]
    no_cache: bool,
}

#[derive(Args)]
pub struct Adapter {
    /// The graphics adapter: a number from `talweg adapters`, or words of its line there, such as vulkan, dx12 or nvidia
    #[arg(long = "adapter", value_name = "WHICH")]
    wish: Option<String>,
}

impl Adapter {
    pub fn choose(&self) {
        if let Some(wish) = &self.wish {
            talweg_adapters::choose_adapter(wish);
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    /// A hardware GPU if there is one, or else the CPU
    Auto,
    Gpu,
    Cpu,
}

impl BuildOptions {
    pub fn options(&self, library: &Library) -> Options {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        };
        self.adapter.choose();
        if let Some(bytes) = self.memory {
            talweg_platform::cap_memory(bytes);
        }
        let cache_folder = if self.no_cache { None } else { dirs::cache_dir().map(|folder| folder.join("talweg")) };
        if let Some(folder) = &cache_folder {
            talweg_platform::keep_digests_in(&folder.join("digests"));
        }
        Options { backend, cache_folder, erodes: !self.no_erosion, polls: self.poll, ..Options::batch(library) }
    }
}
