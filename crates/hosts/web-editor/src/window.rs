//! A page, as the editor's window.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use egui::os::OperatingSystem;
use egui::{CursorIcon, Modifiers, OutputCommand, Pos2, RawInput, Rect, Vec2};
use serde_json::{Value, json};
use talweg_core::Diagnostic;
use talweg_platform::{CLOCK, page};
use talweg_ui::FilePurpose;

use crate::input::PageEvent;

type Deliver = Box<dyn FnOnce(PathBuf) + Send>;

pub struct PageWindow {
    site: String,
    system: OperatingSystem,
    size_pixels: Cell<[u32; 2]>,
    pixels_per_point: Cell<f32>,
    modifiers: RefCell<Modifiers>,
    input: RefCell<RawInput>,
    /// What the page was last told of the cursor and the text input.
    last_output: RefCell<Value>,
    was_busy: Cell<Option<bool>>,
    awaits_path: RefCell<Option<Deliver>>,
    pub wants_frame: Cell<bool>,
}

impl PageWindow {
    pub fn new(site: String, user_agent: &str) -> Self {
        Self {
            site,
            system: OperatingSystem::from_user_agent(user_agent),
            size_pixels: Cell::default(),
            pixels_per_point: Cell::new(1.0),
            modifiers: RefCell::default(),
            input: RefCell::default(),
            last_output: RefCell::default(),
            was_busy: Cell::default(),
            awaits_path: RefCell::default(),
            wants_frame: Cell::default(),
        }
    }

    pub fn show_busy(&self, is_busy: bool) {
        if self.was_busy.replace(Some(is_busy)) != Some(is_busy) {
            page::post(&json!({ "kind": "busy", "isBusy": is_busy }));
        }
    }

    pub fn take_event(&self, event: PageEvent) {
        let mut input = self.input.borrow_mut();
        match &event {
            PageEvent::Resized { pixels, ratio } => {
                self.size_pixels.set(*pixels);
                self.pixels_per_point.set(*ratio);
            }
            PageEvent::Focused { is_focused } => input.focused = *is_focused,
            PageEvent::Chosen { path } => _ = self.awaits_path.take().map(|deliver| deliver(path.into())),
            _ => {}
        }
        input.events.extend(event.into_egui(&mut self.modifiers.borrow_mut()));
    }
}

fn css_name(cursor: CursorIcon) -> &'static str {
    match cursor {
        CursorIcon::None => "none",
        CursorIcon::PointingHand => "pointer",
        CursorIcon::Text => "text",
        CursorIcon::Crosshair => "crosshair",
        CursorIcon::Move | CursorIcon::AllScroll => "move",
        CursorIcon::Grab => "grab",
        CursorIcon::Grabbing => "grabbing",
        CursorIcon::NotAllowed | CursorIcon::NoDrop => "not-allowed",
        CursorIcon::ResizeHorizontal | CursorIcon::ResizeColumn | CursorIcon::ResizeEast | CursorIcon::ResizeWest => {
            "ew-resize"
        }
        CursorIcon::ResizeVertical | CursorIcon::ResizeRow | CursorIcon::ResizeNorth | CursorIcon::ResizeSouth => {
            "ns-resize"
        }
        _ => "default",
    }
}

impl talweg_editor::Window for PageWindow {
    fn new_surface(&self, instance: &wgpu::Instance) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
        instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(page::new_canvas().into()))
    }

    fn size_pixels(&self) -> Option<[u32; 2]> {
        Some(self.size_pixels.get()).filter(|size| !size.contains(&0))
    }

    fn pixels_per_point(&self) -> f32 {
        self.pixels_per_point.get()
    }

    fn attach(&self, context: &egui::Context) {
        context.set_os(self.system);
        // The browser's own zoom changes the page's density.
        context.options_mut(|options| options.zoom_with_keyboard = false);
    }

    fn take_input(&self) -> RawInput {
        let mut input = self.input.borrow_mut().take();
        let size_points = Vec2::from(self.size_pixels.get().map(|side| side as f32)) / self.pixels_per_point();
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size_points));
        input.time = Some(CLOCK.now().as_secs_f64());
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(self.pixels_per_point());
        input
    }

    fn take_output(&self, output: egui::PlatformOutput) {
        for command in output.commands {
            if let OutputCommand::CopyText(text) = command {
                page::post(&json!({ "kind": "copy", "text": text }));
            }
        }
        let caret = output.ime.map(|ime| [ime.cursor_rect.left(), ime.cursor_rect.top()]);
        let message = json!({ "kind": "cursor", "name": css_name(output.cursor_icon), "caret": caret });
        if self.last_output.replace(message.clone()) != message {
            page::post(&message);
        }
    }

    fn request_redraw(&self) {
        self.wants_frame.set(true);
    }

    fn show_scene(&self, title: &str, path: &Path) {
        page::post(&json!({ "kind": "scene", "title": title, "path": path }));
    }

    fn choose_path(&self, purpose: FilePurpose, _: PathBuf, deliver: Deliver) {
        self.awaits_path.replace(Some(deliver));
        page::post(&json!({ "kind": "choose", "wantsFile": purpose == FilePurpose::Import }));
    }

    fn site(&self) -> String {
        self.site.clone()
    }

    fn note(&self, diagnostic: &Diagnostic) {
        page::post(&json!({ "kind": "diagnostic", "text": diagnostic.to_string(), "isError": diagnostic.is_error() }));
    }
}
