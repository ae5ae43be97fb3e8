// Textures derived from the height grid: slopes, their mip levels, and ambient occlusion.

import super::opaque::{opaque};

struct Extent {
    size_meters: vec2f,
    directions: u32,
    steps: u32,
    holds_flow: u32,
}

@group(0) @binding(0) var<uniform> extent: Extent;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var result: texture_storage_2d<rgba16float, write>;

fn load(texel: vec2i) -> vec4f {
    return textureLoad(source, clamp(texel, vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

fn gradient_at(sample: vec2i, reach: i32) -> vec2f {
    let last = vec2i(textureDimensions(source)) - 1;
    let rise = vec2f(
        load(sample + vec2i(reach, 0)).x - load(sample - vec2i(reach, 0)).x,
        load(sample + vec2i(0, reach)).x - load(sample - vec2i(0, reach)).x,
    );
    return rise * vec2f(last) / (vec2f(min(sample + reach, last) - max(sample - reach, vec2i(0))) * extent.size_meters);
}

// Writes the gradient in x and y. In z goes the curvature times the larger cell, which keeps it within a half float's
// range.
@compute @workgroup_size(8, 8)
fn slopes(@builtin(global_invocation_id) id: vec3u) {
    let sample = vec2i(id.xy);
    let last = vec2i(textureDimensions(source)) - 1;
    if any(sample > last) {
        return;
    }
    let cell = extent.size_meters / vec2f(last);
    let sums = vec2f(
        load(sample + vec2i(1, 0)).x + load(sample - vec2i(1, 0)).x,
        load(sample + vec2i(0, 1)).x + load(sample - vec2i(0, 1)).x,
    );
    let is_on_edge = (sample == vec2i(0)) | (sample == last);
    let bend = select((2.0 * load(sample).x - sums) / (cell * cell), vec2f(0.0), is_on_edge);
    let value = vec4f(gradient_at(sample, 1), (bend.x + bend.y) * max(cell.x, cell.y), 0.0);
    textureStore(result, id.xy, clamp(value, vec4f(-60000.0), vec4f(60000.0)));
}

@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    // An odd size does not halve evenly, so the four texels are found from this one's centre.
    let corner = vec2i(round((vec2f(id.xy) + 0.5) * vec2f(textureDimensions(source)) / vec2f(size))) - 1;
    let four = mat4x4f(load(corner), load(corner + vec2i(1, 0)), load(corner + vec2i(0, 1)), load(corner + 1));
    let mean = four * vec4f(0.25);
    // A river is one sample wide, so the mean of flow's logarithm would lose it.
    let most = max(max(four[0].x, four[1].x), max(four[2].x, four[3].x));
    textureStore(result, id.xy, vec4f(select(mean.x, most - 0.7, extent.holds_flow != 0u), mean.yzw));
}

// The share of the sky that the land leaves open, beyond what the sample's own slope hides.
@compute @workgroup_size(8, 8)
fn occlusion(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result);
    if any(id.xy >= size) {
        return;
    }
    let cells = vec2f(textureDimensions(source) - 1u);
    let stride = max(cells.x / f32(size.x - 1u), 1.0);
    let sample = vec2i(round(vec2f(id.xy) / vec2f(size - 1u) * cells));
    let height = load(sample).x;
    let gradient = gradient_at(sample, i32(stride));
    let growth = pow(0.15 * f32(max(size.x, size.y)), 1.0 / f32(extent.steps));
    var hidden = 0.0;
    for (var direction = 0u; direction < opaque(extent.directions, source); direction++) {
        let angle = (f32(direction) + 0.3) * 6.2831853 / f32(extent.directions);
        let heading = vec2f(cos(angle), sin(angle));
        let own_slope = dot(gradient, normalize(heading * extent.size_meters / cells));
        var steepest = max(own_slope, 0.0);
        var reach = stride * select(1.5, 1.5 * sqrt(growth), (direction & 1u) == 1u);
        for (var step = 0u; step < opaque(extent.steps, source); step++) {
            let offset = round(heading * reach);
            let rise = load(sample + vec2i(offset)).x - height;
            steepest = max(steepest, rise / length(offset * extent.size_meters / cells));
            reach *= growth;
        }
        // The sines of the horizon's angle and of the slope's own.
        let sines = vec2f(steepest, max(own_slope, 0.0));
        hidden += dot(sines * inverseSqrt(1.0 + sines * sines), vec2f(1.0, -1.0));
    }
    let open = saturate(1.0 - 1.6 * hidden / f32(extent.directions));
    textureStore(result, id.xy, vec4f(open));
}
