//! `amplify` adds what a survey was too coarse to hold, and no more.

use glam::Vec2;
use talweg_fields::{Dims, Grid, Window};

use super::land;
use super::measures::{Measures, band, ridge_skew};
use crate::support::{Project, correlation, difference, largest_difference, root_mean_square};

const AMPLIFY: &str = r#"(name: "detail", amplify: ()),"#;
const HILLS: &str = "700.0 + 700.0 * noise::fbm2(p.pos / 4000.0, noise::fractal(3))";

pub fn ascii_grid(heights: &Grid, cell_meters: u32) -> String {
    let Dims { columns, rows, .. } = heights.dims();
    let values: Vec<_> = heights.values().iter().map(f32::to_string).collect();
    format!("ncols {columns}\nnrows {rows}\nxllcorner 0\nyllcorner 0\ncellsize {cell_meters}\n{}", values.join(" "))
}

/// A scene that builds `truth`, whose cells are 30 m, back up from every eighth sample of a blur of it.
pub fn surveyed(truth: &Grid) -> Project {
    let dims = Dims::square(truth.dims().columns / 8 + 1);
    let coarse = truth.gaussian_blurred(3.0, Vec2::ONE).resample_linear(dims);
    let project = Project::empty();
    project.write("survey.asc", ascii_grid(&coarse, 240));
    let terrain = format!("(size: {}, resolution: {})", 240 * (dims.columns - 1), truth.dims().columns);
    let entities = format!(
        r#"(name: "terrain", terrain: {terrain}), (name: "survey", heightmap: (file: "survey.asc")), {AMPLIFY}"#
    );
    project.write("scene.ron", format!("(version: 3, entities: [{entities}])"));
    project
}

#[test]
fn a_coarse_survey_gets_its_fine_relief_back_and_stays_where_it_is() {
    let ridged = "2400.0 * noise::ridged2(p.pos / 9000.0, noise::fractal(6))";
    let truth = land(15360, 513, ridged, r#"(name: "rivers", fluvial: ()),"#).export("");
    let project = surveyed(&truth);
    let made = project.export("");
    let bicubic = project.export("--no-erosion");

    let error = |grid: &Grid| root_mean_square(&difference(grid, &truth));
    let fine_relief = |grid: &Grid| root_mean_square(&band(grid, 1.0)) / root_mean_square(&band(&truth, 1.0));
    let figures =
        [error(&made) / error(&bicubic), fine_relief(&made), fine_relief(&bicubic), ridge_skew(&made, f32::MIN)];
    println!("error over bicubic's, fine relief over the truth's, the same for bicubic, ridge skew: {figures:.2?}");
    assert!(figures[0] <= 1.1 && (0.75..1.3).contains(&figures[1]) && figures[2] < 0.6 && figures[3] > 0.0);
    assert!(Measures::of(&made).grid_bias <= 0.04);

    let surveyed_again = made.gaussian_blurred(3.0, Vec2::ONE).resample_linear(Dims::square(65));
    let inner = Window { first_column: 1, first_row: 1, dims: Dims::square(63) };
    let miss = difference(&surveyed_again, &bicubic.resample_linear(Dims::square(65))).cropped(inner);
    assert!(root_mean_square(&miss) < 0.2 * error(&bicubic), "{}", root_mean_square(&miss));
    assert_eq!(project.export("--set detail.cell=240"), made);
}

#[test]
fn a_surveyed_plain_stays_smooth_at_the_foot_of_hills_that_do_not() {
    let front = format!("-0.02 * p.pos.y + shape::fade(0.0, -1500.0, p.pos.y) * ({HILLS})");
    let project = surveyed(&land(7680, 257, &front, "").export(""));
    let change = difference(&project.export(""), &project.export("--no-erosion"));
    let [hills, plain] = [0, 160].map(|first_row| {
        root_mean_square(&change.cropped(Window { first_column: 0, first_row, dims: Dims::new(257, 90) }))
    });
    assert!(hills > 2.0 && plain < 0.1, "{hills} {plain}");
}

#[test]
fn an_export_is_the_preview_with_finer_gullies_and_a_seed_chooses_them() {
    let project = land(8000, 257, HILLS, AMPLIFY);
    let change = |flags: &str| {
        difference(&project.export(flags), &project.export(&format!("{flags} --no-erosion")))
            .resample_linear(Dims::square(257))
    };
    let preview = change("");
    let [finer, odd, reseeded] = ["--resolution 1025", "--resolution 1009", "--set detail.seed=1"]
        .map(|flags| correlation(&preview, &change(flags)));
    assert!(root_mean_square(&preview) > 2.0 && finer > 0.9 && odd > 0.9 && reseeded < 0.7, "{finer} {odd} {reseeded}");
    assert_eq!(change("--set detail.strength=0").range(), (0.0, 0.0));
}

#[test]
fn hard_ground_and_the_coast_stay() {
    let more = r#"(name: "sea", sea: (level: 600)), (name: "site", mask: (), shader: "site.wgsl"), (name: "detail", amplify: (hardness: "site")),"#;
    let project = land(8000, 257, HILLS, more);
    project.write("site.wgsl", "fn mask(s: Surface) -> f32 { return step(s.pos.x, -1000.0); }");
    let made = project.export("");
    let designed = project.export("--no-erosion");
    let [on_site, off_site] = [0, 160].map(|first_column| {
        let window = Window { first_column, first_row: 0, dims: Dims::new(96, 257) };
        largest_difference(&made.cropped(window), &designed.cropped(window))
    });
    assert!(on_site == 0.0 && off_site > 5.0, "{on_site} {off_site}");
    assert_eq!(made.map(|height| f32::from(height > 600.0)), designed.map(|height| f32::from(height > 600.0)));
}
