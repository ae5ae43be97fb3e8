//! The editor's event loop. It sleeps until the user, a worker thread or the clock gives it a reason to draw.

mod window;

use std::rc::Rc;
use std::time::{Duration, Instant};

use talweg_document::Document;
use talweg_editor::{Editor, Event};
use talweg_session::Options;
use talweg_shader::Library;
use window::DesktopWindow;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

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
    let path = talweg_editor::scene_to_open(library, arguments.scene.as_deref())?;
    let mut app = App {
        options: arguments.build.options(library),
        document: Some(Document::open(&path, &arguments.build.settings, library)),
        events: event_loop.create_proxy(),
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
    events: EventLoopProxy<Event>,
    open: Option<(Editor, Rc<DesktopWindow>)>,
    failure: Option<anyhow::Error>,
}

impl App {
    fn show(&mut self, event_loop: &ActiveEventLoop, document: Document) -> anyhow::Result<()> {
        let window = Rc::new(DesktopWindow::open(event_loop)?);
        let events = self.events.clone();
        let editor =
            Editor::start(window.clone(), document, self.options.clone(), move |event| _ = events.send_event(event))?;
        self.open = Some((editor, window));
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let Some((editor, window)) = self.open.take() else { return Ok(()) };
        let (editor, next_frame_in) = editor.redraw()?;
        let next_frame_at = next_frame_in.and_then(|delay| Instant::now().checked_add(delay));
        event_loop.set_control_flow(next_frame_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        self.open = Some((editor, window));
        Ok(())
    }

    fn stop_on_failure(&mut self, event_loop: &ActiveEventLoop, outcome: anyhow::Result<()>) {
        if let Err(failure) = outcome {
            self.failure = Some(failure);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Event> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(document) = self.document.take() else { return };
        let outcome = self.show(event_loop, document);
        self.stop_on_failure(event_loop, outcome);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause
            && let Some((_, window)) = &self.open
        {
            // A hidden window may not be redrawn, and a deadline in the past would spin.
            event_loop.set_control_flow(ControlFlow::Wait);
            window.own.request_redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: Event) {
        if let Some((editor, _)) = &mut self.open {
            editor.take(event);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((editor, window)) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw(event_loop);
                self.stop_on_failure(event_loop, outcome);
            }
            WindowEvent::DroppedFile(path) => editor.take_dropped(&path),
            WindowEvent::CloseRequested => {
                editor.ask_to_quit();
                if !editor.wants_to_quit() {
                    window.own.set_minimized(false);
                }
            }
            other => window.take_event(&other),
        }
        if self.open.as_ref().is_some_and(|(editor, _)| editor.wants_to_quit()) {
            event_loop.exit();
        }
    }

    /// Drops the editor, since a driver may crash if its surface outlives the display's connection.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some((editor, window)) = self.open.take() else { return };
        window.own.set_visible(false);
        editor.close(|threads| {
            let (done, finished) = std::sync::mpsc::channel();
            std::thread::spawn(move || {
                drop(threads);
                _ = done.send(());
            });
            if finished.recv_timeout(QUIT_TIMEOUT).is_err() {
                if let Some(failure) = &self.failure {
                    eprintln!("talweg: error: {failure:#}");
                }
                crate::process::exit_at_once(self.failure.is_some().into());
            }
        });
    }
}
