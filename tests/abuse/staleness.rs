//! After any edits, saves and undos, a live session shows what a fresh one would.
//!
//! The edits come from the components' own descriptions, so a new field or component is covered without a word here.

use std::time::Instant;

use talweg_core::Key;
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_fields::{DEPOSIT, FLOW, Grid, LAKE, WEAR};
use talweg_graph::Backend;
use talweg_processes::SystemsSetup;
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_runtime::{FrameUse, Runtime};
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Change, Edit, Slot};
use talweg_scene_file::VERSION;
use talweg_session::{Options, Session};
use talweg_shader::Library;
use talweg_water::WaterSetup;

use super::values::other_value;
use super::{Dice, rounds};
use crate::support::{
    GPU, PATIENCE, Project, Running, WaterRun, elevation, lazy_gpu, live_session, live_session_on, run_until,
    wait_until,
};

const TIME_SECS: f32 = 0.5;
/// `WET` and `WORN` together read every input that a mask shader has.
const WET: &str = "fn mask(s: Surface) -> f32 { return fract(0.3 * s.water_depth + 0.1 * log(1.0 + s.flow)); }";
const WORN: &str = "/// @map(wet)
    var wet: texture_2d<f32>;
    fn mask(s: Surface) -> f32 {
        return fract(talweg::texture::sample(wet, s.uv, 0.0).r + s.wear + s.deposit + 0.3 * s.time + 0.1 * s.sea_level);
    }";
const COLOUR: &str = "/// @map(worn)
    var worn: texture_2d<f32>;
    fn colour(s: Surface) -> Material { return material(vec3f(talweg::texture::sample(worn, s.uv, 0.0).r, s.wetness, 0.5)); }";

