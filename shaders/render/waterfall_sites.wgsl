// Where rivers fall. `waterfalls.rs` finds the places.

// Whether the scene has waterfalls. This is an override and not a uniform, since some drivers run both sides of every branch.
@id(4) override has_waterfalls: bool = false;

struct Waterfall {
    // The middle of the water's surface, where it leaves the rock.
    lip: vec3f,
    width_meters: f32,
    heading: vec2f,
    drop_meters: f32,
    // How far from the lip the rock face ends, and how far from it the water lands.
    face_meters: f32,
    throw_meters: f32,
    depth_meters: f32,
}

@group(0) @binding(16) var<storage, read> waterfalls: array<Waterfall>;

// A point as metres downstream of a fall's lip, above its pool, and to its right.
fn beside_fall(fall: Waterfall, world: vec3f) -> vec3f {
    let offset = world - fall.lip;
    return vec3f(dot(offset.xz, fall.heading), offset.y + fall.drop_meters, fall.heading.x * offset.z - fall.heading.y * offset.x);
}

// Whether a point is on the rock behind a fall, where the grid has a river that is really in the air.
fn is_behind_fall(world: vec3f) -> bool {
    var is_behind = false;
    for (var index = 0u; has_waterfalls && index < arrayLength(&waterfalls); index++) {
        let fall = waterfalls[index];
        let at = beside_fall(fall, world);
        let is_on_face = at.x > 0.0 && at.x < fall.face_meters + fall.depth_meters && at.y > 0.0;
        is_behind |= is_on_face && abs(at.z) < fall.width_meters;
    }
    return is_behind;
}

// How wet the spray keeps a point, from 0 to 1.
fn spray_wetness_at(world: vec3f) -> f32 {
    var wetness = 0.0;
    for (var index = 0u; has_waterfalls && index < arrayLength(&waterfalls); index++) {
        let fall = waterfalls[index];
        let at = beside_fall(fall, world);
        let lowness = saturate(1.0 - at.y / fall.drop_meters);
        let reach = 0.7 * fall.width_meters + 0.35 * fall.drop_meters * lowness * lowness;
        let along = at.x - clamp(at.x, 0.0, fall.throw_meters);
        let beyond = length(vec3f(along, 3.0 * max(at.y - fall.drop_meters, 0.0), at.z));
        wetness = max(wetness, 1.0 - smoothstep(0.6 * reach, 1.2 * reach, beyond));
    }
    return wetness;
}
