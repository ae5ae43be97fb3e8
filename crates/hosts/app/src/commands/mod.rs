//! The commands that need no window. Each prints its own errors, and returns whether it succeeded.

mod adapters;
mod batch;
mod bench;
mod export;
mod info;
mod interrupt;
mod printer;
mod render;
mod share;
mod simulate;
mod slurm;
mod sweep;
mod table;
mod upgrade;
mod web_page;

use std::time::Instant;

pub use adapters::adapters;
pub use bench::bench;
pub use export::export;
pub use info::info;
pub use printer::Printer;
pub use render::render;
pub use share::{share, site};
pub use simulate::simulate;
pub use sweep::sweep;
use talweg_document::sharing::Shared;
use talweg_document::{Checked, Import, check_path, templates};
use talweg_graph::StageReport;
use talweg_platform::on_big_stack;
use talweg_shader::Library;
pub use upgrade::upgrade;

use crate::cli::{Check, New};

pub fn new(arguments: &New, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let shared = arguments.from.as_deref().filter(|from| Shared::is_meant_by(from));
    let import = match arguments.from.as_ref().filter(|_| shared.is_none()) {
        Some(path) => Some(Import::read(path, &arguments.scale.options())?),
        None => None,
    };
    let scene = match (shared, &import) {
        (Some(shared), _) => Shared::read(shared)?.write_into(&arguments.folder)?,
        (None, Some(import)) => templates::create_from(library, &arguments.template, &arguments.folder, import)?,
        (None, None) => templates::create(library, &arguments.template, &arguments.folder)?,
    };
    if let Some(import) = &import {
        let dims = import.dem.dims();
        let size = import.size_meters;
        let (lowest, highest) = import.range_meters();
        printer.note(format_args!(
            "The land is {dims} samples over {} x {} m, from {lowest} to {highest} m high.",
            size.x, size.y
        ));
        info::note_assumptions(import, printer);
    }
    printer.note(format_args!(
        "Wrote {} and its shaders. Edit it with: talweg {}",
        scene.display(),
        arguments.folder.display()
    ));
    Ok(printer.build(&import.as_ref().map(Import::warnings).unwrap_or_default(), &[]))
}

pub fn check(arguments: &Check, library: &Library, printer: Printer) -> bool {
    let start = Instant::now();
    let mut checked = Checked::default();
    on_big_stack(|| {
        for path in &arguments.paths {
            check_path(path, &arguments.settings, library, &mut checked);
        }
    });
    let scenes = checked.scenes.len();
    let shaders = checked.shader_count;
    let counts = vec![("scenes", scenes as f64), ("shaders", shaders as f64)];
    let is_ok = printer.build(&checked.diagnostics, &[StageReport::took("check", start.elapsed()).with_counts(counts)]);
    if is_ok {
        printer.note("No errors.");
    }
    is_ok
}
