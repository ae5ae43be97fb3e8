//! The compute passes against the CPU's kernels.

use proptest::prelude::*;
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_erosion::OnDevice;
use talweg_erosion::drainage::{Boundary, Drainage};
use talweg_fields::{Dims, Domain, Grid, SharedGrid, Window};
use talweg_gpu::{GpuError, LazyGpu};
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_session::{Options, Session};
use talweg_shader::Library;

use super::measures::{Flood, Measures};
use super::{KERNELS, hills, land, lattice_of};
use crate::support::{Project, seeded};

/// Routes water over `heights` on the GPU. Returns the discharge and the lakes' depths.
fn routed_on_device(heights: &Grid, sea_level_meters: Option<f32>) -> Result<[Grid; 2], GpuError> {
    let grids = KERNELS.device().record("test", |recorder| {
        let device =
            OnDevice { recorder, kernels: &KERNELS, domain: Domain::whole(lattice_of(heights), glam::Vec2::ZERO) };
        let heights = device.upload(heights);
        let boundary = Boundary::default();
        let receivers = device.receivers(&heights, sea_level_meters, 0);
        Ok::<_, GpuError>([
            device.discharge(&receivers, None, &boundary),
            device.lake_depths(&heights, &receivers, &boundary)?,
        ])
    })?;
    let whole = Window::whole(heights.dims());
    Ok([grids[0].read_window(whole)?, grids[1].read_window(whole)?])
}

#[track_caller]
fn assert_all_rain_leaves(heights: &Grid, discharge: &Grid) {
    let Dims { columns, rows, .. } = heights.dims();
    let edge = Window::whole(heights.dims()).samples().filter(|&(x, y)| x % (columns - 1) == 0 || y % (rows - 1) == 0);
    assert_eq!(edge.map(|(x, y)| discharge.at(x, y)).sum::<f32>(), (columns * rows) as f32);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn all_rain_leaves_the_map_and_lakes_stand_where_a_flood_puts_them(columns in 3..140_usize, rows in 3..140_usize, seed: u32, step in prop::sample::select(vec![1e-3_f32, 2.0])) {
        // Coarse steps give flats, and passes of equal height.
        let heights = hills(Dims::new(columns, rows), seed).map(|height| (height / step).round() * step);
        let [discharge, depths] = routed_on_device(&heights, None).unwrap();
        assert_all_rain_leaves(&heights, &discharge);
        let mut drainage = Drainage::new(lattice_of(&heights));
        drainage.route(&heights, None, None, 0);
        let flood = Flood::of(&heights);
        let on_cpu = drainage.lake_depths(&heights);
        for (at, &depth) in depths.values().iter().enumerate() {
            prop_assert!(depth == 0.0 || (f64::from(heights.values()[at] + depth) - flood.levels[at]).abs() < 1e-3);
        }
        prop_assert!((depths.sum() - on_cpu.sum()).abs() <= 0.02 * on_cpu.sum(), "{} {}", depths.sum(), on_cpu.sum());
    }
}

#[test]
fn the_longest_river_and_a_plain_of_pits_take_no_more_passes_than_there_are() {
    // One channel that winds to and fro over the whole map, between walls.
    let winding = Grid::from_fn(Dims::square(201), |x, y| {
        let along = if y / 2 % 2 == 0 { x } else { 200 - x };
        let is_open = (y % 2 == 1 && (1..200).contains(&x)) || (y % 2 == 0 && y < 200 && along == 1);
        if is_open { 0.01 * (y / 2 * 200 + along) as f32 } else { 1000.0 }
    });
    let pitted = Grid::from_fn(Dims::square(201), |x, y| f32::from(x % 2 == 0 || y % 2 == 0));
    for (heights, least_river) in [(winding, 30_000.0), (pitted, 10.0), (Grid::zeros(Dims::square(201)), 10.0)] {
        let [discharge, _] = routed_on_device(&heights, None).unwrap();
        assert_all_rain_leaves(&heights, &discharge);
        assert!(discharge.range().1 > least_river, "{:?}", discharge.range());
    }
}

