//! The released interface, as files with a line for each flag, choice and JSON key.
//! Lines may be added, and never taken away.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{frozen, leave_for_comparison};
use crate::support::{Outcome, Project, root};

#[track_caller]
fn assert_has_all_of(name: &str, lines: &BTreeSet<String>) -> std::io::Result<()> {
    let copy = leave_for_comparison(name, &lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    let released = frozen(&format!("v1/{name}"))?;
    let lost: Vec<_> = released.lines().filter(|&line| !lines.contains(line)).collect();
    assert!(released.lines().count() > 50 && lost.is_empty(), "{lost:#?} are not in {copy}");
    Ok(())
}

#[test]
fn every_flag_and_choice_is_still_there() {
    let project = Project::empty();
    let mut lines = BTreeSet::new();
    for command in [
        "",
        "new",
        "check",
        "render",
        "export",
        "simulate",
        "upgrade",
        "info",
        "adapters",
        "bench",
        "lsp",
        "completions",
    ] {
        let help = project.run(&format!("{command} -h")).succeeds().stdout;
        let mut flag = String::new();
        for line in help.lines().take_while(|line| !line.starts_with("Examples")).map(str::trim) {
            if line.starts_with(['-', '<']) {
                flag = format!("talweg {command} {}", line.split("  ").next().unwrap_or(line));
                lines.insert(flag.clone());
            }
            let listed = |label: &'static str| line.split(label).skip(1).filter_map(|rest| rest.split(']').next());
            let choices = listed("[possible values: ").flat_map(|list| list.split(", "));
            lines.extend(choices.map(|choice| format!("{flag} takes {choice}")));
            lines.extend(
                listed("[default: ")
                    .filter(|usual| !usual.contains(' '))
                    .map(|usual| format!("{flag} defaults to {usual}")),
            );
        }
    }
    assert_has_all_of("flags.txt", &lines).unwrap();
}

/// Adds a line for each leaf of `value`. A stage's keys depend on its kind, so the kind is part of the path.
fn add_keys(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(members) => {
            for (key, member) in members {
                add_keys(&format!("{path}.{key}"), member, lines);
            }
            return;
        }
        Value::Array(items) => {
            // An adapter's kind depends on the machine, so it is left out. Only adapters have an `api`.
            for item in items {
                let label = if item["api"].is_null() { item["kind"].as_str().unwrap_or_default() } else { "" };
                add_keys(&format!("{path}[{label}]"), item, lines);
            }
            return;
        }
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    lines.insert(format!("{path}: {kind}"));
}

#[test]
fn every_json_key_is_still_there_with_its_type() {
    let project = Project::empty();
    let mut lines = BTreeSet::new();
    let scene = root().join("tests/frozen/v1/everything");
    project.write("bad.wgsl", "fn elevation(p: Point) -> f32 { return x; }");
    project.write("a.asc", "ncols 2\nnrows 2\ncellsize 5\n1 2 3 4");
    project.write("a.r16", [0; 8]);
    project.write("old.ron", "(version: 1, entities: [(name: \"rivers\", fluvial: ())])");
    for words in [
        "new new --from a.asc",
        "info a.asc",
        "info a.r16",
        "check bad.wgsl",
        "check nowhere.ron",
        "adapters",
        "upgrade old.ron --dry-run",
    ] {
        add_keys(words, &project.run(&format!("{words} --json")).json(), &mut lines);
    }
    for words in [
        "render -o a.png --size 16x16",
        "simulate --seconds 1 -o water.exr --map water",
        "export -o height.png --set rills.enabled=true",
        "export -o scatter.json",
        "export -o unreal --for unreal",
        "export -o unity --for unity",
        "export -o godot --for godot --tiles 2",
        "export -o blender --for blender",
    ] {
        add_keys(words, &Outcome::of(project.command(words).arg("--json").arg(&scene)).succeeds().json(), &mut lines);
    }
    for words in [
        "export -o second --for unity",
        "export -o diggers.json --map diggers",
        "export -o world --tiles 2 --memory 1G",
    ] {
        let outcome = Outcome::of(project.command(words).arg("--json").arg(root().join("tests/frozen/v2")));
        add_keys(words, &outcome.succeeds().json(), &mut lines);
    }
    let of_version_2 =
        ["second/scatter.json", "second/rivers.json", "second/water.json", "diggers.json", "world/import.json"];
    let records = ["unreal", "unity", "godot", "blender"].map(|engine| format!("{engine}/import.json"));
    for name in records.iter().map(String::as_str).chain(["height.png.json", "scatter.json"]).chain(of_version_2) {
        let record = project.json(name);
        add_keys(name, &record, &mut lines);
        lines.extend(record["files"].as_array().into_iter().flatten().map(|file| format!("{name} lists {file}")));
    }
    assert_has_all_of("json-keys.txt", &lines).unwrap();
}

#[test]
fn the_shaders_of_released_templates_still_compile() {
    for templates in ["v1/templates", "v2/templates"] {
        Outcome::of(Project::empty().command("check").arg(root().join("tests/frozen").join(templates))).succeeds();
    }
}
