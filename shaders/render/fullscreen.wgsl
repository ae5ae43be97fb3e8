// One triangle that covers the picture. Importing anything from here brings in the entry point.

struct Pixel {
    @builtin(position) position: vec4f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Pixel {
    return Pixel(vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0));
}
