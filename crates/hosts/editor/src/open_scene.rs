//! One open scene on the graphics device: its session, its clock and its pictures.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use talweg_document::Document;
use talweg_engine::{CloseUp, Drawable, Goal};
use talweg_erosion::drainage::routed;
use talweg_fields::{FLOW, FieldInfo, HEIGHT, SharedGrid};
use talweg_gpu::LazyGpu;
use talweg_render::{DrawError, FrameParams, Quality, View};
use talweg_scene::Legend;
use talweg_scene::components::{Camera, Shading, Terrain};
use talweg_session::{Options, Session};
use talweg_ui::{Activity, Clock, PanelOutput, Progress, SceneView};
use talweg_water::WaterFrame;

use crate::frame_clock::FrameClock;
use crate::jobs::BackgroundJobs;
use crate::render_thread::{Colours, DrawRequest, Drawn, RenderThread, WantedColours};
use crate::screen::{Picture, Screen};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A larger picture is drawn at a whole fraction of its size, since its targets take some 60 bytes a pixel.
const MAX_PICTURE_PIXELS: f32 = 9e6;

pub struct OpenScene {
    pub session: Session,
    pub time: FrameClock,
    /// One of `view_names`.
    pub chosen_view: String,
    view: View,
    tints_mask: bool,
    renderer: RenderThread,
    colours: Colours,
    /// The legend of the picture on the screen.
    pub legend: Option<Legend>,
    picture_pixels: [u32; 2],
    /// The build that the picture on the screen shows.
    drawn: Option<Drawable>,
    before: Option<Before>,
    /// A flow map for land that has none: the heights that it is routed on, and the map once it is ready.
    flow: Option<(SharedGrid, Arc<OnceLock<SharedGrid>>)>,
    /// Each stage, and the seconds that it took when it last had work to do.
    pub timings: Vec<(String, f64)>,
    /// What each stage counted when it last did any work, by the stage's name and the count's.
    pub counts: BTreeMap<String, Vec<(String, f64)>>,
    /// The heights after each step, on a small grid.
    pub thumbnails: Vec<(String, Arc<talweg_fields::Grid>)>,
}

/// The open scene without erosion, for the comparison of before and after.
struct Before {
    session: Session,
    renderer: RenderThread,
    /// The revision of the main session's document that was last copied.
    revision: u64,
    has_picture: bool,
}

impl OpenScene {
    pub fn new(document: Document, jobs: &BackgroundJobs) -> std::io::Result<Self> {
        let BackgroundJobs { gpu, options, .. } = jobs;
        Ok(Self {
            session: Session::start(
                &LazyGpu::from(gpu),
                document,
                options,
                Goal::Picture(View::Lit),
                0.0,
                jobs.waker(),
            )?,
            time: FrameClock::default(),
            chosen_view: View::Lit.name().to_owned(),
            view: View::Lit,
            tints_mask: false,
            thumbnails: Vec::new(),
            renderer: RenderThread::start(gpu, jobs.waker()),
            colours: Colours::default(),
            legend: None,
            picture_pixels: [1, 1],
            drawn: None,
            before: None,
            flow: None,
            timings: Vec::new(),
            counts: BTreeMap::new(),
        })
    }

    pub fn poll_workers(&mut self) -> bool {
        if let Some(before) = &mut self.before {
            before.session.poll(Duration::ZERO);
        }
        let has_update = self.session.poll(Duration::ZERO);
        if has_update && self.session.is_settled() {
            let known = |name: &String| self.timings.iter().find(|(other, _)| other == name).map(|&(_, secs)| secs);
            let stages = self.session.status().stages.iter().filter(|stage| stage.kind != "finish");
            self.timings = stages
                .filter_map(|stage| {
                    Some((stage.name.clone(), if stage.cached { known(&stage.name)? } else { stage.seconds }))
                })
                .collect();
            for stage in &self.session.status().stages {
                if !stage.counts.is_empty() {
                    let counts = stage.counts.iter().map(|(name, amount)| (name.to_string(), *amount));
                    self.counts.insert(stage.name.clone(), counts.collect());
                }
                if let Some(thumbnail) = &stage.thumbnail {
                    self.thumbnails.retain(|(name, _)| *name != stage.name);
                    self.thumbnails.push((stage.name.clone(), Arc::clone(thumbnail)));
                }
            }
            self.thumbnails.retain(|(name, _)| self.session.document().scene().has_entity(name));
        }
        has_update
    }

