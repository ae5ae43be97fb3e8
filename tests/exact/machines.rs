//! What a build must not depend on.

use std::process::Command;

use talweg_document::Document;
use talweg_shader::Library;

use crate::support::{Outcome, Project};

/// The command, on a machine with no graphics driver.
fn with_no_adapter(project: &Project, words: &str) -> Command {
    let mut command = project.command(words);
    command.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, project.path("none.json"))));
    command.env("WGPU_BACKEND", "vulkan");
    command
}

#[test]
fn every_kind_of_step_gives_the_same_files_with_any_threads_and_with_no_adapter() {
    let project = Project::of_frozen("v2");
    let maps = "--for unity --map flow --map wear --map deposit --map snow --map diggers.height";
    project.run(&format!("export . -o usual {maps}")).succeeds();
    for threads in ["1", "8"] {
        let mut command = with_no_adapter(&project, &format!("export . -o bare{threads} {maps}"));
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).succeeds();
        assert!(project.listing(&format!("bare{threads}")) == project.listing("usual"), "{threads}");
    }
}

#[test]
fn only_the_clock_a_draft_and_a_picture_need_an_adapter() {
    let project = Project::of_template("river");
    for words in ["check .", "export . -o a.r32", "info a.r32", "export . -o tiles --tiles 2 --tile 0,0"] {
        Outcome::of(&mut with_no_adapter(&project, words)).succeeds();
    }
    for words in ["export . -o a.r32 --time 1", "export . -o a.r32 --backend gpu", "render . -o a.png"] {
        Outcome::of(&mut with_no_adapter(&project, words)).fails_saying(&["no graphics adapter"]);
    }
}

/// On a graphics card, `cargo xtask test` also sees the drafts that come first.
#[test]
fn the_editor_settles_on_the_land_of_an_export() {
    use talweg_engine::{Control, Engine, Goal, LandBuilder, Settings};

    let project = Project::of_template("valleys");
    let settings = Settings { is_interactive: true, builds_again: true, ..Settings::default() };
    let host = talweg_session::Options::batch(&Library::EMBEDDED).host(&crate::support::lazy_gpu());
    let document = Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED);
    let goal = Goal::Picture(talweg_render::View::Lit);
    let request = talweg_engine::Request::new((*document.file).clone(), document.scene().clone(), goal);
    let previews = std::sync::Mutex::new(Vec::new());
    let outcome = talweg_platform::on_big_stack(|| {
        let land = Engine::new(host.clone(), settings).plan(&request).land_request(&request).unwrap();
        let show = |preview| previews.lock().unwrap().push(preview);
        LandBuilder::new(&host, settings).build(&land, None, Control::silent(&Default::default()), &show)
    });
    let heights = |land: &talweg_engine::BuiltLand| (**land.fields.land().heights.read_back()).clone();
    let settled = outcome.result.unwrap();
    assert!(!settled.is_draft && heights(&settled) == project.export(""));

    let last_preview = previews.into_inner().unwrap().pop().unwrap();
    assert_eq!(last_preview.is_draft, !crate::support::GPU.is_software());
    assert!(!last_preview.is_draft || heights(&last_preview) == project.export("--backend gpu"));
}

/// For these arguments, Talweg's own functions do not give the nearest float, which is what most systems' would.
#[test]
fn a_call_with_constant_arguments_gives_what_it_would_at_run_time() {
    use talweg_exact::elementary::{exp, sin};

    let arguments = || (1..1_000_000).map(|step| 1.0 + step as f32 / 1e5);
    let angle = arguments().find(|&x| sin(x) != f64::from(x).sin() as f32).unwrap();
    let power = arguments().find(|&x| exp(x) != f64::from(x).exp() as f32).unwrap();
    let shader = format!(
        "const ANGLE: f32 = {angle:?};
        const SINE = sin(ANGLE);
        const COUNT = i32(pow(2.0, 2.0));
        fn elevation(p: Point) -> f32 {{
            const grown = exp(vec2f({power:?}));
            var values = array<f32, COUNT>(SINE, sin(ANGLE), grown.y, exp({power:?}f));
            return values[i32(round(8.0 * p.uv.x)) % COUNT];
        }}"
    );
    let heights = Project::small(&shader, "").export("");
    assert_eq!(heights.row(0)[..4], [sin(angle), sin(angle), exp(power), exp(power)]);
}
