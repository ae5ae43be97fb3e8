//! The live loop: saves in every editor's style, through the real watcher.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use talweg_document::Document;
use talweg_engine::Goal;
use talweg_gpu::LazyGpu;
use talweg_render::View;
use talweg_scene::{Edit, Slot, Value};
use talweg_session::{Options, Session};
use talweg_shader::Library;

use crate::support::{GPU, PATIENCE, Project, Running, elevation, live_session, stage, wait_until};

fn watch(project: &Project, flags: &str) -> Running {
    Running::start(&mut project.command(&format!("export . -o out.r32 --watch --json {flags}")))
}

#[track_caller]
fn expect_height(project: &Project, watching: &Running, height: f32) {
    watching.build(true);
    assert_eq!(project.grid("out.r32").at(0, 0), height);
}

fn watched() -> (Project, Running) {
    let project = Project::small(&elevation("1.0"), "");
    let watching = watch(&project, "");
    expect_height(&project, &watching, 1.0);
    (project, watching)
}

fn constant(name: &str, value: f32) -> String {
    format!("const {name} = {value:.1};\n")
}

#[test]
fn a_save_by_renaming_reloads_every_time() {
    let (project, watching) = watched();
    for height in 2..8 {
        project.write("elevation.wgsl.tmp", elevation(&format!("{height}.0")));
        fs::rename(project.path("elevation.wgsl.tmp"), project.path("elevation.wgsl")).unwrap();
        expect_height(&project, &watching, height as f32);
    }
}

#[test]
fn truncating_or_deleting_before_writing_is_one_reload_and_no_error() {
    let (project, watching) = watched();
    project.write("elevation.wgsl", "");
    sleep(Duration::from_millis(60));
    project.write("elevation.wgsl", elevation("2.0"));
    expect_height(&project, &watching, 2.0);
    fs::remove_file(project.path("elevation.wgsl")).unwrap();
    sleep(Duration::from_millis(60));
    project.write("elevation.wgsl", elevation("3.0"));
    expect_height(&project, &watching, 3.0);
    watching.stays_quiet();
}

/// The pauses are such that some second saves come while the first is being planned.
#[test]
fn a_save_on_the_heels_of_another_is_built_once() {
    let (project, watching) = watched();
    for pause_millis in 6..30_u8 {
        project.write("elevation.wgsl", elevation(&format!("-{pause_millis}.0")));
        sleep(Duration::from_millis(pause_millis.into()));
        project.write("elevation.wgsl", elevation(&format!("{pause_millis}.0")));
        while project.grid("out.r32").at(0, 0) != f32::from(pause_millis) {
            assert_eq!(stage(&watching.build(true), "ground")["cached"], false);
        }
    }
}

#[test]
fn nothing_reloads_unless_content_changed() {
    let (project, watching) = watched();
    project.write("elevation.wgsl", project.read("elevation.wgsl"));
    project.write("scene.ron", project.read("scene.ron"));
    project.write("notes.txt", "unrelated");
    watching.stays_quiet();
}

#[test]
fn a_bad_save_keeps_the_last_good_output() {
    let (project, watching) = watched();
    for broken in [elevation("oops"), "fn other() {}".to_owned(), elevation("1.0 / p.pos.x")] {
        project.write("elevation.wgsl", broken);
        watching.build(false);
        assert_eq!(project.grid("out.r32").range(), (1.0, 1.0));
    }
    project.write("elevation.wgsl", elevation("2.0"));
    expect_height(&project, &watching, 2.0);
}

#[test]
fn a_scene_that_is_missing_then_broken_recovers_when_mended() {
    let project = Project::empty();
    let good = Project::small(&elevation("5.0"), "");
    let watching = watch(&project, "");
    watching.build(false);
    project.write("scene.ron", "(version: 3, entities: [");
    assert_eq!(watching.build(false)["diagnostics"][0]["line"], 1);
    project.write("scene.ron", good.read("scene.ron"));
    assert!(watching.build(false)["diagnostics"][0]["message"].as_str().unwrap().contains("elevation.wgsl"));
    assert!(!project.path("out.r32").exists());
    project.write("elevation.wgsl", good.read("elevation.wgsl"));
    expect_height(&project, &watching, 5.0);
}

#[test]
fn an_import_in_a_folder_made_later_is_watched() {
    let (project, watching) = watched();
    project.write("elevation.wgsl", format!("import super::lib::deep::numbers::{{A}};\n{}", elevation("A")));
    watching.build(false);
    for height in [2.0, 3.0] {
        project.write("lib/deep/numbers.wgsl", constant("A", height));
        expect_height(&project, &watching, height);
    }
}

