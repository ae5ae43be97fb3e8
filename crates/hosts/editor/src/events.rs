//! Sending events from worker threads to the window's thread.

use std::sync::Arc;

type Finish<State> = Box<dyn FnOnce(&mut State) -> anyhow::Result<()> + Send>;

pub enum UserEvent<State> {
    Redraw,
    Finish(Finish<State>),
}

/// `State` is what the window's thread owns.
pub struct EventSender<State>(pub Arc<dyn Fn(UserEvent<State>) + Send + Sync>);

impl<State> Clone for EventSender<State> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<State: 'static> EventSender<State> {
    /// Runs `finish` on the window's thread, to hand back a job's result.
    pub fn deliver(&self, finish: impl FnOnce(&mut State) -> anyhow::Result<()> + Send + 'static) {
        self.0(UserEvent::Finish(Box::new(finish)));
    }

    /// A callback that asks for a new frame.
    pub fn waker(&self) -> Arc<dyn Fn() + Send + Sync> {
        let send = Arc::clone(&self.0);
        Arc::new(move || send(UserEvent::Redraw))
    }
}
