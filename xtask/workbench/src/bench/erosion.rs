//! Erosion's speed and memory.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Context;
use talweg_erosion::droplets::Droplets;
use talweg_erosion::fluvial::{Cut, Rivers};
use talweg_erosion::{Backend, GpuKernels, PassContext, droplets};
use talweg_fields::{Dims, Grid, Lattice};
use talweg_gpu::Gpu;

use super::{Target, median, median_of, print_ratio, print_time, timed};
use crate::meter::Cost;
use crate::{meter, root, talweg};

const RUNS: usize = 5;
/// How often each of the two CPU forms of droplets is timed.
const DROPLET_RUNS: usize = 15;
const ALPINE_OF_VERSION_1: &str = "../tests/frozen/v1/templates/alpine";
const ALPINE_METERS: f32 = 8000.0;

pub fn run(gpu: &Gpu, peer_python: Option<&Path>) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let heights = scratch.path().join("heights.r32");
    droplet_speeds(gpu, &uneroded("valleys", 512, &heights)?)?;

    println!("\nOne fluvial step on uneroded alpine: route, accumulate and erode");
    let mut peer_secs = Vec::new();
    for side in [1025, 2049] {
        let talweg_secs = fluvial_step(&uneroded("alpine", side, &heights)?)?;
        print_time(&format!("{side}: Talweg"), talweg_secs);
        if let Some(python) = peer_python {
            let peer = fastscapelib_step(python, &heights, side)?;
            print_time(&format!("{side}: fastscapelib"), peer);
            peer_secs.push((peer, talweg_secs));
        }
    }
    if let Some((peer, talweg_secs)) = peer_secs.first() {
        print_ratio("fastscapelib over Talweg at 1025", peer / talweg_secs, Target::AtLeast(5.0));
    }

    println!("\nThe whole of `talweg export` on alpine");
    let mut times = Vec::new();
    for side in [1025, 2049, 4097] {
        let secs = median_of(3, || Ok(export("alpine", side, &heights, &[])?.secs))?;
        print_time(&side.to_string(), secs);
        if let Some(smaller) = times.last() {
            print_ratio("over a quarter of the samples", secs / smaller, Target::AtMost(5.0));
        }
        times.push(secs);
    }
    if let Some((peer, _)) = peer_secs.get(1) {
        print_ratio("2049 in fastscapelib steps of that size", times[1] / peer, Target::AtMost(0.8));
        let secs = median_of(RUNS, || Ok(export(ALPINE_OF_VERSION_1, 2049, &heights, &[])?.secs))?;
        print_ratio("the same for version 1's alpine", secs / peer, Target::AtMost(0.6));
    }
    for (template, most) in [("desert", 1.0), ("glacier", 1.5)] {
        let secs = median_of(3, || Ok(export(template, 1025, &heights, &[])?.secs))?;
        print_time(&format!("{template} at 1025"), secs);
        if let Some((peer, _)) = peer_secs.get(1) {
            print_ratio("in fastscapelib steps of 2049", secs / peer, Target::AtMost(most));
        }
    }
    compare_versions(&heights)?;
    amplify(&heights, peer_secs.get(1).map(|&(peer, _)| peer))?;
    println!("\nThe same at 8193");
    let Cost { secs, peak_bytes } = export("alpine", 8193, &heights, &[])?;
    print_time("8193", secs);
    print_ratio("over a quarter of the samples", secs / times[2], Target::AtMost(5.0));
    print_ratio("peak memory, bytes a sample", peak_bytes / (8193.0 * 8193.0), Target::AtMost(32.0));
    let peak_bytes = export(ALPINE_OF_VERSION_1, 8193, &heights, &[])?.peak_bytes;
    print_ratio("the same for version 1's alpine", peak_bytes / (8193.0 * 8193.0), Target::AtMost(32.0));
    Ok(())
}

/// Times alpine in both scene versions. The runs alternate, so that other load on the machine affects both alike.
fn compare_versions(output: &Path) -> anyhow::Result<()> {
    println!("\nAlpine as it is in version 2, over version 1's");
    for side in [1025, 2049] {
        let secs = |template| anyhow::Ok(export(template, side, output, &[])?.secs);
        let ratio = median_of(RUNS, || Ok(secs("alpine")? / secs(ALPINE_OF_VERSION_1)?))?;
        print_ratio(&side.to_string(), ratio, Target::AtMost(1.5));
    }
    Ok(())
}

