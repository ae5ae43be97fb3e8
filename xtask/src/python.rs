//! The chores' Python virtual environments, under `target`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::finish;

/// The interpreter of the environment `name`, with these packages from PyPI in it.
pub fn with_packages(root: &Path, name: &str, packages: &[&str]) -> anyhow::Result<PathBuf> {
    let environment = root.join("target").join("python").join(name);
    let system_python = if cfg!(windows) { "python" } else { "python3" };
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        finish(Command::new(system_python).args(["-m", "venv"]).arg(&environment))?;
    }
    finish(
        Command::new(&python).args(["-m", "pip", "--disable-pip-version-check", "install", "--quiet"]).args(packages),
    )?;
    Ok(python)
}
