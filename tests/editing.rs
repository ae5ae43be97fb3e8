//! What the editor does to documents: undo, saving, text files and background jobs.

use proptest::prelude::*;
use proptest::sample::Index;
use talweg_core::{CancelFlag, text};
use talweg_document::{Destination, Document};
use talweg_platform::TextFile;
use talweg_scene::components::Sculpt;
use talweg_scene::schema::{ComponentKind, Described};
use talweg_scene::{Change, Edit, Scene, Slot, Value};
use talweg_scene_file::SceneFile;
use talweg_session::{BackgroundJob, Moment, Options};
use talweg_shader::Library;

use crate::scenes::{stroke, value_for};
use crate::support::{GPU, Project, elevation, glowing, seeded};

fn open(project: &Project) -> Document {
    Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED)
}

/// The edits of one action that the panels offer, picked by the tuple that proptest generates. The document refuses
/// some edits, as it does in the editor.
pub fn some_edits(scene: &Scene, choice: &(u8, Index, Index, f64, String)) -> Vec<Edit> {
    let (action, which, place, share, text) = choice;
    let entities: Vec<_> = scene.entities().collect();
    let entity = *which.get(&entities);
    let index = place.index(entities.len());
    let name = scene.name(entity);
    let fields = Vec::from_iter(scene.kinds(entity).fields());
    let (path, kind, field) = place.get(&fields);
    let with_places: Vec<_> = scene.entities().filter(|&other| scene.hierarchy().has_place(other)).collect();
    match action {
        0 => vec![Edit::new(
            &scene.free_name(text),
            Change::Add(ComponentKind::all()[place.index(ComponentKind::all().len())], index),
        )],
        1 => scene.edits().copy(entity, &scene.free_name(&name), index),
        2 => scene.edits().rename(&name, text),
        3 => vec![Edit::new(&name, Change::Move(index))],
        4 => vec![Edit::new(&name, Change::Remove)],
        5 => vec![Edit::enable(&name, *share > 0.5)],
        6 => vec![Edit::new(&name, Change::Push("strokes", stroke(*share).to_value()))],
        7 if scene.shaders().role(entity).is_some() => {
            let stops = Value::list_of([Value::list_of([Value::Number(*share), "#102030".into()])]);
            vec![Edit::set(
                &name,
                Slot::Parameter(text.clone()),
                Some(if index % 2 == 0 { stops } else { Value::Number(*share) }),
            )]
        }
        9..=12 => vec![Edit::new(&name, Change::Attach(place.get::<&_>(ComponentKind::all())))],
        13 | 14 => scene.edits().detach(entity, kind),
        15 => scene.edits().reparent(*which.get(&with_places), Some(*place.get(&with_places))),
        16 => Vec::from_iter(scene.edits().move_to(*which.get(&with_places), glam::Vec2::splat(*share as f32))),
        17 if scene.shaders().role(entity).is_some() => {
            vec![Edit::set(&name, Slot::Map(text.clone()), Some("flow".into()))]
        }
        8 => vec![Edit::set(&name, Slot::field(path), None)],
        _ => {
            vec![Edit::set(&name, Slot::field(path), Some(value_for((field.shape)(), field.range, *share, text)))]
        }
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_edits_undone_give_the_same_text_and_saving_at_any_point_gives_the_same_world(
        start in prop::sample::select(vec![include_str!("frozen/v1/scene.ron"), include_str!("../scenes/river/scene.ron"), "(version:1,entities:[/* none */])"]),
        steps in prop::collection::vec(((0..20_u8, any::<Index>(), any::<Index>(), 0.0..1.0, "\\PC{1,5}"), prop::option::of(0..2_u64), any::<bool>()), 1..24),
    ) {
        let project = Project::empty();
        project.write("scene.ron", start);
        let mut document = open(&project);
        // An old scene is saved as the newest version.
        let as_opened = String::from_utf8(document.unsaved_bytes()?)?;
        prop_assert_eq!(as_opened == start, document.file.migration.from_version == talweg_scene_file::VERSION);
        for (step, gesture, saves) in &steps {
            _ = document.edit("edit", &some_edits(document.scene(), step), *gesture);
            let (_, reopened) = SceneFile::parse(document.path(), &document.unsaved_bytes()?, &talweg_platform::storage())?;
            prop_assert_eq!(reopened.edits_since(document.scene()), []);
            if *saves {
                document.save()?;
                prop_assert_eq!(open(&project).scene().edits_since(document.scene()), []);
            }
        }
        let edited = document.unsaved_bytes()?;
        while document.history().labels()[0].is_some() {
            document.undo().unwrap();
        }
        document.save()?;
        prop_assert_eq!(project.read("scene.ron"), as_opened);
        while document.history().labels()[1].is_some() {
            document.redo().unwrap();
        }
        prop_assert_eq!(text::decode(&document.unsaved_bytes()?), text::decode(&edited));
    }
}

#[test]
fn two_thousand_strokes_are_undone_one_by_one_and_each_step_holds_only_its_own() {
    let project = Project::small(&elevation("0.0"), r#"(name: "hand", sculpt: ()),"#);
    let mut document = open(&project);
    let push = [Edit::new("hand", Change::Push("strokes", stroke(0.1).to_value()))];
    for _ in 0..2000 {
        document.edit("stroke", &push, None).unwrap();
    }
    assert_eq!(document.scene().clone().apply(&push), Ok(vec![Edit::new("hand", Change::Pop("strokes"))]));
    assert_eq!(
        text::decode(&document.unsaved_bytes().unwrap()).lines().filter(|line| line.contains("raise")).count(),
        2000
    );
    for _ in 0..1999 {
        document.undo().unwrap();
    }
    assert_eq!(document.scene().all::<Sculpt>()[0].strokes.iter().count(), 1);
    document.undo().unwrap();
    assert!(!document.has_unsaved_edits());
}

#[test]
fn the_code_editor_keeps_a_files_encoding_and_line_endings_and_refuses_what_it_would_damage() {
    let project = Project::empty();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    project.write("wide.wgsl", utf16("\u{feff}// höhe\r\n"));
    let mut file = TextFile::open(&project.path("WIDE.wgsl")).unwrap();
    assert_eq!(file.text, "// höhe\n");
    file.text += "more\n";
    file.save().unwrap();
    assert_eq!(project.bytes("wide.wgsl"), utf16("\u{feff}// höhe\r\nmore\r\n"));
    project.write("latin.wgsl", b"// h\xf6he");
    assert!(TextFile::open(&project.path("latin.wgsl")).unwrap_err().message.contains("not UTF-8"));
}

#[test]
fn a_jobs_result_goes_only_to_the_scene_that_it_was_started_for() {
    let project = Project::small(&elevation("0.0"), "");
    project.write("other.ron", project.read("scene.ron"));
    let mut document = open(&project);
    let destination = Destination::of(&document);
    let other = Document::open(&project.path("other.ron"), &[], &Library::EMBEDDED);
    assert!(destination.check(&other, "the import").unwrap_err().contains("Another scene"));
    document.save_as(&project.path("renamed.ron")).unwrap();
    assert_eq!(destination.check(&document.clone(), "the import"), Ok(()));
    document.save_as(&project.path("elsewhere/scene.ron")).unwrap();
    assert!(destination.check(&document, "the import").unwrap_err().contains("another folder"));
}

#[test]
fn an_export_from_the_editor_has_the_unsaved_edits_reports_progress_and_can_be_cancelled() {
    let project = Project::small(&elevation("f32(p.seed)"), r#"(name: "export", export: (path: "out.r32")),"#);
    let mut document = open(&project);
    let cancel = CancelFlag::default();
    let options = Options::batch(&Library::EMBEDDED);
    document.edit("seed", &[Edit::field("ground", "seed", &6_u32)], None).unwrap();
    BackgroundJob { gpu: &GPU, options: &options, cancel: &cancel, progress: &|_, _| {} }
        .export(document.snapshot(), &Moment::TimeSecs(0.0))
        .unwrap();
    assert_eq!(project.grid("out.r32").range(), (6.0, 6.0));

    project.write("elevation.wgsl", elevation("p.pos.x"));
    let endless = [
        Edit::new("rain", Change::Add(talweg_erosion::droplets::Droplets::KIND, 2)),
        Edit::field("rain", "droplets", &200_000_000_u32),
    ];
    document.edit("rain", &endless, None).unwrap();
    let progress = |step: &str, _| {
        if step == "rain" {
            cancel.cancel()
        }
    };
    assert!(
        BackgroundJob { gpu: &GPU, options: &options, cancel: &cancel, progress: &progress }
            .export(document, &Moment::TimeSecs(0.0))
            .is_err()
    );
    assert_eq!(project.grid("out.r32").range(), (6.0, 6.0));
}

#[test]
fn each_variation_is_drawn_with_its_own_value() {
    let project = Project::small(
        &elevation("f32(p.seed)"),
        r#"(name: "camera", camera: (elevation: 90, tone_mapping: "none")),"#,
    );
    project.replace("scene.ron", "resolution: 9)", r#"resolution: 9), shader: "colour.wgsl""#);
    project.write("colour.wgsl", glowing("vec3f(step(1.5, s.height))"));
    let edits = [1_u32, 2].map(|seed| Edit::field("ground", "seed", &seed));
    let greys = std::cell::RefCell::new(Vec::new());
    let job = BackgroundJob {
        gpu: &GPU,
        options: &Options::batch(&Library::EMBEDDED),
        cancel: &CancelFlag::default(),
        progress: &|_, _| {},
    };
    job.variations(open(&project), &edits, [32, 32], &|index, picture| {
        greys.borrow_mut().push((index, picture.unwrap().at(16, 16)[0]))
    })
    .unwrap();
    assert_eq!(greys.into_inner(), [(0, 0), (1, 255)]);
}

#[test]
fn save_as_keeps_every_path_leading_to_the_same_file() {
    let project = Project::empty();
    let entities = r#"(name: "terrain", terrain: (size: 100, resolution: 9)),
        (name: "survey", heightmap: (file: "..\\data\\a.asc", size: 100)),
        (name: "shared", layer: (), shader: "../lib/add.wgsl"),
        (name: "own", layer: (), shader: "sub/own.wgsl"),
        (name: "reaching", layer: (), shader: "reaching.wgsl"),
        (name: "export", export: (path: "../game/h.r32")),"#;
    project.write("old/scene.ron", crate::support::scene_of(entities));
    project.write("data/a.asc", "ncols 2\nnrows 2\ncellsize 1\n1 1 1 1");
    project.write("lib/add.wgsl", format!("const A = 1000.0;\n{}", elevation("p.below + 10.0")));
    project.write("lib/other.wgsl", elevation("p.below + 20.0"));
    project.write("old/b.wgsl", "const B = 100.0;");
    project.write("old/sub/own.wgsl", format!("import super::super::b::{{B}};\n{}", elevation("p.below + B")));
    project.write("old/reaching.wgsl", format!("import super::super::lib::add::{{A}};\n{}", elevation("p.below + A")));

    let mut document = Document::open(&project.path("old/scene.ron"), &[], &Library::EMBEDDED);
    document.edit("other", &[Edit::set("shared", Slot::Shader, Some("../lib/other.wgsl".into()))], None).unwrap();
    assert_eq!(document.save_as(&project.path("beside/scene.ron")), Ok(Vec::new()));
    assert_eq!(document.save_as(&project.path("far/away/scene.ron")), Ok(vec![project.path("beside/reaching.wgsl")]));
    std::fs::remove_dir_all(project.path("old")).unwrap();
    project.run("export far/away").succeeds();
    assert_eq!(project.floats("game/h.r32")[0], 1121.0);

    document.undo().and_then(|()| document.save().map_err(|fault| fault.to_string())).unwrap();
    project.run("export far/away").succeeds();
    assert_eq!(project.floats("game/h.r32")[0], 1111.0);
    assert!(project.read("far/away/scene.ron").contains(r#""../../lib/add.wgsl""#));
}