fn amplify(output: &Path, peer_secs: Option<f64>) -> anyhow::Result<()> {
    println!("\nAmplifying uneroded alpine from 33 samples a side");
    export("alpine", 769, &output.with_file_name("example.r32"), &[])?;
    for (label, settings) in [("2049", ""), ("2049, by an example of 769", r#"example: "example.r32""#)] {
        let secs = median_of(RUNS, || secs_with_settings("amplify", settings, 2049, output))?;
        print_time(label, secs);
        if let Some(peer) = peer_secs {
            print_ratio("in fastscapelib steps of that size", secs / peer, Target::AtMost(1.0));
        }
    }
    Ok(())
}

pub fn nature() -> anyhow::Result<()> {
    println!("\nEach natural process with its defaults on uneroded alpine, with the fields that it reads");
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("out.r32");
    let secs = |component, side| median_of(3, || step_secs(component, side, &output));
    let fluvial = secs("fluvial", 1025)?;
    print_time("fluvial at 1025", fluvial);
    for (component, most) in
        [("climate", 2.0), ("snow", 2.0), ("glacier", 4.0), ("dunes", 2.0), ("coast", 2.0), ("vegetation", 2.0)]
    {
        let secs_at_1025 = secs(component, 1025)?;
        print_ratio(&format!("{component} at 1025, in fluvial passes"), secs_at_1025 / fluvial, Target::AtMost(most));
        print_ratio("2049 over 1025", secs(component, 2049)? / secs_at_1025, Target::AtMost(5.0));
    }
    Ok(())
}

/// The seconds that the program reports for one step with its defaults, on alpine's mountains and sea.
pub fn step_secs(component: &str, side: usize, output: &Path) -> anyhow::Result<f64> {
    secs_with_settings(component, "", side, output)
}

fn secs_with_settings(component: &str, settings: &str, side: usize, output: &Path) -> anyhow::Result<f64> {
    let scene = output.with_file_name("scene.ron");
    std::fs::copy(root().join("scenes/alpine/elevation.wgsl"), output.with_file_name("elevation.wgsl"))?;
    let land = format!(
        r#"(name: "terrain", terrain: (size: {ALPINE_METERS}, resolution: {side})), (name: "sea", sea: ()),
        (name: "ground", layer: (seed: 5), shader: "elevation.wgsl")"#
    );
    std::fs::write(&scene, format!(r#"(version: 3, entities: [{land}, (name: "step", {component}: ({settings}))])"#))?;
    // A step runs only if something reads its result, so the export asks for a map that the step writes.
    let map = match component {
        "climate" => "temperature",
        "vegetation" => "canopy",
        _ => "height",
    };
    let printed = talweg()?
        .arg("export")
        .arg(scene)
        .arg("-o")
        .arg(output)
        .args(["--no-cache", "--json", "--map", map])
        .output()?
        .stdout;
    let report: serde_json::Value = serde_json::from_slice(&printed)?;
    let stages = report["stages"].as_array().into_iter().flatten();
    let timed_stages = stages.filter(|stage| ["step", "maps", "finish"].iter().any(|name| stage["name"] == *name));
    let secs = timed_stages.filter_map(|stage| stage["seconds"].as_f64()).reduce(|a, b| a + b);
    secs.with_context(|| format!("`{component}` did not run: {report}"))
}

fn export(template: &str, side: usize, output: &Path, more: &[&str]) -> anyhow::Result<Cost> {
    let mut command = talweg()?;
    command.args(["export", "--no-cache"]).arg(root().join("scenes").join(template)).arg("-o").arg(output);
    meter::cost_of(command.args(["--resolution", &side.to_string()]).args(more))
}

fn uneroded(template: &str, side: usize, output: &Path) -> anyhow::Result<Grid> {
    export(template, side, output, &["--no-erosion"])?;
    Ok(Grid::new(
        Dims::square(side),
        std::fs::read(output)?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
    ))
}

fn droplet_speeds(gpu: &Gpu, heights: &Grid) -> anyhow::Result<()> {
    let kernels = GpuKernels::embedded(gpu)?;
    let two_cores = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let lattice = Lattice { dims: heights.dims(), size_meters: glam::Vec2::splat(100.0) };
    for radius_samples in [0, Droplets::default().radius_samples] {
        println!("\nDroplets on valleys at radius {radius_samples}, in millions of steps a second");
        let settings = Droplets { count: Some(80_000), radius_samples, ..Droplets::default() };
        let speed = |backend: Option<Backend>| {
            let mut heights = heights.clone();
            let (balance, secs) = two_cores.install(|| {
                let context = &mut PassContext::plain(lattice);
                timed(|| match backend {
                    Some(backend) => droplets::erode(&mut heights, &settings, context, backend),
                    None => droplets::erode_one_at_a_time(&mut heights, &settings, context),
                })
            });
            anyhow::Ok(balance?.steps as f64 / secs / 1e6)
        };
        let mut plain = Vec::new();
        let mut cpu = Vec::new();
        // The two CPU forms alternate, so that other load on the machine affects both alike.
        for _ in 0..DROPLET_RUNS {
            plain.push(speed(None)?);
            cpu.push(speed(Some(Backend::Cpu))?);
        }
        let plain = median(plain);
        let cpu = median(cpu);
        let compute = median_of(RUNS, || speed(Some(Backend::Gpu(&kernels))))?;
        for (what, speed) in
            [("one at a time", plain), ("CPU kernels on two threads", cpu), ("compute passes", compute)]
        {
            println!("  {what:<58} {speed:>9.1}");
        }
        let target = if radius_samples == 0 { Target::AtLeast(10.0) } else { Target::None };
        print_ratio("CPU kernels over one at a time", cpu / plain, target);
        if !gpu.is_software() {
            print_ratio("compute passes over CPU kernels", compute / cpu, Target::AtLeast(10.0));
        }
    }
    Ok(())
}

fn fluvial_step(uneroded: &Grid) -> anyhow::Result<f64> {
    let mut rivers =
        Rivers::new(Lattice { dims: uneroded.dims(), size_meters: glam::Vec2::splat(ALPINE_METERS) }, None, 1.0);
    let cut = Cut { pull: 0.05, most_samples_drained: f32::MAX, fill_share: 1.0, softness: None, grain: None };
    median_of(RUNS, || {
        let mut heights = uneroded.clone();
        let ((), secs) = timed(|| {
            rivers.route(&heights, None, 0);
            rivers.cut(&mut heights, &cut);
        });
        Ok(secs)
    })
}

fn fastscapelib_step(python: &Path, heights: &Path, side: usize) -> anyhow::Result<f64> {
    let script = root().join("xtask/fastscapelib_step.py");
    let mut command = Command::new(python);
    let output = command
        .arg(script)
        .arg(heights)
        .args([side.to_string(), ALPINE_METERS.to_string()])
        .stderr(Stdio::inherit())
        .output()?;
    String::from_utf8_lossy(&output.stdout).trim().parse().context("fastscapelib gave no time")
}
