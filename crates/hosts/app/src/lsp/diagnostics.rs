//! Checking the open files as they change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use lsp_types::{DiagnosticSeverity, PublishDiagnosticsParams, Url};
use talweg_core::paths;
use talweg_document::check_unsaved;
use talweg_platform::disk::identity;
use talweg_shader::Library;

use super::answers::library_folder;
use super::buffers::Buffers;

/// The pause in typing after which the files are checked.
const DEBOUNCE: Duration = Duration::from_millis(60);

pub fn follow(changes: &Receiver<Buffers>, library: &Library, publish: impl Fn(PublishDiagnosticsParams)) {
    let mut marked = BTreeSet::new();
    while let Ok(first) = changes.recv() {
        let buffers = std::iter::from_fn(|| changes.recv_timeout(DEBOUNCE).ok()).last().unwrap_or(first);
        let mut found = check(&buffers, library);
        // A file keeps its diagnostics until it is sent an empty list.
        for uri in std::mem::replace(&mut marked, found.keys().cloned().collect()) {
            found.entry(uri).or_default();
        }
        for (uri, diagnostics) in found {
            publish(PublishDiagnosticsParams::new(uri, diagnostics, None));
        }
    }
}

fn check(buffers: &Buffers, library: &Library) -> BTreeMap<Url, Vec<lsp_types::Diagnostic>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let mut files = buffers.files();
    let copies = library_folder().map(|folder| identity(&folder));
    let is_ours = |&(path, text): &(&std::path::Path, &str)| {
        if paths::has_extension(path, "ron") {
            // Other programs keep their settings in RON too.
            text.contains("entities") || path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("scene"))
        } else {
            !copies.as_ref().is_some_and(|folder| path.starts_with(folder))
        }
    };
    for (path, _) in buffers.texts().filter(is_ours) {
        if let Some(location) = buffers.locate(path, 1, 1, 0) {
            found.entry(location.uri).or_default();
        }
        for fault in check_unsaved(path, library, &mut files) {
            let location = match &fault.place {
                Some(place) => buffers.locate(&fault.file, place.line, place.column, place.chars),
                None => buffers.locate(&fault.file, 1, 1, 0),
            };
            let Some(location) = location else { continue };
            let severity = Some(if fault.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING });
            let diagnostic = lsp_types::Diagnostic {
                range: location.range,
                severity,
                source: Some("talweg".to_owned()),
                message: fault.message,
                ..Default::default()
            };
            let known = found.entry(location.uri).or_default();
            if !known.contains(&diagnostic) {
                known.push(diagnostic);
            }
        }
    }
    found
}
