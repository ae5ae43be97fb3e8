//! The client's capabilities. Any that the client does not state is taken to be missing.

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Format {
    PlainText,
    Markdown,
}

impl Format {
    /// The first known format in `list`, which is in the editor's order of preference.
    fn preferred(list: &Value) -> Self {
        let known = list.as_array().into_iter().flatten().find(|name| *name == "markdown" || *name == "plaintext");
        if known.is_some_and(|name| name == "markdown") { Self::Markdown } else { Self::PlainText }
    }

    /// Encodes documentation in this format. Plain text is a bare string, which every editor accepts.
    pub fn documentation(self, text: &str) -> Value {
        match self {
            Self::PlainText => text.into(),
            Self::Markdown => json!({ "kind": "markdown", "value": text }),
        }
    }
}

pub struct Capabilities {
    pub hover_format: Format,
    pub completion_format: Format,
    pub signature_format: Format,
    /// An editor that lists its kinds copes with any. One that does not has only the protocol's first 18.
    pub takes_any_completion_kind: bool,
    pub takes_label_offsets: bool,
    pub takes_no_active_parameter: bool,
    pub can_watch_files: bool,
}

impl Capabilities {
    pub fn of(stated: &Value) -> Self {
        let completion = &stated["textDocument"]["completion"];
        let signature = &stated["textDocument"]["signatureHelp"]["signatureInformation"];
        Self {
            hover_format: Format::preferred(&stated["textDocument"]["hover"]["contentFormat"]),
            completion_format: Format::preferred(&completion["completionItem"]["documentationFormat"]),
            signature_format: Format::preferred(&signature["documentationFormat"]),
            takes_any_completion_kind: completion["completionItemKind"]["valueSet"].is_array(),
            takes_label_offsets: signature["parameterInformation"]["labelOffsetSupport"] == true,
            takes_no_active_parameter: signature["noActiveParameterSupport"] == true,
            can_watch_files: stated["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        }
    }
}
