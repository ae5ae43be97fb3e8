//! Work is cut into short submissions, and the result is the same as from one long submission.

use talweg_gpu::LazyGpu;
use talweg_render::{FrameParams, Quality, Renderer, View};

use crate::support::{GPU, Project, elevation, live_session};

/// WGSL for a function `dear`, which takes about 4 to the power `levels` operations and has no loop.
fn costly_function(levels: usize) -> String {
    let level = |n: usize| format!("fn f{}(x: f32) -> f32 {{ return f{n}(f{n}(f{n}(f{n}(x)))); }}\n", n + 1);
    let all: String = (0..levels).map(level).collect();
    format!("fn f0(x: f32) -> f32 {{ return sin(x) + 0.5; }}\n{all}fn dear(x: f32) -> f32 {{ return f{levels}(x); }}\n")
}

#[test]
fn a_shader_that_could_be_slow_is_run_in_many_pieces_with_the_same_result() {
    // The loop might take its whole budget, and in fact takes one iteration.
    let body = "var x = p.pos.x; for (var i = 0u; i < p.seed; i++) { x = dear(x); } return x;";
    let looping = Project::small(&format!("{}fn elevation(p: Point) -> f32 {{ {body} }}", costly_function(3)), "");
    let plain = Project::small(&format!("{}{}", costly_function(3), elevation("dear(p.pos.x)")), "");
    let mut submissions = Vec::new();
    let [looped, expected] = [looping, plain].map(|project| {
        let gpu = talweg_adapters::headless().unwrap();
        let options = talweg_session::Options {
            backend: talweg_graph::Backend::Gpu,
            ..talweg_session::Options::batch(&talweg_shader::Library::EMBEDDED)
        };
        let settings = ["terrain.resolution=257", "ground.seed=1"].map(|text| text.parse().unwrap());
        let document = talweg_document::Document::open(&project.path("scene.ron"), &settings, &options.library);
        let mut session = talweg_session::Session::start(
            &LazyGpu::from(&gpu),
            document,
            &options,
            talweg_engine::Goal::Picture(View::Lit),
            0.0,
            || {},
        )
        .unwrap();
        let heights = session.settle().drawable().unwrap().gpu_scene.ground.land.heights.clone();
        // The number of a submission is read from its index's debug text.
        let digits: String = format!("{:?}", gpu.queue.submit([])).matches(char::is_numeric).collect();
        submissions.push(digits.parse::<usize>().unwrap());
        heights
    });
    assert!(
        crate::support::largest_difference(looped.read_back(), expected.read_back()) < 1e-5
            && submissions[0] > submissions[1] + 8,
        "{submissions:?}"
    );
}

#[test]
fn a_frame_in_bands_is_the_frame_in_one_piece_and_can_be_given_up_between_them() {
    let project = Project::of_template("island");
    let mut session = live_session(&project);
    let drawable = session.settle().drawable().unwrap();
    let params = FrameParams {
        camera: drawable.scene.single().unwrap(),
        size_pixels: [160, 91],
        time_secs: 0.0,
        view: View::Lit,
        quality: Quality::Full,
    };
    let mut renderer = Renderer::new(&GPU);
    let asked = std::cell::Cell::new(0);
    let output = renderer.draw(&drawable.gpu_scene, &params, 0, None).unwrap();
    let whole = renderer.read(&output).unwrap();
    assert!(
        renderer
            .draw_unless(&drawable.gpu_scene, &params, 0, &|| asked.replace(asked.get() + 1) == 20)
            .unwrap()
            .is_none()
    );
    assert_eq!(asked.get(), 21);
    let output = renderer.draw_unless(&drawable.gpu_scene, &params, 0, &|| false).unwrap().unwrap();
    assert!(renderer.read(&output).unwrap().pixels == whole.pixels);
}
