//! Named fields: each works wherever a mask does.

use talweg_fields::{Dims, FieldInfo, Window};

use crate::support::{Project, assert_near, elevation, glowing, largest_difference};

const HILL: &str = "1000.0 + 60.0 * exp(-dot(p.pos, p.pos) / 900.0)";
const FROM_ABOVE: &str = r#"(name: "camera", camera: (azimuth: 180, elevation: 90, distance: 5729, field_of_view: 1, tone_mapping: "none")),"#;

fn reading(field: &str, function: &str) -> String {
    format!("import talweg::texture::{{sample_map}};\n/// @map({field})\nvar map: texture_2d<f32>;\n{function}")
}

#[test]
fn every_field_reads_the_same_in_a_shader_as_in_an_export_and_can_be_viewed() {
    let more = r#"(name: "rivers", fluvial: (lakes: true)), (name: "sea", sea: (level: 1005)), (name: "beds", strata: (thickness: 20, dip: 20)), (name: "creek", river: (discharge: 4)), (name: "lane", spline: (points: [(-40, 30), (40, 30)])), (name: "ice", glacier: (cells: 32, years: 20, chill: 7)), (name: "dunes", dunes: (cells: 32, supply: 1, age: 0.25)),
        (name: "arch", enabled: false, arch: (span: 20, height: 17, thickness: 5, cells: 32)), (name: "on_pad", mask: (), shader: "on_pad.wgsl"), (name: "pad", enabled: false, site: (position: (-35, -35), size: 10)), (name: "winter", snow: (cells: 32)), (name: "plants", vegetation: (cells: 32)), (name: "copy", enabled: false, layer: (), shader: "copy.wgsl"),"#;
    let project =
        Project::small(&elevation(&format!("{HILL} - 50.0 * exp(-dot(p.pos, p.pos) / 200.0)")), more).keeping_results();
    project.replace("scene.ron", "resolution: 9", "resolution: 33");
    project.write("on_pad.wgsl", reading("site", "fn mask(s: Surface) -> f32 { return sample_map(map, s.uv); }"));
    let mut pictures = Vec::new();
    for FieldInfo { name, .. } in FieldInfo::all() {
        project.write("copy.wgsl", reading(name, &elevation("sample_map(map, p.uv)")));
        // A layer cannot copy a field onto a site, which later steps leave alone.
        let has_pad = *name == "site";
        let pad = format!("--set pad.enabled={has_pad} --set arch.enabled={}", *name == "hole");
        let exported = project.export(&format!("{pad} --map {name}"));
        let copied =
            project.export(&format!("{pad} {}", if has_pad { "--map on_pad" } else { "--set copy.enabled=true" }));
        let (low, high) = exported.range();
        assert!(high > low && largest_difference(&exported, &copied) <= 1e-4 * (high - low), "{name}");
        let picture = project.render(&format!("{pad} --size 64x48 --view {name}"));
        assert!(!pictures.contains(&picture), "{name}");
        pictures.push(picture);
    }
}

#[test]
fn a_mask_wins_over_a_field_in_a_shader_and_can_be_viewed_by_name() {
    let more = format!(
        r#"(name: "occlusion", mask: (base: 0.5), shader: "east.wgsl"), (name: "sky", sky: (intensity: 0)), {FROM_ABOVE}"#
    );
    let project = Project::small(&elevation("0.0"), &more);
    project.replace("scene.ron", "resolution: 9)", r#"resolution: 9), shader: "colour.wgsl""#);
    project.write("east.wgsl", "fn mask(s: Surface) -> f32 { return step(0.0, s.pos.x); }");
    project.write("colour.wgsl", reading("occlusion", &glowing("vec3f(2.0 * sample_map(map, s.uv))")));
    let lit = project.render("--size 100x100");
    let viewed = project.render("--size 100x100 --view occlusion");
    assert!(lit[(20, 40)][0] < 60 && lit[(80, 40)][0] > 250 && viewed[(20, 40)][0] + 60 < viewed[(80, 40)][0]);
    let unknown = project.run("render . -o out.png --view oclusion");
    assert!(unknown.code == Some(2) && unknown.stderr.contains("did you mean `occlusion`"), "{}", unknown.stderr);
}

#[test]
fn a_field_stands_in_for_a_mask_between_0_and_1() {
    // Heights far above 1 are rock that never gives, and those below 0 are as soft as any.
    let project =
        Project::small(&elevation("3.0 * abs(p.pos.x) + 10.0"), r#"(name: "frost", thermal: (hardness: "height")),"#);
    assert_near(project.export("").values(), project.export("--no-erosion").values(), 1e-3);
    project.replace("elevation.wgsl", "+ 10.0", "- 1000.0");
    assert_near(project.export("").values(), project.export("--set frost.hardness=").values(), 0.5);
    assert!(largest_difference(&project.export(""), &project.export("--no-erosion")) > 10.0);
}

#[test]
fn aspect_is_the_bearing_that_gdal_gives() {
    let project = Project::small(&elevation(&HILL.replace("900.0", "4000.0")), "");
    project.run("export . -o height.tif --resolution 21").succeeds();
    project.gdal("gdaldem aspect -alg ZevenbergenThorne -zero_for_flat -of ENVI height.tif gdal.r32");
    let inside = Window { first_column: 1, first_row: 1, dims: Dims::square(19) };
    let [exported, gdal] =
        [project.export("--map aspect --resolution 21"), project.grid("gdal.r32")].map(|grid| grid.cropped(inside));
    assert!(
        exported.values().iter().zip(gdal.values()).all(|(a, b)| (a - b + 0.05).rem_euclid(360.0) < 0.1),
        "{:?}",
        exported.row(3)
    );
    assert_near(
        &[exported.at(9, 0), exported.at(18, 9), exported.at(9, 18), exported.at(0, 9)],
        &[0.0, 90.0, 180.0, 270.0],
        0.01,
    );
}
