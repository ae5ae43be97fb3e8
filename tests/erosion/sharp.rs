//! What `fluvial` does in version 2, and what every process does with land that gives it nothing to work on.

use talweg_fields::{Dims, Grid, Window};

use super::measures::Flood;
use super::{land, offset_from_middle};
use crate::support::{largest_difference, sorted_where};

const FLUVIAL: &str = r#"(name: "rivers", fluvial: ()),"#;
/// Mountains in the north, over a plain that goes under the sea at a z of 2000.
const COAST: &str = "0.012 * (2000.0 - p.pos.y) + shape::fade(0.0, -3000.0, p.pos.y) * (1000.0 + 700.0 * noise::fbm2(p.pos / 2500.0, noise::fractal(4)))";

#[test]
fn a_hard_butte_keeps_its_height_and_nothing_rises_over_the_design() {
    let butte = "220.0 * step(length(p.pos), 150.0) + shape::fade(200.0, 900.0, length(p.pos)) * (70.0 + 90.0 * noise::fbm2(p.pos / 900.0, noise::fractal(4)))";
    let project = land(
        4000,
        513,
        butte,
        r#"(name: "cap", mask: (), shader: "cap.wgsl"), (name: "rivers", fluvial: (hardness: "cap")),"#,
    );
    project.write("cap.wgsl", "fn mask(s: Surface) -> f32 { return step(length(s.pos), 155.0); }");
    for resolution in [513, 1009] {
        let [eroded, designed] =
            ["", "--no-erosion"].map(|flag| project.export(&format!("--resolution {resolution} {flag}")));
        let top = sorted_where(&eroded, &designed, |height| height == 220.0);
        assert_eq!((top[0], eroded.range().1), (220.0, 220.0));
        assert!(largest_difference(&eroded, &designed) > 10.0);
    }
}

#[test]
fn rivers_build_deltas_and_leave_no_beads_on_the_plain_or_the_sea_floor() {
    let project = land(8000, 513, COAST, &format!(r#"(name: "sea", sea: ()), {FLUVIAL}"#));
    let eroded = project.export("");
    let designed = project.export("--no-erosion");
    let new_land = |heights: &Grid| {
        sorted_where(heights, &designed, |height| height <= 0.0).iter().filter(|&&height| height > 0.0).count()
    };
    let built = new_land(&eroded);
    let without = new_land(&project.export("--set rivers.deposition=0"));
    assert!(built > 1000 && without < built / 5, "{built} {without}");

    let lowland = eroded.cropped(Window { first_column: 0, first_row: 270, dims: Dims::new(513, 243) });
    let levels = Flood::of(&lowland).levels;
    let in_beads =
        lowland.values().iter().zip(levels).filter(|&(&height, level)| level > f64::from(height) + 0.5).count();
    assert!(in_beads < lowland.values().len() / 500, "{in_beads}");
}

#[test]
fn main_rivers_lie_in_flood_plains() {
    let hills = "500.0 + 500.0 * noise::fbm2(p.pos / 3000.0, noise::fractal(4))";
    let project = land(
        8000,
        513,
        hills,
        &format!(r#"{FLUVIAL} (name: "to_river", distance: (source: "flow", threshold: 2000000)),"#),
    );
    let beside_rivers = |deposition: f32| {
        let [slopes, distances] = ["slope", "to_river"]
            .map(|map| project.export(&format!("--map {map} --set rivers.deposition={deposition}")));
        let beside = sorted_where(&slopes, &distances, |meters| (20.0..60.0).contains(&meters));
        beside.partition_point(|&degrees| degrees < 10.0) as f32 / beside.len() as f32
    };
    let with = beside_rivers(0.5);
    let without = beside_rivers(0.0);
    // With no deposition a tenth of the banks are gentle already, and the plains bring that to 19%, short of double.
    assert!(with > 1.5 * without && with > 0.1, "{with} {without}");
}

#[test]
fn gullies_on_a_plain_cone_join_up_instead_of_lying_side_by_side() {
    let project = land(8000, 513, "1800.0 - 0.45 * length(p.pos)", FLUVIAL);
    let flow = project.export("--map flow");
    let radii = Grid::from_fn(flow.dims(), |x, y| offset_from_middle(flow.dims(), x, y).length());
    // Gullies that lay side by side would each drain the same thin wedge.
    let on_ring = sorted_where(&flow, &radii, |cells| (cells - 220.0).abs() < 0.5);
    let largest: f32 = on_ring.iter().rev().take(on_ring.len() / 20).sum();
    assert!(largest > 0.8 * on_ring.iter().sum::<f32>(), "{largest} of {}", on_ring.iter().sum::<f32>());
}

#[test]
fn level_land_sunken_land_a_tiny_grid_and_a_strip_come_out_sane() {
    let hills = "100.0 * noise::fbm2(p.pos / 900.0, noise::fractal(4))";
    for step in ["fluvial", "amplify", "cliffs", "river"] {
        let more = format!(
            r#"(name: "beds", strata: (level: 30)), (name: "sea", sea: (level: -500)), (name: "step", {step}: ()),"#
        );
        let (low, high) = land(4000, 129, "7.0", &more).export("").range();
        assert!(low > 6.999 && high < 7.001, "{step}: {low} to {high}");

        let project = land(4000, 129, hills, &more);
        let change = |flags: &str| {
            let [after, before] = ["", "--no-erosion"].map(|flag| {
                project.run(&format!("export . -o out.r32 {flags} {flag}")).succeeds();
                project.floats("out.r32")
            });
            let changes = after.iter().zip(before).map(|(after, before)| (after - before).abs());
            changes.max_by(f32::total_cmp).unwrap()
        };
        assert!(change("--set sea.level=500") < 3.0, "{step}: {}", change("--set sea.level=500"));
        // On a grid two samples wide a river cannot go round a hill, and may cut through all of the relief.
        let (lowest, highest) = project.export("--no-erosion").range();
        let most_meters = if step == "river" { highest - lowest } else { 100.0 };
        for flags in ["--resolution 2", "--set terrain.size=4000x20 --resolution 513x3", "--resolution 2x300"] {
            assert!(change(flags) < most_meters, "{step} {flags}: {}", change(flags));
        }
    }
}

#[test]
fn a_level_that_leaves_out_its_sediment_has_the_same_heights() {
    use talweg_erosion::fluvial::{Fluvial, Relief};
    use talweg_erosion::{PassContext, fluvial::erode_level};
    use talweg_fields::{Dims, Lattice};
    for relief in [Relief::Rounded, Relief::Sharp] {
        let settings = Fluvial { relief, ..Fluvial::default() };
        let mut coarser = None;
        for side in [17, 33, 65, 129, 257] {
            let base = super::hills(Dims::square(side), 3);
            let lattice = Lattice { dims: Dims::square(side), size_meters: glam::Vec2::splat(200.0) };
            let [bare, full] = [false, true].map(|keeps_deposit| {
                erode_level(
                    &base,
                    coarser.clone(),
                    &settings,
                    &mut PassContext { keeps_deposit, ..PassContext::plain(lattice) },
                )
                .unwrap()
            });
            assert!(bare.change.grid == full.change.grid, "{side}");
            coarser = Some(std::sync::Arc::new(full));
        }
    }
}