#[test]
fn the_device_gives_real_drainage_the_cpus_rivers_and_the_same_bytes_every_run() {
    let other = land(
        6000,
        513,
        "700.0 + 900.0 * noise::fbm2(p.pos / 3000.0 + 7.0, noise::fractal(7))",
        r#"(name: "rivers", fluvial: ()),"#,
    );
    for project in [Project::of_template("alpine"), other] {
        // Both erode the same heights, which a shader would not give them.
        project.export_to("design.tif", "--resolution 513 --no-erosion");
        let design = r#"name: "design", heightmap: (file: "design.tif")), (name: "ground", enabled: false,"#;
        project.replace("scene.ron", r#"name: "ground","#, design);
        let [cpu, gpu, again] =
            ["cpu", "gpu", "gpu"].map(|backend| project.export(&format!("--resolution 513 --backend {backend}")));
        let measures = Measures::of(&gpu);
        let rivers = Flood::of(&gpu).rivers_in_place(&Flood::of(&cpu));
        println!("{measures:?} {rivers}");
        assert!(gpu == again && gpu != cpu && rivers >= 0.97, "{rivers}");
        assert!(measures.are_real() || !Measures::of(&cpu).are_real(), "{measures:?}");
    }
}

#[test]
fn no_grid_comes_back_between_the_shader_and_the_frame() -> anyhow::Result<()> {
    let project = Project::of_template("alpine");
    let gpu = talweg_adapters::headless()?;
    let options = Options { backend: talweg_graph::Backend::Gpu, ..Options::batch(&Library::EMBEDDED) };
    let document = Document::open(
        &project.path("scene.ron"),
        &["terrain.resolution=1025", "trees.spacing=40"].map(|text| text.parse().unwrap()),
        &options.library,
    );
    let mut session = Session::start(&LazyGpu::from(&gpu), document, &options, Goal::Picture(View::Lit), 0.0, || {})?;
    let drawable = session.settle().drawable().expect("alpine builds");
    let params = FrameParams {
        camera: drawable.scene.single().unwrap_or_default(),
        size_pixels: [64, 36],
        time_secs: 0.0,
        view: View::Lit,
        quality: Quality::Full,
    };
    Renderer::new(&gpu).draw(&drawable.gpu_scene, &params, 0, None)?;
    let share = gpu.bytes_read_back() as f64 / (4.0 * 1025.0 * 1025.0);
    assert!(share < 0.5, "{share} of a grid");
    Ok(())
}

#[test]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_the_programs_own_benchmark_finds_every_kernel_to_agree_and_times_the_stages() {
    let bench = &Project::empty().run("bench --json").succeeds().json()["bench"];
    let kernels = bench["kernels"].as_array().unwrap();
    let timings = bench["timings"].as_array().unwrap();
    assert!(
        bench["adapter"]["name"].is_string()
            && kernels.len() >= 8
            && kernels.iter().all(|kernel| kernel["agrees"] == true),
        "{bench}"
    );
    for (timing, stage) in timings.iter().zip(["accumulation", "shadow"]) {
        let stages = timing["stages"].as_array().unwrap();
        let is_timed = stages.iter().any(|entry| entry["name"] == stage && entry["seconds"].as_f64() > Some(0.0));
        // Timestamps are an optional feature.
        assert_eq!(is_timed, std::env::var_os("TALWEG_LEAST_DEVICE").is_none(), "{timing}");
    }
}

#[test]
fn places_sampled_on_the_device_have_the_values_that_the_cpu_finds() {
    let grid = hills(Dims::new(70, 41), 5);
    let random = |number: u32| 1.2 * talweg_core::unit_float(talweg_core::hash_u32(number)) - 0.1;
    let uvs: Vec<_> = (0..999).map(|number| glam::vec2(random(number), random(!number))).collect();
    let [found, expected] =
        [SharedGrid::from(KERNELS.device().upload(&grid)), grid.into()].map(|grid| grid.sample_each(&uvs));
    crate::support::assert_near(&found, &expected, 1e-4);
}
