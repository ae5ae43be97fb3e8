//! The Python package and the C interface: setting them up, testing them, and packing the wheel.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::process::{finish, output_of};
use crate::{build, packages, python, root};

/// Builds both libraries and the C example, and returns an interpreter that imports the package. Maturin would compile
/// everything again, since a package built alone has other features.
pub fn prepare(profile: &str) -> anyhow::Result<PathBuf> {
    packages::install(&[packages::TO_RUN, packages::FOR_PYTHON].concat())?;
    let targets = if profile == "dev" { "--all-targets" } else { "--lib --bins" };
    let native = build(&format!("{DLL_PREFIX}talweg_python{DLL_SUFFIX}"), targets, profile)?;
    let built = native.parent().context("a library lies in a folder")?;
    let python = python::with_packages(root(), &format!("package-{profile}"), &["numpy", "usd-core==25.11"])?;
    let site = output_of(Command::new(&python).args(["-c", "import sysconfig; print(sysconfig.get_path('platlib'))"]));
    let package = Path::new(site.context("Python names no folder for packages")?.trim()).join("talweg");
    std::fs::create_dir_all(&package)?;
    std::fs::copy(root().join("python/talweg/__init__.py"), package.join("__init__.py"))?;
    std::fs::copy(&native, package.join(if cfg!(windows) { "_native.pyd" } else { "_native.so" }))?;
    finish(
        Command::new("cc")
            .args("-std=c11 -O2 -Wall -Wextra -Wpedantic -Wconversion -Werror -Iinclude examples/stream.c".split(' '))
            .arg("-o")
            .arg(built.join("stream"))
            .arg("-L")
            .arg(built)
            .args(["-ltalweg_c", "-lm", "-Wl,-rpath,$ORIGIN"])
            .current_dir(root()),
    )?;
    Ok(python)
}

pub fn test() -> anyhow::Result<()> {
    let python = prepare("dev")?;
    let program = build("talweg", "--all-targets", "dev")?;
    crate::npm("install --no-audit --no-fund", "tests/libraries")?;
    finish(
        Command::new(python)
            .args(["-B", "-m", "unittest", "--verbose"])
            .env("TALWEG_PROGRAM", program)
            .current_dir(root().join("tests/libraries")),
    )
}

pub fn pack_wheel() -> anyhow::Result<()> {
    packages::install(packages::FOR_PYTHON)?;
    let python = python::with_packages(root(), "wheel", &["maturin>=1.9,<2"])?;
    finish(
        Command::new(python.with_file_name("maturin"))
            .args(["build", "--release", "--out", "target/wheels"])
            .current_dir(root()),
    )
}
