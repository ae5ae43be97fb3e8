//! What the Python package and the C interface cost.

use std::path::Path;
use std::process::Command;

use anyhow::{anyhow, ensure};
use talweg_engine::{Engine, Goal, Host, Settings};
use talweg_export::ExportRequest;
use talweg_gpu::LazyGpu;
use talweg_library::{Area, Runner, Source};
use talweg_scene_file::SceneFile;

use super::{Target, median, median_of, print_ratio, print_time, timed};
use crate::{meter, root};

const CHUNK_METERS: f64 = 500_000.0 / 256.0;
const CAP_BYTES: usize = 512 << 20;

pub fn run(python: &Path) -> anyhow::Result<()> {
    through_python(python)?;
    chunks()?;
    streaming(python)
}

fn through_python(python: &Path) -> anyhow::Result<()> {
    const SCRIPT: &str = "import sys, time, talweg; start = time.perf_counter(); \
        talweg.open(sys.argv[1]).field('height'); print(time.perf_counter() - start)";
    println!("\nOpening alpine and building its heights");
    let path = root().join("scenes/alpine/scene.ron");
    let mut engine_secs = Vec::new();
    let mut ratios = Vec::new();
    for _ in 0..9 {
        let (outcome, secs) = timed(|| {
            let mut engine = Engine::new(Host::new(LazyGpu::absent(), talweg_platform::storage()), Settings::default());
            let goal = Goal::Export(ExportRequest { output: Some("height.r32".into()), ..ExportRequest::default() });
            let request = engine.open(&path, goal)?;
            ensure!(!engine.build_to_end(&request).is_broken, "alpine did not build");
            Ok(engine)
        });
        outcome?;
        let output = Command::new(python).args(["-c", SCRIPT]).arg(&path).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        ratios.push(String::from_utf8(output.stdout)?.trim().parse::<f64>()? / secs);
        engine_secs.push(secs);
    }
    print_time("the engine", median(engine_secs));
    print_ratio("Python over the engine", median(ratios), Target::AtMost(1.05));
    Ok(())
}

fn chunks() -> anyhow::Result<()> {
    println!("\nThe heights of continent at 257");
    let storage = talweg_platform::storage();
    let (file, scene) = SceneFile::open(&root().join("scenes/continent/scene.ron"), &storage)?;
    let source = Source { file: &file, scene: &scene, time_secs: 0.0 };
    let new_runner = || Runner::new(storage.clone(), LazyGpu::absent, 0);
    let secs_of = |runner: &Runner, column: Option<f64>| {
        let window_meters = column.map(|column| [(column + 0.5) * CHUNK_METERS, 0.5 * CHUNK_METERS, CHUNK_METERS]);
        let area = Area { resolution: Some([257; 2]), window_meters };
        let (outcome, secs) = timed(|| runner.run(&mut || false, |worker| worker.field(source, "height", area)));
        outcome.map(|_| secs).map_err(|failure| anyhow!("{failure:?}"))
    };
    let whole_secs = median_of(5, || secs_of(&new_runner(), None))?;
    let runner = new_runner();
    print_time("the whole map", whole_secs);
    print_time("the first chunk", secs_of(&runner, Some(0.0))?);
    let chunk_secs =
        (1..10).map(|column| secs_of(&runner, Some(column.into()))).collect::<Result<_, _>>().map(median)?;
    print_time("a chunk beside the last", chunk_secs);
    print_ratio("that over the whole map", chunk_secs / whole_secs, Target::AtMost(3.0));
    Ok(())
}

/// Python drives the code that C calls, and its own memory counts too.
fn streaming(python: &Path) -> anyhow::Result<()> {
    println!(
        "\nThe heights of 1,000 chunks in a row, and every 25th's scatter, under a cap of {} MiB",
        CAP_BYTES >> 20
    );
    let script = format!(
        "import sys, talweg
scene = talweg.open(sys.argv[1], memory={CAP_BYTES})
for index in range(1000):
    window = ((index % 100 - 19.5) * {CHUNK_METERS}, (index // 100 + 0.5) * {CHUNK_METERS}, {CHUNK_METERS})
    scene.field(resolution=257, window=window)
    if index % 25 == 0:
        scene.scatter(resolution=257, window=window)"
    );
    let cost = meter::cost_of(Command::new(python).args(["-c", &script]).arg(root().join("scenes/continent")))?;
    print_ratio("peak memory over the cap", cost.peak_bytes / CAP_BYTES as f64, Target::AtMost(1.0));
    Ok(())
}
