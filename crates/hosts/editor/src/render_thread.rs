//! Drawing the scene off the window's thread, which never waits for the scene's device: that may be busy with erosion, or
//! with a shader that takes many seconds to compile.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use glam::Vec2;
use talweg_core::{Key, Picture};
use talweg_engine::Drawable;
use talweg_fields::{FLOW, Grid, Land, NON_FINITE};
use talweg_gpu::Gpu;
use talweg_platform::Instant;
use talweg_platform::threads::{self, JoinHandle};
use talweg_render::{ColourReadback, DrawError, FrameParams};
use talweg_scene::{Legend, Srgb};
use talweg_session::Viewport;
use talweg_water::WaterFrame;

/// After a move of the camera, a picture that is ready this soon is shown in the frame that asked for it, in step with the
/// handles over it.
const WAIT_FOR_PICTURE: Duration = Duration::from_millis(25);
/// Replaces `WAIT_FOR_PICTURE` on a slow device, which draws drafts.
const WAIT_FOR_DRAFT: Duration = Duration::from_millis(100);
/// How often to look for a picture, in case one comes just too late to be waited for and too soon to wake the window.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct DrawRequest {
    pub drawable: Drawable,
    pub water: Option<WaterFrame>,
    pub params: FrameParams,
    /// Whether the session is building or simulating. A slow device then puts off refining the picture.
    pub is_busy: bool,
    pub colours: WantedColours,
}

/// Which of the colour shader's results to read back.
#[derive(Clone, Copy, PartialEq)]
pub enum WantedColours {
    None,
    /// The colour under the pointer, whose place is a share of the way across and down the picture.
    At(Vec2),
    /// Every colour once the picture is still. Until then, the colour under the pointer, if that is over the picture.
    AllAtRest(Option<Vec2>),
}

#[derive(Default)]
pub struct Colours {
    pub all: Option<Arc<ColourReadback>>,
    pub under_pointer: Option<Srgb>,
}

pub struct Drawn {
    /// What was drawn, including any running water.
    pub drawable: Drawable,
    /// `None` if the picture has not changed.
    pub pixels: Result<Option<Picture>, DrawError>,
    pub colours: Colours,
    pub legend: Option<Legend>,
    refines_at: Option<Instant>,
    is_slow: bool,
}

pub struct RenderThread {
    /// Sends each request with how long the window will wait for its picture.
    requests: Option<Sender<(DrawRequest, Duration)>>,
    results: Receiver<Drawn>,
    thread: Option<JoinHandle<()>>,
    is_slow: bool,
    is_drawing: bool,
    /// Set when what is being drawn is no longer what is wanted.
    is_outdated: Arc<AtomicBool>,
    last_request: Option<(Key, Option<Key>, FrameParams)>,
    last_colours: WantedColours,
    has_all_colours: bool,
    refines_at: Option<Instant>,
}

impl RenderThread {
    /// `wake` is called, on the render thread, when a picture is ready.
    pub fn start(gpu: &Gpu, wake: impl Fn() + Send + 'static) -> Self {
        let (requests, inbox) = mpsc::channel::<(DrawRequest, Duration)>();
        let (outbox, results) = mpsc::channel();
        let is_outdated = Arc::<AtomicBool>::default();
        let flag = Arc::clone(&is_outdated);
        let thread_gpu = gpu.clone();
        let thread = threads::spawn("render", move || {
            let mut painter = Painter { viewport: Viewport::new(&thread_gpu), gpu: thread_gpu, with_water: None };
            while let Some((request, wait)) = threads::receive(&inbox) {
                let start = Instant::now();
                _ = outbox.send(painter.draw(request, &flag));
                if start.elapsed() >= wait / 2 || flag.load(Relaxed) {
                    wake();
                }
            }
        });
        Self {
            requests: Some(requests),
            results,
            thread: Some(thread),
            is_slow: gpu.is_software(),
            is_drawing: false,
            is_outdated,
            last_request: None,
            last_colours: WantedColours::None,
            has_all_colours: false,
            refines_at: None,
        }
    }

