//! The cost of saving a solid, and of displacing a cliff.

use std::path::Path;

use anyhow::Context;
use talweg_document::templates;
use talweg_gpu::Gpu;
use talweg_session::Options;

use super::live_loop::{Rig, SAVES};
use super::render::{params_of, time_phases};
use super::{Target, median_of, open, print_ratio, print_time};
use crate::{library, root};

pub fn run(gpu: &Gpu) -> anyhow::Result<()> {
    saves(gpu)?;
    displaced_cliff(gpu)
}

fn saves(gpu: &Gpu) -> anyhow::Result<()> {
    println!(
        "\nSaving the starter solid, a cube a quarter as wide as valleys; the median of {SAVES} saves, to the first frame"
    );
    let elevation_secs = save_secs(gpu, None, "elevation.wgsl", "p.pos / wavelength")?;
    print_time("elevation.wgsl, with no solid", elevation_secs);
    let [coarse, fine] = [128, 256].map(|cells| save_secs(gpu, Some(cells), "rock.wgsl", "0.38 * p.size"));
    let coarse_secs = coarse?;
    print_time("128 cells a side", coarse_secs);
    print_ratio("over the elevation's", coarse_secs / elevation_secs, Target::AtMost(2.0));
    print_ratio("256 cells over 128", fine? / coarse_secs, Target::AtMost(5.0));
    Ok(())
}

/// Each save adds a new, small number to `piece` of `file`.
fn save_secs(gpu: &Gpu, cells: Option<u32>, file: &str, piece: &str) -> anyhow::Result<f64> {
    let folder = tempfile::tempdir()?;
    templates::create(&library(), "valleys", folder.path())?;
    if let Some(cells) = cells {
        std::fs::copy(root().join("shaders/starters/solid.wgsl"), folder.path().join("rock.wgsl"))?;
        let rock = format!(r#"(name: "rock", solid: (size: (25, 25, 25), cells: {cells}), shader: "rock.wgsl"),"#);
        replace_in(&folder.path().join("scene.ron"), "entities: [", &format!("entities: [{rock}"))?;
    }
    let mut rig = Rig::watching(gpu, folder.path())?;
    let path = folder.path().join(file);
    let original = std::fs::read_to_string(&path)?;
    let variant = || original.replace(piece, &format!("{piece} + {}", super::live_loop::fresh_number()));
    median_of(SAVES, || Ok(rig.save(&path, &variant())?.first_frame_secs))
}

fn replace_in(path: &Path, old: &str, new: &str) -> anyhow::Result<()> {
    let text = std::fs::read_to_string(path)?;
    anyhow::ensure!(text.contains(old), "{} no longer has `{old}`", path.display());
    Ok(std::fs::write(path, text.replace(old, new))?)
}

fn displaced_cliff(gpu: &Gpu) -> anyhow::Result<()> {
    println!("\nA frame of sea-cave at 1280x720, at the foot of its cliff");
    let folder = tempfile::tempdir()?;
    templates::create(&library(), "sea-cave", folder.path())?;
    let frame_secs = || {
        let session = open(gpu, folder.path(), &[], &Options::batch(&library()))?;
        let drawable = session.status().drawable().context("sea-cave did not build")?;
        anyhow::Ok(time_phases(gpu, drawable, &params_of(drawable, [1280, 720]))?.iter().sum::<f64>())
    };
    let displaced_secs = frame_secs()?;
    replace_in(&folder.path().join("colour.wgsl"), "paint.displacement =", "// ")?;
    let plain_secs = frame_secs()?;
    print_time("with no displacement in its colour shader", plain_secs);
    print_ratio("displaced, over that", displaced_secs / plain_secs, Target::AtMost(1.5));
    Ok(())
}
