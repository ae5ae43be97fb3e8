//! Tests through the real parts: real files, the real watcher, a real wgpu device and the real program.

mod commands;
mod erosion;
mod export;
mod import;
mod library;
mod live;
mod render;
mod scenes;
mod shaders;
mod support;
#[cfg(target_os = "linux")]
mod window;