    pub fn view_names(&self) -> Vec<String> {
        let scene = self.session.document().scene();
        let masks = scene.field_names().sources().map(|entity| scene.name(entity));
        let is_free = |name: &String| View::built_in_names().all(|other| !other.eq_ignore_ascii_case(name));
        View::built_in_names()
            .map(str::to_owned)
            .chain(masks.filter(is_free))
            .chain(self.session.status().member_names())
            .collect()
    }

    /// The name of the field that is shown, unless that is the land itself.
    pub fn keepable_field(&self) -> Option<&str> {
        let name = self.chosen_view.as_str();
        let is_field = name.parse::<View>().is_err() || FieldInfo::named(name).is_some_and(|info| info.id() != HEIGHT);
        is_field.then_some(name)
    }

    pub fn clock(&self) -> Clock {
        self.time.clock(self.session.status())
    }

    pub fn drawable(&self) -> Option<&Drawable> {
        self.drawn.as_ref().or(self.session.status().drawable())
    }

    /// Whether the screen shows all that has been asked for.
    pub fn is_complete(&self) -> bool {
        let built = self.session.status().drawable();
        let shown = self.drawn.as_ref().zip(built).is_some_and(|(drawn, built)| drawn.is_of_same_build(built));
        shown && self.session.is_settled()
    }

    pub fn is_busy(&self) -> bool {
        !self.session.is_settled() || self.renderer.refines_in(false).is_some()
    }

    pub fn params(&self) -> FrameParams {
        // Moving land is drawn at the moment that it was built for, so that its colours keep step with it.
        let status = self.session.status();
        let built_secs = status.drawable().filter(|_| status.land_moves).map(|drawable| drawable.time_secs);
        let camera = self.session.document().scene().single().unwrap_or_default();
        let size_pixels = self.picture_pixels;
        FrameParams {
            camera,
            size_pixels,
            time_secs: built_secs.unwrap_or(self.clock().time_secs),
            view: self.view,
            quality: Quality::Full,
        }
    }

    pub fn activity(&self) -> Activity {
        let status = self.session.status();
        if status.is_cancelled {
            return Activity::Cancelled;
        }
        let is_animating = status.land_moves && self.clock().is_playing;
        if let Some((step, share_done)) = self.session.progress()
            && !is_animating
        {
            return Activity::Working(Progress { what: format!("Building {step}"), share_done });
        }
        if self.drawn.is_none() {
            return Activity::Idle("Compiling shaders…".to_owned());
        }
        let timings: Vec<_> = self.timings.iter().map(|(name, secs)| format!("{name} {:.0} ms", secs * 1e3)).collect();
        Activity::Idle(timings.join("    "))
    }

