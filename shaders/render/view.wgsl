// Takes the place of `shade.wgsl` in the views that show the land's shape or its maps.

import super::user_output::{NON_FINITE_COLOUR};
import super::frame::{frame, dither};
import super::fullscreen::{Pixel};
import super::light::{sun_visibility};
import super::horizon::{source_of};
import super::scene::{faded_by_solid, grid_lookup, grid_texels_at, openness_at, probed, terrain_from};
import super::gbuffer_read::{read_gbuffer, with_depth};
import talweg::colour::{srgb};

// The numbers of the views, in the order of `View` in `view.rs`.
const HEIGHT = 2u;
const SLOPE = 3u;
const NORMALS = 4u;
const FLOW = 5u;
const WEAR = 6u;
const DEPOSIT = 7u;
const CONTOURS = 8u;
const PROBE = 10u;

const CLAY_ALBEDO = vec3f(0.58, 0.54, 0.49);

// The colour of a value on the view's scale. It blends the stops in sRGB, as the legend does.
fn scale_colour(value: f32) -> vec3f {
    let at = saturate((value - frame.view_range.x) / (frame.view_range.y - frame.view_range.x)) * 4.0;
    let stop = min(i32(at), 3);
    return srgb(mix(frame.view_colours[stop].rgb, frame.view_colours[stop + 1].rgb, at - f32(stop)));
}

// How much of a pixel a line every `interval` covers. Lines that would crowd together fade instead.
fn contour(height: f32, rise_a_pixel: f32, interval: f32, width_pixels: f32) -> f32 {
    let pixels_away = abs(height - round(height / interval) * interval) / max(rise_a_pixel, 1e-9);
    return saturate(width_pixels - pixels_away) * saturate(0.4 * interval / max(rise_a_pixel, 1e-9) - 0.6);
}

@fragment
fn draw(pixel: Pixel) -> @location(0) vec4f {
    let visible = read_gbuffer(pixel.position.xy);
    let depth = visible.depth_meters;
    let source = source_of(visible.world.xz);
    let terrain = terrain_from(faded_by_solid(grid_texels_at(source, visible.footprint), visible.own_share), visible.world.y);
    let normal = select(visible.normal, normalize(mix(terrain.normal, visible.normal, visible.own_share)), visible.is_land && frame.is_faceted == 0u);
    let facing = saturate(dot(normal, frame.sun_direction));
    let sun = facing * sun_visibility(visible.world, visible.normal, dither(pixel.position.xy));
    let sky = select(1.0, openness_at(visible.world.xz), visible.is_land) * (0.65 + 0.35 * normal.y);
    let studio = vec3f(1.0, 0.96, 0.9) * sun + vec3f(0.3, 0.33, 0.38) * sky;
    // Just enough shading to show the shape, without hiding the numbers.
    let relief = 0.7 + 0.3 * facing / max(frame.sun_direction.y, 0.5);

    var colour = CLAY_ALBEDO * studio * (1.0 - 0.9 * visible.wire);
    if !visible.is_land {
        return with_depth(0.4 * colour, depth);
    }
    switch frame.view {
        case HEIGHT: { colour = scale_colour(terrain.height) * relief; }
        case SLOPE: { colour = scale_colour(degrees(mix(atan(length(terrain.gradient)), acos(clamp(normal.y, -1.0, 1.0)), visible.own_share))) * relief; }
        case NORMALS: { colour = srgb(0.5 + 0.5 * normal); }
        case FLOW: { colour = scale_colour(log2(terrain.flow) / log2(10.0)) * relief; }
        case WEAR: { colour = scale_colour(terrain.wear) * relief; }
        case DEPOSIT: { colour = scale_colour(terrain.deposit) * relief; }
        case CONTOURS: {
            let interval = frame.view_colours[0].w;
            let rise = mix(length(terrain.gradient), length(normal.xz), visible.own_share) * visible.footprint;
            let every_fifth = contour(terrain.height, rise, 5.0 * interval, 1.3);
            let ink = max(0.6 * contour(terrain.height, rise, interval, 0.9), every_fifth);
            colour = mix(scale_colour(terrain.height) * relief, vec3f(0.07, 0.035, 0.015), ink);
        }
        case PROBE: {
            let value = grid_lookup(probed, visible.world.xz, 0.0);
            let scaled = scale_colour(mix(frame.view_range.x, frame.view_range.y, value.x / max(value.y, 1e-3)));
            colour = select(select(colour, scaled * relief, value.y > 0.5), NON_FINITE_COLOUR, value.z > 0.25);
        }
        default: {}
    }
    return with_depth(select(colour, NON_FINITE_COLOUR, terrain.is_non_finite), depth);
}
