/// How far the river swings to each side, in metres.
/// @range(0, 200)
var<private> meander: f32 = 70.0;

// Metres from the middle of the valley, which runs from north to south.
fn off_course(pos: vec2f) -> f32 {
    return abs(pos.x - meander * sin(pos.y / 134.0));
}
