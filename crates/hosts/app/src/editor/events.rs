//! Sending events from worker threads to the window's thread.

use winit::event_loop::EventLoopProxy;

type Finish<State> = Box<dyn FnOnce(&mut State) -> anyhow::Result<()> + Send>;

pub enum UserEvent<State> {
    Redraw,
    Finish(Finish<State>),
}

/// `State` is what the window's thread owns.
pub struct EventSender<State: 'static>(pub EventLoopProxy<UserEvent<State>>);

impl<State> Clone for EventSender<State> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<State> EventSender<State> {
    /// Runs `finish` on the window's thread, to hand back a job's result.
    pub fn deliver(&self, finish: impl FnOnce(&mut State) -> anyhow::Result<()> + Send + 'static) {
        _ = self.0.send_event(UserEvent::Finish(Box::new(finish)));
    }

    pub fn request_redraw(&self) {
        _ = self.0.send_event(UserEvent::Redraw);
    }
}
