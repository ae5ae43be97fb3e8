//! Chores for working on Talweg. This crate builds in seconds, so that it can set a fresh machine up; chores that need
//! Talweg's own crates are passed on to `workbench`.

mod libraries;
mod packages;
mod platforms;
mod process;
mod python;
mod slurm;
mod web;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use clap::Parser;
use process::finish;

/// The tests that `test` runs a second time, with lavapipe posing as a graphics card.
const QUICK_CARD_TESTS: &str = "exact::machines::the_editor window:: editing:: looking:: render::a_still_scene render::colours_are_read \
    erosion::fluvial erosion::thermal erosion::rock";
/// The tests that `card` adds to `QUICK_CARD_TESTS`.
const SLOW_CARD_TESTS: &str = "erosion::";

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Install what is missing and open the editor; with no display, render the showcase
    Run {
        /// Passed to `talweg`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Install what is missing, then check format and lints, validate, and run all but the slow tests
    Test,
    /// Install what is missing, build the editor for browsers into `target/web/site`, and serve it
    Web {
        /// Only build it
        #[arg(long)]
        build: bool,
    },
    /// Run the editor's and erosion's tests with lavapipe posing as a graphics card
    Card,
    /// Test the Python package and the C interface, and have others' readers check an exported level
    Libraries,
    /// Build the Python package into a wheel under `target/wheels`
    Wheel,
    /// Check shaders, scenes, the manual and the crates' dependencies, without a GPU
    Validate {
        /// Scenes, shaders or folders [default: all that Talweg ships]
        paths: Vec<String>,
    },
    /// Measure speed and memory
    Bench {
        /// loop, shaders, erosion, level, nature, render, solids, water, processes, sandbox, scaling, worlds, libraries or web [default: all]
        topics: Vec<String>,
        /// Also time fastscapelib and Mesa, which are installed from PyPI under `target`
        #[arg(long)]
        peers: bool,
    },
    /// Run the slow tests, and abuse the program: saves, kills, fuzzing, limits and large scenes
    Soak,
    /// Install Slurm, start a cluster of this one machine, and test `talweg export --slurm` on it
    Slurm,
    /// Install what is needed, and test under Wine, Wayland, Mesa 26, WebAssembly, SSE2, ARM, Blender and Chromium, and check the build for macOS
    Platforms {
        /// [default: all]
        parts: Vec<platforms::Part>,
    },
    /// Remake the pictures in `docs/gallery` and on the start screen
    Gallery {
        /// Those of these names [default: all]
        names: Vec<String>,
    },
    /// Remake the files that are generated: the templates' images, the manual's reference pages and the C header
    Generate,
    /// Accept the renderer's current output as the tests' reference images
    Bless,
    /// Pack the program, its build for browsers, its manual and shell completions into an archive under `target/dist`
    Dist,
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Run { arguments } => run(&arguments),
        Chore::Test => test(),
        Chore::Web { build: true } => web::build().map(drop),
        Chore::Web { build: false } => web::serve(),
        Chore::Card => test_as_card(&format!("{QUICK_CARD_TESTS} {SLOW_CARD_TESTS}")),
        Chore::Validate { .. } | Chore::Generate => finish(workbench("dev")?.args(std::env::args_os().skip(1))),
        Chore::Gallery { names } => {
            packages::install(packages::TO_RUN)?;
            finish(workbench("release")?.arg("gallery").args(names))
        }
        Chore::Dist => finish(workbench("release")?.arg("dist").arg(web::build()?)),
        Chore::Bench { topics, peers } => bench(&topics, peers),
        Chore::Libraries => libraries::test(),
        Chore::Wheel => libraries::pack_wheel(),
        Chore::Soak => soak(),
        Chore::Slurm => test_on_slurm(),
        Chore::Platforms { parts } => platforms::run(&parts),
        Chore::Bless => finish(cargo("test --workspace --test integration reference_images").env("TALWEG_BLESS", "1")),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn cargo(words: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(words.split(' '));
    command
}

/// Builds `targets`, and returns the path of `program`.
fn build(program: &str, targets: &str, profile: &str) -> anyhow::Result<PathBuf> {
    // Building the whole workspace gives every chore the same features, so that nothing is built twice.
    finish(&mut cargo(&format!("build --workspace --exclude xtask {targets} --profile {profile}")))?;
    let built = std::env::current_exe()?.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned();
    Ok(built.join(if profile == "dev" { "debug" } else { profile }).join(program))
}

fn workbench(profile: &str) -> anyhow::Result<Command> {
    // A dev build takes all targets, since the tests' dependencies add features too.
    build("talweg-workbench", if profile == "dev" { "--all-targets" } else { "--bins" }, profile).map(Command::new)
}

fn bench(topics: &[String], with_peers: bool) -> anyhow::Result<()> {
    packages::install(packages::TO_RUN)?;
    let (for_web, native): (Vec<_>, Vec<_>) = topics.iter().partition(|topic| *topic == "web");
    if topics.is_empty() || !for_web.is_empty() {
        web::drive_chromium("bench", "release")?;
    }
    if native.is_empty() && !topics.is_empty() {
        return Ok(());
    }
    let mut bench = workbench("release")?;
    bench.arg("bench").args(native);
    if topics.is_empty() || topics.iter().any(|topic| topic == "libraries") {
        bench.arg("--package-python").arg(libraries::prepare("release")?);
    }
    if with_peers {
        packages::install(packages::FOR_PYTHON)?;
        bench.arg("--peer-python").arg(python::with_packages(
            root(),
            "peer",
            &["fastscapelib==0.3.0", "mesa[network]==3.3.1"],
        )?);
    }
    finish(&mut bench)
}

fn soak() -> anyhow::Result<()> {
    packages::install(&[packages::TO_RUN, packages::TO_TEST].concat())?;
    // The tests run one at a time, since one of them watches the memory of the whole process.
    finish(
        cargo("test --workspace --test integration -- abuse exact::programs --test-threads 1 --nocapture")
            .env("TALWEG_SOAK", "1"),
    )?;
    finish(&mut cargo("test --workspace --test integration ::slow_ -- --ignored --nocapture"))?;
    bench(&["scaling".to_owned()], false)
}

fn test_on_slurm() -> anyhow::Result<()> {
    packages::install(&[packages::TO_RUN, packages::TO_TEST, packages::FOR_SLURM].concat())?;
    let cluster = slurm::Cluster::start()?;
    // The tests run one at a time, since they look at the whole queue.
    finish(
        cargo("test --workspace --test integration tiles::slurm -- --ignored --test-threads 1")
            .env("SLURM_CONF", cluster.configuration()),
    )
}

fn run(arguments: &[String]) -> anyhow::Result<()> {
    packages::install(packages::TO_RUN)?;
    let program = build("talweg", "--bin talweg", "release")?;
    let talweg = || Command::new(&program);
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_display = cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    if has_display || !arguments.is_empty() {
        return finish(talweg().args(arguments));
    }
    let picture = root().join("target").join("showcase.png");
    finish(talweg().arg("render").arg(root().join("scenes").join("alpine")).arg("-o").arg(&picture))?;
    println!("There is no display, so the showcase was rendered to {}", picture.display());
    Ok(())
}

fn test() -> anyhow::Result<()> {
    packages::install(&[packages::TO_RUN, packages::TO_TEST, packages::FOR_PYTHON].concat())?;
    finish(&mut cargo("fmt --all --check"))?;
    finish(&mut cargo("clippy --workspace --all-targets --locked -- --deny warnings"))?;
    lint_scripts()?;
    lint_typescript()?;
    web::lint()?;
    finish(&mut cargo("xtask validate"))?;
    finish(&mut cargo("test --workspace --locked --no-fail-fast"))?;
    if cfg!(target_os = "linux") {
        libraries::test()?;
        test_as_card(QUICK_CARD_TESTS)?;
        web::drive_chromium("test:short", "dev")?;
    }
    Ok(())
}

/// Runs tests on the driver of `tests/failing-driver`, which makes lavapipe count as hardware.
fn test_as_card(filters: &str) -> anyhow::Result<()> {
    packages::install(&[packages::TO_RUN, packages::TO_TEST].concat())?;
    let library = build("deps/libfailing_driver.so", "--all-targets", "dev")?;
    let manifest = library.with_file_name("card_driver.json");
    let driver = r#"{ "library_path": "./libfailing_driver.so", "api_version": "1.3.0" }"#;
    std::fs::write(&manifest, format!(r#"{{ "file_format_version": "1.0.0", "ICD": {driver} }}"#))?;
    let mut tests = cargo(&format!("test --workspace --locked --test integration -- {filters}"));
    tests.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, &manifest)));
    finish(tests.env("FAILING_DRIVER_CARD", "discrete"))
}

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn install_node() -> anyhow::Result<()> {
    // Node's own packages clash with Debian's, so an npm that is installed already is left alone.
    if process::output_of(Command::new(NPM).arg("--version")).is_none() {
        packages::install(packages::FOR_TYPESCRIPT)?;
    }
    Ok(())
}

