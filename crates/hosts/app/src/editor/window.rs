//! A window of the desktop, for the editor.

use std::cell::{RefCell, RefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use talweg_core::Diagnostic;
use talweg_document::sharing;
use talweg_ui::FilePurpose;
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::commands::{Printer, site};

pub struct DesktopWindow {
    pub own: Arc<Window>,
    /// `None` until the editor has attached its context.
    input: RefCell<Option<egui_winit::State>>,
}

impl DesktopWindow {
    pub fn open(event_loop: &ActiveEventLoop) -> anyhow::Result<Self> {
        let [width, height] = talweg_editor::read_layout().window_points;
        let attributes = Window::default_attributes()
            .with_title("Talweg")
            .with_inner_size(LogicalSize::new(width.clamp(640.0, 8192.0), height.clamp(400.0, 8192.0)))
            .with_min_inner_size(LogicalSize::new(640, 400));
        let own = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        Ok(Self { own, input: RefCell::default() })
    }

    fn input(&self) -> RefMut<'_, egui_winit::State> {
        RefMut::map(self.input.borrow_mut(), |input| input.as_mut().expect("the editor attaches as it starts"))
    }

    pub fn take_event(&self, event: &winit::event::WindowEvent) {
        if self.input().on_window_event(&self.own, event).repaint {
            self.own.request_redraw();
        }
    }
}

impl talweg_editor::Window for DesktopWindow {
    fn new_surface(&self, instance: &wgpu::Instance) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
        instance.create_surface(Arc::clone(&self.own))
    }

    fn size_pixels(&self) -> Option<[u32; 2]> {
        let size = self.own.inner_size();
        (size.width > 0 && size.height > 0 && self.own.is_minimized() != Some(true)).then_some(size.into())
    }

    fn pixels_per_point(&self) -> f32 {
        self.own.scale_factor() as f32
    }

    fn attach(&self, context: &egui::Context) {
        self.input.replace(Some(egui_winit::State::new(
            context.clone(),
            egui::ViewportId::ROOT,
            &self.own,
            None,
            None,
            None,
        )));
    }

    fn take_input(&self) -> egui::RawInput {
        self.input().take_egui_input(&self.own)
    }

    fn take_output(&self, output: egui::PlatformOutput) {
        self.input().handle_platform_output(&self.own, output);
    }

    fn request_redraw(&self) {
        self.own.request_redraw();
    }

    fn before_present(&self) {
        self.own.pre_present_notify();
    }

    fn show_scene(&self, title: &str, _: &Path) {
        self.own.set_title(title);
    }

    /// macOS needs a dialog to be made on the window's thread. Another thread waits for the answer, so that the window stays
    /// responsive.
    fn choose_path(&self, purpose: FilePurpose, folder: PathBuf, deliver: Box<dyn FnOnce(PathBuf) + Send>) {
        let dialog = rfd::AsyncFileDialog::new().set_directory(folder);
        let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose {
            FilePurpose::Open => Box::pin(dialog.add_filter("Talweg scene", &["ron", sharing::EXTENSION]).pick_file()),
            FilePurpose::SaveAs => {
                Box::pin(dialog.add_filter("Talweg scene", &["ron"]).set_file_name("scene.ron").save_file())
            }
            FilePurpose::Screenshot => {
                Box::pin(dialog.add_filter("PNG", &["png"]).set_file_name("screenshot.png").save_file())
            }
            FilePurpose::Import => {
                Box::pin(dialog.add_filter("Heightmap", talweg_formats::HEIGHTMAP_EXTENSIONS.as_ref()).pick_file())
            }
            FilePurpose::ExportFolder => Box::pin(dialog.pick_folder()),
        };
        std::thread::spawn(move || pollster::block_on(choice).map(PathBuf::from).map(deliver));
    }

    fn site(&self) -> String {
        site()
    }

    /// A text editor can jump to the lines that are printed.
    fn note(&self, diagnostic: &Diagnostic) {
        Printer { wants_json: false }.note(diagnostic);
    }
}
