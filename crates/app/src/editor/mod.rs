//! The editor's event loop. It sleeps until the user, a worker thread or the clock gives it a reason to draw.

mod screen;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use screen::Screen;
use talweg_core::file::scene_path;
use talweg_sandbox::{Document, Options, templates};
use talweg_shader::Library;
use talweg_ui::{Command, Prompt};
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};
use workspace::Workspace;

use crate::cli;

/// Sent from other threads.
pub enum Wake {
    SessionHasNews,
    PathChosen(PathBuf),
}

pub fn run(arguments: &cli::Editor, library: &Library) -> anyhow::Result<()> {
    let (path, scratch) = match &arguments.scene {
        Some(scene) => (scene_path(scene), None),
        None => {
            let scratch = tempfile::Builder::new().prefix("talweg-").tempdir()?;
            (templates::create(library, templates::SHOWCASE, scratch.path())?, Some(scratch))
        }
    };
    let event_loop = EventLoop::with_user_event().build().map_err(|cause| {
        // winit's message starts with a place in its own source.
        let cause = cause.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
        anyhow::anyhow!("cannot open a window ({cause}); `talweg render` and `talweg export` need none")
    })?;
    let mut app = App {
        options: Options { watches: true, is_interactive: true, ..arguments.build.options(library) },
        document: Some(Document::open(&path, &arguments.build.settings, library)),
        scratch: scratch.as_ref().map(|folder| folder.path().to_owned()),
        proxy: event_loop.create_proxy(),
        open: None,
        failure: None,
    };
    event_loop.run_app(&mut app)?;
    app.failure.map_or(Ok(()), Err)
}

struct App {
    options: Options,
    /// Waits here until there is a window to show it in.
    document: Option<Document>,
    scratch: Option<PathBuf>,
    proxy: EventLoopProxy<Wake>,
    open: Option<(Workspace, Screen)>,
    failure: Option<anyhow::Error>,
}

impl App {
    /// Builds all that lives on the graphics device, around a document that does not.
    fn show(&mut self, window: Arc<Window>, document: Document) -> anyhow::Result<()> {
        let screen = Screen::new(window)?;
        let workspace = Workspace::new(&screen.gpu, document, &self.options, self.scratch.clone(), self.proxy.clone())?;
        screen.window.request_redraw();
        self.open = Some((workspace, screen));
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        if let Some((workspace, screen)) = self.open.take_if(|(_, screen)| screen.gpu.is_lost()) {
            let (document, window) = (workspace.document().clone(), Arc::clone(&screen.window));
            drop((workspace, screen));
            self.show(window, document)?;
        }
        let Some((workspace, screen)) = &mut self.open else { return Ok(()) };
        let next_frame_in = workspace.frame(screen)?;
        let next_frame_at = next_frame_in.and_then(|delay| Instant::now().checked_add(delay));
        event_loop.set_control_flow(next_frame_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        if workspace.wants_to_quit {
            event_loop.exit();
        }
        Ok(())
    }

    fn stop_on_failure(&mut self, event_loop: &ActiveEventLoop, outcome: anyhow::Result<()>) {
        if let Err(failure) = outcome {
            self.failure = Some(failure);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Wake> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(document) = self.document.take() else { return };
        let attributes = Window::default_attributes()
            .with_title("Talweg")
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 720))
            .with_min_inner_size(winit::dpi::LogicalSize::new(560, 320));
        let window = event_loop.create_window(attributes).context("cannot open a window");
        let outcome = window.and_then(|window| self.show(Arc::new(window), document));
        self.stop_on_failure(event_loop, outcome);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some((_, screen))) = (cause, &self.open) {
            // A hidden window may not be redrawn, and a deadline in the past would spin.
            event_loop.set_control_flow(ControlFlow::Wait);
            screen.window.request_redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        let Some((workspace, screen)) = &mut self.open else { return };
        if let (Wake::PathChosen(chosen), Some(Prompt::File { path, .. })) = (wake, &mut workspace.panels.prompt) {
            *path = chosen.display().to_string();
        }
        workspace.take_news();
        screen.window.request_redraw();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((workspace, screen)) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw(event_loop);
                self.stop_on_failure(event_loop, outcome);
            }
            WindowEvent::CloseRequested if !workspace.document().has_unsaved_edits() => event_loop.exit(),
            WindowEvent::CloseRequested => {
                workspace.panels.prompt = Some(Prompt::Leave(Command::Quit));
                screen.window.set_minimized(false);
                screen.window.request_redraw();
            }
            other => screen.take_event(&other),
        }
    }

    /// A driver may crash if its surface outlives the connection to the display.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
