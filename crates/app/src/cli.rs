//! The command line. Every spelling here is promised to later releases.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use talweg_core::Setting;
use talweg_render::View;
use talweg_sandbox::{Backend, Options, templates};
use talweg_shader::Library;

const EXAMPLES: &str = "\
Examples:
  talweg new hills --template valleys        Start a scene
  talweg hills                               Edit it; its shaders reload as you save them
  talweg render hills -o hills.png           Draw it
  talweg export hills -o hills.r32           Write its heights";

/// A terrain sandbox: edit WGSL, see eroded land. With no command, opens the editor.
#[derive(Parser)]
#[command(name = "talweg", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub editor: Editor,
}

impl Cli {
    /// clap takes a mistyped command for a scene, and then blames the word after it.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            let (mut program, first) = (Self::command(), std::env::args_os().nth(1).unwrap_or_default());
            let first = first.to_string_lossy();
            if error.kind() != ErrorKind::ArgumentConflict || program.find_subcommand(&*first).is_some() {
                error.exit();
            }
            let hint = talweg_core::suggestion(&first, program.get_subcommands().map(clap::Command::get_name));
            let message = match first.starts_with('-') {
                true => "a command comes first, and its flags after it".to_owned(),
                false => format!("`{first}` is not a command{hint}"),
            };
            program.error(ErrorKind::InvalidSubcommand, message).exit()
        })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a scene from a template
    New(New),
    /// Look for faults in scenes and shaders; needs no GPU
    Check(Check),
    /// Draw a scene to a PNG, or to a numbered sequence of them
    Render(Render),
    /// Write a scene's heights, or another of its maps
    Export(Export),
}

impl Command {
    pub fn wants_json(&self) -> bool {
        match self {
            Self::New(New { json, .. }) | Self::Check(Check { json, .. }) => *json,
            Self::Render(Render { batch, .. }) | Self::Export(Export { batch, .. }) => batch.json,
        }
    }
}

#[derive(Args)]
pub struct Editor {
    /// A .ron file, or a folder that holds scene.ron [default: a showcase]
    pub scene: Option<PathBuf>,
    #[command(flatten)]
    pub build: Build,
}

#[derive(Args)]
pub struct New {
    /// The folder to write into. Nothing in it is overwritten
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[arg(long, value_name = "NAME", default_value = "blank", ignore_case = true, value_parser = PossibleValuesParser::new(templates::names()))]
    pub template: String,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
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
    /// Pixels across and down
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = sides)]
    pub size: [u64; 2],
    /// Seconds; or FROM..TO for a sequence, which stops one frame short of TO
    #[arg(long, value_name = "S", default_value = "0", allow_hyphen_values = true, value_parser = times)]
    pub time: Times,
    /// What to show
    #[arg(long, value_name = "NAME", default_value = "lit", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(View::NAMES).try_map(|name| name.parse::<View>()))]
    pub view: View,
    /// Write a sequence in which the camera circles its target once
    #[arg(long)]
    pub turntable: bool,
    /// Pictures in a sequence [default: 30 a second, or 120 for a turntable at one time]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    pub frames: Option<u32>,
}

pub const MOST_FRAMES: u32 = 100_000;

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub batch: Batch,
    /// Samples each way [default: the scene's]
    #[arg(long, value_name = "N|WxH", value_parser = sides)]
    pub resolution: Option<[u64; 2]>,
    /// height, flow, wear, deposit, slope, curvature, lake, water, or the name of a mask
    #[arg(long, value_name = "NAME", default_value = "height")]
    pub map: String,
    /// Seconds
    #[arg(long, value_name = "S", default_value = "0", allow_hyphen_values = true, value_parser = seconds)]
    pub time: f32,
}

/// What the commands that write a file share.
#[derive(Args)]
pub struct Batch {
    /// A .ron file, or a folder that holds scene.ron
    pub scene: PathBuf,
    /// The file to write. Its extension chooses the format
    #[arg(short, long, value_name = "PATH")]
    pub output: PathBuf,
    /// Write again after every good save
    #[arg(long)]
    pub watch: bool,
    /// Print one JSON object for each build
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub build: Build,
}

/// What everything that builds land shares.
#[derive(Args)]
pub struct Build {
    /// Override a shader parameter or a field for this run
    #[arg(long = "set", value_name = "ENTITY.NAME=VALUE")]
    pub settings: Vec<Setting>,
    /// Where erosion runs
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    backend: BackendName,
    /// Leave out every erosion pass
    #[arg(long)]
    no_erosion: bool,
    /// Look at files a few times a second, for file systems that send no events
    #[arg(long)]
    poll: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    /// A hardware GPU if there is one, or else the CPU
    Auto,
    Gpu,
    Cpu,
}

impl Build {
    pub fn options(&self, library: &Library) -> Options {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        };
        Options { backend, erodes: !self.no_erosion, polls: self.poll, ..Options::batch(library) }
    }
}

#[derive(Clone, Copy)]
pub struct Times {
    pub from_secs: f32,
    pub to_secs: Option<f32>,
}

fn seconds(text: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|secs: &f32| secs.is_finite())
        .ok_or_else(|| "expected a number of seconds".to_owned())
}

fn times(text: &str) -> Result<Times, String> {
    match text.split_once("..") {
        Some((from, to)) => Ok(Times { from_secs: seconds(from)?, to_secs: Some(seconds(to)?) }),
        None => Ok(Times { from_secs: seconds(text)?, to_secs: None }),
    }
}

/// Sizes past a limit are well-formed, so the command refuses those and not the parser.
fn sides(text: &str) -> Result<[u64; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match [width, height].map(|side| side.trim().parse()) {
        [Ok(width @ 1..), Ok(height @ 1..)] => Ok([width, height]),
        _ => Err("expected a number or two, such as 1025 or 1920x1080".to_owned()),
    }
}
