//! The editor's event loop in a web worker. `web/src/editor.ts` is the page's side of it.

#![cfg(target_family = "wasm")]
#![expect(deprecated, reason = "wasm-bindgen marks `jspi` so for being new, and its version is pinned")]

mod input;
mod window;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use serde::Deserialize;
use talweg_document::Document;
use talweg_editor::{Editor, Event, Window, scene_to_open};
use talweg_platform::{Instant, disk, page, threads};
use talweg_session::Options;
use talweg_shader::Library;
use wasm_bindgen::prelude::*;

use input::PageEvent;
use window::PageWindow;

/// A page has no use for frames that come more often than this.
const FRAME_INTERVAL: Duration = Duration::from_millis(8);

#[derive(Deserialize)]
struct Start {
    site: String,
    user_agent: String,
    /// A link, or the path of an archive.
    shared: Option<PathBuf>,
    /// The scene that this tab had open before it was reloaded, or else the last that any tab opened.
    last_scene: Option<PathBuf>,
}

enum Message {
    Page(PageEvent),
    Editor(Event),
}

#[wasm_bindgen(jspi)]
pub fn run(start: String) {
    let (sender, messages) = mpsc::channel();
    let from_page = sender.clone();
    let listen = move |event| _ = from_page.send(Message::Page(event));
    page::run(listen, || edit(serde_json::from_str(&start)?, sender, &messages));
}

fn open(window: Rc<PageWindow>, start: Start, sender: Sender<Message>) -> anyhow::Result<Editor> {
    let library = &Library::EMBEDDED;
    let last_scene = start.last_scene.filter(|path| start.shared.is_none() && disk::is_taken(path));
    let wanted = scene_to_open(library, start.shared.as_deref().or(last_scene.as_deref()));
    let path = wanted.clone().or_else(|_| scene_to_open(library, None))?;
    let document = Document::open(&path, &[], library);
    let mut editor = Editor::start(window.clone(), document, Options::batch(library), move |event| {
        _ = sender.send(Message::Editor(event))
    })?;
    match wanted {
        Err(refusal) => {
            window.note(&refusal);
            editor.show_failure(refusal.into());
        }
        Ok(_) if last_scene.is_some() => editor.resume(),
        Ok(_) => {}
    }
    Ok(editor)
}

fn edit(start: Start, sender: Sender<Message>, messages: &Receiver<Message>) -> anyhow::Result<()> {
    let window = Rc::new(PageWindow::new(start.site.clone(), &start.user_agent));
    let mut editor = open(Rc::clone(&window), start, sender)?;
    let mut wait = Duration::ZERO;
    loop {
        let first = threads::receive_within(messages, wait).ok();
        for message in first.into_iter().chain(messages.try_iter()) {
            match message {
                Message::Editor(event) => editor.take(event),
                Message::Page(PageEvent::Dropped { path }) => editor.take_dropped(Path::new(&path)),
                Message::Page(event) => window.take_event(event),
            }
        }
        let start = Instant::now();
        window.wants_frame.set(false);
        let (drawn, next_frame_in) = editor.redraw()?;
        editor = drawn;
        window.show_busy(editor.is_busy());
        wait = if window.wants_frame.get() { Duration::ZERO } else { next_frame_in.unwrap_or(Duration::MAX) };
        threads::sleep(FRAME_INTERVAL.saturating_sub(start.elapsed()).max(threads::BRIEFEST_WAIT));
    }
}
