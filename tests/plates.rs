//! `plates`, and the continent that is made of them.

use talweg_fields::{Grid, Window};

use crate::erosion::land;
use crate::support::{Project, correlation, largest_difference, median_where};

fn share_where(grid: &Grid, condition: impl Fn(f32) -> bool + Sync) -> f64 {
    grid.map(|value| f32::from(condition(value))).mean()
}

#[test]
fn any_seed_gives_plains_ranges_a_shelf_and_an_ocean_all_round() {
    let project = land(500_000, 257, "0.0", r#"(name: "crust", plates: ()), (name: "sea", sea: ()),"#);
    for seed in 10..18 {
        let heights = project.export(&format!("--set crust.seed={seed}"));
        let dry = share_where(&heights, |height| height > 0.0);
        let plains = share_where(&heights, |height| (0.0..1000.0).contains(&height)) / dry;
        let shelves = share_where(&heights, |height| (-140.0..0.0).contains(&height));
        let highest = heights.range().1;
        let figures = format!("seed {seed}: {dry} dry, of which {plains} plains; {shelves} shelves; up to {highest} m");
        assert!((0.2..0.7).contains(&dry) && (0.5..0.99).contains(&plains) && shelves > 0.03, "{figures}");
        assert!((2000.0..6500.0).contains(&highest), "{figures}");
        let edge = Window::whole(heights.dims()).samples().filter(|(x, y)| x % 256 == 0 || y % 256 == 0);
        assert!(edge.into_iter().all(|(x, y)| heights.at(x, y) < 0.0), "{figures}");
    }
}

#[test]
fn plates_follow_their_settings_at_any_resolution() {
    let project = land(500_000, 129, "0.0", r#"(name: "crust", plates: ()), (name: "sea", sea: ()),"#);
    let plain = project.export("");
    let dry_share = |flags: &str| share_where(&project.export(flags), |height| height > 0.0);
    assert!(dry_share("--set crust.land=0.3") < 0.6 * dry_share(""));
    assert!(dry_share("--set crust.surrounded=false") > dry_share(""));
    assert!(largest_difference(&plain, &project.export("--resolution 513").resample_linear(plain.dims())) < 0.1);
    let lower = project.export("--set crust.height=450 --set sea.level=100");
    assert!(largest_difference(&plain.map(|height| 100.0 + height / 10.0), &lower) < 0.1);
    assert!(correlation(&plain, &project.export("--set crust.seed=1")) < 0.9);
}

#[test]
fn the_continent_has_a_great_river_that_reaches_the_sea_and_a_desert_behind_its_range() {
    let project = Project::of_template("continent").keeping_results();
    let [heights, flow, rainfall] =
        ["height", "flow", "rainfall"].map(|map| project.export(&format!("--resolution 513 --map {map}")));
    let dry_area = share_where(&heights, |height| height > 0.0) * 500_000_f64.powi(2);
    let is_mouth = |&(x, y): &(usize, usize)| {
        heights.at(x, y) > 0.0
            && Window::spanning(x - 1..x + 2, y - 1..y + 2).samples().any(|(x, y)| heights.at(x, y) <= 0.0)
    };
    let mouths = Window::spanning(1..512, 1..512).samples().filter(is_mouth);
    let largest_basin = mouths.map(|(x, y)| flow.at(x, y)).fold(0.0, f32::max);
    assert!(f64::from(largest_basin) > 0.15 * dry_area, "{largest_basin} of {dry_area}");

    let [windward, lee] = [100..180, 280..340].map(|columns| {
        let part = Window::spanning(columns, 250..330);
        median_where(&rainfall.cropped(part), &heights.cropped(part), |height| height > 0.0)
    });
    assert!(windward > 2.0 * lee, "{windward} {lee}");
}
