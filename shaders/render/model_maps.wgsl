// A model's maps of normals, roughness and metal, occlusion and emission. The model is drawn a second time for these, so
// that the geometry pass needs no more targets, and what is hidden costs nothing.

import contract::prelude::{Finish, ModelPoint};
import super::frame::{frame};
import super::mesh::{Varyings, image_sampler, surface};
import super::user_output::{UserOutput, user_output};

struct Maps {
    // For each map: the two axes of its transform; and then its offset, and 1 if it takes the second coordinates.
    axes: array<vec4f, 4>,
    offsets: array<vec4f, 4>,
    emission: vec3f,
    normal_scale: f32,
    occlusion_strength: f32,
}

@group(2) @binding(3) var<uniform> maps: Maps;
@group(2) @binding(4) var normal_map: texture_2d<f32>;
@group(2) @binding(5) var roughness_and_metal_map: texture_2d<f32>;
@group(2) @binding(6) var occlusion_map: texture_2d<f32>;
@group(2) @binding(7) var emission_map: texture_2d<f32>;

fn uv_of_map(in: Varyings, map: u32) -> vec2f {
    let uv = select(in.uv, in.second_uv, maps.offsets[map].z != 0.0);
    return maps.axes[map].xy * uv.x + maps.axes[map].zw * uv.y + maps.offsets[map].xy;
}

// The map's axes come from how its coordinates change across the triangle, so the model needs no tangents.
fn mapped_normal(in: Varyings, normal: vec3f) -> vec3f {
    let uv = uv_of_map(in, 0u);
    let texel = 2.0 * textureSample(normal_map, image_sampler, uv).xyz - 1.0;
    let across = dpdx(in.from_eye);
    let sides = mat2x3f(cross(dpdy(in.from_eye), normal), cross(normal, across));
    let facing = sign(dot(across, sides[0]));
    let toward_u = sides * vec2f(dpdx(uv.x), dpdy(uv.x)) * facing;
    let toward_v = sides * vec2f(dpdx(uv.y), dpdy(uv.y)) * facing;
    // Green points up the image, and v runs down it.
    let tilt = texel.x * toward_u / max(length(toward_u), 1e-30) - texel.y * toward_v / max(length(toward_v), 1e-30);
    return normalize(normal * max(texel.z, 0.05) + tilt * maps.normal_scale);
}

fn point_of(in: Varyings) -> ModelPoint {
    let plain = surface(in);
    let roughness_and_metal = textureSample(roughness_and_metal_map, image_sampler, uv_of_map(in, 1u)).gb;
    let finish = Finish(
        plain.albedo_and_roughness.rgb,
        plain.albedo_and_roughness.a * roughness_and_metal.x,
        plain.normal_and_kind.w * f32(plain.normal_and_kind.w <= 1.0) * roughness_and_metal.y,
        mapped_normal(in, plain.normal_and_kind.xyz),
        maps.emission * textureSample(emission_map, image_sampler, uv_of_map(in, 3u)).rgb,
        mix(1.0, textureSample(occlusion_map, image_sampler, uv_of_map(in, 2u)).r, maps.occlusion_strength),
    );
    let pos = in.from_eye + frame.eye + vec3f(frame.offset_meters.x, 0.0, frame.offset_meters.y);
    return ModelPoint(pos, in.local, in.uv, frame.time_secs, frame.pixel_radians / in.clip.w, finish);
}

fn output_of(finish: Finish) -> UserOutput {
    return user_output(vec4f(finish.albedo, finish.roughness), finish.normal, finish.metallic, vec4f(finish.emission, 1.0 - finish.occlusion), false);
}

@fragment
fn draw_maps(in: Varyings) -> UserOutput {
    return output_of(point_of(in).finish);
}