/// The frozen scene with every component, with masks before, between and after its erosion passes.
fn project() -> Project {
    let project = Project::of_frozen("v1/everything");
    // The old defaults are not spelt out, so the scene has today's.
    project.replace("scene.ron", "version: 1,", &format!("version: {VERSION},"));
    let more = r#"(name: "wet", mask: (), shader: "wet.wgsl"), (name: "worn", mask: (), shader: "worn.wgsl"),
        (name: "frost", thermal: (talus_angle: 5, hardness: "wet")), (name: "rock","#;
    for (old, new) in [
        (r#"(name: "rock","#, more),
        ("wireframe: true),", r#"wireframe: false), shader: "colour.wgsl","#),
        (r#"bank_angle: 35, hardness: "rock""#, r#"bank_angle: 35, hardness: "worn""#),
        (r#"mesh: "rock", mask: "rock""#, r#"mesh: "rock", mask: "worn""#),
        ("enabled: false,", ""),
    ] {
        project.replace("scene.ron", old, new);
    }
    for (name, text) in [("wet.wgsl", WET), ("worn.wgsl", WORN), ("colour.wgsl", COLOUR)] {
        project.write(name, text);
    }
    project
}

/// Looks at a session as the editor does: it draws again only if the key says that the picture would differ.
struct Observer {
    renderer: Renderer,
    /// The scene key and parameters of the last frame, and the hash of its pixels.
    shown: Option<((Key, FrameParams), Key)>,
}

impl Observer {
    fn new() -> Self {
        Self { renderer: Renderer::new(&GPU), shown: None }
    }

    /// A hash of each thing that a user could see.
    fn observe(&mut self, session: &mut Session) -> anyhow::Result<Vec<(&'static str, Key)>> {
        let status = session.settle().clone();
        let mut messages: Vec<_> = status.diagnostics.iter().map(|diagnostic| &diagnostic.message).collect();
        messages.sort();
        let mut seen = vec![("diagnostics", Key::of(&messages))];
        let Some(mut drawable) = status.drawable().filter(|_| !status.is_broken).cloned() else { return Ok(seen) };
        let hash = |grid: Option<&Grid>| Key::of_bytes(bytemuck::cast_slice(grid.map_or(&[], Grid::values)));
        let land = drawable.gpu_scene.ground.land.clone();
        seen.push(("heights", hash(Some(land.heights.read_back()))));
        let maps = [("wear", WEAR), ("deposit", DEPOSIT), ("flow", FLOW), ("lakes", LAKE)];
        seen.extend(maps.map(|(name, id)| (name, hash(land.field(&id)))));
        if status.simulation.part::<WaterSetup>().is_some() {
            let mut run = WaterRun::new(&GPU, &status.simulation)?;
            for _ in 0..2 {
                run.tick()?;
            }
            let water = run.water().snapshot()?;
            seen.extend([
                ("depths", hash(Some(&water.depths))),
                ("carving", hash(Some(&water.shifts))),
                ("hardness", hash(run.water().bed().hardness.as_deref())),
            ]);
            drawable = drawable.with_water(&GPU, &run.water_frame()?);
        } else if status.simulation.part::<SystemsSetup>().is_some() {
            // A fresh session runs the systems itself, and a live one shows what the editor's player has run.
            let mut runtime = Runtime::new(&GPU, &status.simulation)?;
            run_until(&mut runtime, &GPU, TIME_SECS.into())?;
            let mut frame = runtime.frame(FrameUse::Still, None)?;
            frame.time_secs = TIME_SECS;
            session.show_frame(&frame);
            drawable = session.settle().drawable().cloned().unwrap_or(drawable);
            session.set_time(TIME_SECS);
        }
        let camera = drawable.scene.single().unwrap_or_default();
        let params = FrameParams {
            camera,
            size_pixels: [48, 32],
            time_secs: TIME_SECS,
            view: View::Lit,
            quality: Quality::Draft,
        };
        let pixels = match self.shown.take().filter(|(drawn, _)| *drawn == (drawable.key, params.clone())) {
            Some((_, pixels)) => pixels,
            None => {
                let picture = self.renderer.draw(&drawable.gpu_scene, &params, 0, None)?;
                Key::of_bytes(self.renderer.read(&picture)?.pixels.as_flattened())
            }
        };
        self.shown = Some(((drawable.key, params), pixels));
        seen.push(("picture", pixels));
        Ok(seen)
    }
}

struct Trial {
    backend: Backend,
    project: Project,
    live: Session,
    live_observer: Observer,
    fresh_observer: Observer,
    /// The steps taken so far, which a failure prints.
    log: Vec<String>,
}

impl Trial {
    fn new(backend: Backend) -> Self {
        let project = project();
        let mut live = live_session_on(&project, backend);
        live.settle();
        live.set_time(TIME_SECS);
        Self {
            backend,
            project,
            live,
            live_observer: Observer::new(),
            fresh_observer: Observer::new(),
            log: Vec::new(),
        }
    }

    /// Asserts that the live session shows what a fresh one does. Returns whether the scene builds.
    #[track_caller]
    fn compare_after(&mut self, step: String) -> anyhow::Result<bool> {
        self.log.push(step);
        self.project.write("fresh.ron", self.live.document().unsaved_bytes()?);
        let document = Document::open(&self.project.path("fresh.ron"), &[], &Library::EMBEDDED);
        let mut fresh = Session::start(
            &lazy_gpu(),
            document,
            &Options { backend: self.backend, ..Options::batch(&Library::EMBEDDED) },
            Goal::Picture(View::Lit),
            TIME_SECS,
            || {},
        )?;
        self.fresh_observer.shown = None;
        let live = self.live_observer.observe(&mut self.live)?;
        let fresh = self.fresh_observer.observe(&mut fresh)?;
        let stale: Vec<_> =
            live.iter().zip(&fresh).filter(|(live, fresh)| live != fresh).map(|(live, _)| live.0).collect();
        // A live session builds a broken scene with fallbacks, and so may find more faults than a fresh one.
        let is_sound = live.len() > 1;
        assert!(
            live.len() == fresh.len() && (stale.is_empty() || !is_sound),
            "{stale:?} are stale after {:#?}",
            self.log
        );
        Ok(is_sound)
    }

    /// Saves an entity's shader as another program would, and waits for the session to have seen that.
    fn save_file(&mut self, name: &str, old: &str, new: &str) -> anyhow::Result<bool> {
        // A count of builds would not do, since the watcher may yet report an earlier save of the scene.
        let shader_key =
            |live: &mut Session| live.settle().shaders.get(name.trim_end_matches(".wgsl")).map(|shader| shader.key);
        let before = shader_key(&mut self.live);
        let start = Instant::now();
        self.project.replace(name, old, new);
        while shader_key(&mut self.live) == before && start.elapsed() < PATIENCE {
            self.live.poll(PATIENCE / 100);
        }
        self.compare_after(format!("{new} in {name}"))
    }
}

/// Which kinds of component a trial edits.
#[derive(Clone, Copy, PartialEq)]
enum KindSet {
    Quick,
    /// The solvers of the Nature group, and a few other kinds, which are slow to compile or draw afresh.
    Slow,
    // Each local edit runs each pass again, and each pass runs each landform again. So these three are tried apart.
    Landforms,
    Passes,
    Level,
}

impl KindSet {
    const ALL_BUT_SLOW: [Self; 4] = [Self::Quick, Self::Landforms, Self::Passes, Self::Level];

    fn of(kind: &ComponentKind) -> Self {
        match kind.name {
            "volcano" | "range" | "plates" | "mountain" | "mesa" | "island" | "fault" | "crater" => Self::Landforms,
            "river" | "cliffs" | "amplify" | "terrace" => Self::Passes,
            "site" | "road" | "lake" => Self::Level,
            "climate" | "material" | "horizon" | "fog" => Self::Slow,
            _ if kind.is_natural_process() => Self::Slow,
            _ => Self::Quick,
        }
    }
}

fn change_fields(seed: u32, backend: Backend, sets: &[KindSet]) -> anyhow::Result<()> {
    let mut are_sound = Vec::new();
    for &kinds in sets {
        are_sound.extend(change_fields_of(seed, backend, kinds)?);
    }
    let total = are_sound.len();
    let sound_count = are_sound.iter().filter(|&&is_sound| is_sound).count();
    assert!(10 * sound_count > 9 * total, "only {sound_count} of {total} edits left a scene that builds");
    Ok(())
}

/// Changes fields once each, in an order that `seed` chooses: all of them in a soak, and otherwise a sample. Returns
/// whether each edit left a scene that builds.
fn change_fields_of(seed: u32, backend: Backend, kinds: KindSet) -> anyhow::Result<Vec<bool>> {
    let stride = rounds(16, 1);
    // The back ends sample different fields.
    let first = if backend == Backend::Gpu { stride / 2 } else { 0 };
    let mut dice = Dice(seed << 20);
    let mut trial = Trial::new(backend);
    let scene = trial.live.document().scene();
    let absent =
        ComponentKind::all().iter().filter(|&&kind| scene.entities().all(|entity| !scene.kinds(entity).has(kind)));
    let is_tried = |kind: &ComponentKind| KindSet::of(kind) == kinds;
    let mut additions = Vec::new();
    for kind in absent.filter(|kind| is_tried(kind)) {
        let name = &scene.free_name(kind.name);
        additions.push(Edit::new(name, Change::Add(kind, scene.place_for(kind))));
        if kind.field("cells").is_ok() {
            additions.push(Edit::field(name, "cells", &16_u32));
        }
        if kind.field("years").is_ok() {
            additions.push(Edit::field(name, "years", &30.0_f32));
        }
        if kind.name == "road" {
            let points = [(-80.0, -30.0), (0.0, 30.0), (80.0, -20.0)].map(glam::Vec2::from);
            additions.push(Edit::field(name, "points", &talweg_scene::Points(points.into())));
            additions.push(Edit::field(name, "max_grade", &40.0_f32));
        }
    }
    trial.live.change(|document| document.edit("add", &additions, None)).map_err(anyhow::Error::msg)?;
    assert!(trial.compare_after("opening".to_owned())?);

    let scene = trial.live.document().scene();
    let slots_of = |entity| {
        scene
            .kinds(entity)
            .fields()
            // The field `live` is left out: in the editor the player runs live steps. `stale_runs` covers it.
            .filter(|(.., field)| field.name != "live")
            .map(|(.., field)| Some(field))
            .chain([None])
            .map(move |field| (scene.name(entity), field))
    };
    let mut slots: Vec<_> = scene
        .entities()
        .filter(|&entity| scene.kinds(entity).iter().any(is_tried))
        .flat_map(slots_of)
        .skip(first)
        .step_by(stride)
        .collect();
    let mut are_sound = Vec::new();
    while !slots.is_empty() {
        let (name, field) = slots.swap_remove(dice.below(slots.len()));
        let scene = trial.live.document().scene();
        let entity = scene.find(&name).map_err(anyhow::Error::msg)?;
        let edit = match field {
            Some(field) => Edit::set(&name, Slot::field(field.name), other_value(scene, entity, field, &mut dice)),
            None if scene.kinds(entity).step().is_some() && dice.below(2) == 0 => {
                Edit::new(&name, Change::Move(1 + dice.below(9)))
            }
            None => Edit::enable(&name, false),
        };
        let before = trial.live.document().unsaved_bytes()?;
        trial
            .live
            .change(|document| document.edit("edit", std::slice::from_ref(&edit), None))
            .map_err(anyhow::Error::msg)?;
        // An edit that changes nothing leaves no step to undo.
        let has_changed = trial.live.document().unsaved_bytes()? != before;
        let is_sound = trial.compare_after(format!("{edit:?}"))?;
        are_sound.push(is_sound);
        // What is switched off comes back, or later edits would have nothing to act on.
        let is_switched_off = field.is_none() || matches!(edit.change, Change::Set(_, None));
        match dice.below(12) {
            roll if has_changed && (roll == 0 || !is_sound || is_switched_off) => {
                trial.live.change(Document::undo).map_err(anyhow::Error::msg)?;
                trial.compare_after("undo".to_owned())?;
            }
            1 => trial.live.change(Document::save)?,
            2 => _ = trial.save_file(dice.pick::<&str>(&["wet.wgsl", "worn.wgsl"]), "fract(", "fract(0.1 + ")?,
            _ => {}
        }
    }
    Ok(are_sound)
}

#[test]
fn fields_on_the_cpu() {
    for seed in 0..rounds(1, 2) {
        change_fields(seed as u32, Backend::Cpu, &KindSet::ALL_BUT_SLOW).unwrap();
    }
}

#[test]
fn fields_on_the_gpu() {
    change_fields(0, Backend::Gpu, &KindSet::ALL_BUT_SLOW).unwrap();
}

#[test]
fn the_fields_of_climate_and_nature() {
    for (seed, backend) in [Backend::Cpu, Backend::Gpu].into_iter().enumerate().take(rounds(1, 2)) {
        change_fields(seed as u32, backend, &[KindSet::Slow]).unwrap();
    }
}

#[test]
fn systems_move_a_cloud_when_the_water_is_off() {
    let mut trial = Trial::new(Backend::Cpu);
    let kind = ComponentKind::all().iter().find(|kind| kind.name == "systems").unwrap();
    let place = trial.live.document().scene().place_for(kind);
    let edits = [Edit::new("systems", Change::Add(kind, place)), Edit::enable("simulation", false)];
    trial.live.change(|document| document.edit("edit", &edits, None)).unwrap();
    assert!(trial.compare_after(format!("{edits:?}")).unwrap());
}

#[test]
fn lakes_in_a_later_pass_reach_a_mask_of_an_earlier_one() {
    let project = project();
    // The hollows that hold the lakes are dug by hand, and only a global edit reaches the whole of an earlier pass.
    project.replace("scene.ron", "sculpt: (", "sculpt: (local: false,");
    project.replace("scene.ron", "spline: (", "spline: (local: false,");
    let watching = Running::start(&mut project.command("export . -o live.r32 --watch --json"));
    watching.build(true);
    let with_lakes = project.floats("live.r32");
    project.replace("scene.ron", "lakes: true", "lakes: false");
    watching.build(true);
    project.run("export . -o fresh.r32").succeeds();
    assert!(project.bytes("live.r32") == project.bytes("fresh.r32") && project.floats("live.r32") != with_lakes);
}

#[test]
fn a_shader_whose_loop_ran_out_is_tried_again_on_other_land() {
    let project = Project::small(&elevation("1000000.0"), "");
    project.replace("scene.ron", "resolution: 9)", r#"resolution: 9), shader: "colour.wgsl""#);
    project.write("colour.wgsl", "fn colour(s: Surface) -> Material { var x = 0.0; while x < s.height { x += 1.0; } return material(vec3f(x)); }");
    let mut session = live_session(&project);
    let drawable = session.settle().drawable().unwrap().clone();
    let why = talweg_core::Diagnostic::in_file(&project.path("colour.wgsl"), "this loop ran out of iterations");
    session.reject_shader(drawable.gpu_scene.colour.inputs.bound_key, why);
    wait_until(&mut session, |session| session.status().is_broken);
    project.write("elevation.wgsl", elevation("1.0"));
    wait_until(&mut session, |session| session.is_settled() && session.status().diagnostics.is_empty());
}
