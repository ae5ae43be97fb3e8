//! Trying other systems, drivers and programs from a Debian machine. All downloads go under `target/platforms`.

mod wine;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;
use clap::ValueEnum;

use crate::process::finish;
use crate::{build, cargo, packages, python, root};

/// Tests that between them cover each way in which Talweg uses the device.
const GPU_TESTS: &str = "render:: close_up:: scatter:: library:: shaders:: erosion::device water::momentum \
    processes::solvers processes::agents nature::snow";

#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    Windows,
    Wayland,
    Mesa,
    Macos,
    Wasm,
    Sse2,
    Arm,
    Blender,
    Browser,
    Workflow,
}

pub fn run(parts: &[Part]) -> anyhow::Result<()> {
    packages::install(&[packages::TO_RUN, packages::TO_TEST, packages::FOR_PYTHON].concat())?;
    let parts = if parts.is_empty() { Part::value_variants() } else { parts };
    for part in parts {
        match part {
            Part::Windows => wine::test()?,
            Part::Wayland => test_under_wayland()?,
            Part::Mesa => test_on_new_mesa()?,
            Part::Macos => check_for_macos()?,
            Part::Wasm => test_in_webassembly()?,
            Part::Sse2 => test_without_avx()?,
            Part::Arm => test_on_arm()?,
            Part::Blender => test_in_blender()?,
            Part::Browser => crate::web::drive_chromium("test", "dev")?,
            Part::Workflow => finish(Command::new(conda()?.join("bin/actionlint")).current_dir(root()))?,
        }
    }
    Ok(())
}

/// Runs a module's `main` under Node. The engine calls none of the imports that wgpu's bindings bring.
const RUN_MODULE: &str = "const module = new WebAssembly.Module(require('fs').readFileSync(process.argv[1]));
    const imports = new Proxy({}, { get: () => new Proxy({}, { get: (_, name) => () => { throw new Error(name); } }) });
    process.exit(new WebAssembly.Instance(module, imports).exports.main(0, 0));";

fn test_in_webassembly() -> anyhow::Result<()> {
    const TARGET: &str = "wasm32-unknown-unknown";
    crate::install_node()?;
    let mut build = cross_cargo("build --package talweg-engine --example frozen_land", TARGET)?;
    // The linker leaves out a part of a crate that nothing calls, and with it the components that are registered there.
    build.env("CARGO_PROFILE_DEV_CODEGEN_UNITS", "1");
    finish(build.env("RUSTFLAGS", "-C target-feature=+simd128 -C link-arg=-zstack-size=67108864"))?;
    let module = folder().join("build").join(TARGET).join("debug/examples/frozen_land.wasm");
    finish(Command::new("node").args(["--eval", RUN_MODULE]).arg(module))
}