#[test]
fn a_folder_that_is_moved_aside_and_replaced_is_still_watched() {
    let project = Project::small(&format!("import super::lib::numbers::{{A}};\n{}", elevation("A")), "");
    let outer = Project::empty();
    let fill = || {
        for name in ["scene.ron", "elevation.wgsl"] {
            outer.write(&format!("in/{name}"), project.read(name));
        }
        outer.write("in/lib/numbers.wgsl", constant("A", 1.0));
    };
    fill();
    let watching = Running::start(&mut outer.command("export in -o out.r32 --watch --json"));
    expect_height(&outer, &watching, 1.0);
    watching.stays_quiet();
    fs::rename(outer.path("in"), outer.path("aside")).unwrap();
    fill();
    watching.stays_quiet();
    outer.write("in/lib/numbers.wgsl", constant("A", 2.0));
    expect_height(&outer, &watching, 2.0);
}

#[test]
fn many_files_swapped_at_once_are_one_rebuild() {
    let names = ["a", "b", "c", "d"];
    let imports = names.map(|name| format!("import super::{name}::{{{name}}};\n")).concat();
    let project = Project::small(&(imports + &elevation("a + b + c + d")), "");
    // The pauses are longer than the quiet period that ends a single save, as those of a real checkout can be.
    let check_out = |value| {
        for (name, pause_millis) in names.into_iter().zip([0, 30, 30, 0]) {
            project.write(&format!("{name}.wgsl"), constant(name, value));
            std::thread::sleep(std::time::Duration::from_millis(pause_millis));
        }
    };
    check_out(1.0);
    let watching = watch(&project, "");
    expect_height(&project, &watching, 4.0);
    // A busy machine may suspend this thread in the middle of a checkout, which then really is two saves.
    let is_one_rebuild = |value: u8| {
        check_out(value.into());
        let sums = std::iter::repeat_with(|| stage(&watching.build(true), "write")["low"].clone());
        sums.take_while(|sum| *sum != 4 * value).count() == 0
    };
    assert!((2..5).any(is_one_rebuild));
    watching.stays_quiet();
}

/// `many_files_swapped_at_once_are_one_rebuild` cannot tell one report from several, since each report cancels the
/// build of the one before.
#[test]
fn the_watcher_reports_a_checkout_once() {
    let project = Project::empty();
    let names = ["a", "b", "c", "d"];
    let (sender, reports) = std::sync::mpsc::channel();
    let mut files = talweg_platform::files();
    let watcher = talweg_platform::Watcher::new(false, move |paths| _ = sender.send(paths)).unwrap();
    for name in names {
        project.write(name, "0");
        files.read(&project.path(name), 100).unwrap();
    }
    watcher.track(files.sweep());
    let is_one_report = |round: u8| {
        while reports.recv_timeout(std::time::Duration::from_millis(300)).is_ok() {}
        for (name, pause_millis) in names.into_iter().zip([0, 40, 40, 0]) {
            project.write(name, round.to_string());
            std::thread::sleep(std::time::Duration::from_millis(pause_millis));
        }
        reports.recv_timeout(crate::support::PATIENCE).unwrap().len() == names.len()
    };
    assert!((1..6).any(is_one_report));
}

#[test]
#[cfg(unix)]
fn a_file_behind_a_link_is_watched() {
    let project = Project::small("", "");
    let elsewhere = Project::empty();
    elsewhere.write("real.wgsl", elevation("1.0"));
    fs::remove_file(project.path("elevation.wgsl")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path("real.wgsl"), project.path("elevation.wgsl")).unwrap();
    let watching = watch(&project, "");
    expect_height(&project, &watching, 1.0);
    elsewhere.write("real.wgsl", elevation("2.0"));
    expect_height(&project, &watching, 2.0);
}

#[test]
fn polling_sees_a_change_that_sends_no_event() {
    // Writing through a hard link in another folder sends no event to a watch on the project's folder.
    let project = Project::small(&elevation("1.0"), "");
    let elsewhere = Project::empty();
    fs::hard_link(project.path("elevation.wgsl"), elsewhere.path("same.wgsl")).unwrap();
    let watching = watch(&project, "--poll");
    expect_height(&project, &watching, 1.0);
    elsewhere.write("same.wgsl", elevation("2.0"));
    expect_height(&project, &watching, 2.0);
}

#[test]
fn a_changed_texture_rebuilds_what_reads_it() {
    let shader = "import talweg::texture::{sample};\n/// @texture(\"stamp.png\", data)\nvar stamp: texture_2d<f32>;\n";
    let project = Project::small(&format!("{shader}{}", elevation("round(255.0 * sample(stamp, p.uv, 0.0).r)")), "");
    let paint = |level| image::GrayImage::from_pixel(4, 4, [level].into()).save(project.path("stamp.png")).unwrap();
    paint(10);
    let watching = watch(&project, "");
    expect_height(&project, &watching, 10.0);
    paint(200);
    expect_height(&project, &watching, 200.0);
}

