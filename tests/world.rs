//! The runtime world: entities with several components, parents, models and a camera that rides.

use glam::{Vec2, Vec3Swizzles};
use talweg_gpu::LazyGpu;
use talweg_scene::{Edit, Poses};
use talweg_session::Session;

use crate::support::{GPU, Project, WaterRun, assert_near, elevation, live_session};

/// A walled sea of 100 m, with a level shore in the south. Its wind blows a boat east at 3 m/s.
fn sea_with(entities: &str) -> Project {
    let weather = r#"(name: "sea", sea: (level: 5)), (name: "wind", wind: (velocity: (100, 0), gusts: 0)), (name: "water", simulation: (borders: "walled")),"#;
    let project = Project::small(&elevation("select(0.0, 10.0, p.pos.y > 14.0)"), &format!("{weather} {entities}"));
    project.replace("scene.ron", "resolution: 9", "resolution: 51");
    project
}

fn run_after(session: &mut Session, ticks: usize) -> anyhow::Result<WaterRun> {
    let status = session.settle();
    anyhow::ensure!(!status.simulation.is_empty(), "{:?}", status.diagnostics);
    let mut run = WaterRun::new(&GPU, &status.simulation)?;
    for _ in 0..ticks {
        run.tick()?;
    }
    Ok(run)
}

#[test]
fn a_spring_on_a_floater_pours_where_the_boat_drifts() -> anyhow::Result<()> {
    // The spring is wide enough to reach over the shore, where its water stays long enough to be seen.
    let project = sea_with(
        r#"(name: "tanker", floater: (position: (-30, 8), shape: "boat"), spring: (radius: 12, rate: 0.05)),"#,
    );
    let mut run = run_after(&mut live_session(&project), 1)?;
    let wet_span = |run: &WaterRun| {
        let depths = run.water().snapshot()?.depths;
        let wet: Vec<_> =
            (0..51).filter(|&column| depths.at(column, 34) > 1e-6).map(|column| 2.0 * column as f32 - 50.0).collect();
        anyhow::Ok([wet[0], wet[wet.len() - 1]])
    };
    assert_near(&wet_span(&run)?, &[-36.0, -24.0], 2.1);
    for _ in 0..199 {
        run.tick()?;
    }
    assert_near(&run.water().snapshot()?.poses[0].xz_meters.to_array(), &[30.0, 8.0], 0.1);
    assert_near(&wet_span(&run)?, &[-36.0, 36.0], 4.1);
    assert_near(&[run.water().budget().added], &[1.0], 0.01);
    Ok(())
}

#[test]
fn children_and_a_camera_ride_a_boat_through_any_number_of_parents() -> anyhow::Result<()> {
    let project = sea_with(
        r#"(name: "flag", parent: "mast", model: (position: (0, 1), mesh: "grass", size: 1)),
        (name: "mast", parent: "boat", enabled: false, model: (position: (2, 0))),
        (name: "boat", floater: (position: (-30, -20), shape: "boat")), (name: "logs", floater: (count: 500)),
        (name: "camera", parent: "boat", camera: (azimuth: 270, elevation: 0, distance: 10)),"#,
    );
    let mut session = live_session(&project);
    let mut run = run_after(&mut session, 150)?;
    let frame = run.water_frame()?;
    let poses = run.water().snapshot()?.poses;
    let boat = poses.iter().find(|pose| pose.xz_meters.y < -10.0).unwrap();
    assert_near(&[boat.xz_meters.x, boat.height_meters], &[15.0, 5.0], 0.1);

    let listed: Vec<_> = frame
        .instances
        .iter()
        .flat_map(|all| if let Poses::Listed(poses) = &all.poses { &poses[..] } else { &[] })
        .collect();
    let ahead = Vec2::from_angle(boat.heading_radians);
    assert!(
        matches!(listed[..], [flag] if flag.0.xz_meters.abs_diff_eq(boat.xz_meters + 2.0 * ahead + ahead.perp(), 1e-3)),
        "{listed:?}"
    );
    assert_eq!(listed[0].0.height_meters, boat.height_meters);

    let drawable = session.settle().drawable().unwrap().with_water(&GPU, &frame);
    let eye = drawable.gpu_scene.eye(&drawable.scene.single().unwrap(), [16, 9]);
    assert!(
        eye.position.xz().abs_diff_eq(boat.xz_meters - 10.0 * ahead, 1e-3) && eye.target.y == boat.height_meters,
        "{eye:?}"
    );
    Ok(())
}

