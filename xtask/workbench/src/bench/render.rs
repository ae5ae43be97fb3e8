//! The cost of a frame, by pass and by grid.

use std::time::{Duration, Instant};

use anyhow::Context;
use glam::Vec3;
use talweg_document::templates;
use talweg_engine::Drawable;
use talweg_gpu::Gpu;
use talweg_render::{FrameParams, Phase, Quality, Renderer, View};
use talweg_scene::components::{Camera, Placement};
use talweg_session::{Options, Viewport};

use super::{Target, median, open, print_ratio, print_time};
use crate::{library, meter, root, talweg};

const FRAMES: usize = 5;

pub fn run(gpu: &Gpu) -> anyhow::Result<()> {
    // A software adapter would take minutes at the size that a hardware one is measured at.
    let size_pixels = if gpu.is_software() { [1280, 720] } else { [1920, 1080] };
    println!("\nA frame of alpine at {}x{}, with shadows drawn afresh", size_pixels[0], size_pixels[1]);
    let mut totals = Vec::new();
    for resolution in [513, 4097] {
        let setting = format!("terrain.resolution={resolution}");
        let session = open(gpu, &root().join("scenes/alpine"), &[&setting], &Options::batch(&library()))?;
        let Some(drawable) = session.status().drawable() else { continue };
        let params = params_of(drawable, size_pixels);
        let by_phase = time_phases(gpu, drawable, &params)?;
        for (phase, &secs) in Phase::ALL.iter().zip(&by_phase) {
            print_time(&format!("{resolution}: {phase:?}"), secs);
        }
        totals.push(by_phase.iter().sum::<f64>());
        print_time(&format!("{resolution}: all passes"), by_phase.iter().sum());
        if resolution == 513 {
            let draft =
                FrameParams { quality: Quality::Draft, size_pixels: size_pixels.map(|side| side / 2), ..params };
            print_time(
                "513: a draft, as while the camera moves on a software adapter",
                time_phases(gpu, drawable, &draft)?.iter().sum(),
            );
            print_ratio(
                "frames drawn of a still scene, in 100 chances",
                frames_when_still(gpu, drawable)?,
                Target::AtMost(0.0),
            );
        }
    }
    print_ratio("4097 over 513", totals[1] / totals[0], Target::AtMost(1.5));
    at_eye_height(gpu, size_pixels)?;
    memory_over_frames()
}

/// Times a frame from a meadow at the forest's edge, facing the peak.
fn at_eye_height(gpu: &Gpu, size_pixels: [u32; 2]) -> anyhow::Result<()> {
    println!("\nA frame of alpine from the ground");
    let session = open(gpu, &root().join("scenes/alpine"), &[], &Options::batch(&library()))?;
    let drawable = session.status().drawable().context("alpine did not build")?;
    let distant = params_of(drawable, size_pixels);
    let eye_meters = Vec3::new(350.0, 1.7, 1250.0);
    let direction = Vec3::new(-0.5, 0.1, -1.0);
    let camera =
        Camera { placement: Placement::Ground, eye_meters, direction, field_of_view_degrees: 50.0, ..distant.camera };
    let near = FrameParams { camera, ..distant };
    let by_phase = time_phases(gpu, drawable, &near)?;
    let distant_secs = time_phases(gpu, drawable, &distant)?.iter().sum::<f64>();
    for (phase, &secs) in Phase::ALL.iter().zip(&by_phase) {
        print_time(&format!("{phase:?}"), secs);
    }
    print_ratio("over the distant frame", by_phase.iter().sum::<f64>() / distant_secs, Target::AtMost(2.0));

    let folder = tempfile::tempdir()?;
    let cover_bytes = |size_meters: u32| {
        let grass = r#"(name: "grass", scatter: (mesh: "meadow", spacing: 0.35, size: 0.4, distance: 60))"#;
        let scene = format!(r#"(version: 3, entities: [(name: "terrain", terrain: (size: {size_meters})), {grass}])"#);
        std::fs::write(folder.path().join("scene.ron"), scene)?;
        let session = open(gpu, folder.path(), &[], &Options::batch(&library()))?;
        let gpu_scene = &session.status().drawable().context("the meadow did not build")?.gpu_scene;
        Renderer::new(gpu).draw(gpu_scene, &FrameParams { size_pixels: [160, 90], ..near.clone() }, 0, None)?;
        anyhow::Ok(gpu_scene.scatters.iter().map(|batch| batch.cover_bytes()).sum::<usize>() as f64)
    };
    print_ratio(
        "ground cover's memory, on 256 times the area",
        cover_bytes(64_000)? / cover_bytes(4000)?,
        Target::AtMost(1.0),
    );
    Ok(())
}

/// Measures how memory grows with frames, which exposes a driver that compiles a shader again at each draw.
/// See `render/opaque.wgsl`.
fn memory_over_frames() -> anyhow::Result<()> {
    println!("\nPeak memory of `talweg render`: 12 small frames over 2");
    let folder = tempfile::tempdir()?;
    let lit = templates::names().into_iter().map(|template| (template, "lit"));
    for (template, view) in lit.chain([("alpine", "clay"), ("alpine", "flow")]) {
        let peak_bytes = |frames: &str| {
            let mut command = talweg()?;
            command
                .args(["render", "--no-cache"])
                .arg(root().join("scenes").join(template))
                .arg("-o")
                .arg(folder.path().join("a.png"));
            // On a grid of 33, `village`'s river is too wide for its road.
            let samples = if template == "village" { 65 } else { 33 };
            command.args(format!("--size 48x48 --set terrain.resolution={samples} --turntable").split(' '));
            // `raindrops` gets as many drops to a sample as on its usual grid. More would dig without end.
            command.args((template == "raindrops").then_some("--set=rain.count=30"));
            command.args(["--view", view, "--frames", frames]).env("MESA_SHADER_CACHE_DISABLE", "true");
            meter::cost_of(&command).map(|cost| cost.peak_bytes)
        };
        print_ratio(&format!("{template}, {view}"), peak_bytes("12")? / peak_bytes("2")?, Target::AtMost(1.05));
    }
    Ok(())
}

pub fn params_of(drawable: &Drawable, size_pixels: [u32; 2]) -> FrameParams {
    let camera = drawable.scene.single().unwrap_or_default();
    FrameParams { camera, size_pixels, time_secs: 0.0, view: View::Lit, quality: Quality::Full }
}

/// The seconds of each phase. Each is a median of several frames, which leaves out the first frame's compiling.
pub fn time_phases(gpu: &Gpu, drawable: &Drawable, params: &FrameParams) -> anyhow::Result<Vec<f64>> {
    let mut renderer = Renderer::new(gpu);
    let mut times = vec![Vec::new(); Phase::ALL.len()];
    for _ in 0..FRAMES {
        let mut last = Instant::now();
        let mut lap = |phase: Phase| {
            times[phase as usize].push(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64())
        };
        renderer.draw(&drawable.gpu_scene, params, 0, Some(&mut lap))?;
    }
    Ok(times.into_iter().map(median).collect())
}

fn frames_when_still(gpu: &Gpu, drawable: &Drawable) -> anyhow::Result<f64> {
    let mut viewport = Viewport::new(gpu);
    let params = params_of(drawable, [160, 90]);
    let mut wait = Some(Duration::ZERO);
    while let Some(delay) = wait {
        std::thread::sleep(delay);
        viewport.update(drawable, &params, false)?;
        wait = viewport.refines_in();
    }
    let refined = viewport.frames_drawn;
    for _ in 0..100 {
        viewport.update(drawable, &params, false)?;
    }
    Ok((viewport.frames_drawn - refined) as f64)
}