fn npm_in(folder: &str) -> anyhow::Result<Command> {
    install_node()?;
    let mut command = Command::new(NPM);
    command.current_dir(root().join(folder));
    Ok(command)
}

fn npm(words: &str, folder: &str) -> anyhow::Result<()> {
    finish(npm_in(folder)?.args(words.split(' ')))
}

fn lint_typescript() -> anyhow::Result<()> {
    npm("install --no-audit --no-fund", "editors/vscode")?;
    npm("run check", "editors/vscode")
}

fn lint_scripts() -> anyhow::Result<()> {
    let python = python::with_packages(root(), "lint", &["ruff==0.14.0", "mypy==1.18.2", "gdtoolkit==4.5.0", "numpy"])?;
    let checks = [
        "ruff check --no-cache xtask importers python tests",
        "ruff format --no-cache --check --line-length 120 xtask importers python tests",
        // Imports are allowed to be missing, since an engine's Python modules exist only inside that engine.
        "mypy --strict --ignore-missing-imports --allow-subclassing-any --cache-dir target/mypy xtask importers python",
        "gdtoolkit.linter importers",
    ];
    for check in checks {
        finish(Command::new(&python).arg("-m").args(check.split(' ')).current_dir(root()))?;
    }
    if cfg!(target_os = "linux") {
        packages::install(packages::FOR_CSHARP)?;
        finish(
            Command::new("mcs")
                .args(["-target:library", "-out:target/TalwegImporter.dll", "-warnaserror", "-d:UNITY_EDITOR"])
                .args(["importers/TalwegImporter.cs", "tests/export/stand_ins/Unity.cs"])
                .current_dir(root()),
        )?;
    }
    Ok(())
}