/// Builds the frozen scenes that have every kind of step, on an emulated processor that has nothing past SSE2.
fn test_without_avx() -> anyhow::Result<()> {
    packages::install(packages::FOR_EMULATION)?;
    let mut tests = cargo("test --workspace --test integration -- released::land::scene_with released::land::second");
    finish(tests.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-x86_64 -cpu qemu64"))
}

fn test_on_arm() -> anyhow::Result<()> {
    packages::install(&[packages::FOR_EMULATION, packages::FOR_ARM].concat())?;
    let mut run = cross_cargo("run --package talweg-engine --example frozen_land", "aarch64-unknown-linux-gnu")?;
    run.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    finish(run.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -L /usr/aarch64-linux-gnu"))
}

fn folder() -> PathBuf {
    root().join("target/platforms")
}

fn ignored_test(name: &str) -> Command {
    cargo(&format!("test --workspace --test integration {name} -- --ignored"))
}

/// The folder of a conda environment with Rust and its library's source, Mesa 26 and actionlint. It is made on first use.
fn conda() -> anyhow::Result<PathBuf> {
    let environment = folder().join("conda");
    if !environment.join("bin/actionlint").exists() {
        let mut create = Command::new("micromamba");
        create.args(
            "create --yes --channel conda-forge rust=1.95 rust-src=1.95 mesa-lavapipe=26 actionlint --prefix"
                .split(' '),
        );
        finish(create.arg(&environment)).context("this needs micromamba: https://mamba.readthedocs.io")?;
    }
    Ok(environment)
}

/// A Cargo command that cross-compiles for `target`, and builds that target's standard library from source.
fn cross_cargo(words: &str, target: &str) -> anyhow::Result<Command> {
    let programs = conda()?.join("bin");
    let (verb, rest) = words.split_once(' ').unwrap_or((words, ""));
    let mut command = Command::new(programs.join("cargo"));
    command
        .args([verb, "-Zbuild-std=std,panic_abort", "--locked", "--target", target])
        .args(rest.split_whitespace())
        .current_dir(root());
    command
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTC", programs.join("rustc"))
        .env("CARGO_TARGET_DIR", folder().join("build"));
    // Cargo has put its own toolchain on this path, and a compiler of the same version would take that for its home.
    command.env("LD_LIBRARY_PATH", "");
    // conda-forge's compiler would look for a linker of its own.
    command.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", "cc");
    Ok(command)
}

fn test_under_wayland() -> anyhow::Result<()> {
    packages::install(packages::FOR_WAYLAND)?;
    // The installed file asks for a capability that a test has no use for, and that a container may lack. A copy asks for none.
    let programs = folder().join("bin");
    std::fs::create_dir_all(&programs)?;
    std::fs::copy("/usr/bin/kwin_wayland", programs.join("kwin_wayland"))?;
    finish(ignored_test("under_wayland").env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH")?)))
}

fn check_for_macos() -> anyhow::Result<()> {
    finish(&mut cross_cargo("check --package talweg", "aarch64-apple-darwin")?)
}

fn test_on_new_mesa() -> anyhow::Result<()> {
    let driver = conda()?.join("share/vulkan/icd.d/lvp_icd.x86_64.json");
    let layers = folder().join("layers");
    // The validation layers are unpacked and not installed, since every debug build would then find them and be slow.
    if !layers.join("usr").exists() {
        std::fs::create_dir_all(&layers)?;
        let unpack = "apt-get download vulkan-validationlayers && dpkg --extract vulkan-validationlayers*.deb .";
        finish(Command::new("sh").args(["-c", unpack]).current_dir(&layers))?;
    }
    // A validation message stops the program that caused it, which fails its test.
    let settings =
        "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_BREAK\nkhronos_validation.report_flags = error,warn\n";
    std::fs::write(layers.join("vk_layer_settings.txt"), settings)?;
    let tests = || {
        let mut tests = cargo(&format!("test --workspace --test integration -- {GPU_TESTS}"));
        tests.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, &driver)));
        tests
    };
    let mut validated = tests();
    validated.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LAYER_SETTINGS_PATH", &layers);
    validated.env("VK_LAYER_PATH", layers.join("usr/share/vulkan/explicit_layer.d"));
    // Shader debug information is off, as in a release build. It names the source language by a number, and these layers
    // are older than the number for WGSL.
    validated.env("WGPU_DEBUG", "0");
    finish(validated.env("LD_LIBRARY_PATH", layers.join("usr/lib/x86_64-linux-gnu")))?;
    finish(tests().env("TALWEG_LEAST_DEVICE", "1"))
}

fn test_in_blender() -> anyhow::Result<()> {
    packages::install(packages::FOR_BLENDER)?;
    let python = python::with_packages(root(), "blender", &["bpy==4.5.*"])?;
    let picture = folder().join("blender.jpg");
    finish(
        Command::new(python)
            .arg(root().join("tests/blender.py"))
            .arg(build("talweg", "--all-targets", "dev")?)
            .arg(&picture),
    )?;
    println!(
        "Talweg's and Blender's pictures, which the manual has as docs/gallery/blender.jpg, are in {}",
        picture.display()
    );
    Ok(())
}
