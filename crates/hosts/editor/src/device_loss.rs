//! Carrying on after the graphics device has been lost, or has run out of memory.

use std::rc::Rc;
use std::time::Duration;

use talweg_gpu::GpuError;
use talweg_platform::threads;

use crate::screen::Screen;
use crate::window::Window;
use crate::workspace::Workspace;

/// A driver that is being reset or updated offers no device for some seconds.
const WAIT_FOR_DRIVER_SECS: u32 = 20;

impl Workspace {
    /// If a device has been lost, rebuilds all GPU state on a new one. The document and the panels are kept.
    pub fn with_working_device(mut self, screen: Screen) -> anyhow::Result<(Self, Screen)> {
        let scene_loss = screen.scene_gpu.check_not_lost().err().filter(|_| !self.losses.is_halted);
        let Some(cause) = scene_loss.or_else(|| screen.loss()) else { return Ok((self, screen)) };
        if self.losses.is_halted {
            // Not even the panels can be drawn, and making devices without a pause would not help the driver.
            threads::sleep(Duration::from_secs(1));
        }
        let retry = self.losses.add(&cause, &mut self.jobs.options);
        self.panels.state.notice = Some(self.notice_of_loss(&cause, retry));

        let window = Rc::clone(&screen.window);
        // A window has one surface at a time.
        drop(screen);
        let halting_cause = self.losses.is_halted.then_some(cause);
        self.on_new_device(|| {
            let screen = reopen(&window)?;
            // Marking the scene's device as lost keeps work off it. The panels have a separate device.
            if let Some(cause) = &halting_cause {
                screen.scene_gpu.give_up(cause);
            }
            window.request_redraw();
            Ok(screen)
        })
    }

    fn notice_of_loss(&self, cause: &GpuError, retry: Option<&str>) -> String {
        let mut notice = match (retry, cause) {
            (Some(note), _) => note,
            (None, GpuError::OutOfMemory) => {
                "The graphics device has too little memory for this scene. Lower its resolution or close other programs, \
                 and choose Resume."
            }
            (None, _) => "This scene keeps losing the graphics device. Make it lighter, and choose Resume.",
        }
        .to_owned();
        notice += " Your edits are safe.";
        if self.open_scene.clock().simulates {
            notice += " The simulation starts again.";
        }
        if !self.jobs.progress().is_empty() {
            notice += " A job was cut short.";
        }
        notice
    }
}

fn reopen(window: &Rc<dyn Window>) -> anyhow::Result<Screen> {
    for _ in 0..WAIT_FOR_DRIVER_SECS {
        if let Ok(screen) = Screen::new(Rc::clone(window)) {
            return Ok(screen);
        }
        threads::sleep(Duration::from_secs(1));
    }
    Screen::new(Rc::clone(window))
}
