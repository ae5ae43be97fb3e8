//! The renderer, against geometry, exact colours and reference images.

use glam::{Vec2, Vec3};
use image::{Rgb, RgbImage};
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_gpu::LazyGpu;
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_session::{Options, Session, Viewport};
use talweg_shader::Library;

use crate::support::{GPU, Project, elevation, glowing, lazy_gpu, root, scene_of};

/// Land seen from straight above with north up, so nearly without perspective that a pixel is a hundredth of
/// `side_meters` in a picture of 100 by 100.
pub fn from_above(side_meters: f32, shader: &str, more: &str) -> Project {
    let project = Project::small(shader, "");
    let distance = side_meters / 2.0 / 0.5_f32.to_radians().tan();
    let entities = format!(
        r#"(name: "terrain", terrain: (size: {side_meters}, resolution: 201), shader: "colour.wgsl"),
        (name: "ground", layer: (), shader: "elevation.wgsl"),
        (name: "camera", camera: (azimuth: 180, elevation: 90, distance: {distance}, field_of_view: 1, tone_mapping: "none")),
        (name: "sun", sun: (azimuth: 270, elevation: 45, intensity: 1, softness: 0)),
        (name: "sky", sky: (light: 0, environment: "white.png")), {more}"#
    );
    project.write("scene.ron", scene_of(&entities));
    project.write(
        "colour.wgsl",
        "fn colour(s: Surface) -> Material { var m = material(vec3f(0.8)); m.roughness = 1.0; return m; }",
    );
    RgbImage::from_pixel(4, 2, Rgb([255; 3])).save(project.path("white.png")).expect("the folder is writable");
    project
}

fn grey(picture: &RgbImage, x: u32, y: u32) -> u8 {
    picture[(x, y)].0[1]
}

#[test]
fn mid_grey_survives_from_the_picker_to_the_file() {
    let project = from_above(100.0, &elevation("0.0"), "");
    let lit = "/// @colour(#808080)\nvar<private> paint: vec3f;\nfn colour(s: Surface) -> Material { var m = material(paint); m.roughness = 1.0; return m; }";
    project.write("colour.wgsl", lit);
    for mapping in ["none", "neutral"] {
        let picture =
            project.render(&format!("--size 100x100 --set sun.elevation=90 --set camera.tone_mapping={mapping}"));
        assert!((10..90).all(|at| picture[(at, at)] == Rgb([128; 3])), "{mapping}: {:?}", picture[(50, 50)]);
    }
}

#[test]
fn bloom_spreads_only_what_is_brighter_than_white_and_as_far_at_any_size() {
    let project = from_above(100.0, &elevation("0.0"), "");
    let spot = |brightness: f32, flags: &str| {
        project.write("colour.wgsl", glowing(&format!("vec3f({brightness:.1}, 0.0, 0.0) * step(length(s.pos), 4.0)")));
        project.render(&format!("--set sun.intensity=0 {flags}"))
    };
    let plain = spot(8.0, "--size 100x100");
    let [small, large] = [100, 400].map(|side| spot(8.0, &format!("--size {side}x{side} --set camera.bloom=1")));
    let red =
        |picture: &RgbImage, share: f32| picture[((share * picture.width() as f32) as u32, picture.height() / 2)].0[0];
    assert!(red(&plain, 0.6) < 2 && red(&small, 0.6) > red(&small, 0.7) && red(&small, 0.7) > 10);
    assert!(red(&small, 0.6).abs_diff(red(&large, 0.6)) < 40 && small.pixels().all(|pixel| pixel.0[1] < 2));
    assert!(spot(0.6, "--size 100x100 --set camera.bloom=1") == spot(0.6, "--size 100x100"));
}

#[test]
fn a_pillars_shadow_falls_where_geometry_says_at_any_scale() {
    for side in [10.0, 50_000.0] {
        let pillar =
            elevation(&format!("select(0.0, {:.1}, all(abs(p.uv - vec2f(0.3, 0.4)) < vec2f(0.051)))", 0.3 * side));
        let picture = from_above(side, &pillar, "").render("--size 500x500 --set sky.occlusion=0");
        // The pillar's east face is at 35, and at 45° its shadow is as long as it is high.
        let is_dark = |x: u32, y: u32| grey(&picture, 5 * x, 5 * y) < 30;
        assert!((37..64).all(|x| is_dark(x, 40)) && (36..44).all(|y| is_dark(60, y)), "{side}");
        assert!(!is_dark(67, 40) && !is_dark(60, 33) && !is_dark(60, 47) && !is_dark(20, 40), "{side}");
    }
}

