//! Each step, with its default settings, on land of any size and relief.

use talweg_fields::Grid;
use talweg_scene::schema::ComponentKind;

use crate::erosion::land;
use crate::support::Project;

const SIZES_METERS: [u32; 3] = [100, 10_000, 1_000_000];
const RELIEFS_METERS: [f32; 2] = [5.0, 8000.0];
/// About the height of the tallest dunes.
const DEEPEST_COVER_METERS: f32 = 300.0;
/// An ice cap's thickness is at most this factor times the square root of its radius, in metres (Nye 1951).
const ICE_CAP_FACTOR: f32 = 4.7;
/// How far the bed of a river or a glacier may lie below the land, however low the relief is.
const BED_METERS: f32 = 3.0;

/// Hills that rise from a sea over their lowest part.
fn hills(kind: &str, size_meters: u32, relief_meters: f32) -> Project {
    let shape = format!("{relief_meters:?} * (0.2 + 0.65 * noise::fbm2(p.uv * 3.0, noise::fractal(5)))");
    let beds = format!(r#"(name: "beds", strata: ()), (name: "it", {kind}: ()),"#);
    let project = land(size_meters, 65, &shape, &beds);
    if kind == "coast" {
        project.replace("scene.ron", r#"(name: "beds""#, r#"(name: "sea", sea: ()), (name: "beds""#);
    }
    project
}

/// What is wrong with the land that the entity `it` leaves.
fn faults(project: &Project, kind: &ComponentKind, size_meters: u32) -> Vec<String> {
    let (lowest, highest) = project.export("--set it.enabled=false").range();
    let relief = highest - lowest;
    let (low, high) = project.export("").range();
    let bed_meters = if ["river", "glacier"].contains(&kind.name) { BED_METERS } else { 0.0 };
    let cover_meters = match kind.name {
        "glacier" => ICE_CAP_FACTOR * (size_meters as f32 / 2.0).sqrt(),
        "dunes" | "snow" => DEEPEST_COVER_METERS,
        _ => 0.0,
    };
    let checks = [
        ("sinks", low >= lowest - 0.15 * relief - bed_meters),
        ("rises", high <= highest + 0.15 * relief + cover_meters),
        ("is levelled", high - low >= relief / 3.0),
    ];
    let failed = checks.into_iter().filter(|(_, holds)| !holds);
    failed.map(|(fault, _)| format!("{} {fault}: {lowest}..{highest} becomes {low}..{high}", kind.name)).collect()
}

fn sweep(is_chosen: impl Fn(&ComponentKind) -> bool) {
    let mut found = Vec::new();
    for kind in ComponentKind::all().iter().filter(|kind| is_chosen(kind)) {
        for size_meters in SIZES_METERS {
            for relief_meters in RELIEFS_METERS {
                let faults = faults(&hills(kind.name, size_meters, relief_meters), kind, size_meters);
                found.extend(faults.into_iter().map(|fault| format!("{fault} on {size_meters} m")));
            }
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn erosion_keeps_the_land_within_its_design() {
    sweep(|kind| (kind.erodes() && !kind.is_natural_process()) || kind.name == "terrace");
}

#[test]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_nature_keeps_the_land_within_its_design() {
    sweep(|kind| kind.is_natural_process());
}

#[test]
fn fluvial_leaves_no_pits_and_no_rim_on_hills_that_are_small_for_their_map() {
    let project = Project::of_template("blank");
    project.replace("scene.ron", r#"name: "sea","#, r#"name: "it", fluvial: ()), (name: "sea","#);
    let mean_of_edge = |heights: &Grid| f64::from(heights.row(0).iter().sum::<f32>()) / heights.dims().columns as f64;
    for size_meters in [16_000, 100_000] {
        let flags = format!("--set terrain.size={size_meters} --set sea.enabled=false");
        let designed = project.export(&format!("{flags} --no-erosion"));
        let eroded = project.export(&flags);
        let (lowest, highest) = designed.range();
        let margin = 0.05 * (highest - lowest);
        assert!(eroded.range().0 > lowest - margin, "{:?} from {lowest}", eroded.range());
        let edge_over_middle = |heights: &Grid| mean_of_edge(heights) - heights.mean();
        assert!((edge_over_middle(&eroded) - edge_over_middle(&designed)).abs() < margin.into());
    }
}
