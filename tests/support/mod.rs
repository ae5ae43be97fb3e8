//! Scenes in temporary folders, and ways to run Talweg on them.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod engine;
mod live;
mod running;
mod water;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use engine::KeptEngine;
use image::RgbImage;
use talweg_gpu::LazyGpu;
use talweg_scene_file::VERSION;

pub use live::{live_session, live_session_on, playback_when, wait_until};
use proptest::test_runner::{Config, RngSeed};
#[cfg(target_os = "linux")]
pub use running::signal;
pub use running::{PATIENCE, Running};
use serde_json::Value;
use talweg_fields::{Dims, Grid};
use talweg_gpu::Gpu;
pub use water::{WaterRun, run_until};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| talweg_adapters::headless().unwrap());

pub fn lazy_gpu() -> LazyGpu {
    LazyGpu::new(|| Ok(GPU.clone()))
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn scene_of(entities: &str) -> String {
    format!("(\n    version: {VERSION},\n    entities: [\n{entities}\n    ],\n)\n")
}

/// An elevation shader that returns this expression.
pub fn elevation(expression: &str) -> String {
    format!("fn elevation(p: Point) -> f32 {{\n    return {expression};\n}}\n")
}

/// A colour shader that ignores the light, so that its pixels can be known exactly.
pub fn glowing(expression: &str) -> String {
    format!(
        "fn colour(s: Surface) -> Material {{\n    var m = material(vec3f(0.0));\n    m.roughness = 1.0;\n    \
         m.emission = {expression};\n    return m;\n}}\n"
    )
}

pub struct Project {
    folder: tempfile::TempDir,
    /// What `export` builds with, if the project keeps its results.
    kept_engine: Option<Mutex<KeptEngine>>,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), kept_engine: None }
    }

    /// A copy of a folder under `tests/frozen`, without its subfolders.
    pub fn of_frozen(folder: &str) -> Self {
        let project = Self::empty();
        for file in std::fs::read_dir(root().join("tests/frozen").join(folder)).unwrap().flatten() {
            if file.path().is_file() {
                project.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
            }
        }
        project
    }

    pub fn of_template(name: &str) -> Self {
        let project = Self::empty();
        project.run(&format!("new . --template {name}")).succeeds();
        project
    }

    /// A scene of 100 m and 9 samples a side, with one layer `ground` whose shader is `elevation.wgsl`, and any `more`
    /// entities.
    pub fn small(shader: &str, more: &str) -> Self {
        let project = Self::empty();
        let terrain = r#"(name: "terrain", terrain: (size: 100, resolution: 9)),"#;
        let ground = r#"(name: "ground", layer: (), shader: "elevation.wgsl"),"#;
        project.write("scene.ron", scene_of(&format!("{terrain}\n{ground}\n{more}")));
        project.write("elevation.wgsl", shader);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} has no `{old}`");
        self.write(name, self.read(name).replace(old, new));
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_talweg"));
        command.args(words.split_whitespace()).current_dir(self.folder.path());
        // Talweg can make no cache in `/dev/null`, so a test that builds twice really does.
        // The driver still needs a shader cache.
        command.env("XDG_CACHE_HOME", "/dev/null").env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    /// Wraps `command` in a shell that first sets `limits`.
    #[cfg(target_os = "linux")]
    pub fn limited(&self, limits: &str, command: &Command) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; exec \"$@\""), "sh"]).arg(command.get_program()).args(command.get_args());
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(self.folder.path());
        shell
    }

    /// A Talweg command on a driver that loses its device when `lose_device` says so.
    #[cfg(target_os = "linux")]
    pub fn on_failing_driver(&self, words: &str) -> Command {
        let library = std::env::current_exe().unwrap().with_file_name("libfailing_driver.so");
        let manifest = serde_json::json!({ "file_format_version": "1.0.0", "ICD": { "library_path": library, "api_version": "1.3.0" } });
        self.write("driver.json", manifest.to_string());
        let mut command = self.command(words);
        command.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, self.path("driver.json"))));
        command.env(failing_driver::TRIGGER, self.path("trigger"));
        command
    }

    #[cfg(target_os = "linux")]
    pub fn lose_device(&self, after_submissions: usize) {
        self.write("trigger", after_submissions.to_string());
    }

    pub fn run(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.command(words))
    }

    /// Runs one of GDAL's programs.
    #[track_caller]
    pub fn gdal(&self, words: &str) -> Outcome {
        let mut words = words.split_whitespace();
        Outcome::of(Command::new(words.next().unwrap()).args(words).current_dir(self.folder.path())).succeeds()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The bytes of each entry in a folder, by name. A subfolder is listed with no bytes.
    pub fn listing(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap().flatten();
        entries
            .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap_or_default()))
            .collect()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn floats(&self, name: &str) -> Vec<f32> {
        self.bytes(name).as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    /// A square grid that was exported as `.r32`.
    pub fn grid(&self, name: &str) -> Grid {
        let values = self.floats(name);
        Grid::new(Dims::square(values.len().isqrt()), values)
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    #[track_caller]
    pub fn render(&self, more: &str) -> RgbImage {
        self.run(&format!("render . -o out.png {more}")).succeeds();
        self.picture("out.png")
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn fails_saying(self, parts: &[&str]) -> Self {
        assert_eq!(self.code, Some(1), "{}", self.stderr);
        for part in parts {
            assert!(self.stderr.contains(part), "no `{part}` in: {}", self.stderr);
        }
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

#[track_caller]
pub fn stage<'a>(build: &'a Value, name: &str) -> &'a Value {
    build["stages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|stage| stage["name"] == name)
        .unwrap_or_else(|| panic!("no stage {name} in {build}"))
}

pub fn largest_difference(a: &Grid, b: &Grid) -> f32 {
    assert_eq!(a.dims(), b.dims());
    a.values().iter().zip(b.values()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

pub fn difference(after: &Grid, before: &Grid) -> Grid {
    let mut change = after.clone();
    change.merge(before, |after, before| after - before);
    change
}

pub fn root_mean_square(grid: &Grid) -> f64 {
    grid.map(|value| value * value).mean().sqrt()
}

/// The values of `grid` at the samples whose value in `by` passes `is_wanted`, in ascending order.
pub fn sorted_where(grid: &Grid, by: &Grid, is_wanted: impl Fn(f32) -> bool) -> Vec<f32> {
    let pairs = grid.values().iter().zip(by.values());
    let mut values: Vec<_> = pairs.filter(|(_, by)| is_wanted(**by)).map(|(&value, _)| value).collect();
    values.sort_by(f32::total_cmp);
    values
}

#[track_caller]
pub fn median_where(grid: &Grid, by: &Grid, is_wanted: impl Fn(f32) -> bool) -> f32 {
    let values = sorted_where(grid, by, is_wanted);
    assert!(values.len() >= 10, "only {} samples", values.len());
    values[values.len() / 2]
}

pub fn correlation(a: &Grid, b: &Grid) -> f64 {
    let centred = |grid: &Grid| {
        let mean = grid.sum() / grid.values().len() as f64;
        grid.values().iter().map(|&value| f64::from(value) - mean).collect::<Vec<_>>()
    };
    let a = centred(a);
    let b = centred(b);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

pub fn numbers(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[track_caller]
pub fn assert_near<T: Copy + Into<f64> + std::fmt::Debug>(found: &[T], expected: &[T], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let far = found
        .iter()
        .zip(expected)
        .enumerate()
        .find(|&(_, (&a, &b))| !(0.0..=tolerance).contains(&(a.into() - b.into()).abs()));
    assert!(far.is_none(), "{far:?} differ by more than {tolerance}");
}
