//! A live run outlasts every way of looking at the scene, and is what the editor exports.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use crate::support::lazy_gpu;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use talweg_processes::ProcessSetup;
use talweg_water::WaterSetup;

use glam::Vec2;
use talweg_core::CancelFlag;
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_fields::{FieldId, Grid};
use talweg_render::View;
use talweg_scene::{Brush, Edit, Stroke};
use talweg_session::{BackgroundJob, Moment, Options, Session};
use talweg_session::{Player, PlayerCommand};
use talweg_shader::Library;

use crate::processes::playing::{Playing, rule};
use crate::support::{GPU, Project, elevation, largest_difference, live_session, playback_when, wait_until};

/// A slope with a step of 3 m on it, then a live solver that lifts it 1 m a tick, and a spring.
fn playing() -> Playing {
    let entities = r#"(name: "lift", layer: (), shader: "lift.wgsl"),
        (name: "rise", solver: (steps: 0, dt: 0.1, live: true), shader: "rise.wgsl"),
        (name: "spring", spring: (rate: 30), simulation: (erosion: 9)),
        (name: "steep", mask: ()),
        (name: "camera", camera: ()),
        (name: "prop", parent: "camera", model: ()),
        (name: "export", export: (path: "out.r32")),"#;
    let project = Project::small(&elevation("p.pos.x / 10.0"), entities);
    project.write("lift.wgsl", elevation("p.below + 3.0"));
    project.write("rise.wgsl", rule("height: f32", "s.height = c.below;", "s.height += 1.0;"));
    Playing::of(project)
}

fn export(playing: &mut Playing) -> Grid {
    let (reply, frames) = mpsc::channel();
    playing.send(PlayerCommand::Capture(reply));
    let moment = Moment::of(frames.recv().unwrap());
    let document = playing.session.document();
    let options = Options::batch(&Library::EMBEDDED);
    let job = BackgroundJob { gpu: &GPU, options: &options, cancel: &CancelFlag::default(), progress: &|_, _| {} };
    job.on_own_device(document.path(), |job| job.export(document.snapshot(), &moment)).unwrap();
    playing.project.grid("out.r32")
}

/// Sends the scene's setup to the player, as the editor does. A setup with nothing to simulate would end the run.
fn follow(playing: &mut Playing) {
    let setup = playing.session.settle().simulation.clone();
    assert!(setup.part::<ProcessSetup>().is_some() && setup.part::<WaterSetup>().is_some());
    playing.send(PlayerCommand::Follow(Box::new(setup)));
}

const LOOKS: [fn(&mut Session); 10] = [
    |session| session.stop_after(Some("ground".to_owned())),
    |session| session.set_goal(Goal::Picture(View::Flow)),
    |session| session.stop_after(Some("rise".to_owned())),
    |session| session.stop_after(None),
    |session| session.show_field(Some("steep".to_owned())),
    |session| session.show_field(Some("rise.height".to_owned())),
    |session| session.show_field(None),
    |session| session.set_goal(Goal::Picture(View::Lit)),
    |session| session.look(&[Edit::field("camera", "azimuth", &10.0_f32)]).unwrap(),
    |session| session.change(Document::save).unwrap(),
];

#[test]
fn a_run_that_is_looked_at_in_every_way_ends_as_one_that_is_not() {
    let mut undisturbed = playing();
    undisturbed.play(LOOKS.len() as u32);
    let expected = export(&mut undisturbed);

    let mut watched = playing();
    for look in LOOKS {
        watched.play(1);
        look(&mut watched.session);
        follow(&mut watched);
    }
    assert_eq!(export(&mut watched), expected);

    // At the start of the timeline, all of the run lies ahead.
    watched.send(PlayerCommand::Seek(0.0));
    for look in LOOKS {
        look(&mut watched.session);
        follow(&mut watched);
    }
    watched.send(PlayerCommand::Seek(99.0));
    assert_eq!(export(&mut watched), expected);
}

#[test]
fn the_land_as_of_a_step_has_none_of_the_run_and_going_back_builds_nothing() {
    let mut playing = playing();
    assert_eq!(playing.play(4), 7.0);
    for (step, height) in [(Some("ground"), 0.0), (Some("lift"), 3.0), (None, 7.0)] {
        playing.session.stop_after(step.map(str::to_owned));
        follow(&mut playing);
        assert_eq!(playing.play(0), height);
        let stages = &playing.session.status().stages;
        assert!(stages.iter().filter(|stage| stage.kind != "finish").all(|stage| stage.cached), "{stages:?}");
    }
}

