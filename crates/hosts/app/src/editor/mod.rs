//! The editor's event loop. It sleeps until the user, a worker thread or the clock gives it a reason to draw.

mod apply_command;
mod device_loss;
mod documents;
mod drafts;
mod events;
mod frame_clock;
mod jobs;
mod keep;
mod losses;
mod open_scene;
mod places;
mod render_thread;
mod screen;
mod workspace;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use events::{EventSender, UserEvent};
use jobs::BackgroundJobs;
use screen::Screen;
use talweg_desktop::disk::scene_path;
use talweg_document::{Document, templates};
use talweg_session::Options;
use talweg_shader::Library;
use talweg_ui::{Command, Prompt};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};
use workspace::Workspace;

use crate::cli;

/// How long quitting waits for the threads. A thread that is in the driver's shader compiler cannot be told to stop.
const QUIT_TIMEOUT: Duration = Duration::from_secs(2);

pub fn run(arguments: &cli::Editor, library: &Library) -> anyhow::Result<()> {
    let mut builder = EventLoop::with_user_event();
    // The Quit item of winit's default menu exits without asking. With no menu, Cmd+Q reaches the panels as a key.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|cause| {
        // winit's message starts with a place in its own source.
        let cause = cause.to_string().rsplit(": ").next().unwrap_or_default().to_owned();
        anyhow::anyhow!("cannot open a window ({cause}); `talweg render` and `talweg export` need none")
    })?;
    let path = match &arguments.scene {
        Some(scene) => scene_path(scene),
        None => drafts::create(library, templates::SHOWCASE)?,
    };
    let mut app = App {
        options: Options { watches: true, is_interactive: true, ..arguments.build.options(library) },
        document: Some(Document::open(&path, &arguments.build.settings, library)),
        events: EventSender(event_loop.create_proxy()),
        open: None,
        failure: None,
    };
    event_loop.run_app(&mut app)?;
    match app.failure {
        Some(failure) => Err(failure),
        None => Ok(()),
    }
}

struct App {
    options: Options,
    /// The document, held until there is a window to show it in.
    document: Option<Document>,
    events: EventSender<Workspace>,
    open: Option<(Workspace, Screen)>,
    failure: Option<anyhow::Error>,
}

impl App {
    fn show(&mut self, event_loop: &ActiveEventLoop, document: Document) -> anyhow::Result<()> {
        let layout = places::read_layout();
        let attributes = Window::default_attributes()
            .with_title("Talweg")
            .with_inner_size(LogicalSize::new(
                layout.window_points[0].clamp(640.0, 8192.0),
                layout.window_points[1].clamp(400.0, 8192.0),
            ))
            .with_min_inner_size(LogicalSize::new(640, 400));
        let screen = Screen::new(Arc::new(event_loop.create_window(attributes).context("cannot open a window")?))?;
        let workspace = Workspace::new(
            document,
            BackgroundJobs::new(&screen.scene_gpu, &self.options, self.events.clone()),
            self.events.clone(),
            layout,
        )?;
        screen.window.request_redraw();
        self.open = Some((workspace, screen));
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        if let Some((workspace, screen)) = self.open.take() {
            self.open = Some(workspace.with_working_device(screen)?);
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

impl ApplicationHandler<UserEvent<Workspace>> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(document) = self.document.take() else { return };
        let outcome = self.show(event_loop, document);
        self.stop_on_failure(event_loop, outcome);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause
            && let Some((_, screen)) = &self.open
        {
            // A hidden window may not be redrawn, and a deadline in the past would spin.
            event_loop.set_control_flow(ControlFlow::Wait);
            screen.window.request_redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: UserEvent<Workspace>) {
        let Some((workspace, screen)) = &mut self.open else { return };
        if let UserEvent::Finish(finish) = event {
            let outcome = finish(workspace);
            workspace.report(outcome);
        }
        workspace.poll_workers();
        screen.window.request_redraw();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((workspace, screen)) = &mut self.open else { return };
        if event == WindowEvent::CloseRequested {
            workspace.refresh_draft();
        }
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw(event_loop);
                self.stop_on_failure(event_loop, outcome);
            }
            WindowEvent::DroppedFile(path) => {
                workspace.take_dropped(&path);
                screen.window.request_redraw();
            }
            WindowEvent::CloseRequested if !workspace.has_unsaved_edits() => {
                workspace.quit();
                event_loop.exit();
            }
            WindowEvent::CloseRequested => {
                workspace.panels.state.prompt = Some(Prompt::Leave(Command::Quit));
                screen.window.set_minimized(false);
                screen.window.request_redraw();
            }
            other => screen.take_event(&other),
        }
    }

    /// Drops the workspace and the screen, since a driver may crash if its surface outlives the display's connection.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some((workspace, screen)) = self.open.take() else { return };
        let Workspace { open_scene, jobs, autosave, .. } = workspace;
        let (done, finished) = std::sync::mpsc::channel();
        screen.window.set_visible(false);
        drop(autosave);
        std::thread::spawn(move || {
            drop((jobs, open_scene));
            _ = done.send(());
        });
        if finished.recv_timeout(QUIT_TIMEOUT).is_err() {
            if let Some(failure) = &self.failure {
                eprintln!("talweg: error: {failure:#}");
            }
            crate::process::exit_at_once(self.failure.is_some().into());
        }
    }
}
