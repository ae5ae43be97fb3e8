// Filters the land's grids at each pixel for the colour shader, so that saving that shader recompiles none of this
// sampling.

import super::fullscreen::{Pixel};
import super::gbuffer_read::{read_gbuffer};
import super::horizon::{source_of};
import super::scene::{GridTexels, grid_texels_at};

@fragment
fn draw(pixel: Pixel) -> GridTexels {
    let visible = read_gbuffer(pixel.position.xy);
    return grid_texels_at(source_of(visible.world.xz), visible.footprint);
}
