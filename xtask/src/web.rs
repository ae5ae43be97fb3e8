//! The editor and the viewer for browsers. Their tools, their build and the finished site go under `target/web`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::process::{finish, output_of};
use crate::{cargo, npm, packages, root};

const TARGET: &str = "wasm32-unknown-unknown";
/// The tool must be of the same version as the crate in `Cargo.toml`.
const BINDGEN_VERSION: &str = "0.2.130";
const PROGRAMS: [&str; 2] = ["talweg_web_editor", "talweg_web_viewer"];

fn folder() -> PathBuf {
    root().join("target").join("web")
}

/// A Cargo that can compile for WebAssembly: the usual one if rustup can add the target, or else conda-forge's.
fn cargo_with_target() -> anyhow::Result<Command> {
    let environment = folder().join("rust");
    let programs = environment.join("bin");
    if !programs.join("cargo").exists() {
        if output_of(Command::new("rustup").args(["target", "add", TARGET])).is_some() {
            return Ok(Command::new("cargo"));
        }
        let mut create = Command::new("micromamba");
        create.args("create --yes --channel conda-forge rust=1.96".split(' ')).arg(format!("rust-std-{TARGET}=1.96"));
        finish(create.arg("--prefix").arg(&environment))
            .with_context(|| format!("this needs `rustup target add {TARGET}` to work, or else micromamba"))?;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(programs.join("cargo"));
    command.env("RUSTC", programs.join("rustc"));
    // Cargo looks for clippy on the path.
    command.env("PATH", std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&path)))?);
    // conda-forge's compiler would look for a linker of its own.
    command.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", "cc");
    Ok(command)
}

fn cargo_for_browsers(verb: &str) -> anyhow::Result<Command> {
    let mut command = cargo_with_target()?;
    command.args([verb, "--locked", "--target", TARGET]).current_dir(root());
    command.args("--package talweg-web-editor --package talweg-web-viewer".split(' '));
    command.env("CARGO_TARGET_DIR", folder().join("build"));
    Ok(command)
}

fn bindgen() -> anyhow::Result<Command> {
    let tools = folder().join(format!("wasm-bindgen-{BINDGEN_VERSION}"));
    if !tools.join("bin").exists() {
        let words = format!("install wasm-bindgen-cli --version {BINDGEN_VERSION} --bin wasm-bindgen --root");
        // Optimising the tool fully would take longer than it saves.
        finish(cargo(&words).arg(&tools).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1"))?;
    }
    Ok(Command::new(tools.join("bin").join("wasm-bindgen")))
}

fn copy_files(from: &Path, to: &Path) -> anyhow::Result<()> {
    for entry in std::fs::read_dir(from)? {
        let entry = entry?;
        std::fs::copy(entry.path(), to.join(entry.file_name()))?;
    }
    Ok(())
}

pub fn lint() -> anyhow::Result<()> {
    npm("install --no-audit --no-fund", "web")?;
    npm("run check", "web")?;
    finish(cargo_for_browsers("clippy")?.args(["--", "--deny", "warnings"]))
}

/// Returns the site's folder.
pub fn build() -> anyhow::Result<PathBuf> {
    npm("install --no-audit --no-fund", "web")?;
    npm("run build", "web")?;
    finish(cargo_for_browsers("build")?.args(["--profile", "web"]))?;
    let site = folder().join("site");
    if site.exists() {
        std::fs::remove_dir_all(&site)?;
    }
    for program in PROGRAMS {
        let module = folder().join("build").join(TARGET).join("web").join(program).with_extension("wasm");
        let options = "--target web --no-typescript --remove-name-section --remove-producers-section --out-dir";
        finish(bindgen()?.arg(module).args(options.split(' ')).arg(&site))?;
    }
    copy_files(&root().join("web/static"), &site)?;
    copy_files(&root().join("web/out/src"), &site)?;
    println!("The site is in {}", site.display());
    Ok(site)
}

pub fn serve() -> anyhow::Result<()> {
    build()?;
    npm("run serve", "web")
}

/// Runs one of the scripts that drive Chromium, with the desktop's `talweg` of this profile beside it.
pub fn drive_chromium(script: &str, profile: &str) -> anyhow::Result<()> {
    packages::install(&[packages::TO_RUN, packages::FOR_BROWSER].concat())?;
    let site = build()?;
    let program = crate::build("talweg", if profile == "dev" { "--all-targets" } else { "--bins" }, profile)?;
    finish(crate::npm_in("web")?.args(["run", script]).env("TALWEG_WEB", site).env("TALWEG_PROGRAM", program))
}
