//! Erosion: each model against what it must conserve or reach, the back ends against each other, and the look of the
//! whole against real land.

mod amplify;
mod device;
mod droplets;
mod example;
mod fluvial;
pub mod measures;
mod realism;
mod rivers;
mod rock;
mod sharp;
mod thermal;

use std::sync::LazyLock;

use glam::Vec2;
use proptest::prelude::*;
use talweg_core::{hash_u32, unit_float};
use talweg_erosion::{Backend, GpuKernels};
use talweg_fields::{Dims, Grid, Lattice};
use talweg_scene::schema::{ComponentKind, Shape};

use crate::support::{GPU, Outcome, Project, elevation, seeded};

static KERNELS: LazyLock<GpuKernels> = LazyLock::new(|| GpuKernels::embedded(&GPU).expect("the shaders are valid"));

fn kernels_binding_at_most(bytes: u64) -> GpuKernels {
    let limit = |limits| wgpu::Limits { max_storage_buffer_binding_size: bytes, ..limits };
    let gpu = talweg_adapters::open(&talweg_adapters::instance(), None, limit).expect("there is an adapter");
    GpuKernels::embedded(&gpu).expect("the shaders are valid")
}

fn backends() -> [Backend<'static>; 2] {
    [Backend::Cpu, Backend::Gpu(&KERNELS)]
}

/// A lattice that fits `grid`, with cells of one metre.
fn lattice_of(grid: &Grid) -> Lattice {
    Lattice { dims: grid.dims(), size_meters: grid.dims().cells() }
}

fn hills(dims: Dims, seed: u32) -> Grid {
    let octave = |cells: usize| {
        let random = |x: usize, y: usize| unit_float(hash_u32(hash_u32(seed ^ (cells * 977 + y) as u32) ^ x as u32));
        Grid::from_fn(Dims::square(cells + 1), |x, y| random(x, y) * 60.0 / cells as f32).resample_cubic(dims)
    };
    let mut sum = octave(3);
    for cells in [7, 17] {
        sum.merge(&octave(cells), |sum, finer| sum + finer);
    }
    sum
}

fn offset_from_middle(dims: Dims, x: usize, y: usize) -> Vec2 {
    Vec2::new(x as f32, y as f32) - dims.cells() / 2.0
}

const EVERY_PASS: &str = r#"
    (name: "fluvial", fluvial: ()),
    (name: "thermal", thermal: (talus_angle: 20, reach: 4)),
    (name: "droplets", droplets: (droplets: 3000)),"#;

/// A scene of the newest version, whose one layer returns this expression.
pub fn land(size_meters: u32, resolution: usize, expression: &str, more: &str) -> Project {
    let project = Project::small(&format!("import talweg::{{noise, shape}};\n{}", elevation(expression)), more);
    project.replace("scene.ron", "size: 100, resolution: 9", &format!("size: {size_meters}, resolution: {resolution}"));
    project
}

fn rough_land(more: &str) -> Project {
    let shader = format!(
        "import talweg::noise::{{fbm2, fractal}};\n{}",
        elevation("30.0 + 20.0 * fbm2(p.pos / 70.0, fractal(6))")
    );
    let project = Project::small(&shader, more);
    project.replace("scene.ron", "resolution: 9", "resolution: 257");
    project
}

#[test]
fn cpu_results_do_not_depend_on_the_number_of_threads() {
    let project = rough_land(EVERY_PASS);
    let [one, two, seven] = ["1", "2", "7"].map(|threads| {
        let mut command = project.command("export . -o out.r32 --backend cpu --set terrain.resolution=513");
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).succeeds();
        project.grid("out.r32")
    });
    assert!(one == two && two == seven);
}

