//! What playing a live template reads back from the GPU, with a session and a player joined as the editor joins them.

use std::time::Duration;

use anyhow::{Context, ensure};
use talweg_document::{Document, templates};
use talweg_engine::Goal;
use talweg_gpu::{Gpu, LazyGpu};
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_session::{Options, Player, PlayerCommand, Session};

use super::{Target, print_ratio, print_time, timed};
use crate::library;

const WARM_UP_FRAMES: usize = 3;
const FRAMES: usize = 12;

pub fn run(gpu: &Gpu) -> anyhow::Result<()> {
    println!("\nPlaying a live template; the mean of {FRAMES} frames");
    for (template, process) in [("lava", "lava"), ("flock", "birds")] {
        for side in [257, 1025] {
            let (bytes, secs) = play(gpu, template, process, side)?;
            print_time(&format!("a frame of {template} at {side}"), secs);
            print_ratio("bytes read back by it", bytes, Target::AtMost(1024.0));
        }
    }
    Ok(())
}

/// The bytes and the seconds of a frame.
fn play(gpu: &Gpu, template: &str, process: &str, side: u32) -> anyhow::Result<(f64, f64)> {
    let folder = tempfile::tempdir()?;
    let path = templates::create(&library(), template, folder.path())?;
    let settings = [format!("terrain.resolution={side}"), format!("{process}.steps=10")];
    let settings =
        settings.iter().map(|text| text.parse()).collect::<Result<Vec<_>, _>>().map_err(anyhow::Error::msg)?;
    let options = Options { is_interactive: true, ..Options::batch(&library()) };
    let document = Document::open(&path, &settings, &options.library);
    let mut session = Session::start(&LazyGpu::from(gpu), document, &options, Goal::Picture(View::Lit), 0.0, || {})?;
    let player = Player::start(gpu, session.settle().simulation.clone(), || {});
    player.send(PlayerCommand::Pace(1.0));

    let mut renderer = Renderer::new(gpu);
    let mut show_frames = |count: usize| {
        for _ in 0..count {
            let playback = loop {
                match player.latest() {
                    Some(playback) => break playback,
                    None => std::thread::sleep(Duration::from_millis(1)),
                }
            };
            ensure!(playback.failure.is_none() && playback.frame.fault.is_none(), "{template} has stopped");
            session.show_frame(&playback.frame);
            let drawable = session.settle().drawable().with_context(|| format!("{template} did not build"))?;
            let camera = drawable.scene.single().unwrap_or_default();
            let time_secs = playback.frame.time_secs;
            let params =
                FrameParams { camera, size_pixels: [320, 180], time_secs, view: View::Lit, quality: Quality::Draft };
            renderer.draw(&drawable.gpu_scene, &params, 0, None)?;
        }
        Ok(())
    };
    show_frames(WARM_UP_FRAMES)?;
    let read_before = gpu.bytes_read_back();
    let (outcome, secs) = timed(|| show_frames(FRAMES));
    outcome?;
    Ok(((gpu.bytes_read_back() - read_before) as f64 / FRAMES as f64, secs / FRAMES as f64))
}
