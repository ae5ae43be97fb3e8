import talweg::shape::{fade};

/// @map(life.ember)
var ember: texture_2d<f32>;

/// @colour(#ffc25e)
var<private> living: vec3f;

/// @colour(#1f7fa8)
var<private> dead: vec3f;

// Each sample is a lamp.
fn colour(s: Surface) -> Material {
    let at = s.uv * vec2f(textureDimensions(ember) - 1u);
    let level = textureLoad(ember, vec2i(round(at)), 0).x;
    let radius = 0.12 + 0.3 * level;
    let lamp = fade(radius + s.footprint, radius - s.footprint, length(at - round(at)));
    var paint = material(vec3f(0.012, 0.016, 0.024) + 0.04 * lamp);
    paint.emission = lamp * select(1.2 * level * dead, 2.5 * living, level == 1.0);
    return paint;
}
