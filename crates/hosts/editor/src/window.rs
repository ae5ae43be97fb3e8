//! What the editor needs of a desktop's window, or of a page.

use std::path::{Path, PathBuf};

use talweg_core::Diagnostic;
use talweg_ui::FilePurpose;

pub trait Window {
    fn new_surface(&self, instance: &wgpu::Instance) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError>;

    /// `None` while the window cannot be seen.
    fn size_pixels(&self) -> Option<[u32; 2]>;

    fn pixels_per_point(&self) -> f32;

    /// Says that input is for this context from now on.
    fn attach(&self, context: &egui::Context);

    fn take_input(&self) -> egui::RawInput;

    /// Takes the cursor, the clipboard and the place of any text input.
    fn take_output(&self, output: egui::PlatformOutput);

    fn request_redraw(&self);

    fn before_present(&self) {}

    /// Names the open scene, whose file is at `path`.
    fn show_scene(&self, title: &str, path: &Path);

    /// Asks the user for a path without waiting. `deliver` is called on any thread, unless they decline.
    fn choose_path(&self, purpose: FilePurpose, folder: PathBuf, deliver: Box<dyn FnOnce(PathBuf) + Send>);

    /// The address of the editor that links lead to.
    fn site(&self) -> String;

    /// Takes each diagnostic once, when it appears.
    fn note(&self, _diagnostic: &Diagnostic) {}
}
