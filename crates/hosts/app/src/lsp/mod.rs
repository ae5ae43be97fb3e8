//! `talweg lsp`: a language server for shaders and scenes, on standard input and output.

mod answers;
mod buffers;
mod capabilities;
mod diagnostics;

use std::sync::mpsc;

use buffers::Buffers;
use capabilities::Capabilities;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::Notification as _;
use lsp_types::request::Request as _;
use lsp_types::{notification as notices, request as requests};
use serde_json::{Value, json};
use talweg_shader::Library;

pub fn serve(library: &Library) -> anyhow::Result<()> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true },
        "completionProvider": { "triggerCharacters": [".", ":", "@", "\""] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
    });
    let (id, parameters) = connection.initialize_start()?;
    let client = Capabilities::of(&parameters["capabilities"]);
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": { "name": "talweg", "version": env!("CARGO_PKG_VERSION") } }))?;
    if client.can_watch_files {
        connection.sender.send(request_to_watch().into())?;
    }

    // Checking can take a second, and must not hold a completion up.
    let (changes, to_check) = mpsc::channel();
    let sender = connection.sender.clone();
    let library = library.clone();
    let publish = move |parameters| {
        _ = sender.send(Notification::new(notices::PublishDiagnostics::METHOD.to_owned(), parameters).into())
    };
    let checker = talweg_platform::threads::spawn("checker", move || diagnostics::follow(&to_check, &library, publish));

    let mut buffers = Buffers::default();
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => connection.sender.send(respond(request, &buffers, &client).into())?,
            Message::Notification(notice) if notice.method == notices::Exit::METHOD => {
                anyhow::bail!("the editor left without asking for a shutdown")
            }
            Message::Notification(notice) if notice.method == notices::DidChangeWatchedFiles::METHOD => {
                changes.send(buffers.clone())?
            }
            Message::Notification(notice) if apply_notification(notice.clone(), &mut buffers).is_some() => {
                changes.send(buffers.clone())?
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }
    drop((changes, connection));
    _ = checker.join();
    Ok(threads.join()?)
}

/// Asks the client to report changes on disk. An open file is checked with the scene and imports there, which Talweg's
/// editor or a `git checkout` may change.
fn request_to_watch() -> Request {
    let registration = json!({
        "id": "files",
        "method": notices::DidChangeWatchedFiles::METHOD,
        "registerOptions": { "watchers": [{ "globPattern": "**/*.{wgsl,ron}" }] },
    });
    Request::new(0.into(), requests::RegisterCapability::METHOD.to_owned(), json!({ "registrations": [registration] }))
}

/// Applies a notification to the buffers. Returns `None` if the notification changes no file.
fn apply_notification(Notification { method, params }: Notification, buffers: &mut Buffers) -> Option<()> {
    let uri = serde_json::from_value(params["textDocument"]["uri"].clone()).ok()?;
    match &*method {
        notices::DidOpenTextDocument::METHOD => buffers.set(uri, params["textDocument"]["text"].as_str()?),
        notices::DidChangeTextDocument::METHOD => {
            buffers.set(uri, params["contentChanges"].as_array()?.last()?["text"].as_str()?)
        }
        notices::DidCloseTextDocument::METHOD => buffers.close(&uri),
        notices::DidSaveTextDocument::METHOD => {}
        _ => return None,
    }
    Some(())
}

fn respond(Request { id, method, params }: Request, buffers: &Buffers, client: &Capabilities) -> Response {
    let answer = match &*method {
        requests::Completion::METHOD => answers::completions,
        requests::HoverRequest::METHOD => answers::hover,
        requests::GotoDefinition::METHOD => answers::definition,
        requests::SignatureHelpRequest::METHOD => answers::signature,
        _ => {
            return Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("Talweg does not answer `{method}`"),
            );
        }
    };
    match serde_json::from_value(params) {
        Ok(place) => Response::new_ok(
            id,
            buffers.cursor_at(&place).and_then(|cursor| answer(cursor, buffers, client)).unwrap_or(Value::Null),
        ),
        Err(cause) => Response::new_err(id, ErrorCode::InvalidParams as i32, cause.to_string()),
    }
}
