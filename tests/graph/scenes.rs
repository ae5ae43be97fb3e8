//! The evaluator and its cache, with real scenes and sessions.

use std::sync::Arc;

use talweg_assets::AssetReader;
use talweg_core::CancelFlag;
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_export::ExportRequest;
use talweg_fields::{Dims, Domain, FieldId, HEIGHT, Window};
use talweg_graph::{BuildRequest, Cache, Context, Evaluator, Planner, ShaderHistory, StackOptions, StageReport};
use talweg_loader::{Findings, Loader, Memo};
use talweg_scene::{Change, Edit};
use talweg_scene_file::SceneFile;
use talweg_session::{Options, Session};
use talweg_shader::Library;

use crate::support::{Project, elevation, lazy_gpu, live_session, wait_until};

fn stage<'a>(session: &'a mut Session, name: &str) -> &'a StageReport {
    session.settle().stages.iter().find(|stage| stage.name == name).expect("there is such a stage")
}

fn heights(session: &mut Session) -> Arc<talweg_fields::Grid> {
    Arc::clone(session.settle().drawable().expect("the scene builds").gpu_scene.ground.land.heights.read_back())
}

#[test]
fn a_tile_of_a_scene_has_the_bits_of_the_whole_and_only_what_is_built_whole_costs_more() -> anyhow::Result<()> {
    let local = r#"(name: "stamp", heightmap: (file: "stamp.r32", blend: "add", rotation: 20, size: 70, feather: 9)),
        (name: "more", layer: (), shader: "more.wgsl"), (name: "steep", mask: (), shader: "steep.wgsl"),"#;
    for (more, samples_baked) in [("", 11 * 9), (r#"(name: "rivers", fluvial: ()),"#, 33 * 33 + 129 * 129)] {
        let project = Project::small(&elevation("9.0 * sin(0.1 * p.pos.x) * p.uv.y"), &format!("{local} {more}"));
        project.write("more.wgsl", elevation("p.below + 0.01 * p.below * p.below + p.cell"));
        project
            .write("steep.wgsl", "fn mask(s: Surface) -> f32 { return fract(0.1 * s.slope + s.curvature + s.uv.x); }");
        project.write("stamp.r32", bytemuck::cast_slice::<f32, u8>(&[1.0, 5.0, 2.0, 7.0]));
        let (file, scene) = SceneFile::open(&project.path("scene.ron"), &talweg_platform::storage())?;
        let mut files = talweg_platform::files();
        let inputs = AssetReader { files: &mut files, library: &Library::EMBEDDED, file: &file, scene: &scene };
        let mut memo = Memo::new(&lazy_gpu());
        let mut history = ShaderHistory::default();
        let gpu = lazy_gpu();
        let loader = Loader { gpu: &gpu, inputs, memo: &mut memo, findings: Findings::default() };
        let mut planner = Planner::new(loader, StackOptions { drafts: false, erodes: true }, &mut history);
        let mask = planner.field(planner.loader.inputs.find_field("steep", &[]).map_err(anyhow::Error::msg)?)?;
        let targets = [HEIGHT, FieldId::BuiltIn("slope")].into_iter().chain(mask).collect();
        let whole = planner.stack(Dims::square(33))?.build_at(0.0, targets);

        let context = Context {
            gpu: &lazy_gpu(),
            clock: talweg_platform::CLOCK,
            cancel: &CancelFlag::default(),
            progress: &|_, _| {},
        };
        let window = Window { first_column: 7, first_row: 20, dims: Dims::new(9, 7) };
        let mut reports = Vec::new();
        let tile = BuildRequest { domain: Domain { window, ..whole.domain }, ..whole.clone() };
        let tile = Evaluator::build(context, &tile, &mut Cache::default(), &mut reports)?;
        let expected = Evaluator::build(context, &whole, &mut Cache::default(), &mut Vec::new())?;
        for id in &whole.targets {
            let found = tile.get_or_zeros(id);
            assert!(*found == expected.get_or_zeros(id).cropped(window) && found.range().0 < found.range().1, "{id:?}");
        }
        assert_eq!(reports[0].counts, [("samples".into(), f64::from(samples_baked))]);
    }
    Ok(())
}

#[test]
fn what_a_shader_reads_is_what_its_function_can_reach() {
    let own_struct = "struct Mine { time: f32 }\nfn unused(p: Point) -> f32 { return p.time; }\n";
    let by_pointer = "fn clock(p: ptr<function, Point>) -> f32 { return (*p).time; }\n";
    for (shader, moves) in [
        (format!("{own_struct}{}", elevation("Mine(1.0).time")), false),
        (
            format!(
                "{by_pointer}fn elevation(p: Point) -> f32 {{ var all = array(p, p); var q = all[1]; return clock(&q); }}"
            ),
            true,
        ),
    ] {
        let project = Project::small(&shader, "");
        let mut session = live_session(&project);
        session.settle();
        session.set_time(2.0);
        assert_eq!(heights(&mut session).at(0, 0), if moves { 2.0 } else { 1.0 });
        assert_eq!((session.status().land_moves, stage(&mut session, "ground").cached), (moves, !moves));
    }
}

#[test]
fn a_playing_frame_neither_copies_the_scene_nor_plans_it_again() {
    let project = Project::small(&elevation("p.time"), r#"(name: "day", daylight: (hour: 6, day_length: 24)),"#);
    let mut session = live_session(&project);
    let first = session.settle().drawable().unwrap().clone();
    session.set_time(3.0);
    let later = session.settle().drawable().unwrap().clone();
    assert!(Arc::ptr_eq(&first.scene, &later.scene) && stage(&mut session, "shaders").seconds == 0.0);
    assert_eq!(heights(&mut session).at(0, 0), 3.0);
    assert!((later.gpu_scene.scenery.sun.unwrap().elevation_degrees - 30.0).abs() < 0.01);
}

#[test]
fn a_stroke_reruns_only_itself_and_gives_what_all_of_them_would() {
    let project = Project::small(
        &elevation("0.1 * p.pos.x"),
        r#"(name: "hand", sculpt: (local: false)), (name: "frost", thermal: ()),"#,
    );
    let mut session = live_session(&project);
    let mut lands = vec![heights(&mut session)];
    for number in 0..6_u8 {
        let brush = talweg_scene::Brush::ALL[usize::from(number % 4)];
        let path_meters = vec![glam::Vec2::splat(number.into())];
        let stroke =
            talweg_scene::Stroke { tip: Default::default(), brush, radius_meters: 40.0, amount: 0.5, path_meters };
        session
            .change(|document| {
                document.edit("stroke", &[Edit::new("hand", Change::Push("strokes", stroke.to_value()))], None)
            })
            .unwrap();
        // The stroke runs twice: on the terrain's grid with erosion left out, which the full build shares, and on
        // erosion's grid.
        assert_eq!(stage(&mut session, "hand").counts, [("strokes".into(), 2.0)]);
        lands.push(heights(&mut session));
    }
    session.change(Document::save).unwrap();
    assert_eq!(*lands[6], project.export(""));
    session.change(Document::undo).unwrap();
    assert!(stage(&mut session, "hand").counts.is_empty() && heights(&mut session) == lands[5]);
}

#[test]
fn the_bakes_of_masks_and_colours_can_be_cancelled_and_give_way_to_an_edit() {
    let slow = "var x = s.pos.x; for (var i = 0; i < turns; i++) { x = sin(x) + cos(x); }";
    let parameter = "/// @range(0, 4000)\nvar<private> turns: i32 = 4000;\n";
    for (map, entity, baked) in [("slow", "slow", "slow"), ("albedo", "terrain", "colours")] {
        let project = Project::small(&elevation("1.0"), r#"(name: "slow", mask: (), shader: "slow.wgsl"),"#);
        project.replace("scene.ron", "resolution: 9)", r#"resolution: 2049), shader: "colour.wgsl""#);
        project.write("slow.wgsl", format!("{parameter}fn mask(s: Surface) -> f32 {{ {slow} return x; }}"));
        project.write(
            "colour.wgsl",
            format!("{parameter}fn colour(s: Surface) -> Material {{ {slow} return material(vec3f(x)); }}"),
        );
        let request =
            ExportRequest { output: Some(project.path("out.png")), maps: vec![map.to_owned()], ..Default::default() };
        let document = Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED);
        let options = Options::batch(&Library::EMBEDDED);
        let mut session = Session::start(
            &(&talweg_adapters::headless().unwrap()).into(),
            document,
            &options,
            Goal::Export(request),
            0.0,
            || {},
        )
        .unwrap();
        let is_baking = |session: &Session| session.progress().is_some_and(|(name, _)| name == baked);
        wait_until(&mut session, is_baking);
        session.cancel();
        assert!(session.settle().is_cancelled && session.status().export().is_none());
        session.resume();
        wait_until(&mut session, is_baking);
        let edit = Edit::set(
            entity,
            talweg_scene::Slot::Parameter("turns".to_owned()),
            Some(talweg_scene::Value::Number(0.0)),
        );
        let builds = session.status().build_number;
        session.change(|document| document.edit("quick", &[edit], None)).unwrap();
        assert!(session.settle().export().is_some() && !session.status().is_cancelled);
        assert_eq!(session.status().build_number, builds + 1);
    }
}

#[test]
fn a_mask_that_fails_only_when_it_is_baked_gives_way_and_later_edits_show() {
    let project = Project::small(
        &elevation("f32(p.seed)"),
        r#"(name: "woods", mask: (), shader: "woods.wgsl"), (name: "trees", scatter: (mask: "woods")),"#,
    );
    project.write("woods.wgsl", "fn mask(s: Surface) -> f32 { return sqrt(s.pos.x); }");
    let mut session = live_session(&project);
    for seed in [0_u32, 3] {
        session.change(|document| document.edit("seed", &[Edit::field("ground", "seed", &seed)], None)).unwrap();
        assert_eq!(heights(&mut session).at(0, 0), seed as f32);
        assert!(session.status().is_broken && session.status().diagnostics[0].message.contains("is not a number"));
    }
    project.replace("woods.wgsl", "sqrt", "abs");
    wait_until(&mut session, |session| session.is_settled() && session.status().diagnostics.is_empty());
}

#[test]
fn a_terrain_can_shrink_while_its_scatter_grows_denser() {
    let project = Project::small(&elevation("0.0"), r#"(name: "trees", scatter: (spacing: 200)),"#);
    project.replace("scene.ron", "size: 100", "size: 20000");
    let mut session = live_session(&project);
    session.settle();
    let edits = [Edit::field("terrain", "size", &glam::Vec2::splat(20.0)), Edit::field("trees", "spacing", &0.1_f32)];
    session.change(|document| document.edit("shrink", &edits, None)).unwrap();
    wait_until(&mut session, Session::is_settled);
    assert_eq!(session.status().drawable().unwrap().gpu_scene.scatters.len(), 1);
}