#[test]
fn sunlit_slopes_are_free_of_acne_at_any_scale() {
    for side in [10.0, 50_000.0] {
        let project =
            from_above(side, &elevation(&format!("{:.2} * sin(20.0 * p.uv.x) * cos(14.0 * p.uv.y)", 0.01 * side)), "");
        let [shadowed, plain] = [true, false].map(|on| {
            project
                .render(&format!("--size 100x100 --set sun.elevation=20 --set sun.softness=2 --set sun.shadows={on}"))
        });
        let darkest = plain.iter().zip(shadowed.iter()).map(|(plain, shadowed)| plain.saturating_sub(*shadowed)).max();
        assert!(darkest <= Some(2), "{side}: {darkest:?}");
    }
}

fn open(project: &Project) -> Session {
    let options = Options::batch(&Library::EMBEDDED);
    let document = Document::open(&project.path("scene.ron"), &[], &options.library);
    let mut session = Session::start(&lazy_gpu(), document, &options, Goal::Picture(View::Lit), 0.0, || {})
        .expect("threads can be started");
    assert_eq!(session.settle().diagnostics, []);
    session
}

#[test]
fn no_sky_shows_through_a_seam_between_levels_of_detail() {
    let rough = format!(
        "import talweg::hash::{{hash2, unit_float}};\n{}",
        elevation("0.8 * unit_float(hash2(vec2i(p.pos * 99.0), 0u))")
    );
    let project = from_above(100.0, &rough, "");
    project.replace("scene.ron", "resolution: 201", "resolution: (1500, 1111)");
    project.write("colour.wgsl", glowing("vec3f(0.0, 1.0, 0.0)"));
    let session = open(&project);
    let drawable = session.status().drawable().unwrap();
    let mut renderer = Renderer::new(&GPU);
    for (azimuth_degrees, distance_meters) in [(20.0, 3.0), (135.0, 5.0), (222.0, 8.0), (300.0, 12.0)] {
        let camera = talweg_scene::components::Camera {
            azimuth_degrees,
            distance_meters,
            elevation_degrees: 30.0,
            target_meters: Vec3::Y * 0.4,
            ..Default::default()
        };
        let params =
            FrameParams { camera, size_pixels: [240, 160], time_secs: 0.0, view: View::Lit, quality: Quality::Full };
        let output = renderer.draw(&drawable.gpu_scene, &params, 0, None).unwrap();
        let eye = drawable.gpu_scene.eye(&params.camera, params.size_pixels);
        let meets_land = |at: usize| {
            let across = Vec2::new((at % 240) as f32 / 120.0 - 1.0, 1.0 - (at / 240) as f32 / 80.0) * eye.half_extent;
            let ray = eye.forward + eye.right * across.x + eye.up * across.y;
            (eye.position - ray * eye.position.y / ray.y).abs().max_element() < 48.0
        };
        let pixels = renderer.read(&output).unwrap().pixels;
        let on_land: Vec<_> = (0..pixels.len()).filter(|&at| meets_land(at)).map(|at| pixels[at]).collect();
        assert!(
            on_land.len() > 30_000 && on_land.iter().all(|&[red, green, ..]| red < 60 && green > 200),
            "from {azimuth_degrees}"
        );
    }
}

#[test]
fn a_still_scene_refines_and_then_draws_nothing() {
    let session = open(&from_above(100.0, &elevation("0.0"), ""));
    let drawable = session.status().drawable().unwrap();
    let mut viewport = Viewport::new(&GPU);
    let mut params = FrameParams {
        camera: Default::default(),
        size_pixels: [64, 48],
        time_secs: 0.0,
        view: View::Lit,
        quality: Quality::Full,
    };
    let mut widths = Vec::new();
    while let Some(delay) = viewport.refines_in().or(widths.is_empty().then_some(Default::default())) {
        std::thread::sleep(delay);
        widths.extend(viewport.update(drawable, &params, false).unwrap().map(|picture| picture.texture().width()));
    }
    assert_eq!((widths[0], widths.last()), (if GPU.is_software() { 32 } else { 64 }, Some(&64)));
    assert!(viewport.update(drawable, &params, false).unwrap().is_none());
    params.camera.azimuth_degrees += 1.0;
    assert!(viewport.update(drawable, &params, false).unwrap().is_some());
}

