//! Where the files of a folder lie on one grid.

use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2};
use talweg_core::{Diagnostic, limits, paths};
use talweg_fields::{Dims, Window};
use talweg_scene::components::HeightUnit;

use crate::geo::{GeoKeys, GeoReference};
use crate::heightmap::dem::Dem;
use crate::reading::dims_within;

/// How far a file's outer samples may lie from the grid's, in cells. Headers in text are rounded.
const TOLERANCE_CELLS: f64 = 0.05;

/// A file, and what its header says.
pub struct Tile {
    pub path: PathBuf,
    pub header: Dem,
}

/// The one grid that a survey's tiles make up.
pub struct Layout {
    /// Where each tile lies on the grid.
    pub windows: Vec<Window>,
    pub dims: Dims,
    pub place: Option<GeoReference>,
}

impl Tile {
    fn place(&self) -> Result<&GeoReference, Diagnostic> {
        let unplaced = "nothing says where it lies, so it cannot be one tile of a survey";
        self.header.place.as_ref().ok_or_else(|| Diagnostic::in_file(&self.path, unplaced))
    }

    fn height_unit(&self) -> Option<HeightUnit> {
        self.header.keyed_unit.or(self.header.stated_unit)
    }

    fn differs(&self, difference: &str, other: &Self) -> Diagnostic {
        let name = file_name(&other.path);
        Diagnostic::in_file(&self.path, format!("{difference} of `{name}`; `gdalwarp` can bring them to one grid"))
    }
}

pub fn file_name(path: &Path) -> impl std::fmt::Display {
    path.file_name().unwrap_or_default().display()
}

/// Places the tiles on one grid. A lone file needs no georeference.
pub fn lay_out(tiles: &[Tile]) -> Result<Layout, Diagnostic> {
    let first = &tiles[0];
    if tiles.len() == 1 {
        let dims = first.header.dims();
        return Ok(Layout { windows: vec![Window::whole(dims)], dims, place: first.header.place.clone() });
    }
    let keys = shared_system(tiles)?;
    let mut places = Vec::new();
    for tile in tiles {
        places.push(tile.place()?.map_from_uv);
    }
    if let Some(period) = keys.world_width() {
        join_at_antimeridian(&mut places, period);
    }
    let map_from_sample = places[0] * DAffine2::from_scale(first.header.dims().cells().as_dvec2().recip());
    let mut corners: Vec<[DVec2; 2]> = Vec::new();
    for (tile, map_from_uv) in tiles.iter().zip(places) {
        let [near, far] =
            [DVec2::ZERO, DVec2::ONE].map(|uv| (map_from_sample.inverse() * map_from_uv).transform_point2(uv));
        let start = near.round();
        let end = start + tile.header.dims().cells().as_dvec2();
        if !near.abs_diff_eq(start, TOLERANCE_CELLS) || !far.abs_diff_eq(end, TOLERANCE_CELLS) {
            return Err(tile.differs("its cells do not line up with those", first));
        }
        corners.push([start, end]);
    }
    let [mut start, mut end] = corners[0];
    for &[tile_start, tile_end] in &corners {
        start = start.min(tile_start);
        end = end.max(tile_end);
    }
    let samples = (end - start + 1.0).as_u64vec2();
    let dims = dims_within(limits::WORLD_SAMPLES_A_SIDE, samples.x, samples.y)
        .map_err(|cause| Diagnostic::in_file(paths::folder_of(&first.path), cause))?;
    let mut windows = Vec::new();
    for (&[tile_start, _], tile) in corners.iter().zip(tiles) {
        let corner = tile_start - start;
        windows.push(Window {
            first_column: corner.x as usize,
            first_row: corner.y as usize,
            dims: tile.header.dims(),
        });
    }
    let place = GeoReference::of_samples(map_from_sample * DAffine2::from_translation(start), dims, keys);
    Ok(Layout { windows, dims, place: Some(place) })
}

/// The coordinate system that all tiles share. A tile that names none is taken to have that of the others.
fn shared_system(tiles: &[Tile]) -> Result<GeoKeys, Diagnostic> {
    let mut naming = Vec::new();
    for tile in tiles {
        let keys = &tile.place()?.keys;
        if keys.names_a_system() {
            naming.push((tile, keys));
        }
    }
    naming.dedup_by_key(|(_, keys)| *keys);
    let Some(&(first, first_keys)) = naming.first() else { return Ok(tiles[0].place()?.keys.clone()) };
    match naming.iter().find(|(_, keys)| !keys.means_same_as(first_keys)) {
        Some((tile, _)) => Err(tile.differs("its coordinate system is not that", first)),
        None => Ok(first_keys.clone()),
    }
}

/// The index of a tile that says what unit all the heights are in, if any does.
///
/// A tile that names none agrees with metres, and with the feet that its cells are in.
pub fn tile_with_height_unit(tiles: &[Tile]) -> Result<Option<usize>, Diagnostic> {
    let Some(index) = tiles.iter().position(|tile| tile.height_unit().is_some()) else { return Ok(None) };
    let unit = tiles[index].height_unit();
    let agrees = |tile: &&Tile| match tile.height_unit() {
        None => unit == Some(HeightUnit::Metres) || unit == tile.header.likely_unit(),
        stated => stated == unit,
    };
    match tiles.iter().find(|tile| !agrees(tile)) {
        Some(tile) => Err(tile.differs("its unit of height is not that", &tiles[index])),
        None => Ok(Some(index)),
    }
}

/// Moves tiles east or west by whole multiples of `period`, the width of the world, if that brings them closer
/// together.
fn join_at_antimeridian(places: &mut [DAffine2], period: f64) {
    let spans: Vec<_> = places.iter().map(west_and_east).collect();
    let mut wrapped_spans = Vec::new();
    for &(west, east) in &spans {
        let wrapped = west.rem_euclid(period);
        wrapped_spans.push((wrapped, wrapped + (east - west), west));
    }
    wrapped_spans.sort_by(|a, b| a.0.total_cmp(&b.0));

    // The survey begins east of the widest gap.
    let mut reach = wrapped_spans.iter().map(|&(_, east, _)| east).fold(f64::MIN, f64::max) - period;
    let mut widest_gap = f64::MIN;
    let mut start = 0.0;
    for (west, east, original_west) in wrapped_spans {
        if west - reach > widest_gap {
            widest_gap = west - reach;
            start = original_west;
        }
        reach = reach.max(east);
    }
    let (west, east) = spans.iter().fold(spans[0], |all, span| (all.0.min(span.0), all.1.max(span.1)));
    // The gaps between tiles that go all the way round differ only by rounding.
    let rounding = 1e-6 * period;
    if period - widest_gap + rounding < east - west {
        for (place, (west, _)) in places.iter_mut().zip(spans) {
            place.translation.x -= ((west - start + rounding) / period).floor() * period;
        }
    }
}

fn west_and_east(map_from_uv: &DAffine2) -> (f64, f64) {
    let [a, b] = [DVec2::ZERO, DVec2::ONE].map(|uv| map_from_uv.transform_point2(uv).x);
    (a.min(b), a.max(b))
}
