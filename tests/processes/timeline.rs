//! Going back through checkpoints, and painting into what is live.

use glam::Vec2;
use talweg_core::CancelFlag;
use talweg_fields::FieldId;
use talweg_graph::Context;
use talweg_runtime::{FrameUse, Runtime, Timeline};
use talweg_scene::{Brush, Stroke};
use talweg_session::PlayerCommand;
use talweg_water::{RunningWater, WaterFrame};

use super::playing::{Playing, rule};
use super::{agents, project};
use crate::support::{GPU, lazy_gpu, live_session};

fn rising(meters: &str) -> String {
    rule("height: f32, count: u32", "s.count = 0x7654321u;", &format!("s.height += {meters};"))
}

fn dab(field: &str, brush: Brush, amount: f32, x: f32) -> PlayerCommand {
    let stroke =
        Stroke { tip: Default::default(), brush, radius_meters: 10.0, amount, path_meters: vec![Vec2::new(x, 0.0)] };
    PlayerCommand::Paint(FieldId::Member(field.into()), Box::new(stroke))
}

#[test]
fn scrubbing_goes_back_and_forth_and_playing_from_the_past_replaces_the_future() {
    let mut playing = Playing::new("solver: (steps: 0, live: true)", &rising("1.0"));
    playing.play(6);
    let mut seek = |time_secs| {
        playing.send(PlayerCommand::Seek(time_secs));
        (playing.playback.frame.time_secs, playing.play(0))
    };
    assert_eq!([2.2, 0.0, 99.0, 3.0].map(&mut seek), [(2.0, 2.0), (0.0, 0.0), (6.0, 6.0), (3.0, 3.0)]);

    // A checkpoint from before a save goes on under the new rule.
    playing.save("it.wgsl", &rising("10.0"));
    playing.send(PlayerCommand::Seek(2.0));
    assert_eq!((playing.play(1), &playing.playback.checkpoints_secs), (12.0, &vec![0.0, 1.0, 2.0]));
    assert_eq!(playing.playback.totals["it.height"].last(), Some(&[3.0, 12.0 * 81.0]));

    playing.save("elevation.wgsl", &crate::support::elevation("100.0"));
    assert_eq!(playing.playback.checkpoints_secs, [0.0; 0]);
}

#[test]
fn water_and_processes_replay_from_a_checkpoint_to_the_same_bytes_within_the_budget() -> anyhow::Result<()> {
    let project = project(
        r#"solver: (steps: 0, dt: 0.3, live: true), spring: (rate: 30), floater: (size: 0.1), simulation: (momentum: true, erosion: 9)"#,
        &rule("height: f32", "s.height = c.below;", "s.height += 0.1 * water_at(c.pos).depth;"),
    );
    let mut runtime = Runtime::new(&GPU, &live_session(&project).settle().simulation)?;
    let context = Context {
        gpu: &lazy_gpu(),
        clock: talweg_platform::CLOCK,
        cancel: &CancelFlag::default(),
        progress: &|_, _| {},
    };
    let budget_bytes = 30_000;
    let end_secs = 20.0;
    let mut timeline = Timeline::new(budget_bytes);
    while runtime.time_secs() < end_secs - 0.05 {
        timeline.record(&mut runtime)?;
        runtime.run_until(runtime.next_tick_secs(), None, context)?;
        assert!(timeline.size_bytes() <= budget_bytes);
    }
    let times = timeline.times_secs();
    assert!(times.len() >= 4 && times[0] == 0.0 && times.windows(2).all(|pair| pair[1] - pair[0] < 8.0), "{times:?}");

    let outcome = |runtime: &mut Runtime| {
        let frame = runtime.frame(FrameUse::Still, None)?;
        let heights = frame.part::<WaterFrame>().map(|frame| frame.land.heights.clone());
        let water = runtime.part::<RunningWater>().expect("the scene has water");
        let snapshot = water.water.snapshot()?;
        anyhow::Ok((heights, water.budget(), (snapshot.depths, snapshot.shifts, snapshot.loads, snapshot.poses)))
    };
    let first = outcome(&mut runtime)?;
    for time_secs in [9.0, 0.0] {
        timeline.seek(&mut runtime, time_secs)?;
        assert!(runtime.time_secs() < 15.0 && outcome(&mut runtime)? != first);
        runtime.run_until(end_secs, None, context)?;
        assert_eq!(outcome(&mut runtime)?, first);
    }

    let mut too_small = Timeline::new(100);
    too_small.record(&mut runtime)?;
    assert_eq!(too_small.times_secs(), [0.0; 0]);
    Ok(())
}

#[test]
fn the_brush_sets_and_pours_into_a_solver_and_leaves_the_rest_to_the_bit() {
    let shader = rule("height: f32, count: u32", "s.count = 0x7654321u;", "s.height += f32(s.count & 15u);");
    let mut playing = Playing::new("solver: (steps: 0, live: true)", &shader);
    playing.send(dab("it.height", Brush::Flatten, 5.0, 0.0));
    assert_eq!((playing.play(0), playing.play(1)), (5.0, 6.0));
    playing.send(dab("it.height", Brush::Raise, 2.0, 0.0));
    playing.send(dab("it.count", Brush::Flatten, 3.0, 25.0));
    playing.send(dab("it.nothing", Brush::Raise, 1.0, 0.0));
    assert_eq!(playing.play(1), 9.0);
    assert_eq!(playing.changes().shifts_meters.row(4), [2.0, 2.0, 2.0, 2.0, 9.0, 2.0, 4.0, 2.0, 2.0]);
    assert!(!playing.session.document().has_unsaved_edits());
}

#[test]
fn agents_sense_what_is_painted_into_their_trace() {
    let doubling = agents("vec2f(0.0)", "emit(a.pos, Trace(trace_at(a.pos).mark));").replace("mark", "height");
    let mut playing = Playing::new("agents: (count: 1, steps: 0, live: true)", &doubling);
    playing.play(1);
    playing.send(dab("it.height", Brush::Flatten, 1.5, 0.0));
    assert_eq!(playing.play(2), 6.0);
}
