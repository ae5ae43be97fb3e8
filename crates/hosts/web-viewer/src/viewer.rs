//! One scene, its clock and its picture.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;
use serde::Deserialize;
use serde_json::json;
use talweg_document::Document;
use talweg_editor::{BackgroundJobs, FrameClock};
use talweg_engine::{CloseUp, Drawable, Goal};
use talweg_platform::{Instant, page, threads};
use talweg_render::{FrameParams, Quality, View};
use talweg_scene::components::{Camera, Shading, Terrain};
use talweg_scene::schema::Shape;
use talweg_scene::{Edit, Slot, Value};
use talweg_session::{Options, Session, Viewport};
use talweg_shader::Library;
use talweg_water::WaterFrame;

use crate::canvas::Canvas;
use crate::navigation::Navigation;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A larger picture is drawn smaller and stretched, since many viewers have phones.
const MAX_PICTURE_PIXELS: f32 = 2.2e6;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PageEvent {
    Resized {
        pixels: [u32; 2],
    },
    Drag {
        x: f32,
        y: f32,
    },
    Zoom {
        factor: f32,
    },
    /// The keys that are held, from -1 to 1.
    Stride {
        right: f32,
        ahead: f32,
    },
    Walk {
        is_on: bool,
    },
    Play {
        is_on: bool,
    },
    Set {
        entity: String,
        name: String,
        value: f64,
    },
}

pub struct Viewer {
    canvas: Canvas,
    session: Session,
    viewport: Viewport,
    jobs: BackgroundJobs,
    time: FrameClock,
    size_pixels: [u32; 2],
    /// `None` while the scene's own camera is in use.
    navigation: Option<Navigation>,
    stride: Vec2,
    drawn_at: Instant,
    has_picture: bool,
    /// What the page was last told.
    state: serde_json::Value,
}

impl Viewer {
    pub fn new(document: Document, wake: impl Fn() + Send + Sync + 'static) -> anyhow::Result<Self> {
        let canvas = Canvas::new()?;
        let options = Options { is_interactive: true, ..Options::batch(&Library::EMBEDDED) };
        let jobs = BackgroundJobs::new(&canvas.gpu, &options, Arc::new(wake));
        Ok(Self {
            session: Session::start(
                &(&canvas.gpu).into(),
                document,
                &options,
                Goal::Picture(View::Lit),
                0.0,
                jobs.waker(),
            )?,
            viewport: Viewport::new(&canvas.gpu),
            canvas,
            jobs,
            time: FrameClock::default(),
            size_pixels: [1; 2],
            navigation: None,
            stride: Vec2::ZERO,
            drawn_at: Instant::now(),
            has_picture: false,
            state: serde_json::Value::Null,
        })
    }

    fn scenes_camera(&self) -> Camera {
        self.session.document().scene().single().unwrap_or_default()
    }

    fn navigate(&mut self, change: impl FnOnce(&mut Navigation, &Drawable)) {
        let camera = self.scenes_camera();
        if let Some(drawable) = self.session.status().drawable() {
            change(
                self.navigation.get_or_insert_with(|| Navigation::of(drawable, &camera, self.size_pixels)),
                drawable,
            );
        }
    }

    pub fn take(&mut self, event: PageEvent) {
        match event {
            PageEvent::Resized { pixels } => {
                let shrink = (pixels[0] as f32 * pixels[1] as f32 / MAX_PICTURE_PIXELS).sqrt().max(1.0);
                self.size_pixels = pixels.map(|side| ((side as f32 / shrink) as u32).clamp(1, 8192));
            }
            PageEvent::Drag { x, y } => self.navigate(|navigation, _| navigation.drag(Vec2::new(x, y))),
            PageEvent::Zoom { factor } => self.navigate(|navigation, drawable| navigation.zoom(drawable, factor)),
            PageEvent::Stride { right, ahead } => {
                self.stride = Vec2::new(right, ahead);
                self.drawn_at = Instant::now();
            }
            PageEvent::Walk { is_on } => self.navigate(|navigation, _| navigation.set_walking(is_on)),
            PageEvent::Play { is_on } => self.time.is_playing = Some(is_on),
            PageEvent::Set { entity, name, value } => {
                let edit = Edit::set(&entity, Slot::Parameter(name), Some(Value::Number(value)));
                _ = self.session.change(|document| document.edit_without_undo(&[edit]));
            }
        }
    }

