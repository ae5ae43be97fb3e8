//! A storm of saves through the real watcher, in every editor's style.

use std::fs;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use talweg_document::Document;
use talweg_engine::Goal;
use talweg_gpu::LazyGpu;
use talweg_render::{FrameParams, Quality, View};
use talweg_session::{Options, Session, Viewport};
use talweg_shader::Library;

use super::{Dice, is_soaking, rounds};
use crate::support::{Project, elevation, wait_until};

const NAME: &str = "elevation.wgsl";

fn save(project: &Project, text: &str, dice: &mut Dice) -> std::io::Result<()> {
    let path = project.path(NAME);
    match dice.below(6) {
        0 => return fs::write(project.path("new"), text).and_then(|()| fs::rename(project.path("new"), path)),
        1 => fs::rename(&path, project.path("backup~"))?,
        2 => fs::remove_file(&path)?,
        3 => fs::write(&path, "")?,
        4 => return fs::write(path, format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        _ => {}
    }
    sleep(Duration::from_millis(dice.below(20) as u64));
    fs::write(path, text)
}

/// This process's resident memory, or 0 where the system does not report it.
fn resident_mebibytes() -> usize {
    let pages =
        fs::read_to_string("/proc/self/statm").ok().and_then(|text| text.split(' ').nth(1)?.parse::<usize>().ok());
    pages.unwrap_or(0) / 256
}

#[test]
fn the_last_save_always_wins_and_memory_and_gpu_objects_level_off() {
    let shader = |number: usize| elevation(&format!("{number}.0 + sin(p.pos.x) * p.uv.y"));
    let project = Project::small(&shader(0), r#"(name: "rain", droplets: (droplets: 60000, deepest_cut: 0.001)),"#);
    project.replace("scene.ron", "resolution: 9", "resolution: 129");
    let instance = talweg_adapters::instance();
    let options = Options { watches: true, is_interactive: true, ..Options::batch(&Library::EMBEDDED) };
    let gpu = talweg_adapters::open(&instance, None, |limits| limits).unwrap();
    let document = Document::open(&project.path("scene.ron"), &[], &options.library);
    let mut session =
        Session::start(&LazyGpu::from(&gpu), document, &options, Goal::Picture(View::Lit), 0.0, || {}).unwrap();
    let params = FrameParams {
        camera: Default::default(),
        size_pixels: [64, 64],
        time_secs: 0.0,
        view: View::Lit,
        quality: Quality::Full,
    };
    let mut viewport = Viewport::new(&gpu);
    let mut dice = Dice(1);
    let mut readings = Vec::new();
    let mut during_erosion = 0;
    let mut shown_lands = Vec::new();

    for number in 1..=rounds(60, 1000) {
        let is_checked = number % 10 == 0;
        let text = match dice.below(27) {
            0..5 if !is_checked => shader(number).replace("return", "retrun"),
            5..10 if !is_checked => shader(number).replace("sin(p.pos.x)", "sqrt(p.pos.x)"),
            _ => shader(number),
        };
        let is_eroding = |session: &Session| session.progress().is_some_and(|(step, _)| step == "rain");
        if number % 10 == 1 {
            project.write(NAME, shader(number).replace("uv.y", "uv.x"));
            let builds = session.status().build_number;
            wait_until(&mut session, |session| is_eroding(session) || session.status().build_number > builds);
        }
        during_erosion += usize::from(is_eroding(&session));
        save(&project, &text, &mut dice).unwrap();
        sleep(Duration::from_millis(*dice.pick(&[0, 0, 30, 150, 300])));
        session.poll(Duration::ZERO);
        if is_checked {
            let shows_it = |drawable: &talweg_engine::Drawable| {
                (drawable.gpu_scene.ground.land.heights.read_back().mean() - number as f64).abs() < 0.5
            };
            wait_until(&mut session, |session| {
                session.is_settled() && !session.status().is_broken && session.status().drawable().is_some_and(shows_it)
            });
            shown_lands
                .push(Arc::downgrade(session.status().drawable().unwrap().gpu_scene.ground.land.heights.read_back()));
            viewport.update(session.status().drawable().unwrap(), &params, false).unwrap();
            gpu.finish(gpu.encoder("wait")).unwrap();
            let hub = instance.generate_report().unwrap().hub;
            let objects = [
                hub.buffers,
                hub.textures,
                hub.texture_views,
                hub.bind_groups,
                hub.compute_pipelines,
                hub.render_pipelines,
                hub.shader_modules,
            ];
            readings.push([objects.iter().map(|registry| registry.num_kept_from_user).sum(), resident_mebibytes()]);
        }
    }
    let (earlier, later) = readings.split_at(readings.len() / 2);
    let most = |readings: &[[usize; 2]], which: usize| readings.iter().map(|reading| reading[which]).max().unwrap();
    let [objects, mebibytes] = [0, 1].map(|which| (most(earlier, which), most(later, which)));
    println!(
        "{during_erosion} saves came during erosion. In each half: {objects:?} GPU objects, and {mebibytes:?} MiB."
    );
    assert!(objects.0 > 0 && objects.1 <= objects.0 + 4, "{readings:?}");
    assert!(during_erosion > 0);
    assert_eq!(
        shown_lands.iter().filter(|land| land.strong_count() > 0).count(),
        1,
        "only the last land is still held"
    );
    // Only a soak has the process to itself.
    if is_soaking() {
        assert!(mebibytes.0 > 0 || !cfg!(target_os = "linux"));
        assert!(mebibytes.1 * 10 <= mebibytes.0 * 11, "{readings:?}");
    }
}
