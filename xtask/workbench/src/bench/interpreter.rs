//! Shaders on the CPU, against the adapter.

use std::path::Path;

use anyhow::Context;

use super::{Target, median, print_ratio, print_time};
use crate::{root, talweg};

const RUNS: usize = 7;

pub fn run() -> anyhow::Result<()> {
    println!("\nAn elevation shader on the CPU and on the adapter; the median of {RUNS} runs, which alternate");
    let folder = tempfile::tempdir()?;
    let alpine = std::fs::read_to_string(root().join("scenes/alpine/elevation.wgsl"))?;
    compare("alpine's at 2049", folder.path(), 2049, |_| alpine.clone(), 1.5)?;

    // Each run has code that the driver has not seen, as a save does.
    let salt = std::process::id();
    let small = |run| {
        let noise = "talweg::noise::fbm2(p.pos / 900.0, talweg::noise::fractal(5))";
        format!("fn elevation(p: Point) -> f32 {{ return {salt}.{run} * {noise} / 1000.0; }}")
    };
    compare("a small one at 513, with its compiling", folder.path(), 513, small, 1.0)
}

fn compare(what: &str, folder: &Path, side: usize, shader: impl Fn(usize) -> String, most: f64) -> anyhow::Result<()> {
    let terrain = format!(r#"(name: "terrain", terrain: (size: 8000, resolution: {side}))"#);
    let layer = r#"(name: "ground", layer: (), shader: "elevation.wgsl")"#;
    std::fs::write(folder.join("scene.ron"), format!("(version: 3, entities: [{terrain}, {layer}])"))?;
    let mut on_cpu = Vec::new();
    let mut on_adapter = Vec::new();
    for run in 0..RUNS {
        std::fs::write(folder.join("elevation.wgsl"), shader(run))?;
        on_cpu.push(layer_secs(folder, "cpu")?);
        on_adapter.push(layer_secs(folder, "gpu")?);
    }
    let on_cpu = median(on_cpu);
    print_time(what, on_cpu);
    print_ratio("over the adapter's time", on_cpu / median(on_adapter), Target::AtMost(most));
    Ok(())
}

/// The seconds that the program reports for the layer, which include compiling it for the CPU or the adapter.
fn layer_secs(folder: &Path, backend: &str) -> anyhow::Result<f64> {
    let mut export = talweg()?;
    export.args(["export", ".", "-o", "out.r32", "--no-cache", "--json", "--backend", backend]).current_dir(folder);
    let report: serde_json::Value = serde_json::from_slice(&export.output()?.stdout)?;
    let layer = report["stages"].as_array().into_iter().flatten().find(|stage| stage["name"] == "ground");
    layer.and_then(|stage| stage["seconds"].as_f64()).with_context(|| format!("the layer did not run: {report}"))
}