    /// Returns any finished picture. Starts on `request` if the thread is idle and the result would be new.
    pub fn update(&mut self, request: DrawRequest) -> Option<Drawn> {
        let earlier = self.receive(Duration::ZERO);
        let wanted =
            Some((request.drawable.key, request.water.as_ref().map(|frame| frame.key), request.params.clone()));
        let is_due = wanted != self.last_request
            || self.refines_in(request.is_busy) == Some(Duration::ZERO)
            || (request.colours != self.last_colours && !self.has_all_colours);
        self.is_outdated.store(self.is_drawing && wanted != self.last_request, Relaxed);
        if self.is_drawing || !is_due {
            return earlier;
        }
        let has_moved = self.last_request.as_ref().is_some_and(|(.., params)| params.camera != request.params.camera);
        let wait = if !has_moved || earlier.is_some() {
            Duration::ZERO
        } else if self.is_slow {
            WAIT_FOR_DRAFT
        } else {
            WAIT_FOR_PICTURE
        };
        self.is_drawing = true;
        self.last_request = wanted;
        self.last_colours = request.colours;
        if let Some(requests) = &self.requests {
            _ = requests.send((request, wait));
        }
        earlier.or_else(|| self.receive(wait))
    }

    fn receive(&mut self, timeout: Duration) -> Option<Drawn> {
        let drawn = threads::receive_within(&self.results, timeout).ok()?;
        self.is_drawing = false;
        self.refines_at = drawn.refines_at;
        self.is_slow = drawn.is_slow;
        self.has_all_colours = drawn.colours.all.is_some();
        Some(drawn)
    }

    /// How long until `update` has more to do if nothing changes. `None` if it has nothing.
    pub fn refines_in(&self, is_busy: bool) -> Option<Duration> {
        if self.is_drawing {
            return Some(POLL_INTERVAL);
        }
        if is_busy && self.is_slow {
            return None;
        }
        self.refines_at.map(|at| at.saturating_duration_since(Instant::now()))
    }
}

impl Drop for RenderThread {
    /// Waits for the thread, since a driver may crash if the program ends while a thread is using it.
    fn drop(&mut self) {
        self.requests = None;
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

/// What the render thread keeps from one picture to the next.
struct Painter {
    gpu: Gpu,
    viewport: Viewport,
    /// The last drawable with running water added, cached by the keys of the dry drawable and of the water.
    with_water: Option<([Key; 2], Drawable)>,
}

impl Painter {
    fn draw(&mut self, request: DrawRequest, is_outdated: &AtomicBool) -> Drawn {
        let DrawRequest { drawable, water, params, is_busy, colours: wanted_colours } = request;
        self.with_water = water.map(|water_frame| {
            let keys = [drawable.key, water_frame.key];
            let known = self.with_water.take().filter(|(known, _)| *known == keys);
            known.unwrap_or_else(|| (keys, drawable.with_water(&self.gpu, &water_frame)))
        });
        let drawable = self.with_water.as_ref().map_or(drawable, |(_, with_water)| with_water.clone());
        let mut colours = Colours::default();
        let is_outdated = || {
            threads::give_way();
            is_outdated.load(Relaxed)
        };
        let output = self.viewport.update_unless(&drawable, &params, is_busy, &is_outdated);
        let pixels = output.and_then(|output| {
            colours = self.read_colours(wanted_colours)?;
            Ok(output.map(|output| self.viewport.read(&output)).transpose()?)
        });
        read_back_for_panels(&drawable.gpu_scene.ground.land);
        Drawn {
            legend: params.view.legend(&drawable.gpu_scene.ground),
            drawable,
            pixels,
            colours,
            refines_at: self.viewport.refines_in().map(|wait| Instant::now() + wait),
            is_slow: self.viewport.is_slow(),
        }
    }

    fn read_colours(&mut self, wanted: WantedColours) -> Result<Colours, DrawError> {
        let pointer = match wanted {
            WantedColours::None => None,
            WantedColours::At(pointer) => Some(pointer),
            WantedColours::AllAtRest(pointer) => {
                self.viewport.read_colours()?;
                pointer
            }
        };
        let all = self.viewport.colours();
        let under_pointer = match pointer {
            Some(pointer) if all.is_none() => self.viewport.read_colour_at(pointer)?,
            _ => None,
        };
        Ok(Colours { all, under_pointer })
    }
}

/// Reads back the grids that the panels use. A grid on the device is read back on first access, which would otherwise
/// block the window's thread.
fn read_back_for_panels(land: &Land) {
    for grid in [FLOW, NON_FINITE].iter().filter_map(|id| land.fields.get(id)).chain([&land.heights]) {
        let _in_memory: &Grid = grid.read_back();
    }
}