    pub fn scene_view(&self, screen: &Screen) -> Option<SceneView<'_>> {
        let gpu_scene = &self.drawn.as_ref()?.gpu_scene;
        let colours = self.colours.all.as_deref();
        let land = &self.drawn.as_ref()?.picking_land;
        let routed =
            self.flow.as_ref().filter(|(heights, _)| heights.is_same(&land.heights)).and_then(|(_, flow)| flow.get());
        Some(SceneView {
            texture: screen.texture(Picture::Main)?,
            before: screen
                .texture(Picture::Before)
                .filter(|_| self.before.as_ref().is_some_and(|before| before.has_picture)),
            eye: gpu_scene.eye(&self.params().camera, self.picture_pixels),
            land,
            flow: land.fields.get(&FLOW).or(routed),
            colour_at: Box::new(move |share| {
                colours.map(|colours| colours.colour_at(share)).or(self.colours.under_pointer)
            }),
            not_finite_pixels: colours.map_or(0, |colours| colours.not_finite_count),
        })
    }

    /// Asks for the finer land that the camera's place calls for.
    fn follow_eye(&mut self) {
        let Some(drawn) = &self.drawn else { return };
        let terrain = drawn.scene.single::<Terrain>().unwrap_or_default();
        let mut close_ups = Vec::new();
        if terrain.has_close_ups && terrain.shading == Shading::Smooth && self.before.is_none() {
            let eye = drawn.gpu_scene.eye(&self.params().camera, self.picture_pixels);
            close_ups = CloseUp::around_eye(eye.position, &drawn.picking_land);
        }
        self.session.show_close_ups(close_ups);
    }

    /// Applies the panels' output and draws the scene. Returns how soon to call again, even if nothing changes.
    pub fn update(
        &mut self,
        panel_output: &PanelOutput,
        pixels_per_point: f32,
        screen: &mut Screen,
        jobs: &mut BackgroundJobs,
    ) -> anyhow::Result<Option<Duration>> {
        let wanted = panel_output.viewport.size() * pixels_per_point;
        let shrink = (wanted.x * wanted.y / MAX_PICTURE_PIXELS).sqrt().ceil().max(1.0);
        self.picture_pixels = [wanted.x, wanted.y].map(|side| (side / shrink).round().clamp(1.0, 8192.0) as u32);
        let built_in = self.chosen_view.parse().ok().filter(|_| !panel_output.is_painting);
        self.tints_mask = panel_output.is_painting && self.chosen_view == View::Lit.name();
        self.view = built_in.unwrap_or(if self.tints_mask { View::Lit } else { View::Probe });
        self.session.stop_after(panel_output.last_step.clone());
        let shown_field = match built_in {
            None if !panel_output.is_painting => Some(self.chosen_view.clone()),
            None | Some(View::Probe) => panel_output.mask.clone(),
            // A field with a built-in view is still needed for the cursor's readout and for Keep.
            Some(_) => self.keepable_field().map(str::to_owned),
        };
        self.time.shown = shown_field.as_deref().and_then(FieldInfo::named).map(FieldInfo::id);
        self.session.set_goal(Goal::Picture(self.view));
        self.session.show_field(shown_field.clone());
        if let Some(before) = &mut self.before {
            before.session.show_field(shown_field);
        }

        let is_running = self.time.tick(self.session.status(), jobs)?;
        let is_busy = !self.session.is_settled();
        // A new time waits for the current build, or else every build of a slow shader would be cancelled.
        if !is_busy {
            self.session.show_frame(self.time.frame());
            self.follow_eye();
        }
        let clock = self.clock();
        let is_playing = clock.is_playing && clock.matters;
        let colours = match panel_output.probed_share {
            pointer if !is_playing => WantedColours::AllAtRest(pointer),
            Some(pointer) => WantedColours::At(pointer),
            None => WantedColours::None,
        };
        let is_device_busy = is_busy || (is_playing && clock.simulates);
        let panels_are_stale = self.draw(screen, is_device_busy, colours)?;
        self.draw_before(panel_output.compares_erosion, screen, jobs)?;
        if panel_output.probed_share.is_some() && !is_busy && !(is_running && self.session.status().land_moves) {
            self.route_flow(jobs);
        }

        let is_stale = panels_are_stale || (!is_busy && (is_running || !self.session.is_settled()));
        let soonest = [
            is_stale.then_some(Duration::ZERO),
            (is_busy || !jobs.progress().is_empty()).then_some(PROGRESS_INTERVAL),
            self.renderer.refines_in(is_device_busy),
            self.before
                .as_ref()
                .and_then(|before| before.renderer.refines_in(false))
                .map(|wait| wait.max(PROGRESS_INTERVAL / 10)),
        ];
        Ok(soonest.into_iter().flatten().min())
    }

    /// Requests a picture and shows any that is ready. Returns whether the panels need another frame because of it.
    fn draw(&mut self, screen: &mut Screen, is_busy: bool, colours: WantedColours) -> Result<bool, DrawError> {
        let Some(drawable) = self.session.status().drawable().cloned() else { return Ok(false) };
        let drawable = if self.tints_mask { drawable.with_mask_tint() } else { drawable };
        let water = self.time.frame().part::<WaterFrame>().cloned().filter(|_| !drawable.is_partial);
        let request = DrawRequest { drawable, water, params: self.params(), is_busy, colours };
        let Some(Drawn { drawable, pixels, colours, legend, .. }) = self.renderer.update(request) else {
            return Ok(false);
        };
        let pixels = match pixels {
            Ok(pixels) => pixels,
            Err(DrawError::Shader(key, why)) => {
                self.session.reject_shader(key, why);
                return Ok(false);
            }
            Err(other) => return Err(other),
        };
        let mut panels_are_stale =
            colours.all.is_some() != self.colours.all.is_some() || colours.under_pointer != self.colours.under_pointer;
        self.colours = colours;
        if let Some(pixels) = pixels {
            panels_are_stale |= self.drawn.is_none() || legend != self.legend;
            screen.set_texture(Picture::Main, &pixels);
            self.drawn = Some(drawable);
            self.legend = legend;
        }
        Ok(panels_are_stale)
    }

    fn draw_before(&mut self, is_wanted: bool, screen: &mut Screen, jobs: &mut BackgroundJobs) -> anyhow::Result<()> {
        if !is_wanted && let Some(before) = self.before.take() {
            jobs.dispose(before);
        }
        let document = self.session.document();
        let revision = self.session.revision();
        let params = self.params();
        if is_wanted && self.before.is_none() {
            let options = Options { erodes: false, ..jobs.options.clone() };
            let goal = Goal::Picture(self.view);
            let session =
                Session::start(&LazyGpu::from(&jobs.gpu), document.snapshot(), &options, goal, 0.0, jobs.waker())?;
            let renderer = RenderThread::start(&jobs.gpu, jobs.waker());
            self.before = Some(Before { session, renderer, revision, has_picture: false });
        }
        let Some(shown) = self.drawable() else { return Ok(()) };
        let eye = shown.gpu_scene.eye(&params.camera, params.size_pixels);
        let camera = shown.gpu_scene.carried(&params.camera);
        let Some(before) = &mut self.before else { return Ok(()) };
        if std::mem::replace(&mut before.revision, revision) != revision {
            before.session.change(|copy| *copy = document.snapshot());
        }
        before.session.set_goal(Goal::Picture(self.view));
        if self.session.status().land_moves && before.session.is_settled() {
            before.session.set_time(params.time_secs);
        }
        // The main picture's framing is copied, since fitting each terrain to the view would frame the two differently.
        let params = FrameParams {
            camera: Camera { target_meters: eye.target, distance_meters: eye.distance_meters(), ..camera },
            ..params
        };
        // A shader that fails here fails in the main picture too, which reports it.
        let request = |drawable: &Drawable| {
            let mut drawable = drawable.clone();
            drawable.gpu_scene.camera_mount = None;
            DrawRequest { drawable, water: None, params, is_busy: false, colours: WantedColours::None }
        };
        let drawn = before.session.status().drawable().and_then(|drawable| before.renderer.update(request(drawable)));
        if let Some(Ok(Some(pixels))) = drawn.map(|drawn| drawn.pixels) {
            screen.set_texture(Picture::Before, &pixels);
            before.has_picture = true;
        }
        Ok(())
    }

    /// Routes flow in the background for the cursor's readout. A build has a flow map only if a shader reads one.
    fn route_flow(&mut self, jobs: &mut BackgroundJobs) {
        let Some(drawable) = self.drawable() else { return };
        let land = drawable.picking_land.clone();
        if land.fields.contains_key(&FLOW) {
            return;
        }
        if self.flow.as_ref().is_some_and(|(heights, flow)| flow.get().is_none() || heights.is_same(&land.heights)) {
            return;
        }
        let flow = Arc::new(OnceLock::new());
        let wake = jobs.waker();
        self.flow = Some((land.heights.clone(), Arc::clone(&flow)));
        let sea_level_meters =
            self.session.document().scene().single::<talweg_scene::components::Sea>().map(|sea| sea.level_meters);
        jobs.start(None, move |_| {
            _ = flow.set(routed(land.lattice, land.heights.read_back(), sea_level_meters).into_areas().into());
            wake();
        });
    }
}
