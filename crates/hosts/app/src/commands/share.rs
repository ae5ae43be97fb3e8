//! `talweg share`.

use talweg_core::paths::{cannot_write, has_extension};
use talweg_core::{Diagnostic, format_bytes};
use talweg_document::{Document, sharing};
use talweg_platform::disk;
use talweg_shader::Library;

use super::Printer;
use crate::cli::Share;

/// The address of the editor that links lead to.
pub fn site() -> String {
    std::env::var("TALWEG_SITE").unwrap_or_else(|_| sharing::LOCAL_SITE.to_owned())
}

pub fn share(arguments: &Share, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let document = Document::open(&disk::scene_path(&arguments.scene), &arguments.settings, library);
    let archive = sharing::pack(&document, &[])?;
    match &arguments.output {
        Some(path) if !has_extension(path, sharing::EXTENSION) => {
            return Err(cannot_write(path, "its name must end in .talweg").into());
        }
        Some(path) => {
            disk::write_bytes(path, &archive)?;
            printer.note(format_args!("Wrote {}", path.display()));
        }
        None => {
            let size = format_bytes(archive.len());
            let cause =
                format!("at up to {size}, it is too large for a link; write it as one file, with -o NAME.talweg");
            printer.answer(
                sharing::link_to(&site(), &archive).ok_or_else(|| Diagnostic::in_file(document.path(), cause))?,
            );
        }
    }
    Ok(true)
}
