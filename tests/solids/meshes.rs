//! The meshes of users' own solids.

use glam::Vec3;

use super::{solid, solids_of, with_solid};
use crate::support::{Outcome, assert_near, live_session, wait_until};

const SLAB: &str =
    "min(p.land, sdf::cuboid(sdf::turned(p.local, 30.0) - vec3f(0.0, 10.3, 0.0), vec3f(21.0, 6.0, 13.0)))";
const ROLLING: &str = "4.0 * sin(p.pos.x / 11.0) * sin(p.pos.y / 17.0)";

#[test]
fn every_level_is_closed_and_has_fewer_triangles_and_the_finest_keeps_corners() {
    let levels = solids_of(&with_solid("0.0", SLAB, ""), "--set rock.cells=64");
    let counts: Vec<_> = levels.values().map(|level| level.0.len()).collect();
    assert_eq!(Vec::from_iter(levels.keys()), ["rock_LOD0", "rock_LOD1", "rock_LOD2"]);
    assert!(counts.is_sorted_by(|finer, coarser| *finer > 2 * coarser), "{counts:?}");
    assert!(levels.values().all(super::Triangles::is_closed));
    assert_near(&levels["rock_LOD0"].heights_at(0.11, 0.23)[..3], &[13.3, 7.3, 0.0], 0.02);
    let corner = glam::Quat::from_rotation_y(-30_f32.to_radians()) * Vec3::new(10.5, 13.3, 6.5);
    let distances = levels["rock_LOD0"].0.as_flattened().iter().map(|vertex| vertex.distance(corner));
    let nearest_meters = distances.fold(f32::MAX, f32::min);
    assert!(nearest_meters < 0.1, "{nearest_meters}");
}

#[test]
fn a_later_solid_digs_through_an_earlier_one() {
    let shaft = r#"(name: "shaft", solid: (size: (12, 40, 12), cells: 40), shader: "shaft.wgsl"),"#;
    let project = with_solid("0.0", SLAB, shaft);
    project.write("shaft.wgsl", solid("max(p.land, -sdf::cylinder(p.local, 3.0, 30.0))"));
    let meshes = solids_of(&project, "");
    let tops = meshes.values().filter_map(|mesh| mesh.heights_at(0.11, 0.23).first().copied());
    assert_near(&[tops.fold(f32::MIN, f32::max)], &[-15.0], 0.1);
}

#[test]
fn a_solid_moves_no_height_and_has_the_same_bytes_whatever_happens_elsewhere() {
    let project =
        with_solid(ROLLING, "min(p.land, sdf::sphere(p.local, 12.0) + sdf::weathering(p.pos, 9.0, p.cell))", "");
    assert!(project.export("") == project.export("--set rock.enabled=false"));
    let hole = project.export("--map hole");
    for (column, row) in talweg_fields::Window::whole(hole.dims()).samples() {
        let cells_out = column.abs_diff(50).max(row.abs_diff(50));
        assert!((10..=13).contains(&cells_out) || hole.at(column, row) == f32::from(cells_out < 10), "{column}, {row}");
    }

    let first = solids_of(&project, "");
    let bytes = project.bytes("solids.glb");
    let mut plain = project.command("export . -o solids.glb --map solids");
    Outcome::of(plain.env("RAYON_NUM_THREADS", "1").env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none"))
        .succeeds();
    assert!(project.bytes("solids.glb") == bytes);
    project.replace("elevation.wgsl", ROLLING, &format!("{ROLLING} + 2.0 * max(p.pos.x - 70.0, 0.0)"));
    assert!(solids_of(&project, "") == first);
}

#[test]
fn what_is_empty_all_rock_or_no_distance_gives_a_closed_mesh_within_its_box() {
    for distance in ["1.0", "-1.0", "1e30 * sign(p.local.x)", "1e-9 * sin(p.local.x) * sin(p.local.y)", "p.land", "0.0"]
    {
        for (name, mesh) in solids_of(&with_solid("0.0", distance, ""), "") {
            let is_within = |vertex: &Vec3| vertex.abs().max_element() < 45.0;
            assert!(mesh.is_closed() && mesh.0.as_flattened().iter().all(is_within), "{name} of {distance}");
        }
    }
}

#[test]
fn a_result_that_is_no_number_is_an_error_with_its_place() {
    let project = with_solid("0.0", "min(p.land, 1.0) + sqrt(p.local.x)", "");
    for words in ["export . -o out.glb", "render . -o out.png --size 32x32"] {
        project.run(words).fails_saying(&["rock.wgsl", "not finite at x = -"]);
    }
}

#[test]
fn a_save_rebuilds_the_solid_and_a_broken_one_leaves_the_last() {
    let project = with_solid("0.0", "min(p.land, sdf::sphere(p.local, 6.0))", "");
    let mut session = live_session(&project);
    let top_of = |session: &talweg_session::Session| {
        session.status().drawable().map_or(0.0, |drawable| drawable.gpu_scene.bounds_with_solids().high.y.round())
    };
    wait_until(&mut session, |session| top_of(session) == 6.0);
    project.write("rock.wgsl", solid("min(p.land, sdf::sphere(p.local, 11.0))"));
    wait_until(&mut session, |session| top_of(session) == 11.0);
    for broken in ["min(p.land, sdf::sphere(p.local))", "sqrt(p.local.x)"] {
        project.write("rock.wgsl", solid(broken));
        wait_until(&mut session, |session| session.status().is_broken);
        assert_eq!(top_of(&session), 11.0);
        project.write("rock.wgsl", solid("min(p.land, sdf::sphere(p.local, 11.0))"));
        wait_until(&mut session, |session| session.is_settled() && !session.status().is_broken);
    }
}
