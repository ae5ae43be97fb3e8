//! The shader library, run on the device. Its results are promised, so a change to one is a breaking change.

use talweg_core::hash_u32;
use talweg_fields::Grid;

use crate::support::{Project, elevation, largest_difference};

const IMPORTS: &str = "import talweg::{biome, colour, hash, noise, shape, water};\n";

fn field(expression: &str, flags: &str) -> Grid {
    Project::small(&format!("{IMPORTS}{}", elevation(expression)), "").export(flags)
}

/// Evaluates each expression at one point, with one compilation.
fn evaluate(expressions: &[&str]) -> Vec<f32> {
    let count = expressions.len();
    let pick = format!("array({})[u32(round(p.uv.x * {count}.0))]", [expressions, &["p.time"]].concat().join(", "));
    field(&pick, &format!("--resolution {} --set ground.seed=5", count + 1)).row(0)[..count].to_vec()
}

#[test]
fn the_hash_gives_the_same_bits_as_on_the_cpu() {
    let top_bits = field("f32(hash::hash_u32(u32(round(p.uv.x * 8.0)) * 0x12345679u) >> 8u)", "");
    for x in 0..9 {
        assert_eq!(top_bits.at(x, 0), (hash_u32((x as u32).wrapping_mul(0x1234_5679)) >> 8) as f32);
    }
}

#[test]
fn noise_fills_its_stated_range_without_jumps() {
    let kinds = [
        ("noise::value2(p.pos * 0.3)", -1.0),
        ("noise::gradient2(p.pos * 0.3)", -1.0),
        ("noise::simplex2(p.pos * 0.3)", -1.0),
        ("noise::cellular2(p.pos * 0.3).nearest / 1.2", 0.0),
        ("noise::ridged2(p.pos * 0.1, noise::fractal(3))", 0.0),
        ("noise::billow2(p.pos * 0.1, noise::fractal(3))", 0.0),
    ];
    for (expression, least) in kinds {
        let values = field(expression, "--resolution 1000");
        let (low, high) = values.range();
        assert!(low >= least && high <= 1.0 && high - low > 0.65 * (1.0 - least), "{expression} spans {low} to {high}");
        let largest_step =
            (0..1000).flat_map(|y| values.row(y).windows(2)).map(|pair| (pair[0] - pair[1]).abs()).fold(0.0, f32::max);
        assert!(largest_step < 0.25, "{expression} jumps by {largest_step}");
    }
}

#[test]
fn noise_follows_the_layers_seed() {
    let [first, second] =
        [1, 2].map(|seed| field("noise::simplex2(p.pos * 0.37)", &format!("--set ground.seed={seed}")));
    assert!(largest_difference(&first, &second) > 0.3);
}

#[test]
fn an_octave_that_fades_out_leaves_its_mean() {
    for sum in ["ridged2", "billow2", "fbm2"] {
        let kept_less_faded = format!(
            "noise::{sum}(p.pos * 7.31, noise::fractal(1)) - noise::{sum}(p.pos, noise::Fractal(1, 2.0, 0.5, 9.0))"
        );
        let mean = field(&kept_less_faded, "--resolution 500").sum() / 250_000.0;
        assert!(mean.abs() < 0.004, "{sum} is off by {mean}");
    }
}

#[test]
fn curves_and_colours_give_known_answers() {
    let known = [
        ("shape::signed_pow(-8.0, 1.0 / 3.0)", -2.0),
        ("shape::signed_pow(-2.0, 3.0)", -8.0),
        ("shape::signed_pow(0.0, 0.5)", 0.0),
        ("shape::terrace(12.0, 10.0, 1.0)", 10.0),
        ("shape::terrace(12.0, 10.0, 0.0)", 12.0),
        ("shape::fade(4.0, 2.0, 3.0)", 0.5),
        ("shape::band(1.0, 3.0, 0.5, 2.0)", 1.0),
        ("shape::smooth_max(1.0, 1.0, 2.0)", 1.5),
        ("shape::smooth_min(1.0, 9.0, 2.0)", 1.0),
        ("colour::hex(0x008000).g", 0.21586),
        ("colour::stop(colour::ramp(3.0, 2.0, vec3f(0.0)), 6.0, vec3f(1.0)).rgb.r", 0.25),
        ("biome::biomes(vec2f(0.1, 0.9), 0.1).forest", 1.0),
    ];
    let values = evaluate(&known.map(|(expression, _)| expression));
    for ((expression, expected), value) in known.iter().zip(values) {
        assert!((value - expected).abs() < 1e-4, "{expression} is {value}");
    }
}

#[test]
fn noise_is_what_it_was_when_released() {
    let released = [
        ("noise::value2(vec2f(1.3, -2.6))", -0.0494),
        ("noise::gradient2(vec2f(1.3, -2.6))", 0.1990),
        ("noise::simplex2(vec2f(1.3, -2.6))", 0.4188),
        ("noise::value3(vec3f(1.3, -2.6, 0.4))", -0.1865),
        ("noise::cellular2(vec2f(1.3, -2.6)).second", 0.8354),
        ("noise::fbm2(vec2f(1.3, -2.6), noise::fractal(5))", 0.0624),
        ("noise::value_fbm2(vec2f(1.3, -2.6), noise::fractal(5))", 0.0110),
        ("noise::gradient_fbm2(vec2f(1.3, -2.6), noise::fractal(5))", 0.0043),
        ("noise::ridged2(vec2f(1.3, -2.6), noise::fractal(5))", 0.2370),
        ("noise::billow2(vec2f(1.3, -2.6), noise::fractal(5))", 0.5059),
        ("noise::warp2(vec2f(1.3, -2.6), 1.0, noise::fractal(2)).y", -2.9923),
        ("biome::climate(vec2f(1.3, -2.6), 3.0).x", 0.4445),
        ("water::waves(vec2f(1.3, -2.6), 1.0, 0.0, 2.0, 0.5).x", 0.1471),
    ];
    let values = evaluate(&released.map(|(expression, _)| expression));
    assert!(released.iter().zip(&values).all(|((_, was), now)| (was - now).abs() < 1e-3), "{values:.4?}");
}
