// Calls the colour shader for each pixel that shows land, or cover that takes its colour.

import super::user_output::{UserOutput, user_output};
import super::frame::{frame, uv_of};
import super::fullscreen::{Pixel};
import super::gbuffer::{COVER};
import super::horizon::{source_of};
import super::scene::{GridTexels, terrain_from};
import super::gbuffer_read::{read_gbuffer};

// The filtered grids that `grid_texels.wgsl` wrote.
@group(2) @binding(3) var slopes_and_depths: texture_2d<f32>;
@group(2) @binding(4) var maps_and_wetnesses: texture_2d<f32>;

@fragment
fn draw(pixel: Pixel) -> UserOutput {
    let visible = read_gbuffer(pixel.position.xy);
    // A shader that can write memory, as one with loops does, may run before the depth test has left the sky out.
    if !visible.is_land && visible.kind != COVER {
        return UserOutput(visible.albedo_and_roughness, vec4f(visible.normal, 0.0), vec4f(0.0));
    }
    let texel = vec2i(pixel.position.xy);
    let texels = GridTexels(textureLoad(slopes_and_depths, texel, 0), textureLoad(maps_and_wetnesses, texel, 0));
    let source = source_of(visible.world.xz);
    let terrain = terrain_from(texels, source);
    var s: Surface;
    s.pos = visible.world.xz + frame.offset_meters;
    s.uv = uv_of(source.xz);
    s.time = frame.time_secs;
    // The mesh has the heights of the close-ups, whose code would add to what each save must compile.
    s.height = select(terrain.height, visible.world.y, frame.close_up_count > 0u && visible.is_land);
    s.sea_level = frame.sea_level_meters;
    s.normal = select(terrain.normal, visible.normal, frame.is_faceted != 0u);
    s.slope = degrees(atan2(length(s.normal.xz), s.normal.y));
    s.curvature = terrain.curvature;
    s.flow = terrain.flow;
    s.wear = terrain.wear;
    s.deposit = terrain.deposit;
    s.water_depth = terrain.water_depth;
    s.footprint = visible.footprint;
    s.wetness = terrain.wetness;

    let paint = user::run(s);
    let bare = 1.0 - 0.85 * visible.wire;
    let own = visible.albedo_and_roughness;
    let of_blade = vec4f(own.rgb * mix(vec3f(1.0), 2.0 * paint.albedo, own.a), 0.9);
    let colour = select(of_blade, vec4f(paint.albedo * bare, paint.roughness), visible.is_land);
    let normal = s.normal + select(visible.normal, paint.bump, visible.is_land);
    return user_output(colour, normal, 0.0, vec4f(paint.emission * bare, 0.0), terrain.is_non_finite);
}
