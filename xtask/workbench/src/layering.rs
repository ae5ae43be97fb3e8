//! The direction in which the crates depend on each other.

use std::collections::{HashMap, HashSet};
use std::process::Command;

use anyhow::ensure;
use serde_json::Value;

/// The crates from the bottom up, each with what it must never depend on, even indirectly. A crate may use those that
/// are listed before it.
const LAYERS: &[(&str, &[&str])] = &[
    ("fields", &["hecs", "wgpu", "egui", "winit"]),
    ("gpu", &["hecs", "egui", "winit"]),
    ("core", &["wgpu", "egui", "winit"]),
    ("scene", &["wgpu", "egui", "winit"]),
    ("shader", &["wgpu", "egui", "winit"]),
    ("language", &["wgpu", "egui", "winit"]),
    ("formats", &["wgpu", "egui", "winit"]),
    ("ui", &["wgpu", "winit"]),
    ("assets", &["egui", "winit"]),
    ("compute", &["egui", "winit"]),
    ("document", &["egui", "winit"]),
    ("graph", &["egui", "winit"]),
    ("operators", &["egui", "winit"]),
    ("processes", &["egui", "winit"]),
    ("erosion", &["egui", "winit"]),
    ("sim", &["egui", "winit"]),
    ("export", &["egui", "winit"]),
    ("render", &["graph", "egui", "winit"]),
    ("session", &["egui", "winit"]),
];

pub fn faults() -> anyhow::Result<Vec<String>> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    let output = cargo.args(["metadata", "--format-version=1", "--no-deps"]).current_dir(crate::root()).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let name = |value: &Value| value["name"].as_str().unwrap_or_default().trim_start_matches("talweg-").to_owned();
    let uses = |package: &Value| {
        list(&package["dependencies"]).iter().filter(|used| used["kind"] != "dev").map(name).collect()
    };
    let is_library = |package: &&Value| list(&package["targets"]).iter().any(|target| target["kind"][0] == "lib");
    let packages = list(&metadata["packages"]);
    Ok(check(&packages.iter().filter(is_library).map(|package| (name(package), uses(package))).collect()))
}

fn check(crates: &HashMap<String, Vec<String>>) -> Vec<String> {
    let layer_of = |name: &str| LAYERS.iter().position(|(other, _)| *other == name);
    let mut faults = Vec::new();
    for (name, direct) in crates {
        let Some(layer) = layer_of(name) else {
            faults.push(format!("crate `{name}` has no layer in {}", file!()));
            continue;
        };
        let upward = direct.iter().filter(|used| layer_of(used) > Some(layer));
        let (_, forbidden) = LAYERS[layer];
        faults.extend(upward.map(|used| format!("crate `{name}` must not use `{used}`")));
        let mut reached = HashSet::new();
        let mut pending = direct.clone();
        while let Some(used) = pending.pop() {
            if reached.insert(used.clone()) {
                pending.extend(crates.get(&used).cloned().unwrap_or_default());
            }
        }
        let reaches = |library: &&&str| reached.iter().any(|used| used.split('-').any(|part| part == **library));
        faults.extend(
            forbidden.iter().filter(reaches).map(|library| format!("crate `{name}` must never know `{library}`")),
        );
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upward_dependency_and_what_it_drags_in_are_both_faults() {
        let crates = [("core", vec!["render"]), ("render", vec!["wgpu"])];
        let owned = crates.map(|(name, uses)| (name.to_owned(), uses.into_iter().map(str::to_owned).collect()));
        assert_eq!(check(&owned.into()), ["crate `core` must not use `render`", "crate `core` must never know `wgpu`"]);
    }
}
