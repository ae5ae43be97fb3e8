//! `alpine`'s passes make real land, and the same land at every resolution, whatever mountains they are given.

use talweg_fields::{Dims, Grid};

use super::measures::{Flood, Measures, ridge_skew};
use crate::support::{Project, correlation, difference, elevation};

fn check(project: &Project) {
    let eroded = project.export("");
    let designed = project.export("--no-erosion");
    let measures = Measures::of(&eroded);
    let likeness = correlation(&eroded, &designed);
    println!("{measures:.3?}, correlation with the design {likeness:.3}");
    assert!(measures.are_real() && likeness >= 0.95);
    assert!(!Measures::of(&designed).are_real());
    let skew = ridge_skew(&eroded, 0.0);
    println!("ridge skew {skew:.3}");
    assert!(skew > 0.0);
    assert!(rim_share(&eroded) < 1.5, "{}", rim_share(&eroded));

    let [preview, before] = ["", "--no-erosion"].map(|flag| project.export(&format!("--resolution 513 {flag}")));
    for resolution in [2049, 2017] {
        let export = project.export(&format!("--resolution {resolution}")).resample_linear(Dims::square(513));
        let likeness = correlation(&difference(&preview, &before), &difference(&export, &before));
        let in_place = Flood::of(&preview).rivers_in_place(&Flood::of(&export));
        println!("513 against {resolution}: correlation {likeness:.3}, rivers in place {in_place:.3}");
        assert!(likeness >= 0.98 && in_place >= 0.97);
    }
}

/// How much steeper the step onto the edge is than steps a little way in.
fn rim_share(heights: &Grid) -> f32 {
    let last = heights.dims().columns - 1;
    let ring = |inset: usize| {
        let sides = |along, depth| {
            [
                heights.at(along, depth),
                heights.at(along, last - depth),
                heights.at(depth, along),
                heights.at(last - depth, along),
            ]
        };
        (0..=last)
            .flat_map(|along| sides(along, inset).into_iter().zip(sides(along, inset + 1)))
            .map(|(a, b)| (a - b).abs())
            .sum::<f32>()
    };
    (0..8).map(ring).fold(0.0, f32::max) / ring(24)
}

fn alpine_with(expression: &str) -> Project {
    let project = Project::of_template("alpine");
    project.write("elevation.wgsl", format!("import talweg::noise;\n{}", elevation(expression)));
    project
}

#[test]
fn alpine() {
    check(&Project::of_template("alpine"));
}

#[test]
fn value_noise_mountains() {
    check(&alpine_with("800.0 + 900.0 * noise::value_fbm2(p.pos / 2000.0, noise::fractal(7))"));
}

#[test]
fn ridged_mountains() {
    check(&alpine_with("1700.0 * noise::ridged2(p.pos / 7000.0, noise::Fractal(8, 2.0, 0.45, 0.0))"));
}