#[test]
fn colours_are_read_whole_only_once_the_picture_rests_and_agree_with_those_read_singly() {
    let project = from_above(100.0, &elevation("p.pos.x / 10.0"), "");
    let gpu = talweg_adapters::headless().unwrap();
    let options = Options::batch(&Library::EMBEDDED);
    let document = Document::open(&project.path("scene.ron"), &[], &options.library);
    let mut session =
        Session::start(&LazyGpu::from(&gpu), document, &options, Goal::Picture(View::Lit), 0.0, || {}).unwrap();
    let drawable = session.settle().drawable().unwrap();
    let mut viewport = Viewport::new(&gpu);
    let camera = drawable.scene.single().unwrap();
    let params = FrameParams { camera, size_pixels: [64, 48], time_secs: 0.0, view: View::Lit, quality: Quality::Full };
    let mut whole_reads = 0;
    while let Some(delay) = viewport.refines_in().or((viewport.frames_drawn == 0).then_some(Default::default())) {
        std::thread::sleep(delay);
        viewport.update(drawable, &params, false).unwrap();
        let before = gpu.bytes_read_back();
        viewport.read_colours().unwrap();
        whole_reads += usize::from(gpu.bytes_read_back() > before);
    }
    assert_eq!(whole_reads, 1);

    let share = glam::Vec2::new(0.4, 0.6);
    let before = gpu.bytes_read_back();
    assert_eq!(viewport.read_colour_at(share).unwrap(), Some(viewport.colours().unwrap().colour_at(share)));
    assert!(gpu.bytes_read_back() - before <= 256);
    viewport.update(drawable, &FrameParams { time_secs: 1.0, ..params }, false).unwrap();
    assert!(viewport.colours().is_none());
}

#[test]
fn water_absorbs_with_depth_and_a_lake_lies_at_its_own_level() {
    let bowl = elevation("20.0 + min(length(p.pos), 30.0) * 0.2");
    let project = from_above(
        100.0,
        &bowl,
        r#"(name: "sea", sea: (level: -5), shader: "water.wgsl"), (name: "lakes", fluvial: (strength: 0, lakes: true)),"#,
    );
    project.write(
        "water.wgsl",
        "fn water(w: WaterPoint) -> Water { var s = clear_water(); s.absorption = vec3f(0.3, 0.0, 0.0); return s; }",
    );
    let picture = project.render("--size 100x100");
    let reddening = |y: u32| f32::from(picture[(50, y)].0[0]) / f32::from(grey(&picture, 50, y));
    let inward = [10, 25, 35, 47].map(reddening);
    assert!(inward[0] == 1.0 && inward.is_sorted_by(|outer, inner| *inner < outer - 0.1), "{inward:?}");
}

#[test]
fn clouds_cast_shadows_that_drift_with_the_wind() {
    // The clouds lie above the eye, so only their shadows are seen.
    let clouds =
        r#"(name: "clouds", clouds: (altitude: 9000, thickness: 15, size: 30, coverage: 0.5, wind: (10, 0))),"#;
    let project = from_above(100.0, &elevation("0.0"), clouds);
    let [first, later] = [0, 2].map(|secs| project.render(&format!("--size 100x100 --time {secs}")));
    let places = || (5..75).flat_map(|x| (5..95).map(move |y| (x, y)));
    let shaded = places().filter(|&(x, y)| grey(&first, x, y) < 150).count();
    assert!((600..5700).contains(&shaded), "{shaded}");
    assert!(places().all(|(x, y)| grey(&first, x, y).abs_diff(grey(&later, x + 20, y)) < 12));
}

#[test]
fn samples_that_are_not_numbers_are_marked() {
    let project = from_above(100.0, &elevation("0.0"), "");
    project.write("colour.wgsl", glowing("vec3f(sqrt(s.pos.x))"));
    let picture = project.render("--size 100x100");
    assert_eq!((picture[(20, 50)], picture[(80, 50)]), (Rgb([255, 0, 231]), Rgb([255; 3])));
}

