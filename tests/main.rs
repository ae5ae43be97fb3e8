//! Tests through the real parts: real files, the real watcher, a real wgpu device and the real program.

mod abuse;
mod cache;
#[cfg(target_os = "linux")]
mod cards;
mod close_up;
mod commands;
mod defaults;
mod editing;
mod engine;
mod erosion;
mod exact;
mod export;
mod extremes;
mod fields;
mod filters;
mod graph;
mod import;
mod landforms;
mod level;
mod library;
mod live;
mod looking;
#[cfg(target_os = "linux")]
mod lsp;
mod nature;
mod no_code;
mod plates;
mod platforms;
mod poster;
mod processes;
mod recovery;
mod references;
mod released;
mod render;
mod scatter;
mod scenes;
mod sculpting;
mod shaders;
mod sharing;
mod solids;
mod support;
mod terrace;
mod tiles;
mod tutorial;
mod versions;
mod watchdog;
mod water;
#[cfg(target_os = "linux")]
mod window;
mod world;
mod wrap;
mod zoom;
