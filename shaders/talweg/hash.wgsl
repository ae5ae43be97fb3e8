// Integer hashes. They use wrapping integer arithmetic alone, so every GPU gives the same bits.

/// Scrambles 32 bits.
fn hash_u32(input: u32) -> u32 {
    var bits = (input ^ 0x5bd17a4fu) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x6a09e667u;
    bits = (bits ^ (bits >> 14u)) * 0xbb67ae85u;
    return bits ^ (bits >> 16u);
}

/// Random bits for a cell of a square lattice.
fn hash2(cell: vec2i, seed: u32) -> u32 {
    return hash_u32(u32(cell.x) * 0x3c6ef373u + u32(cell.y) * 0xa54ff53bu + seed * 0x510e527fu);
}

/// Random bits for a cell of a cubic lattice.
fn hash3(cell: vec3i, seed: u32) -> u32 {
    return hash2(cell.xy, seed + u32(cell.z) * 0x9b05688du);
}

/// Turns random bits into a number from 0 up to, but never reaching, 1.
fn unit_float(bits: u32) -> f32 {
    return f32(i32(bits >> 8u)) / 16777216.0;
}

/// Turns random bits into two numbers from 0 up to, but never reaching, 1.
fn unit_vec2(bits: u32) -> vec2f {
    return vec2f(vec2i(vec2u(bits >> 16u, bits & 0xffffu))) / 65536.0;
}
