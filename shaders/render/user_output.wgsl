// The result of a user's shader at a pixel, on its way to the pass that lights it.
//
// Lighting is kept out of the user's pipeline, so that a save compiles little more than the user's own code.

import common::finite::{has_non_finite};

// The colour shown where a shader's result is not finite.
const NON_FINITE_COLOUR = vec3f(1.0, 0.0, 0.8);

struct UserOutput {
    // A roughness below 0 marks a value that is not finite.
    @location(0) colour_and_roughness: vec4f,
    // In place of foam, a model has how metallic it is.
    @location(1) normal_and_foam: vec4f,
    // A surface's emission and occlusion; or the water's absorption and opacity.
    @location(2) inner_light: vec4f,
}

@group(2) @binding(3) var colours: texture_2d<f32>;
@group(2) @binding(4) var normals: texture_2d<f32>;
@group(2) @binding(5) var inner_lights: texture_2d<f32>;

// Brings a user's values into range. `normal` need not be a unit long.
fn user_output(colour_and_roughness: vec4f, normal: vec3f, foam: f32, inner_light: vec4f, is_non_finite: bool) -> UserOutput {
    if is_non_finite || has_non_finite(colour_and_roughness) || has_non_finite(vec4f(normal, foam)) || has_non_finite(inner_light) {
        return UserOutput(vec4f(-1.0), vec4f(0.0, 1.0, 0.0, 0.0), vec4f(0.0));
    }
    let facing = vec4f(normalize(normal + vec3f(0.0, 1e-6, 0.0)), saturate(foam));
    return UserOutput(saturate(colour_and_roughness), facing, clamp(inner_light, vec4f(0.0), vec4f(60000.0)));
}

fn user_output_at(pixel: vec2f) -> UserOutput {
    let texel = vec2i(pixel);
    return UserOutput(textureLoad(colours, texel, 0), textureLoad(normals, texel, 0), textureLoad(inner_lights, texel, 0));
}
