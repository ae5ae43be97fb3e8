//! Where the files of a folder lie on one grid.

use std::path::PathBuf;

use glam::{DAffine2, DVec2};
use talweg_core::{Diagnostic, limits};
use talweg_fields::{Dims, Window};

use crate::geo::GeoReference;
use crate::heightmap::dem::{Dem, dims_within};

/// How far a file's outer samples may lie from the grid's, in cells. Headers in text are rounded.
const TOLERANCE_CELLS: f64 = 0.05;

/// The window of each file, and the whole that they make. A lone file needs no place.
pub fn lay_out(files: &[(PathBuf, Dem)]) -> Result<(Vec<Window>, Dims, Option<GeoReference>), Diagnostic> {
    let (first_path, first) = &files[0];
    if files.len() == 1 {
        return Ok((vec![Window::whole(first.dims())], first.dims(), first.place.clone()));
    }
    let place_of = |(path, dem): &(PathBuf, Dem)| {
        dem.place.clone().ok_or_else(|| {
            Diagnostic::in_file(path, "nothing says where it lies, so it cannot be one tile of a survey")
        })
    };
    let GeoReference { map_from_uv, keys } = place_of(&files[0])?;
    let map_from_sample = map_from_uv * DAffine2::from_scale(first.dims().cells().as_dvec2().recip());
    let corners_of = |file @ (path, dem): &(PathBuf, Dem)| {
        let place = place_of(file)?;
        let corners =
            [DVec2::ZERO, DVec2::ONE].map(|uv| (map_from_sample.inverse() * place.map_from_uv).transform_point2(uv));
        let (start, cells) = (corners[0].round(), dem.dims().cells().as_dvec2());
        let difference = if place.keys.names_a_system() && keys.names_a_system() && place.keys != keys {
            "its coordinate system is not that"
        } else if (dem.keyed_unit, dem.stated_unit) != (first.keyed_unit, first.stated_unit) {
            "its unit of height is not that"
        } else if !corners[0].abs_diff_eq(start, TOLERANCE_CELLS)
            || !corners[1].abs_diff_eq(start + cells, TOLERANCE_CELLS)
        {
            "its cells do not line up with those"
        } else {
            return Ok([start, start + cells]);
        };
        let name = first_path.file_name().unwrap_or_default().display();
        Err(Diagnostic::in_file(path, format!("{difference} of `{name}`; `gdalwarp` can bring them to one grid")))
    };
    let corners = files.iter().map(corners_of).collect::<Result<Vec<_>, _>>()?;
    let [start, end] = corners.iter().fold(corners[0], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
    let samples = (end - start + 1.0).as_u64vec2();
    let dims = dims_within(limits::WORLD_SAMPLES_A_SIDE, samples.x, samples.y)
        .map_err(|cause| Diagnostic::in_file(talweg_core::disk::folder_of(first_path), cause))?;
    let window_of = |(own, (_, dem)): (&[DVec2; 2], &(PathBuf, Dem))| {
        let corner = own[0] - start;
        Window { first_column: corner.x as usize, first_row: corner.y as usize, dims: dem.dims() }
    };
    let place = GeoReference::of_samples(map_from_sample * DAffine2::from_translation(start), dims, keys);
    Ok((corners.iter().zip(files).map(window_of).collect(), dims, Some(place)))
}
