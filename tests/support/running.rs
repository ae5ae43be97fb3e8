//! A program that runs alongside a test.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

/// The timeout for every wait. Only a test that is going to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Running {
    pub child: Child,
    lines: Receiver<String>,
}

/// Sends the signal of this name, such as `INT`, to a child that has not been waited for.
#[cfg(target_os = "linux")]
#[track_caller]
pub fn signal(child: &Child, name: &str) {
    let status = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
    assert!(status.is_ok_and(|status| status.success()), "kill -{name}");
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let (sender, lines) = mpsc::channel();
        let reader = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            for line in reader.lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Self { child, lines }
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("the program printed nothing more")
    }

    /// The next build of a command that was given `--watch --json`, which must have gone as `is_ok` says.
    #[track_caller]
    pub fn build(&self, is_ok: bool) -> Value {
        let build: Value = serde_json::from_str(&self.line()).unwrap();
        assert_eq!(build["ok"], is_ok, "{build}");
        build
    }

    #[track_caller]
    pub fn stays_quiet(&self) {
        assert_eq!(self.lines.recv_timeout(Duration::from_millis(1200)).ok(), None);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
