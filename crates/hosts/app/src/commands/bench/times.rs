//! How long a rebuild and a frame take, and where the device spends that time.

use std::fmt;
use std::time::Instant;

use anyhow::Context;
use serde_json::{Value, json};
use talweg_engine::Goal;
use talweg_graph::Backend;
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_scene::Edit;
use talweg_session::Session;

use super::{Bench, settle};

const REBUILD_AIM_SECS: f64 = 0.1;
const FRAME_AIM_SECS: f64 = 0.004;

pub struct Timing {
    name: &'static str,
    what: String,
    samples_a_side: u32,
    /// Wall-clock time.
    secs: f64,
    /// The target time. `None` on a software adapter, which is given a smaller workload.
    aim_secs: Option<f64>,
    /// Each stage's name and seconds, from the device's timestamp queries.
    stages: Vec<(&'static str, f64)>,
}

impl Timing {
    pub fn json(&self) -> Value {
        let stages: Vec<_> = self.stages.iter().map(|(name, secs)| json!({ "name": name, "seconds": secs })).collect();
        json!({ "name": self.name, "resolution": self.samples_a_side, "seconds": self.secs, "aim": self.aim_secs, "stages": stages })
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{} at {}: {:.1} ms", self.what, self.samples_a_side, 1e3 * self.secs)?;
        if let Some(secs) = self.aim_secs {
            write!(f, ", and the aim is {} ms", 1e3 * secs)?;
        }
        if self.stages.is_empty() {
            return write!(f, "\n  This device has no timestamps.");
        }
        let rest =
            ("on the CPU, and waiting", (self.secs - self.stages.iter().map(|(_, secs)| secs).sum::<f64>()).max(0.0));
        for (name, secs) in self.stages.iter().chain([&rest]) {
            write!(f, "\n  {name:<26}{:>9.2} ms", 1e3 * secs)?;
        }
        Ok(())
    }
}

fn alpine(bench: &Bench, samples_a_side: u32) -> anyhow::Result<Session> {
    bench.open("scene.ron", &[format!("terrain.resolution={samples_a_side}")], Backend::Gpu, Goal::Picture(View::Lit))
}

/// Runs `work` `runs` times, and returns the seconds and the stages of the run with the median time.
fn median(
    bench: &Bench,
    runs: u32,
    mut work: impl FnMut(u32) -> anyhow::Result<()>,
) -> anyhow::Result<(f64, Vec<(&'static str, f64)>)> {
    let mut all = Vec::new();
    for run in 0..runs {
        let (secs, stages) = bench.gpu.profiled(|| {
            let start = Instant::now();
            work(run).map(|()| start.elapsed().as_secs_f64())
        })?;
        all.push((secs?, stages));
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(all.swap_remove(all.len() / 2))
}

/// Times a rebuild, from a change of seed to land that is ready to draw.
pub(super) fn rebuild(bench: &Bench) -> anyhow::Result<Timing> {
    let is_software = bench.gpu.is_software();
    let samples_a_side = if is_software { 513 } else { 2049 };
    let runs = if is_software { 3 } else { 9 };
    let mut session = alpine(bench, samples_a_side)?;
    let (secs, stages) = median(bench, runs, |run| {
        session
            .change(|document| document.edit("seed", &[Edit::field("ground", "seed", &(6 + run))], None))
            .map_err(anyhow::Error::msg)?;
        settle(&mut session)
    })?;
    let aim_secs = (!is_software).then_some(REBUILD_AIM_SECS);
    Ok(Timing { name: "rebuild", what: "Rebuilding alpine".to_owned(), samples_a_side, secs, aim_secs, stages })
}

/// Times a frame whose shadows are drawn afresh.
pub(super) fn frame(bench: &Bench) -> anyhow::Result<Timing> {
    let is_software = bench.gpu.is_software();
    let samples_a_side = if is_software { 513 } else { 4097 };
    let size_pixels = if is_software { [1280, 720] } else { [1920, 1080] };
    let runs = if is_software { 3 } else { 101 };
    let session = alpine(bench, samples_a_side)?;
    let mut renderer = Renderer::new(bench.gpu);
    let drawable = session.status().drawable().context("alpine did not build")?;
    let params = FrameParams {
        camera: drawable.scene.single().unwrap_or_default(),
        size_pixels,
        time_secs: 0.0,
        view: View::Lit,
        quality: Quality::Full,
    };
    let (secs, stages) = median(bench, runs, |_| {
        renderer.draw(&drawable.gpu_scene, &params, 0, None)?;
        Ok(bench.gpu.finish(bench.gpu.encoder("wait for the frame"))?)
    })?;
    let aim_secs = (!is_software).then_some(FRAME_AIM_SECS);
    Ok(Timing {
        name: "frame",
        what: format!("A {}p frame of alpine", size_pixels[1]),
        samples_a_side,
        secs,
        aim_secs,
        stages,
    })
}
