//! The calls that a host's event loop makes.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use talweg_document::Document;
use talweg_session::Options;
use talweg_ui::{Command, Prompt};

use crate::events::{EventSender, UserEvent};
use crate::jobs::BackgroundJobs;
use crate::places;
use crate::screen::Screen;
use crate::window::Window;
use crate::workspace::Workspace;

/// What another thread has for the editor's own.
pub struct Event(UserEvent<Workspace>);

pub struct Editor {
    workspace: Workspace,
    screen: Screen,
}

impl Editor {
    /// `send` is called on any thread. The host passes each event on to `take`.
    pub fn start(
        window: Rc<dyn Window>,
        document: Document,
        options: Options,
        send: impl Fn(Event) + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        let events = EventSender(Arc::new(move |event| send(Event(event))));
        let screen = Screen::new(Rc::clone(&window))?;
        let options = Options { watches: true, is_interactive: true, ..options };
        let jobs = BackgroundJobs::new(&screen.scene_gpu, &options, events.waker());
        window.request_redraw();
        Ok(Self { workspace: Workspace::new(window, document, jobs, events, places::read_layout())?, screen })
    }

    /// Goes on with the open scene's unsaved work without asking, as after the reload of a page.
    pub fn resume(&mut self) {
        self.workspace.panels.state.prompt = None;
        self.workspace.offer_recovery(crate::workspace::RecoveryScope::OpenScene);
        if self.workspace.panels.state.prompt.take().is_some() {
            self.perform(Command::Recover(true));
        }
    }

    fn perform(&mut self, command: Command) {
        let outcome = self.workspace.apply_command(command);
        self.workspace.report(outcome);
    }

    pub fn show_failure(&mut self, failure: anyhow::Error) {
        self.workspace.report(Err(failure));
    }

    pub fn take(&mut self, Event(event): Event) {
        if let UserEvent::Finish(finish) = event {
            let outcome = finish(&mut self.workspace);
            self.workspace.report(outcome);
        }
        self.workspace.poll_workers();
        self.screen.window.request_redraw();
    }

    /// Takes a file that has been dropped on the window, or a link.
    pub fn take_dropped(&mut self, path: &Path) {
        self.workspace.take_dropped(path);
        self.screen.window.request_redraw();
    }

    /// Draws a frame, on a new device if need be. Also returns how soon another is due if nothing changes.
    pub fn redraw(self) -> anyhow::Result<(Self, Option<Duration>)> {
        let (mut workspace, mut screen) = self.workspace.with_working_device(self.screen)?;
        let next_frame_in = workspace.frame(&mut screen)?;
        Ok((Self { workspace, screen }, next_frame_in))
    }

    /// Whether land is being built, or its picture drawn.
    pub fn is_busy(&self) -> bool {
        self.workspace.open_scene.is_busy()
    }

    /// Quits, or asks first if there are unsaved edits.
    pub fn ask_to_quit(&mut self) {
        self.workspace.refresh_draft();
        if self.workspace.has_unsaved_edits() {
            self.workspace.panels.state.prompt = Some(Prompt::Leave(Command::Quit));
            self.screen.window.request_redraw();
        } else {
            self.workspace.quit();
        }
    }

    pub fn wants_to_quit(&self) -> bool {
        self.workspace.wants_to_quit
    }

    /// Writes the last autosave, and passes `finish` what has threads. Dropping that waits for them.
    pub fn close(self, finish: impl FnOnce(Box<dyn Send>)) {
        let Workspace { open_scene, jobs, autosave, .. } = self.workspace;
        drop(autosave);
        finish(Box::new((jobs, open_scene)));
    }
}