#[test]
fn a_changed_mask_erodes_again_and_bakes_no_layer() {
    let pass = r#"(name: "rock", mask: (), shader: "rock.wgsl"), (name: "frost", thermal: (hardness: "rock")),"#;
    let project = Project::small(&elevation("abs(p.pos.x) * 3.0"), pass);
    project.write("rock.wgsl", "fn mask(s: Surface) -> f32 { return 1.0; }");
    let watching = watch(&project, "");
    expect_height(&project, &watching, 150.0);
    project.replace("rock.wgsl", "1.0", "0.0");
    let build = watching.build(true);
    assert_eq!((&stage(&build, "ground")["cached"], &stage(&build, "frost")["cached"]), (&true.into(), &false.into()));
    assert!(project.grid("out.r32").at(0, 0) < 140.0);
}

#[test]
fn colour_and_water_edits_neither_bake_nor_erode_and_a_value_compiles_nothing() {
    let project = Project::of_template("valleys");
    let watching = Running::start(&mut project.command("render . -o out.png --size 96x54 --watch --json"));
    watching.build(true);
    for (file, old, new) in
        [("colour.wgsl", "s.height / relief", "1.0 - s.height / relief"), ("water.wgsl", "= tint", "= tint.bgr")]
    {
        let before = project.picture("out.png");
        project.replace(file, old, new);
        let build = watching.build(true);
        assert_eq!(stage(&build, "shaders")["compiled"], 1);
        for name in ["ground", "erosion"] {
            assert_eq!(stage(&build, name)["cached"], true, "{file} reran {name}");
        }
        assert_ne!(project.picture("out.png"), before);
    }
    project.replace(
        "scene.ron",
        r#"shader: "elevation.wgsl","#,
        r#"shader: "elevation.wgsl", parameters: {"octaves": 3},"#,
    );
    let build = watching.build(true);
    assert_eq!((&stage(&build, "shaders")["compiled"], &stage(&build, "ground")["cached"]), (&0.into(), &false.into()));
}

fn corner_height(session: &Session) -> Option<f32> {
    session.status().drawable().map(|drawable| drawable.gpu_scene.ground.land.heights.read_back().at(0, 0))
}

fn tune(session: &mut Session, entity: &str, slot: Slot, number: f64) {
    session
        .change(|document| document.edit("tune", &[Edit::set(entity, slot, Some(Value::Number(number)))], None))
        .expect("the edit is valid");
}

#[test]
fn a_tuned_value_outlasts_a_typo_and_its_parameters_absence() {
    let shader = format!("/// @range(0, 9)\nvar<private> lift: f32 = 1.0;\n{}", elevation("lift"));
    let project = Project::small(&shader, "");
    let mut session = live_session(&project);
    tune(&mut session, "ground", Slot::Parameter("lift".to_owned()), 7.0);
    wait_until(&mut session, |session| corner_height(session) == Some(7.0));

    project.write("elevation.wgsl", shader.replace("return", "retrun"));
    wait_until(&mut session, |session| session.status().is_broken);
    assert_eq!(corner_height(&session), Some(7.0));
    project.write("elevation.wgsl", elevation("2.0"));
    wait_until(&mut session, |session| corner_height(session) == Some(2.0));
    session.change(Document::save).unwrap();
    project.write("elevation.wgsl", shader.replace("return ", "return 1.0 + "));
    wait_until(&mut session, |session| corner_height(session) == Some(8.0));
    assert_eq!(project.export("").at(0, 0), 8.0);
}

