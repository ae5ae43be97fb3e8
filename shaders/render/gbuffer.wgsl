// What the geometry pass leaves for the shading passes.

// The land is shaded from its grid, so all that it leaves is its triangle's normal and its wireframe.
const LAND = -1.0;
// Light passes through leaves and blades. From 0 to 1, a kind is how metallic a solid is.
const FOLIAGE = 2.0;
// Single leaves, which also glow against the sun.
const LEAF = 3.0;
// Blades that take the colour of the ground. In place of a roughness they have the share that does, times half their own.
const COVER = 4.0;

struct Texel {
    @location(0) albedo_and_roughness: vec4f,
    @location(1) normal_and_kind: vec4f,
    // A copy for later passes to read, since Vulkan counts reading the depth that they test against as a hazard.
    @location(2) depth: f32,
}

// wgpu's y runs down the picture, so this order of the derivatives faces the eye.
fn facet_normal(from_eye: vec3f) -> vec3f {
    return normalize(cross(normalize(dpdy(from_eye)), normalize(dpdx(from_eye))));
}
