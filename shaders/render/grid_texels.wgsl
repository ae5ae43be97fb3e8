// Filters the land's grids at each pixel for the colour shader, so that saving that shader recompiles none of this
// sampling.

import super::fullscreen::{Pixel};
import super::gbuffer_read::{read_gbuffer};
import super::horizon::{source_of};
import super::scene::{GridTexels, faded_by_solid, grid_texels_at};

@fragment
fn draw(pixel: Pixel) -> GridTexels {
    let visible = read_gbuffer(pixel.position.xy);
    return faded_by_solid(grid_texels_at(source_of(visible.origin.xz), visible.footprint), visible.own_share);
}