#[test]
fn an_export_has_the_moment_that_is_shown_with_what_was_painted_on_the_way() {
    let mut playing = playing();
    assert_eq!(export(&mut playing), playing.project.export(""));
    playing.play(5);
    let unpainted = export(&mut playing);
    assert_eq!(unpainted, playing.project.export("--time 0.5"));

    let corner = vec![Vec2::splat(50.0)];
    let dab =
        Stroke { tip: Default::default(), brush: Brush::Raise, radius_meters: 5.0, amount: 20.0, path_meters: corner };
    playing.send(PlayerCommand::Paint(FieldId::Member("rise.height".into()), Box::new(dab)));
    assert_eq!(largest_difference(&export(&mut playing), &unpainted), 20.0);
}

#[test]
fn carving_that_has_just_been_kept_is_exported_once() {
    let entities = r#"(name: "spring", spring: (rate: 30), simulation: (erosion: 9)), (name: "export", export: (path: "out.r32")),"#;
    let project = Project::small(&elevation("0.01 * p.pos.y * p.pos.y + 0.1 * p.pos.x"), entities);
    project.replace("scene.ron", "resolution: 9", "resolution: 41");
    let mut playing = Playing::of(project);
    let uncut = export(&mut playing);
    playing.play(60);
    let cut = export(&mut playing);
    assert!(largest_difference(&cut, &uncut) > 0.01);

    let layers = playing.changes().write_in(&playing.project.path("")).unwrap();
    let edits = talweg_session::Changes::edits(playing.session.document().scene(), &layers);
    playing.session.change(|document| document.edit("keep", &edits, None)).unwrap();
    playing.send(PlayerCommand::CarvingKept { revision: playing.session.revision(), file: layers[0].file.clone() });
    assert!(largest_difference(&export(&mut playing), &cut) < 1e-4);
}

#[test]
fn a_speed_that_the_device_cannot_keep_up_with_skips_frames_and_their_checkpoints() {
    let entities = r#"(name: "spring", spring: (), simulation: (step: 0.001)),"#;
    let project = Project::small(&elevation("p.pos.x / 10.0"), entities);
    let player = Player::start(&GPU, live_session(&project).settle().simulation.clone(), || {});
    playback_when(&player, |_| true);
    let start = Instant::now();
    player.send(PlayerCommand::Pace(100.0));
    let mut frames = 0;
    while start.elapsed() < Duration::from_secs(3) {
        frames += u32::from(player.latest().is_some());
        std::thread::sleep(Duration::from_millis(1));
    }
    // A busy machine can only make the frames fewer.
    let least_interval_secs = if GPU.is_software() { 1.5 } else { 0.06 };
    assert!(f64::from(frames) <= 1.0 + start.elapsed().as_secs_f64() / least_interval_secs, "{frames}");
    player.send(PlayerCommand::Pace(0.0));
    let last = playback_when(&player, |playback| playback.frame.time_secs > 0.0);
    assert!(last.checkpoints_secs.len() <= frames as usize + 2);
}

#[test]
fn land_from_the_cache_on_disk_has_its_thumbnails() {
    let slow = r#"(name: "rain", droplets: (droplets: 400000)),"#;
    let project = Project::small(&elevation("p.pos.x"), slow);
    project.replace("scene.ron", "resolution: 9", "resolution: 65");
    let open = |is_interactive| {
        let cache_folder = Some(project.path("cache"));
        let backend = talweg_graph::Backend::Cpu;
        let options = Options { is_interactive, cache_folder, backend, ..Options::batch(&Library::EMBEDDED) };
        let document = Document::open(&project.path("scene.ron"), &[], &options.library);
        let mut session =
            Session::start(&lazy_gpu(), document, &options, Goal::Picture(View::Lit), 0.0, || {}).unwrap();
        // A second request for the same land must not lose the thumbnails either.
        session.settle();
        let was_built = session.status().stages.iter().any(|stage| stage.name == "rain" && !stage.cached);
        session.set_goal(Goal::Picture(View::Clay));
        wait_until(&mut session, Session::is_settled);
        (was_built, Vec::from_iter(session.status().stages.iter().filter_map(|stage| stage.thumbnail.clone())))
    };
    assert_eq!(open(false), (true, Vec::new()));
    let (_, thumbnails) = open(true);
    assert_eq!(thumbnails.len(), 2);
    assert_eq!(open(true), (false, thumbnails));
}
