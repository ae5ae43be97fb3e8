//! Local edits and roads on `alpine` at 2049, in a session as the editor has it.

use anyhow::{Context, ensure};
use glam::Vec2;
use talweg_core::{hash_u32, unit_float};
use talweg_gpu::Gpu;
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Brush, Change, Edit, Points, Slot, Stroke, Value};
use talweg_session::{Options, Session};

use super::{Target, median, open, print_ratio, print_time, timed};
use crate::{library, root};

const RUNS: u32 = 7;
/// The stages that make the picture from the finished land.
const PICTURE_STAGES: [&str; 2] = ["shaders", "finish"];

/// The medians of some changes to the scene.
#[derive(Clone, Copy)]
struct Settling {
    /// From the change to a picture that is ready to draw, with its masks and scatter.
    secs: f64,
    /// The part of that which has gone on the land and its flow.
    land_secs: f64,
}

pub fn run(gpu: &Gpu) -> anyhow::Result<()> {
    println!("\nEditing alpine at 2049; the median of {RUNS} edits");
    let options = Options { is_interactive: true, ..Options::batch(&library()) };
    let session = &mut open(gpu, &root().join("scenes/alpine"), &["terrain.resolution=2049"], &options)?;
    // The last of these seeds is alpine's own.
    let whole = settling(session, |run| Edit::field("ground", "seed", &(5 + RUNS - 1 - run)))?;
    let fluvial_secs = stage_secs(session, "erosion")?;
    print_time("a whole build, with its previews", whole.secs);
    print_time("  of which the finished land", whole.land_secs);

    add(session, "sculpt", None)?;
    let first = settling(session, |run| strokes(2000 + run..=2000 + run))?;
    print_time("a dab of 100 m", first.secs);
    print_ratio("over a whole build", first.secs / whole.secs, Target::AtMost(0.1));
    print_ratio("its land, over that of a whole build", first.land_secs / whole.land_secs, Target::AtMost(0.1));
    print_time("999 dabs at once", apply(session, &[strokes(1..=999)])?.secs);
    let thousandth = settling(session, |run| strokes((1..=999).chain([2000 + run])))?;
    print_ratio("the thousandth dab, over the first", thousandth.secs / first.secs, Target::AtMost(1.5));
    print_ratio("its land, over that of the first", thousandth.land_secs / first.land_secs, Target::None);

    apply(session, &[Edit::new("sculpt", Change::Remove)])?;
    let ends = |run: u32| Points(vec![Vec2::new(-2500.0, 1800.0), Vec2::new(2500.0, 1500.0 - 100.0 * run as f32)]);
    add(session, "road", Some(Edit::field("road", "points", &ends(RUNS))))?;
    let mut road_secs = Vec::new();
    for run in 0..RUNS {
        apply(session, &[Edit::field("road", "points", &ends(run))])?;
        road_secs.push(stage_secs(session, "road")?);
    }
    let road_secs = median(road_secs);
    print_time("a road between points 5 km apart, with its earthworks", road_secs);
    print_ratio("over a fluvial pass", road_secs / fluvial_secs, Target::AtMost(1.0));
    Ok(())
}

/// The edit that gives the sculpt a dab for each of these numbers, somewhere on the map.
fn strokes(numbers: impl Iterator<Item = u32>) -> Edit {
    let dab = |number: u32| {
        let place = Vec2::new(unit_float(hash_u32(2 * number)), unit_float(hash_u32(2 * number + 1))) * 7000.0 - 3500.0;
        Stroke {
            tip: Default::default(),
            brush: Brush::Raise,
            radius_meters: 100.0,
            amount: 5.0,
            path_meters: vec![place],
        }
    };
    Edit::set("sculpt", Slot::field("strokes"), Some(Value::list_of(numbers.map(|number| dab(number).to_value()))))
}

fn add(session: &mut Session, name: &str, setting: Option<Edit>) -> anyhow::Result<()> {
    let kind = ComponentKind::named(name).context("there is no such component")?;
    let place = session.document().scene().place_for(kind);
    let edits: Vec<_> = [Edit::new(name, Change::Add(kind, place))].into_iter().chain(setting).collect();
    apply(session, &edits).map(drop)
}

fn apply(session: &mut Session, edits: &[Edit]) -> anyhow::Result<Settling> {
    let (changed, secs) = timed(|| {
        let changed = session.change(|document| document.edit("bench", edits, None));
        session.settle();
        changed
    });
    changed.map_err(anyhow::Error::msg)?;
    let status = session.status();
    ensure!(!status.is_broken, "{:?}", status.diagnostics);
    let of_land = status.stages.iter().filter(|stage| !PICTURE_STAGES.contains(&stage.kind));
    Ok(Settling { secs, land_secs: of_land.map(|stage| stage.seconds).sum() })
}

fn settling(session: &mut Session, edit_of: impl Fn(u32) -> Edit) -> anyhow::Result<Settling> {
    let runs: Vec<_> = (0..RUNS).map(|run| apply(session, &[edit_of(run)])).collect::<Result<_, _>>()?;
    let median_of = |part: fn(&Settling) -> f64| median(runs.iter().map(part).collect());
    Ok(Settling { secs: median_of(|run| run.secs), land_secs: median_of(|run| run.land_secs) })
}

fn stage_secs(session: &Session, name: &str) -> anyhow::Result<f64> {
    Ok(session.status().stages.iter().find(|stage| stage.name == name).context("the stage did not run")?.seconds)
}
