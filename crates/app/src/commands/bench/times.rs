//! How long a rebuild and a frame take, and where the device spends that.

use std::fmt;
use std::time::Instant;

use anyhow::Context;
use serde_json::{Value, json};
use talweg_core::Edit;
use talweg_graph::Backend;
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_session::{Goal, Session};

use super::{Bench, settle};

const REBUILD_AIM_SECS: f64 = 0.1;
const FRAME_AIM_SECS: f64 = 0.004;

pub struct Timing {
    name: &'static str,
    what: String,
    samples_a_side: u32,
    /// By the wall's clock.
    secs: f64,
    /// `None` on a software adapter, which is given less to do.
    aim_secs: Option<f64>,
    /// By the device's timestamps.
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
        self.aim_secs.iter().try_for_each(|secs| write!(f, ", and the aim is {} ms", 1e3 * secs))?;
        if self.stages.is_empty() {
            return write!(f, "\n  This device has no timestamps.");
        }
        let rest =
            ("on the CPU, and waiting", (self.secs - self.stages.iter().map(|(_, secs)| secs).sum::<f64>()).max(0.0));
        self.stages.iter().chain([&rest]).try_for_each(|(name, secs)| write!(f, "\n  {name:<26}{:>9.2} ms", 1e3 * secs))
    }
}

fn alpine(bench: &Bench, samples_a_side: u32) -> anyhow::Result<Session> {
    bench.open("scene.ron", &[format!("terrain.resolution={samples_a_side}")], Backend::Gpu, Goal::Picture(View::Lit))
}

/// The run with the median time, of so many.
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

/// From a new seed to land that is ready to draw.
pub(super) fn rebuild(bench: &Bench) -> anyhow::Result<Timing> {
    let (samples_a_side, runs) = if bench.gpu.is_software() { (513, 3) } else { (2049, 9) };
    let mut session = alpine(bench, samples_a_side)?;
    let (secs, stages) = median(bench, runs, |run| {
        session
            .change(|document| document.edit("seed", &[Edit::field("ground", "seed", &(6 + run))], None))
            .map_err(anyhow::Error::msg)?;
        settle(&mut session)
    })?;
    let aim_secs = (!bench.gpu.is_software()).then_some(REBUILD_AIM_SECS);
    Ok(Timing { name: "rebuild", what: "Rebuilding alpine".to_owned(), samples_a_side, secs, aim_secs, stages })
}

/// With its shadows drawn afresh.
pub(super) fn frame(bench: &Bench) -> anyhow::Result<Timing> {
    let (samples_a_side, size_pixels, runs) =
        if bench.gpu.is_software() { (513, [1280, 720], 3) } else { (4097, [1920, 1080], 101) };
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
    let aim_secs = (!bench.gpu.is_software()).then_some(FRAME_AIM_SECS);
    Ok(Timing {
        name: "frame",
        what: format!("A {}p frame of alpine", size_pixels[1]),
        samples_a_side,
        secs,
        aim_secs,
        stages,
    })
}
