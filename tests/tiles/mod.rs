//! Worlds whose tiles are built apart.

mod alike;
mod files;
mod land;
#[cfg(target_os = "linux")]
mod slurm;

use talweg_fields::{Dims, Grid, Window};

use crate::support::Project;

/// Hills that are quick to build, on a grid that is finer than the grid that is built whole.
fn hills(more: &str) -> Project {
    crate::erosion::land(4000, 1025, "300.0 + 400.0 * noise::fbm2(p.pos / 2500.0, noise::fractal(6))", more)
}

/// The tiles `STEM_xX_yY.r32` as one grid. Their borders must be equal bit for bit.
#[track_caller]
pub fn joined(project: &Project, stem: &str, count: usize) -> Grid {
    let places = Window::whole(Dims::square(count)).samples();
    let tiles: Vec<_> = places.map(|(x, y)| (x, y, project.grid(&format!("{stem}_x{x}_y{y}.r32")))).collect();
    let dims = tiles[0].2.dims();
    let mut whole = Grid::from_fn(Dims::square(count * (dims.columns - 1) + 1), |_, _| f32::NAN);
    for (x, y, tile) in tiles {
        let window = Window { first_column: x * (dims.columns - 1), first_row: y * (dims.rows - 1), dims };
        whole.merge_within(window, &tile, |earlier, value| {
            assert!(
                earlier.is_nan() || earlier.to_bits() == value.to_bits(),
                "{stem} {x},{y}: {value} beside {earlier}"
            );
            value
        });
    }
    whole
}
