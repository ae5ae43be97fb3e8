//! The `coast` component: cliffs and beaches.

use talweg_fields::Grid;

use super::land;
use crate::support::{Project, assert_near};

/// A headland in the middle and a bay to each side, with the sea in the south.
fn headland(spacing_meters: f32) -> Project {
    let expression =
        format!("clamp(0.2 * (1200.0 * cos(6.2832 * p.pos.x / {spacing_meters:?}) - p.pos.y), -12.0, 60.0)");
    land(
        8000,
        513,
        &expression,
        r#"(name: "sea", sea: ()), (name: "wind", wind: (velocity: (0, -8))), (name: "it", coast: ()),"#,
    )
}

/// The first row that is under water.
fn shore(heights: &Grid, column: usize) -> usize {
    (0..513).find(|&row| heights.at(column, row) < 0.0).unwrap_or(513)
}

#[test]
fn headlands_wear_back_to_cliffs_and_bays_fill_with_beaches() {
    for (spacing_meters, bay) in [(4000.0, 128), (3000.0, 160)] {
        let project = headland(spacing_meters);
        let after = project.export("");
        let before = project.export("--no-erosion");
        let sand = project.export("--map sand");
        let tip = shore(&after, 256);
        let head = shore(&after, bay);
        // Sand moves the shore out by half the retreat at most, less where waves reach: here by 2 whole cells.
        assert!(tip + 3 < shore(&before, 256) && head >= shore(&before, bay) + 2, "{tip} {head}");
        assert!(sand.at(bay, head) > 1.0 && sand.at(256, tip) == 0.0);

        let drops: Vec<_> = (tip - 8..tip).map(|row| after.at(256, row) - after.at(256, row + 1)).collect();
        assert!(drops.iter().any(|&meters| meters > 15.0) && after.at(256, tip + 2) > -3.0, "{drops:?}");

        // The water's edge lies where the depth to the power 3/2 comes to 0, if the beach has Dean's profile.
        let depth = |out: usize| -after.at(bay, head + out);
        let near = depth(1).powf(1.5);
        // The shader steepens the beach from 0.75 of the retreat offshore, here 7.7 cells, so the fit stays inside that.
        let far = depth(5).powf(1.5);
        let first_cells = 4.0 * near / (far - near);
        let power = (depth(3) / depth(1)).ln() / ((first_cells + 2.0) / first_cells).ln();
        println!("the edge is {first_cells} cells from the second wet sample, and depth goes as the power {power}");
        assert!((0.9..2.1).contains(&first_cells));
        assert_near(&[power], &[2.0 / 3.0], 0.05);
    }
}

#[test]
fn hard_rock_stands_and_no_sea_means_no_change() {
    let project = headland(4000.0);
    let before = project.export("--no-erosion");
    assert_eq!(shore(&project.export("--set it.hardness=rainfall"), 256), shore(&before, 256));
    assert_eq!(project.export("--set sea.enabled=false"), before);
    assert!(project.run("check . --set sea.enabled=false").succeeds().stderr.contains("without a `sea`"));
}