    /// Draws what is new. Returns how soon to call again, even if nothing changes.
    pub fn draw(&mut self) -> anyhow::Result<Option<Duration>> {
        self.canvas.gpu.check_not_lost()?;
        self.session.poll(Duration::ZERO);
        let is_running = self.time.tick(self.session.status(), &mut self.jobs)?;
        let is_busy = !self.session.is_settled();
        let walked_secs =
            self.stride * std::mem::replace(&mut self.drawn_at, Instant::now()).elapsed().as_secs_f32().min(0.5);
        if walked_secs != Vec2::ZERO {
            self.navigate(|navigation, drawable| navigation.walk(drawable, walked_secs));
        }
        if let Some(drawable) = self.session.status().drawable().cloned() {
            self.draw_scene(drawable, is_busy)?;
        }
        self.tell_page();
        let is_moving = (is_running && !is_busy) || self.stride != Vec2::ZERO;
        let refines_in = self.viewport.refines_in().filter(|_| !is_busy);
        Ok([is_moving.then_some(Duration::ZERO), (!self.session.is_settled()).then_some(PROGRESS_INTERVAL), refines_in]
            .into_iter()
            .flatten()
            .min())
    }

    fn draw_scene(&mut self, mut drawable: Drawable, is_busy: bool) -> anyhow::Result<()> {
        let mut camera = self.scenes_camera();
        if let Some(navigation) = &self.navigation {
            drawable.gpu_scene.camera_mount = None;
            camera = navigation.camera(&drawable);
        }
        let time_secs = if self.session.status().land_moves { drawable.time_secs } else { self.time.frame().time_secs };
        let params =
            FrameParams { camera, size_pixels: self.size_pixels, time_secs, view: View::Lit, quality: Quality::Full };
        if !is_busy {
            self.session.show_frame(self.time.frame());
            let terrain = drawable.scene.single::<Terrain>().unwrap_or_default();
            if terrain.has_close_ups && terrain.shading == Shading::Smooth {
                let eye = drawable.gpu_scene.eye(&params.camera, params.size_pixels);
                self.session.show_close_ups(CloseUp::around_eye(eye.position, &drawable.picking_land));
            }
        }
        if let Some(water) = self.time.frame().part::<WaterFrame>() {
            drawable = drawable.with_water(&self.canvas.gpu, water);
        }
        let carry_on = || {
            threads::give_way();
            false
        };
        if let Some(picture) = self.viewport.update_unless(&drawable, &params, is_busy, &carry_on)? {
            self.canvas.show(&picture)?;
            // The page's own picture is better than a preview.
            self.has_picture |= !is_busy;
        }
        Ok(())
    }

    /// Each parameter that is one number with a range.
    fn sliders(&self) -> Vec<serde_json::Value> {
        let scene = self.session.document().scene();
        let mut sliders = Vec::new();
        for entity in scene.enabled_entities() {
            let Some(shader) = self.session.status().shaders.get(&scene.name(entity)) else { continue };
            for parameter in
                shader.parameters.iter().filter(|own| scene.shaders().supplied_setting(entity, &own.name).is_none())
            {
                let value =
                    scene.value(entity, &Slot::Parameter(parameter.name.clone())).unwrap_or(parameter.default.clone());
                if let (Shape::Numbers { count: 1, whole }, Some((low, high)), Value::Number(value)) =
                    (&parameter.shape, parameter.range, value)
                {
                    sliders.push(json!({
                        "entity": scene.name(entity),
                        "name": parameter.name,
                        "hint": parameter.tooltip,
                        "low": low,
                        "high": high,
                        "isWhole": whole,
                        "value": value,
                    }));
                }
            }
        }
        sliders
    }

    fn tell_page(&mut self) {
        let status = self.session.status();
        let clock = self.time.clock(status);
        let error = status.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        let progress =
            self.session.progress().map(|(step, share_done)| format!("Building {step}: {:.0}%", 100.0 * share_done));
        let state = json!({
            "kind": "state",
            "hasPicture": self.has_picture,
            "canPlay": clock.matters,
            "isPlaying": clock.is_playing,
            "status": error.map(ToString::to_string).or(progress.filter(|_| !clock.is_playing)),
            "sliders": self.sliders(),
        });
        if state != self.state {
            page::post(&state);
            self.state = state;
        }
    }
}
