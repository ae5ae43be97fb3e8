//! A session as the editor has it.

use std::time::{Duration, Instant};

use talweg_document::Document;
use talweg_engine::Goal;
use talweg_graph::Backend;
use talweg_render::View;
use talweg_session::{Options, Playback, Player, Session};
use talweg_shader::Library;

use super::{PATIENCE, Project, lazy_gpu};

pub fn live_session(project: &Project) -> Session {
    live_session_on(project, Backend::Auto)
}

pub fn live_session_on(project: &Project, backend: Backend) -> Session {
    let options = Options { backend, watches: true, is_interactive: true, ..Options::batch(&Library::EMBEDDED) };
    let document = Document::open(&project.path("scene.ron"), &[], &options.library);
    Session::start(&lazy_gpu(), document, &options, Goal::Picture(View::Lit), 0.0, || {}).unwrap()
}

#[track_caller]
pub fn wait_until(session: &mut Session, condition: impl Fn(&Session) -> bool) {
    let start = Instant::now();
    while !condition(session) {
        assert!(start.elapsed() < PATIENCE, "{:?}", session.status().diagnostics);
        session.poll(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn playback_when(player: &Player, condition: impl Fn(&Playback) -> bool) -> Playback {
    let start = Instant::now();
    loop {
        if let Some(playback) = player.latest().filter(&condition) {
            return playback;
        }
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(2));
    }
}
