//! What a build in tiles writes, keeps and refuses.

use std::collections::BTreeSet;

use super::{hills, joined};
use crate::support::{Outcome, Project, Running, assert_near, numbers, stage};

const IN_TILES: &str = "export . -o all --tiles 4 --memory 1G --json";

fn built_and_kept(outcome: Outcome) -> [Option<f64>; 2] {
    let build = outcome.succeeds().json();
    ["built", "kept"].map(|count| stage(&build, "tiles")[count].as_f64())
}

#[test]
fn a_killed_build_goes_on_where_it_stopped_and_only_what_has_changed_is_built_again() {
    let project = hills(r#"(name: "rivers", fluvial: ()),"#);
    let running = Running::start(&mut project.command(IN_TILES));
    let start = std::time::Instant::now();
    while !project.path("all/.tiles/x1_y0.json").exists() {
        assert!(start.elapsed() < crate::support::PATIENCE);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    drop(running);
    let [built, kept] = built_and_kept(project.run(IN_TILES)).map(Option::unwrap);
    assert!(kept >= 2.0 && built + kept == 16.0, "{built} {kept}");
    let first = joined(&project, "all/height", 4);
    let files = project.listing("all");
    assert_eq!(files.len(), 16 + 2, "{:?}", files.keys());

    project.write("all/height_x2_y1.r32", "spoilt");
    std::fs::remove_file(project.path("all/height_x3_y3.r32")).unwrap();
    assert_eq!(built_and_kept(project.run(IN_TILES)), [Some(2.0), Some(14.0)]);
    assert!(project.listing("all") == files);
    assert_eq!(built_and_kept(project.run(&format!("{IN_TILES} --set rivers.strength=0"))), [Some(16.0), Some(0.0)]);
    assert!(joined(&project, "all/height", 4) != first);
}

#[test]
fn tiles_from_a_farm_are_gathered_without_being_built_again() {
    let project = hills("");
    for place in ["1,1", "0,1", "1,0", "0,0"] {
        project.run(&format!("export . -o all --tiles 2 --tile {place}")).succeeds();
    }
    assert!(!project.path("all/import.json").exists());
    assert_eq!(built_and_kept(project.run("export . -o all --tiles 2 --memory 1G --json")), [Some(0.0), Some(4.0)]);
    assert!(joined(&project, "all/height", 2) == project.export("") && project.path("all/import.json").exists());
    project.run("export . -o all --tiles 2 --tile 2,0").fails_saying(&["there is no tile 2,0", "to 1,1"]);
}

#[test]
fn engines_get_the_files_and_the_plants_that_a_cut_build_gives() {
    let project = hills(r#"(name: "trees", scatter: (spacing: 150)),"#);
    for (engine, side) in [("unreal", 1009), ("unity", 1025), ("godot", 1024), ("blender", 1025)] {
        let [cut, apart] = [("cut", ""), ("apart", "--memory 2G")].map(|(name, more)| {
            let folder = format!("{engine}-{name}");
            project
                .run(&format!("export . -o {folder} --for {engine} --resolution {side} --tiles 2 {more}"))
                .succeeds();
            let names: BTreeSet<_> = project.listing(&folder).into_keys().filter(|name| name != ".tiles").collect();
            let copies = &project.json(&format!("{folder}/scatter.json"))["scatters"][0]["copies"];
            let mut plants: Vec<_> = copies.as_array().unwrap().iter().map(|copy| numbers(&copy["position"])).collect();
            plants.sort_by(|a, b| a[0].total_cmp(&b[0]));
            (names, plants.concat())
        });
        assert_eq!(cut.0, apart.0, "{engine}");
        assert!(cut.0.len() >= 4 && cut.1.len() > 1000, "{engine}");
        assert_near(&apart.1, &cut.1, if engine == "unreal" { 0.1 } else { 1e-3 });
    }
}

#[test]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_the_librarys_ground_has_the_colours_in_tiles_that_it_has_whole() {
    let project = Project::of_template("glacier");
    let [cut, apart] = [("cut", ""), ("apart", "--memory 4G")].map(|(name, more)| {
        project.run(&format!("export . -o {name} --for unreal --resolution 1024 --tiles 2 {more}")).succeeds();
        project.picture(&format!("{name}/albedo_x1_y0.png")).into_raw()
    });
    let differing = cut.iter().zip(&apart).filter(|&(cut, &apart)| cut.abs_diff(apart) > 8).count();
    assert!(differing * 50 < cut.len(), "{differing} of {}", cut.len());
}

#[test]
fn a_cap_on_memory_chooses_the_tiles_or_refuses_at_once() {
    let project = hills("");
    project
        .run("export . -o all --resolution 8193 --tiles 2 --memory 700M")
        .fails_saying(&["a tile of 4097", "--memory allows 700 MiB"]);
    project
        .run("render . -o a.png --set terrain.resolution=8193 --memory 300M")
        .fails_saying(&["--memory allows 300 MiB"]);
    project.run("export . -o all --resolution 300000").fails_saying(&["262145 in tiles"]);
    assert!(!project.path("all").exists());
    project.run("export . -o all --resolution 4097 --memory 400M").succeeds();
    assert!(project.path("all/height_x1_y1.r32").exists());
}

#[test]
fn a_disk_without_room_is_refused_before_the_build() {
    // Each map of this size takes 256 GiB.
    let project = hills("");
    let count = (fs4::available_space(project.path("")).unwrap() >> 38) + 1;
    let masks: String =
        (0..count).map(|number| format!(r#"(name: "m{number}", mask: (), shader: "m.wgsl"),"#)).collect();
    project.replace("scene.ron", r#"(name: "ground""#, &format!(r#"{masks} (name: "ground""#));
    project.write("m.wgsl", "fn mask(s: Surface) -> f32 { return 1.0; }");
    let maps: String = (0..count).map(|number| format!(" --map m{number}")).collect();
    project.run(&format!("export . -o all --resolution 262145 --tiles 64{maps}")).fails_saying(&[
        "all",
        "the tiles need at least",
        "free",
    ]);
    assert!(!project.path("all").exists());
}