#[test]
fn hard_rock_is_left_as_it_was_by_every_pass() {
    let passes = EVERY_PASS.replace(": (", r#": (hardness: "granite", "#);
    let project = rough_land(&format!(r#"(name: "granite", mask: (), shader: "granite.wgsl"), {passes}"#));
    project.write("granite.wgsl", "fn mask(s: Surface) -> f32 { return step(s.pos.x, 0.0); }");
    let wear = project.export("--map wear");
    let most_within = |columns: std::ops::Range<usize>| {
        (0..257).flat_map(|y| &wear.row(y)[columns.clone()]).fold(0.0, |a, &b| f32::max(a, b))
    };
    assert!(
        most_within(0..115) < 1e-3 && most_within(140..257) > 1.0,
        "{} {}",
        most_within(0..115),
        most_within(140..257)
    );
}

#[test]
fn a_hard_stratum_stands_steeper_than_the_rock_around_it() {
    let passes = r#"(name: "cap", mask: (), shader: "cap.wgsl"), (name: "rivers", fluvial: (relief: "rounded", hardness: "cap", rebound: 0)),"#;
    let project = rough_land(passes);
    project.replace("elevation.wgsl", "20.0 * fbm2(p.pos / 70.0", "-0.3 * p.pos.y + 2.0 * fbm2(p.pos / 70.0");
    project.write("cap.wgsl", "fn mask(s: Surface) -> f32 { return 0.97 * step(abs(s.height - 32.0), 1.5); }");
    let heights = project.export("");
    let slopes = project.export("--map slope");
    let mean_slope_at = |level: f32| {
        let there: Vec<f32> = heights
            .values()
            .iter()
            .zip(slopes.values())
            .filter(|(h, _)| (*h - level).abs() < 0.7)
            .map(|(_, &s)| s)
            .collect();
        there.iter().sum::<f32>() / there.len() as f32
    };
    assert!(mean_slope_at(31.0) > 1.5 * mean_slope_at(26.0), "{} {}", mean_slope_at(31.0), mean_slope_at(26.0));
}

#[test]
fn where_it_never_rains_nothing_wears() {
    let passes = EVERY_PASS.replace(": (", r#": (rain: "dry", "#);
    let project = rough_land(&format!(r#"(name: "dry", mask: (), shader: "dry.wgsl"), {passes}"#));
    project.write("dry.wgsl", "fn mask(s: Surface) -> f32 { return 0.0; }");
    let change = crate::support::largest_difference(&project.export(""), &project.export("--no-erosion"));
    assert!(change < 1e-3, "{change}");
}

#[test]
fn a_layer_after_erosion_lies_on_the_eroded_land() {
    let project = rough_land(&format!(r#"{EVERY_PASS} (name: "road", layer: (), shader: "road.wgsl"),"#));
    project.write("road.wgsl", elevation("select(p.below, 25.0, abs(p.pos.y) < 0.1)"));
    let with_road = project.export("");
    let without = project.export("--set road.enabled=false");
    assert!(with_road.row(128).iter().all(|&height| height == 25.0) && with_road.row(127) == without.row(127));
}

#[test]
fn wear_and_deposit_account_for_the_change_and_reach_shaders() {
    let project =
        rough_land(r#"(name: "rain", droplets: (droplets: 9000)), (name: "probe", mask: (), shader: "probe.wgsl"),"#);
    project.write("probe.wgsl", "fn mask(s: Surface) -> f32 { return 0.0; }");
    let mut balance = crate::support::difference(&project.export(""), &project.export("--no-erosion"));
    balance.merge(&project.export("--map wear"), |change, wear| change + wear);
    assert!(crate::support::largest_difference(&balance, &project.export("--map deposit")) < 1e-4);
    for (map, scale) in [("wear", 20.0), ("deposit", 20.0), ("flow", 1e4), ("slope", 90.0), ("curvature", 100.0)] {
        project.write("probe.wgsl", format!("fn mask(s: Surface) -> f32 {{ return s.{map} / {scale:.1}; }}"));
        let expected = project.export(&format!("--map {map}")).map(|value| (value / scale).max(0.0));
        assert!(
            expected.range().1 > 1e-3
                && crate::support::largest_difference(&project.export("--map probe"), &expected) < 1e-5,
            "{map}"
        );
    }
}

/// A `--set` for each number of a pass: the low end of its range, its default or the high end.
pub fn extremes(component: &str, picks: &mut impl Iterator<Item = usize>) -> String {
    let kind = ComponentKind::named(component).expect("there is such a component");
    let numbers =
        kind.fields.iter().filter(|field| matches!((field.shape)(), Shape::Numbers { .. }) && field.name != "droplets");
    let set = |(field, pick): (&talweg_scene::schema::Field, usize)| {
        let (low, high) = field.range?;
        Some(format!("--set {}.{}={} ", kind.name, field.name, [low, high].get(pick)?))
    };
    numbers.zip(picks).filter_map(set).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_setting_in_range_gives_a_height_that_is_not_finite(
        picks in prop::collection::vec(0..3_usize, 30),
        size in prop::sample::select(vec!["0.01", "100", "10000000", "5000x3"]),
        resolution in prop::sample::select(vec![2, 3, 40, 200]),
        backend in prop::sample::select(vec!["cpu", "gpu"]),
    ) {
        let picks = &mut picks.into_iter();
        let settings = [extremes("fluvial", picks), extremes("thermal", picks), extremes("droplets", picks)].concat();
        let grid = format!("--set terrain.size={size} --set terrain.resolution={resolution} --backend {backend}");
        let heights = rough_land(EVERY_PASS).export(&format!("{grid} {settings}"));
        prop_assert!(heights.values().iter().all(|height| height.abs() < 1e7), "{:?} with {grid} {settings}", heights.range());
    }

    #[test]
    fn no_version_2_setting_in_range_gives_a_height_that_is_not_finite(
        picks in prop::collection::vec(0..3_usize, 50),
        size in prop::sample::select(vec!["0.01", "3000", "10000000", "5000x3"]),
        resolution in prop::sample::select(vec![2, 3, 40, 200]),
    ) {
        let picks = &mut picks.into_iter();
        let names = ["strata", "fluvial", "cliffs", "amplify", "river"];
        let settings = names.map(|name| extremes(name, picks)).concat();
        let passes = names.map(|name| format!("(name: {name:?}, {name}: ()),"));
        let project = land(100, resolution, "200.0 * noise::fbm2(p.uv * 3.0, noise::fractal(5))", &passes.concat());
        let heights = project.export(&format!("--set terrain.size={size} {settings}"));
        prop_assert!(heights.values().iter().all(|height| height.abs() < 1e7), "{:?} with {size} {settings}", heights.range());
    }
}
