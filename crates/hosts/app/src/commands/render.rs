//! `talweg render`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::ensure;
use clap::error::ErrorKind;
use talweg_core::paths::cannot_write;
use talweg_core::{Diagnostic, LinearPicture, LinearPixel, Picture, paths};
use talweg_document::Document;
use talweg_engine::{CloseUp, Drawable, Goal};
use talweg_fields::{Dims, FieldInfo, Land, WindowExtent};
use talweg_formats::{Animation, AnimationFormat};
use talweg_gpu::Gpu;
use talweg_graph::StageReport;
use talweg_platform::disk;
use talweg_render::{DrawError, FrameParams, Quality, Renderer, View};
use talweg_scene::components::{Camera, Placement, Terrain};
use talweg_session::Session;
use talweg_shader::Library;

use super::Printer;
use super::batch::{Builder, OnDevice, Outcome};
use crate::cli::{Cli, MAX_FRAMES, Render};
use talweg_editor::overlay;
use talweg_editor::pictures::{write_linear_picture, write_picture};

const MAX_PIXELS_A_SIDE: u64 = talweg_core::limits::PIXELS_A_SIDE as u64;
const FRAMES_A_SECOND: f32 = 30.0;
/// From lower down, the land in front would hide a window.
const LEAST_WINDOW_ELEVATION_DEGREES: f32 = 35.0;
const TURNTABLE_FRAMES: u32 = 120;

struct Frame {
    path: PathBuf,
    time_secs: f32,
    turn_degrees: f32,
}

pub fn render(arguments: &Render, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let frames = frames(arguments)?;
    let format = AnimationFormat::of(&arguments.output);
    let is_linear = paths::has_extension(&arguments.output, "exr");
    if format.is_none() && !is_linear && !paths::has_extension(&arguments.output, "png") {
        return Err(cannot_write(
            &arguments.output,
            "a picture's name ends in .png or .exr, and an animation's in .gif or .apng",
        )
        .into());
    }
    let [width, height] = arguments.size;
    ensure!(
        width.max(height) <= MAX_PIXELS_A_SIDE,
        "--size {width}x{height}: the limit is {MAX_PIXELS_A_SIDE} pixels a side"
    );

    let goal = Goal::Picture(view_of(arguments));
    let mut builder = Builder::start(&arguments.batch, library, goal, arguments.time.from_secs, printer)?;
    let pixel_bytes = if is_linear { size_of::<LinearPixel>() } else { size_of::<[u8; 4]>() };
    let fits = talweg_platform::storage().memory.check_bytes("the picture", (width * height) as usize * pixel_bytes);
    fits.map_err(|cause| anyhow::anyhow!("--size {width}x{height}: {cause}"))?;
    if arguments.view.parse::<View>().is_err() {
        check_field(builder.on_device().session.document(), &arguments.view);
        builder.on_device().session.show_field(Some(arguments.view.clone()));
    }
    if let Some(extent) = arguments.window {
        show_window(&mut builder.on_device().session, extent, arguments.resolution)?;
    }
    let Some(format) = format else {
        return draw_each(&mut builder, arguments, &frames, |frame, shot| {
            let written = if is_linear {
                write_linear_picture(&frame.path, &shot.linear()?)
            } else {
                write_picture(&frame.path, &shot.picture()?)
            };
            written.map_err(|cause| cannot_write(&frame.path, cause))?;
            printer.note(format_args!("Wrote {}", frame.path.display()));
            Ok(())
        });
    };
    let output = &arguments.output;
    let count = frames.len() as u32;
    let mut outcome = Ok(true);
    let duration_secs =
        arguments.time.to_secs.map(|to_secs| (to_secs - arguments.time.from_secs).abs()).filter(|&secs| secs > 0.0);
    let frame_secs = duration_secs.map_or(FRAMES_A_SECOND.recip(), |secs| secs / count as f32);
    let written = disk::write_whole(output, |file| {
        let mut animation = Animation::begin(file, format, [width as u16, height as u16], count, frame_secs.into())?;
        outcome = draw_each(&mut builder, arguments, &frames, |_, shot| {
            animation.add(&shot.picture()?).map_err(|cause| cannot_write(output, cause))
        });
        // A failed frame has been reported already. This error only stops the file from being put in place.
        if matches!(outcome, Ok(true)) { animation.finish() } else { Err(std::io::ErrorKind::Other.into()) }
    });
    if matches!(outcome, Ok(true)) {
        written.map_err(|cause| cannot_write(output, cause))?;
        printer.note(format_args!("Wrote {} ({count} frames)", output.display()));
    }
    outcome
}

