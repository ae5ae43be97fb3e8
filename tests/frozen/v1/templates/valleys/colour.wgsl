import talweg::colour::{ramp, stop};

/// The height of the top of the ramp.
/// @range(1, 40)
var<private> relief: f32 = 20.0;

/// How much stream beds and fans show through the ramp's colours.
/// @range(0, 1)
var<private> sediment: f32 = 0.7;

fn colour(s: Surface) -> Material {
    var heights = ramp(s.height / relief, 0.0, vec3f(0.02, 0.07, 0.35));
    heights = stop(heights, 0.25, vec3f(0.05, 0.18, 0.55));
    heights = stop(heights, 0.30, vec3f(0.82, 0.78, 0.58));
    heights = stop(heights, 0.40, vec3f(0.34, 0.61, 0.26));
    heights = stop(heights, 0.65, vec3f(0.40, 0.35, 0.30));
    heights = stop(heights, 1.0, vec3f(0.95, 0.95, 0.98));

    let inland = sediment * smoothstep(0.0, 0.02 * relief, s.height - s.sea_level);
    let silt = 0.7 * inland * smoothstep(0.01 * relief, 0.06 * relief, s.deposit);
    let fans = mix(heights.rgb, vec3f(0.55, 0.5, 0.3), silt);
    let beds = inland * smoothstep(-0.5, 4.5, log2(s.flow));
    return material(mix(fans, vec3f(0.05, 0.16, 0.2), beds));
}