#[test]
fn a_missing_or_corrupt_image_is_a_located_error_and_the_rest_still_draws() {
    let project = from_above(100.0, &elevation("0.0"), r#"(name: "frame", frame: (texture: "gone.png")),"#);
    project.write("white.png", b"\x89PNG\r\n\x1a\n cut short");
    project.write(
        "colour.wgsl",
        format!("/// @texture(\"gone.png\")\nvar image: texture_2d<f32>;\n{}", glowing("vec3f(0.0, 1.0, 0.0)")),
    );
    let places = ["colour.wgsl:1:", "scene.ron:8:52", "scene.ron:8:100", "gone.png", "damaged"];
    project.run("render . -o out.png --size 100x100").fails_saying(&places);
    assert_eq!(project.picture("out.png")[(50, 50)], Rgb([0, 255, 0]));
}

#[test]
fn a_texture_is_averaged_in_linear_light_when_it_is_far_away() {
    let project = from_above(100.0, &elevation("0.0"), "");
    RgbImage::from_fn(64, 64, |x, y| Rgb([if (x + y) % 2 == 0 { 255 } else { 0 }; 3]))
        .save(project.path("checks.png"))
        .unwrap();
    let header = "import talweg::texture::{triplanar};\n/// @texture(\"checks.png\")\nvar checks: texture_2d<f32>;\n";
    project.write("colour.wgsl", format!("{header}{}", glowing("triplanar(checks, s, 7.0).rgb")));
    let picture = project.render("--size 100x100");
    assert!((10..90).all(|at| grey(&picture, at, 40).abs_diff(188) <= 1));
}

#[test]
fn an_exr_environment_lights_the_land_from_where_it_is_bright() {
    let project = from_above(100.0, &elevation("-0.9 * abs(p.pos.x)"), "");
    image::Rgb32FImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 0.0 } else { 1.0 }; 3]))
        .save(project.path("east.exr"))
        .unwrap();
    let flags = "--size 100x100 --set sky.environment=east.exr --set sky.light=1 --set sun.intensity=0";
    let [plain, turned] = [0, 180].map(|degrees| project.render(&format!("{flags} --set sky.rotation={degrees}")));
    assert!(grey(&plain, 75, 50) > grey(&plain, 25, 50) + 80 && grey(&turned, 25, 50) > grey(&turned, 75, 50) + 80);
}

#[test]
fn a_users_mesh_is_scattered_only_where_its_mask_allows() {
    let scatter = r##"(name: "east", mask: (), shader: "east.wgsl"), (name: "tents", scatter: (mesh: "tent.gltf", mask: "east", spacing: 6, size: 3, colour: "#ff0000")),"##;
    let project = from_above(100.0, &elevation("0.0"), scatter);
    project.write("east.wgsl", "fn mask(s: Surface) -> f32 { return step(10.0, s.pos.x); }");
    project.write("tent.bin", bytemuck::cast_slice(&[-1.0_f32, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, -1.0]));
    let gltf = serde_json::json!({
        "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 1, 1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "tent.bin", "byteLength": 36 }],
    });
    project.write("tent.gltf", gltf.to_string());
    let picture = project.render("--size 100x100");
    let reds: Vec<u32> =
        picture.enumerate_pixels().filter(|(.., Rgb([red, green, _]))| red / 2 > *green).map(|(x, ..)| x).collect();
    assert!(reds.len() > 300 && reds.iter().all(|&x| x > 52), "{}", reds.len());
    project.write("tent.bin", [0; 7]);
    project.run("check .").fails_saying(&["scene.ron:8:", "tent.gltf"]);
}

#[test]
fn a_time_is_repeatable_and_a_sequence_is_numbered() {
    let project = Project::of_template("diorama");
    project.run("render . -o film/f.png --size 64x36 --time 1..4 --frames 3").succeeds();
    let second = project.render("--size 64x36 --time 2");
    assert!(second == project.picture("film/f_0001.png") && second != project.picture("film/f_0002.png"));
    project.run("render . -o turn.png --size 64x36 --turntable --frames 2 --view clay").succeeds();
    assert!(
        project.picture("turn_0000.png") != project.picture("turn_0001.png") && !project.path("turn_0002.png").exists()
    );
}

/// Compares by FLIP, which weighs a difference as an eye would. `cargo xtask bless` rewrites the references.
fn assert_looks_like(name: &str, picture: &RgbImage) -> anyhow::Result<()> {
    let path = root().join(format!("tests/reference/{name}.png"));
    if std::env::var_os("TALWEG_BLESS").is_some() {
        picture.save(&path)?;
    }
    let [expected, actual] = [&image::open(&path)?.into_rgb8(), picture]
        .map(|image| nv_flip::FlipImageRgb8::with_data(image.width(), image.height(), image));
    let errors = nv_flip::flip(expected, actual, nv_flip::DEFAULT_PIXELS_PER_DEGREE);
    let mut pool = nv_flip::FlipPool::from_image(&errors);
    let mean = pool.mean();
    let worst = pool.get_percentile(0.99, false);
    if mean > 0.04 || worst > 0.25 {
        let stem = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        picture.save(stem.with_extension("png"))?;
        let map = errors.apply_color_lut(&nv_flip::magma_lut()).to_vec();
        image::save_buffer(
            stem.with_extension("difference.png"),
            &map,
            picture.width(),
            picture.height(),
            image::ColorType::Rgb8,
        )?;
        anyhow::bail!("{name} differs by {mean} on average and {worst} at worst; see {}.*", stem.display());
    }
    Ok(())
}