#[test]
fn only_floaters_that_carry_something_are_read_back() -> anyhow::Result<()> {
    let project =
        sea_with(r#"(name: "logs", floater: (count: 5000), model: ()), (name: "tanker", floater: (), drain: ()),"#);
    let gpu = talweg_adapters::headless()?;
    let options = talweg_session::Options::batch(&talweg_shader::Library::EMBEDDED);
    let document = talweg_document::Document::open(&project.path("scene.ron"), &[], &options.library);
    let mut session = Session::start(
        &LazyGpu::from(&gpu),
        document,
        &options,
        talweg_engine::Goal::Simulation(Default::default()),
        0.0,
        || {},
    )?;
    let mut run = WaterRun::new(&gpu, &session.settle().simulation)?;
    run.tick()?;
    let before = gpu.bytes_read_back();
    run.tick()?;
    assert_eq!(gpu.bytes_read_back() - before, 48 + 16);
    Ok(())
}

#[test]
fn moving_a_parent_while_playing_moves_its_spring_and_leaves_the_water() -> anyhow::Result<()> {
    let project = sea_with(
        r#"(name: "well", model: (position: (-30, 30))), (name: "spring", parent: "well", spring: (position: (0, 10), radius: 0, rate: 0.01)),"#,
    );
    let mut session = live_session(&project);
    let mut run = run_after(&mut session, 5)?;
    session
        .change(|document| document.edit("move", &[Edit::field("well", "position", &Vec2::new(30.0, 20.0))], None))
        .unwrap();
    run.runtime.follow(&session.settle().simulation)?;
    for _ in 0..5 {
        run.tick()?;
    }
    let depths = run.water().snapshot()?.depths;
    assert_near(&[depths.at(10, 45), depths.at(40, 40)], &[0.005 / 4.0; 2], 2e-4);
    Ok(())
}

#[test]
fn a_model_is_drawn_on_the_land_or_in_the_place_of_a_floaters_shape() {
    let view = r#"(name: "camera", camera: (azimuth: 180, elevation: 90, distance: 5729, field_of_view: 1)),"#;
    let rock = r##"model: (position: (-20, -25), size: 8, colour: "#ff0000", lift: 1)"##;
    let is_red = |picture: &image::RgbImage, x: u32| picture[(x, 25)][0] > picture[(x, 25)][1].saturating_add(40);
    let dry = Project::small(&elevation("20.0"), &format!(r#"{view} (name: "rock", {rock}),"#));
    let picture = dry.render("--size 100x100");
    assert_eq!([30, 60].map(|x| is_red(&picture, x)), [true, false]);
    dry.run("check . --set rock.mesh=rok").fails_saying(&["scene.ron:", "did you mean `rock`"]);

    let picture =
        sea_with(&format!(r#"{view} (name: "raft", floater: (), {rock}),"#)).render("--size 100x100 --time 10");
    assert_eq!([30, 60].map(|x| is_red(&picture, x)), [false, true]);
}

#[test]
fn a_model_follows_a_spline_at_its_speed_and_carries_its_children() {
    let road = r#"(name: "road", enabled: false, spline: (points: [(0, -40), (0, -30), (0, 40)])),"#;
    let cart = r#"(name: "cart", parent: "road", model: (speed: 4, position: (10, 2))), (name: "camera", parent: "cart", camera: ()),"#;
    let project = Project::small(&elevation("0.0"), &format!("{road} {cart}"));
    let mut session = live_session(&project);
    // The cart heads south, so its right is west. After 17.5 s it starts again.
    for (time_secs, z) in [(0.0, -30.0), (5.0, -10.0), (15.0, 30.0), (20.0, -30.0)] {
        session.set_time(time_secs);
        let status = session.settle();
        let mount = status.drawable().unwrap().gpu_scene.camera_mount.unwrap().0;
        assert_near(
            &[mount.position_meters.x, mount.position_meters.z, mount.heading_radians.to_degrees()],
            &[-2.0, z, 90.0],
            0.01,
        );
        assert!(status.look_moves && status.diagnostics.is_empty());
    }
    project.replace("scene.ron", r#"parent: "road", "#, "");
    assert!(project.run("check .").succeeds().stderr.contains("this `speed` does nothing"));
}
