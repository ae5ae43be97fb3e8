//! The time from saving a shader to a finished frame, through the real watcher, compared with the unavoidable work.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, ensure};
use talweg_document::{Checked, check_path, templates};
use talweg_gpu::{Binding, Gpu};
use talweg_land::STRIP_BINDINGS;
use talweg_language::Cursor;
use talweg_scene::Edit;
use talweg_session::{Options, Session, Viewport};
use wgpu::BindingResource::{Sampler, TextureView};

use super::render::params_of;
use super::{Target, median, median_of, open, print_ratio, print_time, timed};
use crate::{library, root};

pub const SAVES: usize = 7;
/// The viewport of the editor's window as it opens.
const SIZE_PIXELS: [u32; 2] = [950, 670];

/// A shader's file, a piece of its code, and a replacement with a number in it. The driver caches what it has
/// compiled, even between runs, so each save must be code that it has never seen.
const EDITS: [(&str, &str, &str); 3] = [
    ("elevation.wgsl", "p.pos / wavelength", "p.pos / wavelength + NUMBER"),
    ("colour.wgsl", "s.height / relief", "s.height / relief + NUMBER"),
    ("water.wgsl", "= roughness", "= roughness + NUMBER"),
];

pub struct Rig<'a> {
    gpu: &'a Gpu,
    session: Session,
    viewport: Viewport,
}

/// The time from a save to each stage of its result.
pub struct SaveTimes {
    drawable_secs: f64,
    pub first_frame_secs: f64,
    eroded_secs: f64,
}

pub fn run(gpu: &Gpu) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    templates::create(&library(), "valleys", folder.path())?;
    let mut rig = Rig::watching(gpu, folder.path())?;
    let mut elevation_secs = 0.0;
    for (file, piece, changed) in EDITS {
        println!("\nSaving {file} of valleys; the median of {SAVES} saves");
        let path = folder.path().join(file);
        let mut drawable_secs = Vec::new();
        let mut first_frame_secs = Vec::new();
        let mut eroded_secs = Vec::new();
        let original = std::fs::read_to_string(&path)?;
        ensure!(original.contains(piece), "{file} no longer has `{piece}`");
        let variant = || original.replace(piece, &changed.replace("NUMBER", &fresh_number()));
        for _ in 0..SAVES {
            let times = rig.save(&path, &variant())?;
            drawable_secs.push(times.drawable_secs);
            first_frame_secs.push(times.first_frame_secs);
            eroded_secs.push(times.eroded_secs);
        }
        let first_frame = median(first_frame_secs);
        print_time("save to new land and pipelines, debounce included", median(drawable_secs));
        print_time("save to the first new frame", first_frame);
        print_time("save to the frame with erosion finished", median(eroded_secs));
        for stage in rig.session.status().stages.iter().filter(|stage| !stage.cached) {
            print_time(&format!("  stage `{}` of the last save", stage.name), stage.seconds);
        }
        if file != "elevation.wgsl" {
            print_ratio("first new frame, over an elevation save's", first_frame / elevation_secs, Target::AtMost(1.3));
        } else {
            elevation_secs = first_frame;
            let bare = bare_costs(gpu, variant)?;
            for (what, secs) in ["one pipeline", "one bake", "one frame"].into_iter().zip(bare) {
                print_time(&format!("bare: {what}"), secs);
            }
            print_ratio(
                "first new frame over the bare sum",
                first_frame / bare.iter().sum::<f64>(),
                Target::AtMost(2.0),
            );
        }
    }
    wait_while_refining(gpu)?;
    reopening(gpu)?;
    completion()
}

