//! Every function that the shader library offers. A new one is covered without a word here.

use talweg_shader::Library;

use super::disagreements;
use crate::support::{Project, elevation};

/// A function of many operations gathers their roundings, and those of `sin` and `pow`.
const TOLERANCE: f32 = 2e-3;

const DECLARATIONS: &str = "/// @texture(\"image.png\", data)
    var image: texture_2d<f32>;
    fn surface(a: vec4f, b: vec4f) -> Surface {
        let normal = normalize(vec3f(a.z, 1.0, a.w));
        return Surface(9.0 * a.xy, fract(b.xy), 1.0, 20.0 * b.z, -5.0, normal, 50.0 * abs(a.z), 0.01 * b.w, 90.0, 1.0, 1.0, 0.0, 0.02, 0.1);
    }
    fn sum_of_material(m: Material) -> f32 { return dot(m.albedo + m.bump, vec3f(1.0)) + m.roughness + m.splat[1]; }
    fn sum_of_layer(l: talweg::materials::Layer) -> f32 { return dot(l.albedo, vec3f(1.0)) + l.roughness + l.height; }";

/// An argument of this type. Floats are positive, and grow with their `place` among the arguments.
fn argument(name: &str, type_name: &str, place: usize) -> String {
    match type_name {
        // Detail that is finer than a few cells is left out.
        "f32" if name == "cell" => "0.05".to_owned(),
        "f32" => format!("({}.0 + abs(c[{}])) / 3.0", place + 1, place % 4),
        "u32" => "bits.x".to_owned(),
        "i32" => "i32(bits.x % 5u)".to_owned(),
        "vec2f" => format!("{}.xy", ["a", "b"][place % 2]),
        "vec3f" => format!("abs({}.yzw)", ["b", "a"][place % 2]),
        "vec2i" => "vec2i(bits.yz)".to_owned(),
        "vec3i" => "vec3i(bits.yzw)".to_owned(),
        "texture_2d<f32>" => "image".to_owned(),
        "Surface" => "surface(a, b)".to_owned(),
        "Material" => "material(abs(c.xyz))".to_owned(),
        "WaterPoint" => "WaterPoint(9.0 * a.xy, 1.0, 3.0 * b.xy, 2.0, 0.01)".to_owned(),
        "Fractal" => "talweg::noise::Fractal(1 + i32(bits.w % 5u), 2.0, 0.5, 0.05)".to_owned(),
        "Grain" => "talweg::materials::grain(surface(a, b))".to_owned(),
        "Layer" => format!("talweg::materials::Layer(abs(a.xyz), 0.5, b.xyz, c[{}], 0.1)", place % 4),
        "Ramp" => "talweg::colour::ramp(abs(a.x), 0.1, abs(c.xyz))".to_owned(),
        other => panic!("no argument of the type {other}"),
    }
}

/// One float from a call's result.
fn summed(call: &str, type_name: &str) -> String {
    match type_name {
        "f32" => call.to_owned(),
        "u32" => format!("digest({call})"),
        "vec2f" | "vec3f" | "vec4f" => format!("dot({call}, {type_name}(1.0))"),
        "Material" => format!("sum_of_material({call})"),
        "Layer" => format!("sum_of_layer({call})"),
        "Ramp" => format!("{call}.rgb.y"),
        "Biomes" => format!("{call}.desert + {call}.forest"),
        "Grain" => format!("{call}.mottle + {call}.creases.x"),
        "Cell" => format!("{call}.second + {call}.id"),
        "Fractal" => format!("f32({call}.octaves)"),
        other => panic!("no sum of the type {other}"),
    }
}

fn call_of(module: &str, signature: &str) -> Option<String> {
    let (name, rest) = signature.strip_prefix("fn ")?.split_once('(')?;
    let (parameters, result) = rest.split_once(") -> ")?;
    let typed = parameters.split(", ").filter_map(|parameter| parameter.split_once(": "));
    let arguments: Vec<_> =
        typed.enumerate().map(|(place, (name, type_name))| argument(name, type_name, place)).collect();
    Some(summed(&format!("talweg::{module}::{name}({})", arguments.join(", ")), result.trim_end_matches(" {")))
}

#[test]
fn every_function_agrees_with_the_driver() {
    let project = Project::small(&elevation("0.0"), r#"(name: "beds", strata: (thickness: 3)),"#);
    let picture =
        image::RgbImage::from_fn(8, 8, |x, y| image::Rgb([31 * x, 29 * y, 5 * x * y].map(|level| level as u8)));
    picture.save(project.path("image.png")).unwrap();
    let mut count = 0;
    for module in Library::modules_in("talweg") {
        let lines: Vec<_> = Library::text_of(&format!("talweg/{module}")).lines().collect();
        let offered = lines.windows(2).filter(|pair| pair[0].starts_with("///") && pair[1].starts_with("fn "));
        let cases: Vec<_> = offered.map(|pair| (call_of(&module, pair[1]).unwrap(), TOLERANCE)).collect();
        // A software driver takes long over a large shader.
        for some in cases.chunks(if module == "materials" { 4 } else { 32 }) {
            assert_eq!(disagreements(&project, DECLARATIONS, some), [""; 0]);
        }
        count += cases.len();
    }
    assert!(count > 50, "{count}");
}
