// What the geometry pass leaves for the shading passes.

// The kind of the land. It is shaded from its grid, so it stores only its triangle's normal and its wireframe.
const LAND = -1.0;
// The kind of leaves and blades, which light passes through. A kind from 0 to 1 is a solid, and says how metallic it
// is.
const FOLIAGE = 2.0;
// The kind of single leaves, which are foliage that also glows against the sun.
const LEAF = 3.0;
// The kind of blades that take the ground's colour. In place of a roughness they store the share of their albedo that
// is multiplied by twice the ground's.
const COVER = 4.0;

struct Texel {
    @location(0) albedo_and_roughness: vec4f,
    @location(1) normal_and_kind: vec4f,
    // A copy of the depth for later passes to read, since Vulkan counts reading the depth that they test against as a
    // hazard.
    @location(2) depth: f32,
}

// The normal of the triangle being drawn. wgpu's y runs down the picture, so this order of the derivatives faces the
// eye.
fn facet_normal(from_eye: vec3f) -> vec3f {
    return normalize(cross(normalize(dpdy(from_eye)), normalize(dpdx(from_eye))));
}
