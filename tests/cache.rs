//! The cache of finished land on disk.

#![cfg(target_os = "linux")]

use talweg_fields::Grid;

use crate::support::{Outcome, Project, stage};

/// Exports the heights, and also returns whether the erosion came from the cache.
fn export(project: &Project, more: &str) -> (Grid, bool) {
    let mut command = project.command(&format!("export . -o out.r32 --resolution 1025 --json {more}"));
    let build = Outcome::of(command.env("XDG_CACHE_HOME", project.path("cache"))).succeeds().json();
    (project.grid("out.r32"), stage(&build, "rivers")["cached"] == true)
}

#[test]
fn a_second_run_finds_the_same_land_unless_anything_has_changed_or_the_file_is_damaged() {
    let project = crate::erosion::land(
        4000,
        257,
        "400.0 * noise::fbm2(p.pos / 2500.0, noise::fractal(6))",
        r#"(name: "rivers", fluvial: ()),"#,
    );
    let (first, _) = export(&project, "--no-cache");
    assert!(!project.path("cache/talweg").exists());
    assert!([false, true].iter().all(|&is_cached| export(&project, "") == (first.clone(), is_cached)));
    assert!(!export(&project, "--no-cache").1 && !export(&project, "--set rivers.seed=3").1);

    for (name, mut bytes) in project.listing("cache/talweg") {
        bytes[1000] ^= 1;
        project.write(&format!("cache/talweg/{name}"), bytes);
    }
    assert!(export(&project, "") == (first.clone(), false));
    project.replace("elevation.wgsl", "400.0", "401.0");
    assert!(export(&project, "").0 != first);
}
