//! Running water in scenes: from the command line, and live as the editor has it.

mod answers;
mod delivery;
mod momentum;
mod tank;

use std::sync::mpsc;

use glam::Vec2;
use talweg_document::Document;
use talweg_gpu::LazyGpu;
use talweg_render::Scenery;
use talweg_runtime::{RuntimeSetup, RuntimeWorld};
use talweg_scene::{Brush, Change, Edit, Stroke};
use talweg_scene_file::SceneFile;
use talweg_session::{Changes, Playback, Player, PlayerCommand, Session};

use crate::support::{
    GPU, PATIENCE, Project, WaterRun, assert_near, elevation, glowing, largest_difference, live_session, playback_when,
    scene_of, stage,
};

/// A valley of 100 m that falls to the east, with a spring at its head.
fn valley(more: &str) -> Project {
    let entities = format!(
        r#"(name: "dam", sculpt: ()), (name: "spring", spring: (position: (-35, 0), radius: 3, rate: 8)), {more}"#
    );
    let project =
        Project::small(&elevation("0.01 * p.pos.y * p.pos.y - 0.05 * p.pos.x + max(-40.0 - p.pos.x, 0.0)"), &entities);
    project.replace("scene.ron", "resolution: 9", "resolution: 41");
    project
}

fn setup(session: &mut Session) -> RuntimeSetup {
    session.settle().simulation.clone()
}

/// The state of a player that has been paused, once two reports in a row agree on it.
fn paused(player: &Player) -> Playback {
    let report = || {
        player.send(PlayerCommand::Pace(0.0));
        playback_when(player, |_| true)
    };
    let mut last = report();
    loop {
        let next = report();
        if next.budgets == last.budgets {
            return next;
        }
        last = next;
    }
}

fn secs(playback: &Playback) -> f64 {
    playback.budgets.last().map_or(0.0, |(secs, _)| *secs)
}

