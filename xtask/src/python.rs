//! Python environments of our own, under `target`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::finish;

/// The interpreter of the environment `name`, with these packages from PyPI in it.
pub fn with_packages(root: &Path, name: &str, packages: &[&str]) -> anyhow::Result<PathBuf> {
    let environment = root.join("target").join("python").join(name);
    let (system, own) = if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let python = environment.join(own);
    if !python.exists() {
        finish(Command::new(system).args(["-m", "venv"]).arg(&environment))?;
    }
    finish(
        Command::new(&python).args(["-m", "pip", "--disable-pip-version-check", "install", "--quiet"]).args(packages),
    )?;
    Ok(python)
}