fn show_window(session: &mut Session, extent: WindowExtent, resolution: u32) -> Result<(), Diagnostic> {
    let document = session.document();
    let terrain = document.scene().single::<Terrain>().unwrap_or_default();
    let region = extent.on_terrain(Dims::square(resolution as usize), terrain.size_meters, terrain.pan_meters);
    // A scene that is broken has no terrain to refuse the window by, and its own error is reported instead.
    if document.fault().is_none() {
        let region = region.map_err(|cause| Diagnostic::in_file(document.path(), cause))?;
        session.show_close_ups(CloseUp::leading_to(region, terrain.lattice().dims));
    }
    Ok(())
}

/// Aims an orbiting camera at a window, unless the command line has said where it is to look.
fn frame_window(camera: &mut Camera, extent: WindowExtent, land: &Land, arguments: &Render) {
    let is_set = |field: &str| {
        arguments.batch.build.settings.iter().any(|setting| setting.to_string().contains(&format!(".{field}=")))
    };
    if camera.placement != Placement::Orbit {
        return;
    }
    if !is_set("target") {
        camera.target_meters = land.ground_at(extent.middle_meters.as_vec2() - land.offset_meters);
    }
    if !is_set("distance") {
        camera.distance_meters = 0.4 * extent.side_meters as f32 / (camera.field_of_view_degrees.to_radians() / 2.0);
    }
    if !is_set("elevation") {
        camera.elevation_degrees = camera.elevation_degrees.max(LEAST_WINDOW_ELEVATION_DEGREES);
    }
}

