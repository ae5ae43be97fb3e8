//! The direction in which the crates depend on each other.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use serde_json::Value;

/// The folders under `crates` from the bottom up. A crate may use those of its own folder and of earlier ones.
const LAYERS: [&str; 6] = ["base", "model", "evaluation", "features", "engine", "hosts"];

/// What crates must never depend on, even indirectly. An entry names a folder or a crate.
const FORBIDDEN: &[(&str, &[&str])] = &[
    ("base", &["hecs", "egui", "winit", "notify"]),
    ("core", &["wgpu"]),
    ("model", &["wgpu", "egui", "winit", "notify"]),
    ("evaluation", &["egui", "winit", "notify"]),
    ("features", &["egui", "winit", "notify"]),
    ("engine", &["egui", "winit", "notify"]),
    ("render", &["graph"]),
    ("document", &["wgpu", "egui", "winit"]),
    ("language", &["wgpu", "egui", "winit"]),
    ("ui", &["wgpu", "winit"]),
    ("session", &["egui", "winit"]),
];

struct Crate {
    folder: String,
    uses: Vec<String>,
}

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
    let mut crates = HashMap::new();
    for package in list(&metadata["packages"]) {
        let manifest = Path::new(package["manifest_path"].as_str().unwrap_or_default());
        if manifest.starts_with(crate::root().join("crates")) {
            let folder = manifest.ancestors().nth(2).and_then(Path::file_name).unwrap_or_default();
            crates
                .insert(name(&package), Crate { folder: folder.to_string_lossy().into_owned(), uses: uses(&package) });
        }
    }
    Ok(check(&crates))
}

fn check(crates: &HashMap<String, Crate>) -> Vec<String> {
    let layer_of =
        |name: &str| LAYERS.iter().position(|layer| crates.get(name).is_some_and(|found| found.folder == *layer));
    let mut faults = Vec::new();
    for (name, Crate { folder, uses }) in crates {
        if layer_of(name).is_none() {
            faults.push(format!("the folder of crate `{name}` is no layer in {}", file!()));
        }
        for used in uses.iter().filter(|used| layer_of(used) > layer_of(name)) {
            faults.push(format!("crate `{name}` must not use `{used}`"));
        }
        let mut reached = HashSet::new();
        let mut pending = uses.clone();
        while let Some(used) = pending.pop() {
            if reached.insert(used.clone())
                && let Some(found) = crates.get(&used)
            {
                pending.extend_from_slice(&found.uses);
            }
        }
        let rules = FORBIDDEN.iter().filter(|(subject, _)| subject == name || subject == folder);
        for library in rules.flat_map(|(_, libraries)| *libraries).collect::<BTreeSet<_>>() {
            if reached.iter().any(|used| used.split('-').any(|part| part == *library)) {
                faults.push(format!("crate `{name}` must never know `{library}`"));
            }
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upward_dependency_and_what_it_drags_in_are_both_faults() {
        let crates = [("core", "base", "render"), ("render", "engine", "wgpu")].map(|(name, folder, used)| {
            (name.to_owned(), Crate { folder: folder.to_owned(), uses: vec![used.to_owned()] })
        });
        assert_eq!(
            check(&crates.into()),
            ["crate `core` must not use `render`", "crate `core` must never know `wgpu`"]
        );
    }
}
