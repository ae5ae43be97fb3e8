import talweg::biome::{biomes, climate};
import talweg::colour::{hex};

struct Palette {
    deep: vec3f,
    shallow: vec3f,
    sand: vec3f,
    grass: vec3f,
    rock: vec3f,
    snow: vec3f,
}

fn palette(deep: u32, shallow: u32, sand: u32, grass: u32, rock: u32, snow: u32) -> Palette {
    return Palette(hex(deep), hex(shallow), hex(sand), hex(grass), hex(rock), hex(snow));
}

// In the order of the colour shader's `@choice`.
fn preset_palette(preset: u32, custom: Palette) -> Palette {
    switch preset {
        case 1u: { return palette(0x0b2530, 0x5b9bb0, 0xe8d3a2, 0xd9862b, 0x8a6f5a, 0xfff8ee); }
        case 2u: { return palette(0x04454f, 0x4fd6c8, 0xfff0c2, 0xe8b86a, 0xb5623a, 0xf7dfb5); }
        case 3u: { return palette(0x06203f, 0x8fd3f4, 0xc9dde8, 0xf2f7fb, 0x66727f, 0xffffff); }
        case 4u: { return palette(0x4a0800, 0xff6a1a, 0x201a1a, 0x45403f, 0x2b2628, 0xa9a4a0); }
        default: { return custom; }
    }
}

fn by_climate(base: Palette, pos: vec2f, softness: f32) -> Palette {
    let share = biomes(climate(pos, 11.0), 0.04 + 0.3 * softness);
    var paints = base;
    paints.grass = share.tundra * hex(0xc5d2c0) + share.forest * hex(0x2f7d3a) + share.desert * hex(0xe8bd6d)
        + share.grassland * base.grass;
    paints.rock = mix(mix(base.rock, hex(0xb8683c), share.desert), hex(0x7d8790), share.tundra);
    paints.snow = mix(base.snow, hex(0xd99a62), share.desert);
    return paints;
}
