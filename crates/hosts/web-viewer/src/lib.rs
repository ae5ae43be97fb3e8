//! A viewer of one scene, in a web worker. `web/src/viewer.ts` is the page's side of it, and has its controls.

#![cfg(target_family = "wasm")]
#![expect(deprecated, reason = "wasm-bindgen marks `jspi` so for being new, and its version is pinned")]

mod canvas;
mod navigation;
mod viewer;

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use talweg_document::Document;
use talweg_document::sharing::Shared;
use talweg_platform::{page, threads};
use talweg_shader::Library;
use wasm_bindgen::prelude::*;

use viewer::{PageEvent, Viewer};

#[wasm_bindgen(jspi)]
pub fn run(archive_path: String) {
    let (sender, events) = mpsc::channel();
    let from_page = sender.clone();
    page::run(move |event| _ = from_page.send(Some(event)), || view(Path::new(&archive_path), sender, &events));
}

/// An event of `None` says that another thread has something new.
fn view(archive: &Path, sender: Sender<Option<PageEvent>>, events: &Receiver<Option<PageEvent>>) -> anyhow::Result<()> {
    let path = Shared::read(archive)?.write_into(Path::new("/imports/scene"))?;
    let mut viewer = Viewer::new(Document::open(&path, &[], &Library::EMBEDDED), move || _ = sender.send(None))?;
    let mut wait = Duration::ZERO;
    loop {
        let first = threads::receive_within(events, wait).ok();
        for event in first.into_iter().chain(events.try_iter()).flatten() {
            viewer.take(event);
        }
        wait = viewer.draw()?.unwrap_or(Duration::MAX);
        threads::sleep(threads::BRIEFEST_WAIT);
    }
}
