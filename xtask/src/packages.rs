//! The system packages that Talweg and its tests need, by their Debian and Ubuntu names.

use std::process::Command;

use crate::process::{finish, output_of};

/// A Vulkan driver that works with or without a GPU, and the libraries that a window loads on X11.
pub const TO_RUN: &[&str] =
    &["libvulkan1", "mesa-vulkan-drivers", "libxkbcommon-x11-0", "libxcursor1", "libxi6", "libx11-xcb1"];
/// A display to open the window on, a way to type at it, a compiler for the image comparison library, GDAL to
/// write and read rasters independently, and a client for the language server.
pub const TO_TEST: &[&str] = &["xvfb", "xdotool", "g++", "gdal-bin", "neovim"];
pub const FOR_TYPESCRIPT: &[&str] = &["npm"];
pub const FOR_BROWSER: &[&str] = &["chromium", "weston"];
pub const FOR_SLURM: &[&str] = &["slurmctld", "slurmd", "slurm-client", "munge"];
pub const FOR_EMULATION: &[&str] = &["qemu-user"];
pub const FOR_ARM: &[&str] = &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"];
pub const FOR_CSHARP: &[&str] = &["mono-mcs"];

pub const FOR_WINDOWS: &[&str] =
    &["wine", "wine64", "gcc-mingw-w64-x86-64-win32", "g++-mingw-w64-x86-64-win32", "xauth"];

pub const FOR_WAYLAND: &[&str] = &["kwin-wayland", "libwayland-client0"];

pub const FOR_BLENDER: &[&str] = &["libxrender1", "libxxf86vm1", "libxfixes3", "libsm6", "libgl1"];

pub const FOR_PYTHON: &[&str] = &["python3-venv"];

pub fn install(packages: &[&str]) -> anyhow::Result<()> {
    // Windows and macOS come with all that is needed.
    if cfg!(any(windows, target_os = "macos")) {
        return Ok(());
    }
    if output_of(Command::new("apt-get").arg("--version")).is_none() {
        eprintln!("Talweg needs this system's equivalents of these Debian packages: {}", packages.join(" "));
        return Ok(());
    }
    let is_installed = |package: &str| {
        output_of(Command::new("dpkg-query").args(["--show", "--showformat=${db:Status-Status} ", package]))
            .is_some_and(|states| states.split(' ').any(|state| state == "installed"))
    };
    let missing: Vec<_> = packages.iter().copied().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing with apt-get: {}", missing.join(" "));
    let is_root = output_of(Command::new("id").arg("-u")).is_some_and(|id| id.trim() == "0");
    let apt_get = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]);
        command
    };
    // One broken source fails an update, though the other sources may well have the packages.
    _ = apt_get().arg("update").status();
    finish(apt_get().args(["install", "--no-install-recommends"]).args(missing))
}