fn completion() -> anyhow::Result<()> {
    println!("\nA shader of 1,000 lines");
    let function = |n| {
        format!("fn wave_{n}(p: vec2f) -> f32 {{\n    let q = p * 0.{n}1;\n    return noise::simplex2(q.yx);\n}}\n")
    };
    let folder = tempfile::tempdir()?;
    let functions = (0..249).map(function).collect::<String>();
    let path = folder.path().join("elevation.wgsl");
    let text =
        format!("import talweg::noise;\n{functions}fn elevation(p: Point) -> f32 {{\n    return wave_1(p.pos);\n}}\n");
    std::fs::write(&path, &text)?;
    let cursor = Cursor { path: &path, text: &text, byte: text.rfind("ve_1").context("it has no call")? };
    let check = median_of(SAVES, || Ok(timed(|| check_path(&path, &[], &library(), &mut Checked::default())).1))?;
    let complete = median_of(SAVES, || Ok(timed(|| cursor.completions(&mut talweg_platform::files())).1))?;
    print_time("completing a name", complete);
    print_ratio("over checking it", complete / check, Target::AtMost(2.0));
    Ok(())
}

/// Measures the longest that a refining frame goes without looking for input.
fn wait_while_refining(gpu: &Gpu) -> anyhow::Result<()> {
    println!("\nInput that comes while a frame of alpine is being refined");
    let session = open(gpu, &root().join("scenes/alpine"), &[], &Options::batch(&library()))?;
    let drawable = session.status().drawable().context("there is nothing to draw")?;
    let mut viewport = Viewport::new(gpu);
    let mut params = params_of(drawable, SIZE_PIXELS);
    let mut drafts = Vec::new();
    let mut waits = Vec::new();
    for _ in 0..SAVES {
        params.time_secs += 1.0;
        let (drawn, secs) =
            timed(|| viewport.update(drawable, &params, false).map(|_| gpu.finish(gpu.encoder("wait"))));
        drafts.push(drawn?.map(|()| secs)?);
        std::thread::sleep(viewport.refines_in().unwrap_or_default());
        let asked_at = Cell::new(Instant::now());
        let longest = Cell::new(Duration::ZERO);
        let ask = || {
            longest.set(longest.get().max(asked_at.replace(Instant::now()).elapsed()));
            false
        };
        viewport.update_unless(drawable, &params, false, &ask)?;
        gpu.finish(gpu.encoder("wait"))?;
        ask();
        waits.push(longest.get().as_secs_f64());
    }
    let draft = median(drafts);
    let wait = median(waits);
    print_time("the longest wait", wait);
    print_ratio("in drafts", wait / draft, Target::AtMost(1.0));
    Ok(())
}

fn reopening(gpu: &Gpu) -> anyhow::Result<()> {
    println!("\nOpening alpine, to its finished land");
    let mut first_times = Vec::new();
    let mut second_times = Vec::new();
    for _ in 0..SAVES {
        let folder = tempfile::tempdir()?;
        let options = Options { cache_folder: Some(folder.path().to_owned()), ..Options::batch(&library()) };
        for times in [&mut first_times, &mut second_times] {
            let (session, secs) = timed(|| open(gpu, &root().join("scenes/alpine"), &[], &options));
            times.push(session.map(|_| secs)?);
        }
    }
    let first = median(first_times);
    let second = median(second_times);
    print_time("the first time", first);
    print_ratio("again, over the first time", second / first, Target::AtMost(0.25));
    Ok(())
}

pub fn fresh_number() -> String {
    let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
    format!("{:.10}", f64::from(nanos) * 1e-11)
}

impl<'a> Rig<'a> {
    /// Opens a scene as the editor does, and draws it.
    pub fn watching(gpu: &'a Gpu, folder: &Path) -> anyhow::Result<Self> {
        let options = Options { watches: true, is_interactive: true, ..Options::batch(&library()) };
        let mut rig = Self { gpu, session: open(gpu, folder, &[], &options)?, viewport: Viewport::new(gpu) };
        rig.draw()?;
        Ok(rig)
    }

    /// Draws what the editor would, and waits for it.
    fn draw(&mut self) -> anyhow::Result<()> {
        let drawable = self.session.status().drawable().context("there is nothing to draw")?;
        self.viewport.update(drawable, &params_of(drawable, SIZE_PIXELS), true)?;
        Ok(self.gpu.finish(self.gpu.encoder("wait"))?)
    }

