// Finds the water at each pixel for the water shader, so that saving that shader recompiles none of this.

import super::frame::{frame, ray_through};
import super::fullscreen::{Pixel};
import super::underwater::{water_hit, water_under};
import super::waterfall_sites::{is_behind_fall};

// Returns the depth from the eye at which the ray meets water, and that water's depth and velocity.
@fragment
fn draw(in: Pixel) -> @location(0) vec4f {
    let ray = ray_through(in.position.xy);
    let hit = water_hit(in.position.xy);
    if hit.span.y <= hit.span.x || (hit.is_stream && is_behind_fall(frame.eye + ray * hit.span.y)) {
        discard;
    }
    return vec4f(hit.span.x, water_under((frame.eye + ray * hit.span.x).xz, hit));
}
