//! While a process plays, its state stays on the GPU. The plain path, which reads it back, is the reference.

use talweg_core::{CancelFlag, Picture, Storage};
use talweg_engine::{Control, Engine, Goal, Host, Request, Settings};
use talweg_fields::{Grid, Land};
use talweg_gpu::Gpu;
use talweg_platform::disk::Disk;
use talweg_processes::Totals;
use talweg_render::{FrameParams, Quality, View};
use talweg_runtime::{FrameUse, Runtime, TIMELINE_BUDGET_BYTES, Timeline};

use crate::support::{Project, assert_near, largest_difference};

/// An engine and a runtime on a device of their own, so that what is read back can be counted.
struct Rig {
    host: Host,
    engine: Engine,
    request: Request,
    runtime: Runtime,
    timeline: Timeline,
}

struct Shown {
    land: Land,
    picture: Picture,
    totals: Totals,
    bytes_read_back: u64,
}

impl Rig {
    fn new(gpu: &Gpu, project: &Project) -> anyhow::Result<Self> {
        let host = Host::new(gpu.into(), Storage::new(Disk));
        let mut engine = Engine::new(host.clone(), Settings { builds_again: true, ..Settings::default() });
        let request =
            Request { is_frame_given: true, ..engine.open(&project.path("scene.ron"), Goal::Picture(View::Lit))? };
        let report = engine.build_to_end(&request);
        anyhow::ensure!(!report.is_broken, "{:?}", report.diagnostics);
        let runtime = Runtime::new(gpu, &report.simulation)?;
        Ok(Self { host, engine, request, runtime, timeline: Timeline::new(TIMELINE_BUDGET_BYTES) })
    }

    /// Does what the editor does for a frame: a checkpoint, steps, totals and the picture.
    fn show_after(&mut self, steps: usize, frame_use: FrameUse) -> anyhow::Result<Shown> {
        let read_before = self.host.gpu.get()?.bytes_read_back();
        let cancel = CancelFlag::default();
        self.timeline.record(&mut self.runtime)?;
        for _ in 0..steps {
            self.runtime.run_until(self.runtime.next_tick_secs(), None, self.host.context(Control::silent(&cancel)))?;
        }
        self.request.frame = self.runtime.frame(frame_use, None)?;
        let mut totals = Totals::new();
        talweg_processes::add_to_totals(&mut totals, &self.request.frame, 0.0)?;
        let report = self.engine.build_to_end(&self.request);
        anyhow::ensure!(!report.is_broken, "{:?}", report.diagnostics);
        let drawable = report.drawable().expect("the goal is a picture").clone();

        let camera = drawable.scene.single().unwrap_or_default();
        let params =
            FrameParams { camera, size_pixels: [96, 64], time_secs: 0.0, view: View::Lit, quality: Quality::Draft };
        let mut renderer = talweg_render::Renderer::new(self.host.gpu.get()?);
        let texture = renderer.draw(&drawable.gpu_scene, &params, 0, None)?;
        let bytes_read_back = self.host.gpu.get()?.bytes_read_back() - read_before;
        Ok(Shown {
            land: drawable.gpu_scene.ground.land.clone(),
            picture: renderer.read(&texture)?,
            totals,
            bytes_read_back,
        })
    }
}

fn mean_difference(a: &Picture, b: &Picture) -> f64 {
    let levels = a.pixels.as_flattened().iter().zip(b.pixels.as_flattened());
    levels.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (4 * a.pixels.len()) as f64
}

fn assert_plays_as_it_pauses(project: &Project, steps: usize) -> anyhow::Result<()> {
    let mut rig = Rig::new(&talweg_adapters::headless()?, project)?;
    let start = rig.show_after(0, FrameUse::Still)?;
    rig.show_after(steps, FrameUse::Playing)?;
    let playing = rig.show_after(4, FrameUse::Playing)?;
    assert!(playing.bytes_read_back <= 1024, "{} bytes", playing.bytes_read_back);

    let still = rig.show_after(0, FrameUse::Still)?;
    assert!(still.bytes_read_back > 10_000, "{} bytes", still.bytes_read_back);
    let [playing_heights, still_heights]: [&Grid; 2] =
        [playing.land.heights.read_back(), still.land.heights.read_back()];
    assert!(largest_difference(playing_heights, still_heights) < 1e-3);
    assert!(playing.totals.keys().eq(still.totals.keys()));
    for (name, points) in &still.totals {
        assert_near(&playing.totals[name][0], &points[0], 1e-4 * points[0][1].abs().max(1.0));
    }
    let moved = mean_difference(&start.picture, &still.picture);
    let apart = mean_difference(&playing.picture, &still.picture);
    assert!(apart < 0.1 * moved, "the run changed the picture by {moved}, and the paths differ by {apart}");
    Ok(())
}

#[test]
fn lava_plays_as_it_pauses_and_reads_back_under_a_kibibyte_a_frame() -> anyhow::Result<()> {
    let project = Project::of_template("lava");
    project.replace("scene.ron", "resolution: 257", "resolution: 97");
    project.replace("scene.ron", "steps: 250,", "steps: 0, resolution: 65,");
    assert_plays_as_it_pauses(&project, 150)
}

#[test]
fn a_flock_plays_as_it_pauses_and_reads_back_under_a_kibibyte_a_frame() -> anyhow::Result<()> {
    let project = Project::of_frozen("v2/templates/flock");
    project.replace("scene.ron", "resolution: 385", "resolution: 97");
    project.replace("scene.ron", "steps: 600", "steps: 10");
    project.replace("scene.ron", r#""bird.glb", size: 1"#, r#""bird.glb", size: 8"#);
    assert_plays_as_it_pauses(&project, 60)
}