    /// Writes `text` to the shader at `path`, and times the session's response.
    pub fn save(&mut self, path: &Path, text: &str) -> anyhow::Result<SaveTimes> {
        let key = |session: &Session| session.status().drawable().map(|drawable| drawable.key);
        let before = key(&self.session);
        let start = Instant::now();
        std::fs::write(path, text)?;
        while key(&self.session) == before {
            ensure!(self.session.poll(Duration::from_secs(60)), "the save was not noticed");
        }
        let drawable_secs = start.elapsed().as_secs_f64();
        self.draw()?;
        let first_frame_secs = start.elapsed().as_secs_f64();
        self.session.settle();
        self.draw()?;
        Ok(SaveTimes { drawable_secs, first_frame_secs, eroded_secs: start.elapsed().as_secs_f64() })
    }
}

/// The seconds of the driver's part of a new elevation pipeline, of a bake, and of a frame. They leave out the watcher,
/// the linker, naga and erosion.
fn bare_costs(gpu: &Gpu, variant: impl Fn() -> String) -> anyhow::Result<[f64; 3]> {
    let folder = tempfile::tempdir()?;
    templates::create(&library(), "valleys", folder.path())?;
    let options = Options { erodes: false, ..Options::batch(&library()) };
    let mut rig = Rig { gpu, session: open(gpu, folder.path(), &[], &options)?, viewport: Viewport::new(gpu) };
    let path = folder.path().join("elevation.wgsl");
    let pipeline = median_of(SAVES, || {
        std::fs::write(&path, variant())?;
        bare_pipeline_secs(gpu, &path)
    })?;
    let mut bakes = Vec::new();
    let mut frames = Vec::new();
    for seed in 10..10 + SAVES {
        let edit = [Edit::field("ground", "seed", &(seed as u32))];
        rig.session.change(|document| document.edit("seed", &edit, None)).map_err(anyhow::Error::msg)?;
        bakes.extend(
            rig.session.settle().stages.iter().filter(|stage| stage.name == "ground").map(|stage| stage.seconds),
        );
        rig.draw()?;
        // The second frame of this land is the one timed, since the first also makes its textures.
        let turn = [Edit::field("sun", "azimuth", &(seed as f32))];
        rig.session.change(|document| document.edit("turn", &turn, None)).map_err(anyhow::Error::msg)?;
        rig.session.settle();
        let (drawn, secs) = timed(|| rig.draw());
        frames.push(drawn.map(|()| secs)?);
    }
    Ok([pipeline, median(bakes), median(frames)])
}

/// Times building a pipeline. It is also dispatched once on dummy data, since some drivers compile only on first use.
fn bare_pipeline_secs(gpu: &Gpu, path: &Path) -> anyhow::Result<f64> {
    let mut checked = Checked::default();
    check_path(path, &[], &library(), &mut checked);
    let (_, program) = checked.programs.pop().context("the shader is broken")?;
    let user = [Binding::Uniform, Binding::Storage, Binding::Sampler, Binding::Sampler, Binding::UnfilteredTexture];
    let groups = [STRIP_BINDINGS, &user];
    let buffers =
        [(); 6].map(|()| gpu.buffer("bare bake", wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE, 1 << 16));
    let buffers = buffers.each_ref().map(wgpu::Buffer::as_entire_binding);
    let sampler = gpu.sampler(Default::default());
    let texture = gpu.texture_of("bare bake", [1, 1], wgpu::TextureFormat::R32Float, &[&[0; 4]]);
    let others = [Sampler(&sampler), Sampler(&sampler), TextureView(&texture)];
    let bound = [
        gpu.bind("bare bake", groups[0], &buffers[..4]),
        gpu.bind("bare bake", groups[1], &[&buffers[4..], &others].concat()),
    ];
    let (finished, secs) = timed(|| {
        let pipeline = gpu.compute_pipeline(&gpu.shader_module("bare bake", program.module), "bake", &groups);
        let mut encoder = gpu.encoder("bare bake");
        let mut pass = talweg_gpu::begin_compute("bare bake", &mut encoder);
        pass.set_pipeline(&pipeline);
        for (group, index) in bound.iter().zip(0..) {
            pass.set_bind_group(index, group, &[]);
        }
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        gpu.finish(encoder)
    });
    Ok(gpu.health().and(finished).map(|()| secs)?)
}
