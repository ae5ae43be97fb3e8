//! Solids and their holes in each engine's folder.

use super::{Triangles, meshes_in, with_solid};
use crate::support::{Project, assert_near};

/// A ball in the north-east quarter, so that a mirrored mask would show.
fn ball() -> Project {
    let project = with_solid("0.05 * p.pos.x", "min(p.land, sdf::sphere(p.local, 12.0))", "");
    project.replace("scene.ron", "solid: (", "solid: (position: (50, -50), ");
    project
}

/// Asserts that of the four quarters of a square mask, only the north-east one has a hole in its middle.
#[track_caller]
fn assert_has_the_hole(side: u32, is_hole: impl Fn(u32, u32) -> bool) {
    assert_eq!(
        [[1, 1], [3, 1], [1, 3], [3, 3]].map(|[x, y]| is_hole(x * side / 4, y * side / 4)),
        [false, true, false, false]
    );
}

#[test]
fn each_engine_gets_its_own_hole_mask_and_the_meshes() {
    let project = ball();
    for (engine, resolution) in [("unity", 129), ("unreal", 127), ("godot", 128)] {
        project.run(&format!("export . -o {engine} --for {engine} --resolution {resolution}")).succeeds();
        let meshes = meshes_in(&project, &format!("{engine}/solids.glb"));
        assert_near(&meshes["rock_LOD0"].heights_at(50.11, -50.23)[..1], &[14.5], 0.1);
    }
    let holes = project.picture("unity/holes.png");
    assert_eq!(holes.dimensions(), (128, 128));
    assert_has_the_hole(128, |x, y| holes[(x, y)][0] == 0);
    let visibility = project.picture("unreal/visibility.png");
    assert_has_the_hole(127, |x, y| visibility[(x, y)][0] == 255);
    let control = image::open(project.path("godot/control.exr")).unwrap().into_rgb32f();
    assert_has_the_hole(128, |x, y| control[(x, y)][0].to_bits() & 4 != 0);

    project.run("export . -o unity --for unity --resolution 129 --set rock.enabled=false").succeeds();
    assert!(!project.path("unity/holes.png").exists() && !project.path("unity/solids.glb").exists());
}

#[test]
fn the_lands_mesh_and_the_solid_leave_no_gap_and_the_solid_has_the_lands_colour() {
    let project = ball();
    project.run("export . -o land.glb").succeeds();
    let meshes = meshes_in(&project, "land.glb");
    assert!(meshes["terrain"].heights_at(50.11, -50.23).is_empty());
    for step in 0..400 {
        let x = 10.03 + 0.2 * step as f32;
        let tops = meshes.values().filter_map(|mesh| mesh.heights_at(x, -33.07).first().copied());
        assert_near(&[tops.fold(f32::MIN, f32::max)], &[0.05 * x], 0.1);
    }
    let glb = gltf::Gltf::from_slice(&project.bytes("land.glb")).unwrap();
    let rock = glb.meshes().find(|mesh| mesh.name() == Some("rock")).unwrap().primitives().next().unwrap();
    for colour in rock.reader(|_| glb.blob.as_deref()).read_colors(0).unwrap().into_rgb_f32() {
        assert_near(&colour, &[0.5, 0.25, 0.125], 0.005);
    }
}

#[test]
fn a_solid_across_tiles_is_in_one_of_them_whole() {
    let project = with_solid("0.0", "min(p.land, sdf::sphere(p.local, 12.0))", "");
    project.run("export . -o game --for unity --resolution 129 --tiles 2").succeeds();
    let files = project.listing("game").into_keys().filter(|name| name.ends_with(".glb"));
    let finest: Vec<Triangles> =
        files.filter_map(|name| meshes_in(&project, &format!("game/{name}")).remove("rock_LOD0")).collect();
    assert!(finest.len() == 1 && finest[0].is_closed(), "{}", finest.len());
    assert_near(&finest[0].heights_at(0.11, 0.23)[..1], &[12.0], 0.1);
}
