// Where a uniform decides a loop or a large branch, Mesa 22's lavapipe compiles the shader again at every draw, and
// never frees the copies. `cargo xtask bench render` shows that as growing memory.

// `value`, plus a 0 that the driver cannot foresee.
fn opaque(value: u32, any_texture: texture_2d<f32>) -> u32 {
    return value + (textureDimensions(any_texture).x >> 31u);
}
