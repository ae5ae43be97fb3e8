//! Drawing the scene off the window's thread. A software driver compiles a shader when it is first drawn, which can take
//! many seconds, and the panels must go on meanwhile.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use talweg_core::{Key, Picture};
use talweg_gpu::Gpu;
use talweg_render::{ColourReadback, DrawError, FrameParams};
use talweg_session::{Drawable, Viewport};
use talweg_sim::WaterFrame;

/// A picture that is ready this soon is shown in the frame that asked for it, in step with the handles over it.
const WAIT_FOR_PICTURE: Duration = Duration::from_millis(100);

pub enum Pixels {
    Texture(wgpu::TextureView),
    /// For a window that has a device of its own.
    Copied(Picture),
}

pub struct DrawRequest {
    pub drawable: Drawable,
    pub water: Option<WaterFrame>,
    pub params: FrameParams,
    /// Whether the session is building, which a software adapter should leave the processor to.
    pub is_busy: bool,
}

pub struct Drawn {
    /// With any running water on it.
    pub drawable: Drawable,
    /// `None` if the picture has not changed.
    pub pixels: Result<Option<Pixels>, DrawError>,
    pub colours: Option<Arc<ColourReadback>>,
    refines_at: Option<Instant>,
}

pub struct RenderThread {
    requests: Option<Sender<DrawRequest>>,
    results: Receiver<Drawn>,
    thread: Option<JoinHandle<()>>,
    is_software: bool,
    is_drawing: bool,
    /// Set when what is being drawn is no longer what is wanted.
    is_outdated: Arc<AtomicBool>,
    last_request: Option<(Key, Option<Key>, FrameParams)>,
    refines_at: Option<Instant>,
}

impl RenderThread {
    /// `wake` is called, on its thread, when a picture is ready.
    pub fn start(gpu: &Gpu, wake: impl Fn() + Send + 'static) -> Self {
        let ((requests, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
        let (gpu, is_software) = (gpu.clone(), gpu.is_software());
        let is_outdated = Arc::<AtomicBool>::default();
        let flag = Arc::clone(&is_outdated);
        let thread = std::thread::spawn(move || {
            let (mut viewport, mut with_water) = (Viewport::new(&gpu), None);
            for request in inbox {
                let start = Instant::now();
                _ = outbox.send(draw(&gpu, &mut viewport, &mut with_water, request, &flag));
                if start.elapsed() > WAIT_FOR_PICTURE / 2 || flag.load(Relaxed) {
                    wake();
                }
            }
        });
        Self {
            requests: Some(requests),
            results,
            thread: Some(thread),
            is_software,
            is_drawing: false,
            is_outdated,
            last_request: None,
            refines_at: None,
        }
    }

    /// Returns a picture that has been finished, and starts on `request` if none is under way and it would add anything.
    pub fn update(&mut self, request: DrawRequest) -> Option<Drawn> {
        let earlier = self.receive(Duration::ZERO);
        let wanted =
            Some((request.drawable.key, request.water.as_ref().map(|frame| frame.key), request.params.clone()));
        let is_due = wanted != self.last_request || self.refines_in(request.is_busy) == Some(Duration::ZERO);
        self.is_outdated.store(self.is_drawing && wanted != self.last_request, Relaxed);
        if self.is_drawing || !is_due {
            return earlier;
        }
        (self.is_drawing, self.last_request) = (true, wanted);
        if let Some(requests) = &self.requests {
            _ = requests.send(request);
        }
        earlier.or_else(|| self.receive(WAIT_FOR_PICTURE))
    }

    fn receive(&mut self, timeout: Duration) -> Option<Drawn> {
        let drawn = self.results.recv_timeout(timeout).ok()?;
        (self.is_drawing, self.refines_at) = (false, drawn.refines_at);
        Some(drawn)
    }

    /// How long until `update` has more to do, if it will with nothing changed.
    pub fn refines_in(&self, is_busy: bool) -> Option<Duration> {
        match self.refines_at {
            _ if self.is_drawing => Some(WAIT_FOR_PICTURE * 5),
            Some(at) if !(is_busy && self.is_software) => Some(at.saturating_duration_since(Instant::now())),
            _ => None,
        }
    }
}

impl Drop for RenderThread {
    /// A driver may crash if the program ends while a thread is using it.
    fn drop(&mut self) {
        self.requests = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn draw(
    gpu: &Gpu,
    viewport: &mut Viewport,
    with_water: &mut Option<([Key; 2], Drawable)>,
    request: DrawRequest,
    is_outdated: &AtomicBool,
) -> Drawn {
    let DrawRequest { drawable, water, params, is_busy } = request;
    *with_water = water.map(|water_frame| {
        let keys = [drawable.key, water_frame.key];
        with_water
            .take()
            .filter(|(known, _)| *known == keys)
            .unwrap_or_else(|| (keys, drawable.with_water(gpu, &water_frame)))
    });
    let drawable = with_water.as_ref().map_or(drawable, |(_, with_water)| with_water.clone());
    let pixels =
        viewport.update_unless(&drawable, &params, is_busy, &|| is_outdated.load(Relaxed)).and_then(|picture| {
            let Some(picture) = picture else { return Ok(None) };
            viewport.read_colours()?;
            Ok(Some(if gpu.is_software() {
                Pixels::Copied(viewport.read(&picture)?)
            } else {
                Pixels::Texture(picture)
            }))
        });
    let refines_at = viewport.refines_in().map(|wait| Instant::now() + wait);
    Drawn { drawable, pixels, colours: viewport.colours(), refines_at }
}
