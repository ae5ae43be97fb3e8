//! `talweg export`.

use std::time::Instant;

use anyhow::ensure;
use talweg_core::{Dims, limits};
use talweg_formats::GridFormat;
use talweg_sandbox::{Goal, Product, StageReport};
use talweg_shader::Library;

use super::Printer;
use super::batch::{Builder, cannot_write};
use crate::cli::Export;

pub fn export(arguments: &Export, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let path = &arguments.batch.output;
    let format = GridFormat::of(path).map_err(|cause| cannot_write(path, cause))?;
    for side in arguments.resolution.into_iter().flatten() {
        let most = limits::SAMPLES_A_SIDE;
        ensure!((2..=most.into()).contains(&side), "--resolution {side}: the limit is 2 to {most} samples a side");
    }
    let dims = arguments.resolution.map(|[columns, rows]| Dims::new(columns as usize, rows as usize));
    let goal = Goal::Map { name: arguments.map.clone(), dims };

    Builder::start(&arguments.batch, library, (goal, arguments.time), printer)?.write_each(|session| {
        let start = Instant::now();
        let Some(Product::Map(map)) = &session.status().product else { unreachable!("a good build has its product") };
        let (low, high) = map.range;
        let is_logarithmic = map.is_logarithmic && format == GridFormat::Png16;
        let written = match is_logarithmic {
            true => format.write(path, &map.grid.map(f32::ln), (low.ln(), high.ln())),
            false => format.write(path, &map.grid, map.range),
        };
        written.map_err(|cause| cannot_write(path, cause))?;

        let dims = map.grid.dims();
        let scale = match format {
            GridFormat::R32 => String::new(),
            GridFormat::Png16 => {
                format!("; black is {low} and white is {high}{}", if is_logarithmic { ", on a log scale" } else { "" })
            }
        };
        printer.note(format_args!("Wrote {} ({dims}{scale})", path.display()));
        let counts = vec![
            ("width", dims.columns as f64),
            ("height", dims.rows as f64),
            ("low", low.into()),
            ("high", high.into()),
        ];
        Ok(StageReport { counts, ..StageReport::since("write", start) })
    })
}
