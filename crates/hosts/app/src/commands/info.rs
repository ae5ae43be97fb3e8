//! `talweg info`.

use serde_json::json;
use talweg_document::Import;
use talweg_scene::Value;

use super::Printer;
use crate::cli::Info;

pub fn info(arguments: &Info, printer: Printer) -> anyhow::Result<bool> {
    let import = Import::read(&arguments.file, &arguments.scale.options())?;
    let dem = &import.dem;
    let (lowest, highest) = import.range_meters();
    let dims = dem.dims();
    let mean = import.to_meters(dem.mean as f32);
    let size = (!import.is_size_guessed).then_some(import.size_meters);
    let cell = size.map(|size| size / dims.cells());
    let spelled = |meters: Option<glam::Vec2>| {
        meters.map_or("not stated".to_owned(), |meters| format!("{} x {} m", meters.x, meters.y))
    };
    let rows = [
        ("Format", dem.format.to_owned()),
        ("Samples", format!("{} x {}", dims.columns, dims.rows)),
        ("Cell size", spelled(cell)),
        ("Size", spelled(size)),
        ("Heights", format!("{lowest} to {highest} m, with a mean of {mean} m")),
        ("Voids", dem.void_count.to_string()),
    ];
    for (label, value) in rows {
        printer.answer(format_args!("{label:<11}{value}"));
    }
    note_assumptions(&import, printer);

    let decimals = |meters: Option<glam::Vec2>| meters.map(|meters| meters.to_array().map(Value::decimal));
    let heightmap = json!({
        "format": dem.format,
        "width": dims.columns,
        "height": dims.rows,
        "cell_size": decimals(cell),
        "size": decimals(size),
        "min": Value::decimal(lowest),
        "max": Value::decimal(highest),
        "mean": Value::decimal(mean),
        "voids": dem.void_count,
        "assumptions": dem.assumptions,
    });
    Ok(printer.build_with(&import.warnings(), &[], Some(("heightmap", heightmap))))
}

pub fn note_assumptions(import: &Import, printer: Printer) {
    for assumption in &import.dem.assumptions {
        printer.note(format_args!("Assumed: {assumption}."));
    }
}