/// Rivers and droplets magnify the last bit of a height, which differs between drivers, so references do without them.
#[test]
fn reference_images_of_the_templates() {
    for name in ["diorama", "ridges", "valleys", "alpine"] {
        assert_looks_like(name, &Project::of_template(name).render("--size 224x126 --no-erosion")).unwrap();
    }
}

#[test]
fn reference_images_of_the_views() {
    let project = Project::of_template("alpine");
    let mut sheet = RgbImage::new(3 * 200, 3 * 130);
    let flags = "--size 200x130 --set terrain.resolution=257 --set camera.distance=0 --set camera.elevation=40 \
        --set erosion.enabled=false --set beds.enabled=false";
    project.replace(
        "scene.ron",
        "fluvial: (),",
        r#"fluvial: ()), (name: "scree", thermal: (talus_angle: 25, reach: 200),"#,
    );
    for (view, at) in View::NAMES.iter().filter(|view| !["lit", "probe"].contains(view)).zip(0..) {
        image::imageops::replace(
            &mut sheet,
            &project.render(&format!("{flags} --view {view}")),
            at % 3 * 200,
            at / 3 * 130,
        );
    }
    assert_looks_like("views", &sheet).unwrap();
}

#[test]
fn every_allocation_on_the_device_has_a_label() {
    let project = Project::of_template("river");
    let gpu = talweg_adapters::headless().unwrap();
    let options = Options::batch(&Library::EMBEDDED);
    let document =
        Document::open(&project.path("scene.ron"), &["terrain.resolution=33".parse().unwrap()], &options.library);
    let mut session =
        Session::start(&LazyGpu::from(&gpu), document, &options, Goal::Picture(View::Lit), 0.0, || {}).unwrap();
    let drawable = session.settle().drawable().unwrap().clone();
    let params = FrameParams {
        camera: Default::default(),
        size_pixels: [32, 32],
        time_secs: 0.0,
        view: View::Lit,
        quality: Quality::Draft,
    };
    let mut renderer = Renderer::new(&gpu);
    renderer.draw(&drawable.gpu_scene, &params, 0, None).unwrap();
    let names: Vec<_> = gpu
        .device
        .generate_allocator_report()
        .unwrap()
        .allocations
        .into_iter()
        .map(|allocation| allocation.name)
        .collect();
    assert!(
        ["heights", "water cells", "shadow maps"].iter().all(|label| names.iter().any(|name| name == label)),
        "{names:?}"
    );
    assert!(!names.iter().any(|name| name.is_empty() || name.starts_with("Unlabel")), "{names:?}");
}

#[test]
fn an_animation_has_the_frames_of_the_sequence_and_takes_as_long_as_it_shows() {
    use image::AnimationDecoder;
    let project = Project::small(&elevation("20.0 * sin(p.time + 0.1 * p.pos.x)"), "");
    for name in ["f.png", "a.apng", "a.GIF"] {
        project.run(&format!("render . -o {name} --size 40x30 --time 0..1 --frames 3")).succeeds();
    }
    let decoder = image::codecs::png::PngDecoder::new(std::io::Cursor::new(project.bytes("a.apng"))).unwrap();
    let frames = decoder.apng().unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(
        frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_millis()).collect::<Vec<_>>(),
        [333, 334, 333]
    );
    let mut options = gif::DecodeOptions::new();
    let bytes = project.bytes("a.GIF");
    options.set_color_output(gif::ColorOutput::RGBA);
    let others: Vec<_> = options.read_info(&bytes[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!(others.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [33, 34, 33]);
    for (number, (exact, near)) in frames.into_iter().zip(others).enumerate() {
        let error: usize =
            exact.buffer().iter().zip(near.buffer.iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error < 5 * near.buffer.len(), "{error}");
        assert!(
            image::DynamicImage::from(exact.into_buffer()).into_rgb8()
                == project.picture(&format!("f_000{number}.png"))
        );
    }

    project.write(
        "elevation.wgsl",
        "fn elevation(p: Point) -> f32 { for (var x = 0.0; p.time > 0.5; x += 1.0) {} return 0.0; }",
    );
    project.run("render . -o a.GIF --size 40x30 --time 0..1 --frames 3").fails_saying(&["elevation.wgsl:1:"]);
    assert!(project.bytes("a.GIF") == bytes);
    assert_eq!(project.run("render . -o b.gif").code, Some(2));
}
