//! Snow, ice, sand and plants follow the land when a later step moves it.

use talweg_document::Document;
use talweg_session::Changes;

use super::hills_with;
use crate::processes::playing::Playing;
use crate::support::{Project, difference, elevation, largest_difference};

fn followed_by(process: &str, later: &str) -> Project {
    let project = hills_with(process);
    project.replace("scene.ron", "(cells: 64)),", &format!(r#"(cells: 64)), (name: "later", {later}),"#));
    project
}

#[test]
fn a_cut_takes_the_cover_first_and_land_that_is_made_anew_has_none() {
    for (process, cover) in [("glacier", "ice"), ("snow", "snow"), ("dunes", "sand")] {
        let project = followed_by(process, r#"layer: (), shader: "later.wgsl""#);
        let depths_after = |expression: &str| {
            project.write("later.wgsl", elevation(expression));
            project.export(&format!("--map {cover}"))
        };
        let laid = depths_after("p.below + 50.0");
        let cut_meters = 0.3 * laid.range().1;
        assert!(cut_meters > 0.1, "{process}");
        let expected = laid.map(|depth| (depth - cut_meters).max(0.0));
        assert!(largest_difference(&depths_after(&format!("p.below - {cut_meters:?}")), &expected) < 0.01, "{process}");
        project.write(
            "later.wgsl",
            format!(
                "/// @map(slope)\nvar slope: texture_2d<f32>;\n{}",
                elevation("talweg::texture::sample_map(slope, p.uv)")
            ),
        );
        assert_eq!(project.export(&format!("--map {cover}")).range(), (0.0, 0.0), "{process}");
    }
}

#[test]
fn later_erosion_takes_the_sand_with_it_and_never_lifts_the_rock_under_it() {
    let project = followed_by("dunes", "thermal: (talus_angle: 3, reach: 300)");
    let [before, after] = ["false", "true"].map(|is_enabled| {
        ["height", "sand"].map(|map| project.export(&format!("--map {map} --set later.enabled={is_enabled}")))
    });
    let mut expected = difference(&after[0], &before[0]);
    expected.merge(&before[1], |rise, sand| (sand + rise.min(0.0)).max(0.0));
    assert!(largest_difference(&after[1], &expected) < 0.01 && largest_difference(&after[1], &before[1]) > 1.0);
}

#[test]
fn plants_grow_on_the_finished_land_wherever_they_are_in_the_stack() {
    let project = followed_by("vegetation", r#"layer: (), shader: "later.wgsl""#);
    project.write("later.wgsl", elevation("p.below - 0.15 * p.pos.x"));
    let first = project.export("--map canopy");
    assert!(largest_difference(&first, &project.export("--map canopy --set later.enabled=false")) > 0.5);
    let plants = r#"(name: "it", vegetation: (cells: 64)),"#;
    project.replace("scene.ron", plants, "");
    project.replace("scene.ron", r#""later.wgsl"),"#, &format!(r#""later.wgsl"), {plants}"#));
    assert_eq!(first, project.export("--map canopy"));
}

#[test]
fn keep_leaves_ice_as_ice() {
    let project = hills_with("glacier");
    project.replace("scene.ron", "(cells: 64)", "(cells: 64, years: 0, live: true)");
    let maps = ["height", "ice", "bedrock"];
    let mut playing = Playing::of(project);
    playing.play(60);
    let time_secs = playing.playback.frame.time_secs;
    let expected = maps.map(|map| playing.project.export(&format!("--map {map} --time {time_secs}")));
    assert!(expected[1].range().1 > 1.0, "{:?}", expected[1].range());

    let layers = playing.changes().write_in(&playing.project.path("")).unwrap();
    playing.session.change(|document| document.edit("keep", &Changes::edits(document.scene(), &layers), None)).unwrap();
    playing.session.change(Document::save).unwrap();
    for (map, expected) in maps.iter().zip(&expected) {
        let distance = largest_difference(&playing.project.export(&format!("--map {map}")), expected);
        assert!(distance < 0.1 * expected.range().1.min(1.0), "{map}: {distance}");
    }
}
