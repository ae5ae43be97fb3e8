//! An export over an earlier one leaves the one or the other, and the user's own files alone.

use super::lopsided;
use crate::support::{Project, Running, elevation};

#[test]
fn what_the_last_export_wrote_is_cleared_and_nothing_else() {
    let project = lopsided(r#"(name: "trees", scatter: ()),"#);
    let fresh = |flags: &str| {
        _ = std::fs::remove_dir_all(project.path("fresh"));
        project.run(&format!("export . -o fresh --for unity {flags}")).succeeds();
        project.listing("fresh")
    };
    project.run("export . -o game --for unity --tiles 3 --map wear").succeeds();
    let users_files = ["height_5_5.raw", "height_2_2.raw.meta", "wear_2_2.png"];
    for name in users_files {
        project.write(&format!("game/{name}"), "mine");
    }
    project.write("game/.talweg-Ab3dE9", "left by a kill");
    project.write("outside.txt", "mine");
    project.replace("game/import.json", r#""files": ["#, r#""files": ["../outside.txt", "#);

    let flags = "--tiles 2 --set trees.enabled=false";
    let said = project.run(&format!("export . -o game --for unity {flags}")).succeeds().stderr;
    let mut expected = fresh(flags);
    expected.extend(users_files.map(|name| (name.to_owned(), b"mine".to_vec())));
    assert!(project.listing("game") == expected, "{:?}", project.listing("game").keys());
    assert!(said.contains("wear_2_2.png: warning") && project.path("outside.txt").exists(), "{said}");
}

#[test]
fn the_tiles_of_one_map_replace_its_earlier_tiles_and_leave_the_whole_map() {
    let project = lopsided("");
    for tiles in [1, 3, 2] {
        project.run(&format!("export . -o out/land.glb --tiles {tiles}")).succeeds();
    }
    let names: Vec<_> = project.listing("out").into_keys().collect();
    assert_eq!(
        names,
        ["land.glb", "land.glb.json", "land_x0_y0.glb", "land_x0_y1.glb", "land_x1_y0.glb", "land_x1_y1.glb"]
    );
}

#[test]
fn a_file_that_cannot_be_written_leaves_the_whole_folder_as_it_was() {
    let project = lopsided("");
    project.run("export . -o game --for unreal").succeeds();
    std::fs::create_dir(project.path("game/wear.png")).unwrap();
    let before = project.listing("game");
    project
        .run("export . -o game --for unreal --map wear --set ground.normalise=7")
        .fails_saying(&["wear.png", "cannot write"]);
    assert!(project.listing("game") == before);
}

#[test]
fn exports_at_once_leave_one_of_them_whole() {
    let project = Project::small(&elevation("f32(p.seed + 1u) * p.pos.x"), "");
    let words = |folder: &str, seed: usize| {
        format!("export . -o {folder} --for unity --tiles {} --resolution 513 --set ground.seed={seed}", seed + 2)
    };
    let wholes = [0, 1, 2].map(|seed| {
        project.run(&words(&format!("whole_{seed}"), seed)).succeeds();
        project.listing(&format!("whole_{seed}"))
    });
    for _ in 0..3 {
        let mut running = [0, 1, 2].map(|seed| Running::start(&mut project.command(&words("game", seed))));
        assert!(running.iter_mut().all(|export| export.child.wait().unwrap().success()));
        assert!(wholes.contains(&project.listing("game")), "{:?}", project.listing("game").keys());
    }
}

#[test]
#[cfg(unix)]
fn a_link_in_the_folder_is_written_through() {
    let project = lopsided("");
    project.write("elsewhere.raw", "old");
    std::fs::create_dir(project.path("game")).unwrap();
    std::os::unix::fs::symlink("../elsewhere.raw", project.path("game/height.raw")).unwrap();
    project.run("export . -o game --for unity").succeeds();
    assert!(project.path("game/height.raw").is_symlink() && project.bytes("elsewhere.raw").len() == 2 * 65 * 65);
}

#[test]
fn an_export_for_another_engine_leaves_nothing_of_the_last() {
    let project = lopsided("");
    for (engine, more) in [("unity", ""), ("godot", ""), ("unreal", "--tiles 2 --memory 1G"), ("blender", "")] {
        let [over, fresh] = ["game", engine].map(|folder| {
            project.run(&format!("export . -o {folder} --for {engine} {more}")).succeeds();
            Vec::from_iter(project.listing(folder).into_keys().filter(|name| name != ".tiles"))
        });
        assert_eq!(over, fresh);
    }
}