/// Sets up each frame and passes it to `save`. Returns whether every frame succeeded.
fn draw_each(
    builder: &mut Builder,
    arguments: &Render,
    frames: &[Frame],
    mut save: impl FnMut(&Frame, Shot) -> Result<(), Diagnostic>,
) -> anyhow::Result<bool> {
    for frame in frames {
        builder.on_device().session.set_time(frame.time_secs);
        let write = |OnDevice { gpu, session, renderer }: &mut OnDevice| {
            let gpu = gpu.get().map_err(|cause| Diagnostic::in_file(session.document().path(), cause))?;
            let renderer = renderer.get_or_insert_with(|| Renderer::new(gpu));
            let start = Instant::now();
            let drawable = session.status().drawable().expect("a good build has its product");
            let params = params_of(session, drawable, arguments, frame);
            save(frame, Shot { gpu, renderer, drawable, params, scene_path: session.document().path() })?;
            Ok(Outcome { stages: vec![StageReport::took("render", start.elapsed())], ..Outcome::default() })
        };
        if !builder.write_each(write)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The view that `--view` names. A field with no view of its own is shown in the probe view.
fn view_of(arguments: &Render) -> View {
    arguments.view.parse().unwrap_or(View::Probe)
}

fn check_field(document: &Document, name: &str) {
    let scene = document.scene();
    let masks: Vec<_> = scene.field_names().sources().map(|entity| scene.name(entity)).collect();
    // Only the entity's name is checked, since its members are known only once its shader has been read.
    let is_member_of = |entity| scene.shaders().has_process(entity) && name.starts_with(&(scene.name(entity) + "."));
    if document.fault().is_none()
        && !scene.enabled_entities().any(is_member_of)
        && FieldInfo::named(name).is_none()
        && !masks.iter().any(|mask| mask == name)
    {
        let hint = scene.field_names().suggestion(name, View::built_in_names().map(str::to_owned).chain(masks));
        Cli::misuse(
            ErrorKind::InvalidValue,
            &format!("--view: there is no view, field or enabled mask named `{name}`{hint}"),
        );
    }
}

fn frames(arguments: &Render) -> anyhow::Result<Vec<Frame>> {
    let Render { batch, output, time, turntable, .. } = arguments;
    let is_sequence = *turntable || time.to_secs.is_some();
    let misuse = |message| Cli::misuse(ErrorKind::ArgumentConflict, message);
    match (is_sequence, arguments.frames) {
        (true, _) if batch.watch => misuse("--watch writes one picture, so it takes no --turntable or range of times"),
        (false, Some(_)) => misuse("--frames needs --turntable or a range such as --time 0..4"),
        (false, None) if AnimationFormat::of(output).is_some() => {
            misuse("an animation needs --turntable or a range such as --time 0..4")
        }
        (false, None) => {
            return Ok(vec![Frame { path: output.clone(), time_secs: time.from_secs, turn_degrees: 0.0 }]);
        }
        (true, _) => {}
    }
    let duration_secs = time.to_secs.map(|to_secs| to_secs - time.from_secs);
    let default_count =
        duration_secs.map_or(TURNTABLE_FRAMES, |secs| (secs.abs() * FRAMES_A_SECOND).round().max(1.0) as u32);
    let count = arguments.frames.unwrap_or(default_count);
    ensure!(count <= MAX_FRAMES, "that is {count} frames, and the limit is {MAX_FRAMES}");
    let frame = |number: u32| {
        let share = number as f32 / count as f32;
        Frame {
            path: numbered(output, number, count),
            time_secs: time.from_secs + share * duration_secs.unwrap_or(0.0),
            turn_degrees: if *turntable { 360.0 * share } else { 0.0 },
        }
    };
    Ok((0..count).map(frame).collect())
}

fn numbered(path: &Path, number: u32, count: u32) -> PathBuf {
    let digits = (count - 1).to_string().len().max(4);
    paths::with_suffix(path, &format!("_{number:0digits$}"))
}

fn params_of(session: &Session, drawable: &Drawable, arguments: &Render, frame: &Frame) -> FrameParams {
    let size_pixels = arguments.size.map(|side| side as u32);
    let mut camera = session.document().scene().single::<Camera>().unwrap_or_default();
    if let Some(extent) = arguments.window {
        frame_window(&mut camera, extent, &drawable.picking_land, arguments);
    } else if arguments.turntable && camera.placement == Placement::Orbit && drawable.gpu_scene.camera_mount.is_none() {
        // The distance is fixed, since a camera that frames the whole terrain would move in and out as the corners pass.
        let eye_at =
            |azimuth: u16| drawable.gpu_scene.eye(&Camera { azimuth_degrees: azimuth.into(), ..camera }, size_pixels);
        camera.distance_meters =
            (0..360).step_by(5).map(|azimuth| eye_at(azimuth).distance_meters()).fold(0.0, f32::max);
        camera.target_meters =
            drawable.gpu_scene.eye(&session.document().scene().single().unwrap_or_default(), size_pixels).target;
    }
    camera.azimuth_degrees += frame.turn_degrees;
    camera.direction = glam::Quat::from_rotation_y(-frame.turn_degrees.to_radians()) * camera.direction;
    FrameParams { camera, size_pixels, time_secs: frame.time_secs, view: view_of(arguments), quality: Quality::Full }
}

/// One frame, ready to be drawn.
struct Shot<'a> {
    gpu: &'a Gpu,
    renderer: &'a mut Renderer,
    drawable: &'a Drawable,
    params: FrameParams,
    scene_path: &'a Path,
}

impl Shot<'_> {
    fn picture(self) -> Result<Picture, Diagnostic> {
        overlay::finished_picture(self.gpu, self.renderer, self.drawable, &self.params)
            .map_err(|error| located(error, self.scene_path))
    }

    fn linear(self) -> Result<LinearPicture, Diagnostic> {
        self.drawable.still(&self.params).linear(self.renderer).map_err(|error| located(error, self.scene_path))
    }
}

fn located(error: DrawError, scene_path: &Path) -> Diagnostic {
    match error {
        DrawError::Shader(_, diagnostic) => diagnostic,
        other => Diagnostic::in_file(scene_path, other),
    }
}
