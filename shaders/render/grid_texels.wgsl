// Filters the land's grids at each pixel for the colour shader, so that a save of that compiles no samplers of ours.

import super::fullscreen::{Pixel};
import super::gbuffer_read::{read_gbuffer};
import super::horizon::{source_of};
import super::scene::{GridTexels, grid_texels_at};

@fragment
fn draw(pixel: Pixel) -> GridTexels {
    let visible = read_gbuffer(pixel.position.xy);
    return grid_texels_at(source_of(visible.world.xz), visible.footprint);
}
