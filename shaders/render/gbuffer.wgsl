// What the geometry pass leaves for the shading passes.

// The kind of the land and of solids, which the colour shader paints. In place of an albedo they store how far their
// normal is their own and not the grid's, and their occlusion; in place of a roughness, their wireframe. A displacement
// moves the kind by less than 1.
const LAND = -1.0;
// The same for what is mostly a solid's own rock. The water pass has no binding left for the albedos, and so goes by this.
const ROCK = -3.0;
// The kind of leaves and blades, which light passes through. A kind from 0 to 1 is opaque, and says how metallic it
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

// Where the land is cut open its underside can show through a seam, and is then lit as its top.
fn upward_facet_normal(from_eye: vec3f) -> vec3f {
    let normal = facet_normal(from_eye);
    return normal * select(1.0, -1.0, normal.y < 0.0);
}

fn kind_of_displaced(meters: f32, own_share: f32) -> f32 {
    return select(LAND, ROCK, own_share > 0.5) + 0.99 * meters / (1.0 + abs(meters));
}

fn is_rock(kind: f32) -> bool {
    return kind < LAND - 1.0;
}

fn displacement_of(kind: f32) -> f32 {
    let share = (kind - select(LAND, ROCK, is_rock(kind))) / 0.99;
    return share / max(1.0 - abs(share), 1e-3);
}
