//! Exact land: shaders on the CPU agree with the driver, and nothing about the machine changes a bit of the result.

mod builtins;
mod library;
mod machines;
mod programs;

use talweg_fields::Grid;

use crate::support::Project;

/// The heights of a project's elevation shader on the CPU, and from the driver.
fn on_both(project: &Project, resolution: usize) -> [Grid; 2] {
    ["cpu", "gpu"].map(|backend| project.export(&format!("--resolution {resolution} --backend {backend}")))
}

/// An expression, and how far the two results may differ: as a share of their size, or of 1 if they are smaller.
type Case = (String, f32);

/// Lavapipe nests a branch for each case, and gets those past the 80th wrong.
const MOST_CASES: usize = 48;
const SIDE: usize = 64;

/// Declares the inputs of a `Case`: random `bits`, and floats from -1 to 1 in `a`, `b` and `c`.
const INPUTS: &str = "import talweg::hash::{hash_u32, unit_float};
    fn four_words(seed: u32) -> vec4u { return vec4u(hash_u32(seed), hash_u32(seed + 1u), hash_u32(seed + 2u), hash_u32(seed + 3u)); }
    fn four_floats(seed: u32) -> vec4f { return vec4f(four_words(seed) >> vec4u(8u)) / 8388608.0 - 1.0; }
    fn digest(word: u32) -> f32 { return f32(hash_u32(word) >> 8u); }";

/// Gives each case a row of the land, and each column other inputs. Returns the cases whose results differ.
fn disagreements(project: &Project, declarations: &str, cases: &[Case]) -> Vec<String> {
    cases.chunks(MOST_CASES).flat_map(|cases| disagreements_in_one_shader(project, declarations, cases)).collect()
}

fn disagreements_in_one_shader(project: &Project, declarations: &str, cases: &[Case]) -> Vec<String> {
    let rows: String =
        cases.iter().enumerate().map(|(row, (code, _))| format!("case {row}u: {{ return {code}; }}\n")).collect();
    project.write(
        "elevation.wgsl",
        format!(
            "{INPUTS}\n{declarations}
            fn elevation(p: Point) -> f32 {{
                let at = vec2u(round(p.uv * {}.0));
                let bits = four_words(16u * at.x);
                let a = four_floats(16u * at.x + 4u);
                let b = four_floats(16u * at.x + 8u);
                let c = four_floats(16u * at.x + 12u);
                switch at.y {{ {rows} default: {{ return 0.0; }} }}
            }}",
            SIDE - 1
        ),
    );
    let [exact, driven] = on_both(project, SIDE);
    let mut found = Vec::new();
    for (row, (code, tolerance)) in cases.iter().enumerate() {
        let mut pairs = exact.row(row).iter().zip(driven.row(row));
        if let Some(pair) = pairs.find(|&(a, b)| (a - b).abs() > tolerance * a.abs().max(1.0)) {
            found.push(format!("{code}: {pair:?}"));
        } else if exact.row(row).iter().all(|&value| value == 0.0) {
            found.push(format!("{code} is always 0"));
        }
    }
    found
}