#[test]
fn simulate_reports_a_budget_that_closes_and_writes_the_depths_that_it_holds() {
    let project = valley(r#"(name: "water", simulation: (evaporation: 500)),"#);
    let build = project.run("simulate . --seconds 60 -o depth.r32 --map water --json").succeeds().json();
    let [added, drained, evaporated, held] =
        ["added", "drained", "evaporated", "held"].map(|key| build["water"][key].as_f64().unwrap());
    assert!(drained > 0.0 && evaporated > 0.0 && stage(&build, "simulate")["ticks"] == 600, "{build}");
    assert_near(
        &[added, drained + evaporated + held, project.grid("depth.r32").sum() * 6.25],
        &[480.0, 480.0, held],
        0.01,
    );
}

#[test]
fn simulate_refuses_bad_times_and_maps() {
    let project = valley("");
    assert_eq!(project.run("simulate . --seconds=-1").code, Some(2));
    project.run("simulate . --seconds 1e9").fails_saying(&["limit is 10000000"]);
    project.run("simulate . --seconds 1 -o x.r32 --map watr").fails_saying(&["did you mean `water`"]);
}

#[test]
fn rivers_and_lakes_can_start_filled_and_that_counts_as_added() {
    let project = valley(r#"(name: "water", simulation: (start_filled: true)),"#);
    project.replace("scene.ron", "sculpt: ()", r#"sculpt: (strokes: [("raise", 8, 0.6, (0, -50, 0, 50))])"#);
    let build = project.run("simulate . --seconds 0 -o depth.r32 --map water --json").succeeds().json();
    let depths = project.grid("depth.r32");
    assert!(depths.at(16, 20) > 1.5 && depths.at(32, 20) > 0.1 && depths.at(32, 5) == 0.0, "{:?}", depths.row(20));
    assert_eq!(build["water"]["added"], build["water"]["held"]);

    // An export has the starting water too: in its maps, and as a second object beside the mesh.
    assert!(largest_difference(&project.export("--map water"), &depths) < 1e-4);
    project.run("export . -o land.glb").succeeds();
    let (document, buffers, _) = gltf::import(project.path("land.glb")).unwrap();
    let water = document.meshes().nth(1).unwrap().primitives().next().unwrap();
    let mut positions = water.reader(|buffer| Some(&buffers[buffer.index()])).read_positions().unwrap();
    let over_lake = positions.find(|&[x, _, z]| (x + 10.0).abs() + z.abs() < 0.1).unwrap();
    assert_near(&[over_lake[1]], &[project.export("").at(16, 20) + depths.at(16, 20)], 1e-3);
}

#[test]
fn playing_at_any_pace_gives_the_bytes_of_simulate_and_keep_is_one_edit_that_saves_and_exports() {
    let project =
        valley(r#"(name: "wind", wind: ()), (name: "shower", rain_cloud: (radius: 30)), (name: "log", floater: ()),"#);
    let mut session = live_session(&project);
    let before = project.export("");
    let player = Player::start(&GPU, setup(&mut session), || {});
    player.send(PlayerCommand::Pace(20.0));
    playback_when(&player, |playback| secs(playback) > 20.0);
    player.send(PlayerCommand::Pace(0.0));
    for _ in 0..3 {
        player.send(PlayerCommand::Step);
    }
    let (reply, changes) = mpsc::channel();
    player.send(PlayerCommand::KeepCarving(reply));
    let changes = changes.recv().unwrap();
    assert!(!session.document().has_unsaved_edits() && changes.shifts_meters.range().0 < -0.01);

    let layers = changes.write_in(&project.path("")).unwrap();
    let (end_secs, budget) = *paused(&player).budgets.last().unwrap();
    let build = project.run(&format!("simulate . --seconds {end_secs} -o simulated.r32 --json")).succeeds().json();
    assert_eq!(build["water"]["held"], budget.held);
    session.change(|document| document.edit("keep", &Changes::edits(document.scene(), &layers), None)).unwrap();
    session.change(Document::save).unwrap();
    assert_eq!(largest_difference(&project.export(""), &project.grid("simulated.r32")), 0.0);

    // The change is in the land now, and is not applied twice.
    player.send(PlayerCommand::CarvingKept { revision: session.revision(), file: layers[0].file.clone() });
    player.send(PlayerCommand::Follow(Box::new(setup(&mut session))));
    let (reply, changes) = mpsc::channel();
    player.send(PlayerCommand::KeepCarving(reply));
    assert_eq!(changes.recv().unwrap().shifts_meters.range(), (0.0, 0.0));
    session.change(Document::undo).unwrap();
    assert_eq!(**session.settle().drawable().unwrap().gpu_scene.ground.land.heights.read_back(), before);
    player.send(PlayerCommand::Reset);
    playback_when(&player, |playback| playback.budgets == [Default::default()]);
}

const WITHOUT_MOMENTUM: &str = r#"(name: "water", simulation: (momentum: false)),"#;

fn carving_of(player: &Player) -> Result<Changes, mpsc::RecvError> {
    let (reply, changes) = mpsc::channel();
    player.send(PlayerCommand::KeepCarving(reply));
    changes.recv()
}

#[test]
fn the_water_keeps_its_carving_when_keep_cannot_write_it() {
    let project = valley(WITHOUT_MOMENTUM);
    let mut session = live_session(&project);
    let player = Player::start(&GPU, setup(&mut session), || {});
    for _ in 0..100 {
        player.send(PlayerCommand::Step);
    }
    let carved = carving_of(&player).unwrap();
    assert!(carved.shifts_meters.range().0 < -0.01 && carved.write_in(&project.path("scene.ron")).is_err());
    session.change(|document| document.edit("sea", &[Edit::field("ground", "normalise", &30.0_f32)], None)).unwrap();
    player.send(PlayerCommand::Follow(Box::new(setup(&mut session))));
    assert_eq!(carving_of(&player).unwrap().shifts_meters, carved.shifts_meters);
}

#[test]
fn the_water_keeps_its_carving_when_keep_is_undone_before_it_is_built() {
    let project = valley(WITHOUT_MOMENTUM);
    let mut session = live_session(&project);
    let player = Player::start(&GPU, setup(&mut session), || {});
    for _ in 0..100 {
        player.send(PlayerCommand::Step);
    }
    let carved = carving_of(&player).unwrap();
    let layers = carved.write_in(&project.path("")).unwrap();
    session.change(|document| document.edit("keep", &Changes::edits(document.scene(), &layers), None)).unwrap();
    player.send(PlayerCommand::CarvingKept { revision: session.revision(), file: layers[0].file.clone() });
    session.change(Document::undo).unwrap();
    session.change(|document| document.edit("lift", &[Edit::field("ground", "normalise", &30.0_f32)], None)).unwrap();
    player.send(PlayerCommand::Follow(Box::new(setup(&mut session))));
    assert!(
        carved.shifts_meters.range().0 < -0.01 && carving_of(&player).unwrap().shifts_meters == carved.shifts_meters
    );
}

#[test]
fn the_flow_that_simulate_writes_is_that_of_the_carved_land() {
    let project = valley(r#"(name: "water", simulation: (erosion: 10)),"#);
    project.run("simulate . --seconds 60 -o flow.r32 --map flow").succeeds();
    project.run("simulate . --seconds 60 -o carved.r32").succeeds();
    assert_ne!(project.grid("flow.r32"), project.export("--map flow"));
    project.replace(
        "scene.ron",
        r#"(name: "water""#,
        r#"(name: "carved", heightmap: (file: "carved.r32", size: 100)), (name: "water""#,
    );
    assert_eq!(project.grid("flow.r32"), project.export("--map flow"));
}

#[test]
fn water_runs_again_after_the_device_has_refused_it() {
    // Buffers for 257 samples a side do not fit this device, and those for 41 do.
    let limit = |limits| wgpu::Limits { max_storage_buffer_binding_size: 1 << 19, ..limits };
    let project = valley("");
    let gpu = talweg_adapters::open(&talweg_adapters::instance(), None, limit).unwrap();
    let options = talweg_session::Options::batch(&talweg_shader::Library::EMBEDDED);
    let document = Document::open(&project.path("scene.ron"), &[], &options.library);
    let mut session = Session::start(
        &LazyGpu::from(&gpu),
        document,
        &options,
        talweg_engine::Goal::Simulation(Default::default()),
        0.0,
        || {},
    )
    .unwrap();
    let player = Player::start(&gpu, setup(&mut session), || {});
    for (side, is_refused) in [(257, true), (41, false), (257, true), (41, false)] {
        let edit = Edit::field("terrain", "resolution", &glam::UVec2::splat(side));
        session.change(|document| document.edit("resolution", &[edit], None)).unwrap();
        player.send(PlayerCommand::Follow(Box::new(setup(&mut session))));
        player.send(PlayerCommand::Step);
        playback_when(&player, |playback| if is_refused { playback.failure.is_some() } else { secs(playback) > 0.0 });
    }
}

#[test]
fn a_dam_a_moved_spring_and_a_saved_shader_take_effect_without_draining_the_water() {
    let project = valley(r#"(name: "water", simulation: (erosion: 0)),"#);
    let mut session = live_session(&project);
    let mut run = WaterRun::new(&GPU, &setup(&mut session)).unwrap();
    let mut carry_on = |setup: RuntimeSetup, ticks: usize| {
        let held = run.water().budget().held;
        run.runtime.follow(&setup).unwrap();
        assert_eq!(run.water().budget().held, held);
        for _ in 0..ticks {
            run.tick().unwrap();
        }
        run.water().snapshot().unwrap().depths
    };
    let running = carry_on(setup(&mut session), 400);

    let path_meters = vec![Vec2::new(10.0, -50.0), Vec2::new(10.0, 50.0)];
    let dam = Stroke { tip: Default::default(), brush: Brush::Raise, radius_meters: 8.0, amount: 2.0, path_meters };
    session
        .change(|document| document.edit("dam", &[Edit::new("dam", Change::Push("strokes", dam.to_value()))], None))
        .unwrap();
    assert!(carry_on(setup(&mut session), 600).at(20, 20) > running.at(20, 20) + 0.5);

    session
        .change(|document| document.edit("move", &[Edit::field("spring", "position", &Vec2::new(35.0, 30.0))], None))
        .unwrap();
    assert!(carry_on(setup(&mut session), 20).at(34, 32) > 0.05);

    let stale = setup(&mut session);
    project.replace("elevation.wgsl", "return ", "return 1.0 + ");
    while setup(&mut session).is_same_as(&stale) {
        session.poll(PATIENCE);
    }
    carry_on(setup(&mut session), 1);
}

#[test]
fn shaders_are_given_the_waters_depth_and_velocity_and_the_grounds_wetness() {
    let view = r#"(name: "sea", sea: (level: -99), shader: "water.wgsl"), (name: "sky", sky: (intensity: 0, ambient: 1)),
        (name: "sun", enabled: false, sun: ()), (name: "shower", rain_cloud: (position: (0, 35), radius: 12, rain: 600, clearance: 9000)),
        (name: "camera", camera: (azimuth: 180, elevation: 90, distance: 5729, field_of_view: 1, tone_mapping: "none")),"#;
    let project = valley(view);
    project.replace("scene.ron", "resolution: 41)", r#"resolution: 41), shader: "colour.wgsl""#);
    project.write("colour.wgsl", glowing("vec3f(0.0, 0.0, step(0.01, s.wetness))"));
    let tint = "vec3f(step(1.0, w.velocity.x), step(0.15, w.depth) * step(w.depth, 2.0), 0.0)";
    project.write(
        "water.wgsl",
        format!(
            "fn water(w: WaterPoint) -> Water {{ var s = clear_water(); s.opacity = 1.0; s.tint = {tint}; return s; }}"
        ),
    );
    let [dry, wet] = [0, 40].map(|time| project.render(&format!("--size 100x100 --time {time}")));
    let bright = |picture: &image::RgbImage, y: u32| picture[(50, y)].0.map(|level| level > 200);
    assert_eq!([bright(&dry, 50), bright(&dry, 85), bright(&wet, 15)], [[false; 3]; 3]);
    assert_eq!([bright(&wet, 50), bright(&wet, 85)], [[true, true, false], [false, false, true]]);

    // What is above a stream hides it.
    let cloud = project.render("--size 100x100 --time 40 --set shower.position=0 --set shower.clearance=20")[(50, 50)];
    assert!(cloud.0.iter().all(|&level| level > 150), "{cloud:?}");
}

#[test]
fn a_frame_of_a_sequence_is_the_picture_of_its_moment() {
    let project = valley(r#"(name: "water", simulation: (erosion: 10)), (name: "sun", enabled: false, sun: ()),"#);
    project.run("render . -o frame.png --size 96x64 --time 0..120 --frames 2").succeeds();
    assert!(project.picture("frame_0001.png") == project.render("--size 96x64 --time 60"));
}

#[test]
fn the_wind_carries_showers_and_clouds_and_the_sun_follows_the_day() {
    let entities = r#"(name: "wind", wind: (velocity: (3, -4), gusts: 0)), (name: "shower", rain_cloud: ()),
        (name: "clouds", clouds: ()), (name: "day", daylight: (hour: 6, day_length: 240, latitude: 30)),"#;
    let (_, scene) =
        SceneFile::parse("scene.ron".as_ref(), scene_of(entities).as_bytes(), &talweg_platform::storage()).unwrap();
    let mut runtime = RuntimeWorld::spawn(&scene);
    let tick = runtime.run_systems(0.0, glam::DVec2::new(700.0, -40.0));
    assert_eq!(
        (tick.wind_meters_per_sec, tick.sources[0].centre_meters),
        (Vec2::new(3.0, -4.0), Vec2::new(-500.0, -40.0))
    );
    assert_eq!(Scenery::of(&runtime.entities).clouds.unwrap().wind_meters_per_sec, Vec2::new(13.0, -4.0));
    for (time_secs, azimuth, elevation) in [(0.0, 90.0, 0.0), (60.0, 180.0, 60.0), (120.0, 270.0, 0.0)] {
        runtime.run_systems(time_secs, glam::DVec2::ZERO);
        let sun = Scenery::of(&runtime.entities).sun.unwrap();
        assert_near(&[sun.azimuth_degrees.rem_euclid(360.0), sun.elevation_degrees], &[azimuth, elevation], 0.01);
    }
}