#[test]
fn a_change_on_disk_merges_with_unsaved_edits_and_a_clash_is_the_users_to_settle() {
    let project = Project::small(&elevation("f32(p.seed)"), r#"(name: "sea", sea: (level: 1)),"#);
    let mut session = live_session(&project);
    tune(&mut session, "ground", Slot::field("seed"), 7.0);
    tune(&mut session, "sea", Slot::field("level"), 2.0);
    project.replace("scene.ron", "level: 1", "level: 3, endless: true");
    assert!(session.change(Document::save).unwrap_err().message.contains("changed on disk"));
    assert_eq!(session.document().conflicts().iter().map(|edit| &edit.entity).collect::<Vec<_>>(), ["sea"]);
    session.change(|document| document.resolve_conflicts(false));
    session.change(Document::save).unwrap();
    assert!(["seed: 7", "level: 3, endless: true"].iter().all(|part| project.read("scene.ron").contains(part)));
}

#[test]
fn save_as_takes_shaders_and_imports_along() {
    let project = Project::small(&format!("import super::lib::numbers::{{A}};\n{}", elevation("A + f32(p.seed)")), "");
    project.write("lib/numbers.wgsl", constant("A", 30.0));
    let mut session = live_session(&project);
    let copy = Project::empty();
    let before = project.read("scene.ron");
    tune(&mut session, "ground", Slot::field("seed"), 4.0);
    session.change(|document| document.save_as(&copy.path("scene.ron"))).unwrap();
    assert_eq!((copy.export("").at(0, 0), project.read("scene.ron")), (34.0, before));
}

#[test]
fn erosion_shows_the_land_first_reports_progress_and_gives_way() {
    let project =
        Project::small(&elevation("p.pos.x"), r#"(name: "rain", droplets: (droplets: 200000000, life: 512)),"#);
    let mut session = live_session(&project);
    wait_until(&mut session, |session| session.progress().is_some_and(|(step, share)| step == "rain" && share > 0.0));
    wait_until(&mut session, |session| corner_height(session) == Some(-50.0));
    session.cancel();
    assert!(session.settle().is_cancelled);
    session.resume();
    wait_until(&mut session, |session| !session.status().is_cancelled);
    tune(&mut session, "rain", Slot::field("droplets"), 10.0);
    assert!(!session.settle().is_cancelled && !session.status().is_broken);
}

#[test]
fn coarse_levels_are_shown_before_the_finished_land() {
    let project = Project::of_template("alpine");
    let mut session = live_session(&project);
    let mut lands = Vec::new();
    while !session.is_settled() {
        session.poll(PATIENCE);
        lands.extend(session.status().drawable().map(|drawable| drawable.gpu_scene.ground.land.clone()));
        lands.dedup_by(|a, b| a.heights == b.heights);
    }
    assert!(lands.iter().filter(|land| land.field(&talweg_fields::WEAR).is_some()).count() >= 2);
    assert_eq!(**lands.last().unwrap().heights.read_back(), project.export(""));
}

#[test]
fn a_lost_device_is_an_error_and_the_document_goes_on_to_a_new_one() {
    let project = Project::small(&elevation("f32(p.seed)"), "");
    let doomed = talweg_adapters::headless().unwrap();
    let options = Options::batch(&Library::EMBEDDED);
    let start = |gpu, document| {
        Session::start(&LazyGpu::from(gpu), document, &options, Goal::Picture(View::Lit), 0.0, || {}).unwrap()
    };
    let mut session = start(&doomed, Document::open(&project.path("scene.ron"), &[], &options.library));
    session.settle();
    doomed.device.destroy();
    tune(&mut session, "ground", Slot::field("seed"), 9.0);
    assert!(session.settle().is_broken && doomed.is_lost(), "{:?}", session.status().diagnostics);
    let mut rebuilt = start(&GPU, session.document().clone());
    rebuilt.settle();
    assert_eq!(corner_height(&rebuilt), Some(9.0));
}

#[test]
fn a_shader_that_naga_accepts_and_the_device_refuses_leaves_the_last_good_one() {
    let few_textures = |limits| wgpu::Limits { max_sampled_textures_per_shader_stage: 2, ..limits };
    let small = talweg_adapters::open(&talweg_adapters::instance(), None, few_textures).unwrap();
    let project = Project::small(&elevation("1.0"), r#"(name: "m", mask: ()),"#);
    let options = Options {
        backend: talweg_graph::Backend::Gpu,
        watches: true,
        is_interactive: true,
        ..Options::batch(&Library::EMBEDDED)
    };
    let document = Document::open(&project.path("scene.ron"), &[], &options.library);
    let goal =
        Goal::Export(talweg_export::ExportRequest { output: Some(project.path("out.r32")), ..Default::default() });
    let mut session = Session::start(&(&small).into(), document, &options, goal, 0.0, || {}).unwrap();
    session.settle();
    let maps = ["a", "b"].map(|name| format!("/// @map(m)\nvar {name}: texture_2d<f32>;\n")).concat();
    project.write("elevation.wgsl", maps + &elevation("2.0"));
    wait_until(&mut session, |session| session.is_settled() && session.status().is_broken);
    let status = session.status();
    assert!(status.diagnostics[0].to_string().contains("elevation.wgsl:5:4: error: the graphics driver refused"));
    assert_eq!(status.export().unwrap().land.heights.read_back().range(), (1.0, 1.0));
}

#[test]
fn a_long_stack_of_erosion_passes_is_built_and_rebuilt() {
    let passes: String = (0..40).map(|number| format!("(name: \"{number}\", thermal: ()),")).collect();
    let project = Project::small(&elevation("f32(p.seed)"), &passes);
    let mut session = live_session(&project);
    for seed in [1_u32, 2] {
        session.change(|document| document.edit("seed", &[Edit::field("ground", "seed", &seed)], None)).unwrap();
        wait_until(&mut session, Session::is_settled);
        assert_eq!(
            session.status().drawable().unwrap().gpu_scene.ground.land.heights.read_back().mean(),
            f64::from(seed)
        );
    }
}
