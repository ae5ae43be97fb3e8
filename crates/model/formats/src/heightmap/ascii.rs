//! ESRI's text grids.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec2;
use talweg_core::{Diagnostic, MemoryCap, suggestion};
use talweg_fields::Grid;

use super::dem::{Dem, Unit};
use crate::geo::{GeoKeys, GeoReference};
use crate::reading::dims_of;

pub const FORMAT: &str = "ESRI ASCII grid";
const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];
/// How GRASS, R and old Windows programs spell a void.
const VOID_WORDS: [&str; 6] = ["null", "*", "NA", "1.#QNAN", "-1.#IND", "-nan(ind)"];

pub fn read(path: &Path, text: &str, memory: MemoryCap) -> Result<Dem, Diagnostic> {
    let at = |word: &str, message: String| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Diagnostic::at(path, text, start..start + word.len(), message)
    };
    let end = &text[text.trim_end().len()..];
    let number = |word: &str| {
        let hint = if word.contains(',') { "; the decimal mark is a point, and spaces part the values" } else { "" };
        let is_void = VOID_WORDS.iter().any(|void| void.eq_ignore_ascii_case(word));
        if is_void {
            Ok(f64::NAN)
        } else {
            word.parse::<f64>().map_err(|_| at(word, format!("expected a number{hint}")))
        }
    };
    let mut words = text.split_whitespace().peekable();
    let mut header = HashMap::new();
    while let Some(typed) = words.next_if(|word| word.starts_with(char::is_alphabetic) && number(word).is_err()) {
        let key = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(typed));
        let key =
            key.ok_or_else(|| at(typed, format!("this is not a key of an ESRI grid{}", suggestion(typed, KEYS))))?;
        let word = words.next().unwrap_or(end);
        if header.insert(key, (number(word)?, word)).is_some() {
            return Err(at(typed, format!("`{key}` is given twice")));
        }
    }
    let value = |key: &str| header.get(key).map(|&(value, _)| value);
    let positive = |key: &str| match header.get(key) {
        Some(&(value, _)) if value > 0.0 && value.is_finite() && (value.fract() == 0.0 || !key.starts_with('n')) => {
            Ok(value)
        }
        Some((_, word)) => Err(at(word, format!("`{key}` cannot be {word}"))),
        None => Err(at(&text[..0], format!("the header has no `{key}`"))),
    };
    let dims = dims_of(positive("ncols")? as u64, positive("nrows")? as u64, memory)
        .map_err(|cause| at(header["ncols"].1, cause))?;
    let [across, down] = if header.contains_key("dx") { ["dx", "dy"] } else { ["cellsize"; 2] };
    let cell = DVec2::new(positive(across)?, positive(down)?);

    let void = value("nodata_value").map(|void| void as f32);
    let height = |word| number(word).map(|value| if Some(value as f32) == void { f32::NAN } else { value as f32 });
    let values = words.by_ref().take(dims.samples()).map(height).collect::<Result<Vec<_>, _>>()?;
    if values.len() < dims.samples() {
        return Err(at(
            end,
            format!("it is cut short: it has {} of the {} values of {dims}", values.len(), dims.samples()),
        ));
    }
    if let Some(extra) = words.next() {
        return Err(at(extra, format!("it has more than the {} values of {dims}", dims.samples())));
    }

    let first =
        |centre: &str, corner: &str, cell: f64| value(centre).unwrap_or(value(corner).unwrap_or(0.0) + cell / 2.0);
    let south_west = DVec2::new(first("xllcenter", "xllcorner", cell.x), first("yllcenter", "yllcorner", cell.y));
    let extent = cell * dims.cells().as_dvec2();
    let place = GeoReference::upright(south_west + DVec2::Y * extent.y, extent, GeoKeys::default());
    Ok(Dem { place: Some(place), ..Dem::new(FORMAT, Grid::new(dims, values), Unit::Length) })
}
